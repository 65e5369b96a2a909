//! The rule that no RUN line can waive: a catalog file parses and verifies in `iree-opt`.

use crate::jobs;
use crate::session::Session;
use std::sync::Arc;
use ukembed_catalog::{Diagnostic, Place, Result, Source};
use ukembed_iree::process::{End, Output};
use ukembed_iree::{Generic, Parsed, STDIN, messages};

/// What was kept of a valid file, or the faults of an invalid one.
pub(crate) type Verdict = std::result::Result<Vec<u8>, Vec<Diagnostic>>;

/// A second process pays for its start from about this much input.
const SMALL_BATCH: usize = 64 << 10;
/// Bounds memory, and the work that is repeated after a crash.
const LARGE_BATCH: usize = 2 << 20;

/// Parses every file. `digest` picks what to keep of a valid one, and that is cached under `kind`.
pub(crate) fn parse_all(
    session: &Session<'_>,
    sources: &[&Arc<Source>],
    kind: &str,
    digest: impl Fn(&Generic) -> Vec<u8> + Sync,
) -> Result<Vec<Verdict>> {
    let key = |i: usize| session.cache.key(kind, &[sources[i].sha256()]);
    let keep = |i: usize, generic: &Generic| {
        let kept = digest(generic);
        session.cache.put(&key(i), &kept);
        Ok(kept)
    };
    let known = |i: usize| match encoding_fault(sources[i]) {
        Some(fault) => Some(Err(vec![fault])),
        None => session.cache.get(&key(i)).map(Ok),
    };
    let mut verdicts: Vec<Option<Verdict>> = (0..sources.len()).map(known).collect();
    let open = |verdicts: &[Option<Verdict>]| {
        (0..sources.len()).filter(|i| verdicts[*i].is_none()).collect::<Vec<_>>()
    };

    let batches = batches(open(&verdicts), |i| sources[i].bytes.len());
    let parsed = session.map("Parsing", &batches, |batch| {
        let files: Vec<_> = batch.iter().map(|i| sources[*i].bytes.as_slice()).collect();
        let found = session.tools.parse_together(&files).map_err(ukembed_catalog::Error::Setup)?;
        Ok(batch
            .iter()
            .zip(found)
            .map(|(i, generic)| (*i, generic.map(|g| keep(*i, &g))))
            .collect::<Vec<_>>())
    })?;
    parsed.into_iter().flatten().for_each(|(i, verdict)| verdicts[i] = verdict);

    let doubtful = open(&verdicts);
    let parsed = session.map("Parsing singly", &doubtful, |i| {
        Ok(
            match session.tools.parse(&sources[*i].bytes).map_err(ukembed_catalog::Error::Setup)? {
                Parsed::Valid(generic) => keep(*i, &generic),
                Parsed::Invalid(output) => {
                    session.check_health()?;
                    Err(faults(sources[*i], &output, &session.release()?))
                }
            },
        )
    })?;
    doubtful.into_iter().zip(parsed).for_each(|(i, verdict)| verdicts[i] = Some(verdict));
    Ok(verdicts.into_iter().flatten().collect())
}

/// Deals the files, largest first, into batches of about equal size.
fn batches(mut files: Vec<usize>, size: impl Fn(usize) -> usize) -> Vec<Vec<usize>> {
    let total: usize = files.iter().map(|i| size(*i) + 1).sum();
    let count = total.div_ceil(SMALL_BATCH).min(jobs::width()).max(total.div_ceil(LARGE_BATCH));
    let mut batches = vec![(0, Vec::new()); count.min(files.len())];
    files.sort_by_key(|i| std::cmp::Reverse(size(*i)));
    for i in files {
        if let Some((bytes, batch)) = batches.iter_mut().min_by_key(|(bytes, _)| *bytes) {
            *bytes += size(i) + 1;
            batch.push(i);
        }
    }
    batches.into_iter().map(|(_, batch)| batch).collect()
}

/// Forms for which `iree-opt` would say no more than "unexpected character".
fn encoding_fault(source: &Arc<Source>) -> Option<Diagnostic> {
    let (cause, help) = match source.bytes.as_slice() {
        [0xef, 0xbb, 0xbf, ..] => {
            ("starts with a byte-order mark, which IREE rejects", "save it as UTF-8 without a BOM")
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            ("is UTF-16, which IREE cannot read", "save it as UTF-8 without a BOM")
        }
        [b'M', b'L', 0xef, b'R', ..] => {
            ("is MLIR bytecode", "a catalog holds text; `iree-opt FILE` prints it")
        }
        _ => return None,
    };
    Some(
        Diagnostic::error("parse", format!("{} {cause}", source.path))
            .at(Place::file(source))
            .help(help),
    )
}

fn faults(source: &Arc<Source>, output: &Output, release: &str) -> Vec<Diagnostic> {
    let mut faults: Vec<Diagnostic> = Vec::new();
    for message in messages(&output.stderr).into_iter().filter(|_| output.end == End::Exited(1)) {
        // A `loc(...)` in the file can make a message point anywhere.
        let here =
            (message.file == STDIN).then(|| Place::new(source, message.line, message.column));
        let fault = match (faults.pop_if(|_| !message.is_error), here) {
            (Some(fault), Some(here)) => fault.related(here, message.text),
            (Some(fault), None) => fault.note(message.text),
            (None, here) => explain(&message.text, here.unwrap_or(Place::file(source)), release),
        };
        faults.push(fault);
    }
    if faults.is_empty() {
        let message = format!("iree-opt {} on {}", output.end, source.path);
        let mut fault = Diagnostic::error("parse", message).at(Place::file(source));
        fault.notes.extend(Some(output.excerpt()).filter(|said| !said.is_empty()));
        if let End::TimedOut(_) = output.end {
            fault = fault.help("raise the limit with `--timeout` or `Build::timeout`");
        }
        faults.push(fault.note(format!("checked with IREE {release}")));
    }
    faults
}

fn explain(text: &str, place: Place, release: &str) -> Diagnostic {
    let line = place.source.bytes.split(|byte| *byte == b'\n').nth(place.line.saturating_sub(1));
    let rest = line.and_then(|line| line.get(place.column.checked_sub(1)?..)).unwrap_or_default();
    let culprit = String::from_utf8_lossy(rest).chars().next().filter(|c| !c.is_ascii());
    // MLIR recommends -allow-unregistered-dialect, which is just what hides a misspelt dialect.
    let (text, advice) = text.split_once(" If this is intended").unwrap_or((text, ""));
    let fault = Diagnostic::error("parse", text.trim_end_matches('.')).at(place);
    let fault =
        fault.note(format!("checked with IREE {release}, and syntax differs between releases"));
    match culprit {
        Some(c) => fault.help(format!(
            "U+{:04X} is not ASCII, so it can stand only in a comment or a string",
            u32::from(c)
        )),
        None if !advice.is_empty() => {
            fault.help("check the dialect's spelling; a catalog file may use no unregistered one")
        }
        None => fault,
    }
}
