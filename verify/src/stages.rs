//! The stages of a verification, in order.

use crate::cases::{Runner, check_dump, verify_cases};
use crate::coverage::Status;
use crate::flags::Flags;
use crate::linked::{Linked, Modules};
use crate::options::Options;
use crate::parse;
use crate::record::Record;
use crate::session::Session;
use crate::verification::Verification;
use crate::{check, lit, other_release};
use ukembed_catalog::{Level, Selection};
use ukembed_diagnostics::{Error, Result};

/// Verifies with the real tools, whatever the lock says. The level `run` needs a `runner`.
pub fn verify(
    selection: &Selection<'_>,
    options: &Options,
    runner: Option<&dyn Runner>,
) -> Result<Verification> {
    verify_and_inspect(selection, options, runner, &mut |_| {})
}

/// Sees the subjects that the verdict is about, once `check` is done with them.
pub type Inspect<'i> = &'i mut dyn FnMut(&[&check::Subject<'_, '_>]);

pub fn verify_and_inspect(
    selection: &Selection<'_>,
    options: &Options,
    runner: Option<&dyn Runner>,
    inspect: Inspect<'_>,
) -> Result<Verification> {
    let mut record = Record::new(selection, options)?;
    let level = record.policy.level;
    if level < Level::Lower && !options.programs.is_empty() {
        let why =
            format!("the level `{level}` compiles no program\n`--probe` needs `lower` or `run`.");
        return Err(Error::Setup(why));
    }
    if level < Level::Lower && !options.flags.is_empty() {
        let why = format!("the level `{level}` compiles no program\nFlags need `lower` or `run`.");
        return Err(Error::Setup(why));
    }
    if level < Level::Run && options.explain_cost {
        let why = format!("the level `{level}` runs no kernel\n`--cost` needs `run`.");
        return Err(Error::Setup(why));
    }
    if let Some(folder) = &options.dump {
        check_dump(folder, selection.catalog, level)?;
    }
    if record.has_no_files() {
        record.keep_to_scope(&[]);
        return Ok(record.into_verification(None));
    }
    all(&Session::open(options, level)?, runner, selection, record, inspect)
}

pub fn all(
    session: &Session<'_>,
    runner: Option<&dyn Runner>,
    selection: &Selection<'_>,
    mut record: Record,
    inspect: Inspect<'_>,
) -> Result<Verification> {
    let modules = on_files(session, selection, &mut record)?;
    if session.level >= Level::Check {
        on_patterns(session, runner, &Linked::new(selection, &modules), &mut record, inspect)?;
    } else {
        record.keep_to_scope(&[]);
    }
    record.add_all(selection.catalog.manifest.budgets_beyond(session.level));
    Ok(record.into_verification(Some(session.release()?)))
}

/// The `lit` level. From `check` up, it returns what the valid files hold.
pub fn on_files(
    session: &Session<'_>,
    selection: &Selection<'_>,
    record: &mut Record,
) -> Result<Modules> {
    let mut parsed = parse_files(session, selection, record)?;
    parsed.rejected.retain(|source| record.scope.holds(source));
    if !parsed.rejected.is_empty() {
        let release = session.release()?;
        record.add_all(other_release::explanation(selection.catalog, &parsed.rejected, &release));
    }
    // An invalid file's RUN lines would only repeat its fault.
    let mut tests = selection.tests_to_run();
    tests.retain(|source| record.scope.holds(source));
    parsed.valid.retain(|source| record.scope.holds(source));
    lit::verify(session, selection, &parsed.valid, &tests, record)?;
    Ok(parsed.modules)
}

pub(crate) fn parse_files<'a>(
    session: &Session<'_>,
    selection: &Selection<'a>,
    record: &mut Record,
) -> Result<parse::ParsedFiles<'a>> {
    Flags { manifest: &selection.catalog.manifest, of_call: &session.options.flags }.check(None)?;
    for file in selection.files() {
        let faults = record.policy.read_comments(&file.source);
        record.add_all(faults);
    }
    parse::parse(session, selection, record)
}

/// The levels from `check` up to the one that was asked for. It returns what `check` left.
pub fn on_patterns<'p, 'a>(
    session: &Session<'_>,
    runner: Option<&dyn Runner>,
    linked: &'p Linked<'a>,
    record: &mut Record,
    inspect: Inspect<'_>,
) -> Result<check::Checked<'p, 'a>> {
    let (checked, findings) = check::check(session, linked, &record.policy)?;
    record.add_all(findings);
    let wanted = Vec::from_iter(checked.subjects.iter().filter(|it| record.scope.concerns(it)));
    record.keep_to_scope(&wanted);
    wanted.iter().for_each(|subject| record.add_target_of(subject));
    inspect(&wanted);
    if session.level >= Level::Lower {
        record.announce(session.options);
        verify_cases(session, runner, linked, &checked, record)?;
    } else {
        record.verification.rows.extend(wanted.iter().map(|subject| subject.row()));
    }
    // It would only distract from an error.
    let has_failed =
        record.verification.rows.iter().any(|row| row.outcome.status() == Status::Failed);
    if session.options.note_any_body && !has_failed {
        record.add_all(check::note_any_body(&wanted));
    }
    Ok(checked)
}
