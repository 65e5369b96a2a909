//! Compiling a probe once more, so that its assembly says which line of the kernel each
//! instruction came from. That takes two more runs of the tools, so it is done only for a finding.

use crate::lower::{Compilable, KERNEL, find};
use crate::spelling::{
    CONTAINER_FLAG, DEBUG_FLAG, DUMP_BEFORE_FLAG, DUMP_FOLDER_FLAG, SERIALIZE_PASS, serialize_flag,
};
use crate::toolchain::Toolchain;
use ukembed_host::{Error, Result, Scratch};

impl Toolchain {
    /// `None` if this release gives none. The caller must see that the instructions are the same.
    pub fn assembly_with_lines(
        &self,
        processor: &str,
        program: &Compilable,
    ) -> Result<Option<String>> {
        let parent = std::env::temp_dir();
        let scratch = Scratch::new_in(&parent).map_err(Error::io("make a folder in", &parent))?;
        let folder = scratch.path();
        let before = format!("{DUMP_BEFORE_FLAG}={SERIALIZE_PASS}");
        let into = format!("{DUMP_FOLDER_FLAG}={}", folder.display());
        self.compile_alone(processor, program, folder, &[DEBUG_FLAG, &before, &into])?;
        let Some(executable) = find(folder, &format!("{SERIALIZE_PASS}.mlir")) else {
            return Ok(None);
        };

        let pass = serialize_flag(folder);
        let input: String = executable.lines().map(with_debug_location).collect();
        self.run("iree-opt", ["-", CONTAINER_FLAG, DEBUG_FLAG, &pass], input.into())?;
        Ok(find(folder, ".rocmasm"))
    }
}

/// LLVM keeps lines only in a function that has a subprogram, and takes them all for lines of that
/// subprogram's file. So the ops that are not the kernel's get line 0.
fn with_debug_location(line: &str) -> String {
    let Some((op, location)) = line.rsplit_once(" loc(").filter(|_| line.ends_with(')')) else {
        return format!("{line}\n");
    };
    if op.contains("rocdl.kernel") {
        format!("{op} loc(fused<{}>[unknown])\n", subprogram())
    } else if location.starts_with(&format!("\"{KERNEL}\":")) {
        format!("{line}\n")
    } else {
        format!("{op} loc(\"{KERNEL}\":0:0)\n")
    }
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
