//! Probes: small programs that a pattern would match, made from the pattern itself.

mod consumer;
mod kind;
mod launch;
pub(crate) mod program;
mod shape;
mod sizes;
mod swizzle;

pub use consumer::Consumer;
pub use kind::ProbeKind;
pub use program::{ENTRY_POINT, empty};
pub use shape::{Dropped, Probe, ProbeOp};
pub use sizes::{further, plan_in_form};
