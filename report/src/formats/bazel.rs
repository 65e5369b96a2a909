//! A report as the result of a Bazel test.

use crate::Report;
use ukembed_diagnostics::Result;
use ukembed_host::{env, output};

impl Report {
    /// Writes JUnit where Bazel asks for it. Under `bazel run` it may ask for none.
    pub fn write_for_bazel(&self) -> Result<()> {
        let Some(path) = env::path("XML_OUTPUT_FILE") else { return Ok(()) };
        // Bazel 7 lists a skipped case as PASSED, with its name and no message.
        let junit = self.to_junit_with(" (partly unchecked)");
        Ok(output::write(&path, junit.into_bytes())?)
    }
}
