//! What `diff` takes for a change.

use crate::support::*;
use serde_json::{Value, json};
use ukembed_diagnostics::{Diagnostic, Result, Rule};
use ukembed_report::Diff;

fn diff_bytes(old: &[u8], new: &[u8]) -> Result<Diff> {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = [("old.json", old), ("new.json", new)].map(|(name, bytes)| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name)
    });
    ukembed_report::diff(&old, &new)
}

fn try_diff(old: &Value, new: &Value) -> Result<Diff> {
    diff_bytes(old.to_string().as_bytes(), new.to_string().as_bytes())
}

fn diff(old: &Value, new: &Value) -> String {
    try_diff(old, new).unwrap().to_text()
}

fn refusal(result: Result<Diff>) -> String {
    result.err().expect("it is refused").to_string()
}

fn with_findings(findings: impl IntoIterator<Item = Diagnostic>) -> Value {
    serde_json::to_value(report_of(findings.into_iter().collect())).unwrap()
}

/// Each file has a pattern `@p` for gfx942, in which M is a multiple of the number.
fn with_namesakes(files: &[(&str, i64)]) -> Value {
    let row = |(file, _): &(&str, i64)| {
        json!({ "pattern": "p", "file": file, "kernel": "k", "target": "gfx942", "probe": "smallest",
                "shapes": [], "reached": "check", "status": "passed" })
    };
    let pattern = |(file, multiple): &(&str, i64)| {
        json!({ "pattern": "p", "file": file, "targets": ["gfx942"], "conditions": [], "sets": [],
                "sizes": [{ "name": "M", "multiple": multiple, "min": 1 }] })
    };
    let mut report = with_findings([]);
    report["coverage"] = files.iter().map(row).collect();
    report["patterns"] = files.iter().map(pattern).collect();
    report
}

/// As the releases before `key` wrote it.
fn without(key: &str, list: &str, mut report: Value) -> Value {
    for item in report[list].as_array_mut().unwrap() {
        item.as_object_mut().unwrap().remove(key).unwrap();
    }
    report
}

#[test]
fn patterns_of_one_name_in_two_files_are_told_apart() {
    let old = with_namesakes(&[("a.mlir", 16), ("b.mlir", 16)]);
    for old in [old.clone(), without("file", "coverage", old)] {
        for (a, b, changed) in [(32, 16, "a.mlir"), (16, 32, "b.mlir")] {
            let change = "M: a multiple of 16 -> a multiple of 32; lost 16, 48, 80, ...";
            assert_eq!(
                diff(&old, &with_namesakes(&[("a.mlir", a), ("b.mlir", b)])),
                format!("Patterns:\n  @p in {changed} on gfx942: {change}\n")
            );
        }
        let lost = diff(&old, &with_namesakes(&[("b.mlir", 16)]));
        assert!(lost.starts_with("Lost coverage:\n  @p in a.mlir on gfx942: is gone"), "{lost}");
    }
    assert_eq!(
        diff(&with_namesakes(&[("a.mlir", 16)]), &with_namesakes(&[("moved.mlir", 16)])),
        ""
    );
}

#[test]
fn reports_about_different_files_are_refused() {
    let only = |files: Value| {
        let mut report = with_findings([]);
        report["only"] = files;
        report
    };
    let old = only(json!(["a.mlir", "b.mlir"]));
    assert_eq!(diff(&old, &old), "");
    let why = refusal(try_diff(&old, &only(json!(["b.mlir", "c.mlir"]))));
    assert!(
        why.contains("are about different files") && why.contains("covers a.mlir, c.mlir."),
        "{why}"
    );
    assert!(refusal(try_diff(&old, &only(Value::Null))).contains("Give `--only` to both"));
}

#[test]
fn a_finding_of_check_is_known_by_its_message_or_its_cause() {
    let fault = |message: &str| Diagnostic::error(Rule::PartialTile, message);
    let changed = diff(&with_findings([fault("M")]), &with_findings([fault("N")]));
    assert_eq!(
        changed,
        "New errors:\n  error[partial-tile]: N\n\nFindings that are gone:\n  error[partial-tile]: M\n"
    );
    let with_cause = |message| with_findings([fault(message).caused_by("M".into())]);
    assert_eq!(diff(&with_cause("on one GPU"), &with_cause("on two GPUs")), "");
}

#[test]
fn a_measurement_may_move_within_one_aspect() {
    let over =
        |aspect, value: u32| Diagnostic::error(Rule::Budget, value.to_string()).aspect(aspect);
    let old = with_findings([over("spills", 1)]);
    assert_eq!(diff(&old, &with_findings([over("spills", 2)])), "");
    assert!(diff(&old, &with_findings([over("scratch", 2)])).starts_with("New errors:"));
}

#[test]
fn findings_with_no_cause_are_counted_by_rule_and_target() {
    let fault = |target, message: &str| on(target, Diagnostic::error(Rule::PartialTile, message));
    let old = without("cause", "diagnostics", with_findings([fault("gfx942", "old words")]));
    let reworded = fault("gfx942", "new words").aspect("size");
    assert_eq!(diff(&old, &with_findings([reworded.clone()])), "");
    for target in ["gfx942", "gfx950"] {
        let new = with_findings([reworded.clone(), fault(target, "more")]);
        assert_eq!(diff(&old, &new), "New errors:\n  error[partial-tile]: more\n");
    }
}

#[test]
fn released_reports_are_compared_in_what_both_have() {
    let old = released_json("988897f/verify.json");
    let mut new = released_json("0bf1008/verify.json");
    new["kernels"][0]["scratch"] = 516.into();
    let text = diff(&old, &new);
    assert!(text.contains("matmul_16x16 on gfx942: scratch 0 -> 516\n"), "{text}");
    assert!(text.contains("which did not count cost") && !text.contains("occupancy"), "{text}");
}

#[test]
fn what_is_no_report_is_refused_with_the_cause() {
    let report = std::fs::read_to_string(released("0bf1008/verify.json")).unwrap();
    let against = |new: &[u8]| diff_bytes(report.as_bytes(), new);
    let from_windows = format!("\u{feff}{}", report.replace('\n', "\r\n"));
    assert_eq!(against(from_windows.as_bytes()).unwrap().summary(), "no change");
    let utf16 = Vec::from_iter(from_windows.encode_utf16().flat_map(u16::to_le_bytes));
    for (bytes, why) in [
        (&utf16[..], "is UTF-16"),
        (b"\n", "is empty"),
        (&report.as_bytes()[..200], "is not JSON"),
        (b"[1]", "is not a report"),
        (br#"{"version": 1, "files": [3], "diagnostics": []}"#, "is not a report"),
        (br#"{"version": 2}"#, "is in the format of a later ukembed"),
        (&std::fs::read(released("0bf1008/match.json")).unwrap(), "is a report of `match`"),
    ] {
        let said = refusal(against(bytes));
        assert!(said.contains(&format!("new.json {why}")), "{said}");
    }
}

#[test]
fn markdown_keeps_a_files_text_in_its_block_and_fits_a_comment() {
    let finding = |n| json!({ "severity": "error", "rule": "lit", "message": format!("x{n}\n```\n@someone <b>") });
    let mut new = with_findings([]);
    new["diagnostics"] = (0..5000).map(finding).collect();
    let text = try_diff(&with_findings([]), &new).unwrap().to_markdown();
    let lines = Vec::from_iter(text.lines());
    assert_eq!(
        lines[..5],
        ["### ukembed: 5000 changes, with 5000 regressions", "", "#### New errors", "", "```diff"]
    );
    assert!(lines[5..lines.len() - 1].iter().all(|line| line.starts_with("- ")));
    assert!(text.ends_with(" more\n```\n") && text.len() < 65_536);
}
