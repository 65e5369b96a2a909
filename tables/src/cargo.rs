//! What a build script tells Cargo.

use crate::Error;
use crate::layout::Layout;
use crate::plan::Request;
use std::path::Path;
use ukembed_catalog::MANIFEST;
use ukembed_diagnostics::{Diagnostic, Rule, Severity, causes, join};
use ukembed_host::env;

/// Writes the tables of a request if its catalog passes, and returns the findings to show.
type Embed<'a> = &'a dyn Fn(&Request) -> ukembed_diagnostics::Result<Vec<Diagnostic>>;

/// Has `embed` write the Rust table `name` into `OUT_DIR`, and tells Cargo what came of it.
pub fn embed_in_build_script(request: &Request, name: &str, embed: Embed<'_>) -> Result<(), Error> {
    let result = embed_in_out_dir(request, name, embed);
    watch(&request.dir);
    result.map_err(Error)
}

fn embed_in_out_dir(
    request: &Request,
    name: &str,
    embed: Embed<'_>,
) -> ukembed_diagnostics::Result<()> {
    let Some(out) = env::inherited("OUT_DIR") else {
        return Err(ukembed_diagnostics::Error::Setup(
            "OUT_DIR is not set: `Build` and `Locked` work only in a build script".into(),
        ));
    };
    let request = Request { name: name.into(), out: out.into(), ..request.clone() };
    let mut findings = embed(&request)?;
    if request.dir.canonicalize().is_ok_and(|dir| request.out.starts_with(dir)) {
        let message = "the catalog holds Cargo's output, so every build reruns this script";
        let warning = Diagnostic::warning(Rule::Rebuilds, message);
        findings.push(warning.help("move the catalog into a folder of its own"));
    }
    for cause in causes(&findings) {
        let finding = cause.message();
        // Cargo shows all as warnings. Of the notes, only those on the lock and the manifest ask for anything.
        let is_in_manifest = finding.place.as_ref().is_some_and(|at| at.source.path == MANIFEST);
        if finding.severity == Severity::Warning || finding.rule == Rule::Lock || is_in_manifest {
            say("warning", &finding.render(false));
        }
    }
    Ok(())
}

/// Shows `error` in Cargo's output, and ends the build script.
pub fn exit_with(error: &Error) -> ! {
    // Cargo shows a failed script's standard error whole, so only headlines go before it.
    say("error", &error.0.headlines());
    eprintln!("{error}");
    std::process::exit(if error.is_catalog_fault() { 1 } else { 2 })
}

/// Cargo shows one line for each directive, and would read an unmarked line as another directive.
fn say(directive: &str, text: &str) {
    text.lines().for_each(|line| println!("cargo::{directive}={line}"));
}

/// Asks for a rerun when the catalog changes, or anything else that this process has read.
///
/// Cargo scans a watched folder in depth, so it also sees a file come or go.
fn watch(catalog: &Path) {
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
