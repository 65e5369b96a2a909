//! The rules' cases: each folder `RULE/CASE` is a catalog, and a test of that name.
//!
//! `expected.txt` holds what `ukembed verify` prints for it. A case whose name starts with `ok-` passes
//! with no finding of its rule, and any other has one. Files that a case leaves as they are in
//! `../fixtures` are links.

#[allow(dead_code, reason = "it is shared with the other test programs")]
#[path = "../it/support.rs"]
mod support;

use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use std::path::{Path, PathBuf};
use support::*;
use ukembed_diagnostics::{Group, Rule};

fn folders(parent: &Path) -> Vec<(String, PathBuf)> {
    let entries = parent.read_dir().into_iter().flatten().map(Result::unwrap);
    let entries = entries.map(|entry| (entry.file_name().into_string().unwrap(), entry.path()));
    let mut found: Vec<_> = entries.filter(|(_, path)| path.is_dir()).collect();
    found.sort();
    found
}

fn root() -> PathBuf {
    repository().join("cli/tests/rules")
}

fn check_case(rule: &str, case: &str, folder: &Path, cache: &Path) {
    let mut verify = Project::empty().ukembed("verify . --level check --format json");
    let run = verify.current_dir(folder).env("UKEMBED_CACHE_DIR", cache).run();
    let report = run.json();
    let found =
        |key: &str, rule: &str| report[key].as_array().unwrap().iter().any(|d| d["rule"] == rule);
    let is_ok = case.starts_with("ok-");
    assert_eq!(found("diagnostics", rule), !is_ok, "{}", run.stderr);
    assert_eq!(run.code, Some((report["passed"] == false).into()));
    assert!(!is_ok || run.code == Some(0), "{}", run.stderr);

    // A run that passes has said whatever it left unchecked.
    let is_unchecked = |row: &Value| row["status"] == "unchecked";
    if run.code == Some(0) && report["coverage"].as_array().unwrap().iter().any(is_unchecked) {
        assert!(
            found("diagnostics", "unchecked") || found("allowed", "unchecked"),
            "{}",
            run.stdout
        );
    }
    let release = report["iree"].as_str().unwrap();
    assert_snapshot(folder.join("expected.txt"), &run.stderr.replace(release, "RELEASE"));
}

fn each_rule_has_a_case_of_each_kind() {
    for rule in Rule::ALL.iter().filter(|rule| rule.group() == Group::Check).map(|rule| rule.id()) {
        let cases = folders(&root().join(rule));
        let passing = cases.iter().filter(|(case, _)| case.starts_with("ok-")).count();
        assert!(0 < passing && passing < cases.len(), "{rule}");
    }
}

fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, move || {
        test();
        Ok(())
    })
}

fn main() -> std::process::ExitCode {
    let cache = tempfile::tempdir().unwrap();
    let mut trials =
        vec![trial("each_rule_has_a_case_of_each_kind".into(), each_rule_has_a_case_of_each_kind)];
    for (rule, cases) in folders(&root()) {
        for (case, folder) in folders(&cases) {
            let (rule, cache) = (rule.clone(), cache.path().to_owned());
            trials.push(trial(format!("{rule}/{case}"), move || {
                check_case(&rule, &case, &folder, &cache)
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
