//! One wave: its lanes run each instruction together.
//!
//! Lanes that branch apart wait at their blocks, and the block that comes first in the text runs
//! next. MLIR lays out `if` and `for` in order, so they meet again where the construct ends.

use crate::Result;
use crate::memory::{Memory, Thread, offset};
use crate::number::bits_of;
use crate::program::{Edge, Instruction, Program, Register};
use crate::workgroup::Launch;

pub(crate) struct Registers {
    values: Vec<u64>,
    pub lanes: usize,
}

impl Registers {
    #[inline]
    pub(crate) fn get(&self, row: usize, lane: usize) -> u64 {
        self.values[row * self.lanes + lane]
    }

    #[inline]
    pub(crate) fn set(&mut self, row: usize, lane: usize, value: u64) {
        self.values[row * self.lanes + lane] = value;
    }

    pub(crate) fn row(&self, row: usize) -> &[u64] {
        &self.values[row * self.lanes..][..self.lanes]
    }

    fn write_bytes(&mut self, register: Register, lane: usize, bytes: &[u8]) {
        for (row, element) in (register.row..).zip(bytes.chunks(register.number.bytes())) {
            self.set(row, lane, bits_of(element) & register.number.mask());
        }
    }

    fn read_bytes(&self, register: Register, lane: usize, bytes: &mut Vec<u8>) {
        bytes.clear();
        (0..register.len).for_each(|i| {
            bytes.extend(&self.get(register.row + i, lane).to_le_bytes()[..register.number.bytes()])
        });
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    Barrier,
    Finished,
    OutOfSteps,
}

pub(crate) struct Wave {
    index: usize,
    registers: Registers,
    /// For each lane that is neither running nor finished, the block at which it waits.
    waiting: Vec<Option<usize>>,
    active: Vec<usize>,
    block: usize,
    next: usize,
    /// Between the two halves of a split barrier.
    signalled: bool,
    bytes: Vec<u8>,
}

impl Wave {
    pub(crate) fn new(
        program: &Program,
        launch: &Launch<'_>,
        index: usize,
        threads: usize,
    ) -> Self {
        let lanes = program.lanes;
        let mut values = vec![0; program.rows * lanes];
        let arguments = program.blocks[0]
            .arguments
            .iter()
            .zip(launch.arguments)
            .map(|(register, value)| (register.row, *value));
        arguments
            .chain(program.constants.iter().copied())
            .for_each(|(row, value)| values[row * lanes..][..lanes].fill(value));
        Self {
            index,
            registers: Registers { values, lanes },
            waiting: vec![None; lanes],
            active: (0..lanes.min(threads - index * lanes)).collect(),
            block: 0,
            next: 0,
            signalled: false,
            bytes: Vec::new(),
        }
    }

    /// Runs up to the next barrier, and takes what it ran from `steps`.
    pub(crate) fn run(
        &mut self,
        program: &Program,
        launch: &Launch<'_>,
        memory: &mut Memory<'_>,
        steps: &mut u64,
    ) -> Result<Stop> {
        while *steps > 0 {
            let Some(instruction) = program.blocks[self.block]
                .instructions
                .get(self.next)
                .filter(|_| !self.active.is_empty())
            else {
                let Some(block) = self.waiting.iter().flatten().min().copied() else {
                    return Ok(Stop::Finished);
                };
                self.active = (0..program.lanes)
                    .filter(|lane| self.waiting[*lane].take_if(|at| *at == block).is_some())
                    .collect();
                (self.block, self.next) = (block, 0);
                continue;
            };
            (self.next, *steps) = (self.next + 1, *steps - 1);
            match instruction {
                Instruction::Signal => self.signalled = true,
                Instruction::Barrier => {
                    self.signalled = false;
                    return Ok(Stop::Barrier);
                }
                Instruction::Load { .. } | Instruction::Store { .. } if self.signalled => {
                    return Err("an access between the two halves of a split barrier".into());
                }
                Instruction::Jump(edge) => self.leave(program, |_, _| Some(edge)),
                Instruction::Branch { condition, edges } => {
                    self.leave(program, |registers, lane| {
                        Some(&edges[usize::from(registers.get(condition.row, lane) == 0)])
                    });
                }
                Instruction::Return => self.leave(program, |_, _| None),
                Instruction::Unmodelled(what) => return Err(what.clone()),
                other => self.compute(other, program, launch, memory),
            }
        }
        Ok(Stop::OutOfSteps)
    }

    /// Sends each active lane along an edge, or with `None` ends it.
    fn leave<'e>(
        &mut self,
        program: &Program,
        choose: impl Fn(&Registers, usize) -> Option<&'e Edge>,
    ) {
        let rows = |registers: &'_ [Register]| {
            registers.iter().flat_map(|r| r.row..r.row + r.len).collect::<Vec<_>>()
        };
        let mut plan: Option<(&Edge, Vec<usize>, Vec<usize>)> = None;
        let mut passed = Vec::new();
        for lane in std::mem::take(&mut self.active) {
            let Some(edge) = choose(&self.registers, lane) else { continue };
            plan.take_if(|(known, ..)| !std::ptr::eq(*known, edge));
            let (_, from, to) = plan.get_or_insert_with(|| {
                (edge, rows(&edge.arguments), rows(&program.blocks[edge.block].arguments))
            });
            // All are read before any is written: a loop may pass its arguments on in another order.
            passed.extend(from.iter().map(|row| self.registers.get(*row, lane)));
            to.iter()
                .zip(passed.drain(..))
                .for_each(|(row, value)| self.registers.set(*row, lane, value));
            self.waiting[lane] = Some(edge.block);
        }
    }

    /// Sets each element of `out`, in each active lane.
    #[inline]
    fn fill(&mut self, out: Register, mut value: impl FnMut(&Registers, usize, usize) -> u64) {
        for i in 0..out.len {
            for lane in &self.active {
                let value = value(&self.registers, i, *lane) & out.number.mask();
                self.registers.set(out.row + i, *lane, value);
            }
        }
    }

    fn compute(
        &mut self,
        instruction: &Instruction,
        program: &Program,
        launch: &Launch<'_>,
        memory: &mut Memory<'_>,
    ) {
        let (wave, first) = (self.index, self.active[0]);
        let thread = |lane| Thread { wave, index: wave * program.lanes + lane };
        match *instruction {
            Instruction::Map { out, operation, ref inputs } => {
                let [a, b, c] = [0, 1, 2].map(|i| inputs[i.min(inputs.len() - 1)]);
                self.fill(out, |r, i, lane| {
                    operation(
                        a.number,
                        out.number,
                        [a, b, c].map(|input| r.get(input.row + i.min(input.len - 1), lane)),
                    )
                });
            }
            Instruction::Gather { out, ref rows } => {
                self.fill(out, |r, i, lane| r.get(rows[i], lane))
            }
            Instruction::Extract { out, vector, index } => {
                self.fill(out, |r, _, lane| {
                    r.get(vector.row + r.get(index.row, lane) as usize % vector.len, lane)
                });
            }
            Instruction::Insert { out, vector, value, index } => {
                self.fill(out, |r, i, lane| {
                    r.get(
                        if r.get(index.row, lane) == i as u64 { value.row } else { vector.row + i },
                        lane,
                    )
                });
            }
            Instruction::Address { out, base, offset: constant, ref indices } => {
                self.fill(out, |r, _, lane| {
                    let steps = indices.iter().map(|(index, stride)| {
                        index.number.signed(r.get(index.row, lane)).wrapping_mul(*stride)
                    });
                    offset(r.get(base.row, lane), steps.fold(constant, i64::wrapping_add))
                })
            }
            Instruction::Resource { out, base, bytes } => {
                self.fill(out, |r, _, lane| {
                    memory.resource(r.get(base.row, lane), r.get(bytes.row, lane))
                });
            }
            Instruction::ThreadId { out, axis } => {
                let below: u64 = program.threads[..axis].iter().product();
                self.fill(out, |_, _, lane| {
                    thread(lane).index as u64 / below % program.threads[axis]
                });
            }
            Instruction::WorkgroupId { out, axis } => self.fill(out, |_, _, _| launch.id[axis]),
            Instruction::WorkgroupCount { out, axis } => {
                self.fill(out, |r, _, lane| launch.grid[r.get(axis.row, lane) as usize % 3])
            }
            Instruction::FirstLane { out, input } => {
                self.fill(out, |r, i, _| r.get(input.row + i, first))
            }
            Instruction::Multiply { out, matrix, inputs } => {
                matrix.multiply(&mut self.registers, out, inputs)
            }
            Instruction::Bitcast { out, input } => {
                for lane in &self.active {
                    self.registers.read_bytes(input, *lane, &mut self.bytes);
                    self.registers.write_bytes(out, *lane, &self.bytes);
                }
            }
            Instruction::Load { out, address } => {
                self.bytes.resize(out.len * out.number.bytes(), 0);
                for lane in &self.active {
                    memory.access(
                        thread(*lane),
                        self.registers.get(address.row, *lane),
                        &mut self.bytes,
                        false,
                    );
                    self.registers.write_bytes(out, *lane, &self.bytes);
                }
            }
            Instruction::Store { value, address } => {
                for lane in &self.active {
                    self.registers.read_bytes(value, *lane, &mut self.bytes);
                    memory.access(
                        thread(*lane),
                        self.registers.get(address.row, *lane),
                        &mut self.bytes,
                        true,
                    );
                }
            }
            Instruction::Signal
            | Instruction::Barrier
            | Instruction::Jump(_)
            | Instruction::Branch { .. }
            | Instruction::Unmodelled(_)
            | Instruction::Return => {}
        }
    }
}
