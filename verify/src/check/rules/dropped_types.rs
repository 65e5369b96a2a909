//! A file that replaces a less specific one and serves fewer element types, so a newer chip loses kernels.

use crate::check::context::Context;
use crate::check::findings::RuleFinding;
use crate::linked::PlacedPattern;
use std::collections::BTreeSet;
use ukembed_catalog::{Catalog, ComponentSet, FileId, View};
use ukembed_diagnostics::{Diagnostic, Place, Rule, join};

/// What a pattern is for. A specialisation pattern is no substitute for one that selects a kernel.
#[derive(Clone, PartialEq)]
struct Service {
    types: String,
    has_kernel: bool,
}

/// For each file, what it serves and the first pattern that does.
type Services<'p, 'a> = Vec<Vec<(Service, &'p PlacedPattern<'a>)>>;

pub(super) fn check(context: &Context<'_>) -> Vec<RuleFinding> {
    let linked = context.linked;
    let mut services: Services<'_, '_> = vec![Vec::new(); linked.selection.catalog.files.len()];
    for placed in linked.patterns.iter().filter(|placed| !placed.space.elements.is_empty()) {
        let types =
            format!("[{}]", join(placed.space.elements.values().map(|(element, _)| element)));
        let service = Service { types, has_kernel: placed.pattern.kernel().is_some() };
        if services[placed.file].iter().all(|(known, _)| *known != service) {
            services[placed.file].push((service, placed));
        }
    }
    let mut findings = Vec::new();
    for view in linked.views() {
        for file in view.files.iter().filter(|file| linked.modules.contains_key(file)) {
            let warning = losses(linked.selection.catalog, view, *file, &services);
            findings.extend(warning.map(RuleFinding::on_file));
        }
    }
    findings
}

fn losses(
    catalog: &Catalog,
    view: &View,
    id: FileId,
    services: &Services<'_, '_>,
) -> Option<Diagnostic> {
    let serves = |file: FileId, service: &Service| services[file].iter().any(|it| it.0 == *service);
    let is_kept = |service: &Service| {
        serves(id, service)
            || (0..services.len())
                .any(|other| serves(other, service) && view.gets_both(catalog, id, other))
    };
    let mut types = BTreeSet::new();
    let mut example = None;
    for other in replaced_files(catalog, view, id) {
        for (service, placed) in services[other].iter().filter(|(service, _)| !is_kept(service)) {
            types.insert(service.types.clone());
            example.get_or_insert(placed);
        }
    }
    let example = example?;
    let file = &catalog.files[id];
    let message = format!(
        "{} replaces {} on {view}, and has nothing for {}",
        file.path(),
        example.source.path,
        join(types)
    );
    let warning = Diagnostic::warning(Rule::DroppedTypes, message)
        .at(Place::file(&file.source))
        .targets(view.target.clone())
        .related(example.start(), "this is lost")
        .help("give each element type a role of its own");
    Some(Diagnostic { anchors: vec![example.start()], ..warning })
}

fn replaced_files(catalog: &Catalog, view: &View, id: FileId) -> impl Iterator<Item = FileId> {
    let file = &catalog.files[id];
    catalog.roles[&file.role].iter().copied().filter(move |other| {
        let other = &catalog.files[*other];
        let both = ComponentSet::NONE.with(file.component).with(other.component);
        view.rank(other) > view.rank(file) && both.is_compatible(&catalog.manifest.components)
    })
}
