//! The levels of verification, which a lock records.

use std::fmt;

/// How much to prove. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Each file parses in `iree-opt` with no unregistered dialect, and its RUN lines pass.
    Lit,
    /// Patterns, kernels and targets agree with each other.
    Check,
    /// Each pattern compiles to a code object for its targets, with its kernel in it.
    Lower,
    /// Each kernel computes the right numbers, emulated on the CPU.
    #[default]
    Run,
}

#[doc(hidden)]
impl Level {
    pub const ALL: &[Self] = &[Self::Lit, Self::Check, Self::Lower, Self::Run];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lit => "lit",
            Self::Check => "check",
            Self::Lower => "lower",
            Self::Run => "run",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|level| level.name() == name)
    }

    /// The level below it. `None` for the first.
    pub fn previous(self) -> Option<Self> {
        Self::ALL.iter().copied().rfind(|level| *level < self)
    }

    /// The level above it. The last has only itself.
    pub fn next(self) -> Self {
        Self::ALL.iter().copied().find(|level| *level > self).unwrap_or(self)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
