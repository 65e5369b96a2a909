//! Each wait and each barrier is taken out of our kernels' assembly in turn, and each wait is also
//! made one too short. The emulator must report just those mutants in which a search of the paths,
//! which shares nothing with it, finds a hazard.

mod hazards;
mod listing;
mod proof;

use crate::support::*;
use listing::{Effect, Instruction, Listing};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use ukembed_emulate::{Buffer, FaultKind, Invocation, Kernel};
use ukembed_host::jobs;
use ukembed_iree::spelling::VOCABULARY;
use ukembed_iree::{Compilable, Configuration, Facts, KERNEL, Lowered, Parsed, Toolchain};
use ukembed_model::{Generic, Module, Shaped, function_text};
use ukembed_probes::probe::{self, Probe, ProbeKind};

/// One of each family that our kernels are for.
const PROCESSORS: [&str; 5] = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"];
/// The loop over K in a plain matmul.
const K: usize = 2;
/// K, in halves of a step. These take the loop several times, with a whole step last and with a half.
const STEPS: [i64; 3] = [5, 4, 1];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mutation {
    NoWait,
    /// The wait lets one more operation be under way.
    ShorterWait,
    NoBarrier,
}

/// What became of a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Reported,
    /// On every path, the other waits and barriers do all that is needed.
    Harmless,
}

#[test]
fn every_mutant_is_reported_or_has_no_hazard() {
    let tools = Toolchain::find(Duration::from_secs(120)).unwrap().unwrap();
    let p = Project::copy_of("ukernels");
    let mut builds = Vec::new();
    for processor in PROCESSORS {
        let files = p.run(&format!("list k --targets {processor}")).passes().stdout;
        let patterns = files.lines().filter(|file| file.contains("patterns/"));
        builds
            .extend(patterns.map(|file| (processor, p.path("k").join(file), p.path("k/kernels"))));
    }
    // Only a starter is for this one.
    p.run("init starter --device gfx1250").passes();
    builds.push(("gfx1250", p.path("starter/gfx1250/ukernel_patterns.mlir"), p.path("starter")));
    let fates = jobs::map(&builds, |(processor, file, kernels)| {
        let build = Build::new(&tools, processor, file, kernels);
        build.mutate().map_err(|why| format!("the kernel of {file:?} on {processor}:\n{why}"))
    });
    let mut counts = BTreeMap::new();
    for fates in fates.unwrap_or_else(|why| panic!("{why}")) {
        for mutation in [Mutation::NoWait, Mutation::ShorterWait, Mutation::NoBarrier] {
            assert!(fates.contains(&(mutation, Fate::Reported)), "no {mutation:?} was reported");
        }
        for fate in fates {
            *counts.entry(fate).or_insert(0) += 1;
        }
    }
    assert!(builds.len() >= PROCESSORS.len());
    println!("{} builds: {counts:?}", builds.len());
}

/// What can take the place of an instruction.
fn mutations(effect: &Effect, text: &str) -> Vec<(Mutation, String)> {
    let nothing = String::from("\ts_nop 0");
    match effect {
        Effect::Wait(_) => {
            vec![(Mutation::NoWait, nothing), (Mutation::ShorterWait, shorter(text))]
        }
        Effect::Barrier | Effect::BarrierSignal | Effect::BarrierWait => {
            vec![(Mutation::NoBarrier, nothing)]
        }
        _ => Vec::new(),
    }
}

/// Adds one to the last number of a wait, such as `s_waitcnt vmcnt(2)` or `s_wait_dscnt 0xa`.
fn shorter(wait: &str) -> String {
    let open = wait.trim_end_matches(')');
    let (before, count) = open.split_at(open.rfind(['(', ' ']).unwrap() + 1);
    format!("{before}{}{}", listing::number(count) + 1, &wait[open.len()..])
}

/// One of our kernels, compiled for one tile and any K.
struct Build {
    processor: &'static str,
    probe: Probe,
    assembly: String,
}

fn read_module(tools: &Toolchain, file: &Path) -> (Generic, Module) {
    let text = std::fs::read_to_string(file).unwrap();
    let Parsed::Valid(generic) = tools.parse(text.as_bytes()).unwrap() else { panic!("{file:?}") };
    let module = Module::read(&generic, &text, &VOCABULARY).unwrap();
    (generic, module)
}

impl Build {
    fn new(
        tools: &Toolchain,
        processor: &'static str,
        pattern_file: &Path,
        kernels: &Path,
    ) -> Self {
        let pattern = read_module(tools, pattern_file).1.patterns.remove(0);
        let kernel_file = kernels.join(pattern.kernel_file().unwrap().name);
        let (generic, mut module) = read_module(tools, &kernel_file);
        let kernel = module.functions.remove(0);
        let smallest = probe::plan_in_form(&pattern, &kernel, None).unwrap().remove(0).unwrap();
        assert_eq!(smallest.kind, ProbeKind::Smallest);
        let probe = Probe { dynamic: vec![K], ..smallest };

        let facts = Facts::read(&tools.describe(processor).unwrap()).unwrap();
        let text = function_text(&generic, &kernel.name, KERNEL).unwrap();
        let program = Compilable {
            program: probe.program(&pattern, &text, &facts),
            configuration: Configuration::Annotated,
        };
        match tools.lower(processor, &program, &probe::empty(&facts)).unwrap() {
            Lowered::Compiled(it) => Self { processor, probe, assembly: it.code.assembly },
            _ => panic!("{kernel_file:?} does not compile for {processor}"),
        }
    }

    /// The error lists the mutants on which the emulator and the search disagree.
    fn mutate(&self) -> Result<Vec<(Mutation, Fate)>, String> {
        if self.fate_of(&self.assembly)? != Fate::Harmless {
            return Err("it has a fault as it is".into());
        }
        let lines: Vec<_> = self.assembly.lines().collect();
        let (mut fates, mut disagreements) = (Vec::new(), String::new());
        for Instruction { line, effect, .. } in
            Listing::read(&self.assembly, self.processor).instructions
        {
            for (mutation, replacement) in mutations(&effect, lines[line]) {
                let mutant = [&lines[..line], &[replacement.as_str()], &lines[line + 1..]].concat();
                match self.fate_of(&mutant.join("\n")) {
                    Ok(fate) => fates.push((mutation, fate)),
                    Err(why) => {
                        disagreements +=
                            &format!("{mutation:?} on line {line},{}: {why}\n", lines[line]);
                    }
                }
            }
        }
        if disagreements.is_empty() { Ok(fates) } else { Err(disagreements) }
    }

    fn fate_of(&self, assembly: &str) -> Result<Fate, String> {
        match (self.first_fault(assembly), hazards::find(&Listing::read(assembly, self.processor)))
        {
            (Some(_), Some(_)) => Ok(Fate::Reported),
            (None, None) => Ok(Fate::Harmless),
            (fault, hazard) => {
                Err(format!("the emulator finds {fault:?}, and the search {hazard:?}"))
            }
        }
    }

    fn first_fault(&self, assembly: &str) -> Option<FaultKind> {
        let kernel = Kernel::read(assembly, "probe").unwrap();
        STEPS.into_iter().find_map(|steps| self.fault_in(&kernel, steps))
    }

    /// No address and no branch depends on what the operands hold, so that is zeros.
    fn fault_in(&self, kernel: &Kernel, steps: i64) -> Option<FaultKind> {
        let mut probe = self.probe.clone();
        probe.sizes[K] *= steps;
        let zeros = |shape: Shaped| vec![0_u8; shape.bytes().unwrap() as usize];
        let operands: Vec<_> = probe.shapes().into_iter().map(zeros).collect();
        let outcome = kernel.run(&Invocation {
            grid: [1; 3],
            workgroups: &[[0; 3]],
            buffers: &operands.iter().map(|bytes| bytes as &dyn Buffer).collect::<Vec<_>>(),
            constants: &[probe.sizes[K] as u32],
            limits: ukembed_emulate::Limits { steps: 1_000_000, multiplications: u64::MAX },
            should_stop: &|| false,
        });
        let fault = outcome.faults.first().map(|fault| fault.kind);
        assert!(fault.is_some() || outcome.stop.is_none(), "{:?}", outcome.stop);
        fault
    }
}
