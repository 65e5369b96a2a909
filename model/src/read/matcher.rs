//! The transform ops that match a contraction, a convolution, attention or a DAG.

use crate::condition::Contraction;
use crate::ir::{Op, Text, Value};
use crate::op::Family;
use crate::pattern::Dag;
use crate::types::{AffineMap, Element, Type};
use crate::vocabulary::MatchOp;

/// Some loops, each given as an operand and a dimension of it.
pub(super) type Loops = Vec<(usize, usize)>;

/// The most lists of sizes that a matcher returns and that are modelled.
pub(super) const GROUPS: usize = 6;

/// What the matcher of a contraction, a convolution or attention requires of the root.
pub(super) struct ContractionMatcher {
    pub contraction: Contraction,
    /// What it calls each operand.
    operands: &'static [&'static str],
}

impl ContractionMatcher {
    /// `None` for any other op.
    pub(super) fn read(op: &Op<'_>, kind: MatchOp) -> Option<Self> {
        let maps = op.get("indexing_maps").and_then(AffineMap::read_all).unwrap_or_default();
        let (family, operands): (_, &[&str]) = match kind {
            MatchOp::Contraction => (Family::Matmul, &["lhs", "rhs", "output"]),
            MatchOp::Convolution => (Family::Convolution, &["lhs", "rhs", "output"]),
            MatchOp::Attention if maps.len() == 6 => {
                (Family::Attention, &["query", "key", "value", "scale", "mask", "output"])
            }
            MatchOp::Attention => {
                (Family::Attention, &["query", "key", "value", "scale", "output"])
            }
            MatchOp::OnlineAttention => {
                (Family::Attention, &["query", "key", "value", "scale", "output", "max", "sum"])
            }
            _ => return None,
        };
        let element =
            |(position, name)| Some((position, Element::new(op.get(&format!("{name}_type"))?.0)));
        let elements = operands.iter().enumerate().filter_map(element).collect();
        Some(Self { contraction: Contraction { family, elements, maps }, operands })
    }

    pub(super) fn operand_count(&self) -> usize {
        match self.contraction.family {
            Family::Attention => self.contraction.maps.len(),
            _ => self.operands.len(),
        }
    }

    /// The loops whose sizes each of its results holds, if its maps tell.
    pub(super) fn groups(&self) -> Option<Vec<Loops>> {
        let maps = &self.contraction.maps;
        if maps.len() != self.operands.len() {
            return None;
        }
        let output = self.operands.iter().position(|name| *name == "output")?;
        let mut groups = vec![Loops::new(); GROUPS];
        for index in 0..maps[0].loops {
            let place_in = |operand: usize| {
                Some((operand, maps[operand].results.iter().position(|dim| *dim == Some(index))?))
            };
            let places = [0, 1, 2, output].map(place_in);
            if let Some(group) = group(self.contraction.family, places.map(|place| place.is_some()))
            {
                groups[group].extend(places.into_iter().flatten().next());
            }
        }
        Some(groups)
    }
}

/// Which result a loop is in, by whether it indexes the first three operands and the output.
fn group(family: Family, indexes: [bool; 4]) -> Option<usize> {
    Some(match (family, indexes) {
        // Batch, M, N and K.
        (Family::Matmul, [true, true, _, true]) => 0,
        (Family::Matmul, [true, false, _, true]) => 1,
        (Family::Matmul, [false, true, _, true]) => 2,
        (Family::Matmul, [true, true, _, false]) => 3,
        // Batch, image, output channel, filter, input channel and depth. The image and the filter
        // index the input only through their sum.
        (Family::Convolution, [true, false, _, true]) => 0,
        (Family::Convolution, [false, false, _, true]) => 1,
        (Family::Convolution, [false, true, _, true]) => 2,
        (Family::Convolution, [false, true, _, false]) => 3,
        (Family::Convolution, [true, true, _, false]) => 4,
        (Family::Convolution, [true, true, _, true]) => 5,
        // Batch, M, N, K1 and K2.
        (Family::Attention, [true, _, true, _] | [_, true, _, true]) => 0,
        (Family::Attention, [true, false, ..]) => 1,
        (Family::Attention, [false, false, true, _]) => 2,
        (Family::Attention, [true, true, ..]) => 3,
        (Family::Attention, [false, true, ..]) => 4,
        _ => return None,
    })
}

/// The region of an op that matches a DAG.
pub(super) fn read_dag(matcher: &Op<'_>) -> Option<Dag> {
    let block = matcher.blocks().next()?;
    // The last op is the region's terminator.
    let (_, ops) = block.ops.split_last()?;
    let root = ops.last()?;
    let typed = |(value, kind): (&Value<'_>, Text<'_>)| (value.to_string(), Type::read(kind));
    let dictionaries = ops.iter().flat_map(Op::walk).map(|op| op.attributes.0);
    let is_from_outside = |value: &Value<'_>| {
        block.arguments.iter().any(|(it, _)| it == value)
            || ops.iter().any(|op| op.results.contains(value))
    };
    Some(Dag {
        inputs: block.arguments.iter().map(|(value, kind)| typed((value, *kind))).collect(),
        ops: ops.iter().flat_map(|op| [op.source, "\n"]).collect(),
        op_names: ops.iter().map(|op| op.name.into()).collect(),
        attributes: dictionaries.filter(|text| !text.is_empty()).map(String::from).collect(),
        has_scalar_in_body: ops.iter().flat_map(Op::children).any(|inner| {
            inner.name == "arith.constant" || inner.operands.iter().any(is_from_outside)
        }),
        maps: root.get("indexing_maps").and_then(AffineMap::read_all).unwrap_or_default(),
        operands: root.operands.iter().zip(root.operand_types()).map(typed).collect(),
        results: root.results.iter().zip(root.result_types()).map(typed).collect(),
    })
}
