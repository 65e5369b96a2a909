//! A test for a multiple of zero, or of less, which no size passes.

use super::*;

pub(super) const ID: &str = "zero-divisor";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let ranges = site.pattern.ranges();
    let mut broken = site
        .pattern
        .sizes
        .iter()
        .chain(ranges.iter().flatten())
        .filter(|rule| rule.multiple.is_some_and(|m| m <= 0));
    // Several tests often share one constant, and that is one fault.
    let fault = broken.next().map(|first| {
        let fault = site.error(
            ID,
            first.at,
            format!("no size is a multiple of {}", first.multiple.unwrap_or(0)),
        );
        let others = broken.filter(|rule| rule.at != first.at);
        others
            .fold(fault, |fault, rule| fault.related(site.place(rule.at), "also here"))
            .help("a divisor must be 1 or more")
    });
    fault.into_iter().collect()
}
