//! When `ukembed.lock` stands in for IREE, and when it does not.

use crate::edits::*;
use crate::support::*;

fn locked() -> Project {
    let test = "// RUN: true";
    let p = Project::new(&[
        ("k/a_gfx942.mlir", VALID),
        ("k/b_gfx950.mlir", VALID),
        ("k/test/t.mlir", test),
        ("k/ukembed.toml", ""),
    ]);
    p.ukembed("lock k").env("UKEMBED_TARGETS", "gfx942").run().passes().says("3 files passed");
    p
}

fn embed_without_iree(p: &Project) -> Run {
    p.ukembed("embed k --out out --targets gfx942").without_iree().run()
}

#[test]
fn a_locked_build_gives_the_same_table() {
    let p = locked();
    embed_without_iree(&p).passes().says("according to ukembed.lock");
    p.run("embed k --out verified --targets gfx942").passes().never_says("ukembed.lock");
    assert_eq!(p.read("out/kernels.rs"), p.read("verified/kernels.rs"));
    p.ukembed("verify k").without_iree().run().fails_once(2, "iree-opt was not found");
}

#[test]
fn a_stale_lock_is_noted_and_a_failed_one_is_not_written() {
    let p = locked();
    let before = p.read("k/ukembed.lock");
    p.write("k/c.mlir", VALID);
    embed_without_iree(&p).fails_once(2, "c.mlir was added");
    p.run("embed k --out out --deny-warnings").passes().says("c.mlir was added");
    p.write("k/c.mlir", INVALID);
    p.run("lock k").exits(1);
    assert_eq!(p.read("k/ukembed.lock"), before);
}

#[test]
fn what_was_unchecked_stays_unchecked() {
    let p = Project::new(&[("k/a_gfx942.mlir", "// REQUIRES: gpu\n// RUN: false")]);
    p.run("lock k").passes();
    embed_without_iree(&p).passes().says("partly unchecked when it was locked");
    p.ukembed("embed k --out out --deny-warnings")
        .without_iree()
        .run()
        .fails_once(2, "this build denies them");
    p.run("lock k --allow unchecked").passes();
    embed_without_iree(&p).fails_once(2, "it allows `unchecked`");
}

fn git(p: &Project, args: &str) -> Run {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
    p.command("git").args(identity).args(args.split(' ')).run()
}

#[test]
fn two_relocked_branches_never_merge_into_a_lock_that_passes() {
    let p = Project::small(&[Copy(KERNEL, "k/z.mlir"), Sub("k/z.mlir", "matmul_16x16", "spare")]);
    // Enough files between the two for Git to merge their lines.
    (0..4).for_each(|i| p.write(&format!("k/n{i}.mlir"), VALID));
    let commit = |flags: &str| {
        p.run(&format!("lock k --level check {flags}")).passes();
        git(&p, "add k").passes();
        git(&p, "commit -qm change").passes();
    };
    git(&p, "init -qb main").passes();
    commit("--allow unused-kernel");
    git(&p, "checkout -qb rename").passes();
    p.edit(&[Sub("k/z.mlir", "@spare", "@renamed")]);
    commit("");
    git(&p, "checkout -q main").passes();
    p.edit(&[
        Sub(PATTERN, "matmul_f16.mlir", "z.mlir"),
        Sub(PATTERN, "\"matmul_16x16\"", "\"spare\""),
    ]);
    commit("");

    let embed = || p.ukembed("embed k --out out --allow unused-kernel").without_iree().run();
    embed().passes();
    git(&p, "merge rename").exits(1).says("CONFLICT (content): Merge conflict in k/ukembed.lock");
    embed().fails_once(2, "does not cover this build");
    // The conflict does not cost the lock its settings.
    p.run("lock k --level check")
        .fails_once(1, "error[missing-function]")
        .says("allowing `unused-kernel`");
    git(&p, "merge --abort").passes();
    for side in ["ours", "theirs"] {
        git(&p, &format!("merge --no-commit -X {side} rename")).passes();
        embed().fails_once(2, "it was merged or edited");
        git(&p, "merge --abort").passes();
    }
}

#[test]
fn what_run_lines_read_under_test_is_covered() {
    let test = "// RUN: cd %S && cat expected.txt Inputs/data.bin .flags ../../data/test/a.txt";
    let data = [
        "k/gfx942/test/expected.txt",
        "k/gfx942/test/Inputs/data.bin",
        "k/gfx942/test/.flags",
        "k/data/test/a.txt",
    ];
    for files in ["", "--file gfx942/a.mlir --file gfx942/test/t.mlir"] {
        let p = Project::new(&[("k/gfx942/a.mlir", VALID), ("k/gfx942/test/t.mlir", test)]);
        data.iter().for_each(|path| p.write(path, "old"));
        p.run(&format!("lock k {files}")).passes();
        let embed = || p.ukembed(&format!("embed k --out out {files}")).without_iree().run();
        for path in data {
            p.write(path, "new");
            embed().fails_once(2, &format!("{} has changed", &path[2..]));
            std::fs::remove_file(p.path(path)).unwrap();
            embed().fails_once(2, &format!("{} was removed", &path[2..]));
            p.write(path, "old");
        }
        p.write("k/gfx942/test/.DS_Store", "");
        p.write("k/README.md", "");
        embed().passes();
    }
}

#[test]
fn renewing_keeps_the_allowances_and_takes_the_level_as_any_call_does() {
    let p = Project::new(&[("k/a_gfx942.mlir", VALID), (MANIFEST, "allow = ['spill']")]);
    let lock = |flags: &str| {
        p.run(&format!("lock k {flags}")).passes();
        let text = p.read("k/ukembed.lock");
        text.lines()
            .filter(|line| line.starts_with("level") || line.starts_with("allow"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(lock("--allow overlap,race"), r#"level = "run" allow = ["overlap", "race"]"#);
    // What the manifest allowed does not outlive its entry there.
    p.write(MANIFEST, "");
    assert_eq!(lock(""), r#"level = "run" allow = ["overlap", "race"]"#);
    assert_eq!(lock("--level lit"), r#"level = "lit" allow = ["overlap", "race"]"#);
    assert_eq!(lock("--allow race"), r#"level = "run" allow = ["race"]"#);
    p.write(MANIFEST, "level = 'lit'");
    assert_eq!(lock("--allow="), r#"level = "lit" allow = []"#);
    p.write("k/ukembed.lock", "garbage");
    p.run("lock k").passes().says("its allowances are not kept");
}

#[test]
fn a_lock_from_another_release_is_noted() {
    let p = locked();
    let on_path = || {
        let mut embed = p.ukembed("embed k --out out --deny-warnings");
        embed
            .without_iree()
            .path_first(p.path("iree"))
            .run()
            .passes()
            .says("according to ukembed.lock")
    };
    p.wrap_iree("");
    on_path().never_says("note[lock]");
    p.wrap_iree("[ \"$1\" = --version ] && { echo 'IREE compiler version 9.9.9'; exit; }");
    on_path().says("and the one at hand is 9.9.9");
    p.run("embed k --out out --deny-warnings").passes().says("and the one at hand is 9.9.9");
    // A locked build needs no IREE, so a broken one is no matter.
    p.wrap_iree("exit 1");
    on_path().never_says("note[lock]");

    let this = format!("ukembed = \"{}\"", env!("CARGO_PKG_VERSION"));
    p.write("k/ukembed.lock", p.read("k/ukembed.lock").replace(&this, "ukembed = \"9.0.0\""));
    embed_without_iree(&p).passes().says("was written by ukembed 9.0.0");
}

#[test]
fn an_unchecked_file_that_a_comment_allows_stays_allowed() {
    let p = Project::small(&[
        Sub(PATTERN, "\"dimIsMultipleOf\"(%a, %rows", "\"isTall\"(%a, %rows"),
        Sub(PATTERN, "pdl.pattern", "// ukembed: allow(unchecked)\npdl.pattern"),
        Append(MANIFEST, "native.isTall.kind = 'constraint'"),
    ]);
    p.run("lock k --level check --deny-warnings").passes();
    p.ukembed("embed k --out out --deny-warnings")
        .without_iree()
        .run()
        .passes()
        .says("0 of 2 files passed");
}
