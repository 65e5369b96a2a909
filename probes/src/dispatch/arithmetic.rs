//! What a dispatch's arithmetic is like, which decides its inputs and its tolerance.

use ukembed_iree::spelling::{STORE_OP, VOCABULARY};
use ukembed_model::ir::{Op, Text};
use ukembed_model::{Element, OpKind, Shaped};

/// Ops that compute in the type of their first operand, with no body that shows it.
const OPAQUE_SUMS: [&str; 1] = ["linalg.softmax"];
const NAMED_REDUCTIONS: [&str; 2] = ["linalg.reduce", "linalg.softmax"];
/// How the names start of ops that never round.
const EXACT_OPS: [&str; 7] = [
    "arith.constant",
    "arith.extf",
    "arith.max",
    "arith.min",
    "arith.negf",
    "arith.select",
    "math.absf",
];

#[derive(Debug, Default)]
pub struct Arithmetic {
    /// The floats that it computes in, apart from the last rounding of its results.
    pub floats: Vec<Element>,
    /// Those of them that it sums many terms in.
    pub sums: Vec<Element>,
    pub makes_integers_of_floats: bool,
    /// Whether it computes a float, other than by choosing one or changing its sign.
    pub rounds: bool,
    pub divides: bool,
    pub shifts: bool,
    /// Whether it has a reduction that is no contraction.
    pub reduces_one_input: bool,
    /// Whether it looks for a greatest or a least element.
    pub finds_extremes: bool,
    /// Whether numbers that it reads may be indices.
    pub gathers: bool,
}

impl Arithmetic {
    /// That of a plain product whose sums are of this type.
    pub(crate) fn of_product(accumulator: &Element) -> Self {
        let floats = Vec::from_iter(Some(accumulator.clone()).filter(Element::is_float));
        Self { rounds: !floats.is_empty(), sums: floats.clone(), floats, ..Self::default() }
    }

    /// Whether it sums in a float of 16 bits or fewer.
    pub fn has_narrow_sums(&self) -> bool {
        self.sums.iter().any(|float| float.bits().is_some_and(|bits| bits <= 16))
    }

    /// Whether one element of a row may make no difference to a result, unless it is a large one.
    pub fn needs_sweep(&self) -> bool {
        self.reduces_one_input || self.finds_extremes
    }

    /// The error says why seeded inputs would not do for it.
    pub(super) fn of(function: &Op<'_>) -> Result<Self, String> {
        let mut arithmetic = Self::default();
        for op in function.walk() {
            match op.name {
                "iree_linalg_ext.scatter" => {
                    return Err("seeded numbers would not do as the indices of its scatter".into());
                }
                "iree_linalg_ext.gather" | "tensor.extract" => arithmetic.gathers = true,
                "arith.shli" | "arith.shrsi" | "arith.shrui" => arithmetic.shifts = true,
                "arith.fptosi" | "arith.fptoui" => arithmetic.makes_integers_of_floats = true,
                _ if op.name.starts_with("linalg.") || op.name.starts_with("iree_linalg_ext.") => {
                    arithmetic.add(op, is_only_stored(op, function));
                }
                _ => {}
            }
        }
        Ok(arithmetic)
    }

    fn add(&mut self, op: &Op<'_>, is_only_stored: bool) {
        let first = op.operand_types().first().and_then(|tensor| Shaped::read(*tensor));
        let first = first.map(|shape| shape.element).filter(Element::is_float);
        if OPAQUE_SUMS.contains(&op.name) {
            self.sums.extend(first.clone());
        }
        if OPAQUE_SUMS.contains(&op.name) || (VOCABULARY.kind_of_op)(op.name) == OpKind::Attention {
            self.floats.extend(first);
            self.floats.push(Element::new("f32"));
            self.rounds = true;
        }
        let has_one_input = op.segments().first().is_some_and(|inputs| inputs.len() == 1);
        self.reduces_one_input |= NAMED_REDUCTIONS.contains(&op.name)
            || has_one_input && op.get("iterator_types").is_some() && reduces(op);
        let yielded = op.children().last().map(|last| &last.operands[..]).unwrap_or_default();
        for inner in op.walk().into_iter().skip(1) {
            let is_comparison = ["arith.max", "arith.min", "arith.cmp"];
            self.finds_extremes |=
                reduces(op) && is_comparison.iter().any(|start| inner.name.starts_with(start));
            let Some(float) = inner.result_types().first().copied().and_then(float) else {
                continue;
            };
            self.divides |= ["arith.divf", "math.rsqrt", "math.powf"].contains(&inner.name);
            self.rounds |= !EXACT_OPS.iter().any(|start| inner.name.starts_with(start));
            if inner.name == "arith.addf" && reduces(op) {
                self.sums.push(float.clone());
            }
            let is_last_rounding = inner.name == "arith.truncf"
                && is_only_stored
                && yielded.contains(&inner.results[0]);
            if !is_last_rounding && inner.name != "arith.constant" {
                self.floats.push(float);
            }
        }
    }
}

fn float(scalar: Text<'_>) -> Option<Element> {
    Some(Element::new(scalar.0)).filter(|element| element.is_float() && element.bits().is_some())
}

/// A named op does not state its loops.
fn reduces(op: &Op<'_>) -> bool {
    const PARALLEL: [&str; 3] = ["linalg.add", "linalg.elementwise", "linalg.map"];
    match op.get("iterator_types") {
        Some(kinds) => kinds.0.contains("reduction"),
        None => !PARALLEL.contains(&op.name),
    }
}

fn is_only_stored(op: &Op<'_>, function: &Op<'_>) -> bool {
    let uses_it = |user: &&Op<'_>| user.operands.iter().any(|value| op.results.contains(value));
    function.walk().into_iter().filter(uses_it).all(|user| user.name == STORE_OP)
}
