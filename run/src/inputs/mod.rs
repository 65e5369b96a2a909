//! What a case's buffers hold before it runs. `rounds` says which kinds each case gets.

mod exact;
mod operands;
mod peaks;
mod random;
pub(crate) mod rounds;
mod seeded;

pub use exact::Precision;
pub(crate) use exact::Spot;
pub use operands::Operands;
pub use peaks::{Peaks, RunnerUp, rounds_of_peaks};
pub use seeded::{Numbers, Seeded};
