//! One wave, run from barrier to barrier.

mod old_values;
mod pending;
mod registers;
mod shadow;
mod suspects;

use pending::{Operation, Touched};
pub(crate) use pending::{Pending, Queue};
#[cfg(test)]
pub(crate) use registers::Scalars;
pub(crate) use registers::{Lanes, Registers, UNWRITTEN};
pub(crate) use shadow::{Numbers, Shadow};
use suspects::Suspects;

use old_values::OldValues;

use crate::budget::Budget;
use crate::byte::Byte;
use crate::cost::Traffic;
use crate::execute::{self, Workspace};
use crate::instruction::{
    Calculation, Condition, EXEC, Indexing, Instruction, M0, Op, Register, Span,
};
use crate::memory::{Memory, Progress};
use crate::{Access, Action, Fault, FaultKind, Place, Stop, Unmodelled};

pub(crate) struct Wave<S> {
    pub index: usize,
    pub registers: Registers,
    pub shadow: S,
    pub pending: Pending,
    pub suspects: Suspects,
    pub old_values: OldValues,
    /// Whether a load has marked any byte as doubted.
    pub has_doubted_bytes: bool,
    /// Of the instruction that it is at, or stopped at.
    pub place: Place,
    next: usize,
    /// The mode of `s_set_gpr_idx_on`.
    indexing: Option<Indexing>,
    /// Its signal to the barrier that has yet to open.
    pub signal: Option<Progress>,
    pub has_ended: bool,
}

/// What the waves of a workgroup share.
pub(crate) struct Context<'a, 'call, B> {
    pub code: &'a [Instruction],
    pub memory: Memory<'a, 'call, B>,
    pub workspace: &'a mut Workspace,
    pub budget: &'a mut Budget<'call>,
    /// Where loads are recorded, if they are.
    pub traffic: Option<&'a mut Traffic>,
}

impl<S: Shadow> Wave<S> {
    pub(crate) fn new(index: usize, registers: Registers, shadow: S) -> Self {
        Self {
            index,
            pending: Pending::new(registers.target.family),
            registers,
            shadow,
            old_values: OldValues::default(),
            suspects: Suspects::default(),
            has_doubted_bytes: false,
            place: Place(0),
            next: 0,
            indexing: None,
            signal: None,
            has_ended: false,
        }
    }

    /// Until it waits at a barrier, or ends.
    pub(crate) fn run(&mut self, context: &mut Context<'_, '_, S::Byte>) -> Result<(), Stop> {
        while !self.has_ended {
            let Some(instruction) = context.code.get(self.next) else {
                return Err(Stop::Unmodelled(Unmodelled("what follows the kernel's code".into())));
            };
            self.place = Place(self.next);
            self.next += 1;
            if !context.budget.take_step()? {
                let message =
                    format!("has not ended after {} instructions", context.budget.steps());
                return Err(self.fail(FaultKind::StepLimit, &message, &mut context.memory));
            }

            self.step(instruction, context)?;
            let exec = self.registers.mask_span(EXEC);
            self.shadow.need(&mut self.registers, exec, 0, self.place)?;
            if context.memory.is_full() {
                return Err(Stop::OutOfMemory);
            }
            if matches!(instruction.op, Op::Barrier { waits: true, .. }) {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    fn step(
        &mut self,
        instruction: &Instruction,
        context: &mut Context<'_, '_, S::Byte>,
    ) -> Result<(), Stop> {
        let memory = &mut context.memory;
        if !self.old_values.is_empty()
            && self.old_values.pass(instruction, self.place, self.registers.exec())
        {
            memory.note_use_of_old_value();
        }
        match &instruction.op {
            Op::Nothing => {}
            Op::Vector(calculations) => match self.indexing {
                Some(indexing) => self.move_indexed(calculations, indexing, context)?,
                None => self.calculate(instruction, None, context)?,
            },
            Op::IndexedMove(calculation, indexing) => {
                self.move_indexed(std::slice::from_ref(calculation), *indexing, context)?
            }
            Op::SetIndexing(mode) => {
                self.check_waits(instruction, None, memory);
                self.indexing = mode.map(|(_, indexing)| indexing);
                if let Some((index, _)) = mode {
                    self.shadow.need_source(&mut self.registers, index, self.place)?;
                    let word = [self.registers.uniform(index) as u8, 0, 0, 0].map(Byte::known);
                    self.shadow.set_scalar(&mut self.registers, M0, word);
                }
            }
            Op::Scalar(_) | Op::SaveExec { .. } => self.calculate(instruction, None, context)?,
            Op::Matrix(multiply) => {
                context.budget.counts.matrix_instructions += 1;
                context.budget.counts.multiplications += multiply.multiplications();
                self.calculate(instruction, None, context)?;
            }
            Op::CrossLane(op) => {
                self.calculate(instruction, op.is_queued().then_some(Queue::Workgroup), context)?
            }
            Op::Transfer(transfer) => {
                let traffic = context.traffic.as_deref_mut();
                self.transfer(instruction, transfer, memory, traffic)?
            }
            Op::ScalarLoad(load) => self.load_scalars(instruction, load, memory)?,
            Op::Occupy(queue) => self.start(*queue, None, &[], 0),
            Op::Wait(counts) => {
                context.budget.counts.waits += 1;
                counts.iter().for_each(|(queue, left)| self.pending.wait(*queue, *left))
            }
            Op::Branch { condition, target } => {
                self.check_waits(instruction, None, memory);
                if let Some(fault) = self.suspects.fault_in_branch(instruction, *condition) {
                    memory.faults.add_shared(fault);
                }
                if self.holds(*condition)? {
                    self.next = *target;
                }
            }
            Op::Barrier { signals, waits } => {
                context.budget.counts.barriers += u64::from(*waits);
                self.arrive(*signals, memory)?
            }
            Op::SetDenormalMode(mode) => self.registers.denormal_mode = *mode,
            Op::End => self.has_ended = true,
            Op::Unmodelled(what) => return Err(Stop::Unmodelled(what.clone())),
        }
        Ok(())
    }

    /// An instruction that uses only registers. With a `queue`, its result must be waited for.
    #[inline]
    fn calculate(
        &mut self,
        instruction: &Instruction,
        queue: Option<Queue>,
        context: &mut Context<'_, '_, S::Byte>,
    ) -> Result<(), Stop> {
        self.check_waits(instruction, queue, &mut context.memory);
        let mut outcome = Ok(());
        let mut execute = |registers: &mut _| {
            let (op, shadow) = (&instruction.op, &mut self.shadow);
            outcome = execute::in_registers(op, registers, shadow, context.workspace, self.place);
        };
        if self.suspects.is_empty() {
            execute(&mut self.registers);
        } else if let Some(fault) = self.suspects.run(instruction, &mut self.registers, execute) {
            context.memory.faults.add_shared(&fault);
        }
        if let Some(queue) = queue {
            self.start(queue, None, &instruction.writes, self.registers.exec());
        }
        outcome
    }

    fn move_indexed(
        &mut self,
        calculations: &[Calculation],
        indexing: Indexing,
        context: &mut Context<'_, '_, S::Byte>,
    ) -> Result<(), Stop> {
        let index = Span::whole(Register::Scalar(M0), 1);
        self.shadow.need(&mut self.registers, index, 0, self.place)?;
        let Some(plain) = execute::indexed::resolve(calculations, indexing, &self.registers) else {
            let what = Unmodelled("an indexed instruction that is no plain move".into());
            return Err(Stop::Unmodelled(what));
        };
        self.calculate(&plain, None, context)
    }

    /// Puts the current instruction in a queue. Its write of these lanes is pending with it.
    pub(crate) fn start(&mut self, queue: Queue, touch: Touched, writes: &[Span], lanes: u64) {
        let number = self.pending.next_number();
        let destination = writes.first().copied();
        let operation = Operation { place: self.place, number, touch, destination, lanes };
        self.pending.start(queue, operation);
    }

    fn holds(&mut self, condition: Condition) -> Result<bool, Stop> {
        Ok(match condition {
            Condition::Always => true,
            Condition::Scc(wanted) => {
                self.shadow.need_scc(self.place)?;
                self.registers.scalars.scc == wanted
            }
            Condition::AnyLane(mask, wanted) => {
                let span = self.registers.mask_span(mask);
                self.shadow.need(&mut self.registers, span, 0, self.place)?;
                (self.registers.mask(mask) != 0) == wanted
            }
        })
    }

    fn arrive(&mut self, signals: bool, memory: &mut Memory<'_, '_, S::Byte>) -> Result<(), Stop> {
        let message = match (signals, self.signal) {
            (true, Some(_)) => "signals a barrier twice, with no wait between",
            (false, None) => "waits at a barrier that it has not signalled, which never opens",
            (true, None) => {
                self.signal = Some(self.pending.progress());
                return Ok(());
            }
            (false, Some(_)) => return Ok(()),
        };
        Err(self.fail(FaultKind::BarrierMismatch, message, memory))
    }

    /// Reports any register of the instruction that a load is still to write. If the instruction is
    /// itself a load, `queue` is its queue.
    #[inline]
    pub(crate) fn check_waits(
        &self,
        instruction: &Instruction,
        queue: Option<Queue>,
        memory: &mut Memory<'_, '_, S::Byte>,
    ) {
        let mut spans = instruction.reads.iter().chain(&instruction.writes);
        if spans.any(|span| self.pending.is_busy(*span))
            && !memory.faults.has(FaultKind::MissingWait)
        {
            self.report_missing_wait(instruction, queue, memory);
        }
    }

    fn report_missing_wait(
        &self,
        instruction: &Instruction,
        queue: Option<Queue>,
        memory: &mut Memory<'_, '_, S::Byte>,
    ) {
        let lanes = if instruction.ignores_exec { u64::MAX } else { self.registers.exec() };
        let read =
            instruction.reads.iter().find_map(|span| self.pending.writer(*span, lanes, None));
        let written =
            || instruction.writes.iter().find_map(|span| self.pending.writer(*span, lanes, queue));
        let Some(load) = read.or_else(written) else { return };
        let verb = if read.is_some() { "uses" } else { "overwrites" };
        let at = self.access(memory);
        let action = load.touch.map_or(Action::Other, |(_, touch)| touch.into());
        memory.faults.add(Fault {
            kind: FaultKind::MissingWait,
            message: format!("{verb} a register that is still being loaded, with no wait between"),
            at,
            earlier: Some(Access { place: load.place, action, ..at }),
            location: None,
        });
    }

    pub(crate) fn access(&self, memory: &Memory<'_, '_, S::Byte>) -> Access {
        let (workgroup, wave) = (memory.workgroup, self.index as u32);
        Access { place: self.place, action: Action::Other, workgroup, wave }
    }

    fn fail(&self, kind: FaultKind, message: &str, memory: &mut Memory<'_, '_, S::Byte>) -> Stop {
        let (message, at) = (message.to_owned(), self.access(memory));
        memory.faults.add(Fault { kind, message, at, earlier: None, location: None });
        Stop::Fault
    }
}
