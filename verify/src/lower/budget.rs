//! What a kernel uses, against what the manifest lets it.

use super::job::Job;
use ukembed_catalog::{Diagnostic, Manifest, Resource, Severity, plural};
use ukembed_iree::Usage;

pub(super) const SPILL: &str = "spill";
pub(super) const BUDGET: &str = "budget";

pub(super) fn check(job: &Job<'_, '_>, usage: &Usage, manifest: &Manifest) -> Vec<Diagnostic> {
    let (name, processor) = (job.pair.kernel.name(), &job.processor);
    let finding = |resource: Resource| {
        let (used, noun) = match resource {
            Resource::VectorRegisters => (usage.vector_registers, "vector register"),
            Resource::ScalarRegisters => (usage.scalar_registers, "scalar register"),
            Resource::Spills => (usage.spills, "spilled register"),
            Resource::WorkgroupMemory => (usage.workgroup_memory, "byte"),
        };
        let message = format!("on {processor}, `{name}` has {}", plural(used as usize, noun));
        match manifest.budget(name, resource) {
            Some(budget) => (used > budget.most).then(|| {
                let message =
                    format!("{message}, and its `{}` budget is {}", resource.key(), budget.most);
                job.finding(Severity::Error, BUDGET, message)
                    .related(budget.place.clone(), "the budget")
                    .help("use less, or raise the budget")
            }),
            None => (resource == Resource::Spills && used > 0).then(|| {
                job.finding(Severity::Warning, SPILL, message).help(
                    "hold fewer values at once, or set `spills` under `[budget]` in ukembed.toml",
                )
            }),
        }
    };
    Resource::ALL.into_iter().filter_map(finding).collect()
}
