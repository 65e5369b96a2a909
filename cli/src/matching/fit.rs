//! Holding one pattern's conditions against one op, as IREE's matchers do.

use ukembed_iree::configure::{SeenOp, SeenValue, Size};
use ukembed_model::ir::Text;
use ukembed_model::{
    AttributeTest, Bounds, Contraction, Family, Fill, Pattern, SizeTest, Slot, Test, TypeKind,
    TypeTest,
};
use ukembed_report::wording;

/// What a failed condition is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aspect {
    /// A size, a fill or an attribute of an op that is otherwise right.
    Detail,
    Elements,
    /// Indexing maps, or a rank.
    Layout,
    /// What op it is.
    Kind,
}

/// It reads "`found`, and the pattern needs `needed`".
pub(super) struct Failure {
    aspect: Aspect,
    found: String,
    needed: Vec<String>,
    /// Whether it is a dynamic size, of which IREE would have to know that.
    needs_proof: bool,
}

impl Failure {
    fn new(aspect: Aspect, found: impl Into<String>, needed: impl Into<String>) -> Self {
        Self { aspect, found: found.into(), needed: vec![needed.into()], needs_proof: false }
    }

    fn clause(&self, subject: &str) -> String {
        let proof = if self.needs_proof { "IREE to know that it is " } else { "" };
        format!("{}, and {subject} needs {proof}{}", self.found, self.needed.join(" and "))
    }
}

pub(super) struct Fit {
    pub failures: Vec<Failure>,
    /// The first condition that could not be judged, in words.
    pub unknown: Option<String>,
}

impl Fit {
    /// `keys` are those of the op's attributes.
    pub(super) fn of(pattern: &Pattern, op: &SeenOp, keys: &[&str]) -> Self {
        let mut judge = Judge { op, keys, fit: Self { failures: Vec::new(), unknown: None } };
        // Each round's conditions mean nothing for an op that fails the round before.
        for (_, test) in pattern.tests() {
            judge.kind(test);
        }
        if !judge.fit.failures.is_empty() {
            // That an op is no contraction says more than its name or its number of operands.
            let family = pattern.family().and_then(|family| family_failure(family, op));
            judge.fit.failures.splice(..0, family);
            judge.fit.failures.truncate(1);
            return judge.fit;
        }
        for (_, test) in pattern.tests() {
            judge.form(test);
        }
        if !judge.fit.fails_in(Aspect::Layout) {
            for (_, test) in pattern.tests() {
                judge.detail(test);
            }
        }
        judge.fit
    }

    pub(super) fn holds(&self) -> bool {
        self.failures.is_empty() && self.unknown.is_none()
    }

    pub(super) fn fails_in(&self, aspect: Aspect) -> bool {
        self.failures.iter().any(|failure| failure.aspect == aspect)
    }

    /// Its failures as a sentence about the pattern called `label`.
    pub(super) fn reason(&self, label: &str) -> String {
        let clause = |(position, failure): (usize, &Failure)| {
            failure.clause(if position == 0 { label } else { "it" })
        };
        self.failures.iter().enumerate().map(clause).collect::<Vec<_>>().join("; ")
    }
}

struct Judge<'j> {
    op: &'j SeenOp,
    keys: &'j [&'j str],
    fit: Fit,
}

impl<'j> Judge<'j> {
    fn fail(&mut self, aspect: Aspect, found: impl Into<String>, needed: impl Into<String>) {
        self.add(Failure::new(aspect, found, needed));
    }

    /// Patterns often test one size twice: K on both inputs, or for a divisor and for a bound.
    fn add(&mut self, failure: Failure) {
        let is_alike = |other: &&mut Failure| {
            other.found == failure.found && other.needs_proof == failure.needs_proof
        };
        match self.fit.failures.iter_mut().find(is_alike) {
            Some(other) if other.needed.contains(&failure.needed[0]) => {}
            Some(other) => other.needed.extend(failure.needed),
            None => self.fit.failures.push(failure),
        }
    }

    fn cannot_judge(&mut self, what: &str) {
        self.fit.unknown.get_or_insert_with(|| what.into());
    }

    fn value(&self, slot: Slot) -> Option<&'j SeenValue> {
        match slot {
            Slot::Operand(position) => self.op.operands.get(position),
            Slot::Result(position) => self.op.results.get(position),
        }
    }

    fn kind(&mut self, test: &Test) {
        let (op, operands) = (self.op, self.op.operands.len());
        let has = |count, noun| format!("the op has {}", ukembed_diagnostics::plural(count, noun));
        match test {
            Test::Name(wanted) if wanted.name != op.name => {
                self.fail(
                    Aspect::Kind,
                    format!("the op is `{}`", op.name),
                    format!("`{}`", wanted.name),
                );
            }
            Test::OperandCount(count) if *count != operands => {
                let found = format!("the op is `{}` with {operands} operands", op.name);
                self.fail(Aspect::Kind, found, count.to_string());
            }
            Test::ResultCount(count) if *count != op.results.len() => {
                self.fail(Aspect::Kind, has(op.results.len(), "result"), count.to_string());
            }
            Test::HasOperand(position) if *position >= operands => {
                self.fail(
                    Aspect::Kind,
                    has(operands, "operand"),
                    format!("at least {}", position + 1),
                );
            }
            Test::Contraction(wanted) if is_scaled(wanted) && op.sums_products => {
                self.cannot_judge("the body of a scaled contraction");
            }
            Test::Contraction(wanted) => {
                self.fit.failures.extend(family_failure(wanted.family, op))
            }
            Test::Impossible(_) => {
                self.fail(Aspect::Kind, format!("the op is `{}`", op.name), "what no op has")
            }
            _ => {}
        }
    }

    fn form(&mut self, test: &Test) {
        match test {
            Test::Contraction(wanted) => {
                self.elements(wanted);
                self.maps(wanted);
            }
            Test::Type(test) => self.type_form(test),
            _ => {}
        }
    }

    fn detail(&mut self, test: &Test) {
        match test {
            Test::Type(test) => self.type_sizes(test),
            Test::Size(test) => self.size(test),
            Test::Attribute(test) => self.attribute(test),
            Test::Fill(wanted) => self.fill(wanted),
            Test::Unmodelled(condition) => self.cannot_judge(&condition.what),
            _ => {}
        }
    }

    fn elements(&mut self, wanted: &Contraction) {
        let real =
            |(position, _): &(usize, _)| Some(self.op.operands.get(*position)?.kind.element());
        let found: Vec<_> = wanted.elements.iter().filter_map(real).collect();
        let needed: Vec<_> = wanted.elements.iter().map(|(_, element)| element.clone()).collect();
        if found != needed {
            let found = format!("the element types are ({})", ukembed_diagnostics::join(found));
            self.fail(Aspect::Elements, found, format!("({})", ukembed_diagnostics::join(needed)));
        }
    }

    fn maps(&mut self, wanted: &Contraction) {
        if wanted.maps.is_empty() || wanted.maps == self.op.maps {
            return;
        }
        if self.op.maps.is_empty() {
            return self.cannot_judge(&format!("the indexing maps of `{}`", self.op.name));
        }
        let [found, needed] = wording::layouts(wanted.family, &self.op.maps, &wanted.maps);
        self.fail(Aspect::Layout, format!("the op is {found}"), needed);
    }

    /// All of a type but its sizes.
    fn type_form(&mut self, TypeTest { slot, wanted }: &TypeTest) {
        let Some(value) = self.value(*slot) else {
            return self.fail(
                Aspect::Layout,
                format!("there is no {}", wording::slot(*slot)),
                "one",
            );
        };
        let is_ranked = matches!(wanted.kind, TypeKind::Tensor | TypeKind::EncodedTensor);
        let aspect = match (&value.kind.shape, &wanted.shape) {
            (Some(real), Some(shape)) if is_ranked && value.kind.is_tensor() => {
                if real.rank() != shape.rank() {
                    Aspect::Layout
                } else if real.element != shape.element {
                    Aspect::Elements
                } else {
                    return;
                }
            }
            _ if value.kind == *wanted => return,
            _ => Aspect::Elements,
        };
        if !self.fit.fails_in(aspect) {
            let found = format!("{} is {}", wording::slot(*slot), value.kind);
            self.fail(aspect, found, wanted.to_string());
        }
    }

    /// A dynamic size never has a static one's type, whatever is known of it.
    fn type_sizes(&mut self, TypeTest { slot, wanted }: &TypeTest) {
        let (Some(value), Some(shape)) = (self.value(*slot), &wanted.shape) else { return };
        for (dim, (real, wanted)) in value.sizes.iter().zip(&shape.dims).enumerate() {
            if let Some(wanted) = wanted.filter(|wanted| *real != Size::Static(*wanted)) {
                let name = wording::dimension(self.op, *slot, dim);
                let found = match real {
                    Size::Static(size) => format!("{name} is {size}"),
                    _ => format!("{name} is dynamic"),
                };
                self.fail(Aspect::Detail, found, wanted.to_string());
            }
        }
    }

    fn size(&mut self, test: &SizeTest) {
        let Some((slot, value)) = test.slot.and_then(|slot| Some((slot, self.value(slot)?))) else {
            return self.cannot_judge("a size of another op");
        };
        let in_range =
            |dim: &i64| usize::try_from(*dim).ok().filter(|dim| *dim < value.sizes.len());
        let Some(dims) = test.dims.iter().map(in_range).collect::<Option<Vec<_>>>() else {
            if !test.negated {
                let found = format!("{} is {}", wording::slot(slot), value.kind);
                self.fail(Aspect::Layout, found, "more dimensions");
            }
            return;
        };
        let size =
            dims.iter().map(|dim| value.sizes[*dim]).reduce(product).unwrap_or(Size::Untraced);
        let is_proven = match size {
            Size::Static(size) => test.bounds.admits(size),
            Size::Dynamic(known) => proves(known, test.bounds),
            Size::Untraced => {
                return self.cannot_judge("how IREE derives a dynamic size of this op");
            }
        };
        if is_proven == test.negated {
            let found = wording::size(self.op, slot, &dims, size);
            // Only a static size is ever one number.
            let is_exact = test.bounds.min.is_some() && test.bounds.min == test.bounds.max;
            let needs_proof = matches!(size, Size::Dynamic(_)) && !test.negated && !is_exact;
            self.add(Failure {
                needs_proof,
                ..Failure::new(Aspect::Detail, found, wording::requirement(test))
            });
        }
    }

    fn attribute(&mut self, AttributeTest { key, present, on_root }: &AttributeTest) {
        if !on_root {
            self.cannot_judge("an attribute of another op");
        } else if *present && !self.keys.contains(&key.as_str()) {
            self.fail(Aspect::Detail, format!("the op has no `{key}`"), "one");
        } else if !present && self.keys.contains(&key.as_str()) {
            self.fail(Aspect::Detail, format!("the op has `{key}`"), "an op without it");
        }
    }

    fn fill(&mut self, wanted: &Fill) {
        let found = match &self.op.fill {
            Some(text) if *text == wanted.text => return,
            Some(text) => format!("the accumulator is filled with {}", constant(text)),
            None => "the accumulator is no `linalg.fill` of a constant".into(),
        };
        self.fail(Aspect::Detail, found, format!("a fill with {}", constant(&wanted.text)));
    }
}

fn is_scaled(wanted: &Contraction) -> bool {
    wanted.family == Family::Matmul && wanted.elements.len() > 3
}

fn family_failure(wanted: Family, op: &SeenOp) -> Option<Failure> {
    let needed = wording::family(wanted);
    let found = match op.family {
        Some(family) if family == wanted => return None,
        Some(family) => format!("the op is {}", wording::family(family)),
        None if op.sums_products => "the op does more than add the products of two operands".into(),
        None => format!("the op is `{}` and sums no products", op.name),
    };
    Some(Failure::new(Aspect::Kind, found, needed))
}

/// Such as `0.0 : f32`, of `0.000000e+00 : f32`.
fn constant(text: &str) -> String {
    let (number, kind) = Text(text).typed();
    match number.0.parse::<f64>() {
        Ok(value) if number.0.contains('.') => format!("{value:?} : {kind}"),
        _ => text.into(),
    }
}

/// IREE multiplies the bounds of two sizes, and keeps no divisor.
fn product(a: Size, b: Size) -> Size {
    let limits = |size| match size {
        Size::Static(size) => Some(Bounds::exactly(size)),
        Size::Dynamic(bounds) => Some(bounds),
        Size::Untraced => None,
    };
    if let (Size::Static(a), Size::Static(b)) = (a, b) {
        return Size::Static(a.saturating_mul(b));
    }
    let (Some(a), Some(b)) = (limits(a), limits(b)) else { return Size::Untraced };
    let times = |a: Option<i64>, b: Option<i64>| Some(a?.saturating_mul(b?));
    Size::Dynamic(Bounds { multiple: None, min: times(a.min, b.min), max: times(a.max, b.max) })
}

/// Whether every size within `known` is within `wanted`.
fn proves(known: Bounds, wanted: Bounds) -> bool {
    wanted
        .multiple
        .is_none_or(|divisor| known.multiple.unwrap_or(1).checked_rem(divisor) == Some(0))
        && wanted.min.is_none_or(|least| known.min.is_some_and(|min| min >= least))
        && wanted.max.is_none_or(|most| known.max.is_some_and(|max| max <= most))
}
