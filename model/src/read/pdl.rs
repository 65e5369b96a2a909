//! Reading a `pdl.pattern`.

use super::pdl_values::{Operation, Values};
use super::{attribute, natives};
use crate::annotation::Annotated;
use crate::condition::{
    AttributeTest, Contraction, Impossible, SizeTest, Slot, Test, TypeTest, Unmodelled,
};
use crate::extent::Bounds;
use crate::ir::{Definitions, Loc, Op, Text, Value};
use crate::native::{Meaning, NativeKind};
use crate::op::{Family, OpKind, OpName};
use crate::pattern::{Effect, Form, Pattern};
use crate::types::{AffineMap, Element, Type, TypeKind};
use crate::vocabulary::Vocabulary;
use std::collections::HashMap;

pub(super) fn read(op: &Op<'_>, vocabulary: &Vocabulary) -> Pattern {
    let ops = op.walk();
    let form = Form::Pdl { benefit: op.int("benefit").unwrap_or(0) };
    let mut reader = Reader {
        vocabulary,
        values: Values(Definitions::of(op)),
        matched: op.children().filter_map(Operation::read).collect(),
        root: None,
        slots: HashMap::new(),
        slot_types: Vec::new(),
        understood: Vec::new(),
        pattern: Pattern::new(op.string("sym_name"), op.at, form),
    };
    if let Some(root) = reader.find_root(&ops) {
        reader.read_root(root);
    }
    op.children().for_each(|child| reader.read_result(child));
    reader.read_other_ops();
    ops.iter().for_each(|op| reader.read_statement(op));
    // Which operand a result is shaped like is known only once the natives have been read.
    reader.read_slot_types();
    reader.pattern
}

struct Reader<'v, 'o, 'a> {
    vocabulary: &'v Vocabulary,
    values: Values<'o, 'a>,
    /// The ops that the pattern looks for, as opposed to those that it creates.
    matched: Vec<Operation<'o, 'a>>,
    root: Option<Value<'a>>,
    /// The values that have the type of an operand or a result of the root.
    slots: HashMap<Value<'a>, Slot>,
    /// The `pdl.type` values that the pattern gives those.
    slot_types: Vec<(Slot, Value<'a>)>,
    /// The matched ops whose conditions are in `pattern`.
    understood: Vec<Value<'a>>,
    pattern: Pattern,
}

/// The ops that are matched.
impl<'o, 'a> Reader<'_, 'o, 'a> {
    /// The op that is rewritten most often, so that one stray annotation does not make another op
    /// the root. With no rewrite, the last.
    fn find_root(&self, ops: &[&Op<'a>]) -> Option<Operation<'o, 'a>> {
        let rewrites =
            ops.iter().filter(|op| ["pdl.apply_native_rewrite", "pdl.rewrite"].contains(&op.name));
        let subjects: Vec<_> = rewrites.filter_map(|op| op.operands.first()).collect();
        let votes = |op: &&Operation<'_, 'a>| subjects.iter().filter(|s| ***s == op.handle).count();
        self.matched.iter().max_by_key(votes).copied()
    }

    fn name_of(&self, operation: &Operation<'_, '_>) -> Option<OpName> {
        Some(attribute::op_name(operation.op.string("opName")?, operation.op.at, self.vocabulary))
    }

    fn kind_of(&self, operation: &Operation<'_, '_>) -> Option<OpKind> {
        Some(self.name_of(operation)?.kind)
    }

    fn skip(&mut self, at: Loc, what: &str) {
        let unmodelled = Unmodelled { what: what.into(), may_require_anything: false };
        self.pattern.require(at, Test::Unmodelled(unmodelled));
    }

    fn skip_anything(&mut self, at: Loc, what: &str) {
        let unmodelled = Unmodelled { what: what.into(), may_require_anything: true };
        self.pattern.require(at, Test::Unmodelled(unmodelled));
    }

    fn read_root(&mut self, root: Operation<'o, 'a>) {
        let at = root.op.at;
        self.root = Some(root.handle);
        self.understood.push(root.handle);
        if let Some(name) = self.name_of(&root) {
            self.pattern.require(at, Test::Name(name));
        }
        if !root.attributes.is_empty() {
            self.skip(at, "a condition on the op's attributes");
        }
        match self.values.count(root.operands) {
            Some(_) => self.read_operands(root),
            None if self.values.is_free_range(root.operands) => {}
            None => self.skip(at, "a condition on a range of operands"),
        }
        // PDL takes an op with no result types to have no results, and not any number of them.
        match self.values.count(root.result_types) {
            Some(count) => {
                self.pattern.require(at, Test::ResultCount(count));
                self.slot_types
                    .extend((0..).map(Slot::Result).zip(root.result_types.iter().copied()));
            }
            None if self.values.is_free_range(root.result_types) => {}
            None => self.skip(at, "a condition on a range of results"),
        }
    }

    fn read_operands(&mut self, root: Operation<'o, 'a>) {
        self.pattern.require(root.op.at, Test::OperandCount(root.operands.len()));
        let mut values: Vec<_> =
            root.operands.iter().copied().zip((0..).map(Slot::Operand)).collect();
        // The value that was filled has the accumulator's type.
        if let Some((accumulator, slot)) = values.last().copied() {
            values.extend(self.read_fill(&accumulator).map(|filled| (filled, slot)));
        }
        for (value, slot) in values {
            if self.slots.insert(value, slot).is_some() {
                self.skip_anything(root.op.at, "a demand that two operands be one value");
            }
            self.slot_types.extend(self.values.type_of(&value).map(|kind| (slot, kind)));
        }
    }

    /// Reads a fill by a constant, and returns the value that was filled.
    fn read_fill(&mut self, accumulator: &Value<'a>) -> Option<Value<'a>> {
        let fill = self.values.producer(accumulator)?;
        let ([scalar, filled], []) = (fill.operands, fill.attributes) else { return None };
        let constant = self.values.producer(scalar)?;
        let ([], [value]) = (constant.operands, constant.attributes) else { return None };
        if self.kind_of(&fill) != Some(OpKind::Fill)
            || self.kind_of(&constant) != Some(OpKind::Constant)
            || constant.op.get("attributeValueNames") != Some(Text("[\"value\"]"))
        {
            return None;
        }
        let result_type = constant.result_types.first().and_then(|kind| self.values.constant(kind));
        let test = Test::Fill(attribute::fill(self.values.constant(value)?, result_type));
        self.pattern.require(self.values.definition(value)?.at, test);
        self.understood.extend([fill.handle, constant.handle]);
        Some(*filled)
    }

    /// Reads a `pdl.result`.
    fn read_result(&mut self, op: &Op<'a>) {
        if op.name != "pdl.result" {
            return;
        }
        let owner = op.operands.first().and_then(|handle| self.values.operation(handle));
        let (Some(owner), Some(index), Some(value)) = (owner, op.int("index"), op.results.first())
        else {
            return;
        };
        let stated = self.values.count(owner.result_types);
        let real = self.kind_of(&owner).and_then(OpKind::result_count);
        let count = stated.into_iter().chain(real).min();
        match (usize::try_from(index), count) {
            (Ok(position), Some(count)) if position >= count => {
                self.pattern
                    .require(op.at, Test::Impossible(Impossible::AbsentResult { index, count }));
            }
            (Ok(position), _) if Some(owner.handle) == self.root => {
                self.slots.insert(*value, Slot::Result(position));
            }
            _ => {}
        }
    }

    fn read_other_ops(&mut self) {
        for other in self.matched.clone() {
            if Some(other.handle) != self.root
                && let Some(wrong) = self.wrong_arity(&other)
            {
                self.pattern.require(other.op.at, Test::Impossible(wrong));
            }
            if !self.understood.contains(&other.handle) {
                self.skip(other.op.at, "a condition on another op");
            }
        }
    }

    fn wrong_arity(&self, other: &Operation<'o, 'a>) -> Option<Impossible> {
        let OpName { name: op, kind, .. } = self.name_of(other)?;
        if let Some(stated) = self.values.count(other.operands)
            && let Some(real) = kind.operand_count()
            && stated != real
        {
            return Some(Impossible::OperandCount { op, stated, real });
        }
        // With too few results, it is the request for one that is impossible.
        let (stated, real) = (self.values.count(other.result_types)?, kind.result_count()?);
        (stated > real).then_some(Impossible::ResultCount { op, stated, real })
    }

    fn read_slot_types(&mut self) {
        let mut first_uses: HashMap<Value<'a>, Vec<Slot>> = HashMap::new();
        for (slot, kind) in std::mem::take(&mut self.slot_types) {
            let like = self.pattern.operand_like(slot).map_or(slot, Slot::Operand);
            let earlier = first_uses.entry(kind).or_default();
            if earlier.contains(&like) {
                continue;
            }
            earlier.push(like);
            let at = self.values.definition(&kind).map_or(self.pattern.at, |op| op.at);
            match self.values.constant(&kind) {
                Some(text) => self.require_exact_type(at, slot, Type::read(text)),
                None if earlier.len() > 1 => {
                    self.skip_anything(at, "a demand that two values have one type");
                }
                None => {}
            }
        }
    }

    fn require_exact_type(&mut self, at: Loc, slot: Slot, wanted: Type) {
        let is_dynamic = wanted.shape.as_ref().is_some_and(|shape| shape.dims.contains(&None));
        match wanted.kind {
            TypeKind::Other => self.skip_anything(at, "a condition on an operand's type"),
            TypeKind::EncodedTensor => self.skip(at, "a demand that a tensor have an encoding"),
            TypeKind::Tensor if is_dynamic => self.skip(at, "a demand that a size be dynamic"),
            _ => {}
        }
        self.pattern.require(at, Test::Type(TypeTest { slot, wanted }));
    }
}

/// Natives and rewrites.
impl<'a> Reader<'_, '_, 'a> {
    fn read_statement(&mut self, op: &Op<'a>) {
        if let Some(operation) = Operation::read(op) {
            self.pattern.op_names.extend(self.name_of(&operation));
            if self.matched.iter().all(|matched| matched.handle != operation.handle) {
                self.add_effect(op.at, "the creation of an op", false);
            }
        } else if ["pdl.replace", "pdl.erase"].contains(&op.name) {
            self.add_effect(op.at, op.name, true);
        } else if let Some(call) = natives::call(op, &self.values) {
            let builtin = call.callee(self.vocabulary.natives).filter(|b| call.is_correct_call(b));
            if builtin.and_then(|builtin| self.read_builtin(op, builtin.meaning)).is_none() {
                let what = format!("this use of `{}`", call.name);
                match call.kind {
                    NativeKind::Constraint => self.skip_anything(op.at, &what),
                    NativeKind::Rewrite => self.add_effect(op.at, &what, true),
                }
            }
            self.pattern.natives.push(call);
        }
    }

    fn add_effect(&mut self, at: Loc, what: &str, may_change_root: bool) {
        self.pattern.effects.push(Effect { at, what: what.into(), may_change_root });
    }

    /// Records what a correct call of one of IREE's natives means. `None` when not all can be told.
    fn read_builtin(&mut self, op: &Op<'a>, meaning: Meaning) -> Option<()> {
        let (subject, rest) = op.operands.split_first()?;
        let constants: Vec<_> = rest.iter().map(|value| self.values.constant(value)).collect();
        let on_root = Some(*subject) == self.root;
        let negated = is_negated(op);
        match (meaning, constants.as_slice()) {
            (Meaning::Annotate, [key, value]) => {
                let at = self.values.definition(rest.last()?).map_or(op.at, |op| op.at);
                self.read_annotation(at, subject, (*key)?.string()?, *value);
            }
            (Meaning::HasAttribute, [key]) => {
                let test = AttributeTest { key: (*key)?.string()?, present: !negated, on_root };
                self.pattern.require(op.at, Test::Attribute(test));
                return on_root.then_some(());
            }
            (Meaning::IsContraction, [types, maps])
                if on_root && !negated && self.pattern.contraction().is_none() =>
            {
                let elements = (*types)?.items()?.into_iter().map(|name| Element::new(name.0));
                let elements = elements.enumerate().collect();
                let maps = AffineMap::read_all((*maps)?)?;
                let contraction = Contraction { family: Family::Matmul, elements, maps };
                self.pattern.require(op.at, Test::Contraction(contraction));
            }
            (Meaning::IsCastCompatible, [wanted]) if !negated => {
                let slot = *self.slots.get(subject)?;
                let wanted = Type::read((*wanted)?);
                // IREE casts to a ranked tensor only. Any other type must be the value's own.
                match wanted.kind {
                    TypeKind::Tensor | TypeKind::EncodedTensor => {
                        self.pattern.require(op.at, Test::Type(TypeTest { slot, wanted }));
                    }
                    _ => self.require_exact_type(op.at, slot, wanted),
                }
            }
            (Meaning::SizeIsMultiple, [dims @ .., multiple]) => {
                let bounds = Bounds { multiple: (*multiple)?.int(), ..Bounds::default() };
                return self.read_size_test(op, dims, bounds);
            }
            (Meaning::SizeIsBounded, [dims @ .., min, max]) => {
                let bounds = Bounds { multiple: None, min: (*min)?.int(), max: (*max)?.int() };
                return self.read_size_test(op, dims, bounds);
            }
            _ => return None,
        }
        Some(())
    }

    fn read_annotation(
        &mut self,
        at: Loc,
        subject: &Value<'a>,
        key: String,
        value: Option<Text<'_>>,
    ) {
        let op = match self.values.operation(subject) {
            Some(_) if Some(*subject) == self.root => Annotated::Root,
            Some(_) => Annotated::OtherOp,
            None => Annotated::Unknown,
        };
        self.pattern.annotations.push(attribute::annotation(at, op, key, value, self.vocabulary));
        if op != Annotated::Root || value.is_none() {
            self.add_effect(at, "an annotation that is not a constant on the matched op", false);
        }
    }

    fn read_size_test(
        &mut self,
        op: &Op<'a>,
        dims: &[Option<Text<'_>>],
        bounds: Bounds,
    ) -> Option<()> {
        let subject = op.operands.first()?;
        let negated = is_negated(op);
        if self.is_scalar(subject) {
            // The test fails, so its negation requires nothing.
            if !negated {
                self.pattern.require(op.at, Test::Impossible(Impossible::DimensionOfScalar));
            }
            return Some(());
        }
        let dims = dims.iter().map(|dim| (*dim)?.int()).collect::<Option<_>>()?;
        let slot = self.slots.get(subject).copied();
        self.pattern.require(op.at, Test::Size(SizeTest { slot, dims, bounds, negated }));
        slot.map(|_| ())
    }

    /// Whether the pattern gives `value` a type that has no dimensions, or fills with it.
    fn is_scalar(&self, value: &Value<'a>) -> bool {
        let stated = self.values.type_of(value).and_then(|kind| self.values.constant(&kind));
        let fills_with_it = |op: &Operation<'_, 'a>| {
            let is_fill = Some(op.handle) != self.root && self.kind_of(op) == Some(OpKind::Fill);
            is_fill && op.operands.first() == Some(value)
        };
        stated.is_some_and(|text| Type::read(text).kind == TypeKind::Scalar)
            || self.matched.iter().any(fills_with_it)
    }
}

fn is_negated(op: &Op<'_>) -> bool {
    op.get("isNegated") == Some(Text("true"))
}
