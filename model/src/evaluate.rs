//! Holding one pattern's conditions against one op, as IREE's matchers do.

use crate::condition::{Contraction, SizeTest, Test, TypeTest};
use crate::dispatch_op::{DispatchOp, Size};
use crate::op::Family;
use crate::pattern::Pattern;
use crate::types::TypeKind;

/// What about an op a condition fails at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// What op it is.
    Kind,
    /// Indexing maps, or a rank.
    Layout,
    Elements,
    /// A size, a fill or an attribute of an op that is otherwise right.
    Detail,
}

pub struct Mismatch<'p> {
    pub test: &'p Test,
    pub aspect: Aspect,
}

/// Whether a pattern takes an op, and why not.
#[derive(Default)]
pub struct Evaluation<'p> {
    pub mismatches: Vec<Mismatch<'p>>,
    /// The first condition that could not be judged, in words.
    pub unknown: Option<String>,
}

/// `keys` are those of the attributes that the op has when the pattern is tried.
pub fn evaluate<'p>(pattern: &'p Pattern, op: &DispatchOp, keys: &[&str]) -> Evaluation<'p> {
    let mut result = Evaluation::default();
    // Each round's conditions mean nothing for an op that fails the round before.
    for (_, test) in pattern.tests() {
        result.check_kind(test, op);
    }
    if result.fails_in(Aspect::Kind) {
        // That an op is no contraction says more than its name or its number of operands.
        if let Some((id, wanted)) = pattern.contraction()
            && op.family != Some(wanted.family)
        {
            result.mismatches.clear();
            result.fail(&pattern.conditions[id.0].test, Aspect::Kind);
        }
        return result;
    }
    for (_, test) in pattern.tests() {
        match test {
            Test::Contraction(wanted) => result.check_contraction(test, wanted, op),
            Test::Type(wanted) => result.check_type(test, wanted, op),
            _ => {}
        }
    }
    if !result.fails_in(Aspect::Layout) {
        for (_, test) in pattern.tests() {
            result.check_detail(test, op, keys);
        }
    }
    result
}

impl<'p> Evaluation<'p> {
    pub fn holds(&self) -> bool {
        self.mismatches.is_empty() && self.unknown.is_none()
    }

    pub fn fails_in(&self, aspect: Aspect) -> bool {
        self.mismatches.iter().any(|mismatch| mismatch.aspect == aspect)
    }

    fn fail(&mut self, test: &'p Test, aspect: Aspect) {
        self.mismatches.push(Mismatch { test, aspect });
    }

    fn cannot_judge(&mut self, what: &str) {
        self.unknown.get_or_insert(what.into());
    }

    fn check_kind(&mut self, test: &'p Test, op: &DispatchOp) {
        let holds = match test {
            Test::Name(wanted) => wanted.name == op.name,
            Test::OperandCount(count) => *count == op.operands.len(),
            Test::ResultCount(count) => *count == op.results.len(),
            Test::HasOperand(position) => *position < op.operands.len(),
            Test::Contraction(wanted) if is_scaled(wanted) && op.sums_products => {
                return self.cannot_judge("the body of a scaled contraction");
            }
            Test::Contraction(wanted) => op.family == Some(wanted.family),
            Test::Impossible(_) => false,
            _ => true,
        };
        if !holds {
            self.fail(test, Aspect::Kind);
        }
    }

    fn check_contraction(&mut self, test: &'p Test, wanted: &Contraction, op: &DispatchOp) {
        let element = |position: usize| Some(op.operands.get(position)?.kind.element());
        if wanted.elements.iter().any(|(position, it)| element(*position).as_ref() != Some(it)) {
            self.fail(test, Aspect::Elements);
        }
        if wanted.maps.is_empty() || wanted.maps == op.maps {
            return;
        }
        if op.maps.is_empty() {
            return self.cannot_judge(&format!("the indexing maps of `{}`", op.name));
        }
        self.fail(test, Aspect::Layout);
    }

    /// All of a type but its sizes.
    fn check_type(&mut self, test: &'p Test, type_test: &TypeTest, op: &DispatchOp) {
        let TypeTest { slot, wanted } = type_test;
        let Some(value) = op.value(*slot) else { return self.fail(test, Aspect::Layout) };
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
        // It would repeat what a contraction's test has found.
        if !self.fails_in(aspect) {
            self.fail(test, aspect);
        }
    }

    fn check_detail(&mut self, test: &'p Test, op: &DispatchOp, keys: &[&str]) {
        let holds = match test {
            Test::Type(TypeTest { slot, wanted }) => {
                op.value(*slot).is_none_or(|value| value.sizes_unlike(wanted).is_empty())
            }
            Test::Size(wanted) => return self.check_size(test, wanted, op),
            Test::Attribute(wanted) if wanted.on_root => {
                keys.contains(&wanted.key.as_str()) == wanted.present
            }
            Test::Attribute(_) => return self.cannot_judge("an attribute of another op"),
            Test::Fill(wanted) => op.fill.as_ref() == Some(&wanted.text),
            Test::Unmodelled(condition) => return self.cannot_judge(&condition.what),
            _ => true,
        };
        if !holds {
            self.fail(test, Aspect::Detail);
        }
    }

    fn check_size(&mut self, test: &'p Test, wanted: &SizeTest, op: &DispatchOp) {
        let Some(value) = wanted.slot.and_then(|slot| op.value(slot)) else {
            return self.cannot_judge("a size of another op");
        };
        let (is_proven, aspect) = match value.size_for(wanted) {
            None => (false, Aspect::Layout),
            Some(Size::Static(size)) => (wanted.bounds.admits(size), Aspect::Detail),
            Some(Size::Dynamic(known)) => (known.implies(&wanted.bounds), Aspect::Detail),
            Some(Size::Untraced) => {
                return self.cannot_judge("how IREE derives a dynamic size of this op");
            }
        };
        if is_proven == wanted.negated {
            self.fail(test, aspect);
        }
    }
}

fn is_scaled(wanted: &Contraction) -> bool {
    wanted.family == Family::Matmul && wanted.elements.len() > 3
}
