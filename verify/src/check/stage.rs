//! Applying the rules.
//!
//! A fault would be reported again by each rule that builds on what is wrong. So the rules come in
//! steps, and a step takes only the subjects that have no standing error from those before it.

use super::answers::Answers;
use super::context::Context;
use super::findings::{About, Findings};
use super::gpu_code::all_gpu_code;
use super::rules;
use super::subjects::{Subject, subjects};
use crate::linked::{Linked, Pair, PlacedPattern};
use crate::session::Session;
use ukembed_catalog::{Level, Policy};
use ukembed_diagnostics::{Diagnostic, Result};

pub struct Checked<'p, 'a> {
    pub subjects: Vec<Subject<'p, 'a>>,
    pub answers: Answers,
}

pub fn check<'p, 'a>(
    session: &Session<'_>,
    linked: &'p Linked<'a>,
    policy: &Policy,
) -> Result<(Checked<'p, 'a>, Vec<Diagnostic>)> {
    let all_code = all_gpu_code(linked);
    let answers = Answers::ask(session, linked, &all_code)?;
    let context = Context { linked, answers: &answers };
    let mut findings = Findings::new(policy);

    check_each_alone(&context, &mut findings);
    for placed in &linked.patterns {
        check_what_it_does(placed, &context, &mut findings);
    }
    let sound: Vec<_> =
        linked.patterns.iter().filter(|placed| is_sound_somewhere(placed, &findings)).collect();
    for rule in rules::RIVALS {
        rule(&sound, &context).into_iter().for_each(|finding| findings.push(finding));
    }

    // These build on no other rule.
    for rule in rules::CATALOG {
        rule(&context).into_iter().for_each(|finding| findings.push(finding));
    }
    for code in &all_code {
        findings.apply(code.parts.about(), rules::FIT, |rule| rule(code, &context));
    }

    let subjects = subjects(&context, &linked.functions, &all_code, &mut findings);
    let diagnostics = rules::merge_missing_files(findings.all, linked, policy);
    Ok((Checked { subjects, answers }, diagnostics))
}

fn check_each_alone(context: &Context<'_>, findings: &mut Findings<'_>) {
    for placed in &context.linked.patterns {
        findings.apply(About::Pattern(placed.id), rules::PATTERN, |rule| rule(placed, context));
    }
    for placed in &context.linked.functions {
        let Some(info) = &placed.function.info else { continue };
        let about = About::Function(placed.id);
        findings.apply(about, rules::ARCHS, |rule| rule(placed, info, context));
        findings.apply(about, rules::KERNEL_INFO, |rule| rule(placed, info));
        if !findings.has_fault(about) {
            findings.apply(about, rules::LAYOUT, |rule| rule(placed, info, context));
        }
    }
}

/// A fault on one target, such as a missing file, does not keep the rules from the others.
fn check_what_it_does(
    placed: &PlacedPattern<'_>,
    context: &Context<'_>,
    findings: &mut Findings<'_>,
) {
    let about = About::Pattern(placed.id);
    if findings.has_fault_in_each(&[about], &placed.views) {
        return;
    }
    let pairs: Vec<_> = placed
        .pairs()
        .filter(|pair| !findings.has_fault_in_each(&[about], &pair.kernel.views))
        .collect();
    findings.apply(about, rules::SOUND_PATTERN, |rule| rule(placed, context));
    pairs.into_iter().for_each(|pair| check_pair(pair, findings));
}

fn is_sound_somewhere(placed: &PlacedPattern<'_>, findings: &Findings<'_>) -> bool {
    let pairs = placed.kernels.iter().map(|kernel| About::Pair(placed.id, kernel.id));
    let parts: Vec<_> = pairs.chain([About::Pattern(placed.id)]).collect();
    !findings.has_fault_in_each(&parts, &placed.views)
}

fn check_pair(pair: Pair<'_, '_>, findings: &mut Findings<'_>) {
    let about = About::Pair(pair.placed.id, pair.kernel.id);
    findings.apply(about, rules::CALL, |rule| rule(pair));
    if findings.has_fault(about) {
        return;
    }
    if !rules::operands_correspond(pair) {
        let message = format!(
            "cannot check the types and tiles of `{}`: its parameters are not the op's operands",
            pair.kernel.name()
        );
        return findings.add(about, vec![pair.unchecked(pair.selected_at(), message)]);
    }
    findings.apply(about, rules::OPERANDS, |rule| rule(pair));
    if findings.policy.level < Level::Lower {
        findings.apply(about, rules::BELOW_LOWER, |rule| rule(pair));
    }
    if !findings.has_fault(about) {
        findings.apply(about, rules::SOUND_TILES, |rule| rule(pair));
    }
}
