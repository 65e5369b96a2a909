//! Bounds and divisors that no size meets together.

use crate::check::context::Context;
use crate::linked::{PlacedFunction, PlacedPattern};
use ukembed_diagnostics::{Diagnostic, Rule};
use ukembed_model::{ConditionId, Extent, Impossible, KernelInfo, SizeTest, Test};

const NEVER: &str = "the pattern can never match; widen or drop a condition";

pub(super) fn check(placed: &PlacedPattern<'_>, _: &Context<'_>) -> Vec<Diagnostic> {
    [
        dimensions(placed),
        tests_outside_the_space(placed),
        negations(placed),
        loop_sizes(placed),
        ranges(placed),
    ]
    .concat()
}

fn dimensions(placed: &PlacedPattern<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    let mut reported = Vec::new();
    for (index, extent) in placed.space.extents.iter().enumerate() {
        // Two types that disagree on several sizes are one fault.
        if extent.is_empty() && !reported.contains(&&extent.sources) {
            reported.push(&extent.sources);
            faults.push(fault(placed, &extent_name(placed, index), extent));
        }
    }
    faults
}

/// The tests that no extent holds: those of products, and of operands of unknown rank.
fn tests_outside_the_space(placed: &PlacedPattern<'_>) -> Vec<Diagnostic> {
    let mut subjects: Vec<(&SizeTest, Extent)> = Vec::new();
    for (id, test) in placed.pattern.size_tests().filter(|(_, test)| !test.negated) {
        if test.is_plain() && placed.space.extents_of(id).is_some() {
            continue;
        }
        // Tests of values that are no part of the root may each be of another.
        let is_alike = |other: &SizeTest| {
            test.slot.is_some() && other.slot == test.slot && other.dims == test.dims
        };
        let own = Extent::of(test.bounds, id);
        match subjects.iter_mut().find(|(other, _)| is_alike(other)) {
            Some((_, extent)) => *extent = extent.meet(&own),
            None => {
                subjects.push((test, bounds_of_product(placed, id).unwrap_or_default().meet(&own)))
            }
        }
    }
    let empty = subjects.iter().filter(|(_, extent)| extent.is_empty());
    empty.map(|(test, extent)| fault(placed, &test_name(placed, test), extent)).collect()
}

/// What a product's factors allow it to be.
fn bounds_of_product(placed: &PlacedPattern<'_>, test: ConditionId) -> Option<Extent> {
    let mut product = Extent { max: Some(1), ..Extent::default() };
    for factor in placed.space.extents_of(test)?.iter().map(|index| &placed.space.extents[*index]) {
        product.min = product.min.saturating_mul(factor.smallest()?);
        product.max = product.max.zip(factor.largest()).map(|(a, b)| a.saturating_mul(b));
        product.sources.extend(&factor.sources);
    }
    Some(product)
}

fn negations(placed: &PlacedPattern<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for (id, test) in placed.pattern.size_tests().filter(|(_, test)| test.negated) {
        let admitted = match placed.space.extents_of(id) {
            Some([index]) => Some(placed.space.extents[*index].clone()),
            _ => bounds_of_product(placed, id),
        };
        let is_excluded = |all: Extent| !all.is_empty() && all.is_within(&test.bounds.into());
        if test.bounds.impossible_divisor().is_none() && admitted.is_some_and(is_excluded) {
            let message = "this negated test excludes every size that the others admit";
            faults.push(placed.error_in(Rule::EmptyBounds, id, message).help("drop or widen it"));
        }
    }
    faults
}

fn loop_sizes(placed: &PlacedPattern<'_>) -> Vec<Diagnostic> {
    let fault = |(id, test): (ConditionId, &Test)| {
        let Test::Impossible(Impossible::LoopSize(size)) = test else { return None };
        let fault = placed.error_in(Rule::EmptyBounds, id, format!("no loop has a size of {size}"));
        Some(fault.help(NEVER))
    };
    placed.pattern.tests().filter_map(fault).collect()
}

fn ranges(placed: &PlacedPattern<'_>) -> Vec<Diagnostic> {
    let Some((at, rows)) = placed.pattern.ranges() else { return Vec::new() };
    let mut faults = Vec::new();
    for row in rows {
        for (index, extent) in row.iter().map(|bounds| Extent::from(*bounds)).enumerate() {
            if extent.is_empty() {
                let fault =
                    placed.error(Rule::EmptyBounds, at, message(&format!("loop {index}"), &extent));
                faults.push(fault.help("correct or drop that row"));
            }
        }
    }
    faults
}

pub(super) fn check_info(kernel: &PlacedFunction<'_>, info: &KernelInfo) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for index in 0..info.loop_count() as i64 {
        let limits = info.loop_bounds.iter().filter(|limit| limit.index == Some(index));
        let extent = limits.fold(Extent::default(), |all, limit| all.meet(&limit.bounds.into()));
        if extent.is_empty() {
            let fault = kernel.error(Rule::EmptyBounds, message(&format!("loop {index}"), &extent));
            faults.push(fault.help("correct the constraints in `ukernel_info`"));
        }
    }
    faults
}

/// What a test is of, in words.
fn test_name(placed: &PlacedPattern<'_>, test: &SizeTest) -> String {
    let operand = test.slot.and_then(|slot| placed.pattern.operand_like(slot));
    let value = operand.map_or("this value".into(), |operand| placed.operand_name(operand));
    match test.dims[..] {
        [a, b] => format!("the product of dimensions {a} and {b} of {value}"),
        _ => format!("dimension {} of {value}", ukembed_diagnostics::join(&test.dims)),
    }
}

/// An extent in words: as the last test of it has it, or else by the first operand that has it.
fn extent_name(placed: &PlacedPattern<'_>, index: usize) -> String {
    let sources = &placed.space.extents[index].sources;
    if let Some((_, test)) =
        placed.pattern.size_tests().filter(|(id, _)| sources.contains(id)).last()
    {
        return test_name(placed, test);
    }
    for (operand, extents) in &placed.space.operands {
        if let Some(dim) = extents.iter().position(|extent| *extent == index) {
            return format!("dimension {dim} of {}", placed.operand_name(*operand));
        }
    }
    format!("loop {index}")
}

/// Says that `name` can have no size.
fn message(name: &str, extent: &Extent) -> String {
    let multiple = match extent.multiple {
        ..=1 => String::new(),
        multiple => format!("a multiple of {multiple}, "),
    };
    let (min, max) = (extent.min, extent.max.unwrap_or(i64::MAX));
    format!("no size of {name} is {multiple}at least {min} and at most {max}")
}

/// It points at the last condition that narrowed `extent`, and shows the others.
fn fault(placed: &PlacedPattern<'_>, name: &str, extent: &Extent) -> Diagnostic {
    let pattern = placed.pattern;
    let is_pair_of_limits = |(id, test): (ConditionId, &SizeTest)| {
        test.bounds.multiple.is_none() && extent.sources.contains(&id)
    };
    let help = if pattern.is_pdl() && pattern.size_tests().any(is_pair_of_limits) {
        "the lower bound comes first, and `{}` is no bound"
    } else {
        NEVER
    };
    let mut sources = extent.sources.iter();
    let at = sources.next_back().map_or(pattern.at, |last| pattern.place_of(*last));
    let fault = placed.error(Rule::EmptyBounds, at, message(name, extent)).help(help);
    sources.fold(fault, |fault, id| {
        fault.related(placed.place_of(*id), "this constrains the same size")
    })
}
