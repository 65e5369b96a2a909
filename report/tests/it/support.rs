//! Reports to start from.

use serde_json::Value;
use std::path::{Path, PathBuf};
use ukembed_catalog::Level;
use ukembed_diagnostics::{Diagnostic, Place, Source, Target};
use ukembed_report::schema::Report;
use ukembed_verify::Verification;

/// A file that a release wrote.
pub fn released(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../cli/tests/released").join(path)
}

pub fn released_json(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(released(path)).unwrap()).unwrap()
}

/// In `k/a.mlir`, whose second line is `é = b`.
pub fn place(line: usize, column: usize) -> Place {
    Place::new(
        &Source::new("a.mlir".into(), "k/a.mlir".into(), "one\n\u{e9} = b\n".into()),
        line,
        column,
    )
}

pub fn on(target: &str, finding: Diagnostic) -> Diagnostic {
    finding.targets(Target::builtin(target))
}

pub fn report_of(findings: Vec<Diagnostic>) -> Report {
    Report::new(&Verification::of_faults(Level::Check, findings), Vec::new())
}
