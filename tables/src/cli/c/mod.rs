//! Tables as C source, which also compiles as C++.

mod name;
mod plain;
mod table;
mod toc;

pub(crate) use name::check_name;
pub use plain::c_embed_data;
pub(crate) use table::{flat_names, header, source, stamp};
