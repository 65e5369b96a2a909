//! A finding for a tool that shows the source by itself.

use std::path::Path;
use ukembed_diagnostics::{Diagnostic, Place};

/// Its message, and then a line for each note and for the help.
pub(super) fn whole_text(finding: &Diagnostic) -> String {
    let mut lines = vec![finding.message.clone()];
    lines.extend(finding.about().iter().chain(&finding.notes).map(|note| format!("note: {note}")));
    lines.extend(finding.related.iter().map(|(place, why)| format!("note: {place}: {why}")));
    lines.extend(finding.help.iter().map(|help| format!("help: {help}")));
    lines.join("\n")
}

/// From the working folder if it is below that, as a repository's own paths are.
pub(super) fn path_from_here(disk: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = disk.strip_prefix(here).unwrap_or(disk);
    let path = path.strip_prefix(".").unwrap_or(path).display().to_string();
    if path.is_empty() { ".".into() } else { path }
}

/// A place counts bytes.
pub(super) fn column_in_characters(place: &Place) -> Option<usize> {
    let line = place.source.line(place.line)?;
    let before = &line[..place.column.checked_sub(1)?.min(line.len())];
    Some(String::from_utf8_lossy(before).chars().count() + 1)
}
