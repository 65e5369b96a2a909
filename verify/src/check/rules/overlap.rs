//! Two patterns of equal benefit that certainly match one op, so that their order decides.

use crate::check::context::Context;
use crate::check::findings::RuleFinding;
use crate::linked::{Linked, PlacedPattern, by_benefit, targets};
use ukembed_diagnostics::{Diagnostic, Rule, Severity, join};
use ukembed_model::{Meeting, PatternIndex, Shaped, meet};

pub(super) fn check(patterns: &[&PlacedPattern<'_>], context: &Context<'_>) -> Vec<RuleFinding> {
    // One warning for each pattern, whichever device shows it first.
    let mut warnings = vec![None; context.linked.patterns.len()];
    for view in context.linked.views() {
        let mut tried = by_benefit(patterns, view);
        tried.retain(|placed| placed.pattern.first_unmodelled().is_none());
        for group in tried.chunk_by(|a, b| a.pattern.benefit() == b.pattern.benefit()) {
            let index = PatternIndex::new(group.iter().map(|placed| placed.with_space()));
            for (position, second) in group.iter().enumerate() {
                let warn = |first: usize| warning(group[first], second, context.linked);
                if warnings[second.id].is_none() {
                    warnings[second.id] = index.find(second.with_space(), position, warn);
                }
            }
        }
    }
    RuleFinding::on_patterns(warnings)
}

fn warning(
    first: &PlacedPattern<'_>,
    second: &PlacedPattern<'_>,
    linked: &Linked<'_>,
) -> Option<Diagnostic> {
    let views = linked.views_with_both(first.file, second.file);
    if views.is_empty() || !first.pattern.shares_a_key_with(second.pattern) {
        return None;
    }
    let Meeting::At(operands) = meet(first.pattern, second.pattern) else { return None };
    let message =
        format!("{} has the same benefit, and both match {}", first.label(), describe(&operands));
    let warning = second.finding(Severity::Warning, Rule::Overlap, second.pattern.at, message);
    let warning =
        first.against(warning, first.pattern.at, "the other one").targets(targets(&views));
    Some(warning.help("give the one that should win a higher benefit"))
}

/// An op that two patterns match, in words.
pub(super) fn describe(operands: &[Shaped]) -> String {
    if operands.is_empty() { "the same ops".into() } else { format!("({})", join(operands)) }
}
