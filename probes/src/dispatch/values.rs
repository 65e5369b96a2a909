//! Where the values of a dispatch's function come from.

use ukembed_iree::spelling::{ASSUME_OP, CONSTANT_LOAD_OP, WORKLOAD_OP};
use ukembed_model::ir::{Definitions, Value};

/// The push constant that holds `value`. Of a value in two, it is the low one, which is first.
pub(super) fn word_of<'a>(value: &Value<'a>, definitions: &Definitions<'_, 'a>) -> Option<usize> {
    let op = definitions.get(value)?;
    match op.name {
        CONSTANT_LOAD_OP => op.int("ordinal")?.try_into().ok(),
        ASSUME_OP => word_of(op.operands.get(value.index as usize)?, definitions),
        WORKLOAD_OP | "arith.index_castui" | "arith.index_cast" | "arith.extui"
        | "arith.trunci" | "arith.ori" => word_of(op.operands.first()?, definitions),
        _ => None,
    }
}

/// An integer, when the push constants are these.
pub(super) fn number_of<'a>(
    value: &Value<'a>,
    definitions: &Definitions<'_, 'a>,
    constants: &[u32],
) -> Option<i64> {
    if let Some(word) = word_of(value, definitions) {
        return constants.get(word).copied().map(i64::from);
    }
    let op = definitions.get(value)?;
    match op.name {
        WORKLOAD_OP => number_of(op.operands.first()?, definitions, constants),
        "arith.constant" => op.int("value"),
        _ => None,
    }
}
