//! One kernel of an assembly file, ready to run.

use crate::assembly::{Descriptor, Listing};
use crate::budget::Budget;
use crate::cost::{Occupancy, Traffic};
use crate::decode::{decode, find_retried_atomics};
use crate::execute::Workspace;
use crate::fault::Faults;
use crate::instruction::{Addressing, Instruction, Op, Transfer};
use crate::memory::{Global, Memory};
use crate::symbolic::{Algebra, Cell, Symbols};
use crate::wave::{Context, Numbers, Registers, Shadow, Wave};
use crate::{FaultKind, Invocation, Outcome, Stop, Unmodelled, Workgroup, abi, workgroup};

/// An instruction's position in its kernel. Two builds with the same instructions agree on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(pub usize);

/// What a `.loc` directive says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLine<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

pub struct Kernel {
    descriptor: Descriptor,
    listing: Listing,
    code: Vec<Instruction>,
    /// One more than the highest that the code names.
    vector_registers: usize,
}

impl Kernel {
    /// An instruction that is not modelled is no error here. It stops the run that reaches it.
    pub fn read(assembly: &str, name: &str) -> Result<Self, Unmodelled> {
        let listing = Listing::read(assembly, name)?;
        let descriptor = Descriptor::read(assembly, name)?;
        let texts = listing.instructions.iter();
        let mut code =
            Vec::from_iter(texts.map(|text| decode(text, descriptor.target, &listing.labels)));
        for (instruction, bounds) in code.iter_mut().zip(&listing.bounds) {
            if let Op::Transfer(transfer) = &mut instruction.op {
                transfer.confine_to(bounds);
            }
        }
        find_retried_atomics(&mut code, &listing.instructions);
        let spans = code.iter().flat_map(|it| it.reads.iter().chain(&it.writes));
        // The first three can hold the thread's id.
        let vector_registers = spans.map(|span| span.vectors().end).fold(3, usize::max);
        Ok(Self { descriptor, listing, code, vector_registers })
    }

    pub fn run(&self, invocation: &Invocation<'_>) -> Outcome {
        self.run_with(invocation, &|_| Numbers, None)
    }

    /// Runs it on buffers of symbols, from [`Algebra::buffer`]. What it stores then says what each
    /// result is made of.
    pub fn run_on_symbols(
        &self,
        invocation: &Invocation<'_, Cell>,
        algebra: &Algebra,
    ) -> Outcome<Cell> {
        self.run_with(invocation, &|registers| Symbols::new(registers, algebra), None)
    }

    /// Likewise, and it keeps a record of the loads, which takes longer.
    pub fn run_recording(&self, invocation: &Invocation<'_>) -> (Outcome, Traffic) {
        let mut traffic = Traffic::new(&self.descriptor);
        (self.run_with(invocation, &|_| Numbers, Some(&mut traffic)), traffic)
    }

    /// Text that is the same for two kernels only if they run alike. Processors of one family can share it.
    pub fn identity(&self) -> String {
        let mut labels =
            Vec::from_iter(self.listing.labels.iter().map(|(name, at)| format!("{name} {at}")));
        labels.sort_unstable();
        let Listing { instructions, bounds, has_unknown_bounds, .. } = &self.listing;
        let bounds = format!("{bounds:?} {has_unknown_bounds}");
        [self.descriptor.identity(), labels.join("\n"), instructions.join("\n"), bounds]
            .join("\n\n")
    }

    /// Whether an access could stray into another allocation of workgroup memory, and not be seen.
    pub fn has_unknown_bounds(&self) -> bool {
        self.listing.has_unknown_bounds
    }

    /// Text that is the same for two kernels only if their loads are counted by the same rules.
    pub fn cost_rules(&self) -> String {
        let traffic = Traffic::new(&self.descriptor);
        format!("{:?} {:?}", traffic.banks, traffic.line_bytes)
    }

    pub fn has_matrix_code(&self) -> bool {
        self.code.iter().any(|instruction| matches!(instruction.op, Op::Matrix(_)))
    }

    pub fn has_global_atomics(&self) -> bool {
        self.code.iter().any(|instruction| {
            matches!(&instruction.op, Op::Transfer(Transfer { atomic: Some(_), addressing, .. })
                if !matches!(addressing, Addressing::Workgroup { .. }))
        })
    }

    /// `None` where the rule is not known.
    pub fn occupancy(&self) -> Option<Occupancy> {
        Occupancy::of(&self.descriptor)
    }

    fn run_with<S: Shadow>(
        &self,
        invocation: &Invocation<'_, S::Byte>,
        shadow_of: &dyn Fn(&Registers) -> S,
        traffic: Option<&mut Traffic>,
    ) -> Outcome<S::Byte> {
        let constants = abi::constants(&self.descriptor, invocation);
        let mut global = match constants.and_then(|it| Global::new(invocation.buffers, it)) {
            Ok(global) => global,
            Err(what) => {
                return Outcome { stop: Some(Stop::Unmodelled(what)), ..Outcome::default() };
            }
        };
        let mut faults = Faults::default();
        let mut outcome = self.run_once(invocation, shadow_of, &mut global, &mut faults, traffic);
        // A second run tells whether anything depends on the reads that raced with a write.
        if !global.contests.is_empty()
            && !matches!(outcome.stop, Some(Stop::Asked | Stop::OutOfMemory))
        {
            global.start_again();
            outcome.stop =
                self.run_once(invocation, shadow_of, &mut global, &mut faults, None).stop;
        }
        // A wave that waits for another's atomic never ends here, and the accesses that it orders seem to race.
        let atomics = &global.atomics;
        let order_matters = atomics.order_matters();
        let may_have_waited = atomics.gave_old_values && faults.drop(FaultKind::StepLimit);
        if order_matters && atomics.gave_old_values {
            faults.drop(FaultKind::Race);
        }
        if (may_have_waited || order_matters) && matches!(outcome.stop, None | Some(Stop::Fault)) {
            let what = "each order of its atomics, which matters where their old values are used or they differ in kind";
            outcome.stop = Some(Stop::Unmodelled(Unmodelled(what.into())));
        }
        Outcome { faults: faults.into_list(), ..outcome }
    }

    fn run_once<'a, S: Shadow>(
        &self,
        invocation: &'a Invocation<'a, S::Byte>,
        shadow_of: &dyn Fn(&Registers) -> S,
        global: &mut Global<'a, S::Byte>,
        faults: &mut Faults,
        mut traffic: Option<&mut Traffic>,
    ) -> Outcome<S::Byte> {
        let user_registers = abi::user_registers(&self.descriptor, &global.constants);
        let mut budget = Budget::new(invocation.limits, invocation.should_stop);
        let mut workspace = Workspace::default();
        let mut outcome = Outcome::default();
        for &id in invocation.workgroups {
            budget.start_workgroup();
            let memory = Memory::new(id, &self.descriptor, global, faults);
            let mut context = Context {
                code: &self.code,
                memory,
                workspace: &mut workspace,
                budget: &mut budget,
                traffic: traffic.as_deref_mut(),
            };
            let mut waves = self.waves(id, &user_registers, shadow_of);
            outcome.stop = workgroup::run(&mut waves, &mut context).err();
            if outcome.stop.is_some() {
                break;
            }
            let written = context.memory.finish(invocation.workgroups.len() > 1);
            outcome.workgroups.push(Workgroup { id, written });
        }
        global.atomics.settle(&mut outcome.workgroups);
        Outcome { counts: budget.counts, has_shared_results: global.atomics.are_shared, ..outcome }
    }

    fn waves<S: Shadow>(
        &self,
        workgroup: [u32; 3],
        user_registers: &[u32],
        shadow_of: &dyn Fn(&Registers) -> S,
    ) -> Vec<Wave<S>> {
        let Self { descriptor, vector_registers, .. } = self;
        let wave = |index| {
            let mut registers = Registers::new(descriptor, *vector_registers);
            abi::set_up_wave(&mut registers, descriptor, user_registers, workgroup, index);
            let shadow = shadow_of(&registers);
            Wave::new(index, registers, shadow)
        };
        (0..descriptor.threads().div_ceil(descriptor.target.lanes)).map(wave).collect()
    }

    /// Each instruction as the assembly has it, without its comment. A [`Place`] indexes this.
    pub fn instructions(&self) -> &[String] {
        &self.listing.instructions
    }

    /// The `.loc` that is in force at an instruction, unless its line is 0.
    pub fn source_line(&self, place: Place) -> Option<SourceLine<'_>> {
        self.listing.source_line(place)
    }

    /// Each instruction that would stop a run, whether or not one reaches it.
    pub fn unmodelled(&self) -> impl Iterator<Item = (Place, &Unmodelled)> {
        self.code.iter().enumerate().filter_map(|(index, instruction)| match &instruction.op {
            Op::Unmodelled(what) => Some((Place(index), what)),
            _ => None,
        })
    }
}
