//! Groups of files that can be switched off, and the choice between those that conflict.

use crate::Table;
use core::fmt;

/// A declared component, as generated code spells it. A set of components is a mask of their
/// positions in the table, where the preferred one of two rivals comes first.
#[derive(Debug)]
#[doc(hidden)]
pub struct RawComponent {
    pub name: &'static str,
    /// The views for which one of its files was selected.
    pub views: u128,
    pub conflicts: u64,
}

/// A component of which at least one file is in the table.
///
/// ```
/// # mod kernels { include!("../doc/kernels.rs"); }
/// let mha = kernels::TABLE.components().find(|c| c.name() == "mha").unwrap();
/// assert!(mha.targets().eq(["gfx942"]));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Component {
    pub(crate) table: &'static Table,
    pub(crate) raw: &'static RawComponent,
}

impl Component {
    /// Its name in `ukembed.toml`.
    pub const fn name(&self) -> &'static str {
        self.raw.name
    }

    /// Those of [`Table::targets`] for which it was built.
    pub fn targets(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.table.targets_in(self.raw.views)
    }
}

/// Whether a device uses a component, and if not, why. `Display` says it in words.
///
/// ```
/// # mod kernels { include!("../doc/kernels.rs"); }
/// let device = kernels::TABLE.device_with("gfx1100", "").unwrap();
/// assert_eq!(device.component("mha"), Some(ukembed::Status::NotBuilt));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The device gets its files.
    Active,
    /// None of its files was selected for this device.
    NotBuilt,
    /// `UKEMBED_DISABLE` names it.
    DisabledByEnv,
    /// The list given to [`Table::device_with`] names it.
    DisabledByCaller,
    /// It conflicts with this component, which is active.
    Conflicts(&'static str),
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Active => f.write_str("active"),
            Self::NotBuilt => f.write_str("not built for this device"),
            Self::DisabledByEnv => f.write_str("switched off by UKEMBED_DISABLE"),
            Self::DisabledByCaller => f.write_str("switched off by the caller"),
            Self::Conflicts(rival) => write!(f, "switched off by its active rival `{rival}`"),
        }
    }
}

/// The names in a list of components.
pub fn split_names(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c.is_ascii_whitespace() || matches!(c, ',' | ':' | ';'))
        .filter(|name| !name.is_empty())
}

/// The active set: each of the `candidates` (position and conflicts, best first) that no earlier
/// active one conflicts with.
pub fn activate(candidates: impl Iterator<Item = (usize, u64)>) -> u64 {
    candidates.fold(
        0,
        |active, (position, conflicts)| {
            if active & conflicts == 0 { active | 1 << position } else { active }
        },
    )
}
