//! A kernel whose parameters or results do not have the number, kind or rank of the op's.

use crate::linked::Pair;
use ukembed_diagnostics::{Diagnostic, Rule, join, plural};
use ukembed_model::{DescriptorKind, Family, Type, TypeKind};

pub(super) fn check(pair: Pair<'_, '_>) -> Vec<Diagnostic> {
    let tests = [other_count, other_kind, other_results, other_rank, scalar_for_tensor];
    let Some(message) = tests.iter().find_map(|test| test(pair)) else { return Vec::new() };
    let help = "a kernel takes a tile of each of the op's operands, and returns one of each result";
    vec![pair.error(Rule::Signature, pair.selected_at(), message).help(help)]
}

/// Whether each operand has a parameter of its rank, so that the two can be compared further.
pub(crate) fn operands_correspond(pair: Pair<'_, '_>) -> bool {
    other_count(pair).is_none() && other_rank(pair).is_none()
}

fn other_count(Pair { placed, kernel }: Pair<'_, '_>) -> Option<String> {
    let taken = kernel.function.parameters.len();
    let count = placed.pattern.operand_count().filter(|count| *count != taken)?;
    Some(format!("the op has {}, and `{}` takes {taken}", plural(count, "operand"), kernel.name()))
}

fn other_kind(Pair { placed, kernel }: Pair<'_, '_>) -> Option<String> {
    let kind = placed.pattern.kernel()?.kind;
    let name = kernel.name();
    let is_of_kind = |parameter: &Type| match kind {
        DescriptorKind::MemRef => parameter.kind == TypeKind::MemRef,
        _ => parameter.is_tensor(),
    };
    if kernel.function.parameters.iter().any(is_of_kind) {
        return None;
    }
    Some(match placed.pattern.descriptor() {
        Some(_) => format!("the descriptor's kind is `{kind}`, and `{name}` takes no {kind}"),
        None => format!("a strategy is given tensors, and `{name}` takes none"),
    })
}

/// On tensors, an op's results have the types of its last operands.
fn other_results(Pair { placed, kernel }: Pair<'_, '_>) -> Option<String> {
    let pattern = placed.pattern;
    let function = kernel.function;
    if pattern.kernel()?.kind != DescriptorKind::Tensor
        || pattern.family() == Some(Family::Attention)
    {
        return None;
    }
    let name = kernel.name();
    let results = &function.results;
    // A pattern that lists no results never matches, which is a fault of its own.
    let count = pattern.result_count().filter(|count| *count > 0).unwrap_or(results.len());
    if count != results.len() {
        let wanted = plural(count, "result");
        return Some(format!("the op has {wanted}, and `{name}` returns {}", results.len()));
    }
    let destinations = &function.parameters[function.parameters.len().saturating_sub(count)..];
    if !pattern.has_destinations()
        || results.iter().zip(destinations).all(|(result, own)| result.is_compatible(own))
    {
        return None;
    }
    let expected = match destinations {
        [accumulator] => format!("its accumulator is {accumulator}"),
        _ => format!("its last parameters are ({})", join(destinations)),
    };
    Some(format!("`{name}` returns ({}), and {expected}", join(results)))
}

fn other_rank(Pair { placed, kernel }: Pair<'_, '_>) -> Option<String> {
    placed.space.operands.iter().find_map(|(&operand, dims)| {
        let rank = kernel.function.parameter_shape(operand).map_or(0, |shape| shape.rank());
        let name = placed.operand_name(operand);
        (rank != dims.len()).then(|| {
            format!("{name} has rank {}, and `{}` takes rank {rank}", dims.len(), kernel.name())
        })
    })
}

/// A scalar and a tensor with no dimensions have one rank.
fn scalar_for_tensor(Pair { placed, kernel }: Pair<'_, '_>) -> Option<String> {
    placed.pattern.type_tests().find_map(|(_, test)| {
        let operand = placed.pattern.operand_like(test.slot)?;
        let parameter = kernel.function.parameters.get(operand)?;
        let differs =
            (test.wanted.kind == TypeKind::Scalar) != (parameter.kind == TypeKind::Scalar);
        let name = placed.operand_name(operand);
        differs.then(|| {
            format!("{name} is a {}, and `{}` takes a {parameter}", test.wanted, kernel.name())
        })
    })
}
