//! Computing parts of a dispatch's results with IREE's CPU back end.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use ukembed_emulate::Buffer;
use ukembed_host::process::{End, Output};
use ukembed_host::{Error, Result, Scratch};
use ukembed_iree::spelling::{CPU_FLAGS, FOLDING_FLAGS, RUNNER, TRANSFORMING_FLAGS, runner_flags};
use ukembed_iree::{Failure, Toolchain};
use ukembed_probes::dispatch::{FUNCTION, Slice, TensorFunction};
use ukembed_probes::launch::Launch;

/// The CPU gets each buffer whole, as a file, and each must be smaller than this.
pub(crate) const MOST_BYTES: u64 = 2 << 30;
/// How much of a buffer is held at a time while it is written to a file.
const CHUNK: u64 = 1 << 20;

/// The inner error says why the CPU gives no reference. The outer is a failure of the machine.
type Answer<T> = Result<std::result::Result<T, String>>;

pub(crate) struct CpuProgram {
    runner: PathBuf,
    folder: Scratch,
    /// What it computes.
    pub slices: Vec<Slice>,
}

/// Whether the sizes that were chosen for a dispatch fit each other, by IREE's verifier.
pub(crate) fn sizes_agree(
    tools: &Toolchain,
    function: &TensorFunction,
    launch: &Launch,
) -> Answer<bool> {
    let module = function.returning_all(launch);
    let output = tools.run("iree-opt", FOLDING_FLAGS, module.into())?;
    let has_judged = matches!(output.end, End::Exited(0 | 1));
    Ok(if has_judged { Ok(output.succeeded()) } else { Err(failed("iree-opt", &output)) })
}

impl CpuProgram {
    pub(crate) fn compile(
        tools: &Toolchain,
        function: &TensorFunction,
        launch: &Launch,
        slices: Vec<Slice>,
    ) -> Answer<Self> {
        if launch.buffers.iter().any(|buffer| buffer.bytes() >= MOST_BYTES) {
            return Ok(Err("a buffer of 2 GiB or more is too large for its reference".into()));
        }
        let Some(runner) = tools.runner() else {
            return Ok(Err(format!(
                "its reference needs `{RUNNER}`, which `ukembed toolchain install` gets"
            )));
        };
        let module = function.computing_only(launch, &slices);
        let fused = tools.run("iree-opt", TRANSFORMING_FLAGS, module.into())?;
        if !fused.succeeded() {
            return Ok(Err(failed("iree-opt", &fused)));
        }
        let fused = String::from_utf8_lossy(&fused.stdout).replace(" no_inline {", " {");
        let compiled = tools.run("iree-compile", CPU_FLAGS, fused.into())?;
        if !compiled.succeeded() {
            return Ok(Err(failed("iree-compile", &compiled)));
        }
        let parent = std::env::temp_dir();
        let folder = Scratch::new_in(&parent).map_err(Error::io("make a folder in", &parent))?;
        let module = folder.path().join("module");
        fs::write(&module, compiled.stdout).map_err(Error::io("write", &module))?;
        Ok(Ok(Self { runner, folder, slices }))
    }

    /// The bytes of each slice.
    pub(crate) fn run(&self, tools: &Toolchain, buffers: &[&dyn Buffer]) -> Answer<Vec<Vec<u8>>> {
        let file = |name: &str| self.folder.path().join(name);
        let mut inputs = Vec::new();
        for (position, buffer) in buffers.iter().enumerate() {
            let input = file(&format!("input{position}.bin"));
            write_input(&input, *buffer).map_err(Error::io("write", &input))?;
            inputs.push((input, buffer.size()));
        }
        let results =
            Vec::from_iter((0..self.slices.len()).map(|it| file(&format!("result{it}.bin"))));
        let flags = runner_flags(&file("module"), FUNCTION, &inputs, &results);
        let output = tools.run(&self.runner, flags, Vec::new())?;
        if !output.succeeded() {
            return Ok(Err(failed(RUNNER, &output)));
        }
        let read = |result: &PathBuf| fs::read(result).map_err(Error::io("read", result));
        Ok(Ok(results.iter().map(read).collect::<Result<_>>()?))
    }
}

fn write_input(file: &Path, buffer: &dyn Buffer) -> io::Result<()> {
    let size = buffer.size();
    let mut file = File::create(file)?;
    let mut chunk = vec![0; CHUNK.min(size) as usize];
    for offset in (0..size).step_by(CHUNK as usize) {
        let bytes = &mut chunk[..CHUNK.min(size - offset) as usize];
        buffer.fill(offset, bytes);
        file.write_all(bytes)?;
    }
    Ok(())
}

fn failed(tool: &str, output: &Output) -> String {
    let said = Failure::of(output).cause.or(output.stderr.lines().next().map(String::from));
    let said = said.map(|said| format!(": {said}")).unwrap_or_default();
    let advice = if matches!(output.end, End::TimedOut(_)) { "; see `--timeout`" } else { "" };
    format!("IREE's CPU back end gives no reference, since {tool} {}{said}{advice}", output.end)
}
