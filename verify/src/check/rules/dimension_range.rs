//! A test of a dimension that the operand does not have, which can never pass.

use super::*;
use ukembed_iree::model::SizeRule;

pub(super) const ID: &str = "dimension-range";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let pattern = site.pattern;
    let of_operand = |rule: &SizeRule| {
        let Some(operand) = rule.operand else {
            let fault = site.error(ID, rule.at, "this tests a dimension that the op does not have");
            return rule.dims.iter().any(|dim| *dim < 0).then(|| {
                fault.help("dimensions count from 0; `dims_equal` takes one size for each")
            });
        };
        // The request for such an operand is the fault.
        if pattern.operand_count.is_some_and(|count| operand >= count) {
            return None;
        }
        let name = site.operand_name(operand);
        // Where the pattern does not fix the rank, its kernel does.
        let of_kernel = || {
            site.kernels
                .iter()
                .filter_map(|kernel| Some(kernel.function.parameter(operand)?.dims.len()))
                .max()
        };
        let rank = site.space.operands.get(&operand).map(Vec::len).or_else(of_kernel);
        let dim = rule
            .dims
            .iter()
            .find(|dim| **dim < 0 || rank.is_some_and(|rank| **dim >= rank as i64))?;
        let fault = site.error(ID, rule.at, format!("{name} has no dimension {dim}"));
        Some(fault.help(rank.map_or("dimensions count from 0".into(), |rank| {
            format!("it has {rank}, counted from 0")
        })))
    };
    let loops = site.space.loops;
    let row = pattern.ranges().into_iter().find(|row| loops > 0 && row.len() > loops);
    let of_ranges = row.and_then(|row| {
        let message = format!(
            "a row has {}, and the op has {}",
            plural(row.len(), "range"),
            plural(loops, "loop")
        );
        Some(
            site.error(ID, row.first()?.at, message)
                .help("IREE would ignore the ranges past the last loop"),
        )
    });
    let of_scalars = pattern.scalar_tests.iter().map(|at| {
        site.error(ID, *at, "this tests a dimension of a scalar")
            .help("test one of the op's tensors")
    });
    let of_sizes = pattern.sizes.iter().filter(|rule| !pattern.scalar_tests.contains(&rule.at));
    absent(site)
        .into_iter()
        .chain(of_sizes.filter_map(of_operand))
        .chain(of_scalars)
        .chain(of_ranges)
        .collect()
}

/// The operands and results that the pattern asks for, and that are not there.
fn absent(site: &Site<'_>) -> Vec<Diagnostic> {
    let pattern = site.pattern;
    let results = pattern.absent_results.iter().map(|(index, at)| {
        site.error(ID, *at, format!("that op has no result {index}")).help("results count from 0")
    });
    let mut faults: Vec<_> = results.collect();
    let Some(count) = pattern.arity() else { return faults };
    let used = pattern.operand_uses.iter().map(|(position, at)| (*position as i64, *at, ""));
    let promoted = site.config.iter().flat_map(|config| {
        config.promoted.iter().map(|position| (*position, config.at, " to promote"))
    });
    for (position, at, purpose) in used.chain(promoted) {
        if !(0..count as i64).contains(&position) {
            let fault = site.error(ID, at, format!("there is no operand {position}{purpose}"));
            faults.push(fault.help(format!("the op has {count}, counted from 0")));
        }
    }
    faults
}
