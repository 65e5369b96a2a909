//! The values of one `pdl.pattern`, and the ops that define them.

use crate::ir::{Definitions, Op, Text, Value};

pub(super) struct Values<'o, 'a>(pub Definitions<'o, 'a>);

/// A `pdl.operation`, with its operands in their groups.
#[derive(Clone, Copy)]
pub(super) struct Operation<'o, 'a> {
    pub op: &'o Op<'a>,
    /// The value that stands for it.
    pub handle: Value<'a>,
    pub operands: &'o [Value<'a>],
    pub attributes: &'o [Value<'a>],
    pub result_types: &'o [Value<'a>],
}

impl<'o, 'a> Operation<'o, 'a> {
    pub(super) fn read(op: &'o Op<'a>) -> Option<Self> {
        if op.name != "pdl.operation" {
            return None;
        }
        let [operands, attributes, result_types] = op.segments()[..] else { return None };
        Some(Self { op, handle: *op.results.first()?, operands, attributes, result_types })
    }
}

impl<'o, 'a> Values<'o, 'a> {
    pub(super) fn definition(&self, value: &Value<'a>) -> Option<&'o Op<'a>> {
        self.0.get(value)
    }

    pub(super) fn defined_by(&self, value: &Value<'a>, name: &str) -> Option<&'o Op<'a>> {
        self.definition(value).filter(|op| op.name == name)
    }

    pub(super) fn operation(&self, handle: &Value<'a>) -> Option<Operation<'o, 'a>> {
        Operation::read(self.definition(handle)?)
    }

    /// The text of a constant attribute or type.
    pub(super) fn constant(&self, value: &Value<'a>) -> Option<Text<'a>> {
        let op = self.definition(value)?;
        op.get("value").or(op.get("constantType"))
    }

    /// The op of which `value` is a result.
    pub(super) fn producer(&self, value: &Value<'a>) -> Option<Operation<'o, 'a>> {
        let result =
            self.defined_by(value, "pdl.result").or(self.defined_by(value, "pdl.results"))?;
        self.operation(result.operands.first()?)
    }

    /// The `pdl.type` that the pattern gives a value.
    pub(super) fn type_of(&self, value: &Value<'a>) -> Option<Value<'a>> {
        if let Some(operand) = self.defined_by(value, "pdl.operand") {
            return operand.operands.first().copied();
        }
        let index = usize::try_from(self.defined_by(value, "pdl.result")?.int("index")?).ok()?;
        let types = self.producer(value)?.result_types;
        self.count(types).and(types.get(index).copied())
    }

    /// How many things a list stands for. `None` if a range is among them.
    pub(super) fn count(&self, list: &[Value<'a>]) -> Option<usize> {
        let is_range = |value| {
            let types = self.definition(value).map(Op::result_types).unwrap_or_default();
            types.first().is_some_and(|kind| kind.head() == "!pdl.range")
        };
        (!list.iter().any(is_range)).then_some(list.len())
    }

    /// Whether a list is one range, of which nothing is required.
    pub(super) fn is_free_range(&self, list: &[Value<'a>]) -> bool {
        let [range] = list else { return false };
        let op = self.defined_by(range, "pdl.operands").or(self.defined_by(range, "pdl.types"));
        op.is_some_and(|op| op.operands.is_empty() && op.get("constantTypes").is_none())
    }
}
