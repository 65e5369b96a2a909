//! A pattern's conditions, as the body of a matcher of `%op`.

use super::types::{NUMBER, OP, VALUE};
use crate::probe::ops::list;
use crate::spelling::GONE_BEFORE_A_SPEC;
use std::collections::BTreeSet;
use ukembed_model::ir::quote;
use ukembed_model::{Contraction, Fill, OpKind, OpName, Pattern, SizeTest, Slot, Test, TypeTest};

/// The error says which condition has no exact translation.
pub(super) fn body(pattern: &Pattern) -> Result<String, String> {
    let mut matcher = Matcher { pattern, lines: Vec::new(), slots: BTreeSet::new() };
    matcher.lines.push(format!("transform.iree.match.has_no_lowering_config %op : {OP}"));
    // Most ops fail at these, which also settle which operands and results there are.
    let is_about_op = |test: &&Test| !matches!(test, Test::Type(_) | Test::Size(_) | Test::Fill(_));
    let (first, rest): (Vec<_>, Vec<_>) =
        pattern.tests().map(|(_, test)| test).partition(is_about_op);
    for test in first.into_iter().chain(rest) {
        matcher.add(test)?;
    }
    matcher.lines.push(format!("transform.yield %op : {OP}"));
    Ok(matcher.lines.join("\n"))
}

struct Matcher<'a> {
    pattern: &'a Pattern,
    lines: Vec<String>,
    /// Those that have a handle.
    slots: BTreeSet<Slot>,
}

impl Matcher<'_> {
    fn add(&mut self, test: &Test) -> Result<(), String> {
        // A contraction has two inputs, an accumulator and one result.
        let is_contraction = self.pattern.contraction().is_some();
        let line = match test {
            Test::Name(op) => name(op)?,
            Test::OperandCount(3) | Test::ResultCount(1) if is_contraction => return Ok(()),
            Test::OperandCount(count) => count_of("operand", *count),
            Test::ResultCount(count) => count_of("result", *count),
            Test::HasOperand(position) => {
                self.handle(Slot::Operand(*position));
                return Ok(());
            }
            Test::Contraction(wanted) => contraction(wanted)?,
            Test::Type(TypeTest { slot, wanted }) => {
                let value = self.handle(*slot);
                format!("transform.iree.match.cast_compatible_type {value} = {wanted} : {VALUE}")
            }
            Test::Size(test) => self.size(test)?,
            // A spec visits each op once, so a guard needs no translation. Any other such test has none.
            Test::Attribute(test) if !test.present && self.pattern.sets(&test.key) => return Ok(()),
            Test::Attribute(test) => {
                return Err(format!("a tuning spec cannot test for the attribute `{}`", test.key));
            }
            Test::Fill(wanted) => fill(wanted, self.pattern.operand_count().unwrap_or(1) - 1),
            Test::Impossible(_) => return Err("it matches no op".into()),
            Test::Unmodelled(part) => {
                return Err(format!("a tuning spec has nothing for {}", part.what));
            }
        };
        self.lines.push(line);
        Ok(())
    }

    /// The name of a handle to `slot`, which is defined at its first use.
    fn handle(&mut self, slot: Slot) -> String {
        let (noun, position) = match slot {
            Slot::Operand(position) => ("operand", position),
            Slot::Result(position) => ("result", position),
        };
        let name = format!("%{noun}{position}");
        if self.slots.insert(slot) {
            self.lines
                .push(format!("{name} = transform.get_{noun} %op[{position}] : ({OP}) -> {VALUE}"));
        }
        name
    }

    fn size(&mut self, test: &SizeTest) -> Result<String, String> {
        if test.negated {
            return Err("a tuning spec cannot negate a test of a size".into());
        }
        let (Some(slot), [dim]) = (test.slot, &test.dims[..]) else {
            return Err("a tuning spec cannot bound a product of sizes".into());
        };
        let value = self.handle(slot);
        let limit = |key: &str, size: Option<i64>| {
            size.map_or("none".into(), |size| format!("{key} = {size}"))
        };
        let (min, max) = (limit("umin", test.bounds.min), limit("umax", test.bounds.max));
        Ok(match test.bounds.multiple {
            Some(multiple) => format!(
                "transform.iree.match.dim_is_multiple_of {value}[{dim}], {multiple} : {VALUE}"
            ),
            None => {
                format!("transform.iree.match.dim_bounds {value}[{dim}], {min}, {max} : {VALUE}")
            }
        })
    }
}

fn name(op: &OpName) -> Result<String, String> {
    if op.kind == OpKind::DataTiled {
        return Err(
            "it is data-tiled, and IREE takes layouts only from the kernels that it was built with"
                .into(),
        );
    }
    if GONE_BEFORE_A_SPEC.contains(&op.name.as_str()) {
        return Err(format!(
            "IREE has turned each `{}` into another op before it runs a tuning spec",
            op.name
        ));
    }
    Ok(format!("transform.match.operation_name %op [{}] : {OP}", quote(&op.name)))
}

fn count_of(noun: &str, count: usize) -> String {
    format!(
        "%{noun}s = transform.get_{noun} %op[all] : ({OP}) -> {VALUE}
%{noun}_count = transform.num_associations %{noun}s : ({VALUE}) -> {NUMBER}
%{noun}s_wanted = transform.param.constant {count} : i64 -> {NUMBER}
transform.match.param.cmpi eq %{noun}_count, %{noun}s_wanted : {NUMBER}"
    )
}

fn contraction(wanted: &Contraction) -> Result<String, String> {
    let [(_, lhs), (_, rhs), (_, output)] = &wanted.elements[..] else {
        return Err("a tuning spec cannot match a scaled contraction".into());
    };
    Ok(format!(
        "%sizes:4 = transform.iree.match.contraction %op, lhs_type = {lhs}, rhs_type = {rhs}, output_type = {output},
    indexing_maps = [{}] : {OP} -> {NUMBER}",
        list(&wanted.maps)
    ))
}

fn fill(wanted: &Fill, accumulator: usize) -> String {
    format!(
        "%fill = transform.get_producer_of_operand %op[{accumulator}] : ({OP}) -> {OP}
transform.match.operation_name %fill [\"linalg.fill\"] : {OP}
%start = transform.get_producer_of_operand %fill[0] : ({OP}) -> {OP}
%matched:2 = transform.iree.match.cast_compatible_dag_from_root %start {{
  %value = arith.constant {}
}} : ({OP}) -> ({VALUE}, {VALUE})",
        wanted.text
    )
}
