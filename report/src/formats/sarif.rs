//! A report as SARIF 2.1.0, with a result for each finding.

use super::paths::path_from_here;
use crate::schema::{Finding, Place, Report, to_json};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::path::Path;
use ukembed_diagnostics::Rule;

const ESCAPED_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-').remove(b'~');

/// Code scanning needs a place, so a finding with none is put at `catalog`.
pub fn sarif(report: &Report, catalog: &Path) -> String {
    let rules: Value = Rule::ALL.iter().map(rule).collect();
    let results: Value = report.diagnostics.iter().map(|it| result(it, catalog)).collect();
    let driver = json!({ "name": "ukembed", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    to_json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results }],
    }))
}

fn rule(rule: &Rule) -> Value {
    let text = rule.text();
    let first_paragraph = text.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    let first_sentence = first_paragraph.split_inclusive(". ").next().unwrap_or_default().trim();
    json!({
        "id": rule.id(),
        "shortDescription": { "text": first_sentence.trim_start_matches("- ") },
        "fullDescription": { "text": first_paragraph },
        "help": { "text": text, "markdown": text },
    })
}

fn result(finding: &Finding, catalog: &Path) -> Value {
    let related = finding.related.iter().enumerate().map(|(id, other)| {
        json!({ "id": id, "physicalLocation": location(&other.place), "message": message(&other.message) })
    });
    let at_catalog = || json!({ "artifactLocation": artifact(catalog) });
    json!({
        "ruleId": finding.rule,
        "ruleIndex": Rule::ALL.iter().position(|rule| rule.id() == finding.rule),
        "level": finding.severity.name(),
        "message": message(&finding.plain),
        "locations": [{ "physicalLocation": finding.place.as_ref().map_or_else(at_catalog, location) }],
        "relatedLocations": related.collect::<Value>(),
    })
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
    let mut region = json!({ "startLine": place.line.unwrap_or(1) });
    if let Some(column) = place.column_in_characters {
        region["startColumn"] = column.into();
    }
    json!({ "artifactLocation": artifact(&place.disk), "region": region })
}
