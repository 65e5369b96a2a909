//! Reading lit's directives from a file.

use super::condition;
use super::substitute::Definitions;

/// Some text, and the line on which its directive starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Line {
    pub number: usize,
    pub text: String,
}

#[derive(Debug, Default)]
pub(super) struct Script {
    /// With `%if` and definitions resolved. Paths and `%%` are still to be substituted.
    pub commands: Vec<Line>,
    /// The XFAIL that holds.
    pub xfail: Option<Line>,
    /// The REQUIRES or UNSUPPORTED that keeps it from running.
    pub unsupported: Option<Line>,
    pub retries: u32,
    definitions: Definitions,
}

const KEYWORDS: [&str; 8] = [
    "RUN:",
    "XFAIL:",
    "REQUIRES:",
    "UNSUPPORTED:",
    "ALLOW_RETRIES:",
    "END.",
    "DEFINE:",
    "REDEFINE:",
];

impl Script {
    /// The error is what makes lit call a test unresolved.
    pub(super) fn parse(text: &str, features: &[String]) -> Result<Self, Line> {
        let mut script = Self::default();
        for (keyword, Line { number, text }) in directives(text)? {
            script.add(keyword, number, &text, features).map_err(|text| Line { number, text })?;
        }
        Ok(script)
    }

    fn add(
        &mut self,
        keyword: &str,
        number: usize,
        text: &str,
        features: &[String],
    ) -> Result<(), String> {
        match keyword {
            "RUN:" => {
                let text = self.definitions.expand(text, features)?;
                self.commands.push(Line { number, text });
            }
            "DEFINE:" | "REDEFINE:" => self.definitions.define(text, keyword == "DEFINE:")?,
            "ALLOW_RETRIES:" => {
                self.retries = text.trim().parse().map_err(|_| "ALLOW_RETRIES needs a number")?
            }
            _ => {
                for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
                    let holds =
                        (keyword == "XFAIL:" && item == "*") || condition::holds(item, features)?;
                    let slot =
                        if keyword == "XFAIL:" { &mut self.xfail } else { &mut self.unsupported };
                    if holds != (keyword == "REQUIRES:") {
                        slot.get_or_insert(Line { number, text: format!("{keyword} {item}") });
                    }
                }
            }
        }
        Ok(())
    }
}

/// Each directive, with its continuation lines joined. As in lit, a keyword counts anywhere in a line.
fn directives(text: &str) -> Result<Vec<(&'static str, Line)>, Line> {
    let mut found: Vec<(&'static str, Line)> = Vec::new();
    let present: Vec<_> = KEYWORDS.into_iter().filter(|keyword| text.contains(keyword)).collect();
    let last = present.iter().filter_map(|keyword| text.rfind(keyword)).max().unwrap_or(0);
    let mut offset = 0;
    for (line, number) in text.split('\n').zip(1..) {
        if offset > last {
            break;
        }
        offset += line.len() + 1;
        let keywords = present.iter().filter_map(|keyword| Some((line.find(keyword)?, *keyword)));
        let Some((at, keyword)) = keywords.min() else { continue };
        let rest = line_numbers(line[at + keyword.len()..].trim_end(), number);
        if rest.contains('\r') {
            let text = "this line ends in a lone carriage return, which lit does not take for a line end; save the file with LF or CRLF";
            return Err(Line { number, text: text.into() });
        }
        let open = found.iter_mut().rev().find(|(earlier, _)| *earlier == keyword);
        match open.filter(|(_, earlier)| earlier.text.ends_with('\\')) {
            _ if keyword == "END." && rest.is_empty() => break,
            _ if keyword == "END." => {}
            Some((_, earlier)) => {
                earlier.text.pop();
                if keyword.ends_with("DEFINE:") {
                    earlier.text = format!("{} {}", earlier.text.trim_end(), rest.trim_start());
                } else {
                    earlier.text += &rest;
                }
            }
            None => found.push((keyword, Line { number, text: rest })),
        }
    }
    match found.iter().find(|(_, line)| line.text.ends_with('\\')) {
        Some((keyword, line)) => Err(Line {
            number: line.number,
            text: format!("`{keyword}` ends in `\\`, and no line continues it"),
        }),
        None => Ok(found),
    }
}

/// Substitutes `%(line)`, `%(line+N)` and `%(line-N)`.
fn line_numbers(text: &str, number: usize) -> String {
    let mut parts = text.split("%(line");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, part| {
        let resolved = part.split_once(')').and_then(|(offset, rest)| {
            let offset = offset.replace(' ', "");
            let offset: i64 = if offset.is_empty() { 0 } else { offset.parse().ok()? };
            Some(format!("{}{rest}", offset.checked_add(number as i64)?))
        });
        done + &resolved.unwrap_or(format!("%(line{part}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_continuations_and_stops_at_end() {
        let text =
            "// RUN: a \\\r\n// XFAIL: x, *\n// RUN:  | b %(line+1)\n# RUN: c\n// END.\n// RUN: d";
        let script = Script::parse(text, &[]).unwrap();
        let commands: Vec<_> =
            script.commands.iter().map(|c| (c.number, c.text.as_str())).collect();
        assert_eq!(commands, [(1, "a   | b 4"), (4, "c")]);
        assert_eq!(script.xfail.unwrap().number, 2);
    }

    #[test]
    fn malformed_directives_name_their_line() {
        for text in [
            "\n// RUN: a \\",
            "\n// REQUIRES: a b",
            "\n// RUN: a\rmodule {}\r",
            "\n// REDEFINE: %{a} = b",
        ] {
            assert_eq!(Script::parse(text, &[]).unwrap_err().number, 2, "{text}");
        }
    }
}
