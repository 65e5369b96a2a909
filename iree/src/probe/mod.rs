//! Probes: small programs that a pattern would match, made from the pattern itself.

#[cfg(feature = "run")]
mod further;
pub(crate) mod ops;
mod plan;
pub(crate) mod program;
mod shape;
#[cfg(feature = "run")]
mod tiling;

#[cfg(feature = "run")]
pub use further::further;
pub use plan::{Dropped, plan};
pub use program::ENTRY_POINT;
pub use shape::{Matmul, Probe, ProbeKind};
#[cfg(feature = "run")]
pub use tiling::Axis;
