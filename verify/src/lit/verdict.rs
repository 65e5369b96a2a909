//! What lit says of a test.

use std::sync::Arc;
use ukembed_diagnostics::{Diagnostic, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    XFail,
    Unsupported,
    Unresolved,
    Timeout,
    Fail,
    XPass,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::XFail => "XFAIL",
            Self::Unsupported => "UNSUPPORTED",
            Self::Unresolved => "UNRESOLVED",
            Self::Timeout => "TIMEOUT",
            Self::Fail => "FAIL",
            Self::XPass => "XPASS",
        }
    }

    pub fn is_failure(self) -> bool {
        self > Self::Unsupported
    }
}

#[derive(Debug)]
pub struct TestResult {
    pub source: Arc<Source>,
    pub verdict: Verdict,
    /// Why it failed or was not run.
    pub finding: Option<Diagnostic>,
}
