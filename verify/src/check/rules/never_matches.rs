//! Conditions that are consistent, and that no op meets at the point where IREE applies patterns.
//! By then each op that can get a kernel or a configuration works on ranked tensors and returns them.

use crate::check::context::Context;
use crate::program::PlacedPattern;
use crate::rule::NEVER_MATCHES;
use ukembed_catalog::{Diagnostic, plural};
use ukembed_model::{ConditionId, Impossible, Slot, Test, TypeKind, TypeTest};

pub(super) fn check(placed: &PlacedPattern<'_>, _: &Context<'_, '_>) -> Vec<Diagnostic> {
    let mut faults =
        Vec::from_iter(wrong_result_count(placed).or_else(|| too_few_operands(placed)));
    if placed.pattern.steers_code_generation() {
        faults.extend(
            placed.pattern.type_tests().filter_map(|(id, test)| no_tensor(placed, id, test)),
        );
    }
    faults
}

fn wrong_result_count(placed: &PlacedPattern<'_>) -> Option<Diagnostic> {
    let pattern = placed.pattern;
    let (id, stated) = pattern.stated_result_count()?;
    if stated == 0 {
        // On buffers an op has no results, and another pass may apply a pattern to such a one.
        let is_on_tensors = pattern.steers_code_generation() && pattern.has_destinations();
        // The request for a result has its own error.
        let asks_for_one = pattern
            .tests()
            .any(|(_, test)| matches!(test, Test::Impossible(Impossible::AbsentResult { .. })));
        if !is_on_tensors || asks_for_one {
            return None;
        }
        let fault = placed.error_in(
            NEVER_MATCHES,
            id,
            "this lists no result types, so it matches only ops that have no results",
        );
        return Some(fault.help("add `-> (%type : !pdl.type)`, with a `%type = pdl.type`"));
    }
    let real = pattern.implied_result_count().filter(|real| *real != stated)?;
    let message = format!(
        "this lists {}, and the op has {}",
        plural(stated, "result type"),
        plural(real, "result")
    );
    Some(placed.error_in(NEVER_MATCHES, id, message).help("list one type for each result"))
}

/// Where a contraction's maps give another count, that is a contradiction.
fn too_few_operands(placed: &PlacedPattern<'_>) -> Option<Diagnostic> {
    let pattern = placed.pattern;
    let (op, stated) = (pattern.root_name()?, pattern.stated_operand_count()?);
    let least = op.kind.least_operands();
    if stated >= least || pattern.contraction().is_some() {
        return None;
    }
    let message =
        format!("this lists {}, and `{}` has at least {least}", plural(stated, "operand"), op.name);
    Some(
        placed
            .error(NEVER_MATCHES, op.at, message)
            .help("list every operand, or a `pdl.operands` for any"),
    )
}

fn no_tensor(
    placed: &PlacedPattern<'_>,
    id: ConditionId,
    TypeTest { slot, wanted }: &TypeTest,
) -> Option<Diagnostic> {
    // A conflict with another condition is a contradiction.
    let is_in_conflict = placed.space.conflicts.iter().any(|conflict| conflict.test == id);
    if is_in_conflict
        || !matches!(wanted.kind, TypeKind::MemRef | TypeKind::Vector | TypeKind::UnrankedTensor)
    {
        return None;
    }
    let value = match slot {
        Slot::Operand(position) => placed.operand_name(*position),
        Slot::Result(position) => format!("result {position}"),
    };
    let message = format!(
        "{value} must be exactly a {wanted}, and IREE applies patterns to ops on ranked tensors"
    );
    Some(
        placed
            .error_in(NEVER_MATCHES, id, message)
            .help("write a tensor type, with `?` for each size that is open"),
    )
}
