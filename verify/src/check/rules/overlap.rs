//! Two patterns of equal benefit that certainly match one op, so that their order decides.

use super::*;
use std::collections::BTreeMap;
use ukembed_iree::model::{Pattern, Space};

pub(super) const ID: &str = "overlap";

pub(super) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let mut groups: BTreeMap<_, Vec<&Site<'_>>> = BTreeMap::new();
    for site in program.sites.iter().filter(|site| {
        site.pattern.benefit.is_some() && site.pattern.unmodelled.is_empty() && !site.is_faulty
    }) {
        let pattern = site.pattern;
        let contraction =
            pattern.contraction.as_ref().map(|contraction| (&contraction.types, &contraction.maps));
        let name = pattern.root_name.as_ref().filter(|_| contraction.is_none());
        groups.entry((pattern.benefit, contraction, name)).or_default().push(site);
    }
    let warning = |first: &Site<'_>, second: &Site<'_>| {
        let views = second
            .views
            .iter()
            .filter(|view| view.gets_both(program.selection.catalog, first.id, second.id));
        let views = Some(views.copied().collect::<Vec<_>>()).filter(|views| !views.is_empty())?;
        let example = common_op(first.pattern, second.pattern)?;
        let message = format!("{} has the same benefit, and both match {example}", first.label());
        let mut warning =
            second.finding(Warning, ID, second.pattern.at, message).targets(targets(&views));
        warning.anchors.push(first.place(first.pattern.at));
        Some(
            warning
                .related(first.place(first.pattern.at), "the other one")
                .help("give the one that should win a higher benefit"),
        )
    };
    let pairs = groups
        .values()
        .flat_map(|sites| sites.iter().enumerate().map(move |(i, second)| (&sites[..i], second)));
    pairs
        .filter_map(|(earlier, second)| earlier.iter().find_map(|first| warning(first, second)))
        .collect()
}

/// An op that both match and that only one of them gets to annotate, in words.
fn common_op(a: &Pattern, b: &Pattern) -> Option<String> {
    fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
        a.is_none() || b.is_none() || a == b
    }
    let compete = a.annotations.iter().any(|set| b.annotation(&set.key).is_some());
    let oppose = a
        .attribute_tests
        .iter()
        .any(|x| b.attribute_tests.iter().any(|y| x.key == y.key && x.present != y.present));
    let fills = [a, b].map(|pattern| pattern.fill.as_ref().map(|fill| &fill.value));
    if !compete
        || oppose
        || !agree(fills[0], fills[1])
        || !agree(a.root_name.as_ref(), b.root_name.as_ref())
        || !agree(a.operand_count, b.operand_count)
    {
        return None;
    }
    let both = Pattern {
        shapes: [&a.shapes[..], &b.shapes].concat(),
        sizes: [&a.sizes[..], &b.sizes].concat(),
        ..a.clone()
    };
    let space = Some(Space::of(&both)).filter(|space| space.conflicts.is_empty())?;
    let sizes: Vec<_> = space.witness(&both, &[])?.into_iter().map(Some).collect();
    let shapes: Vec<_> =
        space.operands.keys().filter_map(|operand| space.shape(*operand, &sizes)).collect();
    Some(if shapes.is_empty() { "the same ops".into() } else { format!("({})", join(shapes)) })
}
