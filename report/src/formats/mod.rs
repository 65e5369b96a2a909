//! The forms in which a verification is shown. Those for programs are written from its report.

mod cost;
mod early;
mod github;
mod junit;
mod paths;
mod sarif;
mod short;
mod summary;
mod tables;

pub use cost::cost_text;
pub use early::ShownFindings;
pub use github::{github, without_workflow_commands};
pub use junit::{junit, write_for_bazel};
pub use sarif::sarif;
pub use short::short;
pub use summary::summary;
pub use tables::{coverage_table, figures_table};
