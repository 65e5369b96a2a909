//! The static table.

use crate::component::RawComponent;
use crate::paths::Paths;
use crate::{Component, Device, Error, File, Status, env};
use core::fmt;

/// A [`Table`], as generated code spells it.
#[doc(hidden)]
pub struct RawTable {
    pub files: &'static [File],
    pub paths: Paths,
    /// From a role or a file name to all the files of that role.
    pub roles: phf::Map<&'static str, &'static [u32]>,
    /// The targets built. Each is a *view*, the bit above its position in a mask of views. Bit 0
    /// is the view of a device that none of them serves.
    pub targets: &'static [&'static str],
    /// The manifest's own targets, each with its fallback.
    pub declared: &'static [(&'static str, Option<&'static str>)],
    pub components: &'static [RawComponent],
    pub iree_release: &'static str,
    pub level: &'static str,
    pub encoding: &'static str,
}

/// The files of a catalog that were selected, verified and embedded.
///
/// ```
/// # mod kernels { include!("../doc/kernels.rs"); }
/// use kernels::TABLE;
///
/// assert!(!TABLE.is_empty());
/// assert_eq!(TABLE.iter().count(), TABLE.len());
/// assert!(TABLE.get("gfx942/patterns.mlir").is_some());
/// assert!(TABLE.targets().contains(&"gfx942"));
/// assert_eq!(TABLE.encoding(), "text");
/// println!("passed `{}` with IREE {}", TABLE.level(), TABLE.iree_release());
/// ```
pub struct Table(#[doc(hidden)] pub RawTable);

impl Table {
    /// The file at `path` in the catalog, whatever device or component it is for.
    #[inline]
    pub fn get(&self, path: &str) -> Option<&'static File> {
        self.0.files.get(self.0.paths.candidate(path)?).filter(|file| file.path() == path)
    }

    /// How many files it holds.
    pub const fn len(&self) -> usize {
        self.0.files.len()
    }

    /// Whether it holds no file.
    pub const fn is_empty(&self) -> bool {
        self.0.files.is_empty()
    }

    /// Its files, sorted by path.
    pub fn iter(&self) -> core::slice::Iter<'static, File> {
        self.0.files.iter()
    }

    /// The targets that it was built for: the list, or with no list those that its files name.
    pub const fn targets(&self) -> &'static [&'static str] {
        self.0.targets
    }

    /// The components that were built for at least one device.
    pub fn components(&'static self) -> impl Iterator<Item = Component> {
        let built = self.0.components.iter().filter(|raw| raw.views != 0);
        built.map(move |raw| Component { table: self, raw })
    }

    /// The IREE release that verified it, as `iree-compile --version` gives it.
    pub const fn iree_release(&self) -> &'static str {
        self.0.iree_release
    }

    /// The last level of verification that all its files passed: `lit`, `check`, `lower` or `run`.
    ///
    /// It is below the build's level if work on a file was left unchecked, and `none` if that was
    /// a file's RUN lines.
    pub const fn level(&self) -> &'static str {
        self.0.level
    }

    /// `text`, or `bytecode` that [`iree_release`](Self::iree_release) wrote.
    pub const fn encoding(&self) -> &'static str {
        self.0.encoding
    }

    /// What the device `id` gets, less the components that `UKEMBED_DISABLE` names.
    ///
    /// `id` is a processor, a generic or a product, with or without target features.
    ///
    /// # Errors
    ///
    /// When `id` is no known target. A known one that was not built is no error here:
    /// [`Device::get`] says what it lacks.
    pub fn device(&'static self, id: &str) -> Result<Device, Error> {
        env::with_disabled(|list| Device::new(self, id, list, Status::DisabledByEnv))
    }

    /// Like [`device`](Self::device), with `disabled` in place of `UKEMBED_DISABLE`.
    ///
    /// ```
    /// # mod kernels { include!("../doc/kernels.rs"); }
    /// let device = kernels::TABLE.device_with("mi300x", "mha").unwrap();
    /// assert!(device.get("mha.mlir").is_err());
    /// ```
    ///
    /// # Errors
    ///
    /// When `id` is no known target.
    pub fn device_with(&'static self, id: &str, disabled: &str) -> Result<Device, Error> {
        Device::new(self, id, disabled, Status::DisabledByCaller)
    }

    pub(crate) fn targets_in(&self, views: u128) -> impl Iterator<Item = &'static str> + use<> {
        let targets = self.0.targets.iter().zip(1..);
        targets.filter(move |(_, bit)| views >> bit & 1 == 1).map(|(name, _)| *name)
    }
}

impl IntoIterator for &Table {
    type Item = &'static File;
    type IntoIter = core::slice::Iter<'static, File>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("targets", &self.0.targets)
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
