//! What instructions do to registers and memory.

mod address;
mod calculate;
mod cross_lane;
pub(crate) mod indexed;
mod transfer;

use crate::instruction::Op;
use crate::matrix;
use crate::wave::Registers;

/// Room for values on their way between registers.
#[derive(Default)]
pub(crate) struct Workspace {
    arithmetic: calculate::Workspace,
    matrix: matrix::Workspace,
}

/// Runs an op that uses only registers.
#[inline]
pub(crate) fn in_registers(op: &Op, registers: &mut Registers, workspace: &mut Workspace) {
    match op {
        Op::Scalar(calculation) => workspace.arithmetic.scalar(calculation, registers),
        Op::SaveExec { calculation, saved } => {
            let exec = registers.pair(crate::instruction::EXEC);
            workspace.arithmetic.scalar(calculation, registers);
            registers.write(saved, &[exec; 64], 0);
        }
        Op::Vector(calculations) => workspace.arithmetic.vector(calculations, registers),
        Op::CrossLane(op) => cross_lane::run(op, registers),
        Op::Matrix(multiply) => multiply.run(registers, &mut workspace.matrix),
        _ => unreachable!("the wave runs every other op itself"),
    }
}
