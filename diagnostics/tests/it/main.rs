//! The rules' text, and which findings share a message.

use ukembed_diagnostics::{Diagnostic, Rule, causes};

const MANUAL: &str = include_str!("../../../docs/rules.md");

/// A rule's own text has no links, since its reader may not have the other pages.
fn without_links(text: &str) -> String {
    let mut parts = text.split("](");
    let mut plain = String::from(parts.next().unwrap());
    for part in parts {
        plain.remove(plain.rfind('[').unwrap());
        plain += part.split_once(')').unwrap().1;
    }
    plain
}

/// A rule has a section, or a row of a table.
fn entry(rule: Rule) -> Option<&'static str> {
    match MANUAL.split_once(&format!("### `{rule}`")) {
        Some((_, rest)) => rest.split("\n#").next(),
        None => MANUAL.split_once(&format!("\n| `{rule}` |"))?.1.split('|').next(),
    }
}

#[test]
fn the_manual_has_the_text_of_each_rule_and_no_other() {
    for rule in Rule::ALL {
        let entry = without_links(entry(*rule).unwrap_or_default().trim());
        assert_eq!(entry, rule.text(), "docs/rules.md and rule.rs differ on `{rule}`");
    }
    let entries = MANUAL.lines().filter(|line| line.starts_with("### ") || line.starts_with("| `"));
    assert_eq!(entries.count(), Rule::ALL.len());
}

#[test]
fn messages_that_name_their_subjects_are_one_only_through_a_cause() {
    let about = |name: &str| Diagnostic {
        subject: Some(name.into()),
        ..Diagnostic::error(Rule::NeverMatches, format!("no op gets to @{name}"))
    };
    let findings = [about("a"), about("b")];
    assert_eq!(causes(&findings).len(), 2);
    let findings = findings.map(|finding| finding.caused_by("unreached".into()));
    let [cause] = &causes(&findings)[..] else { panic!("they have one cause") };
    assert_eq!(cause.message().notes, ["also in @b"]);
}
