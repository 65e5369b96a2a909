//! What IREE knows of a processor. It is asked, so that none of it is written down here.

use crate::parse::Parsed;
use crate::spelling::{MISSING_INSTRUCTION, PIPELINES, TARGET_FLAGS, UNKNOWN_TARGET};
use crate::toolchain::{Toolchain, rejects_flag};
use ukembed_host::Result;
use ukembed_host::process::End;
use ukembed_model::ir::Text;
use ukembed_model::{Intrinsic, MatrixSizes, MatrixTypes};

#[derive(Clone, Debug)]
pub struct Facts {
    /// The `#hal.executable.target` that all of this was read from.
    pub target: String,
    /// Not all that compile: see [`Toolchain::compiles`].
    pub intrinsics: Vec<Intrinsic>,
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
        let intrinsic =
            |item: Text<'_>| Intrinsic::named(item.get("intrinsic").unwrap_or(item.body()).0);
        Some(Self {
            target: target.into(),
            intrinsics: listed.map(intrinsic).collect(),
            subgroup_sizes: limits.get("subgroup_size_choices")?.ints()?,
            max_workgroup_sizes: limits.get("max_workgroup_sizes")?.ints()?,
            max_threads: limits.get("max_thread_count_per_workgroup")?.int()?,
            workgroup_memory: limits.get("max_workgroup_memory_bytes")?.int()?.unsigned_abs(),
        })
    }
}

impl Toolchain {
    /// The processor's `#hal.executable.target`. It is empty if IREE says that it does not know the
    /// processor, or any AMD one. Any other failure is the tool's own.
    pub fn describe(&self, processor: &str) -> Result<String> {
        let flags = ["--compile-to=preprocessing", "--mlir-print-local-scope"];
        let output = self.compile(processor, "module {}", &flags)?.output;
        let says = |words: &&str| output.stderr.contains(words);
        let lacks = |flag: &&str| rejects_flag(&output, flag);
        match output.end {
            End::Exited(0) if output.stdout.starts_with(b"module") => {
                let text = String::from_utf8_lossy(&output.stdout);
                let targets = Text(&text).all("#hal.executable.target");
                Ok(targets.first().map_or(String::new(), Text::to_string))
            }
            End::Exited(1) if UNKNOWN_TARGET.iter().any(says) || TARGET_FLAGS.iter().any(lacks) => {
                Ok(String::new())
            }
            _ => Err(self.broken("iree-compile", &output)),
        }
    }

    /// Whether a matmul on `intrinsic` compiles all the way for `processor`. `None` when no such
    /// trial can be made, or it fails for a reason that is not the intrinsic.
    pub fn compiles(&self, processor: &str, intrinsic: &Intrinsic) -> Result<Option<bool>> {
        for program in PIPELINES.iter().filter_map(|pipeline| trial(intrinsic, pipeline)) {
            if let Parsed::Valid(_) = self.parse(program.as_bytes())? {
                let output = self.compile(processor, &program, &[])?.output;
                if output.succeeded() {
                    return Ok(Some(true));
                }
                let first = output.stderr.lines().next().unwrap_or_default();
                let is_missing = MISSING_INSTRUCTION.iter().any(|words| first.contains(words));
                return Ok(is_missing.then_some(false));
            }
        }
        Ok(None)
    }
}

/// A matmul of the intrinsic's own size, configured to use it.
fn trial(intrinsic: &Intrinsic, pipeline: &str) -> Option<String> {
    let (MatrixSizes { m, n, k }, lanes) = (intrinsic.sizes?, intrinsic.lanes?);
    let MatrixTypes { lhs, rhs, accumulator } = intrinsic.types.as_ref()?;
    let a = format!("tensor<{m}x{k}x{lhs}>");
    let b = format!("tensor<{k}x{n}x{rhs}>");
    let c = format!("tensor<{m}x{n}x{accumulator}>");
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
