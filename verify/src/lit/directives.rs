//! Lines that look like directives, and that lit or FileCheck passes over in silence.

use std::collections::BTreeSet;
use std::sync::Arc;
use ukembed_diagnostics::{Diagnostic, Place, Rule, Source, edit_distance};

const DEFAULT_PREFIX: &str = "CHECK";
/// What may follow a prefix. `-COUNT-` then takes a number.
const SUFFIXES: [&str; 7] = ["", "-NEXT", "-SAME", "-DAG", "-NOT", "-LABEL", "-EMPTY"];
/// After one of these, `CHECK` is a word in a sentence.
const PROSE: &str = "directive directives if line lines prefix prefixes that the this whether";

pub(super) fn ignored(source: &Arc<Source>) -> Vec<Diagnostic> {
    let text = source.text();
    let has_checks = text.contains(DEFAULT_PREFIX) || text.contains("FileCheck");
    // Most files have one `%s`, in a RUN line that is plainly right.
    let is_in_run_line = |(at, _): (usize, &str)| {
        text[..at].rsplit('\n').next().is_some_and(|line| line.contains("RUN:"))
    };
    let are_all_in_run_lines = |word| text.match_indices(word).all(is_in_run_line);
    if !has_checks && ["%s ", "%s\n", "%s\r"].into_iter().all(are_all_in_run_lines) {
        return Vec::new();
    }
    let prefixes = enabled_prefixes(&text);
    let mut warnings = Vec::new();
    let mut has_reported_default = false;
    for (line, number) in text.lines().zip(1..) {
        let Some(comment) = Comment::read(line) else { continue };
        let is_unread_default = !prefixes.contains(DEFAULT_PREFIX)
            && comment.has_colon()
            && is_directive(comment.word, DEFAULT_PREFIX);
        let complaint = if is_unread_default
            && !prefixes.iter().any(|prefix| is_directive(comment.word, prefix))
        {
            let is_first = !std::mem::replace(&mut has_reported_default, true);
            is_first.then(|| {
                let message = "no RUN line has FileCheck read this file's CHECK lines".into();
                (message, "pipe a command into `FileCheck %s`, or remove them".into())
            })
        } else {
            comment
                .as_run_line()
                .or_else(|| prefixes.iter().find_map(|prefix| comment.as_check(prefix, &prefixes)))
        };
        if let Some((message, help)) = complaint {
            let place = Place::new(source, number, comment.column);
            warnings
                .push(Diagnostic::warning(Rule::IgnoredDirective, message).at(place).help(help));
        }
    }
    warnings
}

/// The prefixes that some FileCheck in the file's RUN lines reads, under any features.
fn enabled_prefixes(text: &str) -> BTreeSet<&str> {
    let mut words = Vec::new();
    for line in text.lines() {
        if let Some((_, command)) = line.split_once("RUN:").or(line.split_once("DEFINE:")) {
            words.extend(command.split([' ', '\t', '=', '"', '\'']));
        }
    }
    words.retain(|word| !["", "\\"].contains(word));
    let mut prefixes = BTreeSet::new();
    for call in words.split(|word| word.contains("FileCheck")).skip(1) {
        let mut named = Vec::new();
        for pair in call.windows(2) {
            if pair[0].trim_start_matches('-').starts_with("check-prefix") {
                named.extend(pair[1].split(','));
            }
        }
        // A substitution may stand for any prefix.
        if named.is_empty() || named.iter().any(|prefix| prefix.contains(['%', '$'])) {
            prefixes.insert(DEFAULT_PREFIX);
        }
        prefixes.extend(named.into_iter().filter(|prefix| !prefix.is_empty()));
    }
    prefixes
}

fn is_directive(word: &str, prefix: &str) -> bool {
    let is_count = |suffix: &str| {
        suffix.strip_prefix("-COUNT-").is_some_and(|count| count.parse::<u32>().is_ok())
    };
    word.strip_prefix(prefix).is_some_and(|suffix| SUFFIXES.contains(&suffix) || is_count(suffix))
}

/// A line's comment, split after its first word.
struct Comment<'a> {
    word: &'a str,
    column: usize,
    rest: &'a str,
}

/// A message and its help.
type Complaint = Option<(String, String)>;

impl<'a> Comment<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let (code, comment) = line.split_once("//")?;
        let is_in_string = code.matches('"').count() % 2 == 1;
        if is_in_string {
            return None;
        }
        let body = comment.trim_start_matches(['/', ' ', '\t']);
        let end = body.find(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c));
        let (word, rest) = body.split_at(end.unwrap_or(body.len()));
        let column = line.len() - body.len() + 1;
        Some(Self { word, column, rest: rest.trim_start_matches("{LITERAL}") })
    }

    fn has_colon(&self) -> bool {
        self.rest.starts_with(':')
    }

    fn as_run_line(&self) -> Complaint {
        let is_right = self.word == "RUN" && self.has_colon();
        let command = self.rest.trim_start_matches([' ', '\t', ':', ';']);
        let is_command =
            (self.word == "RUN" || command.starts_with("iree-")) && command.contains("%s");
        if is_right || !is_command || self.word.len() > 3 {
            return None;
        }
        let is_slip = edit_distance(&self.word.to_uppercase(), "RUN") <= 1;
        is_slip.then(|| ("lit does not run this line".into(), "start it with `RUN:`".into()))
    }

    fn as_check(&self, prefix: &str, all: &BTreeSet<&str>) -> Complaint {
        let word = self.word;
        if self.has_colon() {
            if all.iter().any(|prefix| is_directive(word, prefix)) {
                return None;
            }
            let meant = self.meant_directive(prefix)?;
            let message = format!("FileCheck ignores `{word}:`, which is no directive");
            return Some((message, format!("did you mean `{meant}:`?")));
        }
        if !is_directive(word, prefix) || (word == prefix && self.is_prose()) {
            return None;
        }
        let message = format!("FileCheck ignores this `{word}`, which has no colon right after it");
        Some((message, format!("write `{word}:`")))
    }

    /// Whether a bare prefix starts a sentence. One such as `GFX942` often does.
    fn is_prose(&self) -> bool {
        if self.word == DEFAULT_PREFIX {
            let next = self.rest.split_whitespace().next();
            return next.is_none_or(|next| PROSE.split(' ').any(|word| word == next));
        }
        let has_patterns = ["{{", "[[", "%"].iter().any(|mark| self.rest.contains(mark));
        !has_patterns && !self.rest.trim_start().starts_with([':', ';'])
    }

    /// The directive that the word is a slip for.
    fn meant_directive(&self, prefix: &str) -> Option<String> {
        // `XCHECK:` is how people switch a line off, and `Check:` is English.
        if self.word.len() > prefix.len() && self.word[1..].starts_with(prefix)
            || self.word.starts_with(char::is_lowercase)
        {
            return None;
        }
        let (suffix, most) = match self.word.strip_prefix(prefix) {
            Some(suffix) if suffix.len() >= 3 => {
                (suffix.to_uppercase(), 1 + usize::from(suffix.len() > 5))
            }
            None if prefix == DEFAULT_PREFIX => {
                let (start, suffix) =
                    self.word.split_at(self.word.find('-').unwrap_or(self.word.len()));
                let is_slip = edit_distance(start, prefix) == 1 && SUFFIXES.contains(&suffix);
                return is_slip.then(|| format!("{prefix}{suffix}"));
            }
            _ => return None,
        };
        let meant = SUFFIXES[1..].iter().find(|known| edit_distance(&suffix, known) <= most)?;
        Some(format!("{prefix}{meant}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_reported(run: &str, line: &str) -> bool {
        let text = format!("// RUN: iree-opt %s {run}\r\n  // {line}\r\nmodule {{}}");
        let found = ignored(&Source::new("a".into(), "a".into(), text.into()));
        assert!(found.iter().all(|warning| warning.place.as_ref().unwrap().line == 2));
        !found.is_empty()
    }

    const PLAIN: &str = "| FileCheck %s";
    const OWN: &str = "| FileCheck %s --check-prefixes=GFX942,A";

    #[test]
    fn slips_are_reported() {
        for (run, line) in [
            (PLAIN, "CHECK arith.muli"),
            (PLAIN, "CHECK : arith.muli"),
            (PLAIN, "CHECK; arith.muli"),
            (PLAIN, "CHECK-NEXT arith.muli"),
            (PLAIN, "CHECK-COUNT-2 arith.muli"),
            (PLAIN, "CHECK-EMPTY"),
            (PLAIN, "CHECK-NXET: a"),
            (PLAIN, "CHECK-LABLE: a"),
            (PLAIN, "CHECK_SAME: a"),
            (PLAIN, "CHECKDAG: a"),
            (PLAIN, "CHECK-not: a"),
            (PLAIN, "CHEKC: a"),
            (PLAIN, "CHCK-NEXT: a"),
            (OWN, "GFX942-DAG a"),
            (OWN, "GFX942 %[[A:.+]] = a"),
            (OWN, "A-NXET: a"),
            (OWN, "CHECK: a"),
            ("", "CHECK-LABEL: a"),
            ("", "RUN iree-opt %s --cse"),
            ("", "Run: iree-opt %s"),
            ("", "RUN : not iree-opt %s"),
            ("", "RUN FileCheck %s < %t"),
        ] {
            assert!(is_reported(run, line), "{line}");
        }
    }

    #[test]
    fn a_comment_after_code_counts_and_a_string_does_not() {
        let count = |line: &str| {
            let text = format!("// RUN: iree-opt %s {PLAIN}\n{line}");
            ignored(&Source::new("a".into(), "a".into(), text.into())).len()
        };
        assert_eq!(count("module {} // CHECK module"), 1);
        assert_eq!(count("module attributes {a.b = \"// CHECK module\"} {}"), 0);
    }

    #[test]
    fn directives_and_prose_are_not() {
        for (run, line) in [
            (PLAIN, "CHECK: a"),
            (PLAIN, "CHECK-COUNT-2: a"),
            (PLAIN, "CHECK-SAME{LITERAL}: [[a]]"),
            (PLAIN, "CHECK lines follow."),
            (PLAIN, "CHECK that it folds."),
            (PLAIN, "Check: the order"),
            (PLAIN, "Check that it folds."),
            (PLAIN, "XCHECK: a"),
            (PLAIN, "COM: CHECK a"),
            (PLAIN, "CHECK-DISABLED: a"),
            (OWN, "GFX942 has no such op."),
            (OWN, "A tile of B."),
            (OWN, "B: the other input"),
            ("| FileCheck %s -check-prefix CHECK-DOG", "CHECK-DOG: a"),
            ("", "Run iree-opt on it to see."),
        ] {
            assert!(!is_reported(run, line), "{line}");
        }
    }
}
