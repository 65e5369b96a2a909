//! The assembly of proved kernels is changed at random. No mutant may be proved that a run on numbers
//! tells from the kernel itself.

use crate::rows::Rows;
use crate::support::*;
use fastrand::Rng;
use std::sync::Mutex;
use ukembed_catalog::{Catalog, InputRange, TargetList};
use ukembed_diagnostics::Result;
use ukembed_emulate::{Buffer, Kernel};
use ukembed_host::{env, jobs};
use ukembed_probes::probe::ENTRY_POINT;
use ukembed_run::inputs::{Domain, Numbers, Seeded, Signs, Sizes};
use ukembed_run::prove::prove;
use ukembed_run::{Emulation, KernelFacts, Sample, emulation};
use ukembed_verify::Options;
use ukembed_verify::cases::{Case, Compiled, Run, RunFinding, Runner};
use ukembed_verify::session::Session;

/// Of the mutants of each case.
fn count() -> usize {
    env::text("UKEMBED_TEST_ROUNDS").map_or(40, |it| it.parse().unwrap())
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    /// It is right on numbers, too.
    Proved,
    Wrong,
    /// Numbers show no fault, and yet it is not proved.
    Open,
}

/// Mutates the cases with these names, in place of running any.
struct Mutator(&'static [&'static str], Mutex<Vec<Fate>>);

impl Runner for Mutator {
    fn run(
        &self,
        session: &Session<'_>,
        case: &Case<'_>,
        compiled: &Compiled,
        _: Option<InputRange>,
    ) -> Result<Run> {
        let name = case.origin.name();
        if self.0.iter().any(|it| name.ends_with(it)) {
            let assembly = &compiled.code.assembly;
            let (kernel, facts) =
                (Kernel::read(assembly, ENTRY_POINT).unwrap(), KernelFacts::default());
            let original = emulation(session, case, compiled, &kernel, &facts)?.unwrap();
            let fates = fates(&original, assembly);
            self.1.lock().unwrap().extend(fates);
        }
        Ok(Run { is_finished: true, ..Run::default() })
    }

    fn explain(
        &self,
        _: &Session<'_>,
        _: &Case<'_>,
        _: &Compiled,
        _: Option<InputRange>,
        _: &mut RunFinding,
    ) -> Result<()> {
        Ok(())
    }
}

fn fates(original: &Emulation<'_>, assembly: &str) -> Vec<Fate> {
    prove(original, Sample::First(1)).map_err(|failure| failure.why).unwrap();
    let right = on_numbers(original).unwrap();
    let mut random = Rng::with_seed(assembly.len() as u64);
    let fate = |_| {
        let (mutant, change) = mutant(assembly, &mut random);
        let kernel = Kernel::read(&mutant, ENTRY_POINT).unwrap();
        let emulation = original.with_code(&kernel, original.launch, original.grid).restarted();
        let is_right = on_numbers(&emulation).is_some_and(|it| it == right);
        match (prove(&emulation, Sample::First(1)).is_ok(), is_right) {
            (true, false) => panic!("a wrong mutant is proved: {change}"),
            (true, true) => Fate::Proved,
            (false, false) => Fate::Wrong,
            (false, true) => Fate::Open,
        }
    };
    (0..count()).map(fate).collect()
}

/// What the first workgroup stores: on numbers whose sums are exact, and on those with a few NaNs
/// among them. `None` if it has a fault.
fn on_numbers(emulation: &Emulation<'_>) -> Option<Vec<(usize, u64, u64)>> {
    let mut stored = Vec::new();
    for nans in [0, 5] {
        let seeded = |(tensor, seed): (&ukembed_run::tensor::Tensor, u64)| {
            let numbers = Numbers(Sizes::Coarse, Signs::Both);
            let places = (1..=nans).map(|it| (it * 797 % tensor.elements(), f64::NAN));
            Seeded::new(Domain::whole(tensor.format), tensor.elements(), numbers, seed).with(places)
        };
        let buffers = Vec::from_iter(emulation.tensors.iter().zip(0..).map(seeded));
        let outcome = emulation
            .run_workgroups(&Vec::from_iter(buffers.iter().map(|it| it as &dyn Buffer)), &[0]);
        if outcome.stop.is_some() || !outcome.faults.is_empty() {
            return None;
        }
        for run in &outcome.workgroups[0].written {
            let tensor = &emulation.tensors[run.buffer];
            let offsets = (run.offset..).step_by(tensor.format.bits() as usize / 8);
            let same =
                |number: f64| if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() };
            stored.extend(
                offsets.zip(tensor.decode(&run.bytes)).map(|(at, it)| (run.buffer, at, same(it))),
            );
        }
    }
    Some(stored)
}

/// The assembly with one instruction changed, and that change in words.
fn mutant(assembly: &str, random: &mut Rng) -> (String, String) {
    let mut lines = Vec::from_iter(assembly.lines().map(String::from));
    let end = lines.iter().position(|line| line.starts_with(".Lfunc_end")).unwrap();
    let is_instruction = |at: &usize| {
        lines[*at].strip_prefix('\t').is_some_and(|it| it.starts_with(char::is_alphabetic))
    };
    let at = random.choice(Vec::from_iter((0..end).filter(is_instruction))).unwrap();
    let old = lines[at].split(';').next().unwrap().trim_end().to_owned();
    lines[at] = match random.u8(..10) {
        0 => "\ts_nop 0".into(),
        1 => format!("{old}\n{old}"),
        2 => with_modifier(&old, random),
        _ => with_other_number(&old, random).unwrap_or("\ts_nop 0".into()),
    };
    let change = format!("line {at}, {old} -> {}", lines[at]);
    (lines.join("\n"), change)
}

fn with_modifier(instruction: &str, random: &mut Rng) -> String {
    let (before, last) = instruction.rsplit_once(", ").unwrap_or((instruction, ""));
    let added = [
        "clamp",
        "mul:2",
        "op_sel:[1,0]",
        "op_sel_hi:[0,1]",
        "neg_lo:[1,0]",
        "row_shr:1",
        "offset:4",
    ];
    match random.usize(..added.len() + 2) {
        0 => format!("{before}, -{last}"),
        1 => format!("{before}, |{last}|"),
        choice => format!("{instruction} {}", added[choice - 2]),
    }
}

/// Changes a register, an offset, a constant or a selector. A range of registers moves as a whole.
fn with_other_number(instruction: &str, random: &mut Rng) -> Option<String> {
    let first_operand = instruction.find(' ')?;
    let is_start = |at: &usize| {
        let (before, rest) = instruction.split_at(*at);
        let is_second_of_range =
            before.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':').ends_with('[')
                && before.ends_with(':');
        rest.starts_with(|c: char| c.is_ascii_digit())
            && !before.ends_with(|c: char| c.is_ascii_digit())
            && !is_second_of_range
    };
    let start =
        random.choice(Vec::from_iter((first_operand..instruction.len()).filter(is_start)))?;
    let (before, rest) = instruction.split_at(start);
    let (numbers, after) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != ':').unwrap_or(rest.len()));
    let step = random.choice([1, 1, 2, 4, 8, 16])? * random.choice([1, -1])?;
    let moved = numbers
        .split(':')
        .map(|it| it.parse().map_or(it.into(), |it: i64| (it + step).abs().to_string()));
    Some(format!("{before}{}{after}", Vec::from_iter(moved).join(":")))
}

fn starter(device: &str, input: &str) -> Project {
    let p = Project::empty();
    p.run(&format!("init k --device {device} --type {input}")).passes();
    p.write("k/ukembed.toml", "");
    std::fs::remove_dir_all(p.path("k/test")).unwrap();
    p
}

#[test]
fn no_mutant_that_is_wrong_on_numbers_is_proved() {
    let across_lanes = |step, kind| Rows { element: "f32", length: 64, step }.across_lanes(kind);
    let catalogs: [(Project, &[&str]); 6] = [
        (starter("gfx942", "bf16"), &["k-96", "fused-trunc"]),
        (starter("gfx950", "f8"), &["smallest", "fused-bias"]),
        (starter("gfx1100", "i8"), &["k-128", "fused-trunc"]),
        (starter("gfx1201", "f16"), &["k-96", "fused-trunc"]),
        (across_lanes(crate::rows::SUM, "add"), &["_f32"]),
        (across_lanes(crate::rows::MAXIMUM, "maximumf"), &["_f32"]),
    ];
    let all = jobs::map(&catalogs, |(p, cases)| {
        let catalog = Catalog::load(&p.path("k"), None)?;
        let mutator = Mutator(cases, Mutex::default());
        let options = Options { no_cache: true, ..Options::default() };
        ukembed_verify::verify(&catalog.select(TargetList::All), &options, Some(&mutator))?;
        let fates = mutator.1.into_inner().unwrap();
        assert_eq!(fates.len(), cases.len() * count(), "{cases:?}");
        Result::Ok(fates)
    });
    let all = all.unwrap();
    for fates in &all {
        assert!(
            fates.iter().filter(|it| **it == Fate::Wrong).count() * 3 > fates.len(),
            "{fates:?}"
        );
    }
    let counts = [Fate::Wrong, Fate::Proved, Fate::Open]
        .map(|fate| (fate, all.concat().iter().filter(|it| **it == fate).count()));
    assert!(counts[1].1 > 0);
    println!("{counts:?}");
}
