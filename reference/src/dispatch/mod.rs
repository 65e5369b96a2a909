//! A dispatch of any op: seeded buffers for it, and what it stored against values from elsewhere.

mod peaks;
mod seeded;
mod stored;
mod sums;
mod tensor;
#[cfg(test)]
mod tests;
mod tolerance;

pub use peaks::{Peaks, RunnerUp};
pub use seeded::{Numbers, Seeded};
pub use stored::{Comparison, Stored};
pub use tensor::{Region, Tensor};
pub use tolerance::Rounding;
