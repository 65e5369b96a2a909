//! The flags that a user adds to a compile of ours.

use ukembed_host::{Error, Result};
use ukembed_iree::spelling::{
    DUMP_FOLDER_FLAG, LIBRARY_FLAG, NO_THREADS_FLAG, OUTPUT_FLAGS, SPEC_FLAG, TARGET_FLAGS,
};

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
            name if OUTPUT_FLAGS.contains(&name) => {
                "The compile stops at `executable-configurations`, and writes no file."
            }
            DUMP_FOLDER_FLAG => "ukembed reads IREE's dumps from a folder of its own.",
            NO_THREADS_FLAG if !["", "true", "1"].contains(&value) => {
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
