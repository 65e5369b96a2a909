//! What a matcher can know of a dynamic size.
//!
//! Matchers ask MLIR's `ValueBoundsConstraintSet`, which follows a size back through the ops that
//! have an interface for it. This follows the same ones, and stops where that does.

use ukembed_iree::configure::read_op;
use ukembed_iree::spelling::{
    ASSUME_OP, CONSTANT_LOAD_OP, LOAD_BUFFER_OP, LOAD_OP, SUBSPAN_OP, VOCABULARY, WORKLOAD_OP,
};
use ukembed_model::ir::{Definitions, Op, Text, Value};
use ukembed_model::{Bounds, DispatchOp, Shaped, Size};

const BUFFER_CAST_OP: &str = "amdgpu.fat_raw_buffer_cast";
/// In a list of sizes, this stands for the next of an op's dynamic ones.
const DYNAMIC: i64 = i64::MIN;
/// Far more ops than stand between a size and its source.
const MAX_STEPS: usize = 64;
const NOTHING_KNOWN: Size = Size::Dynamic(Bounds { multiple: None, min: Some(0), max: None });

/// Whose knowledge of a size is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sight {
    Matcher,
    /// IREE also knows the sizes with which it binds a buffer.
    IntoBuffers,
}

/// An op of `function`, with what can be known of each dynamic size.
pub(super) fn read_traced<'a>(op: &Op<'a>, function: &Op<'a>, sight: Sight) -> DispatchOp {
    let tracer = Tracer { definitions: Definitions::of(function), sight };
    let mut read = read_op(op, &tracer.definitions);
    let values = read.operands.iter_mut().chain(&mut read.results);
    for (value, name) in values.zip(op.operands.iter().chain(&op.results)) {
        for (dim, size) in value.sizes.iter_mut().enumerate() {
            if *size == Size::Untraced {
                *size = tracer.dimension(name, dim, MAX_STEPS).unwrap_or(Size::Untraced);
            }
        }
    }
    read
}

struct Tracer<'o, 'a> {
    definitions: Definitions<'o, 'a>,
    sight: Sight,
}

impl<'a> Tracer<'_, 'a> {
    /// A dynamic dimension of a tensor or a memref.
    fn dimension(&self, value: &Value<'a>, dim: usize, steps: usize) -> Option<Size> {
        let op = self.definitions.get(value)?;
        let steps = steps.checked_sub(1)?;
        let position = op.results.iter().position(|result| result == value)?;
        let shape = Shaped::read(*op.result_types().get(position)?)?;
        if let Some(size) = shape.dims.get(dim)? {
            return Some(Size::Static(*size));
        }
        // An op lists its dynamic sizes in order, whatever unit dimensions it drops.
        let nth = shape.dims[..dim].iter().filter(|size| size.is_none()).count();
        let size = match op.name {
            // Neither has the interface, whatever is known of the sizes that it was given.
            SUBSPAN_OP | BUFFER_CAST_OP if self.sight == Sight::Matcher => {
                return Some(NOTHING_KNOWN);
            }
            SUBSPAN_OP => op.segments().get(1)?.get(nth)?,
            LOAD_BUFFER_OP | BUFFER_CAST_OP => {
                return self.dimension(op.operands.first()?, dim, steps);
            }
            "tensor.empty" => op.operands.get(nth)?,
            "tensor.expand_shape" | "memref.expand_shape" => op.operands.get(1 + nth)?,
            "tensor.extract_slice" | "memref.subview" => op.segments().get(2)?.get(nth)?,
            LOAD_OP => {
                let sizes = op.get("static_sizes")?.ints()?;
                let count = sizes.iter().filter(|size| **size == DYNAMIC).count();
                op.segments().get(3).filter(|dynamic| dynamic.len() == count)?.get(nth)?
            }
            name if (VOCABULARY.kind_of_op)(name).has_destinations() => {
                let first_destination = op.operands.len().checked_sub(op.results.len())?;
                return self.dimension(&op.operands[first_destination + position], dim, steps);
            }
            _ => return None,
        };
        self.index(size, steps)
    }

    /// A value of type `index`.
    fn index(&self, value: &Value<'a>, steps: usize) -> Option<Size> {
        let op = self.definitions.get(value)?;
        let steps = steps.checked_sub(1)?;
        match op.name {
            "arith.constant" => op.int("value").map(Size::Static),
            "arith.index_cast" | "arith.index_castui" | CONSTANT_LOAD_OP => {
                Some(Size::Dynamic(Bounds::default()))
            }
            ASSUME_OP => {
                let position = op.results.iter().position(|result| result == value)?;
                let cases = op.get("assumptions")?.items()?.get(position)?.items()?;
                // Each launch of a dispatch has one case.
                let known = cases.into_iter().map(|case| Bounds::read(case, VOCABULARY.range_keys));
                known.reduce(Bounds::or).map(Size::Dynamic)
            }
            "affine.apply" => {
                let [operand] = &op.operands[..] else { return None };
                let Size::Dynamic(bounds) = self.index(operand, steps)? else { return None };
                scaled(bounds, op.get("map")?).map(Size::Dynamic)
            }
            WORKLOAD_OP => self.index(op.operands.first()?, steps),
            _ => None,
        }
    }
}

/// The bounds of `s0 floordiv 128` or `s0 * 4`, from those of `s0`.
fn scaled(bounds: Bounds, map: Text<'_>) -> Option<Bounds> {
    let (_, results) = map.body().0.split_once("->")?;
    let words: Vec<_> = Text(results.trim()).body().0.split(' ').collect();
    let ["s0" | "d0", operator, factor] = words[..] else { return None };
    let factor: i64 = factor.parse().ok().filter(|factor| *factor > 0)?;
    match operator {
        "floordiv" => Some(Bounds {
            multiple: bounds.multiple.filter(|multiple| multiple % factor == 0).map(|m| m / factor),
            min: bounds.min.map(|min| min / factor),
            max: bounds.max.map(|max| max / factor),
        }),
        "*" => Some(Bounds {
            multiple: bounds.multiple.unwrap_or(1).checked_mul(factor),
            min: bounds.min.and_then(|min| min.checked_mul(factor)),
            max: bounds.max.and_then(|max| max.checked_mul(factor)),
        }),
        _ => None,
    }
}
