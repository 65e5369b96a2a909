//! What the ops of a model get, in two results of `match`.

use super::changes::{Diff, Section};
use super::pairing::pair;
use super::stored::{Stored, list, place, text};
use serde_json::Value;
use ukembed_diagnostics::join;

pub(super) fn compare(old: &Stored, new: &Stored, diff: &mut Diff) {
    let of = |op: &Value, keys: &[&str]| Some(join(keys.iter().map(|key| &op[key])));
    // A dispatch's name changes with its function's, and another IREE may give an op other shapes.
    let ops = pair(
        old.list("ops"),
        new.list("ops"),
        &[
            &|op| of(op, &["dispatch", "op", "shapes"]),
            &|op| of(op, &["place", "shapes"]),
            &|op| of(op, &["op", "shapes"]),
            &|op| of(op, &["dispatch"]),
            &|op| of(op, &["place"]).filter(|_| !op["place"].is_null()),
        ],
    );
    for (before, after) in ops.kept {
        let section = match (before["kernel"].is_null(), after["kernel"].is_null()) {
            (false, true) => Section::LostKernels,
            (true, false) => Section::GainedKernels,
            _ if is_same_choice(before, after, old, new) => continue,
            _ => Section::OtherOps,
        };
        let miss =
            list(&after["misses"]).first().map(|miss| format!(" ({})", text(&miss["reason"])));
        let what = format!("{} -> {}{}", choice(before), choice(after), miss.unwrap_or_default());
        diff.add(section, format!("{}: {what}", label(after)));
    }
    for op in ops.gone {
        diff.add(Section::OtherOps, format!("{} is gone. It had {}", label(op), choice(op)));
    }
    for op in ops.came {
        diff.add(Section::OtherOps, format!("{} is new, and gets {}", label(op), choice(op)));
    }
    if let (Some(before), Some(after)) = (share(old), share(new))
        && before != after
    {
        diff.add(
            Section::Figures,
            format!("multiplications that kernels serve: {before} -> {after}"),
        );
    }
}

/// A name that only one of the reports knows, where the other has one that only it knows, is a renaming.
fn is_same_choice(before: &Value, after: &Value, old: &Stored, new: &Stored) -> bool {
    let is_same = |key: &&str| match (&before[key], &after[key]) {
        (Value::Null, other) | (other, Value::Null) => other.is_null(),
        (before, after) => before == after || !knows(new, before) && !knows(old, after),
    };
    ["pattern", "kernel"].iter().all(is_same)
}

fn knows(report: &Stored, name: &Value) -> bool {
    let is_chosen = |op: &Value| op["pattern"] == *name || op["kernel"] == *name;
    report.list("unused").contains(name) || report.list("ops").iter().any(is_chosen)
}

fn label(op: &Value) -> String {
    [place(&op["place"]), text(&op["dispatch"]).into()].join(" ").trim().into()
}

fn choice(op: &Value) -> String {
    match (op["kernel"].as_str(), op["pattern"].as_str()) {
        (Some(kernel), pattern) => format!("{kernel}, by @{}", pattern.unwrap_or_default()),
        (None, Some(pattern)) => format!("the configuration of @{pattern}"),
        (None, None) => "nothing".into(),
    }
}

fn share(report: &Stored) -> Option<String> {
    let counts = &report.json["multiplications"];
    let total = counts["total"].as_f64().filter(|total| *total > 0.0)?;
    Some(format!("{:.1}%", 100.0 * counts["by_kernels"].as_f64()? / total))
}
