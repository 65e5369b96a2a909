//! A dimension, an operand or a result that the op does not have, so that a test of it never passes.

use crate::check::context::Context;
use crate::linked::{PlacedFunction, PlacedPattern};
use ukembed_diagnostics::{Diagnostic, Rule, plural};
use ukembed_model::{Impossible, KernelInfo, LoopBounds, Shaped, SizeTest, Test};

/// A message about one condition, and its help.
type Complaint = (String, String);

pub(super) fn check(placed: &PlacedPattern<'_>, _: &Context<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for (id, test) in placed.pattern.tests() {
        let complaint = match test {
            Test::Size(test) => absent_dimension(placed, test),
            Test::HasOperand(position) => absent_operand(placed, *position),
            Test::Impossible(impossible) => explain(impossible),
            _ => None,
        };
        if let Some((message, help)) = complaint {
            faults.push(placed.error_in(Rule::DimensionRange, id, message).help(help));
        }
    }
    faults.extend(absent_promoted_operands(placed));
    faults.extend(surplus_ranges(placed));
    faults
}

fn absent_dimension(placed: &PlacedPattern<'_>, test: &SizeTest) -> Option<Complaint> {
    let operand = test.slot.and_then(|slot| placed.pattern.operand_like(slot));
    let rank = match operand {
        // The request for such an operand is the fault.
        Some(operand) if placed.pattern.operand_count().is_some_and(|count| operand >= count) => {
            return None;
        }
        Some(operand) => rank(placed, operand),
        None => None,
    };
    let dim =
        test.dims.iter().find(|dim| **dim < 0 || rank.is_some_and(|rank| **dim >= rank as i64))?;
    let name = operand.map_or("this value".into(), |operand| placed.operand_name(operand));
    let help = rank
        .map_or("dimensions count from 0".into(), |rank| format!("it has {rank}, counted from 0"));
    Some((format!("{name} has no dimension {dim}"), help))
}

/// Where the pattern does not fix an operand's rank, its kernel does.
fn rank(placed: &PlacedPattern<'_>, operand: usize) -> Option<usize> {
    let shapes = placed.kernels.iter().filter_map(|it| it.function.parameter_shape(operand));
    let of_kernels = shapes.map(Shaped::rank);
    placed.space.operands.get(&operand).map(Vec::len).or(of_kernels.max())
}

fn absent_operand(placed: &PlacedPattern<'_>, position: usize) -> Option<Complaint> {
    let count = placed.pattern.operand_count().filter(|count| position >= *count)?;
    Some((format!("there is no operand {position}"), format!("the op has {count}, counted from 0")))
}

fn explain(impossible: &Impossible) -> Option<Complaint> {
    let (message, help) = match impossible {
        Impossible::AbsentResult { index, count: 0 } => (
            format!("that op has no result {index}"),
            "an op with no `-> (...)` has no results; list their types",
        ),
        Impossible::AbsentResult { index, .. } => {
            (format!("that op has no result {index}"), "results count from 0")
        }
        Impossible::DimensionOfScalar => {
            ("this tests a dimension of a scalar".into(), "test one of the op's tensors")
        }
        Impossible::LoopCount => (
            "this tests a dimension that the op does not have".into(),
            "dimensions count from 0; `dims_equal` takes one size for each",
        ),
        _ => return None,
    };
    Some((message, help.into()))
}

fn absent_promoted_operands(placed: &PlacedPattern<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    let Some(config) = placed.pattern.config() else { return faults };
    let Some(count) = placed.pattern.operand_count() else { return faults };
    for position in config.promoted.iter().filter(|it| !(0..count as i64).contains(it)) {
        let message = format!("there is no operand {position} to promote");
        let fault = placed.error(Rule::DimensionRange, config.at, message);
        faults.push(fault.help(format!("the op has {count}, counted from 0")));
    }
    faults
}

fn surplus_ranges(placed: &PlacedPattern<'_>) -> Option<Diagnostic> {
    let (at, rows) = placed.pattern.ranges()?;
    let loops = placed.space.loops;
    let row = rows.iter().find(|row| loops > 0 && row.len() > loops)?;
    let message = format!(
        "a row has {}, and the op has {}",
        plural(row.len(), "range"),
        plural(loops, "loop")
    );
    let fault = placed.error(Rule::DimensionRange, at, message);
    Some(fault.help("IREE would ignore the ranges past the last loop"))
}

pub(super) fn check_info(kernel: &PlacedFunction<'_>, info: &KernelInfo) -> Vec<Diagnostic> {
    let loops = info.loop_count();
    let fault = |limit: &LoopBounds| {
        let message = match limit.index {
            Some(index) if (0..loops as i64).contains(&index) => return None,
            Some(index) => {
                format!("`ukernel_info` constrains loop {index}, which the op does not have")
            }
            None => "a constraint in `ukernel_info` has no `index`".into(),
        };
        let fault = kernel.error(Rule::DimensionRange, message);
        Some(fault.help(format!("the op has {loops} loops, counted from 0")))
    };
    info.loop_bounds.iter().filter_map(fault).collect()
}
