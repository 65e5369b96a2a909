//! The figures that moved.

use super::changes::{Diff, Section};
use super::stored::Stored;
use super::subjects::Subjects;
use serde_json::Value;
use std::collections::BTreeSet;
use ukembed_catalog::Level;
use ukembed_verify::cost::rounded;

/// Keys of `kernels`, which are also how the figures are called.
const FROM_LOWER: [&str; 5] =
    ["vector_registers", "scalar_registers", "spills", "scratch", "workgroup_memory"];
const FROM_RUN: [&str; 7] = [
    "occupancy",
    "bank_conflicts",
    "uncounted_reads",
    "load_efficiency",
    "matrix_instructions_run",
    "bytes_loaded",
    "workgroups",
];

pub(super) fn compare(old: &Stored, new: &Stored, subjects: &Subjects<'_>, diff: &mut Diff) {
    let highest = old.level().max(new.level());
    let mut keys = [&FROM_LOWER[..], &FROM_RUN].concat();
    for report in [old, new] {
        // The release that began to count cost also began to list patterns.
        let why = match report.level() {
            Level::Lit | Level::Check if highest >= Level::Lower => {
                "is of a level below `lower`, and has no figures"
            }
            Level::Lower if highest == Level::Run => {
                "is of the level `lower`, which does not count cost"
            }
            Level::Run if report.json.get("patterns").is_none() => {
                "was written by an earlier ukembed, which did not count cost"
            }
            _ => continue,
        };
        diff.add(Section::Limits, format!("{} {why}", report.name));
        keys.truncate(FROM_LOWER.len());
    }
    for (old, new) in &subjects.paired.kept {
        let (Some(before), Some(after)) = (old.figures, new.figures) else { continue };
        let mut moved = Vec::new();
        for key in &keys {
            moved.extend(movement(&key.replace('_', " "), &before[key], &after[key]));
        }
        let [before, after] = [before, after].map(|figures| &figures["matrix_instructions"]);
        let counts = [before, after].into_iter().filter_map(Value::as_object);
        for mnemonic in BTreeSet::from_iter(counts.flat_map(|counts| counts.keys())) {
            moved.extend(movement(mnemonic, &before[mnemonic], &after[mnemonic]));
        }
        if !moved.is_empty() {
            diff.add_on(Section::Figures, new.kernel.into(), new.target, moved.join(", "));
        }
    }
}

fn movement(name: &str, old: &Value, new: &Value) -> Option<String> {
    let [before, after] =
        [old, new].map(|it| it.as_f64().map_or("none".into(), |it| rounded(it).to_string()));
    (before != after).then(|| format!("{name} {before} -> {after}"))
}
