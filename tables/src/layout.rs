//! What a table holds, in the flat form that every language's table is written from.

use crate::payload::Payload;
use crate::plan::Verified;
use std::collections::BTreeMap;
use ukembed::__private::path_hashes;
use ukembed_catalog::{File, Level, Preference, Selection, View};
use ukembed_diagnostics::Target;

pub(crate) struct Layout<'a> {
    pub name: &'a str,
    pub selection: &'a Selection<'a>,
    /// Sorted by path.
    pub files: Vec<FileRow<'a>>,
    /// From a role or a file name to the positions in `files` of that role's files.
    pub roles: BTreeMap<String, Vec<usize>>,
    /// Every declared component, the preferred first.
    pub components: Vec<ComponentRow<'a>>,
    pub iree_release: &'a str,
    pub level: &'a str,
    pub encoding: &'a str,
}

pub(crate) struct FileRow<'a> {
    pub file: &'a File,
    pub payload: Payload<'a>,
    pub component: Option<&'a str>,
    /// A mask over `Selection::views`.
    pub views: u128,
    /// Positions in `Layout::files`.
    pub named_by: Vec<usize>,
}

pub(crate) struct ComponentRow<'a> {
    pub name: &'a str,
    pub views: u128,
    /// A mask over `Layout::components`.
    pub conflicts: u64,
}

impl ComponentRow<'_> {
    pub(crate) fn is_built(&self) -> bool {
        self.views != 0
    }
}

impl<'a> Layout<'a> {
    pub(crate) fn new(
        name: &'a str,
        selection: &'a Selection<'a>,
        preference: &Preference,
        verified: &'a Verified,
        payloads: Vec<Payload<'a>>,
    ) -> Self {
        let catalog = selection.catalog;
        let views = |has: &dyn Fn(&View) -> bool| {
            let chosen = selection.views.iter().enumerate().filter(|(_, view)| has(view));
            chosen.map(|(bit, _)| 1 << bit).sum()
        };
        let positions = |ids: &[usize]| -> Vec<usize> {
            ids.iter().filter_map(|id| selection.files.binary_search(id).ok()).collect()
        };
        let row = |((id, file), payload): ((&usize, &'a File), _)| FileRow {
            file,
            payload,
            component: catalog.component_of(file),
            views: views(&|view| view.files.contains(id)),
            named_by: positions(&file.named_by),
        };
        let mut roles = BTreeMap::new();
        for file in selection.files() {
            let peers = positions(&catalog.roles[&file.role]);
            roles.insert(file.role.clone(), peers.clone());
            roles.insert(file.source.name().into(), peers);
        }
        let order = preference.order();
        let component = |i: &usize| {
            let component = &catalog.manifest.components[*i];
            let rivals =
                order.iter().enumerate().filter(|(_, rival)| component.conflicts.contains(**rival));
            ComponentRow {
                name: &component.name,
                views: views(&|view| view.components.contains(*i)),
                conflicts: rivals.map(|(bit, _)| 1 << bit).sum(),
            }
        };
        Self {
            name,
            selection,
            files: selection.files.iter().zip(selection.files()).zip(payloads).map(row).collect(),
            roles,
            components: order.iter().map(component).collect(),
            iree_release: verified.iree_release.as_deref().unwrap_or("none"),
            encoding: if verified.bytecode.is_some() { "bytecode" } else { "text" },
            level: verified.level.map_or("none", Level::name),
        }
    }

    /// The key, the displacements and the slots of the perfect hash of the paths.
    pub(crate) fn paths(&self) -> (u64, Vec<(u32, u32)>, Vec<u32>) {
        let state = phf_generator::generate_hash_with_hash_fn(&self.files, |row, key| {
            // `Hashes` has no constructor.
            let mut hashes = phf_shared::hash(&0u8, key);
            [hashes.g, hashes.f1, hashes.f2] = path_hashes(row.file.path(), *key);
            hashes
        });
        (state.key, state.disps, state.map.iter().map(|file| *file as u32).collect())
    }

    /// The built targets, in the order of their views.
    pub(crate) fn targets(&self) -> Vec<&'a str> {
        self.targets_in(u128::MAX)
    }

    pub(crate) fn targets_in(&self, views: u128) -> Vec<&'a str> {
        let chosen =
            self.selection.views.iter().enumerate().filter(|(bit, _)| views >> bit & 1 == 1);
        chosen.filter_map(|(_, view)| view.target.as_ref().map(Target::as_str)).collect()
    }

    /// The manifest's targets, each with its fallback.
    pub(crate) fn declared(&self) -> Vec<(&'a str, Option<&'a str>)> {
        let declared = self.selection.catalog.manifest.targets.declared();
        declared.map(|(target, fallback)| (target.as_str(), fallback.map(Target::as_str))).collect()
    }

    /// The names of the built components, sorted.
    pub(crate) fn built_components(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        for component in self.components.iter().filter(|component| component.is_built()) {
            names.insert(names.partition_point(|name| *name < component.name), component.name);
        }
        names
    }

    /// Each target that a built one serves (a generic's members too), and the components built for it.
    pub(crate) fn components_by_target(&self) -> Vec<(Target, Vec<&'a str>)> {
        let manifest = &self.selection.catalog.manifest;
        let served = |target: Target| {
            let view = self.selection.view_for(&target);
            let names = view.components.iter().map(|i| manifest.components[i].name.as_str());
            view.target.is_some().then(|| (target, names.collect()))
        };
        manifest.targets.all().into_iter().filter_map(served).collect()
    }
}
