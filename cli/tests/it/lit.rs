//! RUN lines, with the real `iree-opt` and FileCheck.

use crate::support::*;

const BODY: &str = "\nfunc.func private @answer()\n";

#[test]
fn verdicts_are_lits() {
    let cases = [
        ("PASS", "// RUN: iree-opt %s \\\n// RUN:   | FileCheck %s\n// CHECK: @answer"),
        ("FAIL", "// RUN: iree-opt %s | FileCheck %s\n// CHECK: @question"),
        ("FAIL", "// RUN: false | true"),
        ("FAIL", "// RUN: true\n// RUN: false\n// RUN: true"),
        ("PASS", "// RUN: not iree-opt --no-such-flag %s"),
        ("FAIL", "// RUN: not iree-opt %s"),
        ("FAIL", "// RUN: not no-such-program"),
        ("FAIL", "// RUN: not sh -c 'kill -s ABRT $$'"),
        ("PASS", "// RUN: not --crash sh -c 'kill -s ABRT $$'"),
        ("PASS", "// RUN: iree-opt %s -o %t && FileCheck %s <%t\n// CHECK: @answer"),
        ("PASS", "// RUN: test %S = %p && cmp %s %S/%{s:basename} && test $(printf %%s x) = x"),
        ("PASS", "// RUN: export X=1\r\n// RUN: test \"$X\" = 1\r"),
        ("XFAIL", "// RUN: false\n// XFAIL: *"),
        ("XPASS", "// RUN: true\n// XFAIL: gpu"),
        ("FAIL", "// RUN: false\n// XFAIL: npu"),
        ("UNSUPPORTED", "// REQUIRES: gpu, npu\n// RUN: false"),
        ("UNSUPPORTED", "// UNSUPPORTED: npu, gpu && !npu\n// RUN: false"),
        ("PASS", "// REQUIRES: gpu || npu\n// UNSUPPORTED: npu\n// RUN: true"),
        ("UNRESOLVED", "// no directive"),
        ("UNRESOLVED", "// RUN: true \\"),
    ];
    let p = Project::new(&[("t/Inputs/helper.mlir", "")]);
    let mut expected = String::new();
    for (i, (verdict, directives)) in cases.iter().enumerate() {
        p.write(&format!("t/{i:02}.mlir"), format!("{directives}{BODY}"));
        expected += &format!("{verdict}: t/{i:02}.mlir\n");
    }
    assert_eq!(p.run("lit t --feature gpu").exits(1).stdout, expected);
    p.run("lit t/00.mlir t/12.mlir t/15.mlir").passes();
}

#[test]
fn a_failure_points_at_the_check_line_and_the_run_line() {
    let p = Project::new(&[(
        "k/a.mlir",
        format!("// RUN: true\n// RUN: iree-opt %s | FileCheck %s\n// CHECK: @question{BODY}"),
    )]);
    p.run("verify k").fails_once(1, "k/a.mlir:3:11").says("k/a.mlir:2:1");
    p.ukembed("verify k").env("UKEMBED_FILECHECK", "gone").run().fails_once(2, "UKEMBED_FILECHECK");
}

#[test]
fn a_hanging_run_line_times_out_even_under_xfail() {
    let p = Project::new(&[("t.mlir", "// RUN: sleep 600 | cat\n// XFAIL: *")]);
    p.run("lit t.mlir --timeout 1").exits(1).says("TIMEOUT: t.mlir");
}

#[test]
fn file_names_stay_text_in_commands() {
    let p = Project::empty();
    let text = format!(
        "// RUN: iree-opt %s | FileCheck \"%s\" && iree-opt '%s' -o %t\n// RUN: sh -c \"cat %s %S/note\"\n// CHECK: @answer{BODY}"
    );
    let folder = "my $(touch $HOME) 'dir'";
    p.write(&format!("{folder}/note"), "");
    for name in ["a b.mlir", "$(touch $HOME).mlir", "it's \"q\";`touch $HOME`.mlir", "-x %t *.mlir"]
    {
        p.write(&format!("{folder}/{name}"), &text);
    }
    p.ukembed("verify --level lit")
        .arg(folder)
        .env("HOME", p.path("touched"))
        .run()
        .passes()
        .says("4 files passed");
    assert!(!p.path("touched").exists());
}

#[test]
fn tests_run_for_their_targets_and_are_never_embedded() {
    let negative = "// RUN: not iree-opt %s\nnot valid MLIR";
    let p = Project::new(&[
        ("k/a_gfx942.mlir", VALID),
        ("k/test/t.mlir", negative),
        ("k/test/t_gfx950.mlir", "// RUN: false"),
    ]);
    p.run("embed k --out out --targets gfx942").passes().says("2 files passed");
    assert!(!p.read("out/kernels.json").contains("test/"));
    p.run("verify k").fails_once(1, "k/test/t_gfx950.mlir:1:1");
}

#[test]
fn work_stays_within_the_jobserver() {
    let p = Project::empty();
    let line = format!("// RUN: mkdir {0} && sleep 0.2 && rmdir {0}", p.path("busy").display());
    (0..4).for_each(|i| p.write(&format!("k/{i}.mlir"), &line));
    let mut command = p.ukembed("verify k");
    let no_spare_tokens = jobserver::Client::new(0).unwrap();
    no_spare_tokens.configure(&mut command);
    command.run().passes().says("4 files passed");
}

#[test]
fn the_time_limit_holds_for_endless_output_and_for_other_process_groups() {
    for command in ["yes", "yes >&2", "timeout 400 SLEEP", "setsid -w SLEEP"] {
        let p = Project::empty();
        let sleep = format!("sh -c 'echo $$ >{}; exec sleep 370'", p.path("pid").display());
        p.write("k/a.mlir", format!("// RUN: {}", command.replace("SLEEP", &sleep)));
        // A gigabyte of address space is room for the tools, and not for seconds of `yes`.
        let mut limited = p.command("sh");
        limited.args([
            "-c",
            "ulimit -d 1000000; exec \"$0\" verify k --timeout 2",
            env!("CARGO_BIN_EXE_ukembed"),
        ]);
        let start = std::time::Instant::now();
        let run = limited.run().fails_once(1, "timed out after 2s");
        assert!(start.elapsed().as_secs() < 20 && run.stderr.len() < 4096, "{command}");
        if command.contains("SLEEP") {
            p.command("ps").args(["-p", p.read("pid").trim()]).run().exits(1);
        }
    }
}
