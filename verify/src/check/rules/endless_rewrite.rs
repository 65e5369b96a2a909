//! An annotation with no guard. The op still matches afterwards, so the greedy driver never settles.

use crate::check::context::Context;
use crate::linked::PlacedPattern;
use ukembed_diagnostics::{Diagnostic, Rule};
use ukembed_model::{Annotated, AttributeTest};

pub(super) fn check(placed: &PlacedPattern<'_>, _: &Context<'_>) -> Vec<Diagnostic> {
    let pattern = placed.pattern;
    let Some(first) = pattern.annotations.first() else { return Vec::new() };
    let is_guard = |test: &AttributeTest| {
        let mut set = pattern.annotations.iter().filter(|set| set.key == test.key);
        !test.present && set.any(|set| (set.op == Annotated::Root) == test.on_root)
    };
    // A tuning spec visits each op once.
    if !pattern.is_pdl()
        || pattern.may_change_root()
        || pattern.attribute_tests().any(|(_, test)| is_guard(test))
    {
        return Vec::new();
    }
    let message = "the pattern matches again after it has annotated an op";
    let help = format!("require the op to lack `{}`, with `hasAttr` negated", first.key);
    vec![placed.unless_unmodelled(placed.error(Rule::EndlessRewrite, first.at, message).help(help))]
}
