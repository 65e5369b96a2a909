//! Showing each cause once, however many patterns, probes and targets it shows in.

use crate::{Diagnostic, Place, Target, join};

/// The list of a message is cut off here.
const MOST_LISTED: usize = 24;

/// Findings that differ only in pattern, probe or target.
pub struct Cause<'a> {
    pub first: &'a Diagnostic,
    pub others: Vec<&'a Diagnostic>,
}

/// In the order of their first findings.
pub fn causes(findings: &[Diagnostic]) -> Vec<Cause<'_>> {
    let mut causes: Vec<Cause<'_>> = Vec::new();
    // Each cause's identity and position, sorted. A map is far more for build scripts to compile.
    let mut index: Vec<(String, usize)> = Vec::new();
    for finding in findings {
        let identity = finding.identity();
        match index.binary_search_by(|(known, _)| known.cmp(&identity)) {
            Ok(found) => causes[index[found].1].others.push(finding),
            Err(gap) => {
                index.insert(gap, (identity, causes.len()));
                causes.push(Cause { first: finding, others: Vec::new() });
            }
        }
    }
    causes
}

impl Diagnostic {
    /// Equal for findings with one cause.
    pub fn identity(&self) -> String {
        let Self { severity, rule, message, notes, help, related, .. } = self;
        let rest = match (&self.cause, &self.subject) {
            (Some(cause), _) => cause.clone(),
            (None, Some(_)) => format!("{message} {notes:?} {related:?}"),
            (None, None) => format!("{message} {:?} {notes:?} {related:?}", self.place),
        };
        format!("{severity:?} {rule} {help:?} {rest}")
    }
}

impl Cause<'_> {
    /// Where else it shows: an item for each pattern or place, with its targets. If there are more
    /// than `most`, the last stands for the rest.
    pub fn elsewhere(&self, most: usize) -> Vec<String> {
        let mut items = Vec::new();
        for same in self.others.chunk_by(|a, b| a.subject == b.subject && a.place == b.place) {
            let mut targets: Vec<&Target> = Vec::new();
            for target in same.iter().flat_map(|finding| &finding.targets) {
                if !targets.contains(&target) {
                    targets.push(target);
                }
            }
            let place = same[0].place.as_ref().filter(|_| same[0].place != self.first.place);
            items.push(item(same[0].subject.as_deref(), &targets, place));
        }
        items.retain(|item| !item.is_empty());
        if items.len() > most {
            let rest = items.split_off(most - 1).len();
            items.push(format!("in {rest} more, which `--format json` lists"));
        }
        items
    }

    /// A note that lists the others.
    pub fn also(&self) -> Option<String> {
        match self.elsewhere(MOST_LISTED).as_slice() {
            [] => None,
            [only] => Some(format!("also {only}")),
            items => Some(format!("also:\n{}", items.join("\n"))),
        }
    }

    /// The first finding, with that note.
    pub fn message(&self) -> Diagnostic {
        let mut first = self.first.clone();
        first.notes.extend(self.also());
        first
    }
}

fn item(subject: Option<&str>, targets: &[&Target], place: Option<&Place>) -> String {
    let mut parts = Vec::new();
    parts.extend(subject.map(|subject| format!("in @{subject}")));
    if !targets.is_empty() {
        parts.push(format!("for {}", join(targets)));
    }
    parts.extend(place.map(|place| format!("at {place}")));
    parts.join(", ")
}
