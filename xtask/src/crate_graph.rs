//! The crates that Bazel builds with rules_rust, as Cargo resolves them.

use crate::shell::{Result, cargo};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;
use ukembed_host::process;

/// The machines that the binary may run on. The first stands for any other.
pub const PLATFORMS: [&str; 4] = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
];
const BINARY_PACKAGE: &str = "ukembed-cli";

/// Each crate, by its folder: ours in this repository, and others' among the vendored sources.
pub type Graph = BTreeMap<String, Crate>;

pub struct Crate {
    pub is_ours: bool,
    pub kind: Kind,
    pub package: String,
    /// What Rust calls it.
    pub name: String,
    pub version: String,
    pub edition: String,
    /// Like `build_script`, a path in its folder.
    pub root: String,
    pub build_script: Option<String>,
    pub features: BTreeSet<String>,
    /// With the platforms that need each.
    pub dependencies: BTreeMap<Dependency, BTreeSet<&'static str>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Library,
    ProcMacro,
    Binary,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub purpose: Purpose,
    /// A key of the graph.
    pub folder: String,
    /// What the dependent calls it.
    pub name: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Code,
    BuildScript,
    UnitTests,
}

/// The binary, the unit tests of our libraries in it, and all that those depend on.
pub fn resolve() -> Result<Graph> {
    let mut graph = Graph::new();
    for platform in PLATFORMS {
        let metadata = metadata(platform)?;
        let binary = find(&metadata["packages"], "name", BINARY_PACKAGE)?;
        let (mut waiting, mut seen) = (vec![text(binary, "id")?], BTreeSet::new());
        while let Some(id) = waiting.pop() {
            if seen.insert(id) {
                waiting.extend(add(&mut graph, &metadata, id, platform)?);
            }
        }
    }
    Ok(graph)
}

fn metadata(platform: &str) -> Result<Value> {
    let mut command = cargo();
    command.args(["metadata", "--locked", "--format-version=1", "--filter-platform", platform]);
    let output = process::run(&mut command, Vec::new(), Duration::from_secs(600))?;
    if !output.succeeded() {
        return Err(format!("`cargo metadata` {}:\n{}", output.end, output.stderr).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Adds one package as `platform` has it, and returns the ids of those that it needs.
fn add<'a>(
    graph: &mut Graph,
    metadata: &'a Value,
    id: &str,
    platform: &'static str,
) -> Result<Vec<&'a str>> {
    let package = find(&metadata["packages"], "id", id)?;
    let node = find(&metadata["resolve"]["nodes"], "id", id)?;
    let entry = graph.entry(folder(metadata, package)?).or_insert(describe(package)?);
    entry.features.extend(texts(&node["features"]).map(String::from));
    let mut needed = Vec::new();
    for edge in items(&node["deps"]) {
        let other = find(&metadata["packages"], "id", text(edge, "pkg")?)?;
        for kind in items(&edge["dep_kinds"]).map(|kind| &kind["kind"]) {
            let Some(purpose) = entry.purpose_of(kind) else { continue };
            if is_enabled(package, node, &other["name"], kind) {
                let (folder, name) = (folder(metadata, other)?, text(edge, "name")?.into());
                let dependency = Dependency { purpose, folder, name };
                entry.dependencies.entry(dependency).or_default().insert(platform);
                needed.push(text(other, "id")?);
            }
        }
    }
    Ok(needed)
}

impl Crate {
    /// What a dependency of Cargo's `kind` is for. `None` when Bazel builds nothing that needs it.
    fn purpose_of(&self, kind: &Value) -> Option<Purpose> {
        match kind.as_str() {
            None => Some(Purpose::Code),
            Some("build") if self.build_script.is_some() => Some(Purpose::BuildScript),
            Some("dev") if self.is_ours && self.kind != Kind::Binary => Some(Purpose::UnitTests),
            Some(_) => None,
        }
    }
}

/// Cargo also lists an optional dependency that is only named by a feature like `serde?/std`.
fn is_enabled(package: &Value, node: &Value, other: &Value, kind: &Value) -> bool {
    let effects: Vec<_> =
        texts(&node["features"]).flat_map(|feature| texts(&package["features"][feature])).collect();
    let is_switched_on = |name: &str| {
        let (whole, feature_of) = (format!("dep:{name}"), format!("{name}/"));
        effects.iter().any(|effect| *effect == whole || effect.starts_with(&feature_of))
    };
    items(&package["dependencies"])
        .filter(|declared| declared["name"] == *other && declared["kind"] == *kind)
        .any(|declared| {
            let name = declared["rename"].as_str().or(other.as_str());
            declared["optional"] == false || name.is_some_and(is_switched_on)
        })
}

/// A crate, with no features or dependencies yet.
fn describe(package: &Value) -> Result<Crate> {
    let name = text(package, "name")?;
    if !package["links"].is_null() {
        return Err(format!("{name} has `links`, which bazel/private/crate.bzl lacks").into());
    }
    let target =
        |kind| items(&package["targets"]).find(|target| texts(&target["kind"]).any(|k| k == kind));
    let kinds = [
        ("proc-macro", Kind::ProcMacro),
        ("lib", Kind::Library),
        ("rlib", Kind::Library),
        ("bin", Kind::Binary),
    ];
    let main = kinds.into_iter().find_map(|(word, kind)| Some((target(word)?, kind)));
    let (main, kind) = main.ok_or(format!("{name} has neither a library nor a binary"))?;
    let source = |target| relative(Path::new(text(target, "src_path")?), directory(package)?);
    let is_ours = package["source"].is_null();
    // Ours only tell Cargo what to watch.
    let build_script = target("custom-build").filter(|_| !is_ours);
    Ok(Crate {
        is_ours,
        kind,
        package: name.into(),
        name: text(main, "name")?.replace('-', "_"),
        version: text(package, "version")?.into(),
        edition: text(main, "edition")?.into(),
        root: source(main)?,
        build_script: build_script.map(source).transpose()?,
        features: BTreeSet::new(),
        dependencies: BTreeMap::new(),
    })
}

fn folder(metadata: &Value, package: &Value) -> Result<String> {
    if package["source"].is_null() {
        return relative(directory(package)?, Path::new(text(metadata, "workspace_root")?));
    }
    // As `cargo vendor --versioned-dirs` names it.
    Ok(format!("{}-{}", text(package, "name")?, text(package, "version")?))
}

fn directory(package: &Value) -> Result<&Path> {
    Ok(Path::new(text(package, "manifest_path")?).parent().ok_or("a manifest has no folder")?)
}

fn relative(path: &Path, base: &Path) -> Result<String> {
    let outside = |_| format!("{} is outside {}", path.display(), base.display());
    Ok(path.strip_prefix(base).map_err(outside)?.to_string_lossy().into())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    items(list).filter_map(Value::as_str)
}

fn text<'a>(object: &'a Value, key: &str) -> Result<&'a str> {
    Ok(object[key].as_str().ok_or_else(|| format!("`cargo metadata` gave no `{key}`"))?)
}

fn find<'a>(list: &'a Value, key: &str, value: &str) -> Result<&'a Value> {
    let found = items(list).find(|item| item[key] == value);
    Ok(found.ok_or_else(|| format!("`cargo metadata` has nothing whose {key} is {value}"))?)
}
