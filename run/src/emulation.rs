//! Running some of a case's workgroups, within the limits of steps, time and memory.

use crate::grid::{count, workgroup_id};
use crate::kernel_facts::KernelFacts;
use crate::limits;
use crate::parts::{MOST_ELEMENTS, Output, Part, Writes, check_input};
use crate::region::Region;
use crate::sample::{self, Sample};
use crate::tensor::Tensor;
use crate::verdict::Verdict;
use std::time::{Duration, Instant};
use ukembed_emulate::cost::Traffic;
use ukembed_emulate::{
    Algebra, Buffer, Cell, Counts, Invocation, Kernel, Limits, Outcome, SymbolBuffer, Unmodelled,
};
use ukembed_probes::launch::{Effort, Grid, Launch};
use ukembed_probes::oracle::Oracle;

#[derive(Clone)]
pub struct Emulation<'a> {
    pub kernel: &'a Kernel,
    pub launch: &'a Launch,
    pub oracle: &'a Oracle,
    pub facts: &'a KernelFacts,
    pub tensors: Vec<Tensor>,
    pub grid: [u32; 3],
    started: std::cell::Cell<Instant>,
    time_limit: Duration,
}

/// One run of some workgroups.
pub(crate) struct Run<'e> {
    /// With all that needs no comparing.
    pub verdict: Verdict,
    pub parts: Vec<Part<'e>>,
}

impl<'a> Emulation<'a> {
    pub(crate) fn new(
        kernel: &'a Kernel,
        launch: &'a Launch,
        oracle: &'a Oracle,
        facts: &'a KernelFacts,
        grid: [u32; 3],
        time_limit: Duration,
    ) -> Result<Self, Unmodelled> {
        let tensors = launch.buffers.iter().map(Tensor::of).collect::<Result<Vec<_>, _>>()?;
        if grid.contains(&0) || tensors.iter().any(|tensor| tensor.elements() == 0) {
            return Err(Unmodelled("a dispatch with nothing to do".into()));
        }
        Ok(Self {
            kernel,
            launch,
            oracle,
            facts,
            tensors,
            grid,
            started: Instant::now().into(),
            time_limit,
        })
    }

    /// The same, with the whole time limit before it.
    pub fn restarted(&self) -> Self {
        Self { started: Instant::now().into(), ..self.clone() }
    }

    /// Does some work with a time limit of its own, which then does not count against this one's.
    pub(crate) fn aside<T>(&self, work: impl FnOnce(&Self) -> T) -> T {
        let own = self.restarted();
        let result = work(&own);
        self.started.set(self.started.get() + own.started.get().elapsed());
        result
    }

    /// The same case, with other code.
    pub fn with_code(&self, kernel: &'a Kernel, launch: &'a Launch, grid: [u32; 3]) -> Self {
        Self { kernel, launch, grid, ..self.clone() }
    }

    /// The same case, with other scalars.
    pub(crate) fn with_launch(&self, launch: &'a Launch) -> Self {
        Self { launch, ..self.clone() }
    }

    /// The workgroups of the proof, or of the round that decides the case.
    pub(crate) fn deciding_sample(&self) -> Sample {
        if self.launch.effort == Effort::LastWorkgroup { Sample::Last } else { Sample::Grid }
    }

    /// The bytes of all buffers, shared out among the workgroups.
    pub(crate) fn bytes_for_a_workgroup(&self) -> u64 {
        self.tensors.iter().map(Tensor::bytes).fold(0, u64::saturating_add) / count(self.grid)
    }

    pub(crate) fn should_stop(&self) -> bool {
        self.started.get().elapsed() > self.time_limit
    }

    pub(crate) fn run(&self, buffers: &[&dyn Buffer], sample: Sample) -> Run<'_> {
        let outcome = self.run_sample(sample, |numbers| self.run_workgroups(buffers, numbers));
        self.parts_of(outcome, Some(buffers))
    }

    /// Without what the buffers held `before`, each element of a part must have been written.
    pub(crate) fn parts_of(&self, outcome: Outcome, before: Option<&[&dyn Buffer]>) -> Run<'_> {
        let Outcome { workgroups, faults, stop, has_shared_results, .. } = outcome;
        let workgroups_run = workgroups.len() as u64;
        let has_all = workgroups_run == count(self.grid) && self.can_compare_whole();
        let mut verdict = Verdict { faults, stop, workgroups_run, ..Verdict::default() };
        let mut parts = Vec::new();
        if has_shared_results && !has_all && matches!(self.launch.grid, Grid::Formula { .. }) {
            verdict.undecided = Some(
                "several workgroups add to one element, and there are too many to run them all"
                    .into(),
            );
            return Run { verdict, parts };
        }
        let writes_in = |buffer: usize| {
            Vec::from_iter(workgroups.iter().map(|workgroup| Writes {
                workgroup: workgroup.id,
                runs: workgroup.written.iter().filter(|run| run.buffer == buffer).collect(),
            }))
        };
        let is_written = |buffer: &usize| self.launch.buffers[*buffer].is_written;
        let (results, inputs): (Vec<_>, Vec<_>) = (0..self.tensors.len()).partition(is_written);
        for buffer in results {
            let output = self.output(buffer, before.map(|it| it[buffer]));
            if has_all && verdict.stop.is_none() && output.tile.is_none() {
                parts.push(output.whole(&writes_in(buffer)));
            } else {
                parts.extend(output.sampled(&writes_in(buffer), &mut verdict));
            }
        }
        inputs.into_iter().for_each(|buffer| check_input(&writes_in(buffer), &mut verdict));
        let has_idle = workgroups.iter().any(|it| it.written.is_empty());
        if has_idle && !has_all && verdict.differences.is_empty() {
            let why = "one of its workgroups writes nothing, and there are too many to see whether others do its work";
            verdict.undecided.get_or_insert(why.into());
        }
        Run { verdict, parts }
    }

    fn output<'b>(&self, buffer: usize, before: Option<&'b dyn Buffer>) -> Output<'_, 'b> {
        Output {
            buffer,
            tensor: &self.tensors[buffer],
            before: before.filter(|_| !self.launch.buffers[buffer].is_written_whole),
            tile: match (&self.launch.grid, self.oracle) {
                (Grid::Tiles, Oracle::Product(oracle)) => Some(Region::first_tile(&oracle.product)),
                _ => None,
            },
            workgroups: count(self.grid),
        }
    }

    fn can_compare_whole(&self) -> bool {
        self.launch.buffers.iter().all(|it| !it.is_written || it.elements() <= MOST_ELEMENTS)
    }

    /// Whether the grid is small, whatever work its first workgroup turns out to take.
    fn is_plainly_small(&self) -> bool {
        let (Grid::Tiles, Oracle::Product(oracle)) = (&self.launch.grid, self.oracle) else {
            return false;
        };
        let count = count(self.grid);
        let instructions = limits::of(self.kernel, self.launch, self.oracle, count).steps;
        let counts = Counts {
            instructions,
            multiplications: oracle.product.products_in_tile(),
            ..Counts::default()
        };
        self.can_compare_whole() && sample::is_small(count, sample::work(counts))
    }

    /// `run` runs the workgroups with some numbers.
    pub(crate) fn run_sample<B>(
        &self,
        sample: Sample,
        run: impl Fn(&[u64]) -> Outcome<B>,
    ) -> Outcome<B> {
        let count = count(self.grid);
        // Without tiles, a result may be whole only once every workgroup has added its part.
        let may_share =
            matches!(self.launch.grid, Grid::Formula { .. }) && self.kernel.has_global_atomics();
        let numbers = match if may_share { Sample::Grid } else { sample } {
            // Only the first shows how much a workgroup should write.
            Sample::Last if count > 1 && matches!(self.launch.grid, Grid::Formula { .. }) => {
                vec![0, count - 1]
            }
            Sample::Last => vec![count - 1],
            Sample::First(some) => (0..some.min(count)).collect(),
            Sample::Only(number) => vec![number],
            Sample::Grid if self.is_plainly_small() => (0..count).collect(),
            Sample::Grid => {
                let first = run(&[0]);
                if first.stop.is_some() || count == 1 {
                    return first;
                }
                let work = sample::work(first.counts);
                match self.can_compare_whole() && sample::is_small(count, work) {
                    true => (0..count).collect(),
                    false => sample::spread(count, work),
                }
            }
        };
        run(&numbers)
    }

    pub fn run_workgroups(&self, buffers: &[&dyn Buffer], numbers: &[u64]) -> Outcome {
        let ids = Vec::from_iter(numbers.iter().map(|it| workgroup_id(*it, self.grid)));
        self.kernel.run(&self.invocation(&ids, buffers, &|| self.should_stop()))
    }

    /// A write to an input is not seen by later reads, so the caller must take it for a fault.
    pub(crate) fn symbol_buffers(&self, algebra: &Algebra) -> Vec<SymbolBuffer> {
        let buffer = |(number, tensor): (usize, &Tensor)| {
            let symbols = algebra.buffer(number, tensor.format, tensor.bytes());
            if self.launch.buffers[number].is_written { symbols } else { symbols.only_read() }
        };
        self.tensors.iter().enumerate().map(buffer).collect()
    }

    pub(crate) fn run_on_symbols(
        &self,
        buffers: &[&dyn Buffer<Cell>],
        numbers: &[u64],
        algebra: &Algebra,
    ) -> Outcome<Cell> {
        let ids = Vec::from_iter(numbers.iter().map(|it| workgroup_id(*it, self.grid)));
        self.kernel.run_on_symbols(&self.invocation(&ids, buffers, &|| self.should_stop()), algebra)
    }

    /// Runs the first workgroup, which has a whole tile, and records its loads.
    pub(crate) fn record_loads(&self, buffers: &[&dyn Buffer]) -> (Outcome, Traffic) {
        let should_stop = || self.should_stop();
        let invocation = self.invocation(&[[0; 3]], buffers, &should_stop);
        self.kernel.run_recording(&Invocation { limits: Limits::NONE, ..invocation })
    }

    fn invocation<'i, B>(
        &'i self,
        workgroups: &'i [[u32; 3]],
        buffers: &'i [&'i dyn Buffer<B>],
        should_stop: &'i dyn Fn() -> bool,
    ) -> Invocation<'i, B> {
        let constants = &self.launch.constants;
        let limits = limits::of(self.kernel, self.launch, self.oracle, count(self.grid));
        Invocation { grid: self.grid, workgroups, buffers, constants, limits, should_stop }
    }
}
