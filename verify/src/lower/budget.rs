//! What a kernel uses, against what the manifest lets it.

use super::job::Job;
use ukembed_catalog::{Diagnostic, Manifest, Resource, Severity, plural, rule};
use ukembed_iree::Usage;

pub(super) fn check(job: &Job<'_, '_, '_>, usage: &Usage, manifest: &Manifest) -> Vec<Diagnostic> {
    Resource::ALL
        .into_iter()
        .filter_map(|resource| check_one(job, usage, resource, manifest))
        .collect()
}

fn check_one(
    job: &Job<'_, '_, '_>,
    usage: &Usage,
    resource: Resource,
    manifest: &Manifest,
) -> Option<Diagnostic> {
    let (used, noun) = match resource {
        Resource::VectorRegisters => (usage.vector_registers, "vector register"),
        Resource::ScalarRegisters => (usage.scalar_registers, "scalar register"),
        Resource::Spills => (usage.spills, "spilled register"),
        Resource::WorkgroupMemory => (usage.workgroup_memory, "byte"),
    };
    let message = format!(
        "on {}, `{}` has {}",
        job.processor,
        job.kernel_name(),
        plural(used as usize, noun)
    );
    match manifest.budget(job.kernel_name(), resource) {
        Some(budget) if used > budget.most => {
            let message =
                format!("{message}, and its `{}` budget is {}", resource.key(), budget.most);
            let fault = job.tested().finding(Severity::Error, rule::BUDGET, message);
            Some(
                fault
                    .related(budget.place.clone(), "the budget")
                    .help("use less, or raise the budget"),
            )
        }
        None if resource == Resource::Spills && used > 0 => {
            let warning = job.tested().finding(Severity::Warning, rule::SPILL, message);
            Some(warning.help(
                "hold fewer values at once, or set `spills` under `[budget]` in ukembed.toml",
            ))
        }
        _ => None,
    }
}
