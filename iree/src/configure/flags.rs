//! The flags that a user adds to a compile of ours.

use crate::spelling::{LIBRARY_FLAG, SPEC_FLAG, TARGET_FLAGS};
use ukembed_host::{Error, Result};

/// Keeps a model's weights out of what is printed. The compile itself still has them.
pub const WITHOUT_WEIGHTS: [&str; 2] =
    ["--mlir-elide-elementsattrs-if-larger=64", "--mlir-elide-resource-strings-if-larger=64"];

/// Fails for a flag that would undo one of ours, so that the answer would be about something else.
pub fn check_flags(flags: &[&str], processor: &str) -> Result<()> {
    for flag in flags.iter().filter(|flag| flag.starts_with('-')) {
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        // LLVM takes one dash or two.
        let name = format!("--{}", name.trim_start_matches('-'));
        let why = match name.as_str() {
            SPEC_FLAG | LIBRARY_FLAG => {
                "IREE takes one spec, and that is the catalog's. Put yours into the catalog."
            }
            "--compile-to"
            | "--compile-mode"
            | "--o"
            | "--output-format"
            | "--emit-mlir-bytecode" => {
                "The compile stops at `executable-configurations`, and writes no file."
            }
            "--mlir-print-ir-tree-dir" => "ukembed reads IREE's dumps from a folder of its own.",
            "--mlir-disable-threading" if !["", "true", "1"].contains(&value) => {
                "With threads, IREE can deadlock while it loads a spec."
            }
            name if TARGET_FLAGS.contains(&name) && value != processor => {
                "`--device` names the target."
            }
            _ => continue,
        };
        return Err(Error(format!("`{flag}` cannot be passed on to iree-compile\n{why}")));
    }
    Ok(())
}
