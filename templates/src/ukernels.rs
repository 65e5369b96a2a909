//! The MLIR files of `ukernels/`.

use crate::File;
use crate::hardware::Input::{self, Bf16, F8, F16};
use crate::hardware::{Family, Instruction};
use crate::matmul::{Form, MatmulTemplate};

/// The targets that a pattern file names, the first of which gives the instruction, and the type.
const PATTERN_FILES: [(&[&str], Input); 7] = [
    (&["gfx90a", "gfx9-4-generic"], F16),
    (&["gfx90a", "gfx9-4-generic"], Bf16),
    (&["gfx942"], F8),
    (&["gfx950"], F16),
    (&["gfx950"], F8),
    (&["gfx11-generic"], F16),
    (&["gfx12-generic"], F16),
];

const ORIGIN: &str = "\n// `cargo xtask kernels` writes this file from ukembed's `templates/`.\n";

pub fn ukernels() -> Vec<File> {
    let mut files = Vec::new();
    for (targets, input) in PATTERN_FILES {
        let instructions = Instruction::all_of(targets[0]);
        for instruction in instructions.into_iter().filter(|it| it.input == input) {
            let name = format!("matmul_{}_{}", instruction.element, short_name(instruction));
            let matmul = MatmulTemplate { instruction, name, forms: &[Form::Plain, Form::Blocked] };
            let patterns =
                format!("ukernel_patterns_{}_{}", instruction.element, targets.join("_"));
            for (path, text) in [
                (format!("kernels/{}.mlir", matmul.name), matmul.kernel_file()),
                (format!("patterns/{patterns}.mlir"), matmul.pattern_file()),
            ] {
                // The RUN line stays the first.
                files.push(File { path, text: text.replacen('\n', ORIGIN, 1) });
            }
        }
    }
    files
}

fn short_name(instruction: Instruction) -> String {
    match instruction.family {
        Family::Mfma => format!("mfma{}", instruction.depth),
        Family::Rdna3 => "wmma_rdna3".into(),
        Family::Rdna4 => "wmma_rdna4".into(),
        Family::Cdna5 => "wmma_cdna5".into(),
    }
}
