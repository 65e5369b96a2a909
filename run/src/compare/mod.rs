//! Holding what was stored against what should be there.

mod map;
mod stored;
mod tolerance;

pub use stored::{Comparison, Stored, Wanted};
pub use tolerance::Rounding;
