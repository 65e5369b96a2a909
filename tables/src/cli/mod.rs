//! What only the command line writes, and build scripts do not compile. Not for programs to name.

mod c;
mod cmake;
mod depfile;
mod emission;
mod json;
#[cfg(test)]
mod properties;
mod replacing;
mod write;

pub use c::c_embed_data;
pub use emission::{Emission, Emit};
pub(crate) use write::{check, write};
