//! What a case's buffers hold before it runs. `rounds` says which kinds each case gets.

mod domain;
mod exact;
mod motifs;
mod operands;
mod peaks;
mod random;
pub(crate) mod rounds;
pub(crate) mod scalars;
mod seeded;

pub use domain::Domain;
pub use exact::Precision;
pub(crate) use exact::Spot;
pub use motifs::Motif;
pub use operands::Operands;
pub use peaks::{RunnerUp, Sweep};
pub(crate) use random::random;
pub use seeded::{Numbers, Seeded, Signs, Sizes};
