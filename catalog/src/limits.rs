//! Bounds on a catalog, far above real use, that turn an accident into a quick refusal.

pub use ukembed_diagnostics::FILE_BYTES;
pub const TOTAL_BYTES: u64 = 256 << 20;
pub const FILES: usize = 20_000;
/// Files of any kind and folders, which links can multiply without forming a loop.
pub const ENTRIES: usize = 200_000;
pub const FOLDER_DEPTH: usize = 32;
/// A set of components is a 64-bit mask.
pub const COMPONENTS: usize = 64;
/// With the built-in targets, a set of views is a 128-bit mask.
pub const DECLARED_TARGETS: usize = 64;
