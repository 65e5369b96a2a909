//! Each wait and each barrier is taken out of our kernels' assembly in turn. The emulator must
//! report just those mutants in which a search of the paths, which shares nothing with it, finds a
//! hazard.

mod hazards;
mod listing;

use crate::support::*;
use listing::{Effect, Listing};
use std::collections::BTreeMap;
use std::time::Duration;
use ukembed_emulate::{Buffer, FaultKind, Kernel, Launch};
use ukembed_host::jobs;
use ukembed_iree::probe::{self, Probe, ProbeKind};
use ukembed_iree::spelling::VOCABULARY;
use ukembed_iree::{Facts, KERNEL, Lowered, Parsed, Toolchain};
use ukembed_model::{Generic, Module, function_text};

/// One of each family that our kernels are for.
const PROCESSORS: [&str; 5] = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"];
/// The loop over K in a plain matmul.
const K: usize = 2;
/// LLVM makes a loop of two steps and a remainder. These take the first twice, with and without the
/// second, and the second alone.
const STEPS: [i64; 3] = [5, 4, 1];

/// What became of a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    WaitReported,
    BarrierReported,
    /// On no path is more under way than the wait allows.
    NothingToWaitFor,
    /// On every path, what it waited for is unused until another wait has covered it.
    CoveredByAnotherWait,
    /// On every path, other barriers part the reads of workgroup memory from the writes.
    CoveredByAnotherBarrier,
}

#[test]
fn every_mutant_is_reported_or_has_no_hazard() {
    let tools = Toolchain::find(Duration::from_secs(120)).unwrap().unwrap();
    let p = Project::copy_of("ukernels");
    let mut builds = Vec::new();
    for processor in PROCESSORS {
        let files = p.run(&format!("list k --targets {processor}")).passes().stdout;
        let patterns = files.lines().filter(|file| file.contains("patterns/"));
        builds.extend(patterns.map(|file| (processor, file.to_string())));
    }
    let fates = jobs::map(&builds, |(processor, file)| {
        let build = Build::new(&tools, processor, file);
        build.mutate().map_err(|why| format!("the kernel of {file} on {processor}:\n{why}"))
    });
    let mut counts = BTreeMap::new();
    for fates in fates.unwrap_or_else(|why| panic!("{why}")) {
        assert!(fates.contains(&Fate::WaitReported) && fates.contains(&Fate::BarrierReported));
        for fate in fates {
            *counts.entry(fate).or_insert(0) += 1;
        }
    }
    assert!(builds.len() >= PROCESSORS.len());
    println!("{} builds: {counts:?}", builds.len());
}

/// One of our kernels, compiled for one tile and any K.
struct Build {
    processor: &'static str,
    probe: Probe,
    assembly: String,
}

fn read_module(tools: &Toolchain, file: &str) -> (Generic, Module) {
    let text = std::fs::read_to_string(repository().join("ukernels").join(file)).unwrap();
    let Parsed::Valid(generic) = tools.parse(text.as_bytes()).unwrap() else { panic!("{file}") };
    let module = Module::read(&generic, &text, &VOCABULARY).unwrap();
    (generic, module)
}

impl Build {
    fn new(tools: &Toolchain, processor: &'static str, pattern_file: &str) -> Self {
        let pattern = read_module(tools, pattern_file).1.patterns.remove(0);
        let kernel_file = format!("kernels/{}", pattern.kernel_file().unwrap().name);
        let (generic, mut module) = read_module(tools, &kernel_file);
        let kernel = module.functions.remove(0);
        let smallest = probe::plan(&pattern, &kernel).unwrap().remove(0).unwrap();
        assert_eq!(smallest.kind, ProbeKind::Smallest);
        let probe = Probe { dynamic: vec![K], ..smallest };

        let facts = Facts::read(&tools.describe(processor).unwrap()).unwrap();
        let text = function_text(&generic, &kernel.name, KERNEL).unwrap();
        match tools.lower(processor, &facts, &probe.program(&pattern, &text, &facts)).unwrap() {
            Lowered::Compiled { code, .. } => Self { processor, probe, assembly: code.assembly },
            _ => panic!("{kernel_file} does not compile for {processor}"),
        }
    }

    /// The error lists the mutants on which the emulator and the search disagree.
    fn mutate(&self) -> Result<Vec<Fate>, String> {
        let listing = Listing::read(&self.assembly, self.processor);
        let busy_waits = hazards::explore(&listing).map_err(|found| format!("it has {found:?}"))?;
        if let Some(fault) = self.first_fault(&self.assembly) {
            return Err(format!("it has the fault {fault:?}"));
        }
        let (mut fates, mut disagreements) = (Vec::new(), String::new());
        for (index, instruction) in listing.instructions.iter().enumerate() {
            let (if_reported, if_harmless) = match instruction.effect {
                Effect::Wait(_) if busy_waits.contains(&index) => {
                    (Fate::WaitReported, Fate::CoveredByAnotherWait)
                }
                Effect::Wait(_) => (Fate::WaitReported, Fate::NothingToWaitFor),
                Effect::Barrier | Effect::BarrierSignal | Effect::BarrierWait => {
                    (Fate::BarrierReported, Fate::CoveredByAnotherBarrier)
                }
                _ => continue,
            };
            let mut lines: Vec<_> = self.assembly.lines().collect();
            let removed = std::mem::replace(&mut lines[instruction.line], "\ts_nop 0");
            let mutant = lines.join("\n");
            let hazard = hazards::explore(&Listing::read(&mutant, self.processor)).err();
            match (self.first_fault(&mutant), hazard) {
                (Some(_), Some(_)) => fates.push(if_reported),
                (None, None) => fates.push(if_harmless),
                (fault, hazard) => {
                    disagreements += &format!(
                        "without `{}` on line {}, the emulator finds {fault:?} and the search {hazard:?}\n",
                        removed.trim(),
                        instruction.line,
                    );
                }
            }
        }
        if disagreements.is_empty() { Ok(fates) } else { Err(disagreements) }
    }

    fn first_fault(&self, assembly: &str) -> Option<FaultKind> {
        let kernel = Kernel::read(assembly, "probe").unwrap();
        STEPS.into_iter().find_map(|steps| self.fault_in(&kernel, steps))
    }

    /// No address and no branch depends on what the operands hold, so that is zeros.
    fn fault_in(&self, kernel: &Kernel, steps: i64) -> Option<FaultKind> {
        let mut probe = self.probe.clone();
        probe.sizes[K] *= steps;
        let zeros = |shape: ukembed_model::Shaped| vec![0_u8; shape.bytes().unwrap() as usize];
        let operands: Vec<_> = probe.shapes().into_iter().map(zeros).collect();
        let outcome = kernel.run(&Launch {
            grid: [1; 3],
            workgroups: &[[0; 3]],
            buffers: &operands.iter().map(|bytes| bytes as &dyn Buffer).collect::<Vec<_>>(),
            constants: &[probe.sizes[K] as u32],
            step_limit: 1_000_000,
            should_stop: &|| false,
        });
        let fault = outcome.faults.first().map(|fault| fault.kind);
        assert!(fault.is_some() || outcome.stop.is_none(), "{:?}", outcome.stop);
        fault
    }
}
