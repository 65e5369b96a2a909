//! Patterns and kernels as a tuning spec, which stock `iree-compile` applies.

pub mod marked;
pub mod translate;
