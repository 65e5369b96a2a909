//! The `lower` and `run` levels: each pattern's probes compile, with its kernel in them, and
//! compute the right numbers.

mod announcer;
mod attempts;
mod budget;
mod compile;
mod job;
mod kept_probes;
mod plan;
mod programs;
mod rows;
#[cfg_attr(not(feature = "run"), path = "no_run.rs")]
mod run;
mod stage;
mod tested;

pub(crate) use stage::lower;
