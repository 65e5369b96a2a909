//! Seeded properties of tables, over random catalogs.

mod c_agrees;
mod subsets;

use crate::layout::Layout;
use crate::payload::payloads;
use crate::plan::Verified;
use std::path::Path;
use ukembed::__private::{Data, Paths, RawComponent, RawFile, RawTable, phf};
use ukembed::{File, Table};
use ukembed_catalog::Level;
use ukembed_catalog::{Catalog, Preference, Sdks, Selection, TargetList};
use ukembed_diagnostics::Source;

const PROCESSORS: [&str; 7] = ["gfx942", "gfx950", "gfx90a", "gfx1100", "gfx1151", "npu", "fork"];
const GENERICS: [&str; 2] = ["gfx9-4-generic", "gfx11-generic"];
const ROLES: [&str; 5] = ["p", "q", "r", "s", "t"];
const COMPONENTS: [&str; 4] = ["a", "b", "c", "d"];

/// `None` when chance gave the catalog a fault.
fn random_catalog(rng: &mut fastrand::Rng) -> Option<Catalog> {
    let source = |path: String, text: String| Source::new(path.clone(), path.into(), text.into());
    let mut manifest =
        "target.npu.fallback = 'gfx11-generic'\ntarget.fork.fallback = 'gfx942'\n".to_owned();
    for (i, name) in COMPONENTS.iter().enumerate() {
        let rivals: Vec<_> = COMPONENTS[..i].iter().filter(|_| rng.u8(..3) == 0).collect();
        let default = ["", "default-when.rocm = '>=6'", "default-when.rocm = '<6'"][rng.usize(..3)];
        manifest += &format!(
            "[component.{name}]\nfiles = ['{name}/*']\nconflicts = {rivals:?}\n{default}\n"
        );
    }
    let targets = [&PROCESSORS[..], &GENERICS].concat();
    let mut files = std::collections::BTreeMap::new();
    for _ in 0..rng.usize(1..14) {
        let folder = if rng.bool() { "core" } else { COMPONENTS[rng.usize(..4)] };
        let words: String =
            (0..rng.usize(..3)).map(|_| format!("_{}", targets[rng.usize(..9)])).collect();
        let text: String = ROLES
            .iter()
            .filter(|_| rng.u8(..5) == 0)
            .map(|role| format!("\"{role}.mlir\""))
            .collect();
        files.insert(format!("{folder}/{}{words}.mlir", ROLES[rng.usize(..5)]), text);
    }
    let files = files.into_iter().map(|(path, text)| source(path, text)).collect();
    Catalog::from_sources(Path::new("."), Some(source("ukembed.toml".into(), manifest)), files).ok()
}

fn text(text: &str) -> &'static str {
    text.to_owned().leak()
}

fn slice<T>(items: impl IntoIterator<Item = T>) -> &'static [T] {
    Vec::from_iter(items).leak()
}

fn map<K: Copy + phf::PhfHash, V: Copy>(entries: Vec<(K, V)>) -> phf::Map<K, V> {
    let state =
        phf_generator::generate_hash(&entries.iter().map(|entry| entry.0).collect::<Vec<_>>());
    phf::Map {
        key: state.key,
        disps: slice(state.disps),
        entries: slice(state.map.iter().map(|i| entries[*i])),
    }
}

fn layout<'a>(name: &'a str, selection: &'a Selection<'a>, preference: &Preference) -> Layout<'a> {
    static VERIFIED: Verified =
        Verified { level: Some(Level::Lit), iree_release: None, bytecode: None };
    Layout::new(name, selection, preference, &VERIFIED, payloads(selection, &|_| None, false))
}

/// The table that the generated source would define.
fn table(selection: &Selection<'_>, preference: &Preference) -> &'static Table {
    let layout = layout("t", selection, preference);
    let (key, displacements, slots) = layout.paths();
    let files = layout.files.iter().map(|row| {
        File(RawFile {
            path: text(row.file.path()),
            role: text(&row.file.role),
            targets: slice(row.file.targets.iter().map(|target| text(target.as_str()))),
            component: row.component.map(text),
            views: row.views,
            named_by: slice(row.named_by.iter().map(|file| *file as u32)),
            sha256: &[0; 32],
            data: Data::Plain(&[0]),
        })
    });
    let components = layout.components.iter();
    Box::leak(Box::new(Table(RawTable {
        files: slice(files),
        paths: Paths { key, displacements: slice(displacements), slots: slice(slots) },
        roles: map(layout
            .roles
            .iter()
            .map(|(name, files)| (text(name), slice(files.iter().map(|file| *file as u32))))
            .collect()),
        targets: slice(layout.targets().into_iter().map(text)),
        declared: slice(
            layout.declared().into_iter().map(|(name, fallback)| (text(name), fallback.map(text))),
        ),
        components: slice(components.map(|c| RawComponent {
            name: text(c.name),
            views: c.views,
            conflicts: c.conflicts,
        })),
        iree_release: "",
        level: "",
        encoding: "",
    })))
}
