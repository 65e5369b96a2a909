//! `ukembed_build::Build` under a real Cargo.

use crate::consumer::READ_BACK;
use crate::support::*;
use std::fs;

#[test]
fn cargo_reruns_for_every_change_and_for_nothing_else() {
    let p = Project::new(&[("k/a.mlir", VALID), ("k/gfx942/b.mlir", VALID)]);
    p.make_crate("reruns", "", READ_BACK);
    let run = || p.cargo("run -v").run();
    run().prints("a.mlir gfx942/b.mlir");
    run().passes().says("Fresh reruns");

    p.write("k/gfx950/c.mlir", VALID);
    run().prints("a.mlir gfx942/b.mlir gfx950/c.mlir");
    fs::rename(p.path("k/gfx950/c.mlir"), p.path("k/gfx950/d.mlir")).unwrap();
    run().prints("a.mlir gfx942/b.mlir gfx950/d.mlir");
    fs::remove_file(p.path("k/a.mlir")).unwrap();
    run().prints("gfx942/b.mlir gfx950/d.mlir");
    p.write("k/gfx942/b.mlir", "module @edited {}");
    run().passes().says("Dirty reruns");
    run().passes().says("Fresh reruns");

    p.cargo("run").env("GPU_TARGETS", "gfx950").run().prints("gfx950/d.mlir");
    p.cargo("run")
        .env("GPU_TARGETS", "gfx950")
        .env("UKEMBED_TARGETS", "gfx942")
        .run()
        .prints("gfx942/b.mlir");
    p.cargo("run")
        .env("UKEMBED_TARGETS", "gfx90a")
        .run()
        .prints("")
        .says("no file of its own for gfx90a");

    p.write("k/gfx942/b.mlir", INVALID);
    p.cargo("build")
        .run()
        .exits(101)
        .says("k/gfx942/b.mlir:3:")
        .says("3 |   %0 = arith.constant 0 index");
}

#[test]
fn a_lock_stands_in_for_iree_until_a_file_differs() {
    let p = Project::new(&[("k/a.mlir", VALID)]);
    p.make_crate("locked", "", READ_BACK);
    p.cargo("build").without_iree().run().exits(101).says("ukembed toolchain install");
    p.run("lock k").passes();
    p.cargo("run").without_iree().run().prints("a.mlir");
    p.write("k/a.mlir", "module {}");
    p.cargo("build").without_iree().run().exits(101).says("a.mlir has changed");
}

#[test]
fn odd_names_and_bytes_stay_text_in_generated_code() {
    let names = [
        "$(touch x) `y`.mlir",
        "1.mlir",
        "a \"q\" 'r' \\ {0}.mlir",
        "a-b.mlir",
        "a_b.mlir",
        "table.mlir",
        "é\u{202e}.mlir",
    ];
    let p = Project::empty();
    names.iter().for_each(|name| p.write(&format!("k/{name}"), b"// \"\\ \xff \\\r\n\tmodule {}"));
    p.make_crate("odd", "", &format!("{READ_BACK} assert_eq!(kernels::_1_MLIR.name(), \"1.mlir\"); kernels::TABLE_MLIR.bytes();"));
    p.cargo("run").run().prints(&names.join(" "));
}
