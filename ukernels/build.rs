//! Embeds this folder for the targets that the crate's features name.

fn main() {
    let mut build = ukembed_build::Build::new(".");
    #[allow(clippy::disallowed_methods, reason = "Cargo reruns a script when its features change")]
    let features = std::env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    if !features.is_empty() {
        build.targets(features);
    }
    build.embed("ukernels");
}
