//! The cells in a wave's registers.

use std::array::from_fn;

use super::algebra::Algebra;
use super::cell::Cell;
use super::loss::{Cause, Loss};
use super::matrix::Room;
use super::operand::known;
use super::rule::Lane;
use super::term::Kind;
use super::to_bf16::NanTests;
use super::wiring::Wirings;
use crate::bits::set_bits;
use crate::byte::{Byte, Word};
use crate::execute::Workspace;
use crate::instruction::{Op, Register, SCALAR_REGISTERS, Span, VCC};
use crate::memory::{Data, Number, Request};
use crate::opcodes::Opcode;
use crate::wave::{Numbers, Registers, Shadow, UNWRITTEN};
use crate::{Place, Stop};

pub(super) type Words = [Word<Cell>; 64];

static UNWRITTEN_WORDS: Words = [[Cell::UNWRITTEN; 4]; 64];

/// A register's number counts only where this says that it is known.
pub(crate) struct Symbols<'a> {
    pub(super) algebra: &'a Algebra,
    vectors: Vec<Vector>,
    /// Each is `None` where all of it is known.
    pub(super) scalars: [Option<Word<Cell>>; SCALAR_REGISTERS],
    pub(super) scc: Option<Cell>,
    pub(super) nan_tests: NanTests,
    pub(super) room: Room,
}

#[derive(Clone)]
enum Vector {
    Known,
    Unwritten,
    /// The register's numbers are stale, also in the bytes that are known.
    Cells(Box<Words>),
}

impl<'a> Symbols<'a> {
    /// For a wave that has just been set up.
    pub(crate) fn new(registers: &Registers, algebra: &'a Algebra) -> Self {
        let vector = |lanes: &[u32; 64]| {
            if lanes[0] == UNWRITTEN { Vector::Unwritten } else { Vector::Known }
        };
        let is_unwritten =
            |it: usize| registers.scalars.words[it] == UNWRITTEN || (VCC..VCC + 2).contains(&it);
        Self {
            algebra,
            vectors: registers.vectors.iter().map(vector).collect(),
            scalars: from_fn(|register| is_unwritten(register).then_some([Cell::UNWRITTEN; 4])),
            scc: Some(Cell::UNWRITTEN),
            nan_tests: NanTests::default(),
            room: Room::default(),
        }
    }

    #[inline]
    pub(super) fn is_known(&self, span: Span) -> bool {
        match span.first {
            Register::Scalar(first) => {
                self.scalars[first..][..span.count].iter().all(Option::is_none)
            }
            Register::Vector(_) => {
                self.vectors[span.vectors()].iter().all(|it| matches!(it, Vector::Known))
            }
        }
    }

    /// All of these registers now hold their numbers.
    #[inline]
    pub(super) fn set_known(&mut self, span: Span) {
        match span.first {
            Register::Scalar(first) => self.scalars[first..][..span.count].fill(None),
            Register::Vector(_) => self.vectors[span.vectors()].fill_with(|| Vector::Known),
        }
    }

    /// `None` where all of it is known.
    #[inline]
    pub(super) fn words(&self, register: usize) -> Option<&Words> {
        match &self.vectors[register] {
            Vector::Known => None,
            Vector::Unwritten => Some(&UNWRITTEN_WORDS),
            Vector::Cells(words) => Some(words),
        }
    }

    #[inline]
    pub(super) fn words_mut(&mut self, registers: &Registers, register: usize) -> &mut Words {
        if !matches!(self.vectors[register], Vector::Cells(_)) {
            let words = Box::new(from_fn(|lane| self.vector(registers, register, lane)));
            self.vectors[register] = Vector::Cells(words);
        }
        match &mut self.vectors[register] {
            Vector::Cells(words) => words,
            _ => unreachable!("it was just given cells"),
        }
    }

    /// Brings a register's numbers up to date, in the bytes that are known.
    pub(super) fn renew_numbers(&self, registers: &mut Registers, register: usize) {
        for (number, word) in
            registers.vectors[register].iter_mut().zip(self.words(register).into_iter().flatten())
        {
            *number = u32::from_le_bytes(word.map(Cell::number));
        }
    }
}

/// Why a run ends, where an instruction steers by a byte that is not known.
pub(super) fn steered_by(cell: Cell, at: Place) -> Stop {
    let own = Loss { cause: Cause::Steers, at: Some(at) };
    let earlier = cell.met_at(at).term().loss();
    Stop::Lost(earlier.filter(|loss| loss.cause != Cause::NoRule).unwrap_or(own))
}

impl Shadow for Symbols<'_> {
    type Byte = Cell;

    #[inline]
    fn vector(&self, registers: &Registers, register: usize, lane: usize) -> Word<Cell> {
        match self.words(register) {
            Some(words) => words[lane],
            None => Numbers.vector(registers, register, lane).map(Cell::known),
        }
    }

    #[inline]
    fn set_vector(
        &mut self,
        registers: &mut Registers,
        register: usize,
        lanes: u64,
        bits: u32,
        word_of_lane: impl Fn(usize) -> Word<Cell>,
    ) {
        let target = registers.target;
        let words = &mut self.words_mut(registers, register)[..target.lanes];
        if lanes == target.all_lanes() && bits == u32::MAX {
            words.iter_mut().enumerate().for_each(|(lane, word)| *word = word_of_lane(lane));
        } else {
            let bytes = bits.trailing_zeros() as usize / 8..4 - bits.leading_zeros() as usize / 8;
            for lane in set_bits(lanes & target.all_lanes()) {
                words[lane][bytes.clone()].copy_from_slice(&word_of_lane(lane)[bytes.clone()]);
            }
        }
        if words.as_flattened().iter().all(|cell| cell.is_known()) {
            self.renew_numbers(registers, register);
            self.vectors[register] = Vector::Known;
        }
    }

    /// The mask of a test for NaNs is followed only while it stays where the test put it.
    fn scalar(&self, registers: &Registers, register: usize) -> Word<Cell> {
        match self.scalars[register] {
            Some(word) if word[0].term().is(Kind::NanTest) => [self.nan_tests.as_lost(word[0]); 4],
            Some(word) => word,
            None => Numbers.scalar(registers, register).map(Cell::known),
        }
    }

    fn set_scalar(&mut self, registers: &mut Registers, register: usize, word: Word<Cell>) {
        Numbers.set_scalar(registers, register, word.map(Cell::number));
        self.scalars[register] = Cell::bits(&word).is_none().then_some(word);
    }

    #[inline]
    fn need(
        &self,
        registers: &mut Registers,
        span: Span,
        lanes: u64,
        at: Place,
    ) -> Result<(), Stop> {
        if self.is_known(span) {
            return Ok(());
        }
        let check = |word: Word<Cell>| match word.into_iter().find(|cell| !cell.is_known()) {
            Some(cell) => Err(steered_by(cell, at)),
            None => Ok(()),
        };
        if let Register::Scalar(first) = span.first {
            return (first..first + span.count)
                .try_for_each(|it| check(self.scalar(registers, it)));
        }
        for register in span.vectors() {
            set_bits(lanes).try_for_each(|lane| check(self.vector(registers, register, lane)))?;
            self.renew_numbers(registers, register);
        }
        Ok(())
    }

    #[inline]
    fn need_scc(&self, at: Place) -> Result<(), Stop> {
        self.scc.map_or(Ok(()), |cell| Err(steered_by(cell, at)))
    }

    fn combine(&self, opcode: &Opcode, sources: [&[Cell]; 2], at: Place) -> Number<Cell> {
        let operands =
            sources.map(|cells| from_fn(|byte| cells.get(byte).copied().unwrap_or(Cell::ZERO)));
        let number =
            opcode.of_two(operands.map(|cells| u64::from_le_bytes(cells.map(Cell::number))));
        if sources.iter().all(|cells| Cell::bits(cells).is_some()) {
            return known(number);
        }
        let lane = Lane { algebra: self.algebra, opcode, operands: &operands, number };
        let result = opcode.rule.and_then(|rule| rule.apply(&lane, &mut Wirings::default()));
        let mut result = result.unwrap_or_else(|| [lane.lost(); 8]);
        if self.algebra.trace.is_some() {
            self.algebra.recover(&mut result, &lane, at);
        }
        result.map(|cell| cell.met_at(at))
    }

    #[inline]
    fn carry(&self, request: &Request, data: &mut Data<Cell>) {
        if self.algebra.trace.is_some() {
            self.algebra.trace_move(request, data);
        }
    }

    #[inline]
    fn calculate(
        &mut self,
        op: &Op,
        registers: &mut Registers,
        workspace: &mut Workspace,
        at: Place,
    ) -> Result<(), Stop> {
        match op {
            Op::Matrix(multiply) => self.multiply(multiply, registers, at),
            _ => self.arithmetic(op, registers, workspace, at),
        }
        Ok(())
    }
}
