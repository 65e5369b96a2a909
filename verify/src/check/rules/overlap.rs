//! Two patterns of equal benefit that certainly match one op, so that their order decides.

use crate::check::context::Context;
use crate::check::findings::{About, Finding};
use crate::program::{PlacedPattern, Program, targets};
use std::collections::BTreeMap;
use ukembed_diagnostics::Rule;
use ukembed_diagnostics::{Diagnostic, Severity, join};
use ukembed_model::{Meeting, PatternIndex, Shaped, meet};

pub(super) fn check(patterns: &[&PlacedPattern<'_>], context: &Context<'_, '_>) -> Vec<Finding> {
    let mut groups: BTreeMap<_, Vec<&PlacedPattern<'_>>> = BTreeMap::new();
    for placed in patterns.iter().filter(|placed| placed.pattern.first_unmodelled().is_none()) {
        let Some(benefit) = placed.pattern.benefit() else { continue };
        for view in &placed.views {
            groups.entry((benefit, &view.target)).or_default().push(placed);
        }
    }
    // One warning for each pattern, whichever device shows it first.
    let mut warnings = BTreeMap::new();
    for group in groups.values().filter(|group| group.len() > 1) {
        let index = PatternIndex::new(group.iter().map(|placed| placed.with_space()));
        for (position, second) in group.iter().enumerate() {
            if !warnings.contains_key(&second.id) {
                let found = index.find(second.with_space(), position, |first| {
                    warning(group[first], second, context.program)
                });
                warnings.extend(found.map(|warning| (second.id, warning)));
            }
        }
    }
    warnings
        .into_iter()
        .map(|(id, diagnostic)| Finding { about: vec![About::Pattern(id)], diagnostic })
        .collect()
}

fn warning(
    first: &PlacedPattern<'_>,
    second: &PlacedPattern<'_>,
    program: &Program<'_>,
) -> Option<Diagnostic> {
    let views = program.views_with_both(first.file, second.file);
    if views.is_empty() || !first.pattern.shares_a_key_with(second.pattern) {
        return None;
    }
    let Meeting::At(operands) = meet(first.pattern, second.pattern) else { return None };
    let message =
        format!("{} has the same benefit, and both match {}", first.label(), describe(&operands));
    let mut warning = second
        .finding(Severity::Warning, Rule::Overlap, second.pattern.at, message)
        .targets(targets(&views));
    warning.anchors.push(first.start());
    Some(
        warning
            .related(first.start(), "the other one")
            .help("give the one that should win a higher benefit"),
    )
}

/// An op that two patterns match, in words.
pub(super) fn describe(operands: &[Shaped]) -> String {
    if operands.is_empty() { "the same ops".into() } else { format!("({})", join(operands)) }
}
