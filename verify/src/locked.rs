//! Writing `ukembed.lock` from a report, and letting it stand in for the tools.

use crate::coverage::{Outcome, Status};
use crate::options::Options;
use crate::record::{self, Record};
use crate::report::Report;
use crate::session::Session;
use crate::{rule, stages};
use std::path::PathBuf;
use ukembed_catalog::lock::{Contents, LOCK, Lock, Settings};
use ukembed_catalog::{
    Catalog, Diagnostic, Error, Level, Place, Result, Selection, Severity, TargetList, join,
};
use ukembed_host::{env, output};
use ukembed_iree::{HOW_TO_GET_IREE, IREE_DIR};

const UKEMBED: &str = env!("CARGO_PKG_VERSION");
const RENEW: &str = "`ukembed lock` verifies the catalog and renews it";

fn path_of_lock(catalog: &Catalog) -> PathBuf {
    catalog.root.join(LOCK)
}

/// What a catalog's lock is worth to one build.
enum Standing {
    Absent,
    /// It cannot be read, or is about other files. Each text says how.
    Stale(String),
    /// It proves less than the build asks for.
    Weak(String),
    Covers(Box<Lock>),
}

fn standing(catalog: &Catalog, options: &Options, record: &Record) -> Result<Standing> {
    let lock = match Lock::read(catalog)? {
        None => return Ok(Standing::Absent),
        Some(Err(fault)) => return Ok(Standing::Stale(fault.message)),
        Some(Ok(lock)) => lock,
    };
    if let Some(difference) = lock.contents.difference(catalog)? {
        return Ok(Standing::Stale(difference));
    }
    Ok(match lock.weakness(options.level, &record.policy.everywhere, options.deny_warnings) {
        Some(weakness) => Standing::Weak(weakness),
        None => Standing::Covers(lock.into()),
    })
}

/// Like [`verify`](crate::verify), but trusts a lock that matches, unless the caller named an IREE.
pub fn verify_unless_locked(selection: &Selection<'_>, options: &Options) -> Result<Report> {
    let (catalog, mut record) = (selection.catalog, Record::new(selection, options)?);
    let is_iree_named = options.install_iree || env::path(IREE_DIR).is_some();
    let standing = standing(catalog, options, &record)?;
    if let (Standing::Covers(lock), false) = (&standing, is_iree_named) {
        record.add_all(note_other_releases(catalog, lock, release_at_hand(options).as_deref()));
        return Ok(trust(lock, selection, options.level, record));
    }
    if record.has_no_files() {
        return Ok(record.into_report(None));
    }
    let path = path_of_lock(catalog);
    let does_not_cover = |why: &str| format!("{} does not cover this build: {why}", path.display());
    let Some(session) = Session::try_open(options)? else {
        let lock = match &standing {
            Standing::Stale(why) | Standing::Weak(why) => does_not_cover(why),
            Standing::Absent | Standing::Covers(_) => format!("There is no {}", path.display()),
        };
        return Err(Error::Setup(format!(
            "iree-opt was not found, and no lock can stand in for it\n{lock}.\n{HOW_TO_GET_IREE}"
        )));
    };
    record.add_all(match &standing {
        Standing::Stale(why) => Some(note(does_not_cover(why)).help(RENEW)),
        Standing::Covers(lock) => note_other_releases(catalog, lock, Some(&session.release()?)),
        Standing::Absent | Standing::Weak(_) => None,
    });
    stages::all(&session, selection, record)
}

fn note(message: String) -> Diagnostic {
    Diagnostic::new(Severity::Note, rule::LOCK, message)
}

/// A locked build needs no IREE, so it neither fails for a broken one nor reruns for another.
fn release_at_hand(options: &Options) -> Option<String> {
    env::unrecorded(|| Session::try_open(options).ok()??.release().ok())
}

fn note_other_releases(catalog: &Catalog, lock: &Lock, iree: Option<&str>) -> Option<Diagnostic> {
    let mut differences = Vec::new();
    if lock.ukembed != UKEMBED {
        differences.push(format!("by ukembed {}, and this is {UKEMBED}", lock.ukembed));
    } else if lock.is_format_1() {
        differences.push("by an earlier ukembed, which checked less".into());
    }
    if let Some(iree) = iree.filter(|iree| *iree != lock.iree) {
        differences.push(format!("with IREE {}, and the one at hand is {iree}", lock.iree));
    }
    if differences.is_empty() {
        return None;
    }
    let message =
        format!("{} was written {}", path_of_lock(catalog).display(), differences.join("; and "));
    Some(note(message).help(RENEW))
}

/// The report that the lock records.
fn trust(lock: &Lock, selection: &Selection<'_>, level: Level, mut record: Record) -> Report {
    if lock.is_format_1() {
        doubt_what_an_allowance_hid(lock, selection, level, &mut record);
    }
    for source in record::sources(selection) {
        if !lock.unchecked.contains(&source.path) {
            record.finish_file(source, &Outcome::Passed);
            continue;
        }
        let message = format!("{} was partly unchecked when it was locked", source.path);
        record.finish_file(source, &Outcome::Unchecked(message.clone()));
        let warning = Diagnostic::warning(rule::UNCHECKED, message).at(Place::file(source));
        let warning = warning.help("`ukembed verify --coverage` says what");
        if lock.warnings == 0 {
            record.add_allowed(warning);
        } else {
            record.add(warning);
        }
    }
    Report { locked: true, ..record.into_report(Some(lock.iree.clone())) }
}

/// The rules whose error ends the work on a kernel, each with the level that it belongs to.
const STOPS_WORK: [(&str, Level); 5] = [
    (rule::MISSING_FILE, Level::Check),
    (rule::MISSING_FUNCTION, Level::Check),
    (rule::LOWERING, Level::Lower),
    (rule::KERNEL_DROPPED, Level::Lower),
    (rule::STEP_LIMIT, Level::Run),
];

/// Format 1 records a file as passed even if an allowed error ended the work on it.
fn doubt_what_an_allowance_hid(
    lock: &Lock,
    selection: &Selection<'_>,
    level: Level,
    record: &mut Record,
) {
    for file in selection.files() {
        record.policy.read_comments(&file.source);
    }
    let is_allowed = |id| lock.allow.contains(id) || record.policy.is_allowed_by_a_comment(id);
    let Some((id, _)) = STOPS_WORK.into_iter().find(|(id, from)| level >= *from && is_allowed(id))
    else {
        return;
    };
    let message = format!("{LOCK} does not say what was left undone where `{id}` is allowed");
    let outcome = record.add(Diagnostic::new(Severity::Note, rule::UNCHECKED, message).help(RENEW));
    selection.files().for_each(|file| record.finish_file(&file.source, &outcome));
}

/// What a call of `ukembed lock` says. What it leaves open stays as in the lock that is there.
#[derive(Debug, Default)]
pub struct Renewal {
    pub level: Option<Level>,
    pub allow: Option<Vec<String>>,
}

/// Verifies the whole catalog and, if it passes, writes its lock.
pub fn write_lock(catalog: &Catalog, renewal: Renewal, options: &Options) -> Result<Report> {
    let (options, kept) = renewed_options(catalog, renewal, options)?;
    // These come first, so that an edit made while the tools run leaves the lock stale.
    let contents = Contents::of(catalog)?;
    let mut report = stages::verify(&catalog.select(TargetList::All), &options)?;
    report.diagnostics.extend(kept);
    if report.passed() {
        let lock = Lock {
            ukembed: UKEMBED.into(),
            iree: report.iree_release.clone().unwrap_or_default(),
            level: options.level.name().into(),
            allow: options.allow.iter().cloned().collect(),
            warnings: report.count(Severity::Warning) as u64,
            unchecked: report.files_that_are(Status::Unchecked).map(String::from).collect(),
            contents,
        };
        output::write_all(&[(path_of_lock(catalog), lock.to_string().into())])?;
    }
    Ok(report)
}

/// The options to verify with, and a note of what was kept or could not be.
fn renewed_options(
    catalog: &Catalog,
    renewal: Renewal,
    options: &Options,
) -> Result<(Options, Option<Diagnostic>)> {
    let (path, old) = (path_of_lock(catalog), Settings::read(catalog)?);
    let is_lost = old.is_none() && renewal.level.is_none() && path.exists();
    let Settings { level, allow } = old.unwrap_or_default();
    let mut kept = Vec::new();
    if renewal.level.is_none() && level != Level::default() {
        kept.push(format!("the level `{level}`"));
    }
    if renewal.allow.is_none() && !allow.is_empty() {
        kept.push(format!("allowing {}", join(allow.iter().map(|rule| format!("`{rule}`")))));
    }
    let remark = if is_lost {
        Some(format!("{} cannot be read, so its level and allowances are not kept", path.display()))
    } else if kept.is_empty() {
        None
    } else {
        Some(format!("kept from {}: {}", path.display(), kept.join(", and ")))
    };
    let options = Options {
        level: renewal.level.unwrap_or(level),
        allow: renewal.allow.unwrap_or(allow.into_iter().collect()),
        ..options.clone()
    };
    let help = "`--level` and `--allow` set them, and `--allow=` allows nothing";
    Ok((options, remark.map(|remark| note(remark).help(help))))
}
