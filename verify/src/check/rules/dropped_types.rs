//! A file that replaces a less specific one and serves fewer element types, so a newer chip loses kernels.

use super::*;
use std::collections::{BTreeMap, BTreeSet};
use ukembed_catalog::{ComponentSet, Place};

pub(super) const ID: &str = "dropped-types";

pub(super) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let catalog = program.selection.catalog;
    let mut served: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for site in program.sites.iter().filter(|site| !site.space.elements.is_empty()) {
        let types = format!("[{}]", join(site.space.elements.values().map(|(element, _)| element)));
        // A specialisation pattern is no substitute for one that selects a kernel.
        served.entry(site.id).or_default().push(((types, site.pattern.kernel().is_some()), site));
    }
    let mut findings = Vec::new();
    for view in program.views() {
        for (id, file) in view
            .files
            .iter()
            .filter(|id| program.modules.contains_key(id))
            .map(|id| (*id, &catalog.files[*id]))
        {
            let active = ComponentSet::NONE.with(file.component);
            let is_replaced = |other: &&usize| {
                let other = &catalog.files[**other];
                view.rank(other) > view.rank(file)
                    && active.with(other.component).is_compatible(&catalog.manifest.components)
            };
            let replaced = catalog.roles[&file.role]
                .iter()
                .filter(is_replaced)
                .filter_map(|other| served.get(other))
                .flatten();
            let mut lost: Vec<_> = replaced.collect();
            if !lost.is_empty() {
                let kept = served
                    .iter()
                    .filter(|(other, _)| **other == id || view.gets_both(catalog, id, **other));
                let kept: BTreeSet<_> =
                    kept.flat_map(|(_, sites)| sites).map(|(kind, _)| kind).collect();
                lost.retain(|(kind, _)| !kept.contains(kind));
            }
            let Some((_, example)) = lost.first() else { continue };
            let types = join(lost.iter().map(|((types, _), _)| types).collect::<BTreeSet<_>>());
            let message = format!(
                "{} replaces {} on {view}, and has nothing for {types}",
                file.path(),
                example.source.path
            );
            let warning = Diagnostic::warning(ID, message)
                .at(Place::file(&file.source))
                .targets(view.target.clone());
            let warning =
                Diagnostic { anchors: vec![example.place(example.pattern.at)], ..warning };
            findings.push(
                warning
                    .related(example.place(example.pattern.at), "this is lost")
                    .help("give each element type a role of its own"),
            );
        }
    }
    findings
}
