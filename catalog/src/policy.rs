//! What each finding means for the verdict: which are allowed, and whether warnings are.

use crate::{Level, Lexeme, Manifest, Selection, TargetList, lexemes};
use std::sync::Arc;
use ukembed_diagnostics::{Diagnostic, Error, Place, Result, Rule, Severity, Source};

/// What a call asks of the verdict, whether the tools give it or a lock does.
#[derive(Clone, Debug, Default)]
pub struct Demands {
    /// `None` leaves it to the manifest.
    pub level: Option<Level>,
    /// Rules to accept everywhere.
    pub allow: Vec<String>,
    pub deny_warnings: bool,
    pub require_targets: bool,
}

pub struct Policy {
    /// With what the manifest adds to the call's: its level, and the rules that it allows.
    pub demands: Demands,
    /// The level that the verdict is about.
    pub level: Level,
    /// What comments allow: the file, the line below the comment, and the rule. Sorted.
    local: Vec<(String, usize, String)>,
}

impl Policy {
    /// The level is the call's, else the manifest's, else `last_resort`.
    pub fn new(demands: &Demands, manifest: &Manifest, last_resort: Level) -> Result<Self> {
        for rule in &demands.allow {
            if let Some(Diagnostic { message, help, .. }) = unknown_allow(rule) {
                return Err(Error::Setup(format!("{message}\n{}", help.unwrap_or_default())));
            }
        }
        let (mut demands, mut faults) = (demands.clone(), Vec::new());
        for (rule, at) in &manifest.allow {
            faults.extend(unknown_allow(rule).map(|fault| fault.at(at.clone())));
            demands.allow.push(rule.clone());
        }
        Error::unless_empty(faults)?;
        demands.level = demands.level.or(manifest.level);
        Ok(Self { level: demands.level.unwrap_or(last_resort), demands, local: Vec::new() })
    }

    /// What reading the catalog and selecting from it found.
    pub fn findings_about(&self, selection: &Selection<'_>) -> Result<Vec<Diagnostic>> {
        let require_targets = self.demands.require_targets;
        if require_targets
            && let TargetList::Empty(origin) | TargetList::Blank(origin) = &selection.list
        {
            return Err(Error::Setup(format!(
                "targets are required, and the list from {origin} is empty\nName at least one, or `all`."
            )));
        }
        let mut findings = selection.catalog.warnings.clone();
        findings.extend(selection.unserved(if require_targets {
            Severity::Error
        } else {
            Severity::Warning
        }));
        Ok(findings)
    }

    /// Takes in a file's `// ukembed: allow(RULE)` comments, and returns their faults.
    pub fn read_comments(&mut self, source: &Arc<Source>) -> Vec<Diagnostic> {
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
                let fault = Diagnostic::error(Rule::UnknownAllow, "this names no rule").at(place);
                faults.push(fault.help("write `// ukembed: allow(RULE)`"));
                continue;
            };
            let below = next_line_of_code(source, place.line);
            for rule in rules.split(',').map(str::trim) {
                faults.extend(unknown_allow(rule).map(|fault| fault.at(place.clone())));
                let allowance = (source.path.clone(), below, rule.into());
                if let Err(position) = self.local.binary_search(&allowance) {
                    self.local.insert(position, allowance);
                }
            }
        }
        faults
    }

    pub fn allows(&self, finding: &Diagnostic) -> bool {
        let is_marked = |at: &Place| {
            self.local
                .binary_search(&(at.source.path.clone(), at.line, finding.rule.id().into()))
                .is_ok()
        };
        // It is an error only where the call requires its targets, which no allowance undoes.
        let is_required = finding.rule == Rule::UnservedTarget && finding.is_error();
        !is_required
            && (self.allows_everywhere(finding.rule.id()) || finding.anchors.iter().any(is_marked))
    }

    pub(crate) fn allows_everywhere(&self, id: &str) -> bool {
        self.demands.allow.iter().any(|rule| rule == id)
    }

    pub(crate) fn is_allowed_by_a_comment(&self, id: &str) -> bool {
        self.local.iter().any(|(_, _, rule)| rule == id)
    }

    /// Whether it is an error that stands. Only such a one stops further work on its subject.
    pub fn is_fault(&self, finding: &Diagnostic) -> bool {
        finding.is_error() && !self.allows(finding)
    }

    /// Whether it fails the build.
    pub fn fails(&self, finding: &Diagnostic) -> bool {
        let is_denied = finding.severity == Severity::Warning && self.demands.deny_warnings;
        (finding.is_error() || is_denied) && !self.allows(finding)
    }

    /// A finding as it is shown: a warning that fails the build is an error.
    pub fn as_shown(&self, mut finding: Diagnostic) -> Diagnostic {
        if !finding.is_error() && self.fails(&finding) {
            finding.severity = Severity::Error;
            finding.notes.push("this is a warning, and warnings are denied".into());
        }
        finding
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
    let message = match Rule::with_id(id) {
        Some(rule) if rule.can_be_allowed() => return None,
        Some(_) => format!("the rule `{id}` cannot be allowed"),
        None => format!("there is no rule `{id}`"),
    };
    let allowable = Rule::ALL.iter().filter(|rule| rule.can_be_allowed()).map(|rule| rule.id());
    let fault = Diagnostic::error(Rule::UnknownAllow, message);
    Some(fault.help("a rule's id is in the brackets of its message").suggest(id, allowable))
}
