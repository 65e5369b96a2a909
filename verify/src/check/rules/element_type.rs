//! Element types on which a pattern, its kernel or its intrinsic disagree.

use super::*;

pub(super) const ID: &str = "element-type";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let mut faults: Vec<_> =
        site.kernels.iter().filter_map(|kernel| against_kernel(site, kernel)).collect();
    if let Some(contraction) =
        site.pattern.contraction.as_ref().filter(|contraction| contraction.types.len() == 3)
    {
        for intrinsic in site.pattern.intrinsics() {
            // IREE can widen an accumulator, and does not convert inputs.
            let Some(types) =
                intrinsic.types().filter(|types| types[..2] != contraction.types[..2])
            else {
                continue;
            };
            let message = format!(
                "{} takes {}, and the op has {}",
                intrinsic.name,
                join(&types[..2]),
                join(&contraction.types[..2])
            );
            let fault = site
                .error(ID, intrinsic.at, message)
                .related(site.place(contraction.at), "the op's types");
            faults.push(fault.help("choose an intrinsic for those types"));
        }
    }
    faults
}

fn against_kernel(site: &Site<'_>, kernel: &Kernel<'_>) -> Option<Diagnostic> {
    let (function, name) = (kernel.function, kernel.name());
    let count = function.parameters.len();
    let taken: Vec<_> = (0..count)
        .map(|i| {
            function.parameter(i).map_or(function.parameters[i].clone(), |shape| shape.element)
        })
        .collect();
    if site.pattern.operand_count.is_some_and(|operands| operands != count) {
        return None;
    }
    let matched = &site.space.elements;
    if let Some((operand, (element, at))) =
        matched.iter().find(|(i, (element, _))| taken.get(**i).is_some_and(|own| own != element))
    {
        let message = format!(
            "{} is {element}, and `{name}` takes {}",
            operand_name(*operand, Some(count)),
            taken[*operand]
        );
        return Some(
            kernel
                .signature(site.error(ID, *at, message))
                .help(format!("match [{}], or select another kernel", join(&taken))),
        );
    }
    let at = site.pattern.descriptor()?.at;
    if !function.declared_types.is_empty() && function.declared_types != taken {
        let message = format!(
            "the `ukernel_info` of `{name}` lists [{}], and it takes [{}]",
            join(&function.declared_types),
            join(&taken)
        );
        return Some(kernel.signature(site.error(ID, at, message)).help("correct `types`"));
    }
    // The inputs settle a data-tiled op's accumulator, so patterns leave that one out.
    let open = (0..count.checked_sub(1)?).find(|operand| !matched.contains_key(operand))?;
    let fault = site.error(
        ID,
        at,
        format!("operand {open} may have any element type, and `{name}` takes {}", taken[open]),
    );
    site.lacks(
        kernel
            .signature(fault)
            .help("constrain it with `matchContraction` or `matchCastCompatibleType`"),
    )
}
