//! The ops that each pattern gained or lost.

use super::changes::{Diff, Section};
use super::stored::Stored;
use super::subjects::Subjects;
use crate::schema::{Pattern, Size};
use crate::wording;
use ukembed_catalog::Level;
use ukembed_diagnostics::join;
use ukembed_model::{Bounds, Extent};

/// How many sizes that were lost or gained are shown.
const EXAMPLES: usize = 3;

pub(super) fn compare(old: &Stored, new: &Stored, subjects: &Subjects<'_>, diff: &mut Diff) {
    for Stored { name, report } in [old, new] {
        let why = match report.patterns {
            _ if report.level == Level::Lit => "is of the level `lit`, which reads no pattern",
            None => {
                "was written by an earlier ukembed, which did not say which shapes a pattern takes"
            }
            Some(_) => continue,
        };
        diff.add(Section::Limits, format!("{name} {why}"));
    }
    if old.report.level > Level::Lit && old.report.coverage.is_some() {
        for came in &subjects.paired.came {
            let takes =
                came.requirements.map(|item| format!(", and requires {}", requirements(item)));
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
        if let (Some(before), Some(after)) = (old.requirements, new.requirements) {
            changes.extend(size_changes(before, after));
            changes.extend(other_changes(before, after));
        }
        for what in changes {
            diff.add_on(Section::Shapes, new.label(), new.target, what);
        }
    }
}

/// Any size, if the pattern says nothing of one with this name.
fn extent(pattern: &Pattern, name: &str) -> Extent {
    pattern.sizes.iter().find(|size| size.name == name).map(Size::extent).unwrap_or_default()
}

/// Such as "a multiple of 128 (at least 512)".
fn in_words(extent: &Extent) -> String {
    wording::bounds(match extent.fixed() {
        Some(size) => Bounds::exactly(size),
        None => Bounds {
            multiple: Some(extent.multiple).filter(|multiple| *multiple > 1),
            min: Some(extent.min).filter(|min| *min > extent.multiple),
            max: extent.max,
        },
    })
}

fn requirements(pattern: &Pattern) -> String {
    let mut all = pattern.conditions.clone();
    for size in pattern.sizes.iter().filter(|size| size.extent() != Extent::default()) {
        all.push(format!("{} to be {}", size.name, in_words(&size.extent())));
    }
    all.join("; ")
}

fn size_changes(old: &Pattern, new: &Pattern) -> Vec<String> {
    let dropped = old.sizes.iter().filter(|size| new.sizes.iter().all(|it| it.name != size.name));
    let mut changes = Vec::new();
    for Size { name, .. } in new.sizes.iter().chain(dropped) {
        let [before, after] = [old, new].map(|pattern| extent(pattern, name));
        let mut effects = Vec::new();
        effects.extend(sizes_outside(&before, &after).map(|sizes| format!("lost {sizes}")));
        effects.extend(sizes_outside(&after, &before).map(|sizes| format!("gained {sizes}")));
        if !effects.is_empty() {
            let [before, after] = [&before, &after].map(in_words);
            changes.push(format!("{name}: {before} -> {after}; {}", effects.join("; ")));
        }
    }
    changes
}

/// The first sizes that `extent` admits and `other` does not, if there are any.
fn sizes_outside(extent: &Extent, other: &Extent) -> Option<String> {
    let mut found = Vec::new();
    let mut next = extent.smallest();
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

fn only_in<'a>(one: &'a [String], other: &[String]) -> impl Iterator<Item = &'a String> {
    one.iter().filter(|item| !other.contains(item))
}

fn other_changes(old: &Pattern, new: &Pattern) -> Vec<String> {
    let mut changes = Vec::new();
    for dropped in only_in(&old.conditions, &new.conditions) {
        changes.push(format!("no longer requires {dropped}"));
    }
    for added in only_in(&new.conditions, &old.conditions) {
        changes.push(format!("now requires {added}"));
    }
    match (&*join(only_in(&old.sets, &new.sets)), &*join(only_in(&new.sets, &old.sets))) {
        ("", "") => {}
        ("", after) => changes.push(format!("now sets {after}")),
        (before, "") => changes.push(format!("no longer sets {before}")),
        (before, after) => changes.push(format!("sets {after}, in place of {before}")),
    }
    if old.benefit != new.benefit {
        let [old, new] = [old, new].map(|it| it.benefit.map_or("none".into(), |it| it.to_string()));
        changes.push(format!("its benefit: {old} -> {new}"));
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
