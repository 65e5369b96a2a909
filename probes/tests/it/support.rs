//! A pattern for a matmul, and its kernel.

use ukembed_iree::spelling::VOCABULARY;
use ukembed_model::{Bounds, Function, Generic, Module, Pattern, SizeTest, Slot, Test};

const MATMUL: &str = include_str!("../../../model/tests/it/fixtures/matmul.mlir");

/// It takes f16 inputs of M x K and N x K, in tiles of 16 x 16. Any K will do.
pub fn matmul() -> (Pattern, Function) {
    let generic = Generic { text: MATMUL.into(), lines_before: 0 };
    let mut module = Module::read(&generic, "", &VOCABULARY).unwrap();
    (module.patterns.remove(0), module.functions.remove(0))
}

/// Bounds a dimension of the first input.
pub fn bound(pattern: &mut Pattern, dim: i64, bounds: Bounds) {
    let test = SizeTest { slot: Some(Slot::Operand(0)), dims: vec![dim], bounds, negated: false };
    pattern.require(pattern.at, Test::Size(test));
}
