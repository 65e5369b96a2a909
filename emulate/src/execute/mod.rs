//! What instructions do to registers and memory.

mod address;
mod atomic;
mod calculate;
mod cross_lane;
pub(crate) mod indexed;
mod transfer;

use crate::instruction::{EXEC, Op};
use crate::wave::{Registers, Shadow};
use crate::{Place, Stop, matrix};

/// Room for values on their way between registers.
#[derive(Default)]
pub(crate) struct Workspace {
    pub arithmetic: calculate::Workspace,
    matrix: matrix::Workspace,
}

/// Runs an op that uses only registers.
#[inline]
pub(crate) fn in_registers(
    op: &Op,
    registers: &mut Registers,
    shadow: &mut impl Shadow,
    workspace: &mut Workspace,
    at: Place,
) -> Result<(), Stop> {
    match op {
        Op::CrossLane(op) => cross_lane::run(op, registers, shadow, at),
        _ => shadow.calculate(op, registers, workspace, at),
    }
}

impl Workspace {
    /// Runs arithmetic or a matrix instruction, on the registers' numbers.
    #[inline]
    pub(crate) fn on_numbers(&mut self, op: &Op, registers: &mut Registers) {
        match op {
            Op::Scalar(calculation) => self.arithmetic.scalar(calculation, registers),
            Op::SaveExec { calculation, saved } => {
                let exec = registers.pair(EXEC);
                self.arithmetic.scalar(calculation, registers);
                registers.write(saved, &[exec; 64], 0);
            }
            Op::Vector(calculations) => self.arithmetic.vector(calculations, registers),
            Op::Matrix(multiply) => multiply.run(registers, &mut self.matrix),
            _ => unreachable!("every other op only moves bytes, or none"),
        }
    }
}
