//! The ops that IREE presents to patterns when it is given a source, and the form of one that is taken.

use super::source::is_joined_to_next;
use nanoserde::{DeBin, SerBin};
use ukembed_host::join;
use ukembed_iree::configure::{Stages, dispatches, read_op};
use ukembed_model::ir::{self, Definitions};
use ukembed_model::{AffineMap, DispatchOp, Pattern, Space, Test, evaluate};

/// The main op of each dispatch, at each of the two points where IREE applies patterns.
#[derive(SerBin, DeBin)]
pub struct Presented {
    first: Vec<DispatchOp>,
    second: Vec<DispatchOp>,
}

/// How an op that a pattern takes can look.
pub struct OpForm {
    /// For each loop. `None` is dynamic.
    pub sizes: Vec<Option<i64>>,
    pub is_filled: bool,
    /// The dynamic loops that make one dimension with the static loop after them.
    pub split: Vec<usize>,
}

impl Presented {
    /// The error says what could not be read.
    pub fn read(stages: &Stages) -> Result<Self, String> {
        Ok(Self { first: main_ops(&stages.sources)?, second: main_ops(&stages.configurations)? })
    }

    /// The form of an op that the pattern takes, and that still has its annotations when IREE uses
    /// them. They last through a change of the op's name, and not through a change of its loops.
    pub fn taken_by(&self, pattern: &Pattern) -> Option<OpForm> {
        let form = |op: &DispatchOp| form_if_taken(op, pattern);
        // Specialisation comes between the two.
        if pattern.only_specializes() {
            return self.first.iter().find_map(form);
        }
        let lasts = |op: &&DispatchOp| self.second.iter().any(|later| later.maps == op.maps);
        self.second.iter().chain(self.first.iter().filter(lasts)).find_map(form)
    }

    /// The op that the pattern would have had to take, in words.
    pub fn op_for(&self, pattern: &Pattern) -> Option<String> {
        let op = if pattern.only_specializes() { self.first.first() } else { self.second.first() }?;
        let operands = join(op.operands.iter().map(|operand| operand.kind.sizes_and_element()));
        Some(format!("a `{}` of {operands}, with the maps [{}]", op.name, join(&op.maps)))
    }
}

fn main_ops(stage: &str) -> Result<Vec<DispatchOp>, String> {
    let module = ir::read(stage, None)?;
    let mut ops = Vec::new();
    for dispatch in dispatches(&module) {
        let Some(op) = dispatch.main_op else { continue };
        let op = read_op(op, &Definitions::of(dispatch.function));
        if op.maps.is_empty() {
            return Err(format!("the indexing maps or the types of its `{}`", op.name));
        }
        ops.push(op);
    }
    if ops.is_empty() { Err("a dispatch".into()) } else { Ok(ops) }
}

/// A program can put attributes on an op, and state what a dynamic size is. So only the rest must
/// hold, and leave the dynamic loops some choice of sizes.
fn form_if_taken(op: &DispatchOp, pattern: &Pattern) -> Option<OpForm> {
    let mismatches = evaluate(pattern, op, &[]).mismatches;
    if mismatches.iter().any(|mismatch| !matches!(mismatch.test, Test::Attribute(_))) {
        return None;
    }
    let space = Space::of(pattern);
    let maps = AffineMap::loops_of(&op.maps)?;
    let sizes: Vec<_> = (0..space.loops).map(|index| op.static_size(index)).collect();
    space.with_sizes(&sizes)?;
    let mut split = Vec::new();
    for index in (0..sizes.len()).filter(|index| sizes[*index].is_none()) {
        if space.extents[index].fixed().is_some() {
            return None;
        }
        let is_before_static = matches!(sizes.get(index + 1), Some(Some(_)));
        if is_before_static && maps[2].contains(&index) && is_joined_to_next(&maps, index) {
            split.push(index);
        }
    }
    Some(OpForm { sizes, is_filled: op.fill.is_some(), split })
}
