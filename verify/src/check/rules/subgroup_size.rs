//! A subgroup size that the target lacks, or that a matrix instruction is not laid out for.

use crate::check::context::{Context, with_help};
use crate::check::gpu_code::GpuCode;
use ukembed_diagnostics::{Diagnostic, Rule, Target, join};
use ukembed_iree::Facts;

pub(super) fn check(code: &GpuCode<'_, '_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let Some(config) = code.config() else { return Vec::new() };
    let Some(size) = config.subgroup_size else { return Vec::new() };
    let mut faults = against_intrinsics(code, size, context);
    if code.parts.kernel().is_none() {
        let found =
            context.errors_by_processor(code, Rule::SubgroupSize, config.at, &|_, facts| {
                let sizes = &facts.subgroup_sizes;
                (!sizes.contains(&size))
                    .then(|| format!("a subgroup cannot have {size} threads, only {}", join(sizes)))
            });
        faults.extend(with_help(found, "correct `subgroup_size`"));
    }
    faults
}

fn against_intrinsics(code: &GpuCode<'_, '_>, size: i64, context: &Context<'_>) -> Vec<Diagnostic> {
    let mut laid_out =
        code.intrinsics.iter().filter_map(|used| Some((used, used.intrinsic.lanes?)));
    let Some((used, lanes)) = laid_out.find(|(_, lanes)| *lanes != size) else { return Vec::new() };
    let name = &used.intrinsic.name;
    let complaint =
        format!("{name} is laid out for subgroups of {lanes}, and the pattern asks for {size}");
    let test = |processor: &Target, facts: &Facts| {
        // A target that lacks the size or the intrinsic has its own error.
        let has_both = facts.subgroup_sizes.contains(&size)
            && context.answers.has(processor, &used.intrinsic) != Some(false);
        has_both.then(|| complaint.clone())
    };
    let found = context.errors_by_processor(code, Rule::SubgroupSize, used.at, &test);
    with_help(found, &format!("set `subgroup_size = {lanes}`"))
}
