//! Two different functions with one name. IREE imports kernels by name alone, so the first one wins.

use crate::check::context::Context;
use crate::check::findings::{About, RuleFinding};
use crate::linked::{Linked, PlacedFunction, targets};
use ukembed_diagnostics::{Rule, Severity};

pub(super) fn check(context: &Context<'_>) -> Vec<RuleFinding> {
    let linked = context.linked;
    let mut findings = Vec::new();
    for name in linked.function_names() {
        // The functions seen so far, by fingerprint. Only one that a pattern selects can collide.
        let mut selected = Versions::new();
        let mut idle = Versions::new();
        for second in linked.functions_named(name) {
            let is_selected = linked.is_selected(second);
            let clash_with = |earlier, how| first_clash(earlier, second, how, linked);
            findings.extend(if is_selected {
                clash_with(&selected, Selected::Both)
                    .or_else(|| clash_with(&selected, Selected::One))
                    .or_else(|| clash_with(&idle, Selected::One))
            } else {
                clash_with(&selected, Selected::One)
            });
            let seen = if is_selected { &mut selected } else { &mut idle };
            let fingerprint = second.function.fingerprint;
            match seen.iter_mut().find(|it| it[0].function.fingerprint == fingerprint) {
                Some(version) => version.push(second),
                None => seen.push(vec![second]),
            }
        }
    }
    findings
}

/// How many of two functions a pattern selects.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Selected {
    One = 1,
    Both = 2,
}

/// Functions in groups that each have one fingerprint.
type Versions<'p, 'a> = Vec<Vec<&'p PlacedFunction<'a>>>;

/// A clash with an earlier function on a device where just `selected` of the two are selected.
fn first_clash(
    earlier: &Versions<'_, '_>,
    second: &PlacedFunction<'_>,
    selected: Selected,
    linked: &Linked<'_>,
) -> Option<RuleFinding> {
    let different =
        earlier.iter().filter(|it| it[0].function.fingerprint != second.function.fingerprint);
    different.flatten().find_map(|first| clash(first, second, selected, linked))
}

fn clash(
    first: &PlacedFunction<'_>,
    second: &PlacedFunction<'_>,
    selected: Selected,
    linked: &Linked<'_>,
) -> Option<RuleFinding> {
    let mut views = linked.views_with_both(first.file, second.file);
    views.retain(|view| {
        [first, second].iter().filter(|one| linked.is_selected_in(one, view)).count()
            == selected as usize
    });
    if views.is_empty() {
        return None;
    }
    let message = format!(
        "{} and {} each have a different `{}`",
        first.source.path,
        second.source.path,
        first.name()
    );
    // Until a pattern selects the other one too, nothing collides.
    let severity = if selected == Selected::Both { Severity::Error } else { Severity::Warning };
    let finding = second.finding(severity, Rule::DuplicateFunction, second.function.at, message);
    let finding =
        first.against(finding, first.function.at, "the other one").targets(targets(&views));
    Some(RuleFinding {
        about: vec![About::Function(first.id), About::Function(second.id)],
        diagnostic: finding.help("rename one of them"),
    })
}
