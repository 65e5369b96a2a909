//! Real crates that depend on this repository.

use crate::support::{Project, repository};
use std::path::Path;
use std::process::Command;

/// Prints each file's path, and checks its bytes against the catalog `k`.
pub const READ_BACK: &str = r#"
    for file in kernels::TABLE.iter() {
        assert_eq!(file.bytes(), std::fs::read(format!("k/{}", file.path())).unwrap());
        println!("{}", file.path());
    }"#;

impl Project {
    /// Makes the project a crate that embeds `k`. `calls` go on the builder.
    pub fn make_crate(&self, name: &str, calls: &str, main: &str) {
        let dependency = |folder| format!("{{ path = {:?} }}", repository().join(folder));
        self.make_crate_with(name, &dependency("runtime"), &dependency("embed"), calls, main);
    }

    pub fn make_crate_with(&self, name: &str, runtime: &str, build: &str, calls: &str, main: &str) {
        let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
        let profile = readme[readme.find("[profile.").unwrap()..].split("```").next().unwrap();
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false\n{profile}\
             [build-dependencies]\nukembed-build = {build}\n[dependencies]\nukembed = {runtime}\n"
        );
        self.write("Cargo.toml", manifest);
        self.write("Cargo.lock", std::fs::read(repository().join("Cargo.lock")).unwrap());
        self.write(
            "build.rs",
            format!("fn main() {{ ukembed_build::Build::new(\"k\"){calls}.embed(\"kernels\"); }}"),
        );
        let module = "#![deny(warnings)]\n#![forbid(unused_imports, unused_qualifications)]\nmod kernels { ukembed::include_table!(\"kernels\"); }";
        self.write("src/main.rs", format!("{module}\nfn main() {{ {main} }}"));
    }

    /// All consumers share one target folder, so that ukembed is compiled once.
    pub fn cargo(&self, args: &str) -> Command {
        let mut command = self.command(env!("CARGO"));
        command
            .args(args.split_whitespace())
            .env("CARGO_NET_OFFLINE", "true")
            .env("CARGO_TERM_COLOR", "never");
        command.env("CARGO_TARGET_DIR", shared_target_folder());
        command
    }
}

/// Where the tests' own builds with Cargo keep their work.
pub fn shared_target_folder() -> std::path::PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("consumers")
}
