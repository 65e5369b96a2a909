//! Showing findings as they become known, and still each cause once.

use std::collections::HashMap;
use ukembed_diagnostics::{Cause, Diagnostic, Severity, causes};

/// By cause, the findings that a message has covered. The first is the one that it showed.
#[derive(Debug, Default)]
pub struct ShownFindings(HashMap<String, Vec<Diagnostic>>);

impl ShownFindings {
    /// A message for each cause that has had none.
    pub fn new_causes(&mut self, findings: &[Diagnostic]) -> Vec<Diagnostic> {
        let mut messages = Vec::new();
        for cause in causes(findings) {
            self.0.entry(cause.first.identity()).or_insert_with(|| {
                messages.push(cause.message());
                [cause.first].into_iter().chain(cause.others).cloned().collect()
            });
        }
        messages
    }

    /// Once all findings are known: the new causes, and then a note for each earlier one that has
    /// shown in more places, or has gained a note, since its message.
    pub fn the_rest(&mut self, all: &[Diagnostic]) -> Vec<Diagnostic> {
        let mut messages = self.new_causes(all);
        for cause in causes(all) {
            let shown = &self.0[&cause.first.identity()];
            let is_new = |finding: &&Diagnostic| !shown.iter().any(|it| is_same(it, finding));
            let others = [cause.first].into_iter().chain(cause.others).filter(is_new).collect();
            let mut notes = Vec::from_iter((Cause { first: &shown[0], others }).also());
            let is_later =
                |note: &&String| is_same(cause.first, &shown[0]) && !shown[0].notes.contains(note);
            notes.splice(..0, cause.first.notes.iter().filter(is_later).cloned());
            if !notes.is_empty() {
                let message = format!("as above, {}", shown[0].message);
                messages.push(Diagnostic {
                    notes,
                    ..Diagnostic::new(Severity::Note, shown[0].rule, message)
                });
            }
        }
        messages
    }
}

fn is_same(a: &Diagnostic, b: &Diagnostic) -> bool {
    a.subject == b.subject && a.place == b.place && a.targets == b.targets
}
