//! An op of a dispatch, with all that a pattern can ask of it.

use super::sizes::{Definitions, Size};
use crate::spelling::{MAPS_KEY, VOCABULARY};
use ukembed_model::ir::{Block, Op, Text, Value};
use ukembed_model::{AffineMap, Family, OpKind, Type};

/// Where a named op keeps the maps that its name implies.
const IMPLIED_MAPS_KEY: &str = "linalg.memoized_indexing_maps";
/// The products and sums of which MLIR takes a contraction to be made.
const ARITHMETIC: [(&str, &str); 4] = [
    ("arith.mulf", "arith.addf"),
    ("arith.muli", "arith.addi"),
    ("complex.mul", "complex.add"),
    ("arith.andi", "arith.ori"),
];

pub struct SeenOp {
    pub name: String,
    pub operands: Vec<SeenValue>,
    pub results: Vec<SeenValue>,
    /// One for each operand, or none if the op does not state them.
    pub maps: Vec<AffineMap>,
    /// Which of IREE's matchers recognises it.
    pub family: Option<Family>,
    /// Whether it sums products, be it a plain contraction or not.
    pub sums_products: bool,
    /// The constant that a `linalg.fill` gives its last operand, such as `0.000000e+00 : f32`.
    pub fill: Option<String>,
    /// The keys of its own attributes, and of those that were put on it.
    pub properties: Vec<String>,
    pub attributes: Vec<String>,
}

pub struct SeenValue {
    pub kind: Type,
    pub sizes: Vec<Size>,
}

impl SeenOp {
    pub fn read<'a>(op: &Op<'a>, definitions: &Definitions<'_, 'a>) -> Self {
        let maps = op.get(MAPS_KEY).or(op.get(IMPLIED_MAPS_KEY)).and_then(AffineMap::read_all);
        let maps = maps.filter(|maps| maps.len() == op.operands.len()).unwrap_or_default();
        let multiplies =
            op.children().any(|inner| ARITHMETIC.iter().any(|(mul, _)| inner.name == *mul));
        Self {
            name: op.name.into(),
            operands: values(&op.operands, op.operand_types(), definitions),
            results: values(&op.results, op.result_types(), definitions),
            family: family(op, &maps),
            sums_products: multiplies && op.operands.len() > op.results.len() + 1 && reduces(&maps),
            maps,
            fill: fill(op, definitions),
            properties: keys(op.properties.body()),
            attributes: keys(op.attributes),
        }
    }

    pub fn loops(&self) -> usize {
        self.maps.first().map_or(0, |map| map.loops)
    }

    /// Each operand that a loop alone indexes, with that dimension's size.
    pub fn sizes_of_loop(&self, index: usize) -> Vec<(usize, Size)> {
        let mut found = Vec::new();
        for (position, (map, operand)) in self.maps.iter().zip(&self.operands).enumerate() {
            let dim = map.results.iter().position(|result| *result == Some(index));
            found.extend(dim.and_then(|dim| operand.sizes.get(dim)).map(|size| (position, *size)));
        }
        found
    }
}

fn values<'a>(
    values: &[Value<'a>],
    types: Vec<Text<'_>>,
    definitions: &Definitions<'_, 'a>,
) -> Vec<SeenValue> {
    let read = |(value, text)| {
        let kind = Type::read(text);
        let sizes = kind.shape.as_ref().map(|shape| definitions.sizes(value, shape));
        SeenValue { kind, sizes: sizes.unwrap_or_default() }
    };
    values.iter().zip(types).map(read).collect()
}

fn keys(dictionary: Text<'_>) -> Vec<String> {
    let key =
        |entry: Text<'_>| entry.0.split(" = ").next().unwrap_or_default().trim_matches('"').into();
    dictionary.body().split().map(key).collect()
}

fn fill<'a>(op: &Op<'a>, definitions: &Definitions<'_, 'a>) -> Option<String> {
    let is_a = |op: &Op<'_>, kind| (VOCABULARY.kind_of_op)(op.name) == kind;
    let fill = definitions.get(op.operands.last()?).filter(|op| is_a(op, OpKind::Fill))?;
    let constant =
        definitions.get(fill.operands.first()?).filter(|op| is_a(op, OpKind::Constant))?;
    Some(constant.get("value")?.to_string())
}

/// Whether some loop does not index the last operand.
fn reduces(maps: &[AffineMap]) -> bool {
    maps.last().is_some_and(|map| map.results.len() < map.loops)
}

fn family(op: &Op<'_>, maps: &[AffineMap]) -> Option<Family> {
    let kind = (VOCABULARY.kind_of_op)(op.name);
    if kind == OpKind::Attention {
        return Some(Family::Attention);
    }
    if !op.name.starts_with("linalg.") || op.operands.len() != 3 || op.results.len() != 1 {
        return None;
    }
    let is_plain = |map: &AffineMap| map.results.iter().all(Option::is_some);
    match maps {
        [] if kind == OpKind::Convolution => Some(Family::Convolution),
        [] if kind.accumulates() => Some(Family::Matmul),
        _ if !reduces(maps) || !maps[1..].iter().all(is_plain) => None,
        _ if !is_plain(&maps[0]) => Some(Family::Convolution),
        _ => adds_product(op.blocks().next()?).then_some(Family::Matmul),
    }
}

/// Whether a body yields its third argument plus the product of the other two, casts aside.
fn adds_product(body: &Block<'_>) -> bool {
    let [(a, _), (b, _), (accumulator, _)] = body.arguments[..] else { return false };
    let Some((sum, [x, y])) = body.ops.last().and_then(|end| binary(body, *end.operands.first()?))
    else {
        return false;
    };
    let other = if x == accumulator { y } else { x };
    let Some((product, factors)) = binary(body, other) else { return false };
    [x, y].contains(&accumulator)
        && ARITHMETIC.contains(&(product, sum))
        && (factors == [a, b] || factors == [b, a])
}

/// The op of two operands that `value` comes from, and what those come from.
fn binary<'a>(body: &Block<'a>, value: Value<'a>) -> Option<(&'a str, [Value<'a>; 2])> {
    let value = before_casts(body, value);
    let op = body.ops.iter().find(|op| op.results.contains(&value))?;
    let [x, y] = op.operands[..] else { return None };
    Some((op.name, [before_casts(body, x), before_casts(body, y)]))
}

/// MLIR looks through any op of one operand.
fn before_casts<'a>(body: &Block<'a>, mut value: Value<'a>) -> Value<'a> {
    for op in body.ops.iter().rev() {
        if let [operand] = op.operands[..]
            && op.results.contains(&value)
        {
            value = operand;
        }
    }
    value
}
