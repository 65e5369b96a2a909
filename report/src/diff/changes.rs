//! The result of a comparison, and its text and Markdown.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use ukembed_diagnostics::{join, plural};

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_MARKDOWN_BYTES: usize = 60_000;

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Section {
    Setting,
    NewErrors,
    LostCoverage,
    LostKernels,
    NewFindings,
    GoneFindings,
    GainedCoverage,
    GainedKernels,
    OtherOps,
    Shapes,
    Figures,
    Files,
    /// What one of the reports cannot show.
    Limits,
}

impl Section {
    fn title(self) -> &'static str {
        match self {
            Self::Setting => "Setting",
            Self::NewErrors => "New errors",
            Self::LostCoverage => "Lost coverage",
            Self::LostKernels => "Ops that lost their kernel",
            Self::NewFindings => "New findings",
            Self::GoneFindings => "Findings that are gone",
            Self::GainedCoverage => "Gained coverage",
            Self::GainedKernels => "Ops that gained a kernel",
            Self::OtherOps => "Other ops",
            Self::Shapes => "Patterns",
            Self::Figures => "Figures",
            Self::Files => "Files",
            Self::Limits => "Not compared",
        }
    }

    fn is_regression(self) -> bool {
        matches!(self, Self::NewErrors | Self::LostCoverage | Self::LostKernels)
    }
}

/// One line, of the form "about on targets: what".
struct Change {
    section: Section,
    about: String,
    targets: Vec<String>,
    what: String,
}

#[derive(Default)]
pub struct Diff {
    changes: Vec<Change>,
    positions: HashMap<(Section, String, String), usize>,
}

impl Diff {
    /// Whether there is no new error, no lost coverage and no op that lost its kernel.
    pub fn passed(&self) -> bool {
        !self.changes.iter().any(|change| change.section.is_regression())
    }

    pub(super) fn add(&mut self, section: Section, what: String) {
        self.changes.push(Change { section, about: String::new(), targets: Vec::new(), what });
    }

    pub(super) fn add_if_changed<T: Display + Eq>(
        &mut self,
        to: Section,
        what: &str,
        old: T,
        new: T,
    ) {
        if old != new {
            self.add(to, format!("{what}: {old} -> {new}"));
        }
    }

    /// The same change on several targets is one line.
    pub(super) fn add_on(&mut self, section: Section, about: String, target: &str, what: String) {
        let key = (section, about.clone(), what.clone());
        let position = *self.positions.entry(key).or_insert(self.changes.len());
        if position == self.changes.len() {
            self.changes.push(Change { section, about, targets: Vec::new(), what });
        }
        let targets = &mut self.changes[position].targets;
        if !target.is_empty() && !targets.iter().any(|known| known == target) {
            targets.push(target.into());
        }
    }

    /// Empty if nothing changed, and all could be compared.
    pub fn to_text(&self) -> String {
        let paragraph = |(section, lines): (Section, Vec<String>)| {
            format!("{}:\n  {}\n", section.title(), lines.join("\n  "))
        };
        Vec::from_iter(self.sections().into_iter().map(paragraph)).join("\n")
    }

    /// The lines are in code blocks, so a name is never taken for markup or for a user to notify.
    pub fn to_markdown(&self) -> String {
        let mut text = format!("### ukembed: {}\n", self.summary());
        let sections = self.sections();
        let room = MOST_MARKDOWN_BYTES / sections.len().max(1);
        for (section, lines) in sections {
            let mark = if section.is_regression() { "-" } else { "*" };
            let mut block = String::new();
            for (position, line) in lines.iter().enumerate() {
                if block.len() + line.len() > room {
                    block += &format!("{mark} and {} more\n", lines.len() - position);
                    break;
                }
                block += &format!("{mark} {line}\n");
            }
            text += &format!("\n#### {}\n\n```diff\n{block}```\n", section.title());
        }
        text
    }

    /// Such as "3 changes, with 1 regression".
    pub fn summary(&self) -> String {
        let count = |is_counted: &dyn Fn(Section) -> bool| {
            self.changes.iter().filter(|change| is_counted(change.section)).count()
        };
        let all = count(&|section| ![Section::Setting, Section::Limits].contains(&section));
        match (all, count(&Section::is_regression)) {
            (0, _) if count(&|section| section == Section::Limits) > 0 => {
                "no change in what could be compared".into()
            }
            (0, _) => "no change".into(),
            (all, 0) => format!("{}, and no regression", plural(all, "change")),
            (all, worse) => {
                format!("{}, with {}", plural(all, "change"), plural(worse, "regression"))
            }
        }
    }

    fn sections(&self) -> BTreeMap<Section, Vec<String>> {
        let mut sections: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for change in &self.changes {
            sections.entry(change.section).or_default().push(line(change));
        }
        sections
    }
}

fn line(Change { about, targets, what, .. }: &Change) -> String {
    let line = match (about.is_empty(), targets.is_empty()) {
        (true, _) => what.clone(),
        (false, true) => format!("{about}: {what}"),
        (false, false) => format!("{about} on {}: {what}", join(targets)),
    };
    line.replace(char::is_control, " ")
}
