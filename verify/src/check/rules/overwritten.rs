//! A pattern that undoes one of higher benefit. With different guards IREE applies both, the higher
//! first, so it is the lower whose attribute stays.

use super::overlap::describe;
use crate::check::context::Context;
use crate::check::findings::RuleFinding;
use crate::linked::{Linked, PlacedPattern, by_benefit, targets};
use std::ops::ControlFlow;
use ukembed_diagnostics::{Diagnostic, Rule};
use ukembed_iree::spelling::{GENERIC_OP, is_gone_by_second_pass};
use ukembed_model::{
    Annotation, Meeting, OpKind, OpName, Pattern, Test, for_each_succession, meet,
};

pub(super) fn check(patterns: &[&PlacedPattern<'_>], context: &Context<'_>) -> Vec<RuleFinding> {
    // For each pattern, an error if there is one, and otherwise that it could not be reported.
    let mut found = vec![None; context.linked.patterns.len()];
    for view in context.linked.views() {
        let applied = by_benefit(patterns, view);
        let generalized: Vec<_> =
            applied.iter().map(|placed| generalized(placed.pattern)).collect();
        let mut spaces = Vec::new();
        for (placed, pattern) in applied.iter().zip(&generalized) {
            spaces.push((pattern.as_ref().unwrap_or(placed.pattern), &placed.space));
        }
        for_each_succession(&spaces, |higher, lower| {
            let as_applied = generalized[higher].as_ref();
            let lower = applied[lower];
            let Some(finding) = finding(applied[higher], as_applied, lower, context.linked) else {
                return ControlFlow::Continue(());
            };
            if finding.is_error() {
                found[lower.id] = Some(finding);
                return ControlFlow::Break(());
            }
            found[lower.id].get_or_insert(finding);
            ControlFlow::Continue(())
        });
    }
    RuleFinding::on_patterns(found)
}

/// What IREE's second pass sees of the ops that a pattern has annotated in the first. `None` where
/// that is what the pattern itself says.
fn generalized(pattern: &Pattern) -> Option<Pattern> {
    let is_generalized =
        |op: &OpName| op.kind != OpKind::Attention && is_gone_by_second_pass(&op.name);
    if !pattern.root_name().is_some_and(is_generalized) {
        return None;
    }
    let mut copy = pattern.clone();
    for condition in &mut copy.conditions {
        if let Test::Name(op) = &mut condition.test {
            (op.name, op.kind) = (GENERIC_OP.into(), OpKind::Generic);
        }
    }
    Some(copy)
}

fn finding(
    higher: &PlacedPattern<'_>,
    generalized: Option<&Pattern>,
    lower: &PlacedPattern<'_>,
    linked: &Linked<'_>,
) -> Option<Diagnostic> {
    let views = linked.views_with_both(higher.file, lower.file);
    // With equal benefits, that is an overlap.
    if views.is_empty()
        || higher.pattern.benefit() == lower.pattern.benefit()
        || higher.pattern.may_change_root()
    {
        return None;
    }
    let (lost, winner) = replaced_annotation(higher, lower)?;
    let what = format!(
        "this overwrites the `{}` of {}, which has a higher benefit",
        winner.key,
        higher.label()
    );
    let meeting = match (meet(higher.pattern, lower.pattern), generalized) {
        (Meeting::Never, Some(generalized)) => meet(generalized, lower.pattern),
        (in_one_pass, _) => in_one_pass,
    };
    let finding = match meeting {
        Meeting::Never => return None,
        Meeting::Perhaps => lower.unchecked(winner.at, format!("cannot tell whether {what}")),
        Meeting::At(operands) => {
            let ops = describe(&operands);
            let both = format!("both match {ops}, and the first sets no guard of the second");
            lower.error(Rule::Overwritten, winner.at, what).note(both)
        }
    };
    let help = format!("require the op to lack `{}` here too, with `hasAttr` negated", winner.key);
    Some(higher.against(finding, lost.at, "this is lost").targets(targets(&views)).help(help))
}

/// An annotation of `higher`, and the one that `lower` puts in its place. An attribute of the
/// author's own that both set alike is no loss.
fn replaced_annotation<'a>(
    higher: &PlacedPattern<'a>,
    lower: &PlacedPattern<'a>,
) -> Option<(&'a Annotation, &'a Annotation)> {
    let later = lower.pattern.final_annotations();
    higher.pattern.final_annotations().into_iter().find_map(|lost| {
        let winner = *later.iter().find(|set| set.key == lost.key)?;
        (lost.part.is_some() || lost.text != winner.text).then_some((lost, winner))
    })
}
