//! Moves whose register is chosen at run time, by M0. They index a vector that is held in registers.

use crate::instruction::{
    Calculation, Destination, Indexing, Instruction, M0, Op, Origin, Register, SCALAR_REGISTERS,
};
use crate::wave::Registers;

/// The plain move that an instruction is with the index in M0, or `None` if it is no move.
pub(crate) fn resolve(
    calculations: &[Calculation],
    indexing: Indexing,
    registers: &Registers,
) -> Option<Instruction> {
    let [calculation] = calculations else { return None };
    let ([source], Some(destination)) = (&calculation.sources[..], calculation.destination) else {
        return None;
    };
    let is_plain = calculation.shuffle.is_none() && calculation.adjustment.is_none();
    if !is_plain || source.field.bits != destination.field.bits {
        return None;
    }
    let index = registers.scalars.words[M0] as usize;
    let last = |first: usize| first + index + source.field.bits.div_ceil(32) as usize;
    let shifted = |register| match register {
        Register::Scalar(first) if last(first) <= SCALAR_REGISTERS => {
            Some(Register::Scalar(first + index))
        }
        Register::Vector(first) if last(first) <= registers.vectors.len() => {
            Some(Register::Vector(first + index))
        }
        _ => None,
    };
    // Out of range, a source reads some other register and a destination is not written.
    let (mut source, mut reads) = (*source, Vec::new());
    if let Origin::Register(register) = &mut source.origin {
        *register = shifted(*register).filter(|_| indexing.source).unwrap_or(*register);
        reads.push(source.field.span(*register));
    }
    let register = if indexing.destination {
        shifted(destination.register)
    } else {
        Some(destination.register)
    };
    let destination = register.map(|register| Destination { register, ..destination });
    let writes = Vec::from_iter(destination.map(|it| it.field.span(it.register)));
    let moved = Calculation::new(calculation.opcode, vec![source], destination);
    let op = match register {
        Some(Register::Scalar(_)) => Op::Scalar(moved),
        _ => Op::Vector(vec![moved]),
    };
    Some(Instruction { op, reads, writes, ignores_exec: false })
}
