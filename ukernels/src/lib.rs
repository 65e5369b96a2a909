//! Matmul microkernels for AMD GPUs, and the IREE patterns that select them.
//!
//! They have not run on AMD hardware, and no speed is claimed for them.
//!
//! ```
//! # fn main() -> Result<(), ukembed::Error> {
//! let device = ukembed_ukernels::TABLE.device("gfx942")?;
//! let patterns = device.get("ukernel_patterns_f16.mlir")?;
//! assert!(patterns.bytes().starts_with(b"// RUN: iree-opt"));
//! # Ok(())
//! # }
//! ```

#![no_std]

ukembed::include_table!("ukernels");
