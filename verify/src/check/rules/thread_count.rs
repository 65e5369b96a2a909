//! A workgroup that the target cannot launch, or that leaves a matrix instruction short of lanes.

use crate::check::context::{Context, with_help};
use crate::check::gpu_code::GpuCode;
use ukembed_diagnostics::{Diagnostic, Rule, Severity};
use ukembed_iree::Facts;
use ukembed_model::Config;

pub(super) fn check(code: &GpuCode<'_, '_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let Some(config) = code.config() else { return Vec::new() };
    let mut faults = Vec::from_iter(partial_subgroup(code, config));
    if code.parts.kernel().is_none() {
        let test = |_: &_, facts: &_| over_limit(config, facts);
        faults.extend(context.errors_by_processor(code, Rule::ThreadCount, config.at, &test));
    }
    with_help(faults, "correct `workgroup_size`")
}

fn over_limit(config: &Config, facts: &Facts) -> Option<String> {
    let sizes = &config.workgroup_size;
    let threads = config.threads()?;
    let most = facts.max_threads;
    let each_fits =
        sizes.iter().zip(&facts.max_workgroup_sizes).all(|(size, most)| (1..=*most).contains(size));
    (threads > most || !each_fits)
        .then(|| format!("a workgroup has 1 to {most} threads, and {sizes:?} is {threads}"))
}

fn partial_subgroup(code: &GpuCode<'_, '_>, config: &Config) -> Option<Diagnostic> {
    let threads = config.threads().filter(|threads| *threads > 0)?;
    let mut laid_out =
        code.intrinsics.iter().filter_map(|used| Some((used, used.intrinsic.lanes?)));
    let (used, lanes) = laid_out.find(|(_, lanes)| threads % lanes != 0)?;
    let message = format!(
        "{} needs whole subgroups of {lanes}, and the workgroup has {threads} threads",
        used.intrinsic.name
    );
    Some(code.finding(Severity::Error, Rule::ThreadCount, used.at, message))
}
