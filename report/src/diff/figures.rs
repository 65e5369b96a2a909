//! The figures that moved.

use super::changes::{Diff, Section};
use super::stored::Stored;
use super::subjects::Subjects;
use std::collections::BTreeSet;
use ukembed_catalog::Level;
use ukembed_verify::cost::rounded;

pub(super) fn compare(old: &Stored, new: &Stored, subjects: &Subjects<'_>, diff: &mut Diff) {
    let highest = old.report.level.max(new.report.level);
    let mut comparable = Level::Run;
    for Stored { name, report } in [old, new] {
        let why = match report.level {
            Level::Lit | Level::Check if highest >= Level::Lower => {
                "is of a level below `lower`, and has no figures"
            }
            Level::Lower if highest == Level::Run => {
                "is of the level `lower`, which does not count cost"
            }
            // The release that began to count cost also began to list patterns.
            Level::Run if report.patterns.is_none() => {
                "was written by an earlier ukembed, which did not count cost"
            }
            _ => continue,
        };
        diff.add(Section::Limits, format!("{name} {why}"));
        comparable = Level::Lower;
    }
    for (old, new) in &subjects.paired.kept {
        let (Some(before), Some(after)) = (old.figures, new.figures) else { continue };
        let mut moved = Vec::new();
        for ((name, level, from), (_, _, to)) in before.figures().into_iter().zip(after.figures()) {
            moved.extend(movement(name, [from, to]).filter(|_| level <= comparable));
        }
        let counts = [&before.matrix_instructions, &after.matrix_instructions];
        for mnemonic in BTreeSet::from_iter(counts.iter().flat_map(|counts| counts.keys())) {
            moved.extend(movement(mnemonic, counts.map(|it| Some(*it.get(mnemonic)? as f64))));
        }
        if !moved.is_empty() {
            diff.add_on(Section::Figures, new.kernel.into(), new.target, moved.join(", "));
        }
    }
}

fn movement(name: &str, values: [Option<f64>; 2]) -> Option<String> {
    let [before, after] = values.map(|it| it.map_or("none".into(), |it| rounded(it).to_string()));
    (before != after).then(|| format!("{name} {before} -> {after}"))
}
