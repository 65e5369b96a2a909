//! Finding LLVM's FileCheck, which IREE's wheel lacks.

use crate::Toolchain;
use std::path::{Path, PathBuf};
use ukembed_host::{Error, Result, env};

const VARIABLE: &str = "UKEMBED_FILECHECK";

/// One of the tools that were named, else `UKEMBED_FILECHECK`, else beside IREE's tools, else on
/// `PATH`, where Debian adds LLVM's version to its name.
pub fn find(tools: Option<&Toolchain>) -> Result<PathBuf> {
    let beside = tools.and_then(|tools| tools.program("FileCheck"));
    let is_named = beside.is_some() && tools.is_some_and(Toolchain::is_named);
    if let Some(named) = env::path(VARIABLE).filter(|_| !is_named) {
        return if named.is_file() { Ok(named) } else { Err(not_a_file(&named)) };
    }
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

fn not_a_file(named: &Path) -> Error {
    /// As many as Linux follows.
    const MAX_LINKS: usize = 40;
    let mut message = format!("{VARIABLE} is {}, which is not a file", named.display());
    let follow = |link: &PathBuf| Some(link.with_file_name(link.read_link().ok()?));
    let end = std::iter::successors(follow(&named.to_owned()), follow).take(MAX_LINKS).last();
    if let Some(end) = end.filter(|end| end.starts_with("/tmp") && !end.exists()) {
        message += &format!(
            "\nIt leads to {}, and a sandbox hides /tmp. \
             Move FileCheck out of /tmp, or give Bazel --sandbox_add_mount_pair=/tmp.",
            end.display()
        );
    }
    Error(message)
}
