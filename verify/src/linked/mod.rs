//! The selected files' patterns and kernels, tied to their places, their devices and each other.

mod link;
mod placed;
mod whole;

pub use placed::{Pair, PlacedFunction, PlacedPattern, by_benefit, targets};
pub use whole::{Linked, Modules};
