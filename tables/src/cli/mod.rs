//! What only the command line writes, and build scripts do not compile. Not for programs to name.

mod c;
mod cmake;
mod depfile;
mod json;
#[cfg(test)]
mod properties;
mod write;

pub use c::c_embed_data;
pub use write::{Emission, Emit};
pub(crate) use write::{check, write};
