//! `cargo xtask bazel`: the Bazel files that come from Cargo's data, and from our table of targets.

use crate::crate_graph::{self, Crate, Graph, Kind, PLATFORMS, Purpose};
use crate::shell::{Result, root};
use std::collections::BTreeSet;
use std::path::PathBuf;
use ukembed_catalog::{PRODUCTS, TargetList, Targets};
use ukembed_diagnostics::{Error, Target};
use ukembed_host::output;

const GRAPH_FILE: &str = "bazel/private/crate_graph.bzl";
const TARGETS_FILE: &str = "bazel/private/target_table.bzl";

pub fn write() -> Result {
    for (path, bytes) in stale_files()? {
        output::write(&path, bytes)?;
        eprintln!("wrote {}", path.display());
    }
    Ok(())
}

/// Each file that is out of date, with what it should hold.
fn stale_files() -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let graph = crate_graph::resolve()?;
    let mut files = Vec::new();
    for (path, text) in [(GRAPH_FILE, graph_file(&graph)), (TARGETS_FILE, targets_file()?)] {
        let path = root().join(path);
        if !std::fs::read_to_string(&path).is_ok_and(|old| old == text) {
            files.push((path, text.into_bytes()));
        }
    }
    // These are written once, since some have more in them than their crate.
    for (folder, ours) in graph.iter().filter(|(_, entry)| entry.is_ours) {
        let path = root().join(folder).join("BUILD.bazel");
        if !path.exists() {
            let load = r#"load("//bazel:own_crate.bzl", "ukembed_crate")"#;
            let text = format!("{load}\n\nukembed_crate(name = {:?})\n", ours.name);
            files.push((path, text.into_bytes()));
        }
    }
    Ok(files)
}

/// What each item of a target list can select, for Bazel to know before the binary has run.
fn targets_file() -> Result<String> {
    let known = Targets::default();
    let mut items =
        BTreeSet::from_iter(TargetList::families().iter().map(|name| name.to_lowercase()));
    items.extend(known.all().iter().map(Target::to_string));
    items.extend(PRODUCTS.iter().flat_map(|(_, products)| *products).map(|name| name.to_string()));
    let mut rows = String::new();
    for item in items {
        let no_gpu = || Err(Error::Setup("no GPU is looked for".into()));
        let TargetList::Only(targets) = TargetList::parse(&item, &known, "the table", &no_gpu)?
        else {
            return Err(format!("`{item}` names no target").into());
        };
        let reached: BTreeSet<_> = targets.iter().flat_map(|target| known.chain(target)).collect();
        rows +=
            &format!("    {item:?}: {:?},\n", Vec::from_iter(reached.iter().map(Target::as_str)));
    }
    Ok(format!(
        r#""""The built-in targets. `cargo xtask bazel` writes this file, and left_out.bzl reads it."""

# For each item of a target list, the targets whose files it can select.
REACH = {{
{rows}}}
"#
    ))
}

fn graph_file(graph: &Graph) -> String {
    let table = |is_ours: bool| -> String {
        let crates = graph.iter().filter(|(_, entry)| entry.is_ours == is_ours);
        crates
            .map(|(folder, entry)| format!("    {folder:?}: {{\n{}    }},\n", fields(entry, graph)))
            .collect()
    };
    format!(
        r#""""The crates as Cargo resolves them. `cargo xtask bazel` writes this file, and crate.bzl reads it."""

# The first stands for any other.
PLATFORMS = {PLATFORMS:?}

# By their folders in this repository.
OWN_CRATES = {{
{}}}

# By their folders in @ukembed_third_party.
THIRD_PARTY_CRATES = {{
{}}}
"#,
        table(true),
        table(false)
    )
}

/// The lines of one crate's dictionary, in the order that buildifier wants.
fn fields(entry: &Crate, graph: &Graph) -> String {
    let kind = match entry.kind {
        Kind::Library => "library",
        Kind::ProcMacro => "proc-macro",
        Kind::Binary => "binary",
    };
    let mut fields = vec![
        ("edition", format!("{:?}", entry.edition)),
        ("features", format!("{:?}", Vec::from_iter(&entry.features))),
        ("kind", format!("{kind:?}")),
        ("name", format!("{:?}", entry.name)),
        ("package", format!("{:?}", entry.package)),
        ("root", format!("{:?}", entry.root)),
        ("version", format!("{:?}", entry.version)),
    ];
    fields.extend(entry.build_script.iter().map(|path| ("build_script", format!("{path:?}"))));
    for (key, purpose) in [
        ("deps", Purpose::Code),
        ("build_deps", Purpose::BuildScript),
        ("test_deps", Purpose::UnitTests),
    ] {
        let lines = dependency_lines(entry, purpose, graph);
        if !lines.is_empty() {
            fields.push((key, format!("[\n{lines}        ]")));
        }
    }
    fields.sort();
    fields.iter().map(|(key, value)| format!("        {key:?}: {value},\n")).collect()
}

fn dependency_lines(entry: &Crate, purpose: Purpose, graph: &Graph) -> String {
    let mut lines = String::new();
    for (dependency, platforms) in &entry.dependencies {
        if dependency.purpose != purpose {
            continue;
        }
        lines += &format!("            {{\"crate\": {:?}", dependency.folder);
        if platforms.len() < PLATFORMS.len() {
            lines += &format!(", \"platforms\": {:?}", Vec::from_iter(platforms));
        }
        if dependency.name != graph[&dependency.folder].name {
            lines += &format!(", \"rename\": {:?}", dependency.name);
        }
        lines += "},\n";
    }
    lines
}

#[cfg(test)]
mod tests {
    #[test]
    fn bazel_files_are_fresh() {
        let stale: Vec<_> =
            super::stale_files().unwrap().into_iter().map(|(path, _)| path).collect();
        assert!(stale.is_empty(), "run `cargo xtask bazel` to renew {stale:?}");
    }
}
