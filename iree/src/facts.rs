//! What IREE knows of a processor. It is asked, so that none of it is written down here.

use crate::parse::Parsed;
use crate::spelling::{
    MISSING_INSTRUCTION, NO_ALIASES_FLAG, TARGET_FLAGS, TO_PREPROCESSING, UNKNOWN_TARGET,
};
use crate::toolchain::{Toolchain, rejects_flag};
use ukembed_host::Result;
use ukembed_host::process::End;
use ukembed_model::Intrinsic;
use ukembed_model::ir::Text;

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
        let flags = [TO_PREPROCESSING, NO_ALIASES_FLAG];
        let output = self.compile(processor, "module {}", &flags)?.output;
        let says = |words: &&str| output.stderr.contains(words);
        let is_rejected = |flag: &&str| rejects_flag(&output, flag);
        match output.end {
            End::Exited(0) if output.stdout.starts_with(b"module") => {
                let text = String::from_utf8_lossy(&output.stdout);
                let targets = Text(&text).all("#hal.executable.target");
                Ok(targets.first().map_or(String::new(), Text::to_string))
            }
            End::Exited(1)
                if UNKNOWN_TARGET.iter().any(says) || TARGET_FLAGS.iter().any(is_rejected) =>
            {
                Ok(String::new())
            }
            _ => Err(self.broken("iree-compile", &output)),
        }
    }

    /// Whether the first of an intrinsic's `trials` that parses compiles all the way. `None` when
    /// there is none, or it fails for a reason that is not the intrinsic.
    pub fn compiles(&self, processor: &str, trials: &[String]) -> Result<Option<bool>> {
        for program in trials {
            if let Parsed::Valid(_) = self.parse(program.as_bytes())? {
                let output = self.compile(processor, program, &[])?.output;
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
