//! A pattern's mismatches with an op, in words.

use ukembed_diagnostics::{join, plural};
use ukembed_model::ir::Text;
use ukembed_model::{
    Aspect, Contraction, DispatchOp, Evaluation, Mismatch, Size, SizeTest, Test, TypeTest,
};
use ukembed_report::wording;

pub(super) struct Reason {
    clauses: Vec<Clause>,
    /// Whether IREE knows more of some size than a spec can see.
    has_hidden_size: bool,
}

/// It reads "`found`, and the pattern needs `needed`".
struct Clause {
    found: String,
    needed: Vec<String>,
    /// Whether it is a dynamic size, of which IREE would have to know that.
    needs_proof: bool,
}

impl Reason {
    /// `assumed` is the op with all that IREE knows of its sizes.
    pub(super) fn of(evaluation: &Evaluation<'_>, op: &DispatchOp, assumed: &DispatchOp) -> Self {
        let mut reason = Self { clauses: Vec::new(), has_hidden_size: false };
        for mismatch in &evaluation.mismatches {
            reason.add_mismatch(mismatch, op, assumed);
        }
        if evaluation.fails_in(Aspect::Kind) {
            reason.clauses.truncate(1);
            reason.has_hidden_size = false;
        }
        reason
    }

    pub(super) fn clause_count(&self) -> usize {
        self.clauses.len()
    }

    /// About the pattern called `label`.
    pub(super) fn sentence(&self, label: &str) -> String {
        let mut parts = Vec::new();
        for Clause { found, needed, needs_proof } in &self.clauses {
            let subject = if parts.is_empty() { label } else { "it" };
            let proof = if *needs_proof { "IREE to know that it is " } else { "" };
            parts.push(format!("{found}, and {subject} needs {proof}{}", needed.join(" and ")));
        }
        if self.has_hidden_size {
            parts.push("a tuning spec cannot follow a size into an operand's buffer, so no assumption in the model helps there".into());
        }
        parts.join("; ")
    }

    /// Patterns often test one size twice: K on both inputs, or for a divisor and for a bound.
    fn add(&mut self, found: String, needed: String, needs_proof: bool) {
        match self.clauses.iter_mut().find(|it| it.found == found && it.needs_proof == needs_proof)
        {
            Some(other) if other.needed.contains(&needed) => {}
            Some(other) => other.needed.push(needed),
            None => self.clauses.push(Clause { found, needed: vec![needed], needs_proof }),
        }
    }

    fn add_mismatch(
        &mut self,
        Mismatch { test, aspect }: &Mismatch<'_>,
        op: &DispatchOp,
        assumed: &DispatchOp,
    ) {
        let is = format!("the op is `{}`", op.name);
        let has = |count, noun| format!("the op has {}", plural(count, noun));
        let [found, needed] = match test {
            Test::Name(wanted) => [is, format!("`{}`", wanted.name)],
            Test::OperandCount(count) => {
                [format!("{is} with {} operands", op.operands.len()), count.to_string()]
            }
            Test::ResultCount(count) => [has(op.results.len(), "result"), count.to_string()],
            Test::HasOperand(position) => {
                [has(op.operands.len(), "operand"), format!("at least {}", position + 1)]
            }
            Test::Contraction(wanted) => contraction(wanted, *aspect, op),
            Test::Type(wanted) => return self.add_type(wanted, *aspect, op),
            Test::Size(wanted) => return self.add_size(wanted, op, assumed),
            Test::Attribute(it) if it.present => {
                [format!("the op has no `{}`", it.key), "one".into()]
            }
            Test::Attribute(it) => [format!("the op has `{}`", it.key), "an op without it".into()],
            Test::Fill(wanted) => [start(op), format!("a fill with {}", constant(&wanted.text))],
            Test::Impossible(_) | Test::Unmodelled(_) => [is, "what no op has".into()],
        };
        self.add(found, needed, false);
    }

    fn add_type(&mut self, TypeTest { slot, wanted }: &TypeTest, aspect: Aspect, op: &DispatchOp) {
        let name = wording::slot(*slot);
        let Some(value) = op.value(*slot) else {
            return self.add(format!("there is no {name}"), "one".into(), false);
        };
        if aspect != Aspect::Detail {
            return self.add(format!("{name} is {}", value.kind), wanted.to_string(), false);
        }
        for (dim, wanted) in value.sizes_unlike(wanted) {
            let name = wording::dimension(op, *slot, dim);
            let found = match value.sizes[dim] {
                Size::Static(size) => format!("{name} is {size}"),
                _ => format!("{name} is dynamic"),
            };
            self.add(found, wanted.to_string(), false);
        }
    }

    fn add_size(&mut self, test: &SizeTest, op: &DispatchOp, assumed: &DispatchOp) {
        let Some(slot) = test.slot else { return };
        let Some(value) = op.value(slot) else { return };
        let Some(size) = value.size_for(test) else {
            let found = format!("{} is {}", wording::slot(slot), value.kind);
            return self.add(found, "more dimensions".into(), false);
        };
        let dims: Vec<_> = test.dims.iter().map(|dim| *dim as usize).collect();
        // Only a static size is ever one number.
        let is_exact = test.bounds.min.is_some() && test.bounds.min == test.bounds.max;
        let needs_proof = matches!(size, Size::Dynamic(_)) && !test.negated && !is_exact;
        let known = assumed.value(slot).and_then(|value| value.size_for(test));
        if let Some(found) =
            known.and_then(|known| wording::hidden_size(op, slot, &dims, [size, known]))
        {
            self.has_hidden_size = true;
            let to_see = if needs_proof { "to see that it is " } else { "" };
            return self.add(found, format!("{to_see}{}", wording::requirement(test)), false);
        }
        self.add(wording::size(op, slot, &dims, size), wording::requirement(test), needs_proof);
    }
}

/// What was found, and what is needed.
fn contraction(wanted: &Contraction, aspect: Aspect, op: &DispatchOp) -> [String; 2] {
    if aspect == Aspect::Layout {
        let [found, needed] = wording::layouts(wanted.family, &op.maps, &wanted.maps);
        return [format!("the op is {found}"), needed];
    }
    if aspect == Aspect::Elements {
        let operands =
            wanted.elements.iter().filter_map(|(position, _)| op.operands.get(*position));
        let found = join(operands.map(|operand| operand.kind.element()));
        let needed = join(wanted.elements.iter().map(|(_, element)| element));
        return [format!("the element types are ({found})"), format!("({needed})")];
    }
    let found = match op.family {
        Some(family) => format!("the op is {}", wording::family(family)),
        None if op.sums_products => "the op does more than add the products of two operands".into(),
        None => format!("the op is `{}` and sums no products", op.name),
    };
    [found, wording::family(wanted.family).into()]
}

fn start(op: &DispatchOp) -> String {
    match &op.fill {
        Some(text) => format!("the accumulator is filled with {}", constant(text)),
        None => "the accumulator is no `linalg.fill` of a constant".into(),
    }
}

/// Such as `0.0 : f32`, of `0.000000e+00 : f32`.
fn constant(text: &str) -> String {
    let (number, kind) = Text(text).typed();
    match number.0.parse::<f64>() {
        Ok(value) if number.0.contains('.') => format!("{value:?} : {kind}"),
        _ => text.into(),
    }
}
