//! Patterns and kernels as a tuning spec, which stock `iree-compile` applies.

#[cfg(feature = "cli")]
mod device;
#[allow(dead_code, reason = "nothing compiles a program with a marked spec yet")]
pub(crate) mod marked;
#[cfg(feature = "cli")]
mod notes;
#[allow(dead_code, reason = "nothing compiles a program with a marked spec yet")]
pub(crate) mod translate;
#[cfg(feature = "cli")]
mod write;

#[cfg(feature = "cli")]
pub use write::write_spec;
