//! The runtime without `std`, the weight of a build script, help and completions.

use crate::support::*;
use std::fs;

/// `std` has a panic handler too, so this compiles only if nothing links it.
#[test]
fn a_table_builds_without_std() {
    const LIBRARY: &str = r#"#![no_std]
        mod kernels { include!("../out/kernels.rs"); }

        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }

        #[unsafe(no_mangle)]
        pub extern "C" fn size() -> usize {
            let device = kernels::TABLE.device("gfx942:xnack-").unwrap();
            device.get("a.mlir").unwrap().bytes().len()
        }"#;
    let manifest = format!(
        "[package]\nname = 'bare'\nedition = '2024'\n[workspace]\n[lib]\ncrate-type = ['staticlib']\n\
         [profile.dev]\ndebug = false\npanic = 'abort'\n\
         [dependencies]\nukembed = {{ path = {:?}, default-features = false }}",
        repository().join("runtime")
    );
    let p = Project::new(&[
        ("k/a_gfx942.mlir", VALID),
        ("src/lib.rs", LIBRARY),
        ("Cargo.toml", &manifest),
    ]);
    p.write("Cargo.lock", fs::read(repository().join("Cargo.lock")).unwrap());
    p.run("embed k --out out").passes();
    p.cargo("build").run().passes();
    p.cargo("build --features ukembed/std").run().exits(101).says("duplicate lang item");
}

#[test]
fn help_is_pinned() {
    assert_snapshot("help.txt", &Project::empty().run("--help").passes().stdout);
}

#[test]
fn the_examples_in_help_run() {
    let p = Project::empty();
    p.run("init kernels").passes();
    for command in ["verify", "embed", "resolve", "spec", "lock"] {
        let help = p.run(&format!("{command} --help")).passes().stdout;
        let start = format!("  ukembed {command} ");
        let examples: Vec<_> = help.lines().filter(|line| line.starts_with(&start)).collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            let bin = std::path::Path::new(env!("CARGO_BIN_EXE_ukembed")).parent().unwrap();
            p.command("sh").args(["-c", example]).path_first(bin.into()).run().passes();
        }
    }
}

#[test]
fn shells_get_completions() {
    let p = Project::empty();
    for shell in ["elvish", "fish", "powershell", "zsh", "bash"] {
        let run = p.run(&format!("completions {shell}")).passes().says("deny-warnings");
        p.write("script", run.stdout);
    }
    let complete = r#". ./script; COMP_WORDS=(ukembed verify --level l); COMP_CWORD=3
        _ukembed ukembed l --level; printf '%s\n' "${COMPREPLY[@]}""#;
    p.command("bash").args(["-c", complete]).run().prints("lit lower");
    p.run("completions cmd").exits(2).says("possible values: bash");
}

#[test]
fn a_build_script_compiles_fewer_than_50_crates() {
    let mut tree = Project::empty()
        .cargo("tree --locked -p ukembed-build -e normal,build --prefix none --no-dedupe");
    let listed = tree.current_dir(repository()).run().passes().stdout;
    let crates: std::collections::BTreeSet<_> = listed.lines().collect();
    assert!((5..50).contains(&crates.len()), "{crates:#?}");
}
