//! A matrix instruction that the target does not have.

use crate::check::context::Context;
use crate::check::gpu_code::GpuCode;
use ukembed_diagnostics::{Diagnostic, Rule, Severity, Target, join};
use ukembed_model::{Intrinsic, IntrinsicUse};

pub(super) fn check(code: &GpuCode<'_, '_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for IntrinsicUse { intrinsic, at, .. } in &code.intrinsics {
        let name = &intrinsic.name;
        let errors_where = |answer: Option<bool>, rule, complaint: String| {
            context.errors_by_processor(code, rule, *at, &|processor, _| {
                (context.answers.has(processor, intrinsic) == answer).then(|| complaint.clone())
            })
        };
        for fault in
            errors_where(Some(false), Rule::MissingIntrinsic, format!("there is no {name}"))
        {
            let help = help(&fault.targets, intrinsic, context);
            findings.push(fault.help(help));
        }
        let doubt =
            format!("{name} is not among the intrinsics that IREE lists, and could not be tried");
        for finding in errors_where(None, Rule::Unchecked, doubt) {
            findings.push(Diagnostic { severity: Severity::Warning, ..finding });
        }
    }
    findings
}

/// Offers what the first processor without `intrinsic` has for the same types.
fn help(targets: &[Target], intrinsic: &Intrinsic, context: &Context<'_>) -> String {
    let answers = context.answers;
    let mut processors = targets.iter().flat_map(Target::processors);
    let without = processors.find(|processor| answers.has(processor, intrinsic) == Some(false));
    let listed =
        without.and_then(|it| answers.facts(&it)).map_or(&[][..], |facts| &facts.intrinsics);
    let alike =
        listed.iter().filter(|other| other.types.is_some() && other.types == intrinsic.types);
    match join(alike.map(|other| &other.name)).as_str() {
        "" => "give this file only the targets that have it".into(),
        names => format!("for the same types there is {names}"),
    }
}
