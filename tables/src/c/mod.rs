//! Tables as C source, which also compiles as C++.

mod plain;
mod table;
mod toc;

pub use plain::c_embed_data;
pub(crate) use table::{flat_names, header, source, stamp};
