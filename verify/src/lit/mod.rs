//! RUN lines, as LLVM's lit runs them with an external shell, which is how IREE configures it.

mod condition;
mod reads;
mod runner;
mod script;
mod shell;
mod substitute;

use crate::Options;
use crate::report::UNCHECKED;
use crate::session::Session;
use runner::Runner;
use std::path::PathBuf;
use std::sync::Arc;
use ukembed_catalog::{Diagnostic, Result, Source, mlir_files};

/// lit's verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    XFail,
    Unsupported,
    Unresolved,
    Timeout,
    Fail,
    XPass,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::XFail => "XFAIL",
            Self::Unsupported => "UNSUPPORTED",
            Self::Unresolved => "UNRESOLVED",
            Self::Timeout => "TIMEOUT",
            Self::Fail => "FAIL",
            Self::XPass => "XPASS",
        }
    }

    pub fn is_failure(self) -> bool {
        self > Self::Unsupported
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub source: Arc<Source>,
    pub verdict: Verdict,
    /// Why it failed or was not run.
    pub finding: Option<Diagnostic>,
}

/// Whether `path` is in an `Inputs` folder, where by LLVM's custom tests keep what they read.
pub(crate) fn is_input(path: &str) -> bool {
    path.split('/').any(|part| part == "Inputs")
}

/// Runs plain lit tests: each file, and the `*.mlir` below each folder.
pub fn run_paths(
    paths: &[PathBuf],
    features: &[String],
    options: &Options,
) -> Result<Vec<Outcome>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            let tests =
                mlir_files(path)?.into_iter().filter(|file| !is_input(&file.to_string_lossy()));
            files.extend(tests.map(|file| path.join(file)));
        } else {
            files.push(path.clone());
        }
    }
    let read = |disk: PathBuf| Source::read(disk.display().to_string(), disk);
    let sources = files.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let session = Session::open(options)?;
    let runner = Runner::new(&session, features);
    session.map("Testing", &sources, |source| runner.run(source, false))
}

/// Runs the RUN lines of catalog files that are known to parse, and of tests.
pub(crate) fn verify(
    session: &Session<'_>,
    features: &[String],
    parsed: &[&Arc<Source>],
    tests: &[&Arc<Source>],
) -> Result<Vec<Diagnostic>> {
    let runner = Runner::new(session, features);
    let all: Vec<_> =
        parsed.iter().map(|s| (*s, true)).chain(tests.iter().map(|s| (*s, false))).collect();
    let outcomes = session.map("Testing", &all, |(source, parses)| runner.run(source, *parses))?;
    Ok(outcomes.into_iter().filter_map(|outcome| outcome.finding).collect())
}

fn unchecked(source: &Arc<Source>, line: usize, why: &str) -> Diagnostic {
    Diagnostic::warning(UNCHECKED, format!("the RUN lines of {} were not run: {why}", source.path))
        .at(ukembed_catalog::Place::new(source, line, 0))
        .help("declare the features that hold under `[lit]` in ukembed.toml, or with `ukembed lit --feature`")
}
