//! A report's findings, one to a line, for editors.

use std::path::Path;
use ukembed_diagnostics::{Cause, Diagnostic, Place, causes};

/// How many other places of one cause a line names.
const MOST_LISTED: usize = 3;

/// `path:line:column: severity[rule]: message`. A finding with no place is put at `catalog`.
pub fn short(findings: &[Diagnostic], catalog: &Path) -> String {
    causes(findings).iter().map(|cause| line(cause, catalog) + "\n").collect()
}

fn line(cause: &Cause<'_>, catalog: &Path) -> String {
    let finding = cause.first;
    let (path, line, column) = match &finding.place {
        Some(place) => (&*place.source.disk, place.line.max(1), place.column.max(1)),
        None => (catalog, 1, 1),
    };
    let Diagnostic { severity, rule, message, .. } = finding;
    let mut text =
        format!("{}:{line}:{column}: {}[{rule}]: {message}", path.display(), severity.name());
    text.extend(finding.label.iter().map(|label| format!(" ({label})")));
    let is_in_another_file = |(place, _): &&(Place, String)| place.source.disk != path;
    if let Some((place, why)) = finding.related.iter().find(is_in_another_file) {
        text += &format!(" ({place}: {why})");
    }
    let elsewhere = cause.elsewhere(MOST_LISTED);
    if !elsewhere.is_empty() {
        text += &format!(" (also {})", elsewhere.join("; "));
    }
    text.replace(char::is_control, " ")
}
