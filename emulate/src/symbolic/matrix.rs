//! A matrix instruction on cells.

use super::algebra::Algebra;
use super::bulk::read_whole;
use super::cell::Cell;
use super::operand::known;
use super::products::Factors;
use super::registers::{Symbols, Words};
use super::term::{Kind, Term};
use super::vectors::with_wide_vectors;
use crate::each::each;
use crate::instruction::{Origin, Register};
use crate::matrix::{Addend, Factor, Layout, Multiply, join_runs};
use crate::opcodes::Type;
use crate::wave::{Registers, Shadow};
use crate::{Cause, Format, Place};

/// Kept between instructions, so that none has to set up its own.
#[derive(Default)]
pub(super) struct Room {
    /// Those of A and of B, and then those of C.
    inputs: [Vec<Term>; 2],
    terms: Vec<Term>,
    factors: [Factors; 2],
    /// By row, and then the same as D holds them.
    products: Vec<Term>,
    by_lane: Vec<Term>,
}

const BLANK: Term = Term::lost(Cause::NoRule);

impl Room {
    #[inline(always)]
    fn add_products(&mut self, algebra: &Algebra, multiply: &Multiply) {
        let Self { inputs, terms, factors, products, by_lane } = self;
        let Multiply { layout, shape, sum, .. } = multiply;
        for (factors, inputs) in factors.iter_mut().zip(inputs) {
            factors.set(algebra, inputs, shape.size * shape.blocks, *sum);
        }
        products.resize(layout.sums * layout.lanes, BLANK);
        algebra.sums_of_products(factors.each_ref(), shape.blocks, *sum, products);
        by_lane.clear();
        for row in &layout.rows {
            by_lane.extend(&products[usize::from(*row) * shape.size..][..shape.size]);
        }
        algebra.add_each(terms, by_lane);
    }
}

impl Symbols<'_> {
    pub(super) fn multiply(&mut self, multiply: &Multiply, registers: &mut Registers, at: Place) {
        for scale in multiply.factors.iter().flat_map(|factor| factor.scale) {
            if let Origin::Register(Register::Vector(register)) = scale.origin {
                self.renew_numbers(registers, register);
            }
        }
        let mut room = std::mem::take(&mut self.room);
        with_wide_vectors(
            #[inline(always)]
            || {
                self.read_factors(multiply, registers, &mut room.inputs);
                self.read_addends(multiply, registers, &mut room.terms);
                match self.algebra.trace {
                    None => room.add_products(self.algebra, multiply),
                    Some(_) => self.algebra.trace_products(multiply, &room.inputs, &mut room.terms),
                }
                self.write_sums(multiply, &mut room.terms, registers, at);
            },
        );
        self.room = room;
    }

    #[inline(always)]
    fn read_factors(
        &self,
        multiply: &Multiply,
        registers: &Registers,
        inputs: &mut [Vec<Term>; 2],
    ) {
        let Multiply { layout, sum, .. } = multiply;
        for (factor, terms) in multiply.factors.iter().zip(inputs) {
            terms.resize(layout.inputs * layout.input_lanes, BLANK);
            for (item, terms) in terms.chunks_exact_mut(layout.input_lanes).enumerate() {
                let bit = item * factor.format.bits() as usize;
                self.read_item(registers, factor.register, bit, factor.format, terms);
            }
            if layout.input_lanes < layout.lanes {
                self.lose_unequal_copies(factor, layout, registers, terms);
            }
            if factor.is_split {
                join_runs(layout, terms);
            }
            match factor.is_unsigned {
                true => {
                    terms.iter_mut().for_each(|term| *term = self.algebra.zero_extend(*term, *sum))
                }
                false => self.algebra.convert_each(terms, *sum),
            }
            if factor.scale.is_some() {
                self.scale(factor, *sum, registers, terms);
            }
        }
    }

    /// The element that starts at a bit of these registers, for as many lanes as `terms` has.
    #[inline(always)]
    fn read_item(
        &self,
        registers: &Registers,
        first: usize,
        bit: usize,
        format: Format,
        terms: &mut [Term],
    ) {
        let (register, byte) = (first + bit / 32, bit / 8 % 4);
        let is_read = match (self.words(register), format.bits()) {
            (Some(words), 8) => read_whole::<1>(words, byte, format, terms),
            (Some(words), 16) => read_whole::<2>(words, byte, format, terms),
            (Some(words), 32) => read_whole::<4>(words, byte, format, terms),
            _ => false,
        };
        if is_read {
            return;
        }
        for (lane, term) in terms.iter_mut().enumerate() {
            let word = |part: usize| self.vector(registers, register + part, lane);
            *term = match format.bits() {
                4 => self.algebra.half(word(0)[byte], bit / 4 % 2),
                64 => self.algebra.read([word(0), word(1)].as_flattened(), format),
                8 | 16 | 32 => self.algebra.read(&word(0)[byte..], format),
                _ => BLANK,
            };
        }
    }

    /// The result is undefined where RDNA 3's copies of a row differ.
    #[inline(always)]
    fn lose_unequal_copies(
        &self,
        factor: &Factor,
        layout: &Layout,
        registers: &Registers,
        terms: &mut [Term],
    ) {
        for register in factor.register..factor.register + layout.input_registers(factor.format) {
            if self.words(register).is_some_and(|words| are_copies(words, layout)) {
                continue;
            }
            let word = |lane: usize| self.vector(registers, register, lane).map(|cell| cell.0);
            for copy in layout.input_lanes..layout.lanes {
                let lane = copy % layout.input_lanes;
                if word(copy) != word(lane) {
                    terms[lane] = Term::lost_with([terms[lane]]);
                }
            }
        }
    }

    fn scale(&self, factor: &Factor, sum: Format, registers: &Registers, terms: &mut [Term]) {
        let Some(source) = &factor.scale else { return };
        let algebra = self.algebra;
        let numbers = factor.scales(registers).unwrap_or([0; 64]);
        let scales: [Term; 64] = std::array::from_fn(|lane| {
            let unknown = self.unknown_operand(source, Type::Int(8), registers, lane);
            let cells = unknown.unwrap_or_else(|| known(numbers[lane].into()));
            algebra.convert(algebra.read(&cells, Format::F8E8M0), sum)
        });
        for terms in terms.as_chunks_mut::<64>().0 {
            for (term, scale) in terms.iter_mut().zip(scales) {
                *term = algebra.multiply(*term, scale);
            }
        }
    }

    /// By item, and then by lane.
    #[inline(always)]
    fn read_addends(&self, multiply: &Multiply, registers: &Registers, terms: &mut Vec<Term>) {
        let Multiply { layout, sum, .. } = multiply;
        terms.resize(layout.sums * layout.lanes, BLANK);
        match multiply.addend {
            _ if multiply.clamps => terms.fill(BLANK),
            Addend::Constant(bits) => {
                terms.fill(self.algebra.constant(*sum, bits & crate::bits::low_bits(sum.bits())))
            }
            Addend::Register(first) => {
                for (item, terms) in terms.chunks_exact_mut(layout.lanes).enumerate() {
                    self.read_item(registers, first, multiply.bit_of_sum(item), *sum, terms);
                }
            }
        }
    }

    #[inline(always)]
    fn write_sums(
        &mut self,
        multiply: &Multiply,
        sums: &mut [Term],
        registers: &Registers,
        at: Place,
    ) {
        let mut has_lost = false;
        each!(at in sums.len() => { has_lost |= sums[at].is(Kind::Lost) });
        if has_lost {
            sums.iter_mut().for_each(|sum| *sum = Cell::of(*sum, 0).met_at(at).term());
        }
        for (item, sums) in sums.chunks_exact(multiply.layout.lanes).enumerate() {
            let bit = multiply.bit_of_sum(item);
            for part in 0..multiply.sum.bits().div_ceil(32) as usize {
                let words =
                    &mut self.words_mut(registers, multiply.to + bit / 32 + part)[..sums.len()];
                if multiply.sum.bits() == 16 {
                    for (word, sum) in words.iter_mut().zip(sums) {
                        word.as_chunks_mut().0[bit / 16 % 2] = Cell::all_of::<2>(*sum);
                    }
                } else {
                    each!(lane in sums.len() => { words[lane] = Cell::word_of(sums[lane], part) });
                }
            }
        }
    }
}

/// Whether the lanes after those that hold A or B have the same cells again.
#[inline(always)]
fn are_copies(words: &Words, layout: &Layout) -> bool {
    let (first, copies) = words[..layout.lanes].split_at(layout.input_lanes);
    let mut differences = 0;
    for copy in copies.chunks(first.len()) {
        first
            .as_flattened()
            .iter()
            .zip(copy.as_flattened())
            .for_each(|(a, b)| differences |= a.0 ^ b.0);
    }
    differences == 0
}
