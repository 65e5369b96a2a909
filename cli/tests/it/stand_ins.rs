//! A seeded property: a build that a lock or a warm cache stands in for never passes where a cold
//! `verify` fails, with the same options and at the level that the build reports.

use crate::support::*;
use fastrand::Rng;
use std::fs;
use ukembed_host::env;

const LEVELS: [&str; 4] = ["lit", "check", "lower", "run"];
const PATTERN_PATHS: [&str; 4] = [
    "patterns.mlir",
    "patterns_gfx942.mlir",
    "patterns_gfx9-4-generic.mlir",
    "patterns_gfx1030.mlir",
];
const TARGET_LISTS: [&str; 6] = ["all", "gfx942", "gfx950", "gfx90a", "gfx1102", "gfx942,gfx1100"];
const TESTS: [&str; 4] = [
    "// RUN: true",
    "// RUN: false",
    "// RUN: grep right %S/../expected",
    "// REQUIRES: gpu\n// RUN: false",
];

fn pick<'a>(rng: &mut Rng, items: &[&'a str]) -> &'a str {
    items[rng.usize(..items.len())]
}

fn small(path: &str) -> String {
    fs::read_to_string(repository().join("cli/tests/small").join(path)).unwrap()
}

/// Right, or with a fault that `run`, `check` or `lit` finds.
fn kernel(rng: &mut Rng) -> String {
    let right = small("matmul_f16.mlir");
    match rng.usize(..8) {
        0..=2 => right.replace("arith.addf %new", "arith.subf %new"),
        3 => right.replace("linalg.yield %both", "linalg.yield %new"),
        4 => right + "}",
        _ => right,
    }
}

/// Writes one of the catalog's parts anew.
fn change(p: &Project, rng: &mut Rng, part: usize) {
    match part {
        0 => p.write("k/matmul_f16.mlir", kernel(rng)),
        1 => {
            for path in PATTERN_PATHS {
                let _ = fs::remove_file(p.path(&format!("k/{path}")));
            }
            p.write(
                &format!("k/{}", pick(rng, &PATTERN_PATHS)),
                small("gfx942/ukernel_patterns.mlir"),
            );
        }
        2 => p.write("k/test/t.mlir", pick(rng, &TESTS)),
        3 => p.write("k/expected", pick(rng, &["right", "right", "wrong"])),
        _ => p.write(
            "k/ukembed.toml",
            pick(
                rng,
                &[
                    "",
                    "level = 'check'",
                    "budget.vector-registers = 1",
                    "target.gfx90a.fallback = 'gfx942'",
                    "target.gfx1100.fallback = 'gfx942'",
                ],
            ),
        ),
    }
}

/// Nothing, or the files without the test.
fn file_list(p: &Project, rng: &mut Rng) -> String {
    let files = PATTERN_PATHS.into_iter().chain(["matmul_f16.mlir"]);
    let present = files.filter(|path| p.path(&format!("k/{path}")).exists());
    if rng.bool() { String::new() } else { present.map(|path| format!(" --file {path}")).collect() }
}

fn level_flag(rng: &mut Rng) -> String {
    if rng.usize(..3) == 0 { String::new() } else { format!("--level {}", pick(rng, &LEVELS)) }
}

#[derive(Default, Debug)]
struct Tally {
    by_lock: usize,
    by_cache: usize,
    refused: usize,
}

fn try_seed(seed: u64, tally: &mut Tally) {
    let rng = &mut Rng::with_seed(seed);
    let p = Project::empty();
    (0..5).for_each(|part| change(&p, rng, part));
    let allow = pick(rng, &["", "--allow unchecked"]);
    // The strongest lock that can be had, which also warms the cache.
    let files = file_list(&p, rng);
    let lock =
        |level: &&str| p.run(&format!("lock k --level {level} {allow} {files}")).code == Some(0);
    LEVELS[..rng.usize(2..=4)].iter().rev().find(|level| lock(level));

    for _ in 0..4 {
        if rng.usize(..4) == 0 {
            let part = rng.usize(..5);
            change(&p, rng, part);
        }
        let deny = pick(rng, &["", "", "--deny-warnings"]);
        let options =
            format!("--targets {} {allow} {deny} {}", pick(rng, &TARGET_LISTS), file_list(&p, rng));
        let embed = format!("embed k --out out {options} {}", level_flag(rng));
        let build =
            if rng.usize(..3) == 0 { p.with_iree_at_hand(&embed) } else { p.with_no_iree(&embed) };
        if build.code != Some(0) {
            tally.refused += 1;
            continue;
        }
        let summary = build.stderr.lines().last().unwrap();
        *if summary.contains("according to") { &mut tally.by_lock } else { &mut tally.by_cache } +=
            1;
        // The table's level is never above the summary's, and each level includes those before it.
        let Some(level) = summary.split('`').nth(1) else { continue };
        let rank = |level: &str| LEVELS.iter().position(|it| *it == level);
        assert!(rank(&p.table_level()) <= rank(level), "seed {seed}: {embed}");
        let cold = p.run(&format!("verify k --no-cache --level {level} {options}"));
        assert_eq!(cold.code, Some(0), "seed {seed}: {embed}\n{}\n{}", build.stderr, cold.stderr);
    }
}

#[test]
fn no_stand_in_passes_what_a_cold_run_fails() {
    let seeds = env::text("UKEMBED_TEST_ROUNDS").map_or(24, |rounds| rounds.parse().unwrap());
    let mut tally = Tally::default();
    (0..seeds).for_each(|seed| try_seed(seed, &mut tally));
    assert!(tally.by_lock >= 8 && tally.by_cache >= 4 && tally.refused >= 8, "{tally:?}");
}
