//! Applying the rules.
//!
//! A fault would be reported again by each rule that builds on what is wrong. So the rules come in
//! steps, and a step takes only the subjects that have no standing error from those before it.

use super::answers::Answers;
use super::context::Context;
use super::findings::{About, Findings};
use super::launch::launches;
use super::rules;
use super::subjects::{Subject, subjects};
use crate::program::{Pair, PlacedPattern, Program};
use crate::record::Record;
use crate::session::Session;
use ukembed_catalog::Result;

pub(crate) struct Checked<'p, 'a> {
    pub subjects: Vec<Subject<'p, 'a>>,
    pub answers: Answers,
}

pub(crate) fn check<'p, 'a>(
    session: &Session<'_>,
    program: &'p Program<'a>,
    record: &mut Record,
) -> Result<Checked<'p, 'a>> {
    let launches = launches(program);
    let answers = Answers::ask(session, program, &launches)?;
    let (context, mut findings) =
        (Context { program, answers: &answers }, Findings::new(&record.policy));

    check_each_alone(&context, &mut findings);
    for placed in sound_patterns(program, &findings) {
        findings.add(
            About::Pattern(placed.id),
            rules::SOUND_PATTERN.iter().flat_map(|rule| rule(placed, &context)),
        );
        placed.pairs().for_each(|pair| check_pair(pair, &mut findings));
    }
    let sound = sound_patterns(program, &findings);
    rules::RIVALS
        .iter()
        .flat_map(|rule| rule(&sound, &context))
        .for_each(|finding| findings.push(finding));

    // These build on no other rule.
    rules::CATALOG
        .iter()
        .flat_map(|rule| rule(&context))
        .for_each(|finding| findings.push(finding));
    for launch in &launches {
        if let Some(about) = About::of(launch.pattern(), launch.kernel()) {
            findings.add(about, rules::FIT.iter().flat_map(|rule| rule(launch, &context)));
        }
    }

    let subjects = subjects(&context, &program.functions, &launches, &mut findings);
    let diagnostics = rules::merge_missing_files(findings.all, program, &record.policy);
    record.add_all(diagnostics);
    Ok(Checked { subjects, answers })
}

fn check_each_alone(context: &Context<'_, '_>, findings: &mut Findings<'_>) {
    for placed in &context.program.patterns {
        findings.add(
            About::Pattern(placed.id),
            rules::PATTERN.iter().flat_map(|rule| rule(placed, context)),
        );
    }
    for placed in &context.program.functions {
        let Some(info) = &placed.function.info else { continue };
        findings.add(
            About::Function(placed.id),
            rules::KERNEL_INFO.iter().flat_map(|rule| rule(placed, info, context)),
        );
    }
}

fn sound_patterns<'p, 'a>(
    program: &'p Program<'a>,
    findings: &Findings<'_>,
) -> Vec<&'p PlacedPattern<'a>> {
    let is_sound = |placed: &&PlacedPattern<'_>| {
        let pairs = placed.kernels.iter().map(|kernel| About::Pair(placed.id, kernel.id));
        !pairs.chain([About::Pattern(placed.id)]).any(|about| findings.has_fault(about))
    };
    program.patterns.iter().filter(is_sound).collect()
}

fn check_pair(pair: Pair<'_, '_>, findings: &mut Findings<'_>) {
    let about = About::Pair(pair.placed.id, pair.kernel.id);
    findings.add(about, rules::CALL.iter().flat_map(|rule| rule(pair)));
    if findings.has_fault(about) {
        return;
    }
    if rules::operands_correspond(pair) {
        findings.add(about, rules::OPERANDS.iter().flat_map(|rule| rule(pair)));
    } else {
        let message = format!(
            "cannot check the types and tiles of `{}`: its parameters are not the op's operands",
            pair.kernel.name()
        );
        findings.add(about, [pair.unchecked(pair.selected_at(), message)]);
    }
}
