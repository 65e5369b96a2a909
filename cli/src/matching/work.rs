//! How many multiplications a model has, and how many of them kernels serve.

use super::matches::MatchedOp;
use super::model_ops::ModelOp;
use ukembed_model::{DispatchOp, Family};

#[derive(Clone, Copy)]
pub(super) enum Work {
    /// It is no contraction, convolution or attention.
    None,
    /// In one launch.
    Multiplications(u64),
    Dynamic,
}

impl Work {
    pub(super) fn of(op: &ModelOp) -> Self {
        // Data tiling pads an op's sizes, and hides them in tiles.
        let source = op.source.as_ref().filter(|source| !source.maps.is_empty());
        let op = source.unwrap_or(&op.prepared);
        let count = if op.family == Some(Family::Attention) {
            let output = op.operands.len().saturating_sub(op.results.len());
            let scores = points(op, &[0, 1]);
            let weighted = points(op, &[2, output]);
            scores.zip(weighted).map(|(scores, weighted)| scores.saturating_add(weighted))
        } else if op.sums_products {
            points(op, &Vec::from_iter(0..op.operands.len()))
        } else {
            return Self::None;
        };
        count.map_or(Self::Dynamic, Self::Multiplications)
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

/// Each launch of an op counts once. An op with a dynamic size has no number, and is counted apart.
#[derive(Default)]
pub(super) struct Share {
    pub total: u64,
    pub by_kernels: u64,
    /// Those of ops that a pattern configures, and gives no kernel.
    pub configured: u64,
    pub dynamic_ops: usize,
    pub dynamic_ops_with_kernels: usize,
}

impl Share {
    pub(super) fn of(ops: &[MatchedOp]) -> Self {
        let mut share = Self::default();
        for MatchedOp { op, choice, .. } in ops {
            let has_kernel = choice.as_ref().is_some_and(|choice| choice.kernel.is_some());
            match Work::of(op) {
                Work::None => {}
                Work::Dynamic => {
                    share.dynamic_ops += 1;
                    share.dynamic_ops_with_kernels += usize::from(has_kernel);
                }
                Work::Multiplications(each) => {
                    let count = each.saturating_mul(op.calls.len() as u64);
                    share.total = share.total.saturating_add(count);
                    if has_kernel {
                        share.by_kernels = share.by_kernels.saturating_add(count);
                    } else if choice.is_some() {
                        share.configured = share.configured.saturating_add(count);
                    }
                }
            }
        }
        share
    }
}
