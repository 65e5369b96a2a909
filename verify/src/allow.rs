//! Which rules can be accepted, and where they are.

use crate::{Options, check, lower, spec};
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use ukembed_catalog::{Diagnostic, Error, Lexeme, Manifest, Place, Result, Source, lexemes};

/// Rules that guard what gets embedded at all, and that nothing waives.
const FIXED: [&str; 7] =
    ["parse", "lit", "manifest", "duplicate-role", "no-default", "flatten", "unknown-allow"];

fn allowable() -> impl Iterator<Item = &'static str> + Clone {
    ["target-name", "empty-component", "unserved-target", "unchecked", spec::LEFT_OUT]
        .into_iter()
        .chain(check::ids())
        .chain(lower::RULES)
        .chain(lower::run::RULES)
}

/// What is wrong with allowing `rule`, if anything.
fn fault(rule: &str) -> Option<Diagnostic> {
    let message = match rule {
        _ if allowable().any(|known| known == rule) => return None,
        _ if FIXED.contains(&rule) => format!("the rule `{rule}` cannot be allowed"),
        _ => format!("there is no rule `{rule}`"),
    };
    Some(
        Diagnostic::error("unknown-allow", message)
            .help("a rule's id is in the brackets of its message")
            .suggest(rule, allowable()),
    )
}

pub(crate) struct Allowances {
    /// By the call or the manifest.
    pub everywhere: BTreeSet<String>,
    /// By a comment: the file, the line below the comment, and the rule.
    local: HashSet<(String, usize, String)>,
}

impl Allowances {
    pub(crate) fn new(options: &Options, manifest: &Manifest) -> Result<Self> {
        if let Some(fault) = options.allow.iter().find_map(|rule| fault(rule)) {
            return Err(Error::Setup(format!(
                "{}\n{}",
                fault.message,
                fault.help.unwrap_or_default()
            )));
        }
        let faults =
            manifest.allow.iter().filter_map(|(rule, place)| Some(fault(rule)?.at(place.clone())));
        Error::unless_empty(faults.collect())?;
        let everywhere = options
            .allow
            .iter()
            .chain(manifest.allow.iter().map(|(rule, _)| rule))
            .cloned()
            .collect();
        Ok(Self { everywhere, local: HashSet::new() })
    }

    /// Takes in a file's `// ukembed: allow(RULE)` comments, and returns their faults.
    pub(crate) fn read(&mut self, source: &Arc<Source>) -> Vec<Diagnostic> {
        let (mut faults, text) = (Vec::new(), source.text());
        for (offset, lexeme) in lexemes(if text.contains("ukembed:") { &source.bytes } else { &[] })
        {
            let Lexeme::Comment(comment) = lexeme else { continue };
            let comment = String::from_utf8_lossy(comment);
            let request = comment
                .trim_start_matches(['/', ' ', '\t'])
                .strip_prefix("ukembed:")
                .map(str::trim_start);
            let Some(request) = request.and_then(|request| request.strip_prefix("allow")) else {
                continue;
            };
            let place = Place::at_offset(source, offset);
            let Some((rules, _reason)) =
                request.trim_start().strip_prefix('(').and_then(|rest| rest.split_once(')'))
            else {
                faults.push(
                    Diagnostic::error("unknown-allow", "this names no rule")
                        .at(place)
                        .help("write `// ukembed: allow(RULE)`"),
                );
                continue;
            };
            let is_filler =
                |line: &&str| line.trim().is_empty() || line.trim_start().starts_with("//");
            let below =
                place.line + 1 + text.split('\n').skip(place.line).take_while(is_filler).count();
            for rule in rules.split(',').map(str::trim) {
                faults.extend(fault(rule).map(|fault| fault.at(place.clone())));
                self.local.insert((source.path.clone(), below, rule.into()));
            }
        }
        faults
    }

    pub(crate) fn covers(&self, finding: &Diagnostic) -> bool {
        let is_marked = |at: &Place| {
            self.local.contains(&(at.source.path.clone(), at.line, finding.rule.into()))
        };
        self.everywhere.contains(finding.rule) || finding.anchors.iter().any(is_marked)
    }
}

#[test]
fn every_rule_is_documented() {
    // A link to the page in `docs/`, so that the package holds it too.
    let manual = std::fs::read_to_string("rules.md").unwrap();
    for rule in
        allowable().map(|id| format!("### `{id}`")).chain(FIXED.map(|id| format!("| `{id}` |")))
    {
        assert!(manual.contains(&rule), "{rule}");
    }
}
