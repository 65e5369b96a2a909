//! Probes: small programs that a pattern would match, made from the pattern itself.

mod consumer;
mod further;
mod launch;
pub(crate) mod ops;
mod plan;
pub(crate) mod program;
pub mod reach;
mod shape;
mod swizzle;
mod tensor;
mod tiling;

pub use consumer::Consumer;
pub use further::further;
pub use plan::{Dropped, plan, plan_in_form};
pub use program::{ENTRY_POINT, empty};
pub use shape::{Matmul, Probe, ProbeKind};
pub use tiling::Axis;
