//! Computing parts of a dispatch's results with IREE's CPU back end.

use super::function::{FUNCTION, Slice, bytes_of};
use super::launch::Launch;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use ukembed_host::process::{End, Output};
use ukembed_host::{Error, Result, Scratch};
use ukembed_iree::Failure;
use ukembed_iree::Toolchain;
use ukembed_iree::spelling::{CPU_FLAGS, RUNNER};

/// How much of a buffer is held at a time while it is written to a file.
const CHUNK: u64 = 1 << 20;

/// Fuses each op into the one that cuts its function's slice, so that it computes no more than that
/// needs. The cut has folded away if the slice is a whole buffer.
const ONLY_THE_SLICES: &str = r#"
transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
  %cuts = transform.structured.match ops{["scf.execute_region"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.foreach %cuts : !transform.any_op {
  ^bb0(%cut: !transform.any_op):
    %function = transform.get_parent_op %cut : (!transform.any_op) -> !transform.any_op
    transform.sequence %function : !transform.any_op failures(suppress) {
    ^bb0(%within: !transform.any_op):
      %ops = transform.structured.match interface{TilingInterface} in %within : (!transform.any_op) -> !transform.any_op
      %fused:2 = transform.structured.fuse_into_containing_op %ops into %cut
        : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
  }
  transform.yield
}
"#;

/// The inner error says why the CPU gives no reference. The outer is a failure of the machine.
type Answer<T> = Result<std::result::Result<T, String>>;

pub struct CpuProgram<'a> {
    tools: &'a Toolchain,
    launch: &'a Launch,
    runner: PathBuf,
    folder: Scratch,
    results: usize,
}

/// Whether the sizes that were chosen for a dispatch fit each other, by IREE's verifier.
pub fn sizes_agree(tools: &Toolchain, launch: &Launch) -> Result<bool> {
    let written = launch.buffers.iter().enumerate().filter(|(_, buffer)| buffer.is_written);
    let whole = written.map(|(buffer, it)| Slice {
        buffer,
        starts: vec![0; it.sizes.len()],
        sizes: it.sizes.clone(),
    });
    let function = launch.function.returning(&launch.buffers, &Vec::from_iter(whole));
    Ok(tools.run("iree-opt", ["-", "--canonicalize"], function.into())?.succeeded())
}

pub fn compile_for_cpu<'a>(
    tools: &'a Toolchain,
    launch: &'a Launch,
    slices: &[Slice],
) -> Answer<CpuProgram<'a>> {
    let Some(runner) = tools.runner() else {
        return Ok(Err(format!(
            "its reference needs `{RUNNER}`, which `ukembed toolchain install` gets"
        )));
    };
    let function = launch.function.returning(&launch.buffers, slices);
    let module = format!(
        "module attributes {{transform.with_named_sequence}} {{\n{function}{ONLY_THE_SLICES}}}"
    );
    let passes = [
        "-",
        "--canonicalize",
        "--transform-interpreter",
        "--iree-transform-dialect-drop-schedule",
    ];
    let fused = tools.run("iree-opt", passes, module.into())?;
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
    Ok(Ok(CpuProgram { tools, launch, runner, folder, results: slices.len() }))
}

impl CpuProgram<'_> {
    /// The bytes of each slice. `fill` gives what a buffer holds from an offset on.
    pub fn run(&self, fill: &dyn Fn(usize, u64, &mut [u8])) -> Answer<Vec<Vec<u8>>> {
        let file = |name: String| self.folder.path().join(name);
        let mut flags = vec![
            format!("--module={}", file("module".into()).display()),
            format!("--function={FUNCTION}"),
            "--device=local-sync".into(),
        ];
        for (position, buffer) in self.launch.buffers.iter().enumerate() {
            let (input, size) = (file(format!("input{position}.bin")), bytes_of(buffer));
            let fill = |offset, bytes: &mut [u8]| fill(position, offset, bytes);
            write_input(&input, size, &fill).map_err(Error::io("write", &input))?;
            flags.push(format!("--input={size}xi8=@{}", input.display()));
        }
        let results: Vec<_> =
            (0..self.results).map(|position| file(format!("result{position}.bin"))).collect();
        flags.extend(results.iter().map(|result| format!("--output=@{}", result.display())));
        let output = self.tools.run(&self.runner, flags, Vec::new())?;
        if !output.succeeded() {
            return Ok(Err(failed(RUNNER, &output)));
        }
        let read = |result: &PathBuf| fs::read(result).map_err(Error::io("read", result));
        Ok(Ok(results.iter().map(read).collect::<Result<_>>()?))
    }
}

fn write_input(file: &Path, size: u64, fill: &dyn Fn(u64, &mut [u8])) -> io::Result<()> {
    let (mut file, mut chunk) = (File::create(file)?, vec![0; CHUNK.min(size) as usize]);
    for offset in (0..size).step_by(CHUNK as usize) {
        let bytes = &mut chunk[..CHUNK.min(size - offset) as usize];
        fill(offset, bytes);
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
