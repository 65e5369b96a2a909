//! Each pattern on each of its targets, with all that a report says of it.

use super::pairing::{Paired, pair};
use crate::schema::{Kernel, Pattern, Report, Row};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct Subject<'a> {
    pub pattern: &'a str,
    /// Each is empty where there is none, or the report does not say.
    file: &'a str,
    pub kernel: &'a str,
    pub target: &'a str,
    /// Whether another file has a pattern of this name for this target.
    has_namesake: bool,
    pub rows: Vec<&'a Row>,
    pub figures: Option<&'a Kernel>,
    pub requirements: Option<&'a Pattern>,
}

pub(super) fn read(report: &Report) -> Vec<Subject<'_>> {
    let mut by_name: HashMap<_, Vec<&Pattern>> = HashMap::new();
    for item in report.patterns.iter().flatten() {
        by_name.entry(&item.pattern).or_default().push(item);
    }
    let mut subjects = Vec::new();
    let mut positions = HashMap::new();
    let mut assigned = HashSet::new();
    for row in report.coverage.iter().flatten() {
        let Some(pattern) = &row.pattern else { continue };
        let mut namesakes = by_name.get(pattern).cloned().unwrap_or_default();
        namesakes.retain(|item| row.target.iter().all(|target| item.targets.contains(target)));
        // An earlier ukembed did not give a row's file. Namesakes then get each probe in turn.
        let mut files = namesakes.iter().map(|item| &item.file);
        let probe = (pattern, &row.target, &row.probe);
        let file = row.file.as_ref().or_else(|| files.find(|file| assigned.insert((*file, probe))));
        let requirements = namesakes.iter().find(|item| file.is_none_or(|file| *file == item.file));
        let names = (pattern, file, &row.kernel, &row.target);
        let position = *positions.entry(names).or_insert(subjects.len());
        if position == subjects.len() {
            subjects.push(Subject {
                pattern,
                file: file.map_or("", String::as_str),
                kernel: row.kernel.as_deref().unwrap_or_default(),
                target: row.target.as_deref().unwrap_or_default(),
                has_namesake: namesakes.len() > 1,
                requirements: requirements.copied(),
                ..Subject::default()
            });
        }
        subjects[position].rows.push(row);
    }
    report.kernels.iter().for_each(|figures| add_figures(&mut subjects, figures));
    subjects
}

/// Figures come in the order of the rows, so namesakes get theirs in turn.
fn add_figures<'a>(subjects: &mut Vec<Subject<'a>>, figures: &'a Kernel) {
    let Kernel { pattern, kernel, target, .. } = figures;
    let is_owner = |it: &&mut Subject<'_>| {
        let has_name = pattern.as_ref().map_or(it.is_unnamed(), |name| name == it.pattern);
        has_name && it.kernel == kernel && it.target == target && it.figures.is_none()
    };
    match subjects.iter_mut().find(is_owner) {
        Some(subject) => subject.figures = Some(figures),
        None => subjects.push(Subject {
            pattern: pattern.as_deref().unwrap_or_default(),
            kernel,
            target,
            figures: Some(figures),
            ..Subject::default()
        }),
    }
}

impl Subject<'_> {
    /// Reports call such a pattern by its path and line.
    fn is_unnamed(&self) -> bool {
        self.pattern.contains(".mlir:")
    }

    /// A name that stays when lines move.
    fn lasting_name(&self) -> &str {
        self.pattern.split_inclusive(".mlir:").next().unwrap_or_default()
    }

    fn ops_taken(&self) -> Option<String> {
        self.requirements.map(|item| format!("{:?} {:?}", item.sizes, item.conditions))
    }

    pub(super) fn label(&self) -> String {
        if self.is_unnamed() {
            format!("the pattern at {}", self.pattern)
        } else if self.has_namesake {
            format!("@{} in {}", self.pattern, self.file)
        } else {
            format!("@{}", self.pattern)
        }
    }
}

pub(super) struct Subjects<'a> {
    pub paired: Paired<'a, Subject<'a>>,
    /// For each pattern or kernel that was only renamed, the old name and the new.
    renamed: HashMap<&'a str, &'a str>,
}

impl<'a> Subjects<'a> {
    pub(super) fn pair(old: &'a [Subject<'a>], new: &'a [Subject<'a>]) -> Self {
        let on_target = |it: &Subject<'_>, parts: &[&str]| Some(format!("{} {parts:?}", it.target));
        let paired = pair(
            old,
            new,
            &[
                &|it| on_target(it, &[it.file, it.lasting_name(), it.kernel, &it.ops_taken()?]),
                &|it| on_target(it, &[it.file, it.lasting_name(), it.kernel]),
                &|it| on_target(it, &[it.file, it.lasting_name()]),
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
