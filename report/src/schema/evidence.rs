//! The `evidence` of a row or a kernel.

use serde::{Deserialize, Serialize};
use ukembed_verify::coverage;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Proved,
    Tested,
}

impl Evidence {
    pub(crate) fn of(is_proved: bool) -> Self {
        if is_proved { Self::Proved } else { Self::Tested }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Tested => "tested",
        }
    }
}

impl From<&coverage::Evidence> for Evidence {
    fn from(evidence: &coverage::Evidence) -> Self {
        Self::of(matches!(evidence, coverage::Evidence::Proved))
    }
}
