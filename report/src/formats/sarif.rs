//! A report as SARIF 2.1.0, with a result for each finding.

use super::plain::{column_in_characters, path_from_here, whole_text};
use crate::Report;
use crate::rule_help::{RuleHelp, rule_help};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::path::Path;
use ukembed_diagnostics::{Diagnostic, Place};

const ESCAPED_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-').remove(b'~');

impl Report {
    /// Code scanning needs a place, so a finding with none is put at `catalog`.
    pub fn to_sarif(&self, catalog: &Path) -> String {
        let rules = rule_help();
        let log = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": {
                    "name": "ukembed",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": rules.iter().map(rule).collect::<Value>(),
                } },
                "columnKind": "unicodeCodePoints",
                "results": self.diagnostics.iter().map(|it| result(it, &rules, catalog)).collect::<Value>(),
            }],
        });
        format!("{log:#}\n")
    }
}

fn rule(RuleHelp { id, text }: &RuleHelp) -> Value {
    let first_paragraph = text.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    let first_sentence = first_paragraph.split_inclusive(". ").next().unwrap_or_default().trim();
    json!({
        "id": id,
        "shortDescription": { "text": first_sentence.trim_start_matches("- ") },
        "fullDescription": { "text": first_paragraph },
        "help": { "text": text, "markdown": text },
    })
}

fn result(finding: &Diagnostic, rules: &[RuleHelp], catalog: &Path) -> Value {
    let related = |(id, (place, why)): (usize, &(Place, String))| json!({ "id": id, "physicalLocation": location(place), "message": message(why) });
    let own = finding
        .place
        .as_ref()
        .map_or_else(|| json!({ "artifactLocation": artifact(catalog) }), location);
    let mut result = json!({
        "ruleId": finding.rule.id(),
        "level": finding.severity.name(),
        "message": message(&whole_text(finding)),
        "locations": [{ "physicalLocation": own }],
        "relatedLocations": finding.related.iter().enumerate().map(related).collect::<Value>(),
    });
    if let Some(index) = rules.iter().position(|rule| rule.id == finding.rule.id()) {
        result["ruleIndex"] = index.into();
    }
    result
}

/// A reader would take `{0}` for a placeholder, and `[text](target)` for a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](") })
}

fn artifact(file: &Path) -> Value {
    let path = utf8_percent_encode(&path_from_here(file), ESCAPED_IN_A_PATH).to_string();
    json!({ "uri": if path.starts_with('/') { format!("file://{path}") } else { path } })
}

fn location(place: &Place) -> Value {
    let mut region = json!({ "startLine": place.line.max(1) });
    if let Some(column) = column_in_characters(place) {
        region["startColumn"] = column.into();
    }
    json!({ "artifactLocation": artifact(&place.source.disk), "region": region })
}
