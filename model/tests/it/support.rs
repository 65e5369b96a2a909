//! A pattern for a matmul, and more conditions for it.

use ukembed_iree::spelling::VOCABULARY;
use ukembed_model::ir::{Loc, Text};
use ukembed_model::{Bounds, Generic, Module, Pattern, SizeTest, Slot, Test, Type, TypeTest};

pub const MATMUL: &str = include_str!("fixtures/matmul.mlir");

pub fn read(text: &str) -> Result<Module, String> {
    Module::read(&Generic { text: text.into(), lines_before: 0 }, "", &VOCABULARY)
}

/// It takes f16 inputs of M x K and N x K, with M and N multiples of 16, and then has `tests`.
pub fn pattern(tests: &[Test]) -> Pattern {
    let mut pattern = read(MATMUL).unwrap().patterns.remove(0);
    for test in tests {
        pattern.require(Loc::default(), test.clone());
    }
    pattern
}

pub fn multiple_of(multiple: i64) -> Bounds {
    Bounds { multiple: Some(multiple), ..Bounds::default() }
}

pub fn at_least(min: i64) -> Bounds {
    Bounds { min: Some(min), ..Bounds::default() }
}

/// A test of the first operand.
pub fn size(dims: &[i64], bounds: Bounds, negated: bool) -> Test {
    Test::Size(SizeTest { slot: Some(Slot::Operand(0)), dims: dims.into(), bounds, negated })
}

pub fn has_type(slot: Slot, text: &str) -> Test {
    Test::Type(TypeTest { slot, wanted: Type::read(Text(text)) })
}
