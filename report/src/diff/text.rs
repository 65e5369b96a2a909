//! A comparison as text, and as Markdown.

use super::changes::{Change, Diff, Section};
use std::collections::BTreeMap;
use ukembed_diagnostics::{join, plural};

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_MARKDOWN_BYTES: usize = 60_000;

impl Diff {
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
