//! One embedded file.

use crate::data::Data;
use core::fmt;

/// A [`File`], as generated code spells it.
#[doc(hidden)]
pub struct RawFile {
    pub path: &'static str,
    pub role: &'static str,
    pub targets: &'static [&'static str],
    pub component: Option<&'static str>,
    /// The views (see `RawTable::targets`) for which it was selected.
    pub views: u128,
    /// The files that it follows. Empty when it follows none.
    pub named_by: &'static [u32],
    pub sha256: &'static [u8; 32],
    pub data: Data,
}

/// An embedded file.
///
/// ```
/// # mod kernels { include!("../doc/kernels.rs"); }
/// let file = kernels::TABLE.get("gfx942/patterns.mlir").unwrap();
/// assert_eq!((file.path(), file.name()), ("gfx942/patterns.mlir", "patterns.mlir"));
/// assert_eq!((file.role(), file.targets()), ("patterns.mlir", &["gfx942"][..]));
/// assert_eq!(file.component(), None);
/// assert_eq!(file.bytes().as_ptr().addr() % 64, 0);
/// assert_eq!(file.bytes_with_nul().last(), Some(&0));
/// assert_eq!(file.sha256().len(), 32);
/// ```
pub struct File(#[doc(hidden)] pub RawFile);

impl File {
    /// Its path in the catalog, with `/` between folders.
    pub const fn path(&self) -> &'static str {
        self.0.path
    }

    /// The last part of its path.
    pub fn name(&self) -> &'static str {
        self.0.path.rsplit('/').next().unwrap_or_default()
    }

    /// Its name without the words that are targets.
    pub const fn role(&self) -> &'static str {
        self.0.role
    }

    /// The targets that its path names. A shared file has none.
    pub const fn targets(&self) -> &'static [&'static str] {
        self.0.targets
    }

    /// The component that it belongs to.
    pub const fn component(&self) -> Option<&'static str> {
        self.0.component
    }

    /// The bytes that were verified. They are aligned to 64, and a NUL follows them.
    ///
    /// A compressed file is inflated by the first call, once, whichever threads ask.
    pub fn bytes(&self) -> &'static [u8] {
        self.bytes_with_nul().split_last().map_or(&[], |(_, bytes)| bytes)
    }

    /// [`bytes`](Self::bytes) and the NUL after them, for parsers that need one.
    pub fn bytes_with_nul(&self) -> &'static [u8] {
        self.0.data.get()
    }

    /// The SHA-256 of [`bytes`](Self::bytes).
    pub const fn sha256(&self) -> &'static [u8; 32] {
        self.0.sha256
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("File").field(&self.0.path).finish()
    }
}
