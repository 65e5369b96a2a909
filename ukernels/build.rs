//! Embeds this folder for the build's target list, and for the targets that the features name.
//!
//! Cargo gives every dependent one build with all their features, so a feature must only add.

use ukembed_tables::{Level, Locked};

#[allow(clippy::disallowed_methods, reason = "it tells Cargo")]
fn variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var(name).ok()
}

fn main() {
    let features = variable("CARGO_CFG_FEATURE").unwrap_or_default();
    let mut build = Locked::new(".");
    build.level(Level::Run);
    if features.is_empty() {
        return build.embed("ukernels");
    }
    let own_list = variable("UKEMBED_TARGETS");
    let shared_list = variable("GPU_TARGETS").filter(|list| !list.trim().is_empty());
    let list = own_list.clone().or(shared_list).unwrap_or("all".into());
    // A crate that names its targets builds whatever the variables say. GPU_TARGETS may well be
    // meant for another tool.
    build.targets(format!("{list};{features}")).allow("unserved-target");
    if build.try_embed("ukernels").is_err() {
        build.targets(features).embed("ukernels");
        if own_list.is_some() {
            println!(
                "cargo::warning=UKEMBED_TARGETS is ignored: {list:?} is no list of known targets"
            );
        }
    }
}
