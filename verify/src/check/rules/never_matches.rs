//! Conditions that are consistent, and that no op meets at the point where IREE applies patterns.
//! By then each op that can get a kernel or a configuration works on ranked tensors and returns them.

use crate::check::context::Context;
use crate::linked::PlacedPattern;
use ukembed_diagnostics::{Diagnostic, Rule, Severity, plural};
use ukembed_iree::spelling::MAPS_KEY;
use ukembed_model::{
    AffineMap, AttributeTest, ConditionId, Impossible, Slot, Test, TypeKind, TypeTest,
};

pub(super) fn check(placed: &PlacedPattern<'_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let mut faults =
        Vec::from_iter(wrong_result_count(placed).or_else(|| too_few_operands(placed)));
    faults.extend(impossible_maps(placed));
    let attributes = placed.pattern.attribute_tests().filter(|(_, test)| test.on_root);
    faults.extend(attributes.filter_map(|(id, test)| wrong_guard(placed, id, test, context)));
    if placed.pattern.steers_code_generation() {
        faults.extend(
            placed.pattern.type_tests().filter_map(|(id, test)| no_tensor(placed, id, test)),
        );
    }
    faults
}

/// A condition that is not modelled may be one that no op meets.
pub(super) fn check_unmodelled(placed: &PlacedPattern<'_>, _: &Context<'_>) -> Vec<Diagnostic> {
    let pattern = placed.pattern;
    if !pattern.is_pdl() || !pattern.steers_code_generation() {
        return Vec::new();
    }
    let Some((id, condition)) = pattern.unmodelled_conditions().next() else { return Vec::new() };
    let label = placed.label();
    let what = &condition.what;
    let message = format!("cannot tell whether {label} can match: ukembed does not model {what}");
    let note = placed.finding(Severity::Note, Rule::Unchecked, pattern.place_of(id), message);
    vec![note.caused_by(format!("unmodelled {what}"))]
}

/// Maps that linalg's verifier rejects.
fn impossible_maps(placed: &PlacedPattern<'_>) -> Option<Diagnostic> {
    let (id, contraction) = placed.pattern.contraction()?;
    let maps = &contraction.maps;
    let may_use = |map: &AffineMap, index| {
        map.results.iter().any(|result| result.is_none_or(|used| used == index))
    };
    let message = if maps.iter().any(|map| map.has_symbols) {
        "no op has an indexing map with symbols".into()
    } else {
        let loops = maps.iter().map(|map| map.loops).min()?;
        let unused = (0..loops).find(|index| !maps.iter().any(|map| may_use(map, *index)))?;
        format!("no indexing map uses loop {unused}, and an op has no such loop")
    };
    Some(placed.error_in(Rule::NeverMatches, id, message).help("copy the maps from the op"))
}

/// A test of an attribute that has `is_negated` the wrong way round.
fn wrong_guard(
    placed: &PlacedPattern<'_>,
    id: ConditionId,
    AttributeTest { key, present, .. }: &AttributeTest,
    context: &Context<'_>,
) -> Option<Diagnostic> {
    let pattern = placed.pattern;
    let is_own = || {
        let sets_it = |other: &PlacedPattern<'_>| other.id != placed.id && other.pattern.sets(key);
        pattern.annotations.iter().any(|set| set.part.is_some() && set.key == *key)
            && !context.linked.patterns.iter().any(sets_it)
    };
    // With no sound guard it is an endless rewrite, and with one on the same key a contradiction.
    let has_other_guard = pattern.blocks(pattern) && !pattern.guards().any(|guard| guard == key);
    let (message, help) = if *present && has_other_guard && is_own() {
        let message = format!("the op must have `{key}`, which only this pattern sets");
        (message, "add `is_negated = true`")
    } else if !present && key == MAPS_KEY && pattern.contraction().is_some() {
        (format!("the op must lack `{key}`, which every contraction has"), "remove this test")
    } else {
        return None;
    };
    Some(placed.error_in(Rule::NeverMatches, id, message).help(help))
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
        let message = "this lists no result types, so it matches only ops that have no results";
        let fault = placed.error_in(Rule::NeverMatches, id, message);
        return Some(fault.help("add `-> (%type : !pdl.type)`, with a `%type = pdl.type`"));
    }
    let real = pattern.implied_result_count().filter(|real| *real != stated)?;
    let listed = plural(stated, "result type");
    let message = format!("this lists {listed}, and the op has {}", plural(real, "result"));
    Some(placed.error_in(Rule::NeverMatches, id, message).help("list one type for each result"))
}

/// Where a contraction's maps give another count, that is a contradiction.
fn too_few_operands(placed: &PlacedPattern<'_>) -> Option<Diagnostic> {
    let pattern = placed.pattern;
    let op = pattern.root_name()?;
    let stated = pattern.stated_operand_count()?;
    let least = op.kind.least_operands();
    if stated >= least || pattern.contraction().is_some() {
        return None;
    }
    let message =
        format!("this lists {}, and `{}` has at least {least}", plural(stated, "operand"), op.name);
    let fault = placed.error(Rule::NeverMatches, op.at, message);
    Some(fault.help("list every operand, or a `pdl.operands` for any"))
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
    let fault = placed.error_in(Rule::NeverMatches, id, message);
    Some(fault.help("write a tensor type, with `?` for each size that is open"))
}
