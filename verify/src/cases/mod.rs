//! The `lower` and `run` levels. All that is compiled and run is a [`Case`], and one `pipeline`
//! takes each through compile, measure, run, compare and record.
//!
//! Cases come from `probes` and from `programs`. `stage` puts them in order.

mod attempt;
mod budget;
mod case;
mod compile;
mod dump;
mod figures;
mod fingerprint;
mod kept_probes;
mod pipeline;
mod plan;
mod probes;
mod programs;
mod rejection;
mod rows;
mod runner;
mod shared_trait;
mod stage;
mod subject;

pub use case::{Case, Origin, Program};
pub use compile::compile;
pub(crate) use dump::check_dump;
pub use fingerprint::fingerprint;
pub use programs::learning::learn_domains;
pub use runner::{Mention, Run, RunFinding, Runner, WrongElement};
pub(crate) use stage::verify_cases;
pub use subject::CaseSubject;
pub use ukembed_iree::Compiled;
