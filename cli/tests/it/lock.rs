//! When `ukembed.lock` stands in for IREE, and when it does not.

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
fn any_difference_voids_the_lock() {
    for (path, text, message) in [
        ("b_gfx950.mlir", Some("module {}"), "b_gfx950.mlir has changed"),
        ("a_gfx942.mlir", Some(&*VALID.replace('\n', "\r\n")), "other line ends"),
        ("test/t.mlir", Some(""), "test/t.mlir has changed"),
        ("ukembed.toml", Some("# note"), "ukembed.toml has changed"),
        ("ukembed.toml", None, "ukembed.toml was removed"),
        ("b_gfx950.mlir", None, "b_gfx950.mlir was removed"),
        ("c.mlir", Some(VALID), "c.mlir was added"),
        ("ukembed.lock", Some("<<<<<<< HEAD"), "invalid TOML"),
    ] {
        let (p, path) = (locked(), format!("k/{path}"));
        match text {
            Some(text) => p.write(&path, text),
            None => std::fs::remove_file(p.path(&path)).unwrap(),
        }
        embed_without_iree(&p).fails_once(2, message);
    }
}

#[test]
fn a_stale_lock_is_noted_and_a_failed_one_is_not_written() {
    let p = locked();
    let before = p.read("k/ukembed.lock");
    p.write("k/c.mlir", VALID);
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
