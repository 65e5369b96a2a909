//! Running some workgroups of one probe, and judging what they wrote.

use super::Executable;
use super::cost::Start;
use super::matmul::matmul_of;
use super::verdict::{Verdict, with_precise_and_small_inputs};
use std::time::{Duration, Instant};
use ukembed_emulate::{Buffer, Kernel, Launch, Stop, Unmodelled};
use ukembed_probes::probe::{Probe, ProbeKind};
use ukembed_reference::{Expected, Inputs, Matmul, Operands, compare};

/// The instructions that any workgroup may take, however little it computes.
const BASE_STEPS: u64 = 1_000_000;

pub(super) struct Trial<'a> {
    kernel: &'a Kernel,
    matmul: Matmul,
    expected: Expected,
    grid: [u32; 3],
    workgroups: Vec<[u32; 3]>,
    dynamic_sizes: Vec<u32>,
    step_limit: u64,
    started: Instant,
    time_limit: Duration,
}

impl<'a> Trial<'a> {
    /// If the kernel ignores an accumulator that is not zero, `check` has reported that, and it
    /// was allowed.
    pub(super) fn new(
        executable: &'a Executable,
        probe: &Probe,
        ignores_accumulator: bool,
        time_limit: Duration,
    ) -> Result<Self, Unmodelled> {
        let matmul = matmul_of(probe)?;
        let grid = grid(executable.code.grid, matmul.tiles())?;
        let has_matrix_code = !executable.usage.matrix_instructions.is_empty();
        let sizes = probe.dynamic.iter().map(|extent| u32::try_from(probe.sizes[*extent]).ok());
        let sizes = sizes.collect::<Option<_>>();
        Ok(Self {
            kernel: executable.kernel.as_ref().map_err(Clone::clone)?,
            expected: if ignores_accumulator { Expected::SumOrProduct } else { Expected::Sum },
            workgroups: workgroups(probe.kind, grid),
            dynamic_sizes: sizes.ok_or_else(|| Unmodelled("a size of over 32 bits".into()))?,
            step_limit: step_limit(matmul.products_in_tile(), has_matrix_code),
            started: Instant::now(),
            time_limit,
            matmul,
            grid,
        })
    }

    pub(super) fn run(&self) -> Result<Verdict, Unmodelled> {
        with_precise_and_small_inputs(&|inputs| self.run_with(inputs))
    }

    pub(super) fn start<'s>(&'s self, buffers: &'s [&'s dyn Buffer]) -> Start<'s> {
        Start { grid: self.grid, buffers, constants: &self.dynamic_sizes }
    }

    fn run_with(&self, inputs: Inputs) -> Result<Verdict, Unmodelled> {
        let operands = Operands::new(&self.matmul, inputs)?;
        let buffers = operands.buffers();
        let should_stop = || self.started.elapsed() > self.time_limit;
        let outcome = self.kernel.run(&Launch {
            grid: self.grid,
            workgroups: &self.workgroups,
            buffers: &Vec::from_iter(buffers.iter().map(|buffer| buffer as &dyn Buffer)),
            constants: &self.dynamic_sizes,
            step_limit: self.step_limit,
            should_stop: &should_stop,
        });
        let (faults, stop) = (outcome.faults, outcome.stop);
        let mut verdict = Verdict { grid: self.grid, faults, stop, ..Verdict::default() };
        for workgroup in outcome.workgroups {
            let Some(found) = compare(&operands, &workgroup.written, self.expected, &should_stop)
            else {
                verdict.stop = Some(Stop::Asked);
                break;
            };
            for difference in found {
                verdict.add(difference, Some(workgroup.id));
            }
        }
        Ok(verdict)
    }
}

/// IREE numbers its workgroups along x, unless its code says otherwise.
fn grid(stated: [Option<u32>; 3], tiles: u64) -> Result<[u32; 3], Unmodelled> {
    let grid = match stated {
        [most, None, None] => [tiles.min(most.unwrap_or(u32::MAX).into()) as u32, 1, 1],
        _ => stated.map(|count| count.unwrap_or(1)),
    };
    if grid.iter().map(|count| u128::from(*count)).product::<u128>() != tiles.into() {
        return Err(Unmodelled("a grid that is not one workgroup for each tile".into()));
    }
    Ok(grid)
}

/// The ids of those that a probe runs.
fn workgroups(kind: ProbeKind, grid: [u32; 3]) -> Vec<[u32; 3]> {
    let count: u64 = grid.map(u64::from).iter().product();
    let last = count - 1;
    let mut numbers = match kind {
        ProbeKind::Reduction(_) | ProbeKind::HugeLhs | ProbeKind::HugeRhs | ProbeKind::Typical => {
            vec![last]
        }
        // Of two by two tiles, each is ragged in a way of its own.
        ProbeKind::JustOver | ProbeKind::JustUnder => vec![0, last.min(1), last.div_ceil(2), last],
        _ => sample(count),
    };
    numbers.dedup();
    numbers.into_iter().map(|number| workgroup_id(number, grid)).collect()
}

/// The numbers of the first workgroup, the middle one and the last.
pub(super) fn sample(count: u64) -> Vec<u64> {
    let mut numbers = vec![0, count / 2, count - 1];
    numbers.dedup();
    numbers
}

pub(super) fn workgroup_id(number: u64, grid: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = grid.map(u64::from);
    [number % x, number / x % y, number / x / y].map(|id| id as u32)
}

/// Without matrix instructions, it is enough for one lane to do all the work.
fn step_limit(products: u64, has_matrix_code: bool) -> u64 {
    let for_products = if has_matrix_code { products / 4 } else { products.saturating_mul(32) };
    for_products.saturating_add(BASE_STEPS)
}
