//! Seeded inputs, and comparing within a tolerance.

use ukembed_emulate::Format::{self, *};
use ukembed_emulate::{Buffer, Place, Written};
use ukembed_run::compare::{Comparison, Rounding, Stored, Wanted};
use ukembed_run::inputs::{Numbers, Peaks, RunnerUp, Seeded, rounds_of_peaks};
use ukembed_run::tensor::Tensor;

fn bytes_of(buffer: &Seeded) -> Vec<u8> {
    let mut bytes = vec![0; buffer.size() as usize];
    for (chunk, offset) in bytes.chunks_mut(192).zip((0..).step_by(192)) {
        buffer.fill(offset, chunk);
    }
    bytes
}

/// To the nearest, which is enough for numbers in a format's normal range.
fn rounded(format: Format, number: f64) -> f64 {
    if number == 0.0 {
        return 0.0;
    }
    let step = 2f64.powi(number.abs().log2().floor() as i32 + 1 - format.precision() as i32);
    (number / step).round() * step
}

fn compare(format: Format, got: &[f64], wanted: &[f64], rounding: Rounding) -> Comparison {
    let tensor = Tensor { sizes: vec![got.len() as u64], format };
    let encode = |number: &f64| format.encode(*number).to_le_bytes();
    let bytes = got.iter().flat_map(|it| encode(it).into_iter().take(format.bits() as usize / 8));
    let run = Written { buffer: 0, offset: 0, bytes: bytes.collect(), place: Place(0) };
    let wanted = Wanted { values: wanted.into(), rounding: Some(rounding), ..Wanted::default() };
    Stored::new(&tensor, None, tensor.whole(), &[&run]).compare(&wanted)
}

fn sum(terms: impl Iterator<Item = f64>, sums_in: Format, result: Format) -> f64 {
    rounded(result, terms.fold(0.0, |sum, term| rounded(sums_in, sum + term)))
}

#[test]
fn another_order_of_a_thousand_terms_passes_and_a_missing_one_does_not() {
    for (result, sums_in) in
        [(F64, F64), (F32, F32), (F16, F32), (Bf16, F32), (F8E4M3, F32), (F16, F16), (Bf16, Bf16)]
    {
        let has_narrow_sums = sums_in.bits() <= 16;
        let rounding = Rounding {
            on_the_way: Some(sums_in),
            has_narrow_sums,
            terms: 1000,
            ..Rounding::default()
        };
        let numbers = if has_narrow_sums { Numbers::Units } else { Numbers::Signed };
        for seed in 0..4 {
            let tensor = Tensor { sizes: vec![64, 1000], format: sums_in };
            let terms = tensor.decode(&bytes_of(&Seeded::new(&tensor, numbers, seed)));
            let sums = |order: &dyn Fn(&[f64]) -> Vec<f64>| -> Vec<f64> {
                terms.chunks(1000).map(|row| sum(order(row).into_iter(), sums_in, result)).collect()
            };
            let wanted = sums(&|row| row.to_vec());
            let backwards = sums(&|row| row.iter().rev().copied().collect());
            let right = compare(result, &backwards, &wanted, rounding);
            assert!(
                right.differences.is_empty() && right.undecided.is_none(),
                "{result:?} {right:?}"
            );
            let short = compare(result, &sums(&|row| row[1..].to_vec()), &wanted, rounding);
            assert!(short.differences.len() == 1, "{result:?} in {sums_in:?}");
        }
    }
}

#[test]
fn over_its_rounds_each_place_of_a_row_holds_the_one_greatest_element() {
    for format in [F32, Bf16, Int(8)] {
        let tensor = Tensor { sizes: vec![7, 50], format };
        let mut places = Vec::new();
        for round in 0..rounds_of_peaks(&tensor) {
            let buffer = Seeded::new(&tensor, Numbers::Signed, round)
                .with_peaks(Peaks { round, runner_up: RunnerUp::None });
            for row in tensor.decode(&bytes_of(&buffer)).chunks(50) {
                let greatest = row.iter().copied().fold(f64::MIN, f64::max);
                let at: Vec<_> = (0..50).filter(|place| row[*place] == greatest).collect();
                assert_eq!(at.len(), 1);
                places.push(at[0]);
            }
        }
        assert!((0..50).all(|place| places.contains(&place)), "{format:?}");
    }
}

#[test]
fn what_cannot_be_judged_is_not_passed() {
    let f32 = Rounding { on_the_way: Some(F32), ..Rounding::default() };
    let not_finite = compare(F32, &[1.0, 2.0], &[1.0, f64::NAN], f32);
    assert!(not_finite.differences.is_empty() && not_finite.undecided.is_some());
    assert!(compare(F32, &[f64::NAN], &[1.0], f32).differences.len() == 1);

    let narrow = Rounding { on_the_way: Some(F16), has_narrow_sums: true, ..Rounding::default() };
    let near = compare(F16, &[10.5], &[10.25], narrow);
    assert!(near.differences.is_empty() && near.undecided.is_some());
    assert!(compare(F16, &[20.0], &[10.25], narrow).differences.len() == 1);
    let stalled = compare(F16, &[2048.0], &[4096.0], Rounding { terms: 4096, ..narrow });
    assert!(stalled.differences.is_empty() && stalled.undecided.is_some());
}

#[test]
fn a_quotient_of_a_sum_near_zero_may_be_further_off() {
    let plain = Rounding { on_the_way: Some(F32), ..Rounding::default() };
    let divides = Rounding { divides: true, ..plain };
    let (got, wanted) = ([0.125, 0.25, 100.5], [0.125, 0.25, 100.0]);
    assert!(compare(F32, &got, &wanted, plain).differences.len() == 1);
    assert!(compare(F32, &got, &wanted, divides).differences.is_empty());
    assert!(compare(F32, &[0.125, 0.5, 100.0], &wanted, divides).differences.len() == 1);
}
