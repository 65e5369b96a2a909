//! Reading a tuning spec: each matcher of a `transform.foreach_match`, with its action.

use super::matcher::{self, Dims};
use super::pattern::*;
use crate::ir::{Block, Loc, Op, Shaped, Text, Value};
use std::collections::HashMap;

const SEQUENCE: &str = "transform.named_sequence";

pub(super) fn read(items: &[&Op<'_>]) -> Vec<Pattern> {
    let sequences = items.iter().filter(|op| op.name == SEQUENCE);
    let sequences: HashMap<_, _> =
        sequences.filter_map(|op| Some((op.string("sym_name")?, *op))).collect();
    let mut pairs = Vec::new();
    for op in items.iter().filter(|op| op.name == SEQUENCE).flat_map(|op| op.walk()) {
        let listed = |key| {
            op.get(key)
                .and_then(Text::items)
                .unwrap_or_default()
                .into_iter()
                .filter_map(Text::string)
        };
        pairs.extend(listed("matchers").zip(listed("actions")));
    }
    let pattern = |(matcher, action): &(String, String)| {
        let op = sequences.get(matcher)?;
        let pattern = Pattern { name: Some(matcher.clone()), at: op.at, ..Pattern::default() };
        let mut reader = Reader::new(&sequences, pattern);
        let yielded = reader.call(matcher, vec![Handle::Root]);
        reader.is_matching = false;
        reader.call(action, yielded);
        let Reader { mut pattern, imported, serialized_at, .. } = reader;
        let is_known = pattern.unmodelled.iter().all(|part| {
            !part.name.ends_with("deserialize_module") && !part.name.starts_with("the sequence")
        });
        pattern.serialized =
            serialized_at.filter(|_| is_known).map(|at| Serialized { at, symbols: imported });
        pattern.strategy = strategy(&sequences, &pattern);
        Some(pattern)
    };
    pairs.iter().filter_map(pattern).collect()
}

fn strategy(sequences: &HashMap<String, &Op<'_>>, pattern: &Pattern) -> Option<Strategy> {
    let config = pattern.config()?;
    let name = config.strategy.filter(|name| sequences.contains_key(name))?;
    // It runs after tiling, so what it asks of the op is no condition of the pattern.
    let mut reader = Reader::new(sequences, Pattern::default());
    reader.uses.needs.push(Named { name: name.clone(), at: config.at });
    reader.call(&name, vec![Handle::Root]);
    Some(reader.uses)
}

pub(super) fn imports(items: &[&Op<'_>]) -> Vec<Named> {
    let ops = items.iter().filter(|op| op.name == SEQUENCE).flat_map(|op| op.walk());
    let ops = ops.filter(|op| op.name.starts_with("transform.util."));
    ops.filter_map(|op| Some(Named { name: op.string("symbol")?, at: op.at })).collect()
}

/// What a handle or a parameter stands for.
#[derive(Clone)]
enum Handle<'a> {
    Root,
    Operand(usize),
    /// All of the root's operands, in order.
    Operands,
    /// An op around the root.
    Parent,
    Symbol(Named),
    /// The op that produces an operand of the root.
    Producer(usize),
    /// The op that produces the value with which the accumulator is filled.
    FillValue,
    Constant(Text<'a>, Loc),
    /// The sizes of some loops, which without maps are not known.
    Sizes(Option<Dims>),
    Unknown,
}

struct Reader<'s, 'o, 'a> {
    sequences: &'s HashMap<String, &'o Op<'a>>,
    handles: HashMap<Value<'a>, Handle<'a>>,
    /// Bounds both the depth and the fan-out of `transform.include`.
    calls: usize,
    is_matching: bool,
    pattern: Pattern,
    imported: Vec<String>,
    serialized_at: Option<Loc>,
    uses: Strategy,
}

impl<'s, 'o, 'a> Reader<'s, 'o, 'a> {
    fn new(sequences: &'s HashMap<String, &'o Op<'a>>, pattern: Pattern) -> Self {
        Self {
            sequences,
            handles: HashMap::new(),
            calls: 0,
            is_matching: true,
            pattern,
            imported: Vec::new(),
            serialized_at: None,
            uses: Strategy::default(),
        }
    }

    fn call(&mut self, name: &str, arguments: Vec<Handle<'a>>) -> Vec<Handle<'a>> {
        self.calls += 1;
        let block =
            self.sequences.get(name).and_then(|op| op.blocks().next()).filter(|_| self.calls < 100);
        let Some(block) = block else {
            self.pattern.skip(format!("the sequence @{name}"), self.pattern.at);
            return Vec::new();
        };
        self.run(block, arguments)
    }

    fn run(&mut self, block: &Block<'a>, arguments: Vec<Handle<'a>>) -> Vec<Handle<'a>> {
        self.handles.extend(block.arguments.iter().map(|(value, _)| *value).zip(arguments));
        for op in &block.ops {
            let inputs: Vec<_> = op
                .operands
                .iter()
                .map(|v| self.handles.get(v).cloned().unwrap_or(Handle::Unknown))
                .collect();
            if op.name == "transform.yield" {
                return inputs;
            }
            let outputs = self.step(op, inputs).unwrap_or_else(|| {
                self.pattern.skip(op.name, op.at);
                Vec::new()
            });
            let outputs = outputs.into_iter().chain(std::iter::repeat(Handle::Unknown));
            self.handles.extend(op.results.iter().copied().zip(outputs));
        }
        Vec::new()
    }

    /// Records what `op` requires or does, and returns its results. `None` when that cannot be told.
    fn step(&mut self, op: &Op<'a>, inputs: Vec<Handle<'a>>) -> Option<Vec<Handle<'a>>> {
        let (at, pattern) = (op.at, &mut self.pattern);
        let operand = match inputs.first() {
            Some(Handle::Operand(position)) => Some(*position),
            _ => None,
        };
        let size = || Some(SizeRule::new(at, operand, vec![op.int("dim")?]));
        match (op.name.strip_prefix("transform.")?, inputs.as_slice()) {
            ("include", _) => {
                let name = op.string("target")?;
                self.uses.needs.push(Named { name: name.clone(), at });
                return Some(self.call(&name, inputs));
            }
            ("util.create_serialized_module", _) => {
                self.serialized_at = Some(at);
                self.run(op.blocks().next()?, vec![Handle::Unknown]);
            }
            ("util.import_symbol", _) => self.imported.push(op.string("symbol")?),
            ("util.lookup_nearest_symbol_from_self", _) => {
                let symbol = Named { name: op.string("symbol")?, at };
                self.uses.needs.push(symbol.clone());
                return Some(vec![Handle::Symbol(symbol)]);
            }
            ("util.cast_and_call", [_, Handle::Operands, .., Handle::Symbol(function)]) => {
                self.uses.kernel = Some(function.clone());
                return None;
            }
            ("get_parent_op", [Handle::Root]) if !self.is_matching => {
                return Some(vec![Handle::Parent]);
            }
            ("param.constant", _) => return Some(vec![Handle::Constant(op.get("value")?, at)]),
            ("get_operand", [Handle::Root]) if op.get("is_inverted").is_none() => {
                if op.get("is_all").is_some() {
                    return Some(vec![Handle::Operands]);
                }
                let [position] = op.get("raw_position_list")?.ints()?[..] else { return None };
                let position = position.try_into().ok()?;
                pattern.operand_uses.push((position, at));
                return Some(vec![Handle::Operand(position)]);
            }
            ("get_producer_of_operand", [Handle::Root]) => {
                let position = op.int("operand_number")?.try_into().ok()?;
                pattern.operand_uses.push((position, at));
                return Some(vec![Handle::Producer(position)]);
            }
            ("get_producer_of_operand", [Handle::Producer(2)])
                if op.int("operand_number") == Some(0) =>
            {
                return Some(vec![Handle::FillValue]);
            }
            ("iree.match.cast_compatible_dag_from_root", [Handle::FillValue]) => {
                let constant = op.children().find(|op| op.name == "arith.constant")?;
                let is_filled = pattern.op_names.iter().any(|named| named.name == "linalg.fill");
                pattern.fill = Some(Fill {
                    at: constant.at,
                    value: constant.get("value").filter(|_| is_filled)?.0.into(),
                    result: None,
                });
            }
            ("match.operation_name", [subject]) => {
                let names: Vec<_> =
                    op.get("op_names")?.items()?.into_iter().filter_map(Text::string).collect();
                pattern.op_names.extend(names.iter().map(|name| Named { name: name.clone(), at }));
                match (subject, names.as_slice()) {
                    (Handle::Root, [name]) => pattern.root_name = Some(name.clone()),
                    (Handle::Producer(2), [name]) if name == "linalg.fill" => {}
                    _ => return None,
                }
            }
            ("iree.match.has_no_lowering_config" | "print", _) => {}
            (name, [Handle::Root])
                if ["contraction", "convolution", "attention"]
                    .iter()
                    .any(|kind| name.ends_with(kind)) =>
            {
                let root = matcher::read(op)?;
                let sizes = match matcher::results(&root) {
                    Some(groups) => groups.into_iter().map(Some).collect(),
                    None => vec![None; 6],
                };
                pattern.operand_count =
                    Some(if root.family == Family::Attention { root.maps.len() } else { 3 });
                pattern.contraction = Some(root);
                return Some(sizes.into_iter().map(Handle::Sizes).collect());
            }
            ("iree.match.cast_compatible_type", _) => {
                pattern.shapes.push(ShapeRule {
                    at,
                    operand: operand?,
                    shape: Shaped::read(op.get("target_type")?)?,
                });
            }
            ("iree.match.dim_is_multiple_of", _) => {
                pattern.sizes.push(SizeRule { multiple: op.int("size"), ..size()? });
                operand?;
            }
            ("iree.match.dim_bounds", _) => {
                pattern.sizes.push(SizeRule {
                    min: op.int("lower_bound"),
                    max: op.int("upper_bound"),
                    ..size()?
                });
                operand?;
            }
            ("iree.match.dims_equal", [Handle::Sizes(dims)]) => {
                let expected = op.get("expected_values")?.ints()?;
                // The least number is how MLIR writes a dynamic size.
                (!expected.contains(&i64::MIN)).then_some(())?;
                let Some(dims) = dims else {
                    let impossible = expected.iter().filter(|size| **size < 1 && **size != -1);
                    pattern.sizes.extend(impossible.map(|size| SizeRule {
                        max: Some(*size),
                        ..SizeRule::new(at, None, Vec::new())
                    }));
                    return None;
                };
                // A size for a dimension that the op lacks is put out of range, which it is.
                let places = (0..expected.len().max(dims.len()))
                    .map(|i| dims.get(i).filter(|_| i < expected.len()));
                for (i, place) in places.enumerate() {
                    let size = expected.get(i).copied().filter(|size| *size != -1);
                    let (operand, dim) =
                        place.map_or((None, -1), |(operand, dim)| (Some(*operand), *dim as i64));
                    pattern.sizes.push(SizeRule {
                        min: size,
                        max: size,
                        ..SizeRule::new(at, operand, vec![dim])
                    });
                }
            }
            ("annotate", [subject, value @ ..]) => {
                let (value, at) = match value {
                    [Handle::Constant(text, at)] => (text.0, *at),
                    _ => ("", at),
                };
                let on_root = matches!(subject, Handle::Root);
                pattern.annotations.push(Annotation {
                    at,
                    key: op.string("name")?,
                    value: value.into(),
                    on_root,
                    on_other: matches!(
                        subject,
                        Handle::Producer(_) | Handle::FillValue | Handle::Parent
                    ),
                });
            }
            // The op has matched by now, and these change nothing.
            (name, _)
                if !self.is_matching
                    && (name.contains("match.")
                        || name.split('.').any(|word| word.starts_with("get_"))) => {}
            _ => return None,
        }
        Some(Vec::new())
    }
}
