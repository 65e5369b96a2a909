//! An op of a dispatch, with all that a pattern can ask of it.

use crate::condition::{SizeTest, Slot};
use crate::extent::Bounds;
use crate::op::Family;
use crate::types::{AffineMap, Type};
use nanoserde::{DeBin, SerBin};

#[derive(SerBin, DeBin)]
pub struct DispatchOp {
    pub name: String,
    pub operands: Vec<OpValue>,
    pub results: Vec<OpValue>,
    /// One for each operand, or none if neither the op nor its name states them.
    pub maps: Vec<AffineMap>,
    /// Which of IREE's matchers recognises it.
    pub family: Option<Family>,
    /// Whether it sums products, be it a plain contraction or not.
    pub sums_products: bool,
    /// The constant that a `linalg.fill` gives its last operand, such as `0.000000e+00 : f32`.
    pub fill: Option<String>,
    /// The keys of its own attributes, and of those that were put on it.
    pub properties: Vec<String>,
    pub attributes: Vec<String>,
}

/// An operand or a result.
#[derive(SerBin, DeBin)]
pub struct OpValue {
    pub kind: Type,
    pub sizes: Vec<Size>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Size {
    Static(i64),
    /// With all that a matcher can prove of it.
    Dynamic(Bounds),
    /// Dynamic, and not followed back to where it is computed.
    Untraced,
}

impl DispatchOp {
    pub fn value(&self, slot: Slot) -> Option<&OpValue> {
        match slot {
            Slot::Operand(position) => self.operands.get(position),
            Slot::Result(position) => self.results.get(position),
        }
    }

    pub fn loops(&self) -> usize {
        self.maps.first().map_or(0, |map| map.loops)
    }

    /// Each operand that a loop alone indexes, with that dimension's size.
    pub fn sizes_of_loop(&self, index: usize) -> Vec<(usize, Size)> {
        let mut found = Vec::new();
        for (position, (map, operand)) in self.maps.iter().zip(&self.operands).enumerate() {
            let dim = map.results.iter().position(|result| *result == Some(index));
            if let Some(size) = dim.and_then(|dim| operand.sizes.get(dim)) {
                found.push((position, *size));
            }
        }
        found
    }

    /// A loop's size, if some operand has it as a number.
    pub fn static_size(&self, index: usize) -> Option<i64> {
        self.sizes_of_loop(index).iter().find_map(|(_, size)| match size {
            Size::Static(size) => Some(*size),
            _ => None,
        })
    }
}

impl OpValue {
    pub fn of(kind: Type) -> Self {
        let dims = kind.shape.as_ref().map_or(&[][..], |shape| &shape.dims);
        let sizes = dims.iter().map(|dim| dim.map_or(Size::Untraced, Size::Static)).collect();
        Self { kind, sizes }
    }

    /// The dimension or the product that `test` is about. `None` if there is no such dimension.
    pub fn size_for(&self, test: &SizeTest) -> Option<Size> {
        let mut product: Option<Size> = None;
        for dim in &test.dims {
            let size = *self.sizes.get(usize::try_from(*dim).ok()?)?;
            product = Some(product.map_or(size, |product| product.times(size)));
        }
        product.or(Some(Size::Untraced))
    }

    /// Each dimension to which `wanted` gives another size, with that size. A dynamic size never has
    /// a static one's type, whatever is known of it.
    pub fn sizes_unlike(&self, wanted: &Type) -> Vec<(usize, i64)> {
        let mut found = Vec::new();
        let Some(shape) = &wanted.shape else { return found };
        for (dim, (real, wanted)) in self.sizes.iter().zip(&shape.dims).enumerate() {
            if let Some(wanted) = wanted.filter(|wanted| *real != Size::Static(*wanted)) {
                found.push((dim, wanted));
            }
        }
        found
    }
}

impl Size {
    fn bounds(self) -> Option<Bounds> {
        match self {
            Self::Static(size) => Some(Bounds::exactly(size)),
            Self::Dynamic(bounds) => Some(bounds),
            Self::Untraced => None,
        }
    }

    /// IREE multiplies the bounds of two sizes, and keeps no divisor.
    fn times(self, other: Self) -> Self {
        if let (Self::Static(a), Self::Static(b)) = (self, other) {
            return Self::Static(a.saturating_mul(b));
        }
        let (Some(a), Some(b)) = (self.bounds(), other.bounds()) else { return Self::Untraced };
        let times = |a: Option<i64>, b: Option<i64>| Some(a?.saturating_mul(b?));
        Self::Dynamic(Bounds { multiple: None, min: times(a.min, b.min), max: times(a.max, b.max) })
    }
}
