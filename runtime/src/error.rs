//! Why a lookup failed.

use crate::excerpt::Excerpt;
use crate::{File, Status, Table};
use core::fmt;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The ID is no known target.
    UnknownDevice,
    /// No file in the table has that role or name.
    NoSuchRole,
    /// The table has it for other devices only.
    NotBuilt,
    /// It is in a component that is not active, or only such a component's files name it.
    SwitchedOff,
    /// A more specific file stands in for it, or for the file that names it.
    Replaced,
}

#[derive(Clone, Copy)]
pub(crate) enum Cause {
    UnknownDevice,
    NoSuchRole,
    /// The views that do have it, as bytes: a `u128` would pad the error past clippy's size limit.
    NotBuilt([u8; 16]),
    SwitchedOff(&'static str, Status),
    /// The loser and the winner.
    Replaced(&'static File, &'static File),
}

/// A failed lookup. `Display` gives the reason in full.
///
/// ```
/// # mod kernels { include!("../doc/kernels.rs"); }
/// let error = kernels::TABLE.device("gfx1100").unwrap().get("mha.mlir").unwrap_err();
/// assert_eq!(error.kind(), ukembed::ErrorKind::NotBuilt);
/// assert_eq!(error.to_string(), "`mha.mlir` was not built for gfx1100, only for gfx942");
/// ```
#[derive(Clone, Copy)]
pub struct Error {
    table: &'static Table,
    device: &'static str,
    asked: Excerpt<54>,
    cause: Cause,
}

impl Error {
    pub(crate) fn new(
        table: &'static Table,
        device: &'static str,
        asked: &str,
        cause: Cause,
    ) -> Self {
        Self { table, device, asked: Excerpt::new(asked), cause }
    }

    /// What went wrong.
    pub const fn kind(&self) -> ErrorKind {
        match self.cause {
            Cause::UnknownDevice => ErrorKind::UnknownDevice,
            Cause::NoSuchRole => ErrorKind::NoSuchRole,
            Cause::NotBuilt(_) => ErrorKind::NotBuilt,
            Cause::SwitchedOff(..) => ErrorKind::SwitchedOff,
            Cause::Replaced(..) => ErrorKind::Replaced,
        }
    }

    fn write_targets(&self, f: &mut fmt::Formatter<'_>, lead: &str, views: u128) -> fmt::Result {
        self.table
            .targets_in(views)
            .enumerate()
            .try_for_each(|(i, name)| write!(f, "{}{name}", if i == 0 { lead } else { ", " }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (asked, device) = (self.asked.as_str(), self.device);
        match self.cause {
            Cause::UnknownDevice => write!(f, "`{asked}` is not a known target ID"),
            Cause::NoSuchRole => {
                write!(f, "no file has the role or name `{asked}` in this table")?;
                self.write_targets(f, ", which was built for ", u128::MAX)
            }
            Cause::NotBuilt(views) => {
                write!(f, "`{asked}` was not built for {device}")?;
                self.write_targets(f, ", only for ", u128::from_le_bytes(views))
            }
            Cause::SwitchedOff(component, status) => {
                write!(f, "`{asked}` needs the component `{component}`, which is {status}")
            }
            Cause::Replaced(loser, winner) => write!(
                f,
                "{device} does not get `{asked}`: `{}` replaces `{}`",
                winner.path(),
                loser.path()
            ),
        }
    }
}

/// The same words as `Display`, since `unwrap` and `main` print this one.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl core::error::Error for Error {}
