//! Element types on which a pattern, its kernel or its intrinsic disagree.

use super::*;
use ukembed_iree::ir::Text;
use ukembed_iree::model::Intrinsic;

pub(super) const ID: &str = "element-type";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let mut faults: Vec<_> =
        site.kernels.iter().filter_map(|kernel| against_kernel(site, kernel)).collect();
    faults.extend(
        intrinsics(site)
            .iter()
            .filter_map(|(intrinsic, operands)| against_intrinsic(site, intrinsic, *operands)),
    );
    faults
}

/// Each intrinsic that the pattern asks for, and the two operands whose types its inputs have.
fn intrinsics(site: &Site<'_>) -> Vec<(Intrinsic, [usize; 2])> {
    let pattern = site.pattern;
    if pattern.family() != Some(Family::Attention) {
        let plain = pattern.intrinsics().into_iter().filter(|_| pattern.arity() == Some(3));
        return plain.map(|intrinsic| (intrinsic, [0, 1])).collect();
    }
    let Some(config) = pattern.annotation("decomposition_config") else { return Vec::new() };
    // The softmax is converted to the value's type.
    let matmuls = [("qk_attrs", [0, 1]), ("pv_attrs", [2, 2])].into_iter();
    matmuls
        .flat_map(|(key, operands)| {
            let found =
                Intrinsic::all_in(Text(&config.value).get(key).unwrap_or_default(), config.at);
            found.into_iter().map(move |intrinsic| (intrinsic, operands))
        })
        .collect()
}

fn against_intrinsic(
    site: &Site<'_>,
    intrinsic: &Intrinsic,
    operands: [usize; 2],
) -> Option<Diagnostic> {
    let (root, types, name) =
        (site.pattern.contraction.as_ref()?, intrinsic.types()?, &intrinsic.name);
    let element = |operand| Some(root.elements.iter().find(|(i, _)| *i == operand)?.1.as_str());
    // Where the pattern gives an operand two types, it is not known which was meant.
    let is_disputed =
        |(rule, _): &(usize, _)| operands.contains(&site.pattern.shapes[*rule].operand);
    if site.space.conflicts.iter().any(is_disputed) {
        return None;
    }
    let inputs = [element(operands[0])?, element(operands[1])?];
    // IREE does not convert inputs. It can widen an accumulator, within integers or floats.
    let message = if types[..2] != inputs {
        format!("{name} takes {}, and the op has {}", join(&types[..2]), join(inputs))
    } else {
        let is_float = |element: &str| element.starts_with(['f', 'b']);
        let output = element(2).filter(|output| {
            root.family != Family::Attention && is_float(output) != is_float(&types[2])
        })?;
        format!("{name} accumulates in {}, and the op in {output}", types[2])
    };
    let fault =
        site.error(ID, intrinsic.at, message).related(site.place(root.at), "the op's types");
    Some(fault.help("choose an intrinsic for those types"))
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
            site.operand_name(*operand),
            taken[*operand]
        );
        return Some(
            kernel
                .signature(site.error(ID, *at, message))
                .help(format!("match [{}], or select another kernel", join(&taken))),
        );
    }
    let at = site.pattern.kernel()?.at;
    if !function.declared_types.is_empty() && function.declared_types != taken {
        let message = format!(
            "the `ukernel_info` of `{name}` lists [{}], and it takes [{}]",
            join(&function.declared_types),
            join(&taken)
        );
        return Some(kernel.signature(site.error(ID, at, message)).help("correct `types`"));
    }
    // A matcher has no way to state the type of attention's scale or mask.
    if site.pattern.family() == Some(Family::Attention) {
        return None;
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
