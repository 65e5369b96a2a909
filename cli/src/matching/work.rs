//! How many multiplications a model has, and how many of them kernels serve.

use super::model_ops::ModelOp;
use ukembed_model::{DispatchOp, Family};
use ukembed_report::schema::matches::{Multiplications, Op};

/// In one launch. `None` if a size is dynamic.
pub(super) fn multiplications(op: &ModelOp) -> Option<u64> {
    // Data tiling pads an op's sizes, and hides them in tiles.
    let source = op.source.as_ref().filter(|source| !source.maps.is_empty());
    let op = source.unwrap_or(&op.prepared);
    if op.family == Some(Family::Attention) {
        let output = op.operands.len().saturating_sub(op.results.len());
        let scores = points(op, &[0, 1])?;
        let weighted = points(op, &[2, output])?;
        Some(scores.saturating_add(weighted))
    } else if op.sums_products {
        points(op, &Vec::from_iter(0..op.operands.len()))
    } else {
        Some(0)
    }
}

/// The product of the sizes of the loops that index any of `operands`, if all are static.
fn points(op: &DispatchOp, operands: &[usize]) -> Option<u64> {
    let mut points: u64 = 1;
    for index in 0..op.loops() {
        if op.sizes_of_loop(index).iter().any(|(operand, _)| operands.contains(operand)) {
            points = points.saturating_mul(op.static_size(index)?.unsigned_abs());
        }
    }
    Some(points)
}

pub(super) fn totals(ops: &[Op]) -> Multiplications {
    let mut sums = Multiplications::default();
    for op in ops {
        let Some(each) = op.multiplications else {
            sums.dynamic_ops += 1;
            continue;
        };
        let count = each.saturating_mul(op.calls.len() as u64);
        sums.total = sums.total.saturating_add(count);
        if op.choice.kernel.is_some() {
            sums.by_kernels = sums.by_kernels.saturating_add(count);
        } else if op.choice.pattern.is_some() {
            sums.configured = sums.configured.saturating_add(count);
        }
    }
    sums
}
