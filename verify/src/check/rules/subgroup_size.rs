//! A subgroup size that the target lacks, or that a matrix instruction is not laid out for.

use crate::check::context::{Context, with_help};
use crate::check::workload::Workload;
use ukembed_diagnostics::{Diagnostic, Rule, join};
use ukembed_model::IntrinsicUse;

pub(super) fn check(workload: &Workload<'_, '_>, context: &Context<'_, '_>) -> Vec<Diagnostic> {
    let Some(config) = workload.config() else { return Vec::new() };
    let Some(size) = config.subgroup_size else { return Vec::new() };
    let mut faults = against_intrinsics(workload, size, context);
    if workload.kernel().is_none() {
        let found =
            context.errors_by_processor(workload, Rule::SubgroupSize, config.at, &|_, facts| {
                let sizes = &facts.subgroup_sizes;
                (!sizes.contains(&size))
                    .then(|| format!("a subgroup cannot have {size} threads, only {}", join(sizes)))
            });
        faults.extend(with_help(found, "correct `subgroup_size`"));
    }
    faults
}

fn against_intrinsics(
    workload: &Workload<'_, '_>,
    size: i64,
    context: &Context<'_, '_>,
) -> Vec<Diagnostic> {
    let mut laid_out =
        workload.intrinsics.iter().filter_map(|used| Some((used, used.intrinsic.lanes?)));
    let Some((IntrinsicUse { intrinsic, at, .. }, lanes)) =
        laid_out.find(|(_, lanes)| *lanes != size)
    else {
        return Vec::new();
    };
    let found =
        context.errors_by_processor(workload, Rule::SubgroupSize, *at, &|processor, facts| {
            // A target that lacks the size or the intrinsic has its own error.
            let has_both = facts.subgroup_sizes.contains(&size)
                && context.answers.has(processor, intrinsic) != Some(false);
            has_both.then(|| {
                format!(
                    "{} is laid out for subgroups of {lanes}, and the pattern asks for {size}",
                    intrinsic.name
                )
            })
        });
    with_help(found, &format!("set `subgroup_size = {lanes}`"))
}
