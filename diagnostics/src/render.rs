//! Diagnostics and errors as text. With the `snippets` feature they quote the source, as rustc's do.

#[cfg(feature = "snippets")]
use crate::snippets::title;
use crate::{Diagnostic, Error, Rule, causes};
use ukembed_host::printable;

impl Diagnostic {
    /// Its place, severity, rule and message, on one line.
    fn headline(&self) -> String {
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        let severity = self.severity.name();
        printable(&format!("{place}{severity}[{}]: {}", self.rule, first_line(&self.message)))
    }

    #[cfg(not(feature = "snippets"))]
    pub fn render(&self, _color: bool) -> String {
        let mut text = self.headline();
        for (place, why) in &self.related {
            text += &format!("\n  note: {place}: {why}");
        }
        for note in &self.notes {
            text += &format!("\n  note: {note}");
        }
        if let Some(help) = &self.help {
            text += &format!("\n  help: {help}");
        }
        printable(&text)
    }
}

#[cfg(not(feature = "snippets"))]
fn title(text: &str, _color: bool) -> String {
    format!("error: {text}")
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
            Self::Faults(faults) => causes(faults)
                .iter()
                .map(|cause| cause.told().render(color))
                .collect::<Vec<_>>()
                .join("\n\n"),
            Self::Setup(text) => {
                let text = printable(text);
                let mut rendered = title(first_line(&text), color);
                for line in text.lines().skip(1) {
                    rendered += &format!("\n  {line}");
                }
                rendered
            }
        }
    }
}
