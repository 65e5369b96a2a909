//! Whether anything that matters is computed from the contents of a tensor.
//!
//! Reshaping it, measuring it and writing into it do not read it. Any op not known here does.

use crate::ir::{Op, Value};
use std::collections::{HashMap, HashSet};

/// What a value has of the tensor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Share {
    /// It stands for the tensor's memory, which nothing has looked at.
    Storage,
    /// It was computed from the contents.
    Data,
}

/// What an op does with one operand.
enum Flow<'a> {
    /// The contents reach something that is not followed further, such as a store.
    Escapes,
    Into(Vec<Value<'a>>, Share),
}

/// One operand of one op.
struct Use<'o, 'a> {
    op: &'o Op<'a>,
    position: usize,
    /// The op whose region holds it.
    parent: &'o Op<'a>,
}

/// `ops` is the function, and then every op inside it.
pub(super) fn is_read<'a>(ops: &[&Op<'a>], tensor: Value<'a>) -> bool {
    if !ops.iter().any(|op| op.operands.contains(&tensor)) {
        return false;
    }
    let mut uses: HashMap<Value<'a>, Vec<Use<'_, 'a>>> = HashMap::new();
    for parent in ops {
        for op in parent.children() {
            for (position, value) in op.operands.iter().enumerate() {
                uses.entry(*value).or_default().push(Use { op, position, parent });
            }
        }
    }
    let (mut open, mut seen) = (vec![(tensor, Share::Storage)], HashSet::new());
    while let Some((value, share)) = open.pop() {
        for found in uses.get(&value).into_iter().flatten() {
            let flow = match share {
                Share::Storage => flow_of_storage(found),
                Share::Data => flow_of_data(found.op),
            };
            let Flow::Into(values, share) = flow else { return true };
            let next = values.into_iter().map(|value| (value, share));
            open.extend(next.filter(|entry| seen.insert(*entry)));
        }
    }
    false
}

fn flow_of_data<'a>(op: &Op<'a>) -> Flow<'a> {
    if op.results.is_empty() || !op.regions.is_empty() {
        Flow::Escapes
    } else {
        Flow::Into(op.results.clone(), Share::Data)
    }
}

fn flow_of_storage<'a>(found: &Use<'_, 'a>) -> Flow<'a> {
    let Use { op, position, parent } = *found;
    let from_end = op.operands.len() - 1 - position;
    if let Some(body) = op.blocks().next().filter(|_| op.name.starts_with("linalg.")) {
        // Its body gets an element of each operand, and may not use that of its output.
        let element = body.arguments.get(position).map(|(element, _)| *element);
        return Flow::Into(Vec::from_iter(element), Share::Data);
    }
    let holders = match op.name {
        "tensor.dim" | "util.return" | "func.return" | "tensor.parallel_insert_slice" => Vec::new(),
        "tensor.expand_shape" | "tensor.collapse_shape" | "tensor.cast" => op.results.clone(),
        "tensor.extract_slice" | "tensor.insert_slice" => op.results.clone(),
        "vector.transfer_write" | "tensor.insert" if position == 1 => op.results.clone(),
        "scf.for" | "scf.forall" => carried(op, from_end),
        "scf.yield" => carried(parent, from_end),
        _ => return flow_of_data(op),
    };
    Flow::Into(holders, Share::Storage)
}

/// A loop carries its last operands in its last block arguments and in its results.
fn carried<'a>(op: &Op<'a>, from_end: usize) -> Vec<Value<'a>> {
    let arguments = op.blocks().next().map(|block| block.arguments.as_slice()).unwrap_or_default();
    let argument = arguments.iter().rev().nth(from_end).map(|(argument, _)| argument);
    argument.into_iter().chain(op.results.iter().rev().nth(from_end)).copied().collect()
}
