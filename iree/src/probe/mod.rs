//! Probes: small programs that a pattern would match, made from the pattern itself.

pub(crate) mod ops;
mod plan;
pub(crate) mod program;
mod shape;
mod tiling;

pub use plan::{Dropped, plan};
pub use shape::{Matmul, Probe, ProbeKind};
pub use tiling::Axis;
