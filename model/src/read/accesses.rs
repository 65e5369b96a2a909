//! Which allocation of workgroup memory a line of a kernel touches.

use super::function::allocation;
use super::module::Generic;
use crate::ir::{self, Definitions, Loc};
use std::collections::HashSet;

/// The places of the allocations that the ops at `at` take, themselves or through views of them.
pub fn allocations_used_at(generic: &Generic, at: Loc) -> Vec<Loc> {
    let Ok(top) = ir::read(&generic.text, Some(generic.lines_before)) else { return Vec::new() };
    let definitions = Definitions::of(&top);
    let mut open = top.walk();
    open.retain(|op| op.at == at);
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    while let Some(op) = open.pop() {
        if allocation(op).is_some() && !found.contains(&op.at) {
            found.push(op.at);
        }
        for (value, of_type) in op.operands.iter().zip(op.operand_types()) {
            if ["memref", "tensor"].contains(&of_type.head()) && seen.insert(*value) {
                open.extend(definitions.get(value));
            }
        }
    }
    found
}
