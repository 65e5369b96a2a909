//! Running the RUN lines of a catalog's files and tests.

use super::directives;
use super::runner::{Role, Runner};
use crate::record::Record;
use crate::session::Session;
use std::sync::Arc;
use ukembed_catalog::Level;
use ukembed_diagnostics::{Result, Source};

/// Runs the RUN lines of catalog files that are known to parse, and of tests.
pub(crate) fn verify(
    session: &Session<'_>,
    features: &[String],
    parsed: &[&Arc<Source>],
    tests: &[&Arc<Source>],
    record: &mut Record,
) -> Result<()> {
    let runner = Runner::new(session, features);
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
