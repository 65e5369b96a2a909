//! Telling each cause once, however many patterns, probes and targets it shows in.

use crate::{Diagnostic, Place, Target, join};
use std::collections::HashMap;
use std::fmt::Write;

/// The list of a message is cut off here.
const MOST_LISTED: usize = 24;

/// Findings that differ only in pattern, probe or target.
pub struct Cause<'a> {
    pub first: &'a Diagnostic,
    pub others: Vec<&'a Diagnostic>,
}

/// In the order of their first findings.
pub fn causes<'a>(findings: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<Cause<'a>> {
    let (mut causes, mut positions) = (Vec::<Cause<'a>>::new(), HashMap::new());
    for finding in findings {
        let position = *positions.entry(identity(finding)).or_insert(causes.len());
        match causes.get_mut(position) {
            Some(cause) => cause.others.push(finding),
            None => causes.push(Cause { first: finding, others: Vec::new() }),
        }
    }
    causes
}

/// Equal for findings with one cause.
pub(crate) fn identity(finding: &Diagnostic) -> String {
    let Diagnostic { severity, rule, message, notes, help, .. } = finding;
    let mut identity = format!("{severity:?} {rule} {help:?} ");
    if let Some(cause) = &finding.cause {
        return identity + cause;
    }
    let _ = match &finding.subject {
        Some(subject) => write!(identity, "{}", message.replace(&format!("@{subject}"), "@")),
        None => write!(identity, "{message} {:?}", finding.place),
    };
    let _ = write!(identity, " {notes:?} {:?}", finding.related);
    identity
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
    pub(crate) fn also(&self) -> Option<String> {
        match self.elsewhere(MOST_LISTED).as_slice() {
            [] => None,
            [only] => Some(format!("also {only}")),
            items => Some(format!("also:\n{}", items.join("\n"))),
        }
    }

    /// The first finding, with that note.
    pub fn told(&self) -> Diagnostic {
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
