//! Embeds this folder for the build's target list, and for the targets that the features name.
//!
//! Cargo gives every dependent one build with all their features, so a feature must only add.

use ukembed_build::Build;

#[allow(clippy::disallowed_methods, reason = "it tells Cargo")]
fn variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var(name).ok()
}

fn main() {
    let features = variable("CARGO_CFG_FEATURE").unwrap_or_default();
    if features.is_empty() {
        return Build::new(".").embed("ukernels");
    }
    let list = variable("UKEMBED_TARGETS")
        .or_else(|| variable("GPU_TARGETS").filter(|list| !list.trim().is_empty()))
        .unwrap_or("all".into());
    // A crate that names its targets builds even where the variables are meant for another tool.
    if Build::new(".").targets(format!("{list};{features}")).try_embed("ukernels").is_err() {
        Build::new(".").targets(features).embed("ukernels");
    }
}
