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
mod text;

pub use changes::Diff;

use changes::Section;
use std::path::Path;
use stored::{Kind, Stored, text};
use subjects::Subjects;
use ukembed_diagnostics::{Error, Result};

pub fn diff(old: &Path, new: &Path) -> Result<Diff> {
    let (old, new) = (Stored::read(old)?, Stored::read(new)?);
    if old.kind != new.kind {
        let [old, new] = [old, new].map(|it| format!("{} is a report of `{}`", it.name, it.kind));
        return Err(Error::Setup(format!("{old}, and {new}")));
    }
    if old.json["only"].is_null() != new.json["only"].is_null() {
        let why = format!("{} and {} are about different files", old.name, new.name);
        return Err(Error::Setup(format!("{why}\nGive `--only` to both calls, or to neither.")));
    }
    let mut diff = Diff::default();
    for (key, what) in [("iree", "IREE"), ("device", "the device"), ("level", "the level")] {
        let (before, after) = (text(&old.json[key]), text(&new.json[key]));
        if before != after && !before.is_empty() && !after.is_empty() {
            diff.add(Section::Setting, format!("{what}: {before} -> {after}"));
        }
    }
    match old.kind {
        Kind::Verify => compare_verifications(&old, &new, &mut diff),
        Kind::Match => ops::compare(&old, &new, &mut diff),
    }
    Ok(diff)
}

fn compare_verifications(old: &Stored, new: &Stored, diff: &mut Diff) {
    let (before, after) = (subjects::read(old), subjects::read(new));
    let subjects = Subjects::pair(&before, &after);
    findings::compare(old, new, &subjects, diff);
    coverage::compare(old, new, &subjects, diff);
    shapes::compare(old, new, &subjects, diff);
    figures::compare(old, new, &subjects, diff);
}
