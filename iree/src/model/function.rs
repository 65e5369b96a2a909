//! What the rules need to know of a function that may be a kernel.

use super::{Info, Intrinsic, Named};
use crate::ir::{Loc, Op, Shaped, Text, Value};
use nanoserde::{DeBin, SerBin};
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Debug, SerBin, DeBin)]
pub struct Function {
    pub name: String,
    pub at: Loc,
    /// Whether `loc(...)` in the source has replaced the places inside it.
    pub is_relocated: bool,
    pub parameters: Vec<String>,
    pub results: Vec<String>,
    /// Whether the contents of its last parameter can affect anything.
    pub reads_accumulator: bool,
    /// Each once, at its first use.
    pub intrinsics: Vec<Intrinsic>,
    /// Its allocations of workgroup memory. `None` is a size known only at run time.
    pub allocations: Vec<(Option<u64>, Loc)>,
    pub callees: Vec<Named>,
    /// From `ukernel_info`.
    pub archs: Vec<String>,
    pub declared_types: Vec<String>,
    pub layout: Option<String>,
    pub info: Option<Info>,
    /// Equal for functions that differ only in layout, places, value names and visibility.
    pub fingerprint: u64,
}

impl Function {
    pub(super) fn read(op: &Op<'_>) -> Option<Self> {
        let entry = op.blocks().next().filter(|_| ["util.func", "func.func"].contains(&op.name))?;
        let strings = |texts: Vec<Text<'_>>| texts.iter().map(Text::to_string).collect();
        let (parameters, results) = op.get("function_type")?.function();
        let info = op.get("ukernel_info").unwrap_or_default();
        let matched =
            |key| info.get("match").and_then(|rule| rule.get(key)?.items()).unwrap_or_default();
        let ops = op.walk();

        let mut seen = HashSet::new();
        let mut intrinsics: Vec<_> =
            ops[1..].iter().chain([&op]).flat_map(|op| intrinsics(op)).collect();
        intrinsics.retain(|intrinsic| seen.insert(intrinsic.name.clone()));
        let callee = |op: &&Op<'_>| Some(Named { name: op.string("callee")?, at: op.at });
        Some(Self {
            name: op.string("sym_name")?,
            at: op.at,
            is_relocated: false,
            parameters: strings(parameters),
            results: strings(results),
            reads_accumulator: entry.arguments.last().is_some_and(|(last, _)| is_read(&ops, *last)),
            intrinsics,
            allocations: ops.iter().filter_map(|op| allocation(op)).collect(),
            callees: ops
                .iter()
                .filter(|op| op.name.ends_with(".call"))
                .filter_map(callee)
                .collect(),
            archs: matched("archs").into_iter().filter_map(Text::string).collect(),
            declared_types: strings(matched("types")),
            layout: info.get("mma").map(|layout| layout.0.into()),
            info: Info::read(info, op.at),
            fingerprint: fingerprint(&ops),
        })
    }

    pub fn parameter(&self, index: usize) -> Option<Shaped> {
        Shaped::read(Text(self.parameters.get(index)?))
    }
}

fn intrinsics(op: &Op<'_>) -> Vec<Intrinsic> {
    let is_direct = ["amdgpu.", "rocdl."].iter().any(|dialect| op.name.starts_with(dialect))
        && ["mfma", "wmma"].iter().any(|family| op.name.contains(family));
    if is_direct {
        return vec![Intrinsic { name: op.name.into(), at: op.at }];
    }
    [op.properties, op.attributes]
        .into_iter()
        .flat_map(|text| Intrinsic::all_in(text, op.at))
        .collect()
}

fn allocation(op: &Op<'_>) -> Option<(Option<u64>, Loc)> {
    let result = ["memref.alloc", "memref.alloca", "bufferization.alloc_tensor"]
        .contains(&op.name)
        .then(|| op.result_types())?;
    let result = *result.first()?;
    let space = op.get("memory_space").or(result.body().split().last())?;
    (space.0 == "#gpu.address_space<workgroup>" || space.int() == Some(3))
        .then(|| (Shaped::read(result).and_then(|s| s.bytes()), op.at))
}

/// Whether anything that matters is computed from the contents of `tensor`.
///
/// Reshaping it, measuring it and writing into it do not read it. Any op not known here does.
fn is_read<'a>(ops: &[&Op<'a>], tensor: Value<'a>) -> bool {
    if !ops.iter().any(|op| op.operands.contains(&tensor)) {
        return false;
    }
    let mut users: HashMap<Value<'a>, Vec<(&Op<'a>, usize)>> = HashMap::new();
    let mut parents = HashMap::new();
    for op in ops {
        op.operands
            .iter()
            .enumerate()
            .for_each(|(i, value)| users.entry(*value).or_default().push((op, i)));
        parents.extend(
            op.children()
                .filter(|child| child.name == "scf.yield")
                .map(|child| (std::ptr::from_ref(child), *op)),
        );
    }
    // Each entry is a value that holds the tensor's storage, or else data that was read from it.
    let (mut open, mut seen) = (vec![(tensor, false)], HashSet::new());
    while let Some((value, is_data)) = open.pop() {
        for (op, position) in users.get(&value).into_iter().flatten() {
            let mut next: Vec<(Value<'a>, bool)> = Vec::new();
            let results = |op: &Op<'a>, is_data| {
                op.results.iter().map(|result| (*result, is_data)).collect::<Vec<_>>()
            };
            // Loops carry their last operands in their last block arguments and in their results.
            let carried = |parent: &Op<'a>, from_end: usize| {
                let arguments = parent
                    .blocks()
                    .next()
                    .map(|block| block.arguments.as_slice())
                    .unwrap_or_default();
                let argument = arguments.iter().rev().nth(from_end).map(|(argument, _)| argument);
                argument
                    .into_iter()
                    .chain(parent.results.iter().rev().nth(from_end))
                    .map(|v| (*v, false))
                    .collect::<Vec<_>>()
            };
            let from_end = op.operands.len() - 1 - position;
            match (op.name, position) {
                _ if is_data && (op.results.is_empty() || !op.regions.is_empty()) => return true,
                _ if is_data => next = results(op, true),
                (
                    "tensor.dim" | "util.return" | "func.return" | "tensor.parallel_insert_slice",
                    _,
                ) => {}
                (name, _) if name.starts_with("linalg.") && op.blocks().next().is_some() => {
                    // Its body gets an element of each operand, and may not use that of its output.
                    let element = op.blocks().next().and_then(|body| body.arguments.get(*position));
                    next.extend(element.map(|(element, _)| (*element, true)));
                }
                (
                    "tensor.expand_shape"
                    | "tensor.collapse_shape"
                    | "tensor.extract_slice"
                    | "tensor.cast",
                    _,
                )
                | ("tensor.insert_slice", _)
                | ("vector.transfer_write" | "tensor.insert", 1) => next = results(op, false),
                ("scf.for" | "scf.forall", _) => next = carried(op, from_end),
                ("scf.yield", _) => next.extend(
                    parents
                        .get(&std::ptr::from_ref(*op))
                        .into_iter()
                        .flat_map(|p| carried(p, from_end)),
                ),
                _ if op.results.is_empty() || !op.regions.is_empty() => return true,
                _ => next = results(op, true),
            }
            open.extend(next.into_iter().filter(|entry| seen.insert(*entry)));
        }
    }
    false
}

fn fingerprint(ops: &[&Op<'_>]) -> u64 {
    let (mut hasher, mut numbers) = (DefaultHasher::new(), HashMap::with_capacity(ops.len()));
    for (i, op) in ops.iter().enumerate() {
        let arguments =
            op.blocks().flat_map(|block| &block.arguments).map(|(argument, _)| argument);
        for value in op.operands.iter().chain(&op.results).chain(arguments) {
            let next = numbers.len();
            numbers.entry(*value).or_insert(next).hash(&mut hasher);
        }
        let properties =
            if i == 0 { op.get("function_type").unwrap_or_default() } else { op.properties };
        (op.name, properties, op.attributes, op.signature, &op.successors).hash(&mut hasher);
        op.blocks().for_each(|block| block.ops.len().hash(&mut hasher));
    }
    hasher.finish()
}
