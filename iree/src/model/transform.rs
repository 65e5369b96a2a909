//! Reading a tuning spec: each matcher of a `transform.foreach_match`, with its action.

use super::pattern::*;
use crate::ir::{AffineMap, Loc, Op, Shaped, Text, Value};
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
        let mut reader =
            Reader { sequences: &sequences, handles: HashMap::new(), calls: 0, pattern };
        let yielded = reader.call(matcher, vec![Handle::Root]);
        reader.call(action, yielded);
        Some(reader.pattern)
    };
    pairs.iter().filter_map(pattern).collect()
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
    /// The op that produces an operand of the root.
    Producer(usize),
    /// The op that produces the value with which the accumulator is filled.
    FillValue,
    Constant(Text<'a>, Loc),
    /// The sizes of some dimensions, each given as an operand and a dimension of it.
    Sizes(Vec<(usize, usize)>),
    Unknown,
}

struct Reader<'s, 'o, 'a> {
    sequences: &'s HashMap<String, &'o Op<'a>>,
    handles: HashMap<Value<'a>, Handle<'a>>,
    /// Bounds both the depth and the fan-out of `transform.include`.
    calls: usize,
    pattern: Pattern,
}

impl<'a> Reader<'_, '_, 'a> {
    fn call(&mut self, name: &str, arguments: Vec<Handle<'a>>) -> Vec<Handle<'a>> {
        self.calls += 1;
        let block =
            self.sequences.get(name).and_then(|op| op.blocks().next()).filter(|_| self.calls < 100);
        let Some(block) = block else {
            self.pattern.skip(format!("the sequence @{name}"), self.pattern.at);
            return Vec::new();
        };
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
            ("include", _) => return Some(self.call(&op.string("target")?, inputs)),
            ("param.constant", _) => return Some(vec![Handle::Constant(op.get("value")?, at)]),
            ("get_operand", [Handle::Root]) if op.get("is_inverted").is_none() => {
                let [position] = op.get("raw_position_list")?.ints()?[..] else { return None };
                return Some(vec![Handle::Operand(position.try_into().ok()?)]);
            }
            ("get_producer_of_operand", [Handle::Root]) => {
                return Some(vec![Handle::Producer(op.int("operand_number")?.try_into().ok()?)]);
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
            ("iree.match.has_no_lowering_config", _) => {}
            ("iree.match.contraction", [Handle::Root]) => return contraction(op, pattern),
            // Convolutions and attention: their maps give the operands' ranks.
            (name, [Handle::Root])
                if name.starts_with("iree.match.") && pattern.contraction.is_none() =>
            {
                pattern.contraction = Some(Contraction {
                    at,
                    types: Vec::new(),
                    maps: AffineMap::read_all(op.get("indexing_maps")?)?,
                });
                return None;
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
                });
            }
            _ => return None,
        }
        Some(Vec::new())
    }
}

/// Its results are the sizes of the batch, M, N and K dimensions.
fn contraction<'a>(op: &Op<'a>, pattern: &mut Pattern) -> Option<Vec<Handle<'a>>> {
    let types =
        ["lhs_type", "rhs_type", "output_type"].iter().map(|key| Some(op.get(key)?.0.into()));
    let maps = op.get("indexing_maps").and_then(AffineMap::read_all).unwrap_or_default();
    pattern.operand_count = Some(3);
    pattern.contraction =
        Some(Contraction { at: op.at, types: types.collect::<Option<_>>()?, maps: maps.clone() });
    let Ok(maps) = <[AffineMap; 3]>::try_from(maps) else { return Some(Vec::new()) };
    let sizes = |wanted: [bool; 3]| {
        let found = (0..maps[0].loops).filter_map(|index| {
            let dims = maps
                .each_ref()
                .map(|map| map.results.iter().position(|result| *result == Some(index)));
            (dims.map(|dim| dim.is_some()) == wanted)
                .then(|| (0..3).find_map(|operand| Some((operand, dims[operand]?))))?
        });
        Handle::Sizes(found.collect())
    };
    Some(
        [[true, true, true], [true, false, true], [false, true, true], [true, true, false]]
            .map(sizes)
            .into(),
    )
}
