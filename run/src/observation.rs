//! What a run found, in words that name no kernel, case or line. So it holds for each case that
//! has the same machine code, and can be cached.

use crate::emulation::Emulation;
use crate::evidence::Proof;
use crate::grid::{count, workgroup_number};
use crate::verdict::{Difference, DifferenceKind, Verdict};
use nanoserde::{DeBin, SerBin};
use ukembed_catalog::Level;
use ukembed_diagnostics::{Diagnostic, Rule, Severity, join_some};
use ukembed_emulate::{Access, Action, Fault, FaultKind, Location, MOST_MEMORY, Place, Stop};
use ukembed_verify::RAISE_TIMEOUT;
use ukembed_verify::cases::{Case, Mention, Run, RunFinding, WrongElement};
use ukembed_verify::coverage::Workgroups;
use ukembed_verify::session::Session;

const CHECK_INDICES: &str =
    "check the indices, and that the pattern admits only sizes that the kernel handles";

#[derive(SerBin, DeBin)]
pub struct Observations {
    all: Vec<Observation>,
    pub end: End,
    workgroups: Option<Workgroups>,
    /// Whether an access could have left its allocation of workgroup memory unseen.
    has_unknown_bounds: bool,
    pub proof: Proof,
}

#[derive(PartialEq, SerBin, DeBin)]
pub enum End {
    /// The values were judged.
    Finished,
    /// One of the faults left no way to go on.
    AtFault,
    Undecided(String),
    /// They were judged, on fewer inputs than a smaller case gets.
    PastALimit(String),
    OutOfTime,
}

#[derive(Default, SerBin, DeBin)]
struct Observation {
    /// The rule's id.
    rule: String,
    /// Whether it is of an access that a buffer resource cut off.
    is_guarded: bool,
    /// Whether the hardware is known to cut it off.
    is_surely_guarded: bool,
    /// What the kernel does, as words that follow its name.
    what: String,
    help: String,
    /// Whether a range of inputs may keep it from happening.
    needs_range: bool,
    /// Such as "workgroup 2 of 4".
    workgroup: Option<String>,
    notes: Vec<String>,
    instructions: Vec<Mention>,
    is_in_workgroup_memory: bool,
    wrong: Option<WrongElement>,
}

impl End {
    /// That of a run that stopped so, or did not stop.
    pub(crate) fn of(stop: Option<Stop>) -> Self {
        match stop {
            None => Self::Finished,
            Some(Stop::Lost(_)) => unreachable!("only a run on symbols loses a value"),
            Some(Stop::Fault) => Self::AtFault,
            Some(Stop::Asked) => Self::OutOfTime,
            Some(Stop::Unmodelled(what)) => Self::Undecided(what.into()),
            Some(Stop::OutOfMemory) => Self::Undecided(format!(
                "it needs more than the emulator's limit of {} GiB of memory",
                MOST_MEMORY >> 30
            )),
        }
    }
}

impl Observations {
    pub(crate) fn undecided(why: String) -> Self {
        Self {
            all: Vec::new(),
            end: End::Undecided(why),
            workgroups: None,
            has_unknown_bounds: false,
            proof: Proof::NotTried,
        }
    }

    pub(crate) fn into_run(self, session: &Session<'_>, case: &Case<'_>) -> Run {
        // IREE's own code leaves the edges of a tile to the hardware's range check.
        let is_meant = |it: &Observation| it.is_surely_guarded && case.subject.kernel.is_none();
        let shown = self.all.into_iter().filter(|it| !is_meant(it));
        let mut findings = Vec::from_iter(shown.map(|it| it.finding(case)));
        if self.has_unknown_bounds {
            findings.push(unknown_bounds(case).into());
        }
        match &self.end {
            End::Finished | End::AtFault => {}
            End::Undecided(why) => findings.push(case.subject.not_done(Level::Run, why).into()),
            End::PastALimit(why) => findings.push(case.subject.past_a_limit(why).into()),
            End::OutOfTime => {
                let limit = session.options.timeout;
                let why = format!("{} took more than {limit:?}", case.origin.described());
                findings.push(case.subject.not_done(Level::Run, &why).help(RAISE_TIMEOUT).into());
            }
        }
        Run {
            findings,
            is_finished: self.end == End::Finished,
            ran_out_of_time: self.end == End::OutOfTime,
            workgroups: self.workgroups,
            ..Run::default()
        }
    }
}

fn unknown_bounds(case: &Case<'_>) -> Diagnostic {
    let subject = &case.subject;
    let message = format!(
        "on {}, some accesses of {} were checked against all of workgroup memory, and not against their own allocation",
        subject.processor,
        subject.name()
    );
    let note = subject.finding(Severity::Note, Rule::Unchecked, message);
    note.caused_by("unknown bounds".into())
        .note("LLVM's output does not say which allocation they belong to")
}

impl Observation {
    /// It showed only on extreme inputs, which `notes` describe.
    fn blame_inputs(&mut self, notes: &[String]) {
        let ordinary = "it is right on ordinary numbers".to_owned();
        self.notes.splice(..0, [ordinary].into_iter().chain(notes.iter().cloned()));
        self.needs_range = true;
        self.wrong = None;
    }

    fn finding(self, case: &Case<'_>) -> RunFinding {
        let subject = &case.subject;
        let rule = Rule::with_id(&self.rule).unwrap_or(Rule::WrongResult);
        let severity = if self.is_guarded { Severity::Warning } else { Severity::Error };
        let message = format!("on {}, {} {}", subject.processor, subject.name(), self.what);
        let workgroup = self.workgroup.map(|it| format!("{it}, of ")).unwrap_or_default();
        let finding = subject.finding(severity, rule, message).caused_by(subject.name());
        let note = format!("in {workgroup}{}", case.described_with(&case.launch.operands));
        let help = match subject.kernel.filter(|_| self.needs_range) {
            Some(kernel) => format!(
                "if it is not meant for such inputs, give their `min` and `max` under `[inputs.kernel.{}]` in ukembed.toml",
                toml_key(kernel.name())
            ),
            None => self.help,
        };
        let mut diagnostic = finding.help(help).note(note);
        diagnostic.notes.extend(self.notes);
        RunFinding {
            diagnostic,
            instructions: self.instructions,
            is_in_workgroup_memory: self.is_in_workgroup_memory,
            wrong: self.wrong,
        }
    }
}

/// A verdict's places and workgroups refer to the emulation that gave it.
impl Emulation<'_> {
    pub(crate) fn observe(&self, verdict: Verdict) -> Observations {
        let mut all = Vec::from_iter(verdict.faults.iter().map(|fault| self.of_fault(fault)));
        let differences = verdict.differences.into_iter();
        all.extend(differences.map(|it| self.of_difference(it, verdict.workgroups_run)));
        if let Some(notes) = verdict.extreme_inputs {
            all.iter_mut().filter(|it| !it.is_guarded).for_each(|it| it.blame_inputs(&notes));
        }
        let end = match (End::of(verdict.stop), verdict.undecided, verdict.past_a_limit) {
            (End::Finished, Some(why), _) => End::Undecided(why),
            (End::Finished, _, Some(why)) if all.iter().all(|it| it.is_guarded) => {
                End::PastALimit(why)
            }
            (end, ..) => end,
        };
        let workgroups = Some(Workgroups { run: verdict.workgroups_run, total: count(self.grid) });
        let proof = Proof::of(verdict.proof, self.kernel);
        let has_unknown_bounds = self.kernel.has_unknown_bounds();
        Observations { all, end, workgroups, has_unknown_bounds, proof }
    }

    fn of_fault(&self, fault: &Fault) -> Observation {
        let (rule, mut help) = rule_of_fault(fault.kind);
        let is_write = |access: Access| access.action == Action::Write;
        if fault.kind == FaultKind::Race
            && is_write(fault.at)
            && fault.earlier.is_some_and(is_write)
        {
            help = "give each its own bytes, let one thread write in an `scf.if`, or put a barrier between the two";
        }
        let mut notes = Vec::from_iter(fault.location.map(|location| self.describe(location)));
        let mut instructions = Vec::new();
        let buffer = match fault.location {
            Some(Location::Buffer { index, .. }) => Some(index),
            _ => None,
        };
        for access in [Some(fault.at), fault.earlier].into_iter().flatten() {
            let who = self.who(access, fault.at);
            let instruction =
                self.kernel.instructions().get(access.place.0).map_or("", String::as_str);
            notes.push(format!("{who} is at `{instruction}`"));
            let label = format!("{who} {} here", verb(access.action));
            instructions.push(Mention { instruction: access.place.0, label, buffer });
        }
        Observation {
            rule: rule.id().into(),
            is_guarded: fault.kind.is_guarded(),
            is_surely_guarded: fault.kind == FaultKind::GuardedOutOfBounds,
            what: fault.message.clone(),
            help: help.into(),
            needs_range: false,
            workgroup: Some(self.which(fault.at.workgroup)),
            notes,
            instructions,
            is_in_workgroup_memory: matches!(fault.location, Some(Location::Workgroup { .. })),
            wrong: None,
        }
    }

    /// `run` is how many workgroups were.
    fn of_difference(&self, difference: Difference, run: u64) -> Observation {
        let Difference { kind, buffer, .. } = difference;
        let (rule, help) = rule_of_difference(kind);
        let numbers =
            Vec::from_iter(difference.workgroups.iter().map(|it| workgroup_number(*it, self.grid)));
        let mut notes = Vec::from_iter(only_some(numbers.clone(), run, count(self.grid)));
        if kind == DifferenceKind::LostPrecision {
            notes.push("with small whole numbers as inputs, every element is right".into());
        }
        notes.extend(difference.map);
        let label = match kind {
            DifferenceKind::Unwritten => "the nearest element that is written is stored here",
            _ => "that element is stored here",
        };
        let mention =
            |at: Place| Mention { instruction: at.0, label: label.into(), buffer: Some(buffer) };
        let wrong =
            numbers.first().zip(difference.position).filter(|_| kind == DifferenceKind::Wrong);
        Observation {
            rule: rule.id().into(),
            what: difference.message,
            help: help.into(),
            workgroup: difference.workgroups.first().map(|id| self.which(*id)),
            notes,
            instructions: Vec::from_iter(difference.store.map(mention)),
            wrong: wrong.map(|(&workgroup, position)| WrongElement { workgroup, buffer, position }),
            ..Observation::default()
        }
    }

    fn which(&self, workgroup: [u32; 3]) -> String {
        format!("workgroup {} of {}", workgroup_number(workgroup, self.grid), count(self.grid))
    }

    fn describe(&self, location: Location) -> String {
        match location {
            Location::Workgroup { offset } => format!("at byte {offset} of workgroup memory"),
            Location::Scratch { offset } => format!("at byte {offset} of scratch memory"),
            Location::Buffer { index, offset } => {
                let bytes = self.launch.buffers.get(index).map_or(0, |buffer| buffer.bytes());
                format!("at byte {offset} of operand {index}, which has {bytes}")
            }
        }
    }

    /// `first` is the access at which the fault showed.
    fn who(&self, access: Access, first: Access) -> String {
        let wave = format!("wave {}", access.wave);
        if access == first {
            wave
        } else if access.workgroup != first.workgroup {
            format!("{wave} of workgroup {}", workgroup_number(access.workgroup, self.grid))
        } else {
            format!("before that, {wave}")
        }
    }
}

/// A note on the workgroups that show a difference, unless all do that were `run` of the `total`.
fn only_some(mut numbers: Vec<u64>, run: u64, total: u64) -> Option<String> {
    numbers.sort_unstable();
    numbers.dedup();
    let which = match numbers[..] {
        _ if numbers.len() as u64 >= run => return None,
        [] => return None,
        [only] if only + 1 == total => "the last workgroup".into(),
        [only] => format!("workgroup {only}"),
        _ => format!("workgroups {}", join_some(&numbers)),
    };
    Some(format!("of the {run} workgroups that were run, it shows only in {which}"))
}

fn toml_key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_bare { name.into() } else { format!("{name:?}") }
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Read => "reads",
        Action::Write => "writes",
        Action::Update => "updates it",
        Action::Other => "is",
    }
}

/// The rule and its help.
fn rule_of_fault(kind: FaultKind) -> (Rule, &'static str) {
    match kind {
        FaultKind::Race => {
            (Rule::Race, "put a barrier between the two, or give each its own bytes")
        }
        FaultKind::MissingWait => (
            Rule::Race,
            "wait for it first: `gpu.barrier` has a fence, and a bare barrier has none",
        ),
        FaultKind::UninitializedRead => (
            Rule::UninitializedRead,
            "check that some thread writes this element before, with a barrier between",
        ),
        FaultKind::OutOfBounds => (Rule::OutOfBounds, CHECK_INDICES),
        FaultKind::GuardedOutOfBounds => (
            Rule::OutOfBounds,
            "the hardware reads zero there and drops writes; allow this if it is meant",
        ),
        FaultKind::DisputedGuard => (
            Rule::OutOfBounds,
            "AMD's manual and its simulator disagree on that check; add the offset to the index, and not as `sgprOffset`",
        ),
        FaultKind::BarrierMismatch => {
            (Rule::BarrierMismatch, "every wave must pass the same number of whole barriers")
        }
        FaultKind::StepLimit => (Rule::StepLimit, "look for a loop that cannot end"),
    }
}

/// The rule and its help.
fn rule_of_difference(kind: DifferenceKind) -> (Rule, &'static str) {
    match kind {
        DifferenceKind::LostPrecision => (
            Rule::LostPrecision,
            "look for an input or a sum that goes through a narrower type; allow this if it is meant",
        ),
        DifferenceKind::Wrong => (
            Rule::WrongResult,
            "check the layouts, and that the pattern admits only sizes and threads that the kernel handles",
        ),
        DifferenceKind::Unwritten => {
            (Rule::UnwrittenOutput, "check that the threads cover the tile")
        }
        DifferenceKind::Stray => (Rule::OutOfBounds, CHECK_INDICES),
    }
}
