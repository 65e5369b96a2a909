//! Which allocation of workgroup memory a line of a kernel touches.

use super::function::allocation;
use super::module::Generic;
use crate::ir::{self, Loc, Op};
use std::collections::HashMap;

/// The places of the allocations that the ops at `at` take, themselves or through views of them.
pub fn allocations_used_at(generic: &Generic, at: Loc) -> Vec<Loc> {
    let Ok(top) = ir::read(&generic.text, Some(generic.lines_before)) else { return Vec::new() };
    let (mut makers, mut open) = (HashMap::new(), Vec::new());
    for op in top.walk() {
        for result in &op.results {
            makers.insert(*result, op);
        }
        if op.at == at {
            open.push(op);
        }
    }
    let mut found = Vec::new();
    while let Some(op) = open.pop() {
        if allocation(op).is_some() && !found.contains(&op.at) {
            found.push(op.at);
        }
        // Taking each value out once ends the search.
        open.extend(memory_operands(op).iter().filter_map(|value| makers.remove(value)));
    }
    found
}

fn memory_operands<'a>(op: &Op<'a>) -> Vec<ir::Value<'a>> {
    let mut operands = Vec::new();
    for (value, of_type) in op.operands.iter().zip(op.operand_types()) {
        if ["memref", "tensor"].contains(&of_type.head()) {
            operands.push(*value);
        }
    }
    operands
}
