//! The reports of `verify` and `match`. JSON, SARIF and JUnit are written from these types, and
//! `diff` reads them back.
//!
//! A field is a key. To add one, add the field and fill it in the `From` below its struct. Stored
//! reports lack it, so it must be an `Option` or have a default.

mod evidence;
mod finding;
mod kernel;
pub mod matches;
mod pattern;
mod report;

pub use evidence::Evidence;
pub use finding::{Finding, Place};
pub(crate) use kernel::Measured;
pub use kernel::{Counts, Dispatch, Kernel};
pub use pattern::{Pattern, Size};
pub use report::{File, Report, Row, VERSION};

/// With its keys sorted, so that the order of the fields shows nowhere.
pub fn to_json(report: &impl serde::Serialize) -> String {
    let json = serde_json::to_value(report).expect("each map of a report has strings as its keys");
    format!("{json:#}\n")
}
