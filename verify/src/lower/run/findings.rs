//! What a run found, as diagnostics that point into the kernel.

use super::verdict::Verdict;
use super::{Executable, lines};
use crate::lower::tested::Tested;
use crate::session::Session;
use ukembed_diagnostics::{Diagnostic, Result, Rule, Severity, join};
use ukembed_emulate::{Access, Action, Fault, FaultKind, Location, Place};
use ukembed_model::Shaped;
use ukembed_model::ir::Loc;
use ukembed_reference::{Difference, DifferenceKind};

const CHECK_INDICES: &str =
    "check the indices, and that the pattern admits only sizes that the kernel handles";

/// A probe, as messages tell of it.
pub(super) struct ProbeName {
    pub name: String,
    /// Those of its op's operands, and those of the buffers that it binds.
    pub shapes: Vec<Shaped>,
    pub buffers: Vec<Shaped>,
}

pub(super) struct Reporter<'a> {
    pub session: &'a Session<'a>,
    pub tested: &'a Tested<'a>,
    pub probe: &'a ProbeName,
    pub executable: &'a Executable,
    pub will_be_shown: &'a dyn Fn(&Diagnostic) -> bool,
}

impl Reporter<'_> {
    pub(super) fn findings(&self, verdict: &Verdict) -> Result<Vec<Diagnostic>> {
        let mut findings = Vec::new();
        // IREE's own code leaves the edges of a tile to the hardware's range check.
        let is_meant = |fault: &Fault| {
            self.tested.kernel.is_none() && fault.kind == FaultKind::GuardedOutOfBounds
        };
        for fault in verdict.faults.iter().filter(|fault| !is_meant(fault)) {
            findings.push(self.of_fault(fault, verdict)?);
        }
        for (difference, workgroup) in &verdict.differences {
            findings.push(self.of_difference(difference, *workgroup, verdict)?);
        }
        Ok(findings)
    }

    fn of_fault(&self, fault: &Fault, verdict: &Verdict) -> Result<Diagnostic> {
        let (rule, severity, help) = rule_of_fault(fault.kind);
        let mut finding = self.finding(severity, rule, &fault.message).help(help);
        finding = finding.note(self.where_run(Some(fault.at.workgroup), verdict));
        finding.notes.extend(fault.location.map(|location| self.describe(location)));
        let mut labels = Vec::new();
        for access in [Some(fault.at), fault.earlier].into_iter().flatten() {
            let who = who(access, fault.at, verdict);
            finding = finding.note(format!("{who} is at `{}`", self.instruction(access.place)));
            labels.push((access.place, format!("{who} {} here", verb(access.action))));
        }
        if (self.will_be_shown)(&finding) {
            let lines = self.point_at(&mut finding, labels)?;
            if let Some(Location::Workgroup { .. }) = fault.location
                && let Some(kernel) = self.tested.kernel
                && let [allocation] =
                    lines::allocations_at(&self.session.generic(kernel.source)?, kernel, &lines)[..]
            {
                finding = finding.related(kernel.place(allocation), "the allocation");
            }
        }
        Ok(finding)
    }

    fn of_difference(
        &self,
        difference: &Difference,
        workgroup: Option<[u32; 3]>,
        verdict: &Verdict,
    ) -> Result<Diagnostic> {
        let (rule, help) = rule_of_difference(difference.kind, verdict.only_lost_precision);
        let mut finding = self.finding(Severity::Error, rule, &difference.message).help(help);
        finding = finding.note(self.where_run(workgroup, verdict));
        if rule == Rule::LostPrecision {
            finding = finding.note("with small whole numbers as inputs, every element is right");
        }
        finding.notes.extend(difference.map.clone());
        if let Some(store) = difference.store.filter(|_| (self.will_be_shown)(&finding)) {
            self.point_at(&mut finding, vec![(store, "that element is stored here".into())])?;
        }
        Ok(finding)
    }

    fn finding(&self, severity: Severity, rule: Rule, what: &str) -> Diagnostic {
        let message = format!("on {}, {} {what}", self.tested.processor, self.tested.name());
        self.tested.finding(severity, rule, message).caused_by(self.tested.name())
    }

    /// Puts the lines of these instructions in place of the kernel's first, and returns them.
    fn point_at(&self, finding: &mut Diagnostic, labels: Vec<(Place, String)>) -> Result<Vec<Loc>> {
        let (mut lines, mut related) = (Vec::new(), Vec::new());
        let Some(kernel) = self.tested.kernel else { return Ok(lines) };
        for (place, label) in labels {
            if let Some(line) =
                self.executable.line_of(self.session, self.tested.processor, place)?
            {
                lines.push(line);
                related.push((kernel.place(line), label));
            }
        }
        if !related.is_empty() {
            finding.related = related;
        }
        Ok(lines)
    }

    fn instruction(&self, place: Place) -> &str {
        let kernel = self.executable.kernel.as_ref().ok();
        kernel.and_then(|kernel| kernel.instructions().get(place.0)).map_or("", String::as_str)
    }

    fn where_run(&self, workgroup: Option<[u32; 3]>, verdict: &Verdict) -> String {
        let probe = format!("{} ({})", self.probe.name, join(&self.probe.shapes));
        let Some(workgroup) = workgroup else { return format!("in {probe}") };
        let count: u64 = verdict.grid.map(u64::from).iter().product();
        format!("in workgroup {} of {count}, of {probe}", number(workgroup, verdict))
    }

    fn describe(&self, location: Location) -> String {
        match location {
            Location::Workgroup { offset } => format!("at byte {offset} of workgroup memory"),
            Location::Scratch { offset } => format!("at byte {offset} of scratch memory"),
            Location::Buffer { index, offset } => {
                let bytes =
                    self.probe.buffers.get(index).and_then(Shaped::bytes).unwrap_or_default();
                format!("at byte {offset} of operand {index}, which has {bytes}")
            }
        }
    }
}

fn number(workgroup: [u32; 3], verdict: &Verdict) -> u64 {
    let ([x, y, z], [width, height, _]) = (workgroup.map(u64::from), verdict.grid.map(u64::from));
    x + width * (y + height * z)
}

/// `first` is the access at which the fault showed.
fn who(access: Access, first: Access, verdict: &Verdict) -> String {
    let wave = format!("wave {}", access.wave);
    if access == first {
        wave
    } else if access.workgroup != first.workgroup {
        format!("{wave} of workgroup {}", number(access.workgroup, verdict))
    } else {
        format!("before that, {wave}")
    }
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Read => "reads",
        Action::Write => "writes",
        Action::Other => "is",
    }
}

/// The rule, its severity and its help.
fn rule_of_fault(kind: FaultKind) -> (Rule, Severity, &'static str) {
    let (rule, help) = match kind {
        FaultKind::Race => {
            (Rule::Race, "put a barrier between the two, or give each its own bytes")
        }
        FaultKind::MissingWait => (
            Rule::Race,
            "wait for it first: `gpu.barrier` has a fence, and a bare barrier has none",
        ),
        FaultKind::UninitializedRead => {
            (Rule::UninitializedRead, "write it first, with a barrier between")
        }
        FaultKind::OutOfBounds => (Rule::OutOfBounds, CHECK_INDICES),
        FaultKind::GuardedOutOfBounds => {
            let help = "the hardware reads zero there and drops writes; allow this if it is meant";
            return (Rule::OutOfBounds, Severity::Warning, help);
        }
        FaultKind::BarrierMismatch => {
            (Rule::BarrierMismatch, "every wave must pass the same number of whole barriers")
        }
        FaultKind::StepLimit => (Rule::StepLimit, "look for a loop that cannot end"),
    };
    (rule, Severity::Error, help)
}

/// The rule and its help.
fn rule_of_difference(kind: DifferenceKind, only_lost_precision: bool) -> (Rule, &'static str) {
    match kind {
        DifferenceKind::Wrong if only_lost_precision => (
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
