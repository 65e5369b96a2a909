//! What a wave knows of its registers besides their numbers. Code that moves bytes is written once
//! against this, and so serves a run on numbers and a run on symbols.

use super::registers::{Registers, blend};
use crate::byte::{Byte, Word};
use crate::execute::Workspace;
use crate::instruction::{Op, Origin, Source, Span};
use crate::memory::{Data, Number, Request};
use crate::opcodes::Opcode;
use crate::{Place, Stop};

pub(crate) trait Shadow {
    type Byte: Byte;

    fn vector(&self, registers: &Registers, register: usize, lane: usize) -> Word<Self::Byte>;

    /// Sets these bits, which are whole bytes, of these lanes.
    fn set_vector(
        &mut self,
        registers: &mut Registers,
        register: usize,
        lanes: u64,
        bits: u32,
        word_of_lane: impl Fn(usize) -> Word<Self::Byte>,
    );

    fn scalar(&self, registers: &Registers, register: usize) -> Word<Self::Byte>;

    fn set_scalar(&mut self, registers: &mut Registers, register: usize, word: Word<Self::Byte>);

    /// The instruction at a place steers by these registers, so their numbers must be right. It
    /// fails if they depend on data.
    fn need(
        &self,
        registers: &mut Registers,
        span: Span,
        lanes: u64,
        at: Place,
    ) -> Result<(), Stop>;

    fn need_scc(&self, at: Place) -> Result<(), Stop>;

    /// Sees the bytes that a load has read, or that a store is about to write.
    #[inline]
    fn carry(&self, _: &Request, _: &mut Data<Self::Byte>) {}

    /// Runs arithmetic or a matrix instruction.
    fn calculate(
        &mut self,
        op: &Op,
        registers: &mut Registers,
        workspace: &mut Workspace,
        at: Place,
    ) -> Result<(), Stop>;

    /// What an opcode of two sources gives for one lane's bytes, which are in no register.
    fn combine(
        &self,
        opcode: &Opcode,
        sources: [&[Self::Byte]; 2],
        at: Place,
    ) -> Number<Self::Byte>;

    /// Like `need`, for a source that is the same in every lane.
    #[inline]
    fn need_source(
        &self,
        registers: &mut Registers,
        source: &Source,
        at: Place,
    ) -> Result<(), Stop> {
        match source.origin {
            Origin::Register(first) => self.need(registers, source.field.span(first), 1, at),
            Origin::Mask(first) => self.need(registers, registers.mask_span(first), 0, at),
            Origin::Scc => self.need_scc(at),
            Origin::Constant(_) | Origin::LaneId => Ok(()),
        }
    }
}

/// That of a run in which each byte is a number.
pub(crate) struct Numbers;

impl Shadow for Numbers {
    type Byte = u8;

    #[inline]
    fn vector(&self, registers: &Registers, register: usize, lane: usize) -> Word<u8> {
        registers.vectors[register][lane].to_le_bytes()
    }

    #[inline]
    fn set_vector(
        &mut self,
        registers: &mut Registers,
        register: usize,
        lanes: u64,
        bits: u32,
        word_of_lane: impl Fn(usize) -> Word<u8>,
    ) {
        let words = std::array::from_fn(|lane| u32::from_le_bytes(word_of_lane(lane)));
        blend(&mut registers.vectors[register], &words, lanes, bits);
    }

    #[inline]
    fn scalar(&self, registers: &Registers, register: usize) -> Word<u8> {
        registers.scalars.words[register].to_le_bytes()
    }

    #[inline]
    fn set_scalar(&mut self, registers: &mut Registers, register: usize, word: Word<u8>) {
        registers.scalars.words[register] = u32::from_le_bytes(word);
    }

    #[inline]
    fn need(&self, _: &mut Registers, _: Span, _: u64, _: Place) -> Result<(), Stop> {
        Ok(())
    }

    #[inline]
    fn need_scc(&self, _: Place) -> Result<(), Stop> {
        Ok(())
    }

    fn combine(&self, opcode: &Opcode, sources: [&[u8]; 2], _: Place) -> Number<u8> {
        let number =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
        opcode.of_two(sources.map(number)).to_le_bytes()
    }

    #[inline]
    fn calculate(
        &mut self,
        op: &Op,
        registers: &mut Registers,
        workspace: &mut Workspace,
        _: Place,
    ) -> Result<(), Stop> {
        workspace.on_numbers(op, registers);
        Ok(())
    }
}
