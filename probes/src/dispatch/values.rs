//! Where the values of a dispatch's function come from.

use std::collections::HashMap;
use ukembed_iree::spelling::{ASSUME_OP, CONSTANT_LOAD_OP, WORKLOAD_OP};
use ukembed_model::ir::{Op, Value};

pub(super) struct Definitions<'o, 'a> {
    ops: HashMap<Value<'a>, &'o Op<'a>>,
}

impl<'o, 'a> Definitions<'o, 'a> {
    pub(super) fn of(function: &'o Op<'a>) -> Self {
        let mut ops = HashMap::new();
        for op in function.walk() {
            ops.extend(op.results.iter().map(|result| (*result, op)));
        }
        Self { ops }
    }

    pub(super) fn op(&self, value: Value<'a>) -> Option<&'o Op<'a>> {
        self.ops.get(&value).copied()
    }

    /// The push constant that holds `value`. Of a value in two, it is the low one, which is first.
    pub(super) fn word(&self, value: Value<'a>) -> Option<usize> {
        let op = self.op(value)?;
        match op.name {
            CONSTANT_LOAD_OP => op.int("ordinal")?.try_into().ok(),
            ASSUME_OP => self.word(*op.operands.get(value.index as usize)?),
            WORKLOAD_OP | "arith.index_castui" | "arith.index_cast" | "arith.extui"
            | "arith.trunci" | "arith.ori" => self.word(*op.operands.first()?),
            _ => None,
        }
    }

    /// An integer, when the push constants are these.
    pub(super) fn number(&self, value: Value<'a>, constants: &[u32]) -> Option<i64> {
        if let Some(word) = self.word(value) {
            return constants.get(word).copied().map(i64::from);
        }
        let op = self.op(value)?;
        match op.name {
            WORKLOAD_OP => self.number(*op.operands.first()?, constants),
            "arith.constant" => op.int("value"),
            _ => None,
        }
    }
}
