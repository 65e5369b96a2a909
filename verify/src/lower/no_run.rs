//! What stands in for `run/` in a build without the emulator.

use super::job::{Attempt, Job};
use crate::session::Session;
use ukembed_catalog::{Diagnostic, Error, Result};
use ukembed_iree::probe::Probe;
use ukembed_iree::probe::reach::Form;
use ukembed_iree::{Code, Usage};
use ukembed_model::{Function, Pattern};

pub(super) fn further_probes(_: &Pattern, _: &Function, _: Option<&Form>) -> Vec<Probe> {
    Vec::new()
}

pub(super) struct Executable;

impl Executable {
    pub(super) fn new(_: String, _: Code, _: Usage) -> Self {
        Self
    }

    pub(super) fn run(
        &self,
        _: &Session<'_>,
        _: &Job<'_, '_, '_>,
        _: &Probe,
        _: &dyn Fn(&Diagnostic) -> bool,
    ) -> Result<Attempt> {
        let refusal = "the level `run` needs the emulator\nEnable the `run` feature of ukembed-build, or build from a lock.";
        Err(Error::Setup(refusal.into()))
    }
}
