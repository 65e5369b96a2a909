//! `ukembed diff`: what changed between two stored reports of `verify`, or two of `match`.
//!
//! It reads only the JSON, so the two may come from other releases of ukembed.

mod changes;
mod coverage;
mod figures;
mod findings;
mod ops;
mod pairing;
mod shapes;
mod stored;
mod subjects;

pub use changes::Diff;

use changes::Section;
use std::path::Path;
use stored::{AnyReport, Stored};
use subjects::Subjects;
use ukembed_diagnostics::{Error, Result, join_some};

pub fn diff(old: &Path, new: &Path) -> Result<Diff> {
    let unlike = |first: &str, second: &str| {
        let [old, new] = [old, new].map(Path::display);
        Error::Setup(format!("{old} is a report of `{first}`, and {new} is a report of `{second}`"))
    };
    let mut diff = Diff::default();
    match (stored::read(old)?, stored::read(new)?) {
        (AnyReport::Verify(old), AnyReport::Verify(new)) => compare(&old, &new, &mut diff)?,
        (AnyReport::Match(old), AnyReport::Match(new)) => ops::compare(&old, &new, &mut diff),
        (AnyReport::Verify(_), AnyReport::Match(_)) => return Err(unlike("verify", "match")),
        (AnyReport::Match(_), AnyReport::Verify(_)) => return Err(unlike("match", "verify")),
    }
    Ok(diff)
}

fn compare(old: &Stored, new: &Stored, diff: &mut Diff) -> Result<()> {
    check_same_files(old, new)?;
    if let (Some(before), Some(after)) = (&old.report.iree, &new.report.iree) {
        diff.add_if_changed(Section::Setting, "IREE", before, after);
    }
    diff.add_if_changed(Section::Setting, "the level", old.report.level, new.report.level);
    let before = subjects::read(&old.report);
    let after = subjects::read(&new.report);
    let subjects = Subjects::pair(&before, &after);
    findings::compare(&old.report, &new.report, &subjects, diff);
    coverage::compare(old, new, &subjects, diff);
    shapes::compare(old, new, &subjects, diff);
    figures::compare(old, new, &subjects, diff);
    Ok(())
}

/// What only one report covers would seem to have come or gone.
fn check_same_files(old: &Stored, new: &Stored) -> Result<()> {
    let advice = match (&old.report.only, &new.report.only) {
        (before, after) if before == after => return Ok(()),
        (Some(before), Some(after)) => {
            let is_in_one = |path: &&String| before.contains(path) != after.contains(path);
            let paths = join_some(&Vec::from_iter(before.iter().chain(after).filter(is_in_one)));
            format!("Only one covers {paths}. Give both calls the same `--only`, or neither.")
        }
        _ => "Give `--only` to both calls, or to neither.".into(),
    };
    Err(Error::Setup(format!("{} and {} are about different files\n{advice}", old.name, new.name)))
}
