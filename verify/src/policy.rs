//! What each finding means for the verdict: which are allowed, and whether warnings are.

use crate::coverage::Outcome;
use crate::options::Options;
use crate::rule;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use ukembed_catalog::{
    Diagnostic, Error, Lexeme, Manifest, Place, Result, Severity, Source, lexemes,
};

pub(crate) struct Policy {
    /// The rules that the call or the manifest allows.
    pub everywhere: BTreeSet<String>,
    /// Those that a comment does: the file, the line below the comment, and the rule.
    local: HashSet<(String, usize, String)>,
    pub deny_warnings: bool,
}

impl Policy {
    pub(crate) fn new(options: &Options, manifest: &Manifest) -> Result<Self> {
        if let Some(fault) = options.allow.iter().find_map(|rule| unknown_allow(rule)) {
            return Err(Error::Setup(format!(
                "{}\n{}",
                fault.message,
                fault.help.unwrap_or_default()
            )));
        }
        let listed = manifest.allow.iter();
        let faults =
            listed.clone().filter_map(|(rule, at)| Some(unknown_allow(rule)?.at(at.clone())));
        Error::unless_empty(faults.collect())?;
        let everywhere =
            options.allow.iter().chain(listed.map(|(rule, _)| rule)).cloned().collect();
        Ok(Self { everywhere, local: HashSet::new(), deny_warnings: options.deny_warnings })
    }

    /// Takes in a file's `// ukembed: allow(RULE)` comments, and returns their faults.
    pub(crate) fn read_comments(&mut self, source: &Arc<Source>) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        if !source.text().contains("ukembed:") {
            return faults;
        }
        for (offset, lexeme) in lexemes(&source.bytes) {
            let Lexeme::Comment(comment) = lexeme else { continue };
            let comment = String::from_utf8_lossy(comment);
            let Some(request) = after_allow(&comment) else { continue };
            let place = Place::at_offset(source, offset);
            let Some((rules, _reason)) =
                request.strip_prefix('(').and_then(|rest| rest.split_once(')'))
            else {
                let fault = Diagnostic::error(rule::UNKNOWN_ALLOW, "this names no rule").at(place);
                faults.push(fault.help("write `// ukembed: allow(RULE)`"));
                continue;
            };
            let below = next_line_of_code(source, place.line);
            for rule in rules.split(',').map(str::trim) {
                faults.extend(unknown_allow(rule).map(|fault| fault.at(place.clone())));
                self.local.insert((source.path.clone(), below, rule.into()));
            }
        }
        faults
    }

    pub(crate) fn allows(&self, finding: &Diagnostic) -> bool {
        let is_marked = |at: &Place| {
            self.local.contains(&(at.source.path.clone(), at.line, finding.rule.into()))
        };
        // It is an error only where the call requires its targets, which no allowance undoes.
        let is_required = finding.rule == rule::UNSERVED_TARGET && finding.is_error();
        !is_required
            && (self.everywhere.contains(finding.rule) || finding.anchors.iter().any(is_marked))
    }

    pub(crate) fn is_allowed_by_a_comment(&self, id: &str) -> bool {
        self.local.iter().any(|(_, _, rule)| rule == id)
    }

    /// Whether it is an error that stands. Only such a one stops further work on its subject.
    pub(crate) fn is_fault(&self, finding: &Diagnostic) -> bool {
        finding.is_error() && !self.allows(finding)
    }

    /// What it makes of the work that it is about. Allowing `unchecked` passes nothing.
    pub(crate) fn judge(&self, finding: &Diagnostic) -> Outcome {
        if finding.rule == rule::UNCHECKED {
            return Outcome::Unchecked(finding.message.clone());
        }
        let fails = match finding.severity {
            Severity::Note => false,
            Severity::Warning => self.deny_warnings,
            Severity::Error => true,
        };
        if fails && !self.allows(finding) {
            Outcome::Failed(format!("{}: {}", finding.rule, finding.message))
        } else {
            Outcome::Passed
        }
    }
}

/// What follows `ukembed: allow` in a comment.
fn after_allow(comment: &str) -> Option<&str> {
    let request = comment.trim_start_matches(['/', ' ', '\t']).strip_prefix("ukembed:")?;
    Some(request.trim_start().strip_prefix("allow")?.trim_start())
}

fn next_line_of_code(source: &Source, after: usize) -> usize {
    let is_filler =
        |line: &[u8]| line.trim_ascii().is_empty() || line.trim_ascii().starts_with(b"//");
    let mut number = after + 1;
    while source.line(number).is_some_and(is_filler) {
        number += 1;
    }
    number
}

/// What is wrong with allowing `id`, if anything.
fn unknown_allow(id: &str) -> Option<Diagnostic> {
    if rule::allowable().any(|known| known == id) {
        return None;
    }
    let message = match rule::FIXED.contains(&id) {
        true => format!("the rule `{id}` cannot be allowed"),
        false => format!("there is no rule `{id}`"),
    };
    let fault = Diagnostic::error(rule::UNKNOWN_ALLOW, message);
    Some(fault.help("a rule's id is in the brackets of its message").suggest(id, rule::allowable()))
}
