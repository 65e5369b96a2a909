//! Compiling a probe to a code object, and reading what came out.

use crate::ir::{self, Op};
use crate::process::Output;
use crate::{Generic, Parsed, Result, STDIN, Toolchain, model};
use std::collections::BTreeMap;
use std::path::Path;

/// The file name in a kernel's locations, by which it is known again in messages and in lowered IR.
pub const KERNEL: &str = "kernel";

/// What makes a probe into a code object. `--compile-to=executable-targets` would stop too early:
/// there, IREE can print errors and still exit with 0.
///
/// IREE splits a dynamic size that it knows to be a multiple, and applies patterns to the result. A
/// probe is annotated from the start, and would lose its annotations in that split.
const FLAGS: [&str; 3] = [
    "--compile-mode=hal-executable",
    "--iree-rocm-container-type=hsaco",
    "--iree-codegen-block-dynamic-dimensions-of-contractions=false",
];

pub enum Lowered {
    Compiled {
        /// The executable as it went to LLVM, in generic form.
        ir: String,
        usage: Usage,
        /// Whether code from the kernel was left after the last pass that keeps locations.
        has_kernel: bool,
    },
    Failed(Output),
    /// This release does not read the probe, or does not leave what ukembed reads. The text says which.
    Unusable(String),
}

/// What a code object needs of the GPU.
#[derive(Clone, Debug, Default, PartialEq, Eq, nanoserde::SerBin, nanoserde::DeBin)]
pub struct Usage {
    /// For each lane, with the accumulation registers that share the file.
    pub vector_registers: u64,
    pub scalar_registers: u64,
    /// Registers of both kinds.
    pub spills: u64,
    /// Bytes for each lane.
    pub scratch: u64,
    pub workgroup_memory: u64,
    /// How often each stands in the code.
    pub matrix_instructions: BTreeMap<String, u64>,
}

impl Usage {
    fn read(assembly: &str) -> Option<Self> {
        let number = |key: &str| {
            assembly
                .lines()
                .find_map(|line| line.trim().strip_prefix(key)?.trim().parse::<u64>().ok())
        };
        let mut matrix_instructions = BTreeMap::new();
        let mnemonics = assembly.lines().filter_map(|line| line.split_whitespace().next());
        for name in mnemonics.filter(|name| {
            ["v_mfma", "v_smfma", "v_wmma", "v_swmma"].iter().any(|kind| name.starts_with(kind))
        }) {
            *matrix_instructions.entry(name.into()).or_default() += 1;
        }
        Some(Self {
            vector_registers: number(".vgpr_count:")?,
            scalar_registers: number(".sgpr_count:")?,
            spills: number(".vgpr_spill_count:")? + number(".sgpr_spill_count:")?,
            scratch: number(".private_segment_fixed_size:")?,
            workgroup_memory: number(".group_segment_fixed_size:")?,
            matrix_instructions,
        })
    }

    /// The greater of each figure.
    pub fn max(mut self, other: &Self) -> Self {
        for (name, count) in &other.matrix_instructions {
            let most = self.matrix_instructions.entry(name.clone()).or_default();
            *most = (*most).max(*count);
        }
        Self {
            vector_registers: self.vector_registers.max(other.vector_registers),
            scalar_registers: self.scalar_registers.max(other.scalar_registers),
            spills: self.spills.max(other.spills),
            scratch: self.scratch.max(other.scratch),
            workgroup_memory: self.workgroup_memory.max(other.workgroup_memory),
            ..self
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        nanoserde::SerBin::serialize_bin(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        nanoserde::DeBin::deserialize_bin(bytes).ok()
    }
}

impl Generic {
    /// The function `name` as text that can stand in another module: private, as IREE imports it,
    /// and with its locations in the file called `file`.
    pub fn function(&self, name: &str, file: &str) -> Option<String> {
        let top = ir::read(&self.text, self.lines_before).ok()?;
        let items = model::items(&top);
        let op: &Op<'_> = items.iter().find(|op| {
            op.name.ends_with(".func") && op.string("sym_name").as_deref() == Some(name)
        })?;
        let text = match op.get("sym_visibility") {
            Some(visibility) => op.source.replacen(
                &format!("sym_visibility = {visibility}"),
                "sym_visibility = \"private\"",
                1,
            ),
            None => op.source.replacen("<{", "<{sym_visibility = \"private\", ", 1),
        };
        Some(text.replace(&format!("loc(\"{STDIN}\":"), &format!("loc({}:", ir::quote(file))))
    }
}

impl Toolchain {
    pub fn lower(&self, processor: &str, program: &str) -> Result<Lowered> {
        let scratch = tempfile::tempdir()
            .map_err(|cause| format!("cannot make a temporary folder: {cause}"))?;
        let folder = scratch.path().display();
        let dumps = [
            format!("--iree-hal-dump-executable-intermediates-to={folder}"),
            format!("--mlir-print-ir-tree-dir={folder}"),
        ];
        let printing = [
            "--mlir-print-ir-before=strip-debuginfo,iree-hal-serialize-target-executables",
            "--mlir-print-op-generic",
            "--mlir-print-local-scope",
            "--mlir-print-debuginfo",
            "--mlir-print-op-on-diagnostic=false",
        ];
        let flags = [&FLAGS[..], &printing, &[&dumps[0], &dumps[1]]].concat();
        let (output, _) = self.compile(processor, program, &flags)?;
        if !output.succeeded()
            || !output.stdout.starts_with(b"\x7fELF")
            || output.stderr.contains("error: ")
        {
            return Ok(match self.parse(program.as_bytes())? {
                _ if output.stderr.contains("Unknown command line argument") => {
                    Lowered::Unusable(output.excerpt())
                }
                Parsed::Invalid(output) => Lowered::Unusable(output.excerpt()),
                Parsed::Valid(_) => Lowered::Failed(output),
            });
        }
        let usage = find(scratch.path(), ".rocmasm").and_then(|assembly| Usage::read(&assembly));
        let [located, last] = ["strip-debuginfo.mlir", "serialize-target-executables.mlir"]
            .map(|name| find(scratch.path(), name));
        Ok(match (located, last, usage) {
            (Some(located), Some(ir), Some(usage)) => {
                Lowered::Compiled { ir, usage, has_kernel: holds_kernel(&located) }
            }
            _ => Lowered::Unusable("iree-compile did not write out the IR and the assembly".into()),
        })
    }

    /// The words of a command that compiles the probe in `file`.
    pub fn lower_command(&self, processor: &str, file: &Path) -> Result<Vec<String>> {
        let (_, target) = self.compile(processor, "", &["--compile-to=input"])?;
        let (tool, file) =
            (self.dir().join("iree-compile").display().to_string(), file.display().to_string());
        Ok([
            &tool,
            &file,
            "--iree-hal-target-device=hip",
            &target,
            FLAGS[0],
            FLAGS[1],
            FLAGS[2],
            "-o",
            "probe.hsaco",
        ]
        .map(String::from)
        .into())
    }
}

/// The text of a file below `folder` whose name ends so.
fn find(folder: &Path, ending: &str) -> Option<String> {
    folder.read_dir().ok()?.flatten().map(|entry| entry.path()).find_map(|path| {
        match path.is_dir() {
            true => find(&path, ending),
            false => path
                .to_string_lossy()
                .ends_with(ending)
                .then(|| std::fs::read_to_string(path).ok())?,
        }
    })
}

/// Whether IR holds code that came from the kernel.
pub fn holds_kernel(ir: &str) -> bool {
    let location = format!("\"{KERNEL}\":");
    ir.lines().any(|line| line.contains(&location) && !line.contains("\"arith.constant\""))
}
