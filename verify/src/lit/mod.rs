//! RUN lines, as LLVM's lit runs them with an external shell, which is how IREE configures it.

mod built_ins;
mod condition;
mod directives;
mod reads;
mod runner;
mod script;
mod shell;
mod substitute;

pub use runner::{TestResult, Verdict};

use crate::options::Options;
use crate::record::Record;
use crate::session::Session;
use built_ins::BuiltIns;
use runner::{Role, Runner};
use std::path::PathBuf;
use std::sync::Arc;
use ukembed_catalog::{Level, Selection, is_test_input, mlir_files};
use ukembed_diagnostics::{Result, Source};

/// Runs the RUN lines of catalog files that are known to parse, and of tests.
pub(crate) fn verify(
    session: &Session<'_>,
    selection: &Selection<'_>,
    parsed: &[&Arc<Source>],
    tests: &[&Arc<Source>],
    record: &mut Record,
) -> Result<()> {
    let features = &selection.catalog.manifest.lit_features;
    let runner = Runner::new(session, features, Some(BuiltIns::new(session, selection)));
    let parsed = parsed.iter().map(|source| (*source, Role::ParsedFile));
    let all: Vec<_> = parsed.chain(tests.iter().map(|source| (*source, Role::Test))).collect();
    let results = session.map("Testing", &all, |(source, role)| {
        Ok((runner.run(source, *role)?, directives::ignored(source)))
    })?;
    for (result, ignored) in results {
        let outcome = record.add_all(result.finding.into_iter().chain(ignored));
        record.finish_file(&result.source, Level::Lit, &outcome);
    }
    Ok(())
}

/// Runs lit tests that belong to no catalog: each file, and the `*.mlir` below each folder.
pub fn run_paths(
    paths: &[PathBuf],
    features: &[String],
    options: &Options,
) -> Result<Vec<TestResult>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            let mut tests = mlir_files(path)?;
            tests.retain(|file| !is_test_input(&file.to_string_lossy()));
            files.extend(tests.iter().map(|file| path.join(file)));
        } else {
            files.push(path.clone());
        }
    }
    let read = |disk: PathBuf| Source::read(disk.display().to_string(), disk);
    let sources = files.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let session = Session::open(options, Level::Lit)?;
    let runner = Runner::new(&session, features, None);
    session.map("Testing", &sources, |source| runner.run(source, Role::Test))
}
