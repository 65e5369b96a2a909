//! Having `iree-opt` parse and verify files, many to a process.

use crate::spelling::{
    BYTECODE_FLAGS, GENERIC_FLAG, LOCATIONS_FLAG, NO_ALIASES_FLAG, NO_THREADS_FLAG,
    SPLIT_INPUT_FLAG, SPLIT_OUTPUT_FLAG,
};
use crate::toolchain::Toolchain;
use ukembed_host::Result;
use ukembed_host::process::{End, Output};
use ukembed_model::Generic;

const FLAGS: [&str; 5] = ["-", NO_THREADS_FLAG, GENERIC_FLAG, NO_ALIASES_FLAG, LOCATIONS_FLAG];

/// Goes between files, since a file may hold the default `// -----` itself.
const MARKER: &str = "// ukembed-boundary-9c41e7d2";

#[derive(Debug)]
pub enum Parsed {
    Valid(Generic),
    Invalid(Output),
}

impl Toolchain {
    /// Parses one file alone. No dialect may be unregistered.
    pub fn parse(&self, file: &[u8]) -> Result<Parsed> {
        let output = self.run("iree-opt", FLAGS, file.into())?;
        Ok(match generic(&String::from_utf8_lossy(&output.stdout), 0) {
            Some(generic) if output.succeeded() => Parsed::Valid(generic),
            _ => Parsed::Invalid(output),
        })
    }

    /// A valid file as bytecode that reads back, or else the run that failed.
    pub fn bytecode(&self, file: &[u8]) -> Result<std::result::Result<Vec<u8>, Output>> {
        let flags = [&["-", NO_THREADS_FLAG][..], &BYTECODE_FLAGS].concat();
        let output = self.run("iree-opt", flags, file.into())?;
        if !output.succeeded() || !output.stdout.starts_with(b"ML\xefR") {
            return Ok(Err(output));
        }
        Ok(match self.parse(&output.stdout)? {
            Parsed::Valid(_) => Ok(output.stdout),
            Parsed::Invalid(output) => Err(output),
        })
    }

    /// Parses `files` in one process, each in a context of its own.
    ///
    /// It vouches only for what is plainly valid. A file that gets `None` must be parsed alone, so
    /// its verdict and its messages never depend on its neighbours.
    pub fn parse_together(&self, files: &[&[u8]]) -> Result<Vec<Option<Generic>>> {
        let mut input = Vec::new();
        let mut starts = Vec::new();
        let mut lines = 0;
        for file in files {
            if !starts.is_empty() {
                input.extend(format!("\n{MARKER}\n").bytes());
                lines += 2;
            }
            starts.push(lines);
            input.extend_from_slice(file);
            lines += file.iter().filter(|byte| **byte == b'\n').count();
        }
        let split_input = format!("{SPLIT_INPUT_FLAG}={MARKER}");
        let split_output = format!("{SPLIT_OUTPUT_FLAG}={MARKER}");
        let flags = [&FLAGS[..], &[&split_input, &split_output]].concat();
        let output = self.run("iree-opt", flags, input)?;
        let text = str::from_utf8(&output.stdout).unwrap_or_default();
        let parts = text.split(MARKER);
        let found: Vec<_> = parts
            .zip(starts.iter().chain([&0]))
            .map(|(part, start)| generic(part, *start))
            .collect();
        let failures = found.iter().any(Option::is_none);
        let is_sound = found.len() == files.len() && output.end == End::Exited(failures.into());
        if !is_sound && !matches!(output.end, End::Exited(0 | 1)) {
            self.check_health()?;
        }
        Ok(if is_sound { found } else { files.iter().map(|_| None).collect() })
    }
}

fn generic(output: &str, lines_before: usize) -> Option<Generic> {
    let output = output.trim_ascii();
    let is_module = output.starts_with("\"builtin.module\"");
    is_module.then(|| Generic { text: output.into(), lines_before })
}
