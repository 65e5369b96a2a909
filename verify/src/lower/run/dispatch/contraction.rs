//! A dispatch that is a plain contraction, against the exact product. It needs no other back end,
//! and only those parts of its operands that the workgroups read.

use super::emulation::Emulation;
use crate::lower::run::verdict::{Verdict, with_precise_and_small_inputs};
use ukembed_emulate::{Buffer, Stop, Unmodelled};
use ukembed_probes::alone::PlainContraction;
use ukembed_reference::dispatch::Tensor;
use ukembed_reference::{Axis, Inputs, Matmul, Operands};

/// `None` for any other dispatch, and for one whose sums cannot be exact.
pub(super) fn verdict(emulation: &Emulation<'_>) -> Option<Verdict> {
    let contraction = emulation.launch.contraction.as_ref()?;
    let matmul = matmul(contraction, &emulation.tensors);
    with_precise_and_small_inputs(&|inputs| run(emulation, contraction, &matmul, inputs)).ok()
}

fn run(
    emulation: &Emulation<'_>,
    contraction: &PlainContraction,
    matmul: &Matmul,
    inputs: Inputs,
) -> Result<Verdict, Unmodelled> {
    let operands = Operands::new(matmul, inputs)?;
    let by_operand = operands.buffers();
    let mut buffers = [&by_operand[0] as &dyn Buffer; 3];
    for (operand, position) in by_operand.iter().zip(contraction.operands) {
        buffers[position] = operand;
    }
    let mut run = emulation.run(&buffers);
    for part in run.parts {
        let Some(wanted) = operands.sums_in(&part.stored.region, &|| emulation.should_stop())
        else {
            run.verdict.stop = Some(Stop::Asked);
            break;
        };
        if let Some(wrong) = part.stored.compare(&wanted, None).wrong {
            run.verdict.add(wrong, part.workgroup);
        }
    }
    Ok(run.verdict)
}

fn matmul(contraction: &PlainContraction, tensors: &[Tensor]) -> Matmul {
    let tensors = contraction.operands.map(|position| &tensors[position]);
    let count = contraction.loops.iter().flatten().max().map_or(0, |last| last + 1);
    let mut axes = vec![Axis { size: 1, tile: 1, strides: vec![0; tensors.len()] }; count];
    for (operand, (loops, tensor)) in contraction.loops.iter().zip(tensors).enumerate() {
        let mut stride = 1;
        for (index, size) in loops.iter().zip(&tensor.sizes).rev() {
            let axis = &mut axes[*index];
            (axis.size, axis.tile, axis.strides[operand]) = (*size, *size, stride);
            stride *= size;
        }
    }
    Matmul {
        axes,
        formats: tensors.iter().map(|tensor| tensor.format).collect(),
        result_sizes: tensors[2].sizes.clone(),
        start: contraction.start,
        consumer: None,
    }
}
