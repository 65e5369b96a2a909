//! Conditions that no op meets together.

use crate::check::context::Context;
use crate::linked::PlacedPattern;
use ukembed_diagnostics::{Diagnostic, Rule, plural};
use ukembed_model::ir::Loc;
use ukembed_model::{ConditionId, Family, Impossible, OpKind, Test};

pub(super) fn check(placed: &PlacedPattern<'_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::from_iter(uneven_lists(placed));
    faults.extend(excluded_name(placed, context));
    faults.extend(other_rank(placed));
    faults.extend(mistyped_fill(placed));
    [faults, types(placed), attributes(placed), producers(placed)].concat()
}

fn fault(placed: &PlacedPattern<'_>, id: ConditionId, message: String) -> Diagnostic {
    placed
        .error_in(Rule::Contradiction, id, message)
        .help("the pattern can never match; correct one of the two")
}

/// One that the condition at `other` contradicts.
fn clash(placed: &PlacedPattern<'_>, id: ConditionId, other: Loc, message: String) -> Diagnostic {
    fault(placed, id, message).related(placed.place(other), "this says otherwise")
}

fn types(placed: &PlacedPattern<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for conflict in &placed.space.conflicts {
        let Some((_, test)) = placed.pattern.type_tests().find(|(id, _)| *id == conflict.test)
        else {
            continue;
        };
        let message =
            format!("{} cannot be a {}", placed.operand_name(conflict.operand), test.wanted);
        let earlier = placed.pattern.place_of(conflict.earlier);
        faults.push(clash(placed, conflict.test, earlier, message));
    }
    faults
}

/// A contraction's types, maps and operands that differ in number.
fn uneven_lists(placed: &PlacedPattern<'_>) -> Option<Diagnostic> {
    let (id, contraction) = placed.pattern.contraction()?;
    let (types, maps) = (contraction.elements.len(), contraction.maps.len());
    if contraction.family != Family::Matmul || types == 0 || maps == 0 {
        return None;
    }
    let operands = placed.pattern.stated_operand_count().unwrap_or(maps);
    let message = if types != maps {
        format!("it lists {} and {}", plural(types, "element type"), plural(maps, "indexing map"))
    } else if operands != maps {
        let operands = plural(operands, "operand");
        format!("it lists {}, for an op with {operands}", plural(maps, "indexing map"))
    } else if contraction.maps.iter().any(|map| map.loops != placed.space.loops) {
        "its indexing maps have different numbers of loops".into()
    } else {
        return None;
    };
    Some(fault(placed, id, message))
}

fn excluded_name(placed: &PlacedPattern<'_>, context: &Context<'_>) -> Option<Diagnostic> {
    let op = placed.pattern.root_name()?;
    let (id, contraction) = placed.pattern.contraction()?;
    // A name that is no op at all has its own error.
    if op.kind.can_be(contraction.family) || !context.answers.existing_ops.contains(&op.name) {
        return None;
    }
    let family = match contraction.family {
        Family::Matmul => "a contraction",
        Family::Convolution => "a convolution",
        Family::Attention => "attention",
    };
    Some(clash(placed, id, op.at, format!("`{}` is never {family}", op.name)))
}

/// Maps whose accumulator has another rank than the op's name gives.
fn other_rank(placed: &PlacedPattern<'_>) -> Option<Diagnostic> {
    let op = placed.pattern.root_name()?;
    let (id, contraction) = placed.pattern.contraction()?;
    let OpKind::Contraction { rank: Some(rank) } = op.kind else { return None };
    let stated = contraction.maps.last()?.results.len();
    let message =
        format!("the accumulator of `{}` has rank {rank}, and its map gives {stated}", op.name);
    (stated != rank).then(|| clash(placed, id, op.at, message))
}

fn attributes(placed: &PlacedPattern<'_>) -> Vec<Diagnostic> {
    let tests = || placed.pattern.attribute_tests().filter(|(_, test)| test.on_root);
    let mut faults = Vec::new();
    for (id, absent) in tests().filter(|(_, test)| !test.present) {
        if let Some((other, _)) = tests().find(|(_, test)| test.present && test.key == absent.key) {
            let message = format!("the op must both have and lack `{}`", absent.key);
            faults.push(clash(placed, id, placed.pattern.place_of(other), message));
        }
    }
    faults
}

fn mistyped_fill(placed: &PlacedPattern<'_>) -> Option<Diagnostic> {
    let (id, fill) = placed.pattern.fill()?;
    let (own, result) = (fill.value_type.as_ref()?, fill.result_type.as_ref()?);
    let message =
        format!("a constant with the value `{}` cannot have the type {result}", fill.text);
    (own != result).then(|| fault(placed, id, message))
}

/// The ops that feed the root, with operands or results that their names rule out.
fn producers(placed: &PlacedPattern<'_>) -> Vec<Diagnostic> {
    let wrong_count = |(id, test): (ConditionId, &Test)| {
        let (op, stated, real) = match test {
            Test::Impossible(Impossible::OperandCount { op, stated, real }) => {
                (op, stated, plural(*real, "operand"))
            }
            Test::Impossible(Impossible::ResultCount { op, stated, real }) => {
                (op, stated, plural(*real, "result"))
            }
            _ => return None,
        };
        Some(fault(placed, id, format!("`{op}` has {real}, and this lists {stated}")))
    };
    placed.pattern.tests().filter_map(wrong_count).collect()
}
