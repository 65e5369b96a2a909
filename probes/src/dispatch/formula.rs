//! Reading a dispatch as a formula. Wherever this gives `None`, IREE's CPU back end is asked instead.

use super::binding::Body;
use super::constants::{number_of, whole_buffer};
use crate::formula::{Formula, Loop, Node, Operand, Source, StepKind};
use crate::launch::Buffer;
use std::collections::HashMap;
use ukembed_iree::spelling::{
    ASSUME_OP, CONSTANT_LOAD_OP, IMPLIED_MAPS_KEY, LOAD_OP, MAPS_KEY, STORE_OP, WORKLOAD_OP,
};
use ukembed_model::ir::{Op, Text, Value};
use ukembed_model::{AffineMap, Constant, Element, Shaped};

/// The flags that leave an op's meaning as it is. Any op may be contracted with the next.
const PLAIN_FLAGS: [&str; 2] = ["none", "contract"];
/// Far more ops than stand between a scalar and the push constants that it comes from.
const MOST_DEPTH: usize = 64;

pub(super) fn formula(body: &Body<'_, '_>, buffers: &[Buffer], words: &[u32]) -> Option<Formula> {
    let mut reader =
        Reader { body, buffers, words, formula: Formula::default(), tensors: HashMap::new() };
    for op in body.function.children() {
        reader.read(op)?;
    }
    let is_stored = |buffer: usize| reader.formula.stores.iter().any(|(it, _)| *it == buffer);
    let is_whole = (0..buffers.len()).all(|it| buffers[it].is_written == is_stored(it));
    is_whole.then_some(reader.formula)
}

#[derive(Clone)]
struct Tensor {
    source: Source,
    sizes: Vec<u64>,
}

struct Reader<'r, 'o, 'a> {
    body: &'r Body<'o, 'a>,
    buffers: &'r [Buffer],
    /// The push constants.
    words: &'r [u32],
    formula: Formula,
    tensors: HashMap<Value<'a>, Tensor>,
}

/// A node, and the step of each scalar that it has so far.
struct Draft<'a> {
    node: Node,
    steps: HashMap<Value<'a>, usize>,
}

impl<'a> Reader<'_, '_, 'a> {
    fn read(&mut self, op: &Op<'a>) -> Option<()> {
        let tensor = match op.name {
            LOAD_OP if self.formula.stores.is_empty() => {
                let buffer = whole_buffer(op, *op.operands.first()?, self.body)?;
                Tensor { source: Source::Buffer(buffer), sizes: self.buffers[buffer].sizes.clone() }
            }
            STORE_OP => return self.store(op),
            "tensor.empty" => self.empty(op)?,
            "tensor.expand_shape" | "tensor.collapse_shape" => self.reshaped(op)?,
            "linalg.softmax" => self.softmax(op)?,
            name if name.starts_with("linalg.") => return self.structured(op),
            // A scalar is read where a body uses it. Any other tensor is missed where it is used.
            _ => return op.regions.is_empty().then_some(()),
        };
        self.tensors.insert(*op.results.first()?, tensor);
        Some(())
    }

    fn operand(&self, op: &Op<'a>, position: usize) -> Option<&Tensor> {
        self.tensors.get(op.operands.get(position)?)
    }

    fn store(&mut self, op: &Op<'a>) -> Option<()> {
        let buffer = whole_buffer(op, *op.operands.get(1)?, self.body)?;
        let Tensor { source, sizes } = self.operand(op, 0)?.clone();
        self.formula.stores.insert(0, (buffer, source));
        (sizes == self.buffers[buffer].sizes).then_some(())
    }

    fn empty(&self, op: &Op<'a>) -> Option<Tensor> {
        let mut dynamic = op.operands.iter();
        let mut sizes = Vec::new();
        for dim in result_shape(op)?.dims {
            let size = dim.or_else(|| number_of(dynamic.next()?, self.body, self.words))?;
            sizes.push(size.try_into().ok()?);
        }
        Some(Tensor { source: Source::Unset, sizes })
    }

    /// One dynamic size follows from the count of elements.
    fn reshaped(&self, op: &Op<'a>) -> Option<Tensor> {
        let input = self.operand(op, 0)?;
        let dims = result_shape(op)?.dims;
        let known = dims.iter().flatten().map(|size| size.unsigned_abs()).product();
        let rest = input.sizes.iter().product::<u64>().checked_div(known)?;
        let sizes = dims.iter().map(|dim| dim.map_or(rest, i64::unsigned_abs)).collect();
        let dynamic = dims.iter().filter(|dim| dim.is_none()).count();
        (dynamic < 2).then_some(Tensor { source: input.source, sizes })
    }

    fn softmax(&mut self, op: &Op<'a>) -> Option<Tensor> {
        let Tensor { source, sizes } = self.operand(op, 0)?.clone();
        let dimension =
            usize::try_from(op.int("dimension")?).ok().filter(|it| *it < sizes.len())?;
        let element = result_shape(op)?.element;
        let source = self.formula.add_softmax(source, &sizes, dimension, &element);
        Some(Tensor { source, sizes })
    }

    /// An op with indexing maps and a body.
    fn structured(&mut self, op: &Op<'a>) -> Option<()> {
        let scalar = Tensor { source: Source::Unset, sizes: Vec::new() };
        let mut tensors = Vec::new();
        for (position, kind) in op.operand_types().iter().enumerate() {
            let is_tensor = kind.head() == "tensor";
            tensors.push(if is_tensor { self.operand(op, position)? } else { &scalar }.clone());
        }
        let maps = maps(op, tensors.last()?.sizes.len()).filter(|it| it.len() == tensors.len())?;
        let first_start = tensors.len().checked_sub(op.results.len())?;
        let mut node = Node::over(&loops(&maps, &tensors, first_start)?);
        for (map, tensor) in maps.iter().zip(&tensors) {
            node.operands.push(operand(map, tensor, &node.loops)?);
        }
        let node = self.with_body(node, op)?;
        for (result, value) in op.results.iter().enumerate() {
            let source = Source::Result { node: self.formula.nodes.len(), result };
            let sizes = tensors[first_start + result].sizes.clone();
            self.tensors.insert(*value, Tensor { source, sizes });
        }
        self.formula.add(node);
        Some(())
    }

    fn with_body(&self, node: Node, op: &Op<'a>) -> Option<Node> {
        let block = op.blocks().next().filter(|it| it.arguments.len() == op.operands.len())?;
        let mut draft = Draft { node, steps: HashMap::new() };
        for (position, ((argument, kind), given)) in
            block.arguments.iter().zip(&op.operands).enumerate()
        {
            let step = match self.tensors.contains_key(given) {
                true => draft.node.step(StepKind::Operand(position), &Element::new(kind.0)),
                false => self.scalar(given, &mut draft, 0)?,
            };
            draft.steps.insert(*argument, step);
        }
        let (last, ops) = block.ops.split_last()?;
        for inner in ops {
            self.scalar(inner.results.first()?, &mut draft, 0)?;
        }
        for value in &last.operands {
            let step = self.scalar(value, &mut draft, 0)?;
            draft.node.yields.push(step);
        }
        (draft.node.yields.len() == op.results.len()).then_some(draft.node)
    }

    /// The step of a value, which may be defined outside the body.
    fn scalar(&self, value: &Value<'a>, draft: &mut Draft<'a>, depth: usize) -> Option<usize> {
        if let Some(step) = draft.steps.get(value) {
            return Some(*step);
        }
        let op = self.body.definitions.get(value).filter(|_| depth < MOST_DEPTH)?;
        let kind = match op.name {
            ASSUME_OP | WORKLOAD_OP => {
                return self.scalar(op.operands.get(value.index as usize)?, draft, depth + 1);
            }
            CONSTANT_LOAD_OP => StepKind::Argument(op.int("ordinal")?.try_into().ok()?),
            "arith.constant" => {
                StepKind::Constant(Constant::read_all(op.get("value")?).first()?.literal)
            }
            "linalg.index" => StepKind::Index(op.int("dim")?.try_into().ok()?),
            name if is_plain(op) => {
                let arguments = op.operands.iter().map(|it| self.scalar(it, draft, depth + 1));
                let arguments = arguments.collect::<Option<_>>()?;
                StepKind::Op { name: name.into(), arguments, predicate: op.int("predicate") }
            }
            _ => return None,
        };
        let step = draft.node.step(kind, &Element::new(op.result_types().first()?.0));
        draft.steps.insert(*value, step);
        Some(step)
    }
}

/// Whether a scalar op means just what its name says.
fn is_plain(op: &Op<'_>) -> bool {
    let is_unflagged =
        |key| op.get(key).is_none_or(|flags: Text<'_>| PLAIN_FLAGS.contains(&flags.body().0));
    op.results.len() == 1
        && op.regions.is_empty()
        && ["fastmath", "overflowFlags"].into_iter().all(is_unflagged)
        && ["roundingmode", "isExact", "nonNeg"].iter().all(|key| op.get(key).is_none())
}

fn result_shape(op: &Op<'_>) -> Option<Shaped> {
    Shaped::read(*op.result_types().first()?)
}

/// `rank` is that of its result.
fn maps(op: &Op<'_>, rank: usize) -> Option<Vec<AffineMap>> {
    if op.name == "linalg.fill" {
        let all = Vec::from_iter(0..rank);
        return Some(vec![AffineMap::projection(rank, &[]), AffineMap::projection(rank, &all)]);
    }
    AffineMap::read_all(op.get(MAPS_KEY).or(op.get(IMPLIED_MAPS_KEY))?)
}

/// `None` unless all operands agree on each size, and all results have the same loops, each once.
fn loops(maps: &[AffineMap], tensors: &[Tensor], first_start: usize) -> Option<Vec<Loop>> {
    let of_results = AffineMap::loops_of(&maps[first_start..])?;
    let mut loops = Vec::new();
    for index in 0..maps[0].loops {
        let dimensions =
            maps.iter().zip(tensors).flat_map(|(map, it)| map.results.iter().zip(&it.sizes));
        let mut sizes = dimensions.filter(|(of, _)| **of == Some(index)).map(|(_, size)| *size);
        let size = sizes.next()?;
        let uses = |result: &Vec<usize>| result.iter().filter(|it| **it == index).count();
        let count = uses(of_results.first()?);
        if sizes.any(|it| it != size) || count > 1 || of_results.iter().any(|it| uses(it) != count)
        {
            return None;
        }
        loops.push(Loop { size, is_reduction: count == 0 });
    }
    Some(loops)
}

/// Each index is a sum of loops with factors, so the positions at a few points give the strides.
fn operand(map: &AffineMap, tensor: &Tensor, loops: &[Loop]) -> Option<Operand> {
    // The position that loops of these sizes read last.
    let last_position = |sizes: &[i64]| {
        let ends = map.operand_sizes(sizes)?;
        let dimensions = ends.iter().zip(&tensor.sizes);
        Some(dimensions.fold(0, |position, (end, size)| position * size + end.unsigned_abs() - 1))
    };
    let ends = map.operand_sizes(&Vec::from_iter(loops.iter().map(|it| it.size.cast_signed())))?;
    if ends.iter().zip(&tensor.sizes).any(|(end, size)| *end < 1 || end.unsigned_abs() > *size) {
        return None;
    }
    let offset = last_position(&vec![1; loops.len()])?;
    let mut strides = Vec::new();
    for index in 0..loops.len() {
        let mut one_step = vec![1; loops.len()];
        one_step[index] = 2;
        strides.push(last_position(&one_step)? - offset);
    }
    Some(Operand { source: tensor.source, offset, strides })
}
