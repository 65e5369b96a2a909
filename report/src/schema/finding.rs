//! An item of `diagnostics` or of `allowed`.

use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use ukembed_diagnostics::{self as diagnostics, Diagnostic, Severity, hex, sha256};

#[derive(Serialize, Deserialize)]
pub struct Finding {
    #[serde(with = "SeverityName")]
    pub severity: Severity,
    /// By id, since a later release may have more rules.
    pub rule: String,
    pub message: String,
    /// A digest of [`Diagnostic::cause`], or else of the message.
    pub cause: Option<String>,
    pub aspect: Option<String>,
    pub place: Option<Place>,
    /// What happens at that place.
    pub label: Option<String>,
    pub subject: Option<String>,
    #[serde(default)]
    pub targets: Vec<String>,
    #[serde(default)]
    pub related: Vec<Related>,
    #[serde(default)]
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// The message with its notes and its help, for a tool that shows the source by itself.
    #[serde(skip)]
    pub plain: String,
    /// As a terminal shows it.
    #[serde(skip)]
    pub rendered: String,
}

impl From<&Diagnostic> for Finding {
    fn from(finding: &Diagnostic) -> Self {
        let cause = finding.cause.as_ref().unwrap_or(&finding.message);
        let related = finding.related.iter();
        Self {
            severity: finding.severity,
            rule: finding.rule.id().into(),
            message: finding.message.clone(),
            cause: Some(hex(&sha256(cause.as_bytes())[..8])),
            aspect: finding.aspect.map(String::from),
            place: finding.place.as_ref().map(Place::from),
            label: finding.label.clone(),
            subject: finding.subject.clone(),
            targets: finding.targets.iter().map(ToString::to_string).collect(),
            related: related
                .map(|(at, why)| Related { place: at.into(), message: why.clone() })
                .collect(),
            notes: finding.notes.clone(),
            help: finding.help.clone(),
            plain: plain(finding),
            rendered: finding.render(false),
        }
    }
}

fn plain(finding: &Diagnostic) -> String {
    let mut lines = vec![finding.message.clone()];
    let about = finding.about();
    let notes = finding.label.iter().chain(&about).chain(&finding.notes);
    lines.extend(notes.map(|note| format!("note: {note}")));
    lines.extend(finding.related.iter().map(|(place, why)| format!("note: {place}: {why}")));
    lines.extend(finding.help.iter().map(|help| format!("help: {help}")));
    lines.join("\n")
}

#[derive(Serialize, Deserialize)]
pub struct Related {
    pub place: Place,
    pub message: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    pub line: Option<usize>,
    /// In bytes.
    pub column: Option<usize>,
    /// Where the file was read from.
    #[serde(skip)]
    pub disk: PathBuf,
    #[serde(skip)]
    pub column_in_characters: Option<usize>,
}

impl From<&diagnostics::Place> for Place {
    fn from(place: &diagnostics::Place) -> Self {
        let column = Some(place.column).filter(|column| *column != 0);
        let in_characters = |(line, column): (&[u8], usize)| {
            String::from_utf8_lossy(&line[..line.len().min(column - 1)]).chars().count() + 1
        };
        Self {
            path: place.source.path.clone(),
            line: Some(place.line).filter(|line| *line != 0),
            column,
            disk: place.source.disk.clone(),
            column_in_characters: place.source.line(place.line).zip(column).map(in_characters),
        }
    }
}

impl Place {
    pub(crate) fn path_and_line(&self) -> String {
        self.line.map_or(self.path.clone(), |line| format!("{}:{line}", self.path))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Severity", rename_all = "lowercase")]
enum SeverityName {
    Error,
    Warning,
    Note,
}
