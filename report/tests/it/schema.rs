//! What is written is read back whole.

use crate::support::*;
use serde_json::{Value, from_str, from_value, to_value};
use ukembed_diagnostics::{Diagnostic, Rule};
use ukembed_report::schema::matches::Matches;
use ukembed_report::schema::{Report, to_json};

/// Fails unless `later` is `earlier`, with keys added at most.
fn assert_holds(later: &Value, earlier: &Value, path: &str) {
    match earlier {
        Value::Object(keys) => {
            for (key, value) in keys {
                let path = format!("{path}.{key}");
                assert_holds(
                    later.get(key).unwrap_or_else(|| panic!("{path} is lost")),
                    value,
                    &path,
                );
            }
        }
        Value::Array(items) => {
            assert_eq!(later.as_array().unwrap().len(), items.len(), "{path}");
            items.iter().enumerate().for_each(|(i, item)| assert_holds(&later[i], item, path));
        }
        _ => assert_eq!(later, earlier, "{path}"),
    }
}

#[test]
fn no_key_of_a_released_report_is_lost() {
    for release in ["988897f", "0bf1008"] {
        let stored = released_json(&format!("{release}/verify.json"));
        let report: Report = from_value(stored.clone()).unwrap();
        assert_holds(&to_value(report).unwrap(), &stored, release);
        let stored = released_json(&format!("{release}/match.json"));
        let matches: Matches = from_value(stored.clone()).unwrap();
        assert_holds(&to_value(matches).unwrap(), &stored, release);
    }
}

#[test]
fn a_finding_reads_back_as_it_was_written() {
    let finding = Diagnostic::warning(Rule::Budget, "over").at(place(2, 0)).aspect("scratch");
    let finding = on("gfx942", finding.related(place(1, 1), "here").note("n").help("h"));
    let text = to_json(&report_of(vec![finding]));
    assert_eq!(to_json(&from_str::<Report>(&text).unwrap()), text);
    let json: Value = from_str(&text).unwrap();
    let place = serde_json::json!({ "path": "a.mlir", "line": 2, "column": null });
    assert_eq!(json["diagnostics"][0]["place"], place);
}
