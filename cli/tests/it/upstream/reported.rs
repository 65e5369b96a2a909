//! Catalogs with a fault that was reported, or one at the edge of what a pattern admits.

use super::input;
use crate::support::*;

/// Each case of this group of `reported_faults.py`, and the rule that must tell of it.
const REPORTED_PATTERNS: [(&str, &str); 7] = [
    ("no-result-type", "never-matches"),
    ("sibling-modules", "nested-module"),
    ("kernel-calls-helper", "unimported-symbol"),
    ("memref-type", "never-matches"),
    ("different-guards", "overwritten"),
    ("product-in-name", "target-name"),
    ("check-without-colon", "ignored-directive"),
];

/// The like for the group of kernels.
const REPORTED_KERNELS: [(&str, &str); 9] = [
    ("wrong-at-three-steps", "wrong-result"),
    ("ignores-long-k", "wrong-result"),
    ("sum-through-f16", "lost-precision"),
    ("inputs-through-bf16", "lost-precision"),
    ("barrier-without-fence", "race"),
    ("wait-without-signal", "barrier-mismatch"),
    ("false-exact-flag", "wrong-result"),
    ("operand-over-4-gib", "wrong-result"),
    ("int8-wrong-lane", "wrong-result"),
];

/// Each case that is wrong by an index, a bound or a stride, and a load or store that uses what was changed.
/// The first finding must point at that.
const ACCESSES: [(&str, &str); 9] = [
    ("wrong-at-three-steps", "vector.transfer_read %a["),
    ("ignores-long-k", "vector.transfer_read %a["),
    ("operand-over-4-gib", "vector.transfer_read %a_buffer["),
    ("int8-wrong-lane", "vector.transfer_read %a["),
    ("tile-remap-remainder", "vector.transfer_read %b["),
    ("lds-overrun", "vector.transfer_write %blank"),
    ("row-tail", "%e = tensor.extract %xs["),
    ("k-wraps", "vector.transfer_read %a["),
    ("over-4-gib-by-k", "vector.transfer_read %b_buffer["),
];

/// Runs each case of a group in a folder. Returns the run of each in `rules`, and what it must say.
fn cases(folder: &str, group: &str, rules: &[(&str, &str)]) -> Vec<(Run, String)> {
    let (p, mut failed) = (Project::empty(), Vec::new());
    for case in std::fs::read_to_string(input(folder).join("cases.tsv")).unwrap().lines() {
        let [name, its_group, level, verdict] = case.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        if its_group != group {
            continue;
        }
        eprintln!("case {name}");
        let verify = |flags: &str| {
            let mut verify =
                p.ukembed(&format!("verify . --level {level} --deny-warnings {flags}"));
            verify.current_dir(input(folder).join(name)).run()
        };
        if verdict == "pass" {
            verify("").passes();
            continue;
        }
        let run = verify("--allow unchecked,spill").exits(1);
        if let Some((_, access)) = ACCESSES.iter().find(|(known, _)| *known == name) {
            let first =
                run.stderr.lines().skip_while(|line| !line.contains("--> ")).nth(2).unwrap();
            assert!(first.contains(access), "{}", run.stderr);
        }
        if let Some((_, rule)) = rules.iter().find(|(known, _)| *known == name) {
            failed.push((run, format!("error[{rule}]")));
        }
    }
    assert_eq!(failed.len(), rules.len());
    failed
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn reported_faults_in_patterns_have_their_verdicts() {
    for (run, error) in cases("reported", "patterns", &REPORTED_PATTERNS) {
        run.fails_once(1, &error);
    }
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn reported_faults_in_kernels_have_their_verdicts() {
    for (run, error) in cases("reported", "kernels", &REPORTED_KERNELS) {
        run.says(&error).never_says("was not run");
    }
}

/// The like for the group of programs.
const REPORTED_PROGRAMS: [(&str, &str); 4] = [
    ("blocked-breaks-with-epilogue", "lowering"),
    ("tuning-stale-key", "lowering"),
    ("tuning-op-is-gone-by-then", "never-matches"),
    ("rowsum-takes-maximum", "wrong-result"),
];

#[test]
#[ignore = "needs IREE's builtin files"]
fn reported_faults_in_programs_have_their_verdicts() {
    for (run, error) in cases("reported", "programs", &REPORTED_PROGRAMS) {
        run.fails_once(1, &error);
    }
}

/// The like for `edge_faults.py`.
const EDGES: [(&str, &str); 15] = [
    ("tile-remap-remainder", "out-of-bounds"),
    ("max-finite-sentinel", "wrong-result"),
    ("softmax-leading-minus-inf", "wrong-result"),
    ("softmax-without-max", "wrong-result"),
    ("mask-by-multiplying", "wrong-result"),
    ("int8-sum-through-f32", "lost-precision"),
    ("bf16-by-truncation", "wrong-result"),
    ("lds-overrun", "out-of-bounds"),
    ("row-tail", "wrong-result"),
    ("quantize-wraps", "wrong-result"),
    ("dag-stray-attribute", "never-matches"),
    ("wrong-in-one-workgroup", "wrong-result"),
    ("k-wraps", "wrong-result"),
    ("clamps-an-input", "wrong-result"),
    ("over-4-gib-by-k", "wrong-result"),
];

#[test]
#[ignore = "needs IREE's builtin files"]
fn faults_at_the_edges_of_a_pattern_have_their_verdicts() {
    for (run, error) in cases("edges", "edges", &EDGES) {
        run.says(&error);
    }
}
