//! Diagnostics that quote no source, for a build that should not have to compile the code for that.

use crate::{Diagnostic, Error};
use ukembed_host::printable;

impl Diagnostic {
    pub fn render(&self, _color: bool) -> String {
        let mut text = self.headline();
        text.extend(self.label.iter().map(|label| format!("\n  note: {label}")));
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

impl Error {
    pub(crate) fn title(text: &str, _color: bool) -> String {
        format!("error: {text}")
    }
}
