//! The op that IREE's passes of patterns find in a source, and whether a pattern takes it.

use super::source::{Maps, is_joined_to_next};
use crate::probe::ops::{list, map_text};
use nanoserde::{DeBin, SerBin};
use std::fmt;
use ukembed_iree::configure::{Stages, dispatches};
use ukembed_iree::spelling::{MAPS_KEY, VOCABULARY, fixed_maps};
use ukembed_model::ir::{self, Op};
use ukembed_model::{AffineMap, Bounds, OpKind, Pattern, Shaped, Space};

#[derive(Clone, SerBin, DeBin)]
pub struct SeenOp {
    name: String,
    maps: Maps,
    operands: Vec<Shaped>,
    is_filled: bool,
}

/// The main op of each dispatch, at each of the two points where IREE applies patterns.
#[derive(SerBin, DeBin)]
pub struct Seen {
    first: Vec<SeenOp>,
    second: Vec<SeenOp>,
}

/// How an op that a pattern takes can look.
#[derive(Clone, Debug)]
pub struct Form {
    /// For each loop. `None` is dynamic.
    pub sizes: Vec<Option<i64>>,
    pub is_filled: bool,
    /// The dynamic loops that make one dimension with the static loop after them.
    pub split: Vec<usize>,
}

impl Seen {
    /// The error says what could not be read.
    pub fn read(stages: &Stages) -> Result<Self, String> {
        Ok(Self { first: main_ops(&stages.sources)?, second: main_ops(&stages.configurations)? })
    }

    /// The form of an op that the pattern takes, and that still has its annotations when IREE uses
    /// them. They last through a change of the op's name, and not through a change of its loops.
    pub fn taken_by(&self, pattern: &Pattern) -> Option<Form> {
        let space = Space::of(pattern);
        let form = |op: &SeenOp| op.taken_by(pattern, &space);
        // Specialisation comes between the two.
        if pattern.only_specializes() {
            return self.first.iter().find_map(form);
        }
        let lasts = |op: &&SeenOp| self.second.iter().any(|later| later.maps == op.maps);
        self.second.iter().chain(self.first.iter().filter(lasts)).find_map(form)
    }

    /// The op that the pattern would have had to take.
    pub fn op_for(&self, pattern: &Pattern) -> Option<&SeenOp> {
        if pattern.only_specializes() { self.first.first() } else { self.second.first() }
    }
}

fn main_ops(stage: &str) -> Result<Vec<SeenOp>, String> {
    let module = ir::read(stage, None)?;
    let mut ops = Vec::new();
    for dispatch in dispatches(&module) {
        let Some(op) = dispatch.main_op else { continue };
        let unread = || format!("the indexing maps or the types of its `{}`", op.name);
        ops.push(SeenOp::read(op, dispatch.function).ok_or_else(unread)?);
    }
    if ops.is_empty() { Err("a dispatch".into()) } else { Ok(ops) }
}

impl SeenOp {
    fn read(op: &Op<'_>, function: &Op<'_>) -> Option<Self> {
        let maps = match fixed_maps(op.name) {
            Some(maps) => maps.iter().map(|map| map.to_vec()).collect(),
            None => loops_of(&AffineMap::read_all(op.get(MAPS_KEY)?)?)?,
        };
        let accumulator = op.operands.last()?;
        let fills_it = |other: &&Op<'_>| {
            (VOCABULARY.kind_of_op)(other.name) == OpKind::Fill
                && other.results.contains(accumulator)
        };
        Some(Self {
            name: op.name.into(),
            maps,
            operands: op.operand_types().into_iter().map(Shaped::read).collect::<Option<_>>()?,
            is_filled: function.walk().iter().any(fills_it),
        })
    }

    /// A dynamic size is taken to meet the pattern's tests, since a program can state them.
    fn taken_by(&self, pattern: &Pattern, space: &Space) -> Option<Form> {
        let (_, wanted) = pattern.contraction()?;
        let elements = self.operands.iter().map(|operand| &operand.element);
        let is_alike = pattern.root_name().is_none_or(|op| op.name == self.name)
            && loops_of(&wanted.maps)? == self.maps
            && elements.eq(wanted.elements.iter().map(|(_, element)| element))
            && (self.is_filled || pattern.fill().is_none());
        if !is_alike {
            return None;
        }
        let (sizes, mut narrowed) = (self.sizes(), space.clone());
        for (index, size) in sizes.iter().enumerate() {
            match size {
                Some(size) => narrowed.narrow(index, &Bounds::exactly(*size).into()),
                None if space.extents[index].fixed().is_some() => return None,
                None => {}
            }
        }
        narrowed.witness(&[])?;
        let is_split = |index: &usize| {
            matches!(sizes[*index..], [None, Some(_), ..])
                && self.maps[2].contains(index)
                && is_joined_to_next(&self.maps, *index)
        };
        let split = (0..sizes.len()).filter(is_split).collect();
        Some(Form { sizes, is_filled: self.is_filled, split })
    }

    fn loop_count(&self) -> usize {
        self.maps.iter().flatten().max().map_or(0, |last| last + 1)
    }

    /// Of each loop.
    fn sizes(&self) -> Vec<Option<i64>> {
        let mut sizes = vec![None; self.loop_count()];
        for (map, operand) in self.maps.iter().zip(&self.operands) {
            for (index, size) in map.iter().zip(&operand.dims) {
                sizes[*index] = sizes[*index].or(*size);
            }
        }
        sizes
    }
}

/// `None` if a dimension is not just a loop.
fn loops_of(maps: &[AffineMap]) -> Option<Maps> {
    maps.iter().map(|map| map.results.iter().copied().collect()).collect()
}

impl fmt::Display for SeenOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operands = list(self.operands.iter().map(Shaped::sizes_and_element));
        let maps = list(self.maps.iter().map(|map| map_text(self.loop_count(), map)));
        write!(f, "a `{}` of {operands}, with the maps [{maps}]", self.name)
    }
}
