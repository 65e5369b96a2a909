//! What only the command line needs, and build scripts do not compile.

mod inputs;
mod lock;
mod parts;
mod resolve;

pub use lock::allowances;
pub use parts::parts;
pub use resolve::Resolution;
