//! A matrix instruction that the target does not have.

use crate::check::context::Context;
use crate::check::launch::Launch;
use ukembed_diagnostics::Rule;
use ukembed_diagnostics::{Diagnostic, Target, join};
use ukembed_model::{Intrinsic, IntrinsicUse};

pub(super) fn check(launch: &Launch<'_, '_>, context: &Context<'_, '_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for IntrinsicUse { intrinsic, at, .. } in &launch.intrinsics {
        let (name, answers) = (&intrinsic.name, context.answers);
        let missing =
            context.errors_by_processor(launch, Rule::MissingIntrinsic, *at, |processor, _| {
                (answers.has(processor, intrinsic) == Some(false))
                    .then(|| format!("there is no {name}"))
            });
        for fault in missing {
            let help = help(&fault.targets, intrinsic, context);
            findings.push(fault.help(help));
        }
        findings.extend(context.unchecked_by_processor(launch, *at, |processor, _| {
            let is_unknown = answers.has(processor, intrinsic).is_none();
            is_unknown.then(|| {
                format!(
                    "{name} is not among the intrinsics that IREE lists, and could not be tried"
                )
            })
        }));
    }
    findings
}

/// Offers what the first processor that lacks `intrinsic` has for the same types.
fn help(targets: &[Target], intrinsic: &Intrinsic, context: &Context<'_, '_>) -> String {
    let mut processors = targets.iter().flat_map(Target::processors);
    let lacking =
        processors.find(|processor| context.answers.has(processor, intrinsic) == Some(false));
    let listed = lacking
        .and_then(|processor| context.answers.facts(&processor))
        .map(|facts| &facts.intrinsics);
    let alike = listed
        .into_iter()
        .flatten()
        .filter(|other| other.types.is_some() && other.types == intrinsic.types);
    match join(alike.map(|other| &other.name)).as_str() {
        "" => "give this file only the targets that have it".into(),
        names => format!("for the same types there is {names}"),
    }
}
