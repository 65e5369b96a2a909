//! Compiling a probe once more, so that its assembly says which line of the kernel each
//! instruction came from. That takes two more runs of the tools, so it is done only for a finding.

use crate::lower::{Compilable, KERNEL, find, scratch};
use crate::spelling::{
    ASSEMBLY_FILE, CONTAINER_FLAG, DEBUG_FLAG, DUMP_BEFORE_FLAG, DUMP_FOLDER_FLAG, SERIALIZE_PASS,
    serialize_flag,
};
use crate::toolchain::Toolchain;
use std::path::Path;
use ukembed_host::Result;
use ukembed_host::process::Output;

impl Toolchain {
    /// `None` if this release gives none. The caller must see that the instructions are the same.
    pub fn assembly_with_lines(
        &self,
        processor: &str,
        program: &Compilable,
    ) -> Result<Option<String>> {
        let scratch = scratch()?;
        let folder = scratch.path();
        let before = format!("{DUMP_BEFORE_FLAG}={SERIALIZE_PASS}");
        let into = format!("{DUMP_FOLDER_FLAG}={}", folder.display());
        self.compile_alone(processor, program, folder, &[DEBUG_FLAG, &before, &into])?;
        let Some(executable) = find(folder, &format!("{SERIALIZE_PASS}.mlir")) else {
            return Ok(None);
        };
        self.serialize(with_kernel_lines(&executable), folder, &[])?;
        Ok(find(folder, ASSEMBLY_FILE))
    }

    /// Hands an executable to LLVM with its locations, and leaves LLVM's files in `folder`.
    pub(crate) fn serialize(
        &self,
        executable: String,
        folder: &Path,
        more_flags: &[&str],
    ) -> Result<Output> {
        let pass = serialize_flag(folder);
        let flags = [&["-", CONTAINER_FLAG, DEBUG_FLAG, &pass], more_flags].concat();
        self.run("iree-opt", flags, executable.into())
    }
}

/// LLVM takes all lines for lines of one file. So the ops that are not the kernel's get line 0.
fn with_kernel_lines(executable: &str) -> String {
    let file = format!("\"{KERNEL}\":");
    relocated(executable, &|_, old| {
        if old.starts_with(&file) { old.to_owned() } else { format!("{file}0:0") }
    })
}

pub(crate) fn with_line_for_each_op(executable: &str) -> String {
    relocated(executable, &|index, _| format!("\"{KERNEL}\":{}:1", index + 1))
}

/// `location` makes an op's new location from the index of its line and its old location. The
/// function gets a subprogram instead, without which LLVM keeps no lines.
fn relocated(executable: &str, location: &dyn Fn(usize, &str) -> String) -> String {
    let relocate = |(index, line): (usize, &str)| match line
        .strip_suffix(')')
        .and_then(|line| line.rsplit_once(" loc("))
    {
        None => format!("{line}\n"),
        Some((op, _)) if op.contains("rocdl.kernel") => {
            format!("{op} loc(fused<{}>[unknown])\n", subprogram())
        }
        Some((op, old)) => format!("{op} loc({})\n", location(index, old)),
    };
    executable.lines().enumerate().map(relocate).collect()
}

fn subprogram() -> String {
    let file = format!("<\"{KERNEL}\" in \"\">");
    format!(
        "#llvm.di_subprogram<id = distinct[0]<>, \
         compileUnit = <id = distinct[1]<>, sourceLanguage = DW_LANG_C, file = {file}, isOptimized = true, emissionKind = LineTablesOnly>, \
         scope = #llvm.di_file{file}, name = \"{KERNEL}\", file = {file}, \
         subprogramFlags = \"Definition|Optimized\", type = <callingConvention = DW_CC_normal>>"
    )
}
