//! The forms in which a report is written.

mod bazel;
mod cost;
mod cost_json;
mod github;
mod json;
mod junit;
mod plain;
mod sarif;
mod short;
mod tables;
mod verdict_line;

pub use github::without_workflow_commands;
