//! Running a dispatch's workgroups: all of them if that is cheap, and otherwise three.

use crate::lower::run::Executable;
use crate::lower::run::trial::{sample, workgroup_id};
use crate::lower::run::verdict::Verdict;
use std::time::{Duration, Instant};
use ukembed_emulate::{Buffer, Counts, Kernel, Launch, Outcome, Unmodelled, Written};
use ukembed_probes::alone;
use ukembed_reference::dispatch::{Stored, Tensor};
use ukembed_reference::{Difference, DifferenceKind, format_named};

/// The work that all workgroups of a dispatch may take together, in instructions.
pub(super) const WORK: u64 = 4_000_000;
/// A matrix instruction takes as long as one other for each so many products.
const PRODUCTS_IN_AN_INSTRUCTION: u64 = 128;
/// The most elements of one buffer that are compared at once.
const MOST_ELEMENTS: u64 = 1 << 23;

pub(super) struct Emulation<'a> {
    kernel: &'a Kernel,
    pub launch: &'a alone::Launch,
    pub tensors: Vec<Tensor>,
    /// What messages call each buffer.
    names: Vec<String>,
    pub grid: [u32; 3],
    started: Instant,
    time_limit: Duration,
}

/// One run of some workgroups.
pub(super) struct Run<'e> {
    /// With all but wrong values.
    pub verdict: Verdict,
    pub parts: Vec<Part<'e>>,
    pub has_all_workgroups: bool,
    pub work: u64,
}

/// What one workgroup stored in a buffer, or what all of them did.
pub(super) struct Part<'e> {
    pub buffer: usize,
    pub workgroup: Option<[u32; 3]>,
    pub stored: Stored<'e>,
}

impl<'a> Emulation<'a> {
    pub(super) fn new(
        executable: &'a Executable,
        launch: &'a alone::Launch,
        grid: [u32; 3],
        time_limit: Duration,
    ) -> Result<Self, Unmodelled> {
        let (mut tensors, mut names) = (Vec::new(), Vec::new());
        for (position, buffer) in launch.buffers.iter().enumerate() {
            let format = format_named(buffer.element.name());
            let format = format.filter(|format| !buffer.is_written || format.bits() >= 8);
            let format =
                format.ok_or_else(|| Unmodelled(format!("a buffer of {}", buffer.element)))?;
            tensors.push(Tensor { sizes: buffer.sizes.clone(), format });
            names.push(format!("operand {position}"));
        }
        if grid.contains(&0) || tensors.iter().any(|tensor| tensor.elements() == 0) {
            return Err(Unmodelled("a dispatch with nothing to do".into()));
        }
        let kernel = executable.kernel.as_ref().map_err(Clone::clone)?;
        Ok(Self { kernel, launch, tensors, names, grid, started: Instant::now(), time_limit })
    }

    pub(super) fn should_stop(&self) -> bool {
        self.started.elapsed() > self.time_limit
    }

    fn count(&self) -> u64 {
        self.grid.iter().fold(1, |count, along| count.saturating_mul((*along).into()))
    }

    pub(super) fn run(&self, buffers: &[&dyn Buffer]) -> Run<'_> {
        let mut outcome = self.run_workgroups(buffers, &[0]);
        let mut results = self.launch.buffers.iter().filter(|buffer| buffer.is_written);
        let is_cheap = work(outcome.counts).saturating_mul(self.count()) <= WORK
            && results.all(|buffer| buffer.elements() <= MOST_ELEMENTS);
        if outcome.stop.is_none() && self.count() > 1 {
            let numbers = if is_cheap { (0..self.count()).collect() } else { sample(self.count()) };
            outcome = self.run_workgroups(buffers, &numbers);
        }
        let Outcome { workgroups, faults, stop, counts } = outcome;
        let verdict = Verdict { grid: self.grid, faults, stop, ..Verdict::default() };
        let has_all_workgroups = is_cheap && verdict.stop.is_none();
        let mut run = Run { verdict, parts: Vec::new(), has_all_workgroups, work: work(counts) };
        for (position, before) in buffers.iter().enumerate() {
            let is_here = |written: &&Written| written.buffer == position;
            let writes =
                workgroups.iter().map(|it| (it.id, it.written.iter().filter(is_here).collect()));
            self.add_parts(position, writes.collect(), *before, &mut run);
        }
        run
    }

    fn run_workgroups(&self, buffers: &[&dyn Buffer], numbers: &[u64]) -> Outcome {
        self.kernel.run(&Launch {
            grid: self.grid,
            workgroups: &Vec::from_iter(numbers.iter().map(|it| workgroup_id(*it, self.grid))),
            buffers,
            constants: &self.launch.constants,
            // How much work an op of any kind may take is not known.
            step_limit: u64::MAX,
            should_stop: &|| self.should_stop(),
        })
    }

    fn add_parts<'e>(
        &'e self,
        buffer: usize,
        writes: Vec<([u32; 3], Vec<&Written>)>,
        before: &dyn Buffer,
        run: &mut Run<'e>,
    ) {
        let (tensor, name) = (&self.tensors[buffer], &self.names[buffer]);
        let alone::Buffer { is_written, is_written_whole, .. } = self.launch.buffers[buffer];
        if !is_written {
            if let Some((id, runs)) = writes.iter().find(|(_, runs)| !runs.is_empty()) {
                run.verdict.add(Difference::write_to_input(runs[0]), Some(*id));
            }
        } else if run.has_all_workgroups {
            let runs: Vec<_> = writes.into_iter().flat_map(|(_, runs)| runs).collect();
            let mut stored = Stored::new(tensor, name, tensor.whole(), &runs);
            if !is_written_whole {
                stored.keep_the_rest(before);
            }
            stored.unwritten().into_iter().for_each(|difference| run.verdict.add(difference, None));
            run.parts.push(Part { buffer, workgroup: None, stored });
        } else {
            let mut most = 0;
            for (id, runs) in writes {
                let Some(region) = Stored::region_of(tensor, &runs) else { continue };
                if region.elements() > MOST_ELEMENTS {
                    run.verdict.undecided =
                        Some("a workgroup's stores lie too far apart to be compared".into());
                    return;
                }
                let stored = Stored::new(tensor, name, region, &runs);
                most = most.max(stored.count());
                run.parts.push(Part { buffer, workgroup: Some(id), stored });
            }
            if is_written_whole && run.verdict.stop.is_none() {
                self.check_cover(buffer, most, &mut run.verdict);
            }
        }
    }

    /// The first workgroup has a whole tile, so no other stores more than `most`.
    fn check_cover(&self, buffer: usize, most: u64, verdict: &mut Verdict) {
        let (count, elements) = (self.count(), self.tensors[buffer].elements());
        if most.saturating_mul(count) < elements {
            let message = format!(
                "never writes some of the {elements} elements of {}: each of {count} workgroups writes up to {most}",
                self.names[buffer]
            );
            verdict.add(Difference::new(DifferenceKind::Unwritten, message), None);
        }
    }
}

fn work(counts: Counts) -> u64 {
    counts.instructions + counts.multiplications / PRODUCTS_IN_AN_INSTRUCTION
}
