//! `ukembed_tables::Locked`, and the features of `ukembed-ukernels`, under a real Cargo.

use crate::consumer::READ_BACK;
use crate::support::*;
use std::collections::BTreeSet;

impl Project {
    /// Like `make_crate`, with `Locked` in the place of `Build`.
    pub fn make_locked_crate(&self, name: &str, calls: &str, main: &str) {
        self.make_crate(name, calls, main);
        let manifest = self.read("Cargo.toml").replace("ukembed-build", "ukembed-tables");
        let manifest = manifest.replace("/embed\"", "/tables\"");
        // Cargo warns of a profile for a crate that is not in the build.
        let lines = manifest.lines().filter(|line| !line.contains("opt-level"));
        self.write("Cargo.toml", Vec::from_iter(lines).join("\n"));
        let script = self.read("build.rs");
        self.write("build.rs", script.replace("ukembed_build::Build", "ukembed_tables::Locked"));
    }
}

const PRINT_TABLE: &str = r#"print!("{}", include_str!(concat!(env!("OUT_DIR"), "/kernels.rs")));"#;

#[test]
fn it_writes_the_table_that_build_writes() {
    let manifest = "[component.new]\nfiles = ['new/*']\nconflicts = ['old']\ndefault-when.rocm = '>=6'\n\
                    [component.old]\nfiles = ['old/*']";
    let p = Project::new(&[
        ("k/new/a_gfx942.mlir", VALID),
        ("k/old/a_gfx942.mlir", VALID),
        ("k/a_gfx1100.mlir", VALID),
        ("k/ukembed.toml", manifest),
    ]);
    p.run("lock k").passes();
    let main =
        format!("const {{ assert!(cfg!(kernels_component = \"old:gfx942\")) }}; {PRINT_TABLE}");
    for calls in
        [".sdk(\"rocm\", \"6.3\")", ".sdk(\"rocm\", \"5\").targets(\"mi300x\").compress(true)"]
    {
        p.make_crate("by-build", calls, &main);
        let by_build = p.cargo("run").run().passes().never_says("warning").stdout;
        p.make_locked_crate("by-locked", calls, &main);
        assert_eq!(p.cargo("run").run().passes().never_says("warning").stdout, by_build);
    }
}

#[test]
fn it_fails_without_a_lock_that_covers_the_build_and_never_runs_iree() {
    let p = Project::new(&[("k/a.mlir", VALID), ("k/gfx942/b.mlir", VALID)]);
    p.count_runs();
    let lock = |flags: &str| (p.run(&format!("lock k {flags}")).passes(), p.runs());
    let fails_until = |flags: &str, why: &str| {
        p.cargo("build").run().exits(101).says(why).says(&format!("run `ukembed lock k{flags}`"));
        assert_eq!(p.runs(), 0);
    };
    let fails = |why: &str| fails_until("", why);
    p.make_locked_crate("light", "", READ_BACK);
    fails("there is no k/ukembed.lock");
    lock("");
    p.cargo("run").run().prints("a.mlir gfx942/b.mlir");
    p.cargo("run -v").run().passes().says("Fresh light");
    p.cargo("run")
        .env("GPU_TARGETS", "gfx950")
        .run()
        .prints("a.mlir")
        .says("no file of its own for gfx950");
    assert_eq!(p.runs(), 0);

    p.write("k/gfx942/b.mlir", INVALID);
    fails("gfx942/b.mlir has changed");
    p.write("k/gfx942/b.mlir", VALID);
    p.write("k/c.mlir", VALID);
    fails("c.mlir was added");
    lock("--level lit");
    fails_until(" --level=run", "it records the level `lit`");
    lock("--level check --allow overlap");
    fails_until(" --allow=", "it allows `overlap`");
    p.write("k/ukembed.lock", p.read("k/ukembed.lock").replace("[\"overlap\"]", "[]"));
    fails("merged or edited");

    lock("--level lit --allow overlap");
    let asks_less = ".level(ukembed_tables::Level::Lit).allow(\"overlap\")";
    p.make_locked_crate("light", asks_less, "println!(\"{}\", kernels::TABLE.level())");
    p.cargo("run").run().prints("lit");
}

#[test]
fn it_reports_what_build_reports() {
    let unchecked = "// REQUIRES: no-such-feature\n// RUN: false\nmodule {}\n";
    let p = Project::new(&[("k/a_gfx942.mlir", unchecked)]);
    p.run("lock k").passes();
    let both = |calls: &str, status, message: &str| {
        for make in [Project::make_crate, Project::make_locked_crate] {
            make(&p, "reports", calls, "");
            p.cargo("build").without_iree().run().exits(status).says(message);
        }
    };
    both("", 0, "a_gfx942.mlir was partly unchecked");
    both(".deny_warnings(true)", 101, "it passed with warnings");
    both(".allow(\"overlapp\")", 101, "did you mean `overlap`?");
    both(".targets(\"gfx950\").require_targets(true)", 101, "no file of its own");
    both(".targets(\"\").require_targets(true)", 101, "`targets` in build.rs is empty");
    p.write("k/ukembed.toml", "\nalow = []");
    both("", 101, "k/ukembed.toml:2:1: error[manifest]");
}

#[test]
fn it_opens_a_released_lock() {
    let p = Project::copy_of("cli/tests/released/7095b78");
    p.make_locked_crate("released", ".sdk(\"rocm\", \"6.3\").allow(\"overlap\")", READ_BACK);
    p.cargo("run").run().passes().says("by an earlier ukembed");
}

#[test]
fn it_compiles_no_verifier() {
    let mut tree =
        Project::empty().cargo("tree --locked -p ukembed-tables -e normal,build --prefix none");
    let listed = tree.current_dir(repository()).run().passes().stdout;
    let crates: BTreeSet<_> = listed.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(crates.contains("ukembed-catalog") && crates.len() < 30, "{crates:?}");
    for heavy in ["ukembed-verify", "ukembed-iree", "ukembed-model", "libc", "annotate-snippets"] {
        assert!(!crates.contains(heavy), "{heavy}");
    }
}

/// Cargo builds a crate once, with the features of all its dependents together.
#[test]
fn a_feature_of_our_kernels_takes_no_file_from_another_dependent() {
    let p = Project::empty();
    p.write("Cargo.lock", std::fs::read(repository().join("Cargo.lock")).unwrap());
    p.write(
        "src/main.rs",
        "fn main() { for file in &ukembed_ukernels::TABLE { println!(\"{}\", file.path()) } }",
    );
    let files = |features: &str, list: Option<&str>| {
        let manifest = format!(
            "[package]\nname = 'dependent'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false\n\
             [dependencies]\nukembed-ukernels = {{ path = {:?}, default-features = false, features = [{features}] }}",
            repository().join("ukernels")
        );
        p.write("Cargo.toml", manifest);
        p.cargo("run")
            .without_iree()
            .envs(list.map(|list| ("GPU_TARGETS", list)))
            .run()
            .passes()
            .stdout
    };
    let selected = |list: &str| {
        p.ukembed(&format!("list --targets={list}"))
            .arg(repository().join("ukernels"))
            .run()
            .passes()
            .stdout
    };
    assert_eq!(files("", None), selected("all"));
    assert_eq!(files("'gfx942'", None), selected("all"));
    assert_eq!(files("'gfx942'", Some("gfx1100")), selected("gfx942,gfx1100"));
    assert_eq!(files("'gfx942'", Some(";")), selected("gfx942"));
    assert_eq!(files("'gfx942'", Some("sm_90")), selected("gfx942"));
}
