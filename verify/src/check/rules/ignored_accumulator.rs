//! A kernel that starts from zero, behind a pattern that lets the op start from something else.

use super::*;

pub(super) const ID: &str = "ignored-accumulator";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let pattern = site.pattern;
    let Some(descriptor) = pattern.kernel().filter(|_| !pattern.requires_zero()) else {
        return Vec::new();
    };
    let names = |op: &str| pattern.op_names.iter().any(|named| named.name == op);
    let fault = |kernel: &Kernel<'_>| {
        let (at, admitted) = match &pattern.fill {
            Some(fill) => (fill.at, format!("requires it to be {}", fill.value)),
            None => (descriptor.at, "does not require it to be zero".into()),
        };
        let message =
            format!("`{}` ignores its accumulator, and the pattern {admitted}", kernel.name());
        // The accumulator may be a constant tensor, whose value is not modelled.
        if names("arith.constant") && !names("linalg.fill") && !site.is_faulty {
            return Some(site.unchecked(at, format!("cannot tell whether {message}")));
        }
        let fault = kernel.against(
            site.error(ID, at, message),
            kernel.function.at,
            "nothing reads its last parameter",
        );
        site.lacks(
            fault.help("add the accumulator in the kernel, or match a `linalg.fill` with zero"),
        )
    };
    // Only a matmul's last operand is added to. Another op's may be no more than room for the result.
    let is_wrong = |kernel: &&Kernel<'_>| {
        let accumulates = pattern.family().is_some_and(|family| family != Family::Attention)
            || pattern.root_name.as_ref().is_some_and(|name| {
                ["matmul", "mmt4d", "contract", "inner_tiled"]
                    .iter()
                    .any(|kind| name.ends_with(kind))
            });
        accumulates
            && !kernel.function.reads_accumulator
            && pattern.operand_count.is_none_or(|count| count == kernel.function.parameters.len())
    };
    site.kernels.iter().filter(is_wrong).filter_map(fault).collect()
}
