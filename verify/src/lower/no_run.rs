//! What stands in for `run/` in a build without the emulator.

use super::job::{Attempt, Job};
use super::tested::Tested;
use crate::session::Session;
use ukembed_diagnostics::{Diagnostic, Error, Result};
use ukembed_iree::configure::Dispatch;
use ukembed_iree::{Code, Compilable, Usage};
use ukembed_model::{Function, Pattern};
use ukembed_probes::probe::Probe;
use ukembed_probes::reach::OpForm;

pub(super) fn further_probes(_: &Pattern, _: &Function, _: Option<&OpForm>) -> Vec<Probe> {
    Vec::new()
}

pub(super) struct Executable;

impl Executable {
    pub(super) fn new(_: Compilable, _: Code, _: Usage) -> Self {
        Self
    }

    pub(super) fn run(
        &self,
        _: &Session<'_>,
        _: &Job<'_, '_, '_>,
        _: &Probe,
        _: &dyn Fn(&Diagnostic) -> bool,
    ) -> Result<Attempt> {
        Err(refusal())
    }
}

pub(super) struct DispatchRun;

impl DispatchRun {
    pub(super) fn plan(_: &Dispatch<'_, '_>) -> Self {
        Self
    }

    pub(super) fn run(
        &self,
        _: &Session<'_>,
        _: &Tested<'_>,
        _: &Executable,
        _: &str,
        _: &dyn Fn(&Diagnostic) -> bool,
    ) -> Result<Attempt> {
        Err(refusal())
    }

    pub(super) fn add_counts(
        &self,
        _: &Session<'_>,
        _: &Tested<'_>,
        _: &Executable,
        _: &str,
        _: &mut Attempt,
    ) -> Result<()> {
        Err(refusal())
    }
}

fn refusal() -> Error {
    let why = "the level `run` needs the emulator\nTurn on the default feature `run` of ukembed-build, or build from a lock.";
    Error::Setup(why.into())
}
