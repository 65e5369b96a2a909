//! The `lower` and `run` levels: each pattern's probes compile, with its kernel in them, and
//! compute the right numbers.

mod budget;
mod compile;
mod job;
mod kept_probes;
mod run;
mod stage;

pub(crate) use stage::lower;
