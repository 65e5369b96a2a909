//! Finding LLVM's FileCheck, which IREE's wheel lacks.

use std::path::{Path, PathBuf};
use ukembed_host::{Error, Result, env};

/// `UKEMBED_FILECHECK`, else beside IREE's tools, else on `PATH`, where Debian adds LLVM's version
/// to its name.
pub fn find(iree_dir: Option<&Path>) -> Result<PathBuf> {
    if let Some(named) = env::path("UKEMBED_FILECHECK") {
        let missing = format!("UKEMBED_FILECHECK is {}, which is not a file", named.display());
        return named.is_file().then_some(named).ok_or(Error(missing));
    }
    let beside = iree_dir.map(|dir| dir.join("FileCheck")).filter(|path| path.is_file());
    let versioned =
        || (11..=40).rev().find_map(|version| env::program(&format!("FileCheck-{version}")));
    beside.or_else(|| env::program("FileCheck")).or_else(versioned).ok_or_else(|| {
        Error(
            "a RUN line uses FileCheck, which was not found\n\
         Install LLVM's (Debian has it in llvm-19-tools), or set UKEMBED_FILECHECK to the program."
                .into(),
        )
    })
}
