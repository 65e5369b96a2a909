//! One kernel of an assembly file, ready to run.

use crate::assembly::{Descriptor, Listing};
use crate::budget::Budget;
use crate::decode::decode;
use crate::execute::Workspace;
use crate::fault::Faults;
use crate::instruction::{Instruction, Op};
use crate::memory::{Global, Memory};
use crate::wave::{Context, Registers, Wave};
use crate::{Launch, Outcome, Stop, Unmodelled, Workgroup, abi, workgroup};

/// An instruction's position in its kernel. Two builds with the same instructions agree on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
        let code =
            Vec::from_iter(texts.map(|text| decode(text, descriptor.target, &listing.labels)));
        let spans = code.iter().flat_map(|it| it.reads.iter().chain(&it.writes));
        // The first three can hold the thread's id.
        let vector_registers = spans.map(|span| span.vectors().end).fold(3, usize::max);
        Ok(Self { descriptor, listing, code, vector_registers })
    }

    pub fn run(&self, launch: &Launch<'_>) -> Outcome {
        let (mut workgroups, mut faults) = (Vec::new(), Faults::default());
        let mut budget = Budget::new(launch);
        let stop = self.run_workgroups(launch, &mut budget, &mut faults, &mut workgroups).err();
        Outcome { workgroups, faults: faults.into_list(), stop, counts: budget.counts }
    }

    fn run_workgroups<'a>(
        &self,
        launch: &Launch<'a>,
        budget: &mut Budget<'a>,
        faults: &mut Faults,
        ended: &mut Vec<Workgroup>,
    ) -> Result<(), Stop> {
        let constants = abi::constants(&self.descriptor, launch).map_err(Stop::Unmodelled)?;
        let user_registers = abi::user_registers(&self.descriptor, &constants);
        let mut global = Global::new(launch.buffers, constants);
        let mut workspace = Workspace::default();
        for &id in launch.workgroups {
            budget.start_workgroup();
            let memory = Memory::new(id, &self.descriptor, &mut global, faults);
            let mut context =
                Context { code: &self.code, memory, workspace: &mut workspace, budget };
            workgroup::run(&mut self.waves(id, &user_registers), &mut context)?;
            ended.push(Workgroup {
                id,
                written: context.memory.finish(launch.workgroups.len() > 1),
            });
        }
        Ok(())
    }

    fn waves(&self, workgroup: [u32; 3], user_registers: &[u32]) -> Vec<Wave> {
        let Self { descriptor, vector_registers, .. } = self;
        let denormal_mode = descriptor.directive("float_denorm_mode_32");
        let wave = |index| {
            let mut registers = Registers::new(descriptor.target, *vector_registers, denormal_mode);
            abi::set_up_wave(&mut registers, descriptor, user_registers, workgroup, index);
            Wave::new(index, registers)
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
