//! From an instruction's text to the form in which it is run.

mod arithmetic;
mod atomic;
mod control;
mod cross_lane;
mod indexed;
mod matrix;
mod operand;
mod packed;
mod retry;
mod transfer;

use std::collections::HashMap;

pub(crate) use retry::find_retried_atomics;

use crate::Unmodelled;
use crate::assembly::Statement;
use crate::instruction::{Instruction, Op, Span};
use crate::target::Target;

type Decoded<T> = Result<T, Unmodelled>;

/// These name an encoding. The operands and modifiers say all that it means.
const ENCODINGS: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];

struct Decoder<'a> {
    target: Target,
    labels: &'a HashMap<String, usize>,
    statement: Statement<'a>,
    reads: Vec<Span>,
    writes: Vec<Span>,
    ignores_exec: bool,
}

pub(crate) fn decode(text: &str, target: Target, labels: &HashMap<String, usize>) -> Instruction {
    let (first, second) = text.split_once("::").map_or((text, None), |(x, y)| (x, Some(y)));
    let statement = Statement::read(first);
    let mut decoder =
        Decoder { target, labels, statement, reads: vec![], writes: vec![], ignores_exec: false };
    let op = match second {
        Some(second) => decoder.dual(Statement::read(second)),
        None => decoder.single(),
    };
    let Decoder { statement, reads, writes, ignores_exec, .. } = decoder;
    match op.and_then(|op| statement.finish().map(|()| op)) {
        Ok(op) => Instruction { op, reads, writes, ignores_exec },
        Err(what) => {
            Instruction { op: Op::Unmodelled(what), reads: vec![], writes: vec![], ignores_exec }
        }
    }
}

impl<'a> Decoder<'a> {
    /// Each part of the decoder gives `None` for a mnemonic that is not its own.
    fn single(&mut self) -> Decoded<Op> {
        let mnemonic = self.statement.mnemonic;
        let name = ENCODINGS.iter().find_map(|it| mnemonic.strip_suffix(it)).unwrap_or(mnemonic);
        for part in [
            Self::control,
            Self::transfer,
            Self::paired_transfer,
            Self::atomic,
            Self::matrix,
            Self::cross_lane,
            Self::packed,
            Self::indexed,
        ] {
            if let Some(op) = part(self, name)? {
                return Ok(op);
            }
        }
        self.arithmetic(name)
    }

    /// VOPD: `v_dual_x ... :: v_dual_y ...`.
    fn dual(&mut self, second: Statement<'a>) -> Decoded<Op> {
        let x = self.half_of_dual()?;
        self.statement.finish()?;
        self.statement = second;
        Ok(Op::Vector(vec![x, self.half_of_dual()?]))
    }
}
