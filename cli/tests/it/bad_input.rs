//! Each kind of bad input gets one clear message and the right exit status.

use crate::support::*;
use std::os::unix::fs::symlink;

#[test]
fn bad_folders() {
    let p = Project::new(&[
        ("empty/notes.txt", ""),
        ("loop/a.mlir", VALID),
        ("broken/a.mlir", VALID),
        ("fifo/a.mlir", VALID),
    ]);
    p.run("verify missing").fails_once(2, "cannot read the folder missing");
    p.run("verify empty/notes.txt").fails_once(2, "is not a folder");
    p.run("verify empty").fails_once(2, "holds no .mlir file");
    symlink(".", p.path("loop/again")).unwrap();
    p.run("verify loop").fails_once(2, "link loop");
    symlink("nowhere", p.path("broken/stray-link")).unwrap();
    symlink("nowhere", p.path("broken/.#lock.mlir")).unwrap();
    p.run("list broken").prints("a.mlir");
    symlink("nowhere", p.path("broken/b.mlir")).unwrap();
    p.run("verify broken").fails_once(2, "cannot read broken/b.mlir");
    p.command("mkfifo").arg("fifo/b.mlir").run().passes();
    p.run("verify fifo").fails_once(2, "not a regular file");
    p.write("empty/new\nline.mlir", VALID);
    p.run("verify empty").fails_once(2, "control characters");
}

/// Root can read a file whatever its mode, and nobody can read this one from its start.
#[cfg(target_os = "linux")]
#[test]
fn an_unreadable_file() {
    let p = Project::new(&[("k/a.mlir", VALID)]);
    symlink("/proc/self/mem", p.path("k/b.mlir")).unwrap();
    p.run("verify k").fails_once(2, "cannot read k/b.mlir");
}

#[test]
fn bad_names() {
    for (files, message) in [
        (["a.mlir", "b_gfx924.mlir"], "nearest known one is `gfx942`"),
        (["a.mlir", "gfx942/b_gfx950.mlir"], "inside a folder for gfx942"),
        (["gfx942/a.mlir", "a_gfx942_gfx950.mlir"], "both have the role `a.mlir` for gfx942"),
        (["x/a.mlir", "y/a.mlir"], "for every device"),
    ] {
        Project::new(&files.map(|path| (path, VALID))).run("list .").fails_once(1, message);
    }
}

#[test]
fn bad_manifests() {
    for (manifest, message) in [
        ("\n[component", "ukembed.toml:2:"),
        ("[componnet.a]", "did you mean `component`?"),
        ("[component.a]\nfiles = 'a.mlir'", "`files` must be an array of strings"),
        ("[component.a]", "lacks the key `files`"),
        ("[component.a]\nfiles = ['a**']", "invalid glob"),
        ("[component.a]\nfiles = []\nconflicts = ['a']", "no other component `a`"),
        ("[component.a]\nfiles = []\ndefault-when = { rocm = '6.3' }", "must be a comparison"),
        ("[component.'a b']\nfiles = []", "cannot be the name"),
        ("component.a.files = ['*']\ncomponent.b.files = ['*']", "in both `a` and `b`"),
        ("[target.npu]\nfallback = 'gfx12-generc'", "did you mean `gfx12-generic`?"),
        ("[target.gfx9-4-generic]\nfallback = 'gfx942'", "falls back to itself"),
        ("allow = ['nothing']", "there is no rule `nothing`"),
    ] {
        Project::new(&[("k/a.mlir", VALID), ("k/ukembed.toml", manifest)])
            .run("verify k")
            .fails_once(1, message);
    }
}

#[test]
fn no_run_line_lets_an_invalid_file_in() {
    let unregistered = "// RUN: iree-opt -allow-unregistered-dialect %s\n\"typo.op\"() : () -> ()";
    let split = "// RUN: iree-opt --split-input-file %s\nfunc.func private @f()\n// -----\nfunc.func private @f()";
    let excused = ["true", "iree-opt %s\n// XFAIL: *", "iree-opt %s\n// UNSUPPORTED: true"]
        .map(|run| INVALID.replace("iree-opt %s", run));
    for text in excused.iter().map(|text| &**text).chain([unregistered, split]) {
        Project::new(&[("k/a.mlir", VALID), ("k/b.mlir", text)])
            .run("verify k")
            .fails_once(1, "error[parse]")
            .says("k/b.mlir:");
    }
}

#[test]
fn a_file_cannot_lean_on_its_neighbours() {
    let p = Project::new(&[
        ("k/a.mlir", "!t = i32\nmodule { // -----"),
        ("k/b.mlir", "}"),
        ("k/c.mlir", "\nfunc.func private @f(!t)"),
        ("k/d.mlir", ""),
    ]);
    p.run("verify k").exits(1).says("3 of 4 files failed").says("k/c.mlir:2:");
}

#[test]
fn a_failure_leaves_earlier_outputs_whole() {
    let p = Project::new(&[("k/a.mlir", VALID)]);
    p.run("embed k --out out").passes();
    let before = p.read("out/kernels.rs");
    p.write("k/a.mlir", INVALID);
    p.run("embed k --out out").fails_once(1, "k/a.mlir:3:");
    assert_eq!(p.read("out/kernels.rs"), before);
    assert_eq!(p.path("out").read_dir().unwrap().count(), 2);
    p.run("embed k --out out --name a-b").fails_once(2, "cannot be a table's name");
}

#[test]
fn a_missing_or_crashing_tool_is_not_the_files_fault() {
    let p = Project::new(&[("k/a.mlir", VALID), ("k/b.mlir", VALID)]);
    p.ukembed("verify k").without_iree().run().fails_once(2, "--install-iree");
    p.ukembed("verify k").env("UKEMBED_IREE_DIR", "k").run().fails_once(2, "no iree-opt in it");
    for (line, message) in [
        ("kill -s SEGV $$", "crashed"),
        ("exit 1", "exited with status 1"),
        ("exit 0", "printed nothing"),
    ] {
        p.wrap_iree(line);
        p.run("verify k").fails_once(2, message);
    }
}

#[test]
fn a_crash_on_one_file_names_that_file() {
    let p = Project::new(&[("k/a.mlir", VALID), ("k/b.mlir", "// poison")]);
    p.wrap_iree("input=$(cat); case $input in *poison*) kill -s ABRT $$;; esac; echo \"$input\" | \"$real\" \"$@\"; exit");
    p.run("verify k").fails_once(1, "crashed").says("k/b.mlir").says("1 of 2 files failed");
}

/// Stages an `iree-opt` that hangs in a child, whose process id it writes down.
fn hanging() -> Project {
    let p = Project::new(&[("k/a.mlir", VALID), ("k/b.mlir", VALID), ("pids", "")]);
    p.wrap_iree("[ $tool = iree-opt ] && { sleep 600 & echo $! >>\"$here/pids\"; wait; }");
    p
}

fn assert_children_end(p: &Project) {
    assert!(!p.read("pids").is_empty());
    for pid in p.read("pids").lines() {
        let state = || p.command("ps").args(["-o", "stat=", "-p", pid]).run().stdout;
        eventually("a process was left behind", || {
            matches!(state().trim().chars().next(), None | Some('Z'))
        });
    }
}

#[test]
fn a_hanging_tool_is_stopped() {
    let p = hanging();
    p.run("verify k --timeout 1").fails_once(2, "timed out");
    assert_children_end(&p);
}

#[test]
fn killing_ukembed_kills_its_tools() {
    let p = hanging();
    let mut child = p.ukembed("verify k").spawn().unwrap();
    eventually("the tool never started", || !p.read("pids").is_empty());
    child.kill().unwrap();
    child.wait().unwrap();
    assert_children_end(&p);
}
