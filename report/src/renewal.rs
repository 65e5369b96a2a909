//! Writing `ukembed.lock` from a verification.

use ukembed_catalog::cli::allowances;
use ukembed_catalog::lock::{Contents, Lock, UKEMBED, VERSION, note, path_of_lock};
use ukembed_catalog::{Catalog, Level, TargetList};
use ukembed_diagnostics::{Diagnostic, Result, Severity, join};
use ukembed_host::output;
use ukembed_verify::coverage::Status;
use ukembed_verify::{Options, Verification, stages};

/// Verifies the whole catalog and, if it passes, writes its lock. With `keeps_allowances`, the
/// rules that the old lock allows take the place of those in `options`.
pub fn write_lock(
    catalog: &Catalog,
    keeps_allowances: bool,
    options: &Options,
    runner: &dyn ukembed_verify::Runner,
) -> Result<Verification> {
    catalog.check_lock_is_no_input()?;
    let mut options = options.clone();
    let remark = if keeps_allowances { keep_allowances(catalog, &mut options)? } else { None };
    // These come first, so that an edit made while the tools run leaves the lock stale.
    let contents = Contents::of(catalog)?;
    let mut report = stages::verify(&catalog.select(TargetList::All), &options, Some(runner))?;
    report.diagnostics.extend(remark);
    if report.passed() {
        let undone = report.undone.iter().map(|(path, level)| (path.clone(), level.to_string()));
        let lock = Lock {
            version: VERSION,
            ukembed: UKEMBED.into(),
            iree: report.iree_release.clone().unwrap_or_default(),
            level: report.level.name().into(),
            allow: options.allow.into_iter().collect(),
            warnings: report.count(Severity::Warning) as u64,
            unchecked: report.files_that_are(Status::Unchecked).map(String::from).collect(),
            undone: undone.collect(),
            processors: report.targets.processors.iter().cloned().collect(),
            untargeted: report.targets.untargeted_files.iter().cloned().collect(),
            has_compiled_programs: report.level >= Level::Lower
                && !catalog.manifest.programs.is_empty(),
            contents,
        };
        output::write(&path_of_lock(catalog), lock.to_string().into())?;
    }
    Ok(report)
}

/// Returns a note of what was kept, or could not be.
fn keep_allowances(catalog: &Catalog, options: &mut Options) -> Result<Option<Diagnostic>> {
    let path = path_of_lock(catalog);
    let remark = match allowances(catalog)? {
        None if path.exists() => {
            format!("{} cannot be read, so its allowances are not kept", path.display())
        }
        Some(rules) if !rules.is_empty() => {
            options.allow = rules;
            let rules = join(options.allow.iter().map(|rule| format!("`{rule}`")));
            format!("kept from {}: allowing {rules}", path.display())
        }
        _ => return Ok(None),
    };
    Ok(Some(note(remark).help("`--allow` sets them, and `--allow=` allows nothing")))
}
