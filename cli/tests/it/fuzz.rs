//! The reader of `iree-opt`'s output never panics or hangs, whatever it is given.

use crate::edits::*;
use crate::support::*;
use fastrand::Rng;
use std::time::Duration;
use ukembed_iree::model::{Module, Space};
use ukembed_iree::{Generic, Parsed, Toolchain, host};

const TOKENS: [&str; 16] = [
    "\"",
    "\\",
    "<",
    ">",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    "é",
    "0",
    "-1",
    "9223372036854775807",
    "-9223372036854775808",
];

fn mutate(rng: &mut Rng, text: &str) -> String {
    // Numbers and value names are words, and changing one usually keeps the syntax.
    let mut words: Vec<_> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    let mut changed = Vec::new();
    for _ in 0..rng.usize(1..6) {
        let (i, j) = (rng.usize(..words.len()), rng.usize(..words.len()));
        match rng.u8(..8) {
            0 => words[i] = "",
            1 => words[i] = words[j],
            2 => words[i] = TOKENS[rng.usize(..TOKENS.len())],
            _ => changed.extend(
                (i..words.len()).find(|i| words[*i].starts_with(|c: char| c.is_ascii_digit())),
            ),
        }
    }
    let mut word = |(i, word): (usize, &&str)| match changed.contains(&i) {
        true => {
            TOKENS[rng.usize(12..TOKENS.len())].to_owned()
                + word.trim_start_matches(|c: char| c.is_ascii_digit())
        }
        false => word.to_string(),
    };
    words.iter().enumerate().map(&mut word).collect()
}

/// UKEMBED_TEST_ROUNDS asks for a longer run.
#[test]
fn mutated_output_is_read_or_refused() {
    let p = Project::starter(&[REQUIRE_ZERO]);
    let fixture = |name| {
        std::fs::read_to_string(repository().join("cli/tests/fixtures/tuning/gfx942").join(name))
            .unwrap()
    };
    let tools = Toolchain::find(Duration::from_secs(60)).unwrap().unwrap();
    let seeds = [p.read(PATTERN), p.read(KERNEL), fixture("spec.mlir"), fixture("ranges.mlir")]
        .map(|file| {
            let Parsed::Valid(generic) = tools.parse(file.as_bytes()).unwrap() else {
                panic!("{file}")
            };
            generic.text
        });
    let rounds = host::text("UKEMBED_TEST_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    let mut read = 0;
    for seed in 0..rounds {
        let text = mutate(&mut Rng::with_seed(seed), &seeds[seed as usize % seeds.len()]);
        let Ok(module) = Module::from_bytes(&Module::to_bytes(&Module::read(&Generic {
            text,
            lines_before: 0,
        }))) else {
            continue;
        };
        for pattern in &module.patterns {
            let space = Space::of(pattern);
            assert!(
                space.witness(pattern, &[]).is_none_or(|sizes| space.admits(pattern, &sizes)),
                "seed {seed}"
            );
            let _ =
                (pattern.config(), pattern.descriptor(), pattern.ranges(), pattern.intrinsics());
        }
        read += 1;
    }
    assert!(read > rounds / 4 && read < rounds, "{read} of {rounds} were read");
}
