//! What each release wrote, in `tests/released`, still opens.

use crate::edits::*;
use crate::support::*;

/// The folder has a manifest with every key of that release, and the lock that it wrote.
#[test]
fn the_files_of_release_7095b78_open_whole() {
    let p = Project::copy_of("cli/tests/released/7095b78");
    let embed = |flags: &str| {
        p.ukembed(&format!("embed k --out out --level run {flags}")).without_iree().run()
    };
    embed("--allow overlap --deny-warnings")
        .passes()
        .says("3 files passed `run`")
        .says("by an earlier ukembed");
    embed("").fails_once(2, "it allows `overlap`");

    p.run("lock k --deny-warnings").passes().says("3 files passed `run`");
    assert!(p.read("k/ukembed.lock").contains("level = \"run\"\nallow = [\"overlap\"]\n"));
    embed("--allow overlap --deny-warnings").passes().never_says("note[lock]");
}

/// That release's lock said `passed` of a kernel whose failure to compile was allowed.
#[test]
fn a_lock_of_format_1_passes_nothing_that_an_allowance_may_have_hidden() {
    let p = Project::copy_of("cli/tests/released/7095b78");
    p.edit(&[Sub("k/ukembed.lock", "\"overlap\"", "\"lowering\", \"overlap\"")]);
    let embed = |level: &str| {
        let args = format!("embed k --out out --level {level} --allow lowering,overlap");
        p.ukembed(&args).without_iree().run().passes()
    };
    embed("run").says("where `lowering` is allowed").says("2 partly unchecked files");
    embed("check").says("3 files passed `check`");
}

/// The catalog `k`, with the lock that the default level gave, and the other files beside it.
fn of_0bf1008() -> Project {
    let p = Project::empty();
    p.command("cp")
        .arg("-R")
        .arg(repository().join("cli/tests/released/0bf1008/."))
        .arg(".")
        .run()
        .passes();
    p
}

#[test]
fn the_locks_of_release_0bf1008_open_whole() {
    let p = of_0bf1008();
    p.with_no_iree("embed k --out out --deny-warnings")
        .passes()
        .says("3 files passed `check`")
        .says("no kernel was compiled or run");
    p.make_locked_crate(
        "released",
        ".deny_warnings(true)",
        "println!(\"{}\", kernels::TABLE.level())",
    );
    p.cargo("run").run().prints("check").says("no kernel was compiled or run");
    p.with_iree_at_hand("embed k --out out")
        .passes()
        .says("3 files passed `run`")
        .never_says("according");

    p.edit(&[Copy("run.lock", "k/ukembed.lock")]);
    p.with_no_iree("embed k --out out").fails_once(2, "it allows `overlap`");
    p.with_iree_at_hand("embed k --out out --level run --allow overlap --deny-warnings")
        .passes()
        .says("3 files passed `run`")
        .says("according to ukembed.lock");
    assert_eq!(p.table_level(), "run");
}

#[test]
fn the_reports_of_release_0bf1008_open_whole() {
    let p = of_0bf1008();
    let model = "k/test/Inputs/matmul.mlir";
    for (old, command) in [
        ("verify.json", "verify k --cost".into()),
        ("match.json", format!("match k {model} --device gfx942")),
    ] {
        p.write("new.json", p.run(&format!("{command} --format json")).passes().stdout);
        p.run(&format!("diff {old} new.json")).prints("").says("no change");
    }
}
