//! What a pattern requires of the op that it annotates, which is its *root*.

use crate::extent::Bounds;
use crate::ir::Loc;
use crate::op::{Family, OpName};
use crate::types::{AffineMap, Element, Type};
use nanoserde::{DeBin, SerBin};

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Condition {
    pub at: Loc,
    pub test: Test,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Test {
    Name(OpName),
    OperandCount(usize),
    ResultCount(usize),
    /// It has an operand in this position.
    HasOperand(usize),
    Contraction(Contraction),
    Type(TypeTest),
    Size(SizeTest),
    Attribute(AttributeTest),
    Fill(Fill),
    Impossible(Impossible),
    Unmodelled(Unmodelled),
}

/// An operand or a result of the root, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerBin, DeBin)]
pub enum Slot {
    Operand(usize),
    Result(usize),
}

/// The root is a contraction, a convolution or attention, with these element types and maps.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Contraction {
    pub family: Family,
    /// The element types that it states, by operand.
    pub elements: Vec<(usize, Element)>,
    /// One for each operand, or none if it does not say.
    pub maps: Vec<AffineMap>,
}

impl Contraction {
    pub fn element(&self, operand: usize) -> Option<&Element> {
        self.elements.iter().find(|(position, _)| *position == operand).map(|(_, element)| element)
    }
}

/// A value has this type. In a tensor's, `?` stands for any size.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct TypeTest {
    pub slot: Slot,
    pub wanted: Type,
}

/// A test of one dimension, or of the product of several.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct SizeTest {
    /// `None` is some value that is no part of the root.
    pub slot: Option<Slot>,
    pub dims: Vec<i64>,
    pub bounds: Bounds,
    pub negated: bool,
}

impl SizeTest {
    /// Whether a dimension, or product, of this size passes.
    pub fn admits(&self, size: i64) -> bool {
        self.bounds.admits(size) != self.negated
    }

    /// Whether it says no more than that one dimension is within its bounds.
    pub fn is_plain(&self) -> bool {
        !self.negated && self.dims.len() == 1
    }
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct AttributeTest {
    pub key: String,
    pub present: bool,
    pub on_root: bool,
}

/// The root's last operand is a `linalg.fill` with this constant.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Fill {
    /// Such as `0.000000e+00 : f32`.
    pub text: String,
    /// `None` if it is not written as a plain number.
    pub number: Option<f64>,
    /// The type of the attribute, and the one that the constant's result must have.
    pub value_type: Option<Type>,
    pub result_type: Option<Type>,
}

/// A condition that no op meets, whatever the others are.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Impossible {
    /// It asks an op that has `count` results for one past them.
    AbsentResult {
        index: i64,
        count: usize,
    },
    /// It gives an op that feeds the root another number of operands than that op has.
    OperandCount {
        op: String,
        stated: usize,
        real: usize,
    },
    /// Likewise for results.
    ResultCount {
        op: String,
        stated: usize,
        real: usize,
    },
    DimensionOfScalar,
    /// It lists sizes for more or fewer loops than the op has of that kind.
    LoopCount,
    /// It asks for a loop of this size, which is below 1.
    LoopSize(i64),
}

/// A condition whose meaning is not modelled. With one, the others are not the whole of a pattern.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Unmodelled {
    /// In words, such as "a condition on another op".
    pub what: String,
    /// Whether it may require any of what a kernel needs: sizes, types, a guard or a fill.
    pub may_require_anything: bool,
}
