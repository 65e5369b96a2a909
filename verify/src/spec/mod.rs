//! Patterns and kernels as a tuning spec, which stock `iree-compile` applies.

#[cfg(feature = "cli")]
mod device;
pub(crate) mod marked;
#[cfg(feature = "cli")]
mod notes;
pub(crate) mod translate;
#[cfg(feature = "cli")]
mod write;

#[cfg(feature = "cli")]
pub use device::Device;
#[cfg(feature = "cli")]
pub(crate) use device::Verified;
#[cfg(feature = "cli")]
pub use write::write_spec;
