//! Static tables of verified MLIR microkernels.
//!
//! `ukembed-build` (in a build script) or `ukembed embed` writes a [`Table`]; this crate reads it.
//! A table needs no start-up work, and no lookup allocates. Only a compressed file's first use does.
//!
//! ```
//! # mod kernels { include!("../doc/kernels.rs"); }
//! # fn main() -> Result<(), ukembed::Error> {
//! let file = kernels::TABLE.get("gfx942/patterns.mlir").unwrap();
//! let device = kernels::TABLE.device("gfx942:sramecc+:xnack-")?;
//! assert_eq!(device.get("patterns.mlir")?.bytes(), file.bytes());
//! # Ok(())
//! # }
//! ```
//!
//! Without its default features the crate is `no_std` and reads no environment.

#![no_std]
#![warn(missing_docs)]

#[cfg(feature = "std")]
extern crate std;

mod component;
mod data;
mod device;
mod env;
mod error;
mod excerpt;
mod file;
mod paths;
mod table;
mod target;

pub use component::{Component, Status};
pub use device::Device;
pub use error::{Error, ErrorKind};
pub use file::File;
pub use table::Table;

/// Includes the table that the build script wrote with `embed(name)`.
///
/// It defines `TABLE`, and a constant for each file: `gfx942/matmul.mlir` is `GFX942_MATMUL_MLIR`.
///
/// ```ignore
/// mod kernels {
///     ukembed::include_table!("kernels");
/// }
/// ```
#[macro_export]
macro_rules! include_table {
    ($name:literal) => {
        ::core::include!(::core::concat!(
            ::core::env!(
                "OUT_DIR",
                "include_table! needs a build script that calls `embed` on a Build or a Locked"
            ),
            "/",
            $name,
            ".rs"
        ));
    };
}

/// What generated code and the other ukembed crates need. Not for programs to name.
#[doc(hidden)]
pub mod __private {
    pub use crate::component::{RawComponent, activate, split_names};
    #[cfg(feature = "compress")]
    pub use crate::data::Packed;
    pub use crate::data::{Aligned, Data};
    pub use crate::file::{RawFile, Reach, row};
    pub use crate::paths::{Paths, path_hashes};
    pub use crate::table::RawTable;
    pub use crate::target::{GENERICS, PRODUCTS, UNGROUPED, builtin, generic_of, processor_of};
    pub use phf;
}
