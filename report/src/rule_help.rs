//! What the manual says of each rule.

use ukembed_diagnostics::Rule;

/// A link to the page in `docs/`, so that the package holds it too.
const MANUAL: &str = include_str!("../rules.md");

pub struct RuleHelp {
    pub id: &'static str,
    /// In Markdown.
    pub text: String,
}

/// Of every rule that a report can hold.
pub fn rule_help() -> Vec<RuleHelp> {
    let ids = Rule::ALL.iter().map(|rule| rule.id());
    let help = |id| RuleHelp { id, text: without_links(entry(id).unwrap_or_default().trim()) };
    ids.map(help).collect()
}

/// A rule has a section, or a row of a table.
fn entry(id: &str) -> Option<&'static str> {
    match MANUAL.split_once(&format!("### `{id}`")) {
        Some((_, rest)) => rest.split("\n#").next(),
        None => MANUAL.split_once(&format!("\n| `{id}` |"))?.1.split('|').next(),
    }
}

/// They lead to other pages, which a reader of this text does not have.
fn without_links(text: &str) -> String {
    let mut parts = text.split("](");
    let mut plain = String::from(parts.next().unwrap_or_default());
    for part in parts {
        if let Some(start) = plain.rfind('[') {
            plain.remove(start);
        }
        plain += part.split_once(')').map_or(part, |(_, rest)| rest);
    }
    plain
}

#[test]
fn every_rule_is_documented() {
    for RuleHelp { id, text } in rule_help() {
        assert!(text.len() > 20 && !text.contains(".md"), "{id}: {text}");
    }
    assert_eq!(without_links("a [b](c.md#d), `e[0]` [f](g)"), "a b, `e[0]` f");
}
