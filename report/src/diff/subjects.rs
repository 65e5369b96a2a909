//! Each pattern on each of its targets, with all that a report says of it.

use super::pairing::{Paired, pair};
use super::stored::{Stored, list, text};
use serde_json::Value;
use std::collections::{HashMap, HashSet};

pub(super) struct Subject<'a> {
    pub pattern: &'a str,
    /// Each is empty where there is none.
    pub kernel: &'a str,
    pub target: &'a str,
    pub rows: Vec<&'a Value>,
    /// Its items of `kernels` and of `patterns`.
    pub figures: Option<&'a Value>,
    pub admitted: Option<&'a Value>,
}

fn names(item: &Value) -> [&str; 3] {
    ["pattern", "kernel", "target"].map(|key| text(&item[key]))
}

pub(super) fn read(report: &Stored) -> Vec<Subject<'_>> {
    let mut admitted = HashMap::new();
    for item in report.list("patterns") {
        for target in list(&item["targets"]).iter().map(text).chain([""]) {
            admitted.insert((text(&item["pattern"]), target), item);
        }
    }
    let (mut subjects, mut positions) = (Vec::new(), HashMap::new());
    for row in report.list("coverage").iter().filter(|row| !row["pattern"].is_null()) {
        let position = *positions.entry(names(row)).or_insert(subjects.len());
        if position == subjects.len() {
            let [pattern, _, target] = names(row);
            subjects.push(Subject {
                admitted: admitted.get(&(pattern, target)).copied(),
                ..Subject::of(row)
            });
        }
        subjects[position].rows.push(row);
    }
    for item in report.list("kernels") {
        let own = Subject { figures: Some(item), ..Subject::of(item) };
        // Among the figures, a pattern with no name is null.
        let is_unnamed_twin = |it: &Subject<'_>| {
            (it.kernel, it.target) == (own.kernel, own.target)
                && it.is_unnamed()
                && it.figures.is_none()
        };
        match positions.get(&names(item)).copied().or(subjects.iter().position(is_unnamed_twin)) {
            Some(position) => subjects[position].figures = own.figures,
            None => subjects.push(own),
        }
    }
    subjects
}

impl<'a> Subject<'a> {
    fn of(item: &'a Value) -> Self {
        let [pattern, kernel, target] = names(item);
        Self { pattern, kernel, target, rows: Vec::new(), figures: None, admitted: None }
    }

    /// Reports call such a pattern by its path and line.
    fn is_unnamed(&self) -> bool {
        self.pattern.contains(".mlir:")
    }

    /// A name that stays when lines move.
    fn lasting_name(&self) -> &str {
        self.pattern.split_inclusive(".mlir:").next().unwrap_or_default()
    }

    fn ops_taken(&self) -> Option<String> {
        self.admitted.map(|item| format!("{} {}", item["sizes"], item["conditions"]))
    }

    pub(super) fn label(&self) -> String {
        if self.is_unnamed() {
            format!("the pattern at {}", self.pattern)
        } else {
            format!("@{}", self.pattern)
        }
    }
}

pub(super) struct Subjects<'a> {
    pub paired: Paired<'a, Subject<'a>>,
    /// For each pattern or kernel that was only renamed, the old name and the new.
    pub renamed: HashMap<&'a str, &'a str>,
}

impl<'a> Subjects<'a> {
    pub(super) fn pair(old: &'a [Subject<'a>], new: &'a [Subject<'a>]) -> Self {
        let on_target = |it: &Subject<'_>, parts: &[&str]| Some(format!("{} {parts:?}", it.target));
        let paired = pair(
            old,
            new,
            &[
                &|it| on_target(it, &[it.lasting_name(), it.kernel, &it.ops_taken()?]),
                &|it| on_target(it, &[it.lasting_name(), it.kernel]),
                &|it| on_target(it, &[it.lasting_name()]),
                &|it| on_target(it, &[it.kernel, &it.ops_taken()?]),
                &|it| on_target(it, &[&it.ops_taken()?]),
                &|it| on_target(it, &[it.kernel]).filter(|_| !it.kernel.is_empty()),
            ],
        );
        let [old_names, new_names] = [old, new].map(|all| {
            HashSet::<&str>::from_iter(all.iter().flat_map(|it| [it.pattern, it.kernel]))
        });
        let mut renamed = HashMap::new();
        for (old, new) in &paired.kept {
            for (before, after) in [(old.pattern, new.pattern), (old.kernel, new.kernel)] {
                let has_both = !before.is_empty() && !after.is_empty();
                if has_both && !new_names.contains(before) && !old_names.contains(after) {
                    renamed.insert(before, after);
                }
            }
        }
        Self { paired, renamed }
    }

    /// What the new report calls that which the old one calls so.
    pub(super) fn new_name<'n>(&'n self, name: &'n str) -> &'n str {
        self.renamed.get(name).copied().unwrap_or(name)
    }
}
