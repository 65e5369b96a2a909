//! A file that replaces a less specific one and serves fewer element types, so a newer chip loses kernels.

use crate::check::context::Context;
use crate::check::findings::Finding;
use crate::program::PlacedPattern;
use std::collections::{BTreeMap, BTreeSet};
use ukembed_catalog::{Catalog, ComponentSet, FileId, View};
use ukembed_diagnostics::Rule;
use ukembed_diagnostics::{Diagnostic, Place, join};

/// What a pattern is for. A specialisation pattern is no substitute for one that selects a kernel.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Service {
    types: String,
    has_kernel: bool,
}

/// For each file, what it serves and the first pattern that does.
type Services<'p, 'a> = BTreeMap<FileId, BTreeMap<Service, &'p PlacedPattern<'a>>>;

pub(super) fn check(context: &Context<'_, '_>) -> Vec<Finding> {
    let program = context.program;
    let mut services = Services::new();
    for placed in program.patterns.iter().filter(|placed| !placed.space.elements.is_empty()) {
        let types =
            format!("[{}]", join(placed.space.elements.values().map(|(element, _)| element)));
        let service = Service { types, has_kernel: placed.pattern.kernel().is_some() };
        services.entry(placed.file).or_default().entry(service).or_insert(placed);
    }
    let mut findings = Vec::new();
    for view in program.views() {
        for file in view.files.iter().filter(|file| program.modules.contains_key(file)) {
            let warning = losses(program.selection.catalog, view, *file, &services);
            findings.extend(warning.map(|diagnostic| Finding { about: Vec::new(), diagnostic }));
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
    let is_kept = |service: &Service| {
        let serves_too = |(other, served): (&FileId, &BTreeMap<Service, _>)| {
            served.contains_key(service) && (*other == id || view.gets_both(catalog, id, *other))
        };
        services.get_key_value(&id).into_iter().chain(services).any(serves_too)
    };
    let replaced =
        replaced_files(catalog, view, id).filter_map(|other| services.get(&other)).flatten();
    let lost: Vec<_> = replaced.filter(|(service, _)| !is_kept(service)).collect();
    let example = lost.iter().map(|(_, placed)| placed).min_by_key(|placed| placed.id)?;
    let mut types = BTreeSet::new();
    for (service, _) in &lost {
        types.insert(service.types.as_str());
    }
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
