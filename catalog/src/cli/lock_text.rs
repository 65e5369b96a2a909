//! Writing a lock as TOML.

use crate::lock::format::{Lock, PROGRAMS, VERSION, list, quote};
use std::fmt;

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "# Written by `ukembed lock`. While it matches this folder, builds need no IREE."
        )?;
        writeln!(f, "# After a merge, run `ukembed lock` again. It keeps `allow`.")?;
        writeln!(f, "version = {VERSION}")?;
        writeln!(f, "ukembed = {}", quote(&self.ukembed))?;
        writeln!(f, "seal = {}", quote(&self.seal()))?;
        writeln!(f, "iree = {}", quote(&self.iree))?;
        writeln!(f, "level = {}", quote(&self.level))?;
        writeln!(f, "allow = {}", list(&self.allow))?;
        writeln!(f, "warnings = {}", self.warnings)?;
        writeln!(f, "unchecked = {}", list(&self.unchecked))?;
        writeln!(f, "processors = {}", list(&self.processors))?;
        writeln!(f, "untargeted = {}", list(&self.untargeted))?;
        if self.has_compiled_programs {
            f.write_str(PROGRAMS)?;
        }
        for (name, table) in self.tables() {
            writeln!(f, "\n[{name}]")?;
            for (path, value) in table {
                writeln!(f, "{} = {}", quote(path), quote(value))?;
            }
        }
        Ok(())
    }
}

#[test]
fn format_3_reads_back_whole_however_it_was_saved() {
    use crate::lock::format::tests::{FORMAT_3, parse, saved_forms};
    for text in saved_forms(FORMAT_3) {
        assert_eq!(parse(&text).unwrap().to_string(), FORMAT_3);
    }
}
