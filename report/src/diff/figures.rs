//! The figures that moved.

use super::changes::{Diff, Section};
use super::stored::Stored;
use super::subjects::Subjects;
use crate::schema::{Counts, Dispatch, Kernel, Measured};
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
        let mut moved = movements([before, after].map(Kernel::figures));
        if comparable == Level::Run {
            moved.extend(movements_of_counts([&before.counts, &after.counts]));
        }
        let counts = [&before.matrix_instructions, &after.matrix_instructions];
        for mnemonic in BTreeSet::from_iter(counts.iter().flat_map(|counts| counts.keys())) {
            moved.extend(movement(mnemonic, counts.map(|it| Some(*it.get(mnemonic)? as f64))));
        }
        if !moved.is_empty() {
            diff.add_on(Section::Figures, new.kernel.into(), new.target, moved.join(", "));
        }
    }
    for after in &new.report.dispatches {
        let is_same = |it: &&Dispatch| {
            (&it.dispatch, subjects.new_name(&it.pattern), &it.target)
                == (&after.dispatch, &after.pattern[..], &after.target)
        };
        let Some(before) = old.report.dispatches.iter().find(is_same) else { continue };
        let moved = movements_of_counts([&before.counts, &after.counts]);
        if !moved.is_empty() {
            let name = format!(
                "{} in {}",
                after.kernel.as_ref().unwrap_or(&after.pattern),
                after.dispatch
            );
            diff.add_on(Section::Figures, name, &after.target, moved.join(", "));
        }
    }
}

fn movements_of_counts(both: [&Counts; 2]) -> Vec<String> {
    let mut moved = movements(both.map(Counts::figures));
    let [Some(before), Some(after)] = both.map(|it| it.loads.as_ref()) else { return moved };
    for width in BTreeSet::from_iter(before.keys().chain(after.keys())) {
        let counts =
            [before, after].map(|it| Some(it.get(width).map_or(0.0, |count| *count as f64)));
        moved.extend(movement(&format!("{width}-byte loads"), counts));
    }
    moved.extend(movements(both.map(Counts::instruction_figures)));
    moved
}

fn movements([before, after]: [Vec<Measured>; 2]) -> Vec<String> {
    before
        .into_iter()
        .zip(after)
        .filter_map(|((name, from), (_, to))| movement(name, [from, to]))
        .collect()
}

fn movement(name: &str, values: [Option<f64>; 2]) -> Option<String> {
    let [before, after] = values.map(|it| it.map_or("none".into(), |it| rounded(it).to_string()));
    (before != after).then(|| format!("{name} {before} -> {after}"))
}
