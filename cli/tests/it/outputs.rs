//! An output that is standard output, a FIFO, a device or a link is written through.

use crate::support::*;
use std::os::unix::fs::{FileTypeExt, symlink};

const SPEC: &str = "spec k --level check --device gfx942 -o";

fn with_spec() -> (Project, String) {
    let p = Project::small(&[]);
    p.run(&format!("{SPEC} plain.mlir")).passes();
    let spec = p.read("plain.mlir");
    (p, spec)
}

#[test]
fn a_dash_and_dev_stdout_are_standard_output() {
    let (p, spec) = with_spec();
    for name in ["-", "/dev/stdout"] {
        assert_eq!(p.run(&format!("{SPEC} {name}")).passes().stdout, spec);
        p.write("log", "before\n");
        let script = format!("\"$0\" {SPEC} {name} >>log");
        p.command("sh").args(["-c", &script, env!("CARGO_BIN_EXE_ukembed")]).run().passes();
        assert_eq!(p.read("log"), format!("before\n{spec}"));
    }
    assert!(!p.path("-").exists());
}

#[test]
fn a_fifo_stays_one() {
    let (p, spec) = with_spec();
    p.command("mkfifo").args(["pipe", "deps"]).run().passes();
    let script = format!(
        "cat pipe >got & \"$0\" {SPEC} pipe && wait && {{ cat deps >rule & \"$0\" embed k --level check --out out --depfile deps && wait; }}"
    );
    p.command("sh").args(["-c", &script, env!("CARGO_BIN_EXE_ukembed")]).run().passes();
    assert_eq!(p.read("got"), spec);
    assert!(p.read("rule").contains("matmul_f16.mlir"));
    assert!(
        ["pipe", "deps"].iter().all(|name| p.path(name).metadata().unwrap().file_type().is_fifo())
    );
}

#[test]
fn a_device_is_written_into() {
    // Through links, so that a failure cannot replace the machine's own devices.
    let p = Project::small(&[]);
    for (device, status) in [("null", 0), ("full", 2)] {
        symlink(format!("/dev/{device}"), p.path(device)).unwrap();
        p.run(&format!("{SPEC} {device}")).exits(status);
        assert!(
            p.path(device).is_symlink()
                && p.path(device).metadata().unwrap().file_type().is_char_device()
        );
    }
}

#[test]
fn a_link_stays_and_its_file_is_replaced() {
    let (p, spec) = with_spec();
    p.write("real/old.mlir", "old");
    p.write("out/.keep", "");
    for (link, to) in [
        ("old.mlir", "real/old.mlir"),
        ("twice.mlir", "dangling.mlir"),
        ("dangling.mlir", "real/new.mlir"),
        ("out/kernels.rs", "../real/table.rs"),
        ("k/ukembed.lock", "../real/lock"),
        ("loop", "loop"),
    ] {
        symlink(to, p.path(link)).unwrap();
    }
    for args in [
        &*format!("{SPEC} old.mlir"),
        &format!("{SPEC} twice.mlir"),
        "lock k --level check",
        "embed k --level check --out out",
    ] {
        p.run(args).passes();
    }
    assert_eq!([p.read("real/old.mlir"), p.read("real/new.mlir")], [spec.as_str(); 2]);
    assert!(p.read("real/table.rs").contains("TABLE") && p.read("real/lock").contains("seal"));
    assert!(
        ["old.mlir", "twice.mlir", "dangling.mlir", "out/kernels.rs", "k/ukembed.lock"]
            .iter()
            .all(|link| p.path(link).is_symlink())
    );
    p.run(&format!("{SPEC} loop")).fails_once(2, "its links form a loop");
}
