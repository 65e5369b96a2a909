//! The specs, patterns and kernels that are built into IREE's tools.

use crate::Toolchain;
use crate::spelling::{BUILT_IN_READERS, BUILT_IN_SWITCHES};
use ukembed_host::{Error, Result};

/// Our C tables and those of `iree-c-embed-data` both start each file at a multiple of this.
const ALIGNMENT: usize = 64;

/// The flag or pass by which a command has IREE read its built-in files. `input` is its MLIR.
pub fn turns_on_built_ins(command: &str, input: &str) -> Option<&'static str> {
    let is_on = |name: &&str| {
        let is_off =
            |rest: &str| ["=false", "=False", "=FALSE", "=0"].iter().any(|it| rest.starts_with(it));
        command.split(name).skip(1).any(|rest| !is_off(rest))
    };
    let reads =
        |(pass, attribute): &(&str, &str)| command.contains(pass) && input.contains(attribute);
    BUILT_IN_SWITCHES
        .into_iter()
        .find(is_on)
        .or(BUILT_IN_READERS.into_iter().find(reads).map(|it| it.0))
}

impl Toolchain {
    /// The position of the first of these files that is not built into a tool or the compiler's library.
    pub fn first_not_linked(&self, files: &[&[u8]]) -> Result<Option<usize>> {
        let mut missing = Vec::from_iter(files.iter().enumerate());
        let libraries = self.libraries().into_iter().filter(|it| it.is_file());
        for holder in libraries.chain(self.named.iter().cloned()) {
            if missing.is_empty() {
                break;
            }
            let bytes = std::fs::read(&holder).map_err(Error::io("read", &holder))?;
            for start in (0..bytes.len()).step_by(ALIGNMENT) {
                let is_here = |file: &[u8]| {
                    bytes[start..].starts_with(file) && bytes.get(start + file.len()) == Some(&0)
                };
                missing.retain(|(_, file)| !is_here(file));
            }
        }
        Ok(missing.first().map(|(position, _)| *position))
    }
}

#[test]
fn a_switch_that_is_off_turns_nothing_on() {
    let cause = |command: &str| turns_on_built_ins(command, "#rocm.tensor_ukernel_provider");
    assert!(cause("iree-opt --iree-codegen-enable-default-tuning-specs %s").is_some());
    assert!(cause("iree-compile --iree-rocm-enable-tensor-ukernels=true").is_some());
    assert!(cause("iree-opt --pass-pipeline='a(b{enable-specialization=true})'").is_some());
    assert!(cause("iree-opt --pass-pipeline='a(iree-codegen-lower-tensor-ukernels)'").is_some());
    assert!(cause("iree-compile --iree-rocm-enable-tensor-ukernels=false").is_none());
    assert!(cause("iree-opt --iree-stream-specialize-dispatches %s").is_none());
    assert!(turns_on_built_ins("iree-opt --iree-codegen-lower-tensor-ukernels", "").is_none());
}
