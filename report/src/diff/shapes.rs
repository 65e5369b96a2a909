//! The ops that each pattern gained or lost.

use super::changes::{Diff, Section};
use super::stored::{Stored, list, text};
use super::subjects::Subjects;
use crate::admitted::extent_in_words;
use serde_json::Value;
use ukembed_catalog::Level;
use ukembed_diagnostics::join;
use ukembed_model::{Bounds, Extent};

/// How many sizes that were lost or gained are shown.
const EXAMPLES: usize = 3;

pub(super) fn compare(old: &Stored, new: &Stored, subjects: &Subjects<'_>, diff: &mut Diff) {
    for report in [old, new] {
        let why = match report.json.get("patterns") {
            _ if report.level() == Level::Lit => "is of the level `lit`, which reads no pattern",
            None => {
                "was written by an earlier ukembed, which did not say which shapes a pattern takes"
            }
            Some(_) => continue,
        };
        diff.add(Section::Limits, format!("{} {why}", report.name));
    }
    if old.level() > Level::Lit && old.json.get("coverage").is_some() {
        for came in &subjects.paired.came {
            let takes = came.admitted.map(|item| format!(", and requires {}", requirements(item)));
            let what = format!("is new{}", takes.unwrap_or_default());
            diff.add_on(Section::Shapes, came.label(), came.target, what);
        }
    }
    for (old, new) in &subjects.paired.kept {
        let mut changes = Vec::new();
        // A kernel that is not found is among the findings.
        if !old.kernel.is_empty()
            && !new.kernel.is_empty()
            && subjects.new_name(old.kernel) != new.kernel
        {
            changes.push(format!("its kernel: {} -> {}", old.kernel, new.kernel));
        }
        if let (Some(before), Some(after)) = (old.admitted, new.admitted) {
            changes.extend(size_changes(before, after));
            changes.extend(other_changes(before, after));
        }
        for what in changes {
            diff.add_on(Section::Shapes, new.label(), new.target, what);
        }
    }
}

/// Any size, if the pattern says nothing of one with this name.
fn extent(admitted: &Value, name: &str) -> Extent {
    let size = list(&admitted["sizes"]).iter().find(|size| size["name"] == name);
    let number = |key: &str| size?[key].as_i64();
    Bounds { multiple: number("multiple"), min: number("min"), max: number("max") }.into()
}

fn size_names(admitted: &Value) -> Vec<&str> {
    list(&admitted["sizes"]).iter().map(|size| text(&size["name"])).collect()
}

fn requirements(admitted: &Value) -> String {
    let mut all =
        Vec::from_iter(list(&admitted["conditions"]).iter().map(|it| text(it).to_owned()));
    for name in size_names(admitted) {
        let extent = extent(admitted, name);
        if extent != Extent::default() {
            all.push(format!("{name} to be {}", extent_in_words(&extent)));
        }
    }
    all.join("; ")
}

fn size_changes(old: &Value, new: &Value) -> Vec<String> {
    let (mut names, mut changes) = (size_names(new), Vec::new());
    names.extend(size_names(old).into_iter().filter(|name| !size_names(new).contains(name)));
    for name in names {
        let (before, after) = (extent(old, name), extent(new, name));
        let mut effects = Vec::new();
        effects.extend(sizes_outside(&before, &after).map(|sizes| format!("lost {sizes}")));
        effects.extend(sizes_outside(&after, &before).map(|sizes| format!("gained {sizes}")));
        if !effects.is_empty() {
            let [before, after] = [&before, &after].map(extent_in_words);
            changes.push(format!("{name}: {before} -> {after}; {}", effects.join("; ")));
        }
    }
    changes
}

/// The first sizes that `extent` admits and `other` does not, if there are any.
fn sizes_outside(extent: &Extent, other: &Extent) -> Option<String> {
    let (mut found, mut next) = (Vec::new(), extent.smallest());
    while let Some(size) = next.filter(|_| found.len() <= EXAMPLES) {
        let mut after = size.checked_add(1);
        if !other.admits(size) {
            found.push(size.to_string());
        } else if extent.multiple % other.multiple == 0 {
            // `other` admits all the rest, up to its limit.
            after = other.max.and_then(|max| max.checked_add(1));
        }
        next = after.and_then(|least| extent.at_least(least));
    }
    if let Some(last) = found.get_mut(EXAMPLES) {
        *last = "...".into();
    }
    (!found.is_empty()).then(|| join(found))
}

fn other_changes(old: &Value, new: &Value) -> Vec<String> {
    let (before, after) = (list(&old["conditions"]), list(&new["conditions"]));
    let mut changes = Vec::new();
    for dropped in before.iter().filter(|condition| !after.contains(condition)) {
        changes.push(format!("no longer requires {}", text(dropped)));
    }
    for added in after.iter().filter(|condition| !before.contains(condition)) {
        changes.push(format!("now requires {}", text(added)));
    }
    let only_in = |one: &Value, other: &Value| {
        let own =
            list(&one["sets"]).iter().filter(|setting| !list(&other["sets"]).contains(setting));
        Some(join(own.map(text))).filter(|settings| !settings.is_empty())
    };
    match (only_in(old, new), only_in(new, old)) {
        (Some(before), Some(after)) => changes.push(format!("sets {after}, in place of {before}")),
        (Some(before), None) => changes.push(format!("no longer sets {before}")),
        (None, Some(after)) => changes.push(format!("now sets {after}")),
        (None, None) => {}
    }
    if old["benefit"] != new["benefit"] {
        changes.push(format!("its benefit: {} -> {}", old["benefit"], new["benefit"]));
    }
    changes
}

#[test]
fn the_sizes_outside_agree_with_counting() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut maybe = |high| rng.bool().then(|| rng.i64(1..high));
        let [a, b] =
            [(); 2].map(|()| Bounds { multiple: maybe(9), min: maybe(40), max: maybe(90) });
        let outside = (1..900).filter(|size| a.admits(*size) && !b.admits(*size));
        let mut words = Vec::from_iter(outside.take(4).map(|size| size.to_string()));
        words.iter_mut().skip(3).for_each(|word| *word = "...".into());
        let counted = (!words.is_empty()).then(|| words.join(", "));
        assert_eq!(sizes_outside(&a.into(), &b.into()), counted, "{a:?} {b:?}");
    }
}
