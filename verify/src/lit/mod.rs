//! RUN lines, as LLVM's lit runs them with an external shell, which is how IREE configures it.

mod condition;
mod directives;
mod plain;
mod reads;
mod runner;
mod script;
mod shell;
mod stage;
mod substitute;
mod verdict;

pub use plain::run_paths;
pub(crate) use stage::verify;
pub use verdict::{TestResult, Verdict};
