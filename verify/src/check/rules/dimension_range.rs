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
        let name = operand_name(operand, pattern.operand_count);
        if let Some(count) = pattern.operand_count.filter(|count| operand >= *count) {
            return Some(
                site.error(ID, rule.at, format!("there is no {name}"))
                    .help(format!("the op has {count}, counted from 0")),
            );
        }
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
    pattern.sizes.iter().filter_map(of_operand).chain(of_ranges).collect()
}
