//! A tool's own failure is exit status 2. It is not cached, and no kernel is blamed for it.

use crate::support::*;

/// The real tools, except where `line` steps in while the file `broken` exists.
fn with_failure(line: &str) -> Project {
    let p = Project::small(&[]);
    p.write("broken", "");
    p.wrap_iree(&format!("if [ -e \"$here/broken\" ]; then\n{line}\nfi"));
    p
}

#[track_caller]
fn assert_is_the_tools_fault(p: &Project, message: &str) {
    let verify = || p.run("verify k --level run --deny-warnings");
    verify().fails_once(2, message).never_says("[lowering]").never_says("[unchecked]");
    // The tools have not changed, so a cached failure would show.
    std::fs::remove_file(p.path("broken")).unwrap();
    verify().passes().says("2 files passed `run`");
}

#[test]
fn while_describing_a_target() {
    for failure in [
        "exit 1",
        "echo '<unknown>:0: error: disk on fire' >&2; exit 1",
        "exit 0",
        "echo \"Unknown command line argument '--compile-to'\" >&2; exit 1",
    ] {
        let p = with_failure(&format!("case $* in *=preprocessing*) {failure};; esac"));
        assert_is_the_tools_fault(&p, "iree-compile does not work");
    }
}

#[test]
fn while_asking_which_ops_exist() {
    let p = with_failure("case $* in *'--split-input-file '*) exit 1;; esac");
    p.edit(&[crate::edits::REQUIRE_ZERO]);
    assert_is_the_tools_fault(&p, "iree-opt does not work");
}

#[test]
fn while_compiling_a_probe() {
    for (failure, message) in [
        ("exit 1", "not because of its input"),
        ("echo 'error: cannot find lld' >&2; exit 1", "iree-compile does not work"),
        ("kill -s ABRT $$", "iree-compile does not work"),
        ("echo 'error: iree-lld execute fail:Bus error' >&2; exit 1", "Is that folder full?"),
        ("kill -s KILL $$", "not because of its input"),
        (
            "echo 'LLVM ERROR: IO failure on output stream: No space left on device' >&2; exit 1",
            "not because of its input",
        ),
    ] {
        let p = with_failure(&format!("case $* in *=hal-executable*) {failure};; esac"));
        assert_is_the_tools_fault(&p, message);
    }
}

/// The real compiler, with a limit on the size of the files that it writes.
#[test]
fn when_the_temporary_folder_has_too_little_room() {
    for blocks in [0, 8, 32] {
        let p = with_failure(&format!("trap '' XFSZ; ulimit -f {blocks}"));
        assert_is_the_tools_fault(&p, "iree-compile");
    }
}

#[test]
fn when_the_temporary_folder_is_missing() {
    let p = Project::small(&[]);
    p.ukembed("verify k --level lower").env("TMPDIR", p.path("gone")).run().fails_once(2, "gone");
}

#[test]
fn a_message_about_room_in_a_file_is_only_text() {
    let p = Project::new(&[("k/a.mlir", "oops // No space left on device")]);
    p.run("verify k --level check").fails_once(1, "error[parse]");
}
