//! The result of `match`.

use super::model_ops::ModelOp;
use ukembed_diagnostics::Target;
use ukembed_verify::spec::translate::Member;

/// What each op of a model gets from a catalog.
pub struct Matches {
    pub(super) device: Target,
    pub(super) iree_release: String,
    pub(super) has_patterns: bool,
    pub(super) ops: Vec<MatchedOp>,
    pub(super) unused: Vec<Unused>,
}

pub(super) struct MatchedOp {
    pub op: ModelOp,
    /// What `iree-compile` gave it.
    pub choice: Option<Choice>,
    /// If it got nothing, the nearest patterns.
    pub misses: Vec<Miss>,
    /// How our model of the patterns differs from what `iree-compile` did.
    pub disagreement: Option<String>,
    pub built_in: Option<BuiltIn>,
}

#[derive(PartialEq)]
pub(super) struct Choice {
    pub pattern: String,
    /// `None` for a pattern that only configures.
    pub kernel: Option<String>,
}

impl From<Member<'_, '_>> for Choice {
    fn from(Member { placed, .. }: Member<'_, '_>) -> Self {
        let kernel = placed.pattern.kernel().map(|kernel| kernel.function);
        Self { pattern: placed.item().name, kernel }
    }
}

pub(super) struct Miss {
    pub pattern: String,
    /// A sentence, which names the pattern.
    pub reason: String,
}

/// What an IREE that was built with the patterns does, where that is not known to be the same.
pub(super) enum BuiltIn {
    Chooses(Option<Choice>),
    /// The text says why that cannot be told.
    Unknown(String),
}

/// A pattern that took no op.
pub(super) struct Unused {
    pub pattern: String,
    /// Its file and line in the catalog.
    pub place: String,
    /// Why the spec does not hold it.
    pub left_out: Option<String>,
}
