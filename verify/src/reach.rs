//! Asking IREE whether an op of a real program can get to each PDL pattern.

use crate::check::Checked;
use crate::coverage::Outcome;
use crate::linked::PlacedPattern;
use crate::record::Record;
use crate::scope::Scope;
use crate::session::Session;
use nanoserde::{DeBin, SerBin};
use std::collections::HashMap;
use ukembed_diagnostics::{Diagnostic, Result, Rule, Severity, Target, join_some};
use ukembed_host::process::End;
use ukembed_iree::configure::{Configured, Input, Request};
use ukembed_iree::spelling::{
    CONTRACT_OP, DATA_TILING_FLAGS, GENERIC_OP, TO_CONFIGURATIONS, is_always_replaced,
};
use ukembed_model::OpKind;
use ukembed_probes::reach::{OpForm, Presented, Route, Source, sources};

pub(crate) enum Reach {
    /// An op of this form gets to the pattern. It has a dynamic size if one that does was found.
    Reached(OpForm),
    /// None does. That error stands, and this is what it makes of the pattern's rows.
    Never(Outcome),
}

/// A pattern, and a processor that it is for.
struct Inquiry<'p, 'a> {
    placed: &'p PlacedPattern<'a>,
    processor: Option<Target>,
}

/// What became of one source.
#[derive(SerBin, DeBin)]
enum Answer {
    Presented(Presented),
    /// Each with the reason.
    Rejected(String),
    Unanswered(String),
}

#[derive(Default)]
struct Conclusion {
    form: Option<OpForm>,
    finding: Option<Diagnostic>,
}

/// By the patterns' ids. One of which nothing is known has no entry.
pub(crate) fn ask(
    session: &Session<'_>,
    checked: &Checked<'_, '_>,
    record: &mut Record,
) -> Result<HashMap<usize, Reach>> {
    let inquiries = inquiries(session, checked, &record.scope)?;
    let conclusions =
        session.map("Following ops to patterns", &inquiries, |it| conclude(session, it))?;
    let mut reach = HashMap::new();
    for (inquiry, Conclusion { form, finding }) in inquiries.iter().zip(conclusions) {
        if let Some(form) = form {
            reach.insert(inquiry.placed.id, Reach::Reached(form));
        }
        if let Some(outcome @ Outcome::Failed(_)) = finding.map(|finding| record.add(finding)) {
            reach.insert(inquiry.placed.id, Reach::Never(outcome));
        }
    }
    record.add_all(note_data_tiling(&inquiries));
    Ok(reach)
}

/// How IREE divides a program into dispatches does not depend on the processor, so one is asked.
fn inquiries<'p, 'a>(
    session: &Session<'_>,
    checked: &Checked<'p, 'a>,
    scope: &Scope,
) -> Result<Vec<Inquiry<'p, 'a>>> {
    let mut inquiries: Vec<Inquiry<'_, '_>> = Vec::new();
    for subject in checked.subjects.iter().filter(|it| !it.has_fault && scope.concerns(it)) {
        let Some(placed) = subject.pattern else { continue };
        if !placed.pattern.is_pdl() || !placed.pattern.steers_code_generation() {
            continue;
        }
        // The subjects of one pattern are together.
        let earlier = inquiries.pop_if(|last| last.placed.id == placed.id);
        let mut processor = earlier.and_then(|earlier| earlier.processor);
        for member in subject.target.iter().flat_map(Target::processors) {
            if processor.is_none()
                && (checked.answers.facts(&member).is_some() || session.facts(&member)?.is_some())
            {
                processor = Some(member);
            }
        }
        inquiries.push(Inquiry { placed, processor });
    }
    Ok(inquiries)
}

fn conclude(session: &Session<'_>, inquiry: &Inquiry<'_, '_>) -> Result<Conclusion> {
    let placed = inquiry.placed;
    if let Some(fault) = names_a_replaced_op(placed) {
        return Ok(Conclusion { form: None, finding: Some(fault) });
    }
    let Some(processor) = &inquiry.processor else { return Ok(Conclusion::default()) };
    let mut example = None;
    let mut doubt = None;
    for source in sources(placed.pattern) {
        match answer(session, processor, &source)? {
            Answer::Presented(presented) => {
                if let Some(form) = presented.taken_by(placed.pattern) {
                    let finding = only_so(placed, &source, example);
                    return Ok(Conclusion { form: Some(form), finding });
                }
                if source.route == Route::Ordinary && is_own_spelling(placed, &source) {
                    example = presented.op_for(placed.pattern);
                }
            }
            // Not every named op can have the pattern's maps.
            Answer::Rejected(_)
                if !is_own_spelling(placed, &source) && source.op != CONTRACT_OP => {}
            Answer::Rejected(why) => doubt = doubt.or(Some(why)),
            Answer::Unanswered(why) => {
                doubt = Some(why);
                break;
            }
        }
    }
    let finding = match doubt {
        Some(why) => Some(cannot_tell(placed, why)),
        None => example.map(|example| never_reached(placed, &example)),
    };
    Ok(Conclusion { form: None, finding })
}

/// Whether the source's op is the one that the pattern names, or a generic if it names none.
fn is_own_spelling(placed: &PlacedPattern<'_>, source: &Source) -> bool {
    source.op == placed.pattern.root_name().map_or(GENERIC_OP, |op| &op.name)
}

/// A crash or a lack of time is not cached.
fn answer(session: &Session<'_>, processor: &Target, source: &Source) -> Result<Answer> {
    let processor = processor.as_str();
    let program = source.program();
    let key = session.cache.key("presented", &[processor.as_bytes(), program.as_bytes()]);
    if let Some(answer) = session.cache.get(&key) {
        return Ok(answer);
    }
    let input = Input::Bytes(program.as_bytes());
    let flag = source.flag();
    let request = Request { processor, input, flags: flag.as_slice(), spec: None };
    let answer = match session.tools.configure(&request)? {
        Configured::Done(stages) => match Presented::read(&stages) {
            Ok(presented) => Answer::Presented(presented),
            Err(what) => Answer::Unanswered(format!("ukembed could not read {what}")),
        },
        Configured::Rejected(output) => {
            let said = output.stderr.lines().find_map(|line| line.split_once("error: "));
            match (said, output.end) {
                (Some((_, error)), End::Exited(_)) => {
                    Answer::Rejected(format!("IREE rejects such a `{}`: {error}", source.op))
                }
                (_, end) => return Ok(Answer::Unanswered(format!("iree-compile {end}"))),
            }
        }
    };
    session.cache.put(&key, &answer);
    Ok(answer)
}

fn names_a_replaced_op(placed: &PlacedPattern<'_>) -> Option<Diagnostic> {
    let op = placed.pattern.root_name().filter(|op| is_always_replaced(&op.name))?;
    if placed.pattern.only_specializes() {
        return None;
    }
    let why = format!("IREE replaces each `{}` with `{GENERIC_OP}`", op.name);
    let message = format!("no op gets to {}: at its default flags, {why}", placed.label());
    let fault = placed.error(Rule::NeverMatches, op.at, message).caused_by(op.name.clone());
    Some(fault.help(format!("match `{GENERIC_OP}`")))
}

/// At the pattern's test for a contraction.
fn finding(
    placed: &PlacedPattern<'_>,
    severity: Severity,
    rule: Rule,
    message: String,
) -> Diagnostic {
    let pattern = placed.pattern;
    let at = pattern.contraction().map_or(pattern.at, |(id, _)| pattern.place_of(id));
    placed.finding(severity, rule, at, message)
}

fn never_reached(placed: &PlacedPattern<'_>, example: &str) -> Diagnostic {
    let why = "at its default flags, IREE gives such an op another form";
    let message = format!("no op gets to {}: {why}", placed.label());
    finding(placed, Severity::Error, Rule::NeverMatches, message)
        .caused_by(example.into())
        .note(format!("one that the pattern matches becomes {example}"))
        .help(format!("match the op as `iree-compile {TO_CONFIGURATIONS}` prints it"))
}

/// A note, where only such a source as this gets to the pattern.
fn only_so(
    placed: &PlacedPattern<'_>,
    source: &Source,
    example: Option<String>,
) -> Option<Diagnostic> {
    let condition = match source.route {
        Route::Ordinary => format!("if IREE is given `{}`", source.flag()?),
        Route::Contract => format!("if the program has it as a `{CONTRACT_OP}`"),
        Route::Neighbours => "where an op that is fused with it keeps its loops apart".into(),
        Route::Collapse => format!("if the program has it as a `{CONTRACT_OP}` with more loops"),
    };
    let message = format!("an op gets to {} only {condition}", placed.label());
    let mut note = finding(placed, Severity::Note, Rule::NeverMatches, message);
    let example = example.filter(|_| source.route != Route::Ordinary);
    note.cause = Some(format!("{condition} {example:?}"));
    note.notes.extend(example.map(|example| format!("otherwise it becomes {example}")));
    Some(note)
}

fn cannot_tell(placed: &PlacedPattern<'_>, why: String) -> Diagnostic {
    let message = format!("cannot tell whether an op gets to {}", placed.label());
    finding(placed, Severity::Note, Rule::Unchecked, message).caused_by(why.clone()).note(why)
}

/// IREE takes layouts from the kernels that it was built with, so a stock one cannot be asked.
fn note_data_tiling(inquiries: &[Inquiry<'_, '_>]) -> Option<Diagnostic> {
    let patterns = inquiries.iter().map(|inquiry| inquiry.placed);
    let data_tiled =
        patterns.filter(|placed| placed.pattern.root_kind() == Some(OpKind::DataTiled));
    let labels: Vec<_> = data_tiled.map(PlacedPattern::label).collect();
    if labels.is_empty() {
        return None;
    }
    let message = format!("cannot tell whether an op gets to {}", join_some(&labels));
    let why = format!("data tiling is off unless IREE is given {DATA_TILING_FLAGS}");
    Some(Diagnostic::new(Severity::Note, Rule::Unchecked, message).caused_by(why.clone()).note(why))
}
