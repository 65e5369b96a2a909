//! Holding what was stored against what should be there.

mod difference;
mod map;
mod stored;
mod tolerance;

pub use difference::{Difference, DifferenceKind};
pub use stored::{Comparison, Stored, Wanted};
pub use tolerance::Rounding;
