//! What a build script tells Cargo.

use crate::layout::Layout;
use std::path::Path;
use ukembed_catalog::join;
use ukembed_host::env;

/// Cargo shows one line for each directive, and would read an unmarked line as another directive.
pub(crate) fn say(directive: &str, text: &str) {
    text.lines().for_each(|line| println!("cargo::{directive}={line}"));
}

/// Asks for a rerun when the catalog changes, or anything else that this process has read.
///
/// Cargo scans a watched folder in depth, so it also sees a file come or go.
pub(crate) fn watch(catalog: &Path) {
    let inputs = env::inputs();
    for path in [catalog].into_iter().chain(inputs.files.iter().map(|path| &**path)) {
        say("rerun-if-changed", &path.display().to_string());
    }
    inputs.variables.iter().for_each(|name| say("rerun-if-env-changed", name));
}

/// Gives the crate a `cfg` for each built component, and its dependents the same as metadata.
pub(crate) fn publish(layout: &Layout<'_>) {
    let name = layout.name;
    let every_target = layout.selection.catalog.manifest.targets.all();
    let mut possible = Vec::new();
    for component in &layout.components {
        possible.push(format!("\"{}\"", component.name));
        possible
            .extend(every_target.iter().map(|target| format!("\"{}:{target}\"", component.name)));
    }
    say("rustc-check-cfg", &format!("cfg({name}_component, values({}))", join(possible)));

    let cfg = |value: &str| say("rustc-cfg", &format!("{name}_component=\"{value}\""));
    let metadata =
        |key: &str, items: &[&str]| say("metadata", &format!("{name}_{key}={}", items.join(",")));
    metadata("targets", &layout.targets());
    metadata("components", &layout.built_components());
    layout.built_components().into_iter().for_each(cfg);
    for (target, components) in layout.components_by_target() {
        metadata(&format!("components_{target}"), &components);
        components.iter().for_each(|component| cfg(&format!("{component}:{target}")));
    }
}
