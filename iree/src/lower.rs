//! Compiling a probe to a code object, and reading what came out.

use crate::failure::{Failure, Trouble, allocations_in};
use crate::parse::Parsed;
use crate::spelling::{
    ASSEMBLY_FILE, CODE_OBJECT_FLAGS, COUNTING_PASS, DEVICE_FLAG, DUMP_AFTER_FLAG,
    DUMP_ASSEMBLY_FLAG, DUMP_BEFORE_FLAG, DUMP_FOLDER_FLAG, DUMP_ON_FAILURE_FLAG,
    LINKER_HAS_NO_ROOM, NO_SPLIT_FLAG, OPTIMIZED_FILE, PRINTED_FORM, SERIALIZE_PASS, SPEC_FLAG,
    STRIP_PASS, TO_INPUT, UNKNOWN_FLAG, UNKNOWN_PASS,
};
use crate::toolchain::Toolchain;
use crate::usage::Usage;
use nanoserde::{DeBin, SerBin};
use std::path::Path;
use ukembed_host::process::{End, Output};
use ukembed_host::{Error, Result, Scratch, output};

/// The file name in a kernel's locations, by which it is known again in messages and in lowered IR.
pub const KERNEL: &str = "kernel";

/// An executable of one function.
#[derive(Clone, Debug)]
pub struct Compilable {
    pub program: String,
    pub configuration: Configuration,
}

/// Where the op of an executable gets its configuration from.
#[derive(Clone, Debug)]
pub enum Configuration {
    /// It is annotated already.
    Annotated,
    /// The text of a tuning spec, and the flags with which the user compiles.
    Spec { text: String, flags: Vec<String> },
    /// IREE chooses.
    Ordinary,
}

impl Compilable {
    pub fn spec(&self) -> Option<&String> {
        match &self.configuration {
            Configuration::Spec { text, .. } => Some(text),
            Configuration::Annotated | Configuration::Ordinary => None,
        }
    }

    /// Its spec is written into `folder`.
    fn flags(&self, folder: &Path) -> Result<Vec<String>> {
        let file = folder.join("spec.mlir");
        Ok(match &self.configuration {
            Configuration::Annotated => flags(None),
            Configuration::Spec { text, flags: given } => {
                std::fs::write(&file, text).map_err(Error::io("write", &file))?;
                [given.clone(), flags(Some(&file))].concat()
            }
            Configuration::Ordinary => CODE_OBJECT_FLAGS.map(String::from).into(),
        })
    }
}

fn flags(spec: Option<&Path>) -> Vec<String> {
    let last = spec.map_or(NO_SPLIT_FLAG.into(), |file| format!("{SPEC_FLAG}={}", file.display()));
    CODE_OBJECT_FLAGS.into_iter().map(String::from).chain([last]).collect()
}

pub enum Lowered {
    Compiled(Compiled),
    Failed(Failure),
    /// This release does not read the probe, or does not leave what ukembed reads. The text says which.
    Unusable(String),
}

#[derive(SerBin, DeBin)]
pub struct Compiled {
    pub code: Code,
    pub usage: Usage,
    /// Whether code from the kernel was left after the last pass that keeps locations.
    pub has_kernel: bool,
}

/// The machine code of a probe.
#[derive(SerBin, DeBin)]
pub struct Code {
    /// Its comments have the bounds that a run must check in workgroup memory.
    pub assembly: String,
    /// How many workgroups it takes there to be along x, y and z, where it says.
    pub grid: Vec<Option<u32>>,
    /// Unless it was annotated already, the IR whose export says how many workgroups it is launched with.
    pub counted: Option<String>,
}

impl Toolchain {
    /// The error is a failure of the tool or of the machine, for which the kernel is not to blame.
    /// `empty` is a program that does nothing, which tells the two apart.
    pub fn lower(
        &self,
        processor: &str,
        program: &Compilable,
        empty: &Compilable,
    ) -> Result<Lowered> {
        let (output, dumps) = self.compile_executable(processor, program)?;
        if !made_code_object(&output) {
            return self.explain_failure(processor, empty, program, &output);
        }
        let (Some(located), Some(ir), Some(assembly)) = (dumps.located, dumps.last, dumps.assembly)
        else {
            output::check_room_in(&std::env::temp_dir())?;
            return Ok(Lowered::Unusable(
                "iree-compile did not write out the IR and the assembly".into(),
            ));
        };
        // MLIR does not report a failure to write these.
        if !is_whole_op(&located) || !is_whole_op(&ir) || !assembly.contains(".end_amdgpu_metadata")
        {
            return Err(no_room());
        }
        let Some(usage) = Usage::read(&assembly) else {
            return Ok(Lowered::Unusable("its assembly does not say what the kernel uses".into()));
        };
        let grid = vec![workgroups(&ir, 'x'), workgroups(&ir, 'y'), workgroups(&ir, 'z')];
        let assembly = self.with_bounds(assembly, &ir, dumps.optimized.as_deref())?;
        let code = Code { assembly, grid, counted: dumps.counted };
        Ok(Lowered::Compiled(Compiled { code, usage, has_kernel: holds_kernel(&located) }))
    }

    fn explain_failure(
        &self,
        processor: &str,
        empty: &Compilable,
        program: &Compilable,
        output: &Output,
    ) -> Result<Lowered> {
        if [UNKNOWN_FLAG, UNKNOWN_PASS].iter().any(|it| output.stderr.contains(it)) {
            return Ok(Lowered::Unusable(output.excerpt()));
        }
        if output.stderr.contains(LINKER_HAS_NO_ROOM) {
            return Err(no_room());
        }
        if let Parsed::Invalid(output) = self.parse(program.program.as_bytes())? {
            self.check_health()?;
            return Ok(Lowered::Unusable(output.excerpt()));
        }
        // A compiler that rejects its input says why, and still compiles an empty kernel.
        let mut failure = Failure::of(output);
        if failure.cause.is_none() && matches!(output.end, End::Exited(_)) {
            return Err(self.failed_by_itself("iree-compile", output));
        }
        let (control, _) = self.compile_executable(processor, empty)?;
        if !made_code_object(&control) {
            return Err(self.broken("iree-compile", &control));
        }
        if failure.trouble == Some(Trouble::TooMuchMemory) {
            let scratch = scratch()?;
            let dump =
                self.compile_alone(processor, program, scratch.path(), &[DUMP_ON_FAILURE_FLAG])?;
            failure.allocations = allocations_in(&dump.stderr);
        }
        Ok(Lowered::Failed(failure))
    }

    fn compile_executable(&self, processor: &str, program: &Compilable) -> Result<(Output, Dumps)> {
        let scratch = scratch()?;
        let folder = scratch.path();
        let assembly = format!("{DUMP_ASSEMBLY_FLAG}={}", folder.display());
        let ir = format!("{DUMP_FOLDER_FLAG}={}", folder.display());
        let before = format!("{DUMP_BEFORE_FLAG}={STRIP_PASS},{SERIALIZE_PASS}");
        let after = format!("{DUMP_AFTER_FLAG}={COUNTING_PASS}");
        let mut flags = vec![&*before, &assembly, &ir];
        if !matches!(program.configuration, Configuration::Annotated) {
            flags.push(&after);
        }
        let output = self.compile_alone(processor, program, folder, &flags)?;
        if !made_code_object(&output) {
            // Asked while the compile's files still take up their room.
            output::check_room_in(folder)?;
        }
        let dumps = Dumps {
            located: find(folder, &format!("{STRIP_PASS}.mlir")),
            last: find(folder, &format!("{SERIALIZE_PASS}.mlir")),
            counted: find(folder, &format!("{COUNTING_PASS}.mlir")),
            optimized: find(folder, OPTIMIZED_FILE),
            assembly: find(folder, ASSEMBLY_FILE),
        };
        Ok((output, dumps))
    }

    /// What it prints is in generic form. `folder` is for its files.
    pub(crate) fn compile_alone(
        &self,
        processor: &str,
        program: &Compilable,
        folder: &Path,
        more_flags: &[&str],
    ) -> Result<Output> {
        let own = program.flags(folder)?;
        let own: Vec<_> = own.iter().map(String::as_str).collect();
        let flags = [&own[..], &PRINTED_FORM, more_flags].concat();
        Ok(self.compile(processor, &program.program, &flags)?.output)
    }

    /// The words of a command that compiles the probe in `file`.
    pub fn lower_command(
        &self,
        processor: &str,
        file: &Path,
        spec: Option<&Path>,
    ) -> Result<Vec<String>> {
        let target = self.compile(processor, "", &[TO_INPUT])?.target_flag;
        let paths =
            [&self.path_of("iree-compile".as_ref()), file].map(|path| path.display().to_string());
        let mut words = Vec::from(paths);
        words.extend([DEVICE_FLAG.into(), target]);
        words.extend(flags(spec));
        words.extend(["-o", "probe.hsaco"].map(String::from));
        Ok(words)
    }
}

/// The files that a compile left.
struct Dumps {
    located: Option<String>,
    last: Option<String>,
    counted: Option<String>,
    optimized: Option<String>,
    assembly: Option<String>,
}

/// A folder for the files of one compile.
pub(crate) fn scratch() -> Result<Scratch> {
    let parent = std::env::temp_dir();
    Scratch::new_in(&parent).map_err(Error::io("make a folder in", &parent))
}

pub(crate) fn no_room() -> Error {
    Error(format!(
        "iree-compile could not write all of its files in {}\nIs that folder full? TMPDIR names another.",
        std::env::temp_dir().display()
    ))
}

fn made_code_object(output: &Output) -> bool {
    output.succeeded()
        && output.stdout.starts_with(b"\x7fELF")
        && !output.stderr.contains("error: ")
}

/// The end of the range of a workgroup's id along an axis, if the IR reads that id. For a dynamic
/// count it is the most that a GPU takes.
fn workgroups(ir: &str, axis: char) -> Option<u32> {
    let (_, properties) = ir.split_once(&format!("\"rocdl.workgroup.id.{axis}\"() <{{range = "))?;
    let (range, _) = properties.split_once('>')?;
    range.rsplit(' ').next()?.parse().ok()
}

/// Whether a dump goes on to the line that closes its op, which alone is not indented.
pub fn is_whole_op(dump: &str) -> bool {
    dump.lines().rfind(|line| !line.is_empty()).is_some_and(|line| line.starts_with("})"))
}

/// The text of a file below `folder` whose name ends so.
pub(crate) fn find(folder: &Path, ending: &str) -> Option<String> {
    for path in folder.read_dir().ok()?.flatten().map(|entry| entry.path()) {
        if path.is_dir() {
            if let Some(text) = find(&path, ending) {
                return Some(text);
            }
        } else if path.to_string_lossy().ends_with(ending) {
            return std::fs::read_to_string(path).ok();
        }
    }
    None
}

/// Whether IR holds code that came from the kernel.
pub fn holds_kernel(ir: &str) -> bool {
    let location = format!("\"{KERNEL}\":");
    ir.lines().any(|line| line.contains(&location) && !line.contains("\"arith.constant\""))
}
