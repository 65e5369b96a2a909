//! About how many scalar operations a dispatch stands for. It is too many rather than too few,
//! since code that takes far longer is called endless.

use crate::launch::Buffer;
use ukembed_iree::spelling::MAPS_KEY;
use ukembed_model::ir::Op;
use ukembed_model::{AffineMap, Shaped};

/// `None` for a dispatch with loops of its own.
pub(super) fn operations(function: &Op<'_>, buffers: &[Buffer]) -> Option<u64> {
    let longest = buffers.iter().flat_map(|buffer| &buffer.sizes).copied().max().unwrap_or(1);
    let mut total: u64 = 0;
    for op in function.walk() {
        if ["scf.for", "scf.while", "cf."].iter().any(|start| op.name.starts_with(start)) {
            return None;
        }
        if op.name.starts_with("linalg.") || op.name.starts_with("iree_linalg_ext.") {
            total =
                total.saturating_add(points(op, longest).saturating_mul(op.walk().len() as u64));
        }
    }
    Some(total)
}

/// How often its body is computed. A dynamic size is taken to be `longest`.
fn points(op: &Op<'_>, longest: u64) -> u64 {
    let size = |dim: &Option<i64>| dim.map_or(longest, i64::unsigned_abs);
    let mut operands: Vec<Vec<u64>> = Vec::new();
    for operand in op.operand_types() {
        let shape = Shaped::read(operand);
        operands.push(shape.map_or(Vec::new(), |it| it.dims.iter().map(size).collect()));
    }
    let largest = operands.iter().map(|sizes| product(sizes)).max().unwrap_or(0);
    let Some(maps) = op.get(MAPS_KEY).and_then(AffineMap::read_all) else {
        return match operands.get(1) {
            Some(window) if op.name.contains("conv") || op.name.contains("pooling") => {
                largest.saturating_mul(product(window))
            }
            // IREE sorts by comparing each element of a row with each other.
            _ if op.name.starts_with("iree_linalg_ext.") => largest.saturating_mul(longest),
            _ => largest,
        };
    };
    let mut loops = Vec::new();
    for (map, sizes) in maps.iter().zip(&operands) {
        for (index, size) in map.results.iter().zip(sizes) {
            let Some(index) = *index else { continue };
            loops.resize(loops.len().max(index + 1), 1);
            loops[index] = *size;
        }
    }
    product(&loops).max(largest)
}

fn product(sizes: &[u64]) -> u64 {
    sizes.iter().fold(1, |product, size| product.saturating_mul(*size))
}
