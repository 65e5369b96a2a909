//! A kernel whose parameters or result do not have the number, kind or rank of the op's.

use super::*;
use ukembed_iree::ir::Text;

pub(super) const ID: &str = "signature";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let Some(descriptor) = site.pattern.kernel() else { return Vec::new() };
    let count = site.pattern.arity();
    let disagreement = |kernel: &Kernel<'_>| {
        let (name, parameters, results) =
            (kernel.name(), &kernel.function.parameters, &kernel.function.results);
        if let Some(count) = count.filter(|count| *count != parameters.len()) {
            return Some(format!(
                "the op has {}, and `{name}` takes {}",
                plural(count, "operand"),
                parameters.len()
            ));
        }
        let kind = &descriptor.kind;
        if parameters.iter().all(|parameter| Text(parameter).head() != kind) {
            return Some(match site.pattern.descriptor() {
                Some(_) => {
                    format!("the descriptor's kind is `{kind}`, and `{name}` takes no {kind}")
                }
                None => format!("a strategy is given tensors, and `{name}` takes none"),
            });
        }
        if let Some(accumulator) = parameters.last().filter(|_| returns_another_type(site, kernel))
        {
            return Some(format!(
                "`{name}` returns ({}), and its accumulator is {accumulator}",
                join(results)
            ));
        }
        site.space.operands.iter().find_map(|(operand, dims)| {
            let rank = kernel.function.parameter(*operand).map_or(0, |shape| shape.dims.len());
            let operand = site.operand_name(*operand);
            (rank != dims.len()).then(|| {
                format!("{operand} has rank {}, and `{name}` takes rank {rank}", dims.len())
            })
        })
    };
    let fault = |kernel: &Kernel<'_>| {
        let fault = site.error(ID, descriptor.at, disagreement(kernel)?);
        Some(kernel.signature(fault).help(
            "a kernel takes a tile of each of the op's operands, and returns the accumulator's",
        ))
    };
    site.kernels.iter().filter_map(fault).collect()
}

/// Whether a matmul's kernel returns something other than its accumulator's type.
pub(super) fn returns_another_type(site: &Site<'_>, kernel: &Kernel<'_>) -> bool {
    let function = kernel.function;
    site.space.loops > 0
        && site.pattern.family() != Some(Family::Attention)
        && site.pattern.kernel().is_some_and(|selected| selected.kind == "tensor")
        && function.parameters.last().is_some_and(|last| function.results[..] != [last.clone()])
}
