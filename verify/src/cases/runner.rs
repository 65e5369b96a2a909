//! What runs compiled cases. It is in a crate of its own, which a build script can go without.

use super::case::Case;
use crate::cost::Cost;
use crate::coverage::{Evidence, Workgroups};
use crate::session::Session;
use nanoserde::{DeBin, SerBin};
use ukembed_catalog::InputRange;
use ukembed_diagnostics::{Diagnostic, Result};
use ukembed_iree::Compiled;

pub trait Runner: Sync {
    /// Runs the code, and holds what it wrote against the case's oracle. With a `range`, each input is within that.
    fn run(
        &self,
        session: &Session<'_>,
        case: &Case<'_>,
        compiled: &Compiled,
        range: Option<InputRange>,
    ) -> Result<Run>;

    /// Points a finding at the kernel's lines, and says where a wrong result comes from. That takes
    /// more compiles and runs, so it is asked only for a finding that will be shown.
    fn explain(
        &self,
        session: &Session<'_>,
        case: &Case<'_>,
        compiled: &Compiled,
        range: Option<InputRange>,
        finding: &mut RunFinding,
    ) -> Result<()>;
}

#[derive(Default)]
pub struct Run {
    pub findings: Vec<RunFinding>,
    /// Whether its values were judged, whatever that found.
    pub is_finished: bool,
    pub ran_out_of_time: bool,
    pub cost: Cost,
    pub workgroups: Option<Workgroups>,
    pub evidence: Option<Evidence>,
}

pub struct RunFinding {
    pub diagnostic: Diagnostic,
    /// The first is the one to blame.
    pub instructions: Vec<Mention>,
    pub is_in_workgroup_memory: bool,
    pub wrong: Option<WrongElement>,
}

/// An instruction that a finding is about.
#[derive(Clone, SerBin, DeBin)]
pub struct Mention {
    /// Its position in the code.
    pub instruction: usize,
    /// What to say at its line.
    pub label: String,
    /// The one that it loads from or stores to, where that is known.
    pub buffer: Option<usize>,
}

#[derive(Clone, Copy, Debug, SerBin, DeBin)]
pub struct WrongElement {
    /// The number of the one that stored it.
    pub workgroup: u64,
    pub buffer: usize,
    pub position: u64,
}

impl Mention {
    pub fn adding(self, words: &str) -> Self {
        Self { label: self.label + words, ..self }
    }
}

impl From<Diagnostic> for RunFinding {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, instructions: Vec::new(), is_in_workgroup_memory: false, wrong: None }
    }
}
