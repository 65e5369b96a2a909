//! Asking IREE what a target has and which ops exist, so that neither is written down here.

use crate::ir::Text;
use crate::model::Intrinsic;
use crate::process::{End, Output};
use crate::{Parsed, Result, Toolchain, messages};

/// The flag that names an AMD target, newest first. Each release rejects the other's.
const TARGET_FLAGS: [&str; 2] = ["--iree-rocm-target", "--iree-hip-target"];
/// The pipeline that ukernels go through, as newer and older releases spell it.
const PIPELINES: [&str; 2] = ["#iree_gpu.pipeline<TileAndFuse>", "LLVMGPUTileAndFuse"];

/// What IREE knows of a processor.
#[derive(Clone, Debug)]
pub struct Facts {
    /// The `#hal.executable.target` that all of this was read from.
    pub target: String,
    /// Not all that compile: see [`Toolchain::compiles`].
    pub intrinsics: Vec<String>,
    pub subgroup_sizes: Vec<i64>,
    pub max_workgroup_sizes: Vec<i64>,
    pub max_threads: i64,
    pub workgroup_memory: u64,
}

impl Facts {
    /// Reads what [`Toolchain::describe`] returned.
    pub fn read(target: &str) -> Option<Self> {
        let limits = Text(target).all("#iree_gpu.target").first()?.get("wgp")?;
        let listed =
            ["mma", "scaled_mma"].iter().filter_map(|key| limits.get(key)?.items()).flatten();
        Some(Self {
            target: target.into(),
            intrinsics: listed
                .map(|item| item.get("intrinsic").unwrap_or(item.body()).0.into())
                .collect(),
            subgroup_sizes: limits.get("subgroup_size_choices")?.ints()?,
            max_workgroup_sizes: limits.get("max_workgroup_sizes")?.ints()?,
            max_threads: limits.get("max_thread_count_per_workgroup")?.int()?,
            workgroup_memory: limits.get("max_workgroup_memory_bytes")?.int()?.unsigned_abs(),
        })
    }
}

impl Toolchain {
    /// Runs `iree-compile` on `input` for an AMD processor.
    pub(crate) fn compile(
        &self,
        processor: &str,
        input: &str,
        flags: &[&str],
    ) -> Result<(Output, String)> {
        if !self.dir().join("iree-compile").is_file() {
            return Err(format!(
                "there is no iree-compile in {}\nOnly the level `lit` can do without it.",
                self.dir().display()
            ));
        }
        let attempt = |flag: &str| {
            let target = format!("{flag}={processor}");
            let args = [
                &["-", "--iree-hal-target-device=hip", &target, "--mlir-disable-threading"],
                flags,
            ]
            .concat();
            Ok((self.run("iree-compile", &args, input.into())?, target))
        };
        attempt(TARGET_FLAGS[0]).and_then(|(output, target)| {
            let is_rejected =
                output.stderr.contains(&format!("Unknown command line argument '{target}"));
            if is_rejected { attempt(TARGET_FLAGS[1]) } else { Ok((output, target)) }
        })
    }

    /// The processor's `#hal.executable.target`, or nothing if IREE does not know it.
    pub fn describe(&self, processor: &str) -> Result<String> {
        let (output, _) = self.compile(
            processor,
            "module {}",
            &["--compile-to=preprocessing", "--mlir-print-local-scope"],
        )?;
        match output.end {
            End::Exited(0 | 1) => {
                let text = String::from_utf8_lossy(&output.stdout);
                Ok(Text(&text)
                    .all("#hal.executable.target")
                    .first()
                    .map_or(String::new(), Text::to_string))
            }
            _ => Err(self.broken("iree-compile", &output)),
        }
    }

    /// Whether a matmul on `intrinsic` compiles all the way for `processor`. `None` when no such
    /// trial can be made, or it fails for a reason that is not the intrinsic.
    pub fn compiles(&self, processor: &str, intrinsic: &Intrinsic) -> Result<Option<bool>> {
        for program in PIPELINES.iter().filter_map(|pipeline| trial(intrinsic, pipeline)) {
            if let Parsed::Valid(_) = self.parse(program.as_bytes())? {
                let (output, _) = self.compile(processor, &program, &[])?;
                let first = output.stderr.lines().next().unwrap_or_default();
                let is_the_cause =
                    ["'amdgpu.", "Cannot select"].iter().any(|mark| first.contains(mark));
                return Ok(if output.succeeded() {
                    Some(true)
                } else {
                    is_the_cause.then_some(false)
                });
            }
        }
        Ok(None)
    }

    /// For each name, whether it is an op. `None` when `iree-opt` did not get through them.
    pub fn knows_ops(&self, names: &[&str]) -> Result<Option<Vec<bool>>> {
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.contains('.')
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "._$".contains(c))
        };
        // The custom form, because in generic form `llvm`, `rocdl` and others accept any name.
        let lines: Vec<_> =
            names.iter().map(|name| if is_name(name) { name } else { "" }).collect();
        let output =
            self.run("iree-opt", ["-", "--split-input-file"], lines.join("\n// -----\n").into())?;
        let complaints = messages(&output.stderr);
        let is_unknown = |i: usize| {
            let mut about = complaints.iter().filter(|message| message.line == 2 * i + 1);
            about.any(|message| {
                message.text.contains("' is unknown")
                    || message.text.contains("' not found for custom op")
            })
        };
        let known = names.iter().enumerate().map(|(i, name)| is_name(name) && !is_unknown(i));
        Ok(matches!(output.end, End::Exited(0 | 1)).then(|| known.collect()))
    }
}

/// A matmul of the intrinsic's own size, configured to use it.
fn trial(intrinsic: &Intrinsic, pipeline: &str) -> Option<String> {
    let ([m, n, k], [lhs, rhs, sum], lanes) =
        (intrinsic.shape()?, intrinsic.types()?, intrinsic.lanes()?);
    let (a, b, c) = (
        format!("tensor<{m}x{k}x{lhs}>"),
        format!("tensor<{k}x{n}x{rhs}>"),
        format!("tensor<{m}x{n}x{sum}>"),
    );
    Some(format!(
        "func.func @trial(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
  %r = linalg.matmul {{compilation_info = #iree_codegen.compilation_info<
    lowering_config = #iree_gpu.lowering_config<{{mma_kind = #iree_gpu.mma_layout<{name}>,
      workgroup = [{m}, {n}, 0], subgroup = [1, 1, 0], reduction = [0, 0, 1], promote_operands = [0, 1]}}>,
    translation_info = <pipeline = {pipeline} workgroup_size = [{lanes}, 1, 1] subgroup_size = {lanes}>>}}
    ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
  return %r : {c}
}}",
        name = intrinsic.name
    ))
}
