//! Runs on numbers show which elements one result of a matrix instruction is made of. Its term must be
//! the sum of just those products.

use std::collections::HashMap;

use fastrand::Rng;

use super::super::cell::Cell;
use super::super::{Algebra, Cause, Term};
use super::{Twins, known};
use crate::decode::decode;
use crate::instruction::Op;
use crate::matrix::{Input, Multiply};
use crate::target::{Family, Target};
use crate::wave::Registers;
use crate::{Buffer, Format, matrix_mnemonics};

/// The first registers of A and B, of C and of D.
const FACTORS: [usize; 2] = [0, 8];
const ADDEND: usize = 16;
const RESULT: usize = 48;

/// With the counts of registers that it takes.
fn decoded(mnemonic: &str, modifiers: &str, target: Target) -> Op {
    let span = |first: usize, count: usize| format!("v[{first}:{}]", first + count - 1);
    let counts = [1, 2, 4, 8].into_iter().flat_map(|a| [1, 2, 4, 8].map(|b| [a, b]));
    let mut texts = counts.flat_map(|[a, b]| {
        [1, 2, 4, 8, 16, 32].map(|c| {
            let operands =
                [span(RESULT, c), span(FACTORS[0], a), span(FACTORS[1], b), span(ADDEND, c)];
            format!("{mnemonic} {}{modifiers}", operands.join(", "))
        })
    });
    let is_matrix = |op: &Op| matches!(op, Op::Matrix(_));
    texts
        .find_map(|text| Some(decode(&text, target, &HashMap::new()).op).filter(is_matrix))
        .expect(mnemonic)
}

/// Elements are counted by lane, and then by item.
fn set_factor(
    multiply: &Multiply,
    side: usize,
    registers: &mut Registers,
    number_of: impl Fn(usize) -> f64,
) {
    let (layout, format) = (&multiply.layout, multiply.factors[side].format);
    let held = &mut registers.vectors[FACTORS[side]..][..8];
    held.fill([0; 64]);
    let [one, two] = [1.0, 2.0].map(|it| format.encode(it));
    for (lane, item) in
        (0..layout.lanes).flat_map(|lane| (0..layout.inputs).map(move |it| (lane, it)))
    {
        let number = number_of(lane % layout.input_lanes * layout.inputs + item);
        let bit = item * format.bits() as usize;
        let bits = [0, one, two][number as usize] << (bit % 32);
        held[bit / 32][lane] |= bits as u32;
        if format == Format::F64 {
            held[bit / 32 + 1][lane] = (bits >> 32) as u32;
        }
    }
}

fn result(multiply: &Multiply, twins: &Twins<'_>, lane: usize, item: usize) -> (Vec<Cell>, f64) {
    let bit = multiply.bit_of_sum(item);
    let bytes =
        &twins.get(RESULT + bit / 32, lane)[bit / 8 % 4..][..multiply.sum.bits() as usize / 8];
    let bits = bytes.iter().rev().fold(0, |bits, (_, byte)| bits << 8 | u64::from(*byte));
    (bytes.iter().map(|it| it.0).collect(), multiply.sum.decode(bits))
}

/// The elements of A and B that are multiplied for one result.
fn pairs(
    op: &Op,
    multiply: &Multiply,
    twins: &mut Twins<'_>,
    lane: usize,
    item: usize,
) -> Vec<[usize; 2]> {
    let mut run = |a: &dyn Fn(usize) -> bool, b: &dyn Fn(usize) -> bool| {
        set_factor(multiply, 0, &mut twins.numbers, |it| f64::from(a(it)));
        set_factor(multiply, 1, &mut twins.numbers, |it| 1.0 + f64::from(b(it)));
        twins.workspace.on_numbers(op, &mut twins.numbers);
        result(multiply, twins, lane, item).1
    };
    let mut pairs = Vec::new();
    let mut open = vec![(0, multiply.layout.inputs * multiply.layout.input_lanes)];
    while let Some((first, count)) = open.pop() {
        if run(&|it| (first..first + count).contains(&it), &|_| false) == 0.0 {
            continue;
        } else if count > 1 {
            open.extend([(first, count / 2), (first + count / 2, count / 2)]);
            continue;
        }
        let bits = (0..11).filter(|bit| run(&|it| it == first, &|it| it >> bit & 1 != 0) == 2.0);
        pairs.push([first, bits.map(|bit| 1 << bit).sum()]);
    }
    pairs
}

/// Fills A, B and C with symbols, and gives the terms of their elements.
fn fill_with_symbols(
    multiply: &Multiply,
    twins: &mut Twins<'_>,
    algebra: &Algebra,
) -> [Vec<Term>; 3] {
    let layout = &multiply.layout;
    std::array::from_fn(|operand| {
        let (format, items, lanes) = match multiply.factors.get(operand) {
            Some(factor) => (factor.format, layout.inputs, layout.input_lanes),
            None => (multiply.sum, layout.sums, layout.lanes),
        };
        let buffer = algebra.buffer(operand, format, 0);
        let size = items * format.bits() as usize / 8;
        for lane in 0..layout.lanes {
            let mut bytes = known(0, 1).repeat(size).iter().map(|it| it.0).collect::<Vec<_>>();
            buffer.fill((lane % lanes * size) as u64, &mut bytes);
            let bytes = Vec::from_iter(bytes.into_iter().map(|cell| (cell, 0)));
            match FACTORS.get(operand) {
                Some(first) => twins.put(*first, lane, 0, &bytes),
                None => (0..).zip(bytes.chunks(size / items)).for_each(|(item, it)| {
                    twins.put(ADDEND, lane, multiply.bit_of_sum(item) / 8, it)
                }),
            }
        }
        algebra.inputs(&buffer, &Vec::from_iter(0..(lanes * items) as u64))
    })
}

#[test]
fn each_matrix_instruction_sums_the_products_that_it_does_on_numbers() {
    let mut random = Rng::with_seed(1);
    for processor in ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"] {
        let family = Family::of(processor).unwrap();
        let target = Target { family, lanes: if family.is_gfx9() { 64 } else { 32 } };
        for mnemonic in matrix_mnemonics(processor) {
            let variants: &[&str] = match crate::matrix::find(mnemonic, family).unwrap().input {
                Input::EitherSign(_) => &["", " neg_lo:[1,1,0]", " neg_lo:[0,1,0]"],
                Input::Chosen => &[" cbsz:1", " blgp:4"],
                Input::Scaled => &[", 127, 127 cbsz:4"],
                Input::Both(_) | Input::Eight(_) => &[""],
            };
            for modifiers in variants {
                let op = decoded(mnemonic, modifiers, target);
                let Op::Matrix(multiply) = &op else { unreachable!() };
                let algebra = &Algebra::new(random.u64(..));
                let mut twins = Twins::new(target, algebra);
                let (lane, item) =
                    (random.usize(..target.lanes), random.usize(..multiply.layout.sums));
                let pairs = pairs(&op, multiply, &mut twins, lane, item);
                assert_eq!(pairs.len(), multiply.shape.k, "{mnemonic}");

                let terms = fill_with_symbols(multiply, &mut twins, algebra);
                let widened = |side: usize, element: usize| match multiply.factors[side].is_unsigned
                {
                    true => algebra.zero_extend(terms[side][element], multiply.sum),
                    false => algebra.convert(terms[side][element], multiply.sum),
                };
                let products =
                    pairs.iter().map(|[a, b]| algebra.multiply(widened(0, *a), widened(1, *b)));
                let wanted = products
                    .fold(terms[2][lane * multiply.layout.sums + item], |a, b| algebra.add(a, b));
                let got = |twins: &mut Twins<'_>| {
                    twins.run(&op);
                    algebra.read(&result(multiply, twins, lane, item).0, multiply.sum)
                };
                assert!(
                    algebra.is_as_good(got(&mut twins), wanted),
                    "{mnemonic}{modifiers} on {processor}"
                );

                (0..target.lanes).for_each(|lane| twins.put(FACTORS[0], lane, 0, &known(0, 8)));
                let is_float = !matches!(multiply.sum, Format::Int(_));
                let cause = got(&mut twins).loss().map(|it| it.cause);
                assert_eq!(cause, is_float.then_some(Cause::ZeroTimesData), "{mnemonic}");
            }
        }
    }
}
