//! Diagnostics as rustc would print them.

use crate::{Diagnostic, Error, Place, Severity};
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use ukembed_host::printable;

impl Diagnostic {
    pub fn render(&self, color: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let about = self.about();
        let notes = about.iter().chain(&self.notes);
        let mut groups = vec![
            Group::with_title(level.primary_title(printable(&self.message)).id(self.rule.id()))
                .elements(self.place.iter().map(|place| show(place, self.label.as_deref())))
                .elements(notes.map(|note| Level::NOTE.message(printable(note))))
                .elements(self.help.iter().map(|help| Level::HELP.message(printable(help)))),
        ];
        for (at, why) in &self.related {
            groups.push(Level::NOTE.secondary_title(printable(why)).element(show(at, None)));
        }
        renderer(color).render(&groups)
    }
}

impl Error {
    /// The first line of an error that has no place.
    pub(crate) fn title(text: &str, color: bool) -> String {
        renderer(color).render(&[Group::with_title(Level::ERROR.primary_title(text))])
    }
}

fn renderer(color: bool) -> Renderer {
    if color { Renderer::styled() } else { Renderer::plain() }
}

/// The place's line, with the word at its column underlined.
fn show<'a>(place: &'a Place, label: Option<&str>) -> Element<'a> {
    let path = printable(&place.source.disk.to_string_lossy());
    let Some(line) = place.source.line(place.line) else {
        return Origin::path(path).into();
    };
    let line = line.trim_ascii_end();
    let indent = line.len() - line.trim_ascii_start().len();
    let (before, rest) =
        line.split_at(place.column.checked_sub(1).unwrap_or(indent).min(line.len()));
    let [before, rest] = [before, rest].map(|part| printable(&String::from_utf8_lossy(part)));
    let ends_word = |c: char| !(c.is_alphanumeric() || "_.-".contains(c));
    let width = match rest.char_indices().skip(1).find(|(_, c)| ends_word(*c)) {
        Some((end, '"')) if place.column != 0 && rest.starts_with('"') => end + 1,
        Some((end, _)) if place.column != 0 => end,
        _ => rest.len(),
    };
    Snippet::source(format!("{before}{rest}"))
        .line_start(place.line)
        .path(path)
        .annotation(
            AnnotationKind::Primary
                .span(before.len()..before.len() + width)
                .label(label.map(printable)),
        )
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rule, Source};

    #[test]
    fn shows_the_source_line() {
        let source =
            Source::new("a.mlir".into(), "k/a.mlir".into(), b"one\r\n  %x = two.op 3\r\n".into());
        let fault = Diagnostic::error(Rule::Parse, "no such op")
            .at(Place::new(&source, 2, 8))
            .help("fix it");
        assert_eq!(
            fault.render(false),
            "error[parse]: no such op\n --> k/a.mlir:2:8\n  |\n2 |   %x = two.op 3\n  |        ^^^^^^\n  |\n  = help: fix it"
        );
    }

    #[test]
    fn any_place_in_any_bytes_renders() {
        let source =
            Source::new("a".into(), "a".into(), b"\xef\xbb\xbf\t\xc3\xa9\xff\0\n\n\"".into());
        for (line, column) in (0..6).flat_map(|line| (0..12).map(move |column| (line, column))) {
            let fault = Diagnostic::error(Rule::Parse, "x").at(Place::new(&source, line, column));
            assert!(fault.render(false).contains("--> a"));
        }
    }
}
