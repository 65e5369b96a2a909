//! An annotation with no guard. The op still matches afterwards, so the greedy driver never settles.

use super::*;

pub(super) const ID: &str = "endless-rewrite";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let pattern = site.pattern;
    let mut guards = pattern.attribute_tests.iter().filter(|test| !test.present);
    let is_guarded = guards.any(|test| {
        pattern.annotations.iter().any(|set| (&set.key, set.on_root) == (&test.key, test.on_root))
    });
    // A tuning spec visits each op once.
    let first = pattern
        .annotations
        .first()
        .filter(|_| pattern.benefit.is_some() && !is_guarded && !pattern.changes_ops);
    let fault = first.and_then(|first| {
        let help = format!("require the op to lack `{}`, with `hasAttr` negated", first.key);
        site.lacks(
            site.error(ID, first.at, "the pattern matches again after it has annotated an op")
                .help(help),
        )
    });
    fault.into_iter().collect()
}
