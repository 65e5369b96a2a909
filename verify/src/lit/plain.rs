//! Plain lit tests, which belong to no catalog.

use super::runner::{Role, Runner};
use super::verdict::TestResult;
use crate::options::Options;
use crate::session::Session;
use std::path::PathBuf;
use ukembed_catalog::{Level, is_test_input, mlir_files};
use ukembed_diagnostics::{Result, Source};

/// Runs plain lit tests: each file, and the `*.mlir` below each folder.
pub fn run_paths(
    paths: &[PathBuf],
    features: &[String],
    options: &Options,
) -> Result<Vec<TestResult>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            let tests = mlir_files(path)?
                .into_iter()
                .filter(|file| !is_test_input(&file.to_string_lossy()));
            files.extend(tests.map(|file| path.join(file)));
        } else {
            files.push(path.clone());
        }
    }
    let read = |disk: PathBuf| Source::read(disk.display().to_string(), disk);
    let sources = files.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let session = Session::open(options, Level::Lit)?;
    let runner = Runner::new(&session, features);
    session.map("Testing", &sources, |source| runner.run(source, Role::Test))
}
