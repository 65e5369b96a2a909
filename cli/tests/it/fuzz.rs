//! The reader of `iree-opt`'s output never panics or hangs, whatever it is given.

use crate::support::*;
use fastrand::Rng;
use std::time::Duration;
use ukembed_host::env;
use ukembed_iree::spelling::VOCABULARY;
use ukembed_iree::{Parsed, Toolchain};
use ukembed_model::{Generic, Module, Pattern, Space, meet};
use ukembed_probes::{probe, reach};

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

/// Holds the search for sizes to the pattern's own conditions, and not to the extents made of them.
/// Returns how many conditions that was.
fn assert_witness_passes(pattern: &Pattern, seed: u64) -> usize {
    let space = Space::of(pattern);
    let Some(sizes) = space.witness(&[]).filter(|_| space.conflicts.is_empty()) else { return 0 };
    let size = |operand: usize, dim: usize| Some(sizes[*space.operands.get(&operand)?.get(dim)?]);
    let mut held = 0;
    for (_, test) in pattern.size_tests() {
        let operand = pattern.operand_like(test.slot.unwrap()).unwrap();
        let factors: Option<Vec<_>> =
            test.dims.iter().map(|dim| size(operand, *dim as usize)).collect();
        // A data-tiled operand can have counts of tiles and no rank.
        let Some(factors) = factors else { continue };
        let product = factors.into_iter().fold(1, i64::saturating_mul);
        let bounds = test.bounds;
        let is_within =
            bounds.multiple.is_none_or(|multiple| product.checked_rem(multiple) == Some(0))
                && (bounds.min.unwrap_or(0)..=bounds.max.unwrap_or(i64::MAX)).contains(&product);
        assert_ne!(is_within, test.negated, "seed {seed}: {sizes:?} against {test:?}");
        held += 1;
    }
    for (_, test) in pattern.type_tests() {
        let (Some(operand), Some(shape)) = (pattern.operand_like(test.slot), &test.wanted.shape)
        else {
            continue;
        };
        for (dim, wanted) in shape.dims.iter().enumerate().filter(|(_, wanted)| wanted.is_some()) {
            assert_eq!(size(operand, dim), *wanted, "seed {seed}: {sizes:?} against {test:?}");
            held += 1;
        }
    }
    held
}

/// UKEMBED_TEST_ROUNDS asks for a longer run.
#[test]
fn mutated_output_is_read_or_refused() {
    let tools = Toolchain::find(Duration::from_secs(60)).unwrap().unwrap();
    let mut files: Vec<_> = repository()
        .join("cli/tests/fixtures")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    let generic = |file| match tools.parse(&std::fs::read(file).unwrap()).unwrap() {
        Parsed::Valid(generic) => generic,
        Parsed::Invalid(output) => panic!("{}", output.stderr),
    };
    let seeds: Vec<_> = files.iter().map(generic).collect();
    let whole: Vec<_> =
        seeds.iter().map(|generic| Module::read(generic, "", &VOCABULARY).unwrap()).collect();
    let rounds = env::text("UKEMBED_TEST_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let (mut read, mut held) = (0, 0);
    for seed in 0..rounds {
        let text = mutate(&mut Rng::with_seed(seed), &seeds[seed as usize % seeds.len()].text);
        let Ok(module) = Module::read(&Generic { text, lines_before: 0 }, "", &VOCABULARY) else {
            continue;
        };
        read += 1;
        for pattern in &module.patterns {
            held += assert_witness_passes(pattern, seed);
            // What is made from a model must not panic either.
            reach::sources(pattern).iter().for_each(|source| drop(source.program()));
            for other in &whole {
                other.patterns.iter().for_each(|other| drop(meet(pattern, other)));
                other
                    .functions
                    .iter()
                    .for_each(|kernel| drop(probe::plan_in_form(pattern, kernel, None)));
            }
        }
    }
    assert!(read > rounds / 4 && read < rounds, "{read} of {rounds} were read");
    assert!(held > rounds as usize / 4, "only {held} conditions were tried");
}
