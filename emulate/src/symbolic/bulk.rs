//! Quick ways for what a kernel does to nearly all of its data: whole registers, in all lanes alike.

use super::cell::Cell;
use super::registers::{Symbols, Words};
use super::rule::{Rule, format_of};
use super::term::{COMPOUND, INDEX_SHIFT, Kind, PAYLOAD, Term};
use crate::byte::Byte;
use crate::each::each;
use crate::instruction::{Calculation, Origin, Register, Source};
use crate::wave::{Registers, Shadow};
use crate::{Cause, Format};

impl Symbols<'_> {
    /// Returns whether the instruction is a plain move, or plain arithmetic on 32-bit numbers, and is now done.
    pub(super) fn run_in_bulk(
        &mut self,
        calculations: &[Calculation],
        registers: &mut Registers,
    ) -> bool {
        let exec = registers.exec();
        if calculations.iter().all(|it| matches!(it.opcode.rule, Some(Rule::Move))) {
            let all = calculations.iter().map(|it| self.moved(it, registers));
            let Some(all) = all.collect::<Option<Vec<_>>>() else { return false };
            for (to, words) in &all {
                self.set_vector(registers, *to, exec, u32::MAX, |lane| words[lane]);
            }
            return true;
        }
        let mut all = [None; 2];
        for (computed, calculation) in all.iter_mut().zip(calculations) {
            *computed = self.compute_in_bulk(calculation, registers);
            if computed.is_none() {
                return false;
            }
        }
        for (to, terms) in all.iter().flatten() {
            self.set_vector(registers, *to, exec, u32::MAX, |lane| Cell::all_of(terms[lane]));
        }
        true
    }

    fn plain_source(&self, source: &Source) -> Option<&Words> {
        match source.origin {
            Origin::Register(Register::Vector(register)) if source.is_whole_word() => {
                self.words(register)
            }
            _ => None,
        }
    }

    /// The bits of a source that is known and the same in all lanes, unless as an f32 it is a denormal,
    /// which the hardware may flush.
    fn uniform_number(&self, source: &Source, registers: &Registers) -> Option<u64> {
        let is_known = match source.origin {
            Origin::Constant(_) => true,
            Origin::Register(first @ Register::Scalar(_)) => {
                self.is_known(source.field.span(first))
            }
            _ => false,
        };
        let bits = is_known.then(|| registers.uniform(source))?;
        (!f32::from_bits(bits as u32).is_subnormal()).then_some(bits)
    }

    /// The destination of a plain move, and what it gets.
    fn moved(&self, calculation: &Calculation, registers: &Registers) -> Option<(usize, Words)> {
        let (to, source) = (plain_destination(calculation)?, &calculation.sources[0]);
        if let Origin::Register(Register::Vector(from)) = source.origin {
            let word = |lane| self.vector(registers, from, lane);
            return source.is_whole_word().then(|| (to, std::array::from_fn(word)));
        }
        let bytes = (self.uniform_number(source, registers)? as u32).to_le_bytes();
        Some((to, [bytes.map(Cell::known); 64]))
    }

    /// The destination, and its terms. `None` if any would be lost.
    fn compute_in_bulk(
        &self,
        calculation: &Calculation,
        registers: &Registers,
    ) -> Option<(usize, [Term; 64])> {
        let Calculation { opcode, sources, .. } = calculation;
        let (Rule::Computes(expression) | Rule::Carries(Some(expression))) = opcode.rule? else {
            return None;
        };
        let to = plain_destination(calculation)?;
        let format = format_of(opcode.result?);
        let mut operands = [[Term::lost(Cause::NoRule); 64]; 3];
        let lanes = registers.target.lanes;
        let mut has_data = false;
        for ((terms, source), kind) in operands.iter_mut().zip(sources).zip(opcode.sources) {
            if format_of(*kind) != format {
                return None;
            } else if let Some(bits) = self.uniform_number(source, registers) {
                terms.fill(self.algebra.constant(format, bits));
            } else {
                let words = self.plain_source(source)?;
                read_whole::<4>(words, 0, format, &mut terms[..lanes]).then_some(())?;
                has_data = true;
            }
        }
        if !has_data {
            return None;
        }
        let [mut results, second, third] = operands;
        for (lane, result) in results.iter_mut().enumerate().take(lanes) {
            *result = expression(self.algebra, &[*result, second[lane], third[lane]]);
        }
        results[..lanes].iter().all(|term| !term.is(Kind::Lost)).then_some((to, results))
    }
}

/// The vector register that gets a result of 32 bits, if nothing else happens.
fn plain_destination(calculation: &Calculation) -> Option<usize> {
    let Calculation { opcode, destination: Some(to), adjustment: None, shuffle: None, .. } =
        calculation
    else {
        return None;
    };
    let is_plain = to.field.bits == 32 && opcode.result?.bits() == 32 && !opcode.sets_flag;
    if let (Register::Vector(register), true) = (to.register, is_plain) {
        Some(register)
    } else {
        None
    }
}

/// Reads the numbers that start at this byte of each word. Returns whether all are of the format.
#[inline(always)]
pub(super) fn read_whole<const BYTES: usize>(
    words: &Words,
    byte: usize,
    format: Format,
    terms: &mut [Term],
) -> bool {
    let blank = Term::atom(format, 0);
    let free = if blank.can_add(blank) { PAYLOAD | COMPOUND } else { PAYLOAD };
    let mut flaws = u64::from(blank.is(Kind::Lost));
    let (words, first) = (&words[..terms.len()], byte % 4 / BYTES * BYTES);
    each!(lane in terms.len() => {
        let (word, term) = (&words[lane], words[lane][first].0);
        terms[lane] = Term(term);
        flaws |= term & !free ^ blank.0;
        if BYTES > 1 {
            flaws |= word[first + 1].0 ^ term ^ 1 << INDEX_SHIFT;
        }
        if BYTES > 2 {
            flaws |= word[2].0 ^ term ^ 2 << INDEX_SHIFT | word[3].0 ^ term ^ 3 << INDEX_SHIFT;
        }
    });
    flaws == 0
}
