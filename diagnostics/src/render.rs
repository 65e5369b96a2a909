//! Errors as text. `snippets` or `plain` renders each diagnostic.

use crate::{Diagnostic, Error, Rule, causes};
use ukembed_host::printable;

impl Diagnostic {
    /// Its place, severity, rule and message, on one line.
    pub(crate) fn headline(&self) -> String {
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        let severity = self.severity.name();
        printable(&format!("{place}{severity}[{}]: {}", self.rule, first_line(&self.message)))
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

impl Error {
    /// One line for each error, with its place, after any that may explain them all.
    pub fn headlines(&self) -> String {
        let faults = match self {
            Self::Faults(faults) => faults,
            Self::Setup(text) => return printable(first_line(text)),
        };
        let mut lines = String::new();
        for cause in causes(faults) {
            if cause.first.is_error() || cause.first.rule == Rule::OtherRelease {
                lines += &(cause.first.headline() + "\n");
            }
        }
        lines
    }

    pub fn render(&self, color: bool) -> String {
        match self {
            Self::Faults(faults) => {
                let mut rendered = String::new();
                for cause in causes(faults) {
                    rendered += if rendered.is_empty() { "" } else { "\n\n" };
                    rendered += &cause.message().render(color);
                }
                rendered
            }
            Self::Setup(text) => {
                let text = printable(text);
                let mut rendered = Self::title(first_line(&text), color);
                for line in text.lines().skip(1) {
                    rendered += &format!("\n  {line}");
                }
                rendered
            }
        }
    }
}
