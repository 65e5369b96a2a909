//! The level is the call's, else the manifest's, else `run`.

use crate::edits::*;
use crate::support::*;

const NO_BARRIERS: Edit = Sub(KERNEL, "gpu.barrier", "// gpu.barrier");
const PRINT_LEVEL: &str = "println!(\"{}\", kernels::TABLE.level())";

/// Bazel and CMake have the like among their own tests.
#[test]
fn with_no_option_a_wrong_kernel_fails_each_way_to_build() {
    for (edit, error) in [(SUBTRACT, "error[wrong-result]"), (NO_BARRIERS, "error[race]")] {
        let p = Project::starter(&[edit]);
        for command in ["embed k --out out", "lock k", "spec k --device gfx942 -o spec.mlir"] {
            p.run(command).exits(1).says(error);
        }
        for output in ["out", "k/ukembed.lock", "spec.mlir"] {
            assert!(!p.path(output).exists(), "{output}");
        }
        p.make_crate("wrong", "", "");
        p.cargo("build").run().exits(101).says(error);
    }
}

#[test]
fn the_call_comes_before_the_manifest() {
    let p = Project::small(&[SUBTRACT]);
    p.write(MANIFEST, "level = 'check'");
    for command in ["verify k", "embed k --out out", "lock k", "spec k --device gfx942 -o -"] {
        p.run(command).passes().says("passed `check`");
    }
    p.run("verify k --level lit").passes().says("passed `lit`");
    p.run("embed k --out out --level run").exits(1).says("error[wrong-result]");
    p.make_crate("by-manifest", "", PRINT_LEVEL);
    p.cargo("run").run().prints("check");

    p.write(MANIFEST, "level = 'chek'");
    p.run("verify k").fails_once(1, "did you mean `check`?");
}

#[test]
fn match_only_explains() {
    let p = Project::starter(&[SUBTRACT]);
    p.write(MANIFEST, "level = 'run'\nbudget.spills = 0");
    p.run("match k k/test/Inputs/matmul.mlir --device gfx942").passes().never_says("budget");
}

#[test]
fn a_build_script_without_the_emulator_stops_at_check() {
    let p = Project::small(&[SUBTRACT]);
    p.make_crate("no-emulator", "", PRINT_LEVEL);
    let manifest =
        p.read("Cargo.toml").replace("/embed\" }", "/embed\", default-features = false }");
    p.write("Cargo.toml", manifest);
    p.cargo("run").run().prints("check");
    p.write(MANIFEST, "level = 'run'");
    p.cargo("build").run().exits(101).says("needs the emulator");
}

#[test]
fn crates_that_only_consume_a_lock_compile_no_emulator() {
    for package in ["ukembed-ukernels", "ukembed-example", "ukembed-consumer"] {
        let mut tree =
            Project::empty().cargo(&format!("tree --locked -e normal,build -p {package}"));
        tree.current_dir(repository())
            .run()
            .passes()
            .says("ukembed-tables")
            .never_says("ukembed-emulate");
    }
}

#[test]
fn nothing_to_run_brings_no_new_warning() {
    let plain = Project::new(&[
        ("k/a.mlir", "func.func @f() { return }"),
        ("k/ukembed.toml", "allow = ['unused-kernel']"),
    ]);
    let specialising = Project::copy_of("cli/tests/rules/contradiction/ok-named-contraction");
    let unknown = Project::starter(&[Move(PATTERN, "k/gfx1030/ukernel_patterns.mlir")]);
    let other_op = Project::empty();
    for (fixture, path) in [("argmax", "argmax"), ("argmax_pattern", "patterns_gfx1030")] {
        let fixture = repository().join(format!("cli/tests/fixtures/{fixture}.mlir"));
        other_op.write(&format!("k/{path}.mlir"), std::fs::read(fixture).unwrap());
    }
    for p in [plain, specialising, unknown, other_op] {
        let at_check = p.run("verify k --level check").passes().stderr;
        let at_run = p.run("verify k").passes().stderr;
        for warning in at_run.lines().filter(|line| line.starts_with("warning")) {
            assert!(at_check.contains(warning), "{at_run}");
        }
    }
}

#[test]
fn a_budget_beyond_the_level_is_said_to_be_unchecked() {
    let p = Project::small(&[]);
    p.write(MANIFEST, "[budget]\nspills = 0\noccupancy = 1");
    let spills = "the `spills` budget was not checked: it needs the level `lower`";
    let occupancy = "the `occupancy` budget was not checked: it needs the level `run`";
    for command in ["verify k", "spec k --device gfx942 -o -", "lock k"] {
        p.run(&format!("{command} --level check --deny-warnings"))
            .passes()
            .says(spills)
            .says(occupancy);
    }
    p.ukembed("embed k --out out").without_iree().run().passes().says(spills);
    p.make_locked_crate("budgets", "", "");
    p.cargo("build").run().passes().says(spills);
    p.run("verify k --level lower").passes().says(occupancy).never_says(spills);
}

/// Each compile after the first probe's waits until the first finding is on standard error.
#[test]
fn a_finding_is_printed_before_the_work_ends() {
    let p = Project::small(&[SUBTRACT]);
    p.wrap_iree(
        r#"case "$*" in *--iree-hal-dump-executable-intermediates-to*--mlir-print-ir-tree-dir*)
             if [ -e "$here/first" ]; then
               for _ in $(seq 100); do grep -q 'error\[wrong-result\]' "$here/log" && break; sleep 0.1; done
               grep -q 'error\[wrong-result\]' "$here/log" || touch "$here/late"
             fi
             touch "$here/first" ;;
           esac"#,
    );
    p.shell("CARGO_MAKEFLAGS= taskset -c 0 ukembed verify k 2>log").run().exits(1);
    assert!(p.path("first").exists() && !p.path("late").exists());
    assert_eq!(p.read("log").matches("error[wrong-result]").count(), 1);
    assert!(p.read("log").contains("of the `smallest` probe"));
}

#[test]
fn a_terminal_shows_progress() {
    let p = Project::small(&[]);
    let script = "import pty, sys; pty.spawn(sys.argv[1:])";
    let mut in_terminal = p.python();
    in_terminal
        .args(["-c", script, env!("CARGO_BIN_EXE_ukembed"), "verify", "k"])
        .env("TERM", "xterm");
    in_terminal.run().passes().says("probes [").says("2 files passed `run`");
}
