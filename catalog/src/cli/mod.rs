//! What only the command line needs, and build scripts do not compile.

mod allowances;
mod inputs;
mod lock_text;
mod resolve;

pub use allowances::allowances;
pub use resolve::Resolution;
