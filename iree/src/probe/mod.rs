//! Probes: small programs that a pattern would match, made from the pattern itself.

mod consumer;
#[cfg(feature = "run")]
mod further;
pub(crate) mod ops;
mod plan;
pub(crate) mod program;
pub mod reach;
mod shape;
mod swizzle;
mod tensor;
#[cfg(feature = "run")]
mod tiling;

pub use consumer::Consumer;
#[cfg(feature = "run")]
pub use further::further;
pub use plan::{Dropped, plan, plan_in_form};
pub use program::ENTRY_POINT;
pub use shape::{Matmul, Probe, ProbeKind};
#[cfg(feature = "run")]
pub use tiling::Axis;
