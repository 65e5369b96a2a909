//! What each finding means for the verdict: which are allowed, and whether warnings are.

use crate::{Level, Lexeme, Manifest, Selection, SortedSet, TargetList, lexemes};
use std::sync::Arc;
use ukembed_diagnostics::{Diagnostic, Error, Place, Result, Rule, Severity, Source};

/// What a call asks of the verdict, whether the tools give it or a lock does.
#[derive(Clone, Debug, Default)]
pub struct Demands {
    /// `None` leaves it to the manifest.
    pub level: Option<Level>,
    /// The ids of rules to accept everywhere, as the caller spelt them.
    pub allow: Vec<String>,
    pub deny_warnings: bool,
    pub require_targets: bool,
}

pub struct Policy {
    /// With the manifest's level, if the call names none.
    pub demands: Demands,
    /// The level that the verdict is about.
    pub level: Level,
    /// What the call and the manifest allow everywhere.
    pub(crate) allowed: Vec<Rule>,
    /// What comments allow: the file, the line below the comment, and the rule.
    local: SortedSet<(String, usize, Rule)>,
}

impl Policy {
    /// The level is the call's, else the manifest's, else `last_resort`.
    pub fn new(demands: &Demands, manifest: &Manifest, last_resort: Level) -> Result<Self> {
        let mut allowed = Vec::new();
        for id in &demands.allow {
            allowed.push(allowable(id).map_err(|fault| {
                Error::Setup(format!("{}\n{}", fault.message, fault.help.unwrap_or_default()))
            })?);
        }
        let mut faults = Vec::new();
        for (id, at) in &manifest.allow {
            match allowable(id) {
                Ok(rule) => allowed.push(rule),
                Err(fault) => faults.push(fault.at(at.clone())),
            }
        }
        Error::unless_empty(faults)?;
        let demands = Demands { level: demands.level.or(manifest.level), ..demands.clone() };
        let level = demands.level.unwrap_or(last_resort);
        Ok(Self { level, demands, allowed, local: SortedSet::default() })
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
        let severity = if require_targets { Severity::Error } else { Severity::Warning };
        findings.extend(selection.unserved(severity));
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
            for id in rules.split(',') {
                match allowable(id.trim()) {
                    Ok(rule) => _ = self.local.insert((source.path.clone(), below, rule)),
                    Err(fault) => faults.push(fault.at(place.clone())),
                }
            }
        }
        faults
    }

    pub fn allows(&self, finding: &Diagnostic) -> bool {
        let is_marked =
            |at: &Place| self.local.contains(&(at.source.path.clone(), at.line, finding.rule));
        // It is an error only where the call requires its targets, which no allowance undoes.
        let is_required = finding.rule == Rule::UnservedTarget && finding.is_error();
        !is_required
            && (self.allowed.contains(&finding.rule) || finding.anchors.iter().any(is_marked))
    }

    pub(crate) fn is_allowed_by_a_comment(&self, rule: Rule) -> bool {
        self.local.iter().any(|(_, _, allowed)| *allowed == rule)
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

/// The rule with this id, if there is one and it can be allowed.
fn allowable(id: &str) -> std::result::Result<Rule, Box<Diagnostic>> {
    let message = match Rule::with_id(id) {
        Some(rule) if rule.can_be_allowed() => return Ok(rule),
        Some(_) => format!("the rule `{id}` cannot be allowed"),
        None => format!("there is no rule `{id}`"),
    };
    let ids = Rule::ALL.iter().filter(|rule| rule.can_be_allowed()).map(|rule| rule.id());
    let fault = Diagnostic::error(Rule::UnknownAllow, message);
    Err(fault.help("a rule's id is in the brackets of its message").suggest(id, ids).into())
}
