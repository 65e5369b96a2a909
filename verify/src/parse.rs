//! The rule that no RUN line can waive: a catalog file parses and verifies in `iree-opt`.

use crate::coverage::Outcome;
use crate::encoding;
use crate::linked::Modules;
use crate::options::RAISE_TIMEOUT;
use crate::record::Record;
use crate::session::Session;
use nanoserde::{DeBin, SerBin};
use std::cmp::Reverse;
use std::sync::Arc;
use ukembed_catalog::{Level, Selection};
use ukembed_diagnostics::{Diagnostic, Place, Result, Rule, Source, join, nearest_few};
use ukembed_host::jobs;
use ukembed_host::process::{End, Output, cut_line};
use ukembed_iree::spelling::VOCABULARY;
use ukembed_iree::{Message, Parsed, messages};
use ukembed_model::ir::STDIN;
use ukembed_model::{Generic, Module};

/// A second process pays for its start from about this much input.
const SMALL_BATCH: usize = 64 << 10;
/// Bounds memory, and the work that is repeated after a crash.
const LARGE_BATCH: usize = 2 << 20;
/// The time that `iree-opt` takes grows with the square of the files in a batch.
const FILES_TO_A_BATCH: usize = 500;
const NEAREST_NAMES: usize = 3;

#[derive(Default)]
pub struct ParsedFiles<'a> {
    pub valid: Vec<&'a Arc<Source>>,
    /// Those that `iree-opt` read and refused.
    pub rejected: Vec<&'a Arc<Source>>,
    /// From `check` up, those of the valid files that could be read.
    pub modules: Modules,
}

/// What is kept of a valid file.
#[derive(SerBin, DeBin)]
enum Kept {
    Nothing,
    Module(Module),
    /// What `iree-opt` printed could not be read, for this reason.
    Unreadable(String),
}

/// The error is the faults of an invalid file.
type Parse = std::result::Result<Kept, Vec<Diagnostic>>;

pub fn parse<'a>(
    session: &Session<'_>,
    selection: &Selection<'a>,
    record: &mut Record,
) -> Result<ParsedFiles<'a>> {
    let sources: Vec<_> = selection.files().map(|file| &file.source).collect();
    let mut parsed = ParsedFiles::default();
    for ((id, source), parse) in selection.files.iter().zip(&sources).zip(all(session, &sources)?) {
        if parse.is_ok() {
            parsed.valid.push(*source);
        } else if encoding_fault(source).is_none() {
            parsed.rejected.push(*source);
        }
        let outcome = match parse {
            Err(faults) => record.add_all(faults),
            Ok(Kept::Nothing) => Outcome::Passed,
            Ok(Kept::Module(module)) => {
                parsed.modules.insert(*id, module);
                Outcome::Passed
            }
            Ok(Kept::Unreadable(why)) => {
                let message =
                    format!("what iree-opt printed for {} could not be read", source.path);
                let warning = Diagnostic::warning(Rule::Unchecked, message);
                record.add(warning.at(Place::file(source)).note(why))
            }
        };
        // Only the rules need what was printed.
        record.finish_file(source, Level::Check, &outcome);
    }
    Ok(parsed)
}

/// From the cache, else in batches, else one by one.
fn all(session: &Session<'_>, sources: &[&Arc<Source>]) -> Result<Vec<Parse>> {
    let mut parses: Vec<_> = sources.iter().map(|source| known(session, source)).collect();
    let open = |parses: &[Option<Parse>]| -> Vec<usize> {
        (0..sources.len()).filter(|i| parses[*i].is_none()).collect()
    };

    let batches = batches(open(&parses), |i| sources[i].bytes.len());
    let found = session.map("Parsing", &batches, |batch| {
        together(session, &batch.iter().map(|i| sources[*i]).collect::<Vec<_>>())
    })?;
    for (i, kept) in batches.concat().into_iter().zip(found.into_iter().flatten()) {
        parses[i] = kept.map(Ok);
    }

    let rest = open(&parses);
    let found = session.map("Parsing singly", &rest, |i| alone(session, sources[*i]))?;
    for (i, parse) in rest.into_iter().zip(found) {
        parses[i] = Some(parse);
    }
    Ok(parses.into_iter().flatten().collect())
}

fn key(session: &Session<'_>, source: &Source) -> crate::cache::Key {
    let kind = if session.level >= Level::Check { "module" } else { "parse" };
    session.cache.key(kind, &[source.sha256()])
}

fn known(session: &Session<'_>, source: &Arc<Source>) -> Option<Parse> {
    match encoding_fault(source) {
        Some(fault) => Some(Err(vec![fault])),
        None => session.cache.get(&key(session, source)).map(Ok),
    }
}

fn together(session: &Session<'_>, sources: &[&Arc<Source>]) -> Result<Vec<Option<Kept>>> {
    let files: Vec<_> = sources.iter().map(|source| source.bytes.as_slice()).collect();
    let found = sources.iter().zip(session.tools.parse_together(&files)?);
    Ok(found.map(|(source, generic)| Some(keep(session, source, &generic?))).collect())
}

fn alone(session: &Session<'_>, source: &Arc<Source>) -> Result<Parse> {
    Ok(match session.tools.parse(&source.bytes)? {
        Parsed::Valid(generic) => Ok(keep(session, source, &generic)),
        Parsed::Invalid(output) => {
            session.check_health()?;
            Err(faults(source, &output, &session.release()?))
        }
    })
}

fn keep(session: &Session<'_>, source: &Source, generic: &Generic) -> Kept {
    let kept = match session.level >= Level::Check {
        true => Module::read(generic, &source.text(), &VOCABULARY)
            .map_or_else(Kept::Unreadable, Kept::Module),
        false => Kept::Nothing,
    };
    session.cache.put(&key(session, source), &kept);
    kept
}

/// Deals the files, largest first, into batches of about equal size.
fn batches(mut files: Vec<usize>, size: impl Fn(usize) -> usize) -> Vec<Vec<usize>> {
    // Small files count for enough that no batch gets too many of them.
    let weight = |file: usize| size(file) + LARGE_BATCH / FILES_TO_A_BATCH;
    let bytes: usize = files.iter().map(|file| size(*file)).sum();
    let total: usize = files.iter().map(|file| weight(*file)).sum();
    let count = bytes.div_ceil(SMALL_BATCH).min(jobs::width()).max(total.div_ceil(LARGE_BATCH));
    let mut batches = vec![(0, Vec::new()); count.min(files.len())];
    files.sort_by_key(|file| Reverse(size(*file)));
    for file in files {
        if let Some((load, batch)) = batches.iter_mut().min_by_key(|(load, _)| *load) {
            *load += weight(file);
            batch.push(file);
        }
    }
    batches.into_iter().map(|(_, batch)| batch).collect()
}

/// Forms for which `iree-opt` would say no more than "unexpected character".
fn encoding_fault(source: &Arc<Source>) -> Option<Diagnostic> {
    let (cause, help) = match source.bytes.as_slice() {
        [b'M', b'L', 0xef, b'R', ..] => {
            ("is MLIR bytecode", "a catalog holds text; `iree-opt FILE` prints it")
        }
        bytes => (encoding::fault(bytes)?, encoding::SAVE_AS_UTF8),
    };
    let fault = Diagnostic::error(Rule::Parse, format!("{} {cause}", source.path));
    Some(fault.at(Place::file(source)).help(help))
}

fn faults(source: &Arc<Source>, output: &Output, release: &str) -> Vec<Diagnostic> {
    let mut faults: Vec<Diagnostic> = Vec::new();
    let said = if output.end == End::Exited(1) { messages(&output.stderr) } else { Vec::new() };
    for message in said {
        // A `loc(...)` in the file can make a message point anywhere.
        let here =
            (message.file == STDIN).then(|| Place::new(source, message.line, message.column));
        let text = cut_line(&message.text);
        match (faults.last_mut(), here) {
            (Some(fault), _) if message.is_context() => fault.notes.push(text),
            (Some(fault), Some(here)) if !message.is_error => fault.related.push((here, text)),
            (Some(fault), None) if !message.is_error => fault.notes.push(text),
            (_, here) => {
                faults.push(explain(&message, here.unwrap_or(Place::file(source)), release))
            }
        }
    }
    if faults.is_empty() {
        faults.push(unexplained(source, output).note(format!("checked with IREE {release}")));
    }
    faults
}

/// For a crash, a hang, or a rejection with no message.
fn unexplained(source: &Arc<Source>, output: &Output) -> Diagnostic {
    let message = format!("iree-opt {} on {}", output.end, source.path);
    let mut fault = Diagnostic::error(Rule::Parse, message).at(Place::file(source));
    if !output.excerpt().is_empty() {
        fault = fault.note(output.excerpt());
    }
    if let End::TimedOut(_) = output.end { fault.help(RAISE_TIMEOUT) } else { fault }
}

fn explain(message: &Message, place: Place, release: &str) -> Diagnostic {
    let line = place.source.line(place.line);
    let rest = line.and_then(|line| line.get(place.column.checked_sub(1)?..)).unwrap_or_default();
    let rest = String::from_utf8_lossy(rest).into_owned();
    let culprit = rest.chars().next().filter(|c| !c.is_ascii());
    let said = || Diagnostic::error(Rule::Parse, cut_line(message.text.trim_end_matches('.')));
    let fault = unknown_name(message, &rest)
        .unwrap_or_else(said)
        .at(place)
        .note(format!("checked with IREE {release}, and syntax differs between releases"));
    match culprit {
        Some(c) => fault.help(format!(
            "U+{:04X} is not ASCII, so it can stand only in a comment or a string",
            u32::from(c)
        )),
        None if message.is_about_dialect => {
            fault.help("check the dialect's spelling; a catalog file may use no unregistered one")
        }
        None => fault,
    }
}

/// For a word that is not among the names which may stand there. `rest` starts with it.
fn unknown_name(message: &Message, rest: &str) -> Option<Diagnostic> {
    let (kind, names) = message.choices()?;
    let word = rest.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    if word.is_empty() || names.contains(&word) {
        return None;
    }
    let nearest = join(nearest_few(word, names, NEAREST_NAMES));
    let fault = Diagnostic::error(Rule::Parse, format!("`{}` is no {kind}", cut_line(word)));
    Some(fault.help(format!("the nearest are {nearest}")))
}

#[test]
fn no_batch_has_many_files_or_many_bytes() {
    for (count, size) in [(20_000, 10), (200, 1 << 20), (13, 27_000), (1, 0)] {
        let all = batches((0..count).collect(), |_| size);
        assert_eq!(all.concat().len(), count);
        for batch in all {
            assert!(batch.len() <= FILES_TO_A_BATCH + 1 && (batch.len() - 1) * size <= LARGE_BATCH);
        }
    }
}
