//! Element types on which a pattern, its kernel or its intrinsic disagree.

use crate::check::context::Context;
use crate::linked::{Pair, PlacedFunction, PlacedPattern};
use ukembed_diagnostics::{Diagnostic, Rule, join};
use ukembed_model::{Family, IntrinsicUse, KernelInfo, MatmulRole};

pub(super) fn check(pair: Pair<'_, '_>) -> Vec<Diagnostic> {
    Vec::from_iter(other_type(pair).or_else(|| open_type(pair)))
}

fn other_type(pair @ Pair { placed, kernel }: Pair<'_, '_>) -> Option<Diagnostic> {
    let taken = kernel.function.parameter_elements();
    let mut matched = placed.space.elements.iter();
    let (&operand, (element, id)) =
        matched.find(|(i, (element, _))| taken.get(**i).is_some_and(|own| own != element))?;
    let message = format!(
        "{} is {element}, and `{}` takes {}",
        placed.operand_name(operand),
        kernel.name(),
        taken[operand]
    );
    let fault = pair.error(Rule::ElementType, placed.pattern.place_of(*id), message);
    Some(fault.help(format!("match [{}], or select another kernel", join(&taken))))
}

fn open_type(pair @ Pair { placed, kernel }: Pair<'_, '_>) -> Option<Diagnostic> {
    // A matcher has no way to state the type of attention's scale or mask.
    if placed.pattern.family() == Some(Family::Attention) {
        return None;
    }
    // The inputs settle a data-tiled op's accumulator, so patterns leave the destinations out.
    let taken = kernel.function.parameter_elements();
    let inputs = taken.len().checked_sub(kernel.function.results.len().max(1))?;
    let open = (0..inputs).find(|operand| !placed.space.elements.contains_key(operand))?;
    let message = format!(
        "operand {open} may have any element type, and `{}` takes {}",
        kernel.name(),
        taken[open]
    );
    let fault = pair.error(Rule::ElementType, pair.selected_at(), message);
    let help = "constrain it with `matchContraction` or `matchCastCompatibleType`";
    Some(placed.unless_unmodelled(fault.help(help)))
}

/// The intrinsics that a pattern asks IREE's own code generation for.
pub(super) fn check_intrinsics(placed: &PlacedPattern<'_>, _: &Context<'_>) -> Vec<Diagnostic> {
    let used = placed.pattern.annotations.iter().flat_map(|annotation| &annotation.intrinsics);
    used.filter_map(|used| against_intrinsic(placed, used)).collect()
}

fn against_intrinsic(placed: &PlacedPattern<'_>, used: &IntrinsicUse) -> Option<Diagnostic> {
    let (id, op) = placed.pattern.contraction()?;
    let types = used.intrinsic.types.as_ref()?;
    let name = &used.intrinsic.name;
    let (lhs, rhs, output) = match (used.matmul, op.family, &op.elements[..]) {
        (MatmulRole::QueryByKey, Family::Attention, [(_, query), (_, key), ..]) => {
            (query, key, None)
        }
        // The softmax is converted to the value's type.
        (MatmulRole::SoftmaxByValue, Family::Attention, [_, _, (_, value), ..]) => {
            (value, value, None)
        }
        (
            MatmulRole::Only,
            Family::Matmul | Family::Convolution,
            [(_, lhs), (_, rhs), (_, output)],
        ) => (lhs, rhs, Some(output)),
        _ => return None,
    };
    // IREE does not convert inputs. It can widen an accumulator, within integers or floats.
    let message = if (&types.lhs, &types.rhs) != (lhs, rhs) {
        format!("{name} takes {}, {}, and the op has {lhs}, {rhs}", types.lhs, types.rhs)
    } else {
        let output = output.filter(|output| output.is_float() != types.accumulator.is_float())?;
        format!("{name} accumulates in {}, and the op in {output}", types.accumulator)
    };
    let fault = placed
        .error(Rule::ElementType, used.at, message)
        .related(placed.place_of(id), "the op's types");
    Some(fault.help("choose an intrinsic for those types"))
}

pub(super) fn check_info(kernel: &PlacedFunction<'_>, info: &KernelInfo) -> Vec<Diagnostic> {
    let name = kernel.name();
    let taken = kernel.function.parameter_elements();
    let mut faults = Vec::new();
    if !info.types.is_empty() && info.types != taken {
        let message = format!(
            "the `ukernel_info` of `{name}` lists [{}], and it takes [{}]",
            join(&info.types),
            join(&taken)
        );
        faults.push(kernel.error(Rule::ElementType, message).help("correct `types`"));
    }
    if let Some(layout) = &info.layout
        && let (Some(types), [lhs, rhs, .., accumulator]) = (&layout.types, &taken[..])
        && !kernel.function.takes(types)
    {
        let message = format!(
            "the layout of {} is for [{}, {}, {}], and `{name}` takes [{lhs}, {rhs}, {accumulator}]",
            layout.intrinsic.name, types.lhs, types.rhs, types.accumulator
        );
        faults
            .push(kernel.error(Rule::ElementType, message).help("correct `mma` in `ukernel_info`"));
    }
    faults
}
