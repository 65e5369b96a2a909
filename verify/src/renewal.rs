//! Writing `ukembed.lock` from a report.

use crate::coverage::Status;
use crate::options::Options;
use crate::report::Report;
use crate::stages;
use ukembed_catalog::lock::{Contents, Lock, Settings, UKEMBED, note, path_of_lock};
use ukembed_catalog::{Catalog, Diagnostic, Level, Result, Severity, TargetList, join};
use ukembed_host::output;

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
            has_compiled_programs: options.level >= Level::Lower
                && !catalog.manifest.programs.is_empty(),
            contents,
        };
        output::write(&path_of_lock(catalog), lock.to_string().into())?;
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
