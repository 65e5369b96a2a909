//! A verification, with what only its report needs.

use crate::admitted::{self, Admitted};
use ukembed_catalog::Selection;
use ukembed_diagnostics::Result;
use ukembed_verify::stages::verify_and_inspect;
use ukembed_verify::{Options, Runner, Verification};

pub struct Report {
    verification: Verification,
    pub(crate) patterns: Vec<Admitted>,
}

impl Report {
    /// Verifies, and also says which ops each pattern takes.
    pub fn with_patterns(
        selection: &Selection<'_>,
        options: &Options,
        runner: &dyn Runner,
    ) -> Result<Self> {
        let mut patterns = Vec::new();
        let verification = verify_and_inspect(selection, options, Some(runner), &mut |subjects| {
            patterns = admitted::of_all(subjects)
        })?;
        Ok(Self { verification, patterns })
    }
}

impl From<Verification> for Report {
    fn from(verification: Verification) -> Self {
        Self { verification, patterns: Vec::new() }
    }
}

impl std::ops::Deref for Report {
    type Target = Verification;

    fn deref(&self) -> &Verification {
        &self.verification
    }
}
