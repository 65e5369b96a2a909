//! Which elements of the buffers an op takes for one result.

use super::Element;
use std::collections::BTreeSet;
use ukembed_probes::formula::{Formula, Node, Source};

/// A result that takes more is not explained.
const MOST_ELEMENTS: u64 = 1 << 20;

/// What one operand of one node takes of a buffer.
pub(super) struct Read {
    pub buffer: usize,
    pub node: usize,
    /// In a reduction, one for each point in turn.
    pub positions: Vec<u64>,
}

impl Read {
    pub(super) fn elements(&self) -> impl Iterator<Item = Element> {
        self.positions.iter().map(|position| Element { buffer: self.buffer, position: *position })
    }
}

/// In the order of the op's nodes and operands. `None` past the limit.
pub(super) fn of(formula: &Formula, result: Element) -> Option<Vec<Read>> {
    let mut reads = Vec::new();
    // By node, each result and position that is needed.
    let mut needed = vec![BTreeSet::new(); formula.nodes.len()];
    match formula.stored_in(result.buffer) {
        Source::Result { node, result: number } => needed[node].insert((number, result.position)),
        Source::Buffer(buffer) => {
            return Some(vec![Read { buffer, node: 0, positions: vec![result.position] }]);
        }
        Source::Unset => return None,
    };
    for (number, node) in formula.nodes.iter().enumerate().rev() {
        let own = std::mem::take(&mut needed[number]);
        if node.points().saturating_mul(own.len() as u64) > MOST_ELEMENTS {
            return None;
        }
        let used = BTreeSet::from_iter(node.yields.iter().flat_map(|it| node.operands_of(*it)));
        for operand in used.into_iter().rev() {
            let all = own.iter().flat_map(|(result, at)| positions(node, operand, *result, *at));
            let mut positions = Vec::from_iter(all);
            positions.dedup();
            match node.operands[operand].source {
                _ if positions.is_empty() => {}
                Source::Buffer(buffer) => reads.push(Read { buffer, node: number, positions }),
                Source::Result { node, result } => {
                    needed[node].extend(positions.into_iter().map(|at| (result, at)))
                }
                Source::Unset => {}
            }
        }
    }
    reads.reverse();
    Some(reads)
}

/// Where an operand is read for the element of a result at `position`.
fn positions(node: &Node, operand: usize, result: usize, position: u64) -> Vec<u64> {
    let of_result = &node.operands[node.first_start() + result].strides;
    let operand = &node.operands[operand];
    let mut positions = vec![operand.offset];
    for ((each, stride), of_result) in node.loops.iter().zip(&operand.strides).zip(of_result) {
        if each.is_reduction && *stride != 0 {
            let along = |first: u64| (0..each.size).map(move |index| first + index * stride);
            positions = positions.into_iter().flat_map(along).collect();
        } else if let Some(quotient) = position.checked_div(*of_result) {
            positions.iter_mut().for_each(|it| *it += quotient % each.size * stride);
        }
    }
    positions
}
