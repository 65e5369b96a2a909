//! What a matcher can know of a dynamic size.
//!
//! Matchers ask MLIR's `ValueBoundsConstraintSet`, which follows a size back through the ops that
//! have an interface for it. This follows the same ones, and stops where that does.

use crate::spelling::{DISPATCH, VOCABULARY};
use std::collections::HashMap;
use ukembed_model::ir::{Op, Text, Value};
use ukembed_model::{Bounds, Shaped};

/// In a list of sizes, this stands for the next of an op's dynamic ones.
const DYNAMIC: i64 = i64::MIN;
/// Far more ops than stand between a size and its source.
const MAX_STEPS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Static(i64),
    /// With all that a matcher can prove of it.
    Dynamic(Bounds),
    /// Dynamic, and computed in a way that is not modelled.
    Untraced,
}

const NOTHING_KNOWN: Size = Size::Dynamic(Bounds { multiple: None, min: Some(0), max: None });

/// The op that defines each value of a function.
pub struct Definitions<'o, 'a>(HashMap<Value<'a>, &'o Op<'a>>);

impl<'o, 'a> Definitions<'o, 'a> {
    pub fn of(function: &'o Op<'a>) -> Self {
        let mut definitions = HashMap::new();
        for op in function.walk() {
            definitions.extend(op.results.iter().map(|result| (*result, op)));
        }
        Self(definitions)
    }

    pub(super) fn get(&self, value: &Value<'a>) -> Option<&'o Op<'a>> {
        self.0.get(value).copied()
    }

    pub(super) fn sizes(&self, value: &Value<'a>, shape: &Shaped) -> Vec<Size> {
        let size = |(dim, size): (usize, &Option<i64>)| match size {
            Some(size) => Size::Static(*size),
            None => self.dimension(value, dim, MAX_STEPS).unwrap_or(Size::Untraced),
        };
        shape.dims.iter().enumerate().map(size).collect()
    }

    /// A dynamic dimension of a tensor or a memref.
    fn dimension(&self, value: &Value<'a>, dim: usize, steps: usize) -> Option<Size> {
        let (op, steps) = (self.get(value)?, steps.checked_sub(1)?);
        let position = op.results.iter().position(|result| result == value)?;
        let shape = Shaped::read(*op.result_types().get(position)?)?;
        if let Some(size) = shape.dims.get(dim)? {
            return Some(Size::Static(*size));
        }
        // An op lists its dynamic sizes in order, whatever unit dimensions it drops.
        let nth = shape.dims[..dim].iter().filter(|size| size.is_none()).count();
        let size = match op.name {
            // Neither has the interface, whatever is known of the sizes that it was given.
            "hal.interface.binding.subspan" | "amdgpu.fat_raw_buffer_cast" => {
                return Some(NOTHING_KNOWN);
            }
            "iree_codegen.load_from_buffer" => {
                return self.dimension(op.operands.first()?, dim, steps);
            }
            "tensor.empty" => op.operands.get(nth)?,
            "tensor.expand_shape" | "memref.expand_shape" => op.operands.get(1 + nth)?,
            "tensor.extract_slice" | "memref.subview" => op.segments().get(2)?.get(nth)?,
            name if name.strip_prefix(DISPATCH) == Some(".tensor.load") => {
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
        let (op, steps) = (self.get(value)?, steps.checked_sub(1)?);
        match op.name {
            "arith.constant" => op.int("value").map(Size::Static),
            "arith.index_cast" | "arith.index_castui" | "hal.interface.constant.load" => {
                Some(Size::Dynamic(Bounds::default()))
            }
            "util.assume.int" => {
                let position = op.results.iter().position(|result| result == value)?;
                let cases = op.get("assumptions")?.items()?.get(position)?.items()?;
                cases.into_iter().map(assumption).reduce(either).map(Size::Dynamic)
            }
            "affine.apply" => {
                let [operand] = &op.operands[..] else { return None };
                let Size::Dynamic(bounds) = self.index(operand, steps)? else { return None };
                scaled(bounds, op.get("map")?).map(Size::Dynamic)
            }
            name if name.strip_prefix(DISPATCH) == Some(".workload.ordinal") => {
                self.index(op.operands.first()?, steps)
            }
            _ => None,
        }
    }
}

fn assumption(text: Text<'_>) -> Bounds {
    let [multiple, min, max] = VOCABULARY.range_keys.map(|key| text.get(key).and_then(Text::int));
    Bounds { multiple, min, max }
}

/// What holds in both of two cases. Each launch of a dispatch has one.
fn either(a: Bounds, b: Bounds) -> Bounds {
    let mut divisors = a.multiple.zip(b.multiple);
    while let Some((x, y)) = divisors.filter(|(_, y)| *y != 0) {
        divisors = Some((y, x % y));
    }
    Bounds {
        multiple: divisors.map(|(common, _)| common),
        min: a.min.zip(b.min).map(|(a, b)| a.min(b)),
        max: a.max.zip(b.max).map(|(a, b)| a.max(b)),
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
