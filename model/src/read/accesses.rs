//! Which memory a line of a kernel touches: an allocation of workgroup memory, or a parameter.

use super::function::{allocation, is_function};
use super::module::Generic;
use crate::function::Allocation;
use crate::ir::{self, Definitions, Loc, Op, Value};
use std::collections::{HashMap, HashSet};

const SLICES: [&str; 2] = ["tensor.extract_slice", "memref.subview"];
const RESHAPES: [&str; 3] = ["tensor.collapse_shape", "tensor.expand_shape", "tensor.reshape"];
const READS: [&str; 6] = [
    "vector.transfer_read",
    "vector.load",
    "vector.maskedload",
    "vector.gather",
    "tensor.extract",
    "memref.load",
];

/// An op that reads or writes the elements of a parameter.
#[derive(Clone, Debug)]
pub struct ParameterAccess {
    pub at: Loc,
    /// Those of the ops in its body, which its instructions may have in place of its own.
    pub inner: Vec<Loc>,
    /// The last slice that was cut on the way from the parameter, whose offsets it adds.
    pub slice: Option<Loc>,
    /// The innermost `scf.for` around it.
    pub in_loop: Option<Loc>,
    pub is_read: bool,
}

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

/// All the workgroup memory of some IR in generic form. Only what has a location in `file` has a place.
pub fn allocations_in_ir(text: &str, file: &str) -> Vec<Allocation> {
    let Ok(top) = ir::read(text, None) else { return Vec::new() };
    let place = |op: &Op<'_>| {
        let (line, column) =
            op.location.0.strip_prefix(&format!("\"{file}\":"))?.split_once(':')?;
        Some(Loc { line: line.parse().ok()?, column: column.parse().ok()? })
    };
    let placed =
        |op: &Op<'_>| Some(Allocation { at: place(op).unwrap_or_default(), ..allocation(op)? });
    top.walk().into_iter().filter_map(placed).collect()
}

/// What a function does with a parameter, in the order of the text.
#[derive(Default)]
pub struct ParameterUses {
    pub accesses: Vec<ParameterAccess>,
    /// The ops that give it, or a part of it, another shape.
    pub reshapes: Vec<Loc>,
}

/// For the function at `function`.
pub fn parameter_uses(generic: &Generic, function: Loc, parameter: usize) -> ParameterUses {
    let Ok(top) = ir::read(&generic.text, Some(generic.lines_before)) else {
        return ParameterUses::default();
    };
    let mut search = Search::default();
    if let Some(function) = top.walk().into_iter().find(|op| op.at == function && is_function(op))
        && let Some((value, _)) =
            function.blocks().next().and_then(|it| it.arguments.get(parameter))
    {
        search.views.insert(*value, None);
        function.children().for_each(|op| search.visit(op, None));
    }
    search.found
}

#[derive(Default)]
struct Search<'a> {
    /// Each value that stands for the parameter or a part of it, with its last slice.
    views: HashMap<Value<'a>, Option<Loc>>,
    found: ParameterUses,
}

impl<'a> Search<'a> {
    fn visit(&mut self, op: &Op<'a>, in_loop: Option<Loc>) {
        if op.name.starts_with("scf.") {
            // A loop carries its last operands in its last block arguments and in its results.
            let arguments = op.blocks().next().map_or(&[][..], |block| &block.arguments);
            let carriers = arguments.iter().rev().map(|it| it.0).zip(op.results.iter().rev());
            for (operand, (argument, result)) in op.operands.iter().rev().zip(carriers) {
                if let Some(slice) = self.views.get(operand).copied() {
                    self.views.extend([(argument, slice), (*result, slice)]);
                }
            }
            let in_loop = if op.name == "scf.for" { Some(op.at) } else { in_loop };
            return op.children().for_each(|child| self.visit(child, in_loop));
        }
        let view = |(position, it)| Some((position, *self.views.get(it)?));
        let Some((position, slice)) = op.operands.iter().enumerate().find_map(view) else { return };
        let is_linalg = op.name.starts_with("linalg.");
        let is_read = READS.contains(&op.name)
            || is_linalg && position + op.results.len() < op.operands.len();
        if is_read || is_linalg || position > 0 {
            let inner = op.walk()[1..].iter().map(|it| it.at).collect();
            self.found.accesses.push(ParameterAccess { at: op.at, inner, slice, in_loop, is_read });
        }
        self.found.reshapes.extend(RESHAPES.contains(&op.name).then_some(op.at));
        let slice = if SLICES.contains(&op.name) { Some(op.at) } else { slice };
        for (result, of_type) in op.results.iter().zip(op.result_types()) {
            if !is_read && ["memref", "tensor"].contains(&of_type.head()) {
                self.views.insert(*result, slice);
            }
        }
    }
}
