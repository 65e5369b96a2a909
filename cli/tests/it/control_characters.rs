//! No text of a catalog's can give a terminal an order.

use crate::edits::*;
use crate::support::*;

/// Escape, the bell, a carriage return and the one-character CSI, as MLIR spells them in a string.
const IN_MLIR: &str = r"\1B[2J\07\0D\C2\9B";
const RAW: &str = "\u{1b}[2J\u{7}\r\u{9b}";

/// It printed the text in some form, and none of it raw.
#[track_caller]
fn is_harmless(run: Run) {
    let all = run.stdout + &run.stderr;
    assert!(all.contains("[2J"), "{all}");
    assert!(!all.contains(|c: char| c.is_control() && !"\n\t".contains(c)), "{all:?}");
}

#[test]
fn names_of_symbols() {
    let p = Project::small(&[]);
    p.write(PATTERN, p.read(PATTERN).replace("@select_matmul_f16", &format!("@\"p{IN_MLIR}\"")));
    p.write("old.json", p.run("verify k --level check --format json").passes().stdout);
    let model = repository().join("examples/matmul.mlir");
    is_harmless(p.ukembed("match k --device gfx942").arg(model).run().passes());

    p.edit(&START_FROM_ZERO);
    p.edit(&[Append(KERNEL, "util.func private @\"\\1B[2J\\C2\\9B\"() { util.return }\n")]);
    for format in ["human", "short", "github", "json", "junit", "sarif"] {
        is_harmless(
            p.run(&format!("verify k --level check --coverage --format {format}")).exits(1),
        );
    }
    let report = p.run("verify k --level check --format json");
    assert_eq!(report.json()["coverage"][0]["pattern"], format!("p{RAW}"));
    p.write("new.json", report.stdout);
    for format in ["human", "markdown"] {
        is_harmless(p.run(&format!("diff old.json new.json --format {format}")).exits(1));
    }
}

#[test]
fn the_figures_and_the_cost_of_a_kernel() {
    let p = Project::small(&[]);
    let name = format!("\"k{IN_MLIR}\"");
    p.write(KERNEL, p.read(KERNEL).replace("@matmul_16x16", &format!("@{name}")));
    p.write(PATTERN, p.read(PATTERN).replace("\"matmul_16x16\"", &name));
    is_harmless(p.run("verify k --cost --format short").passes().says("occupancy"));
}

#[test]
fn source_lines_paths_and_what_tools_print() {
    for (path, text) in [
        ("k/a.mlir", format!("bad // {RAW}\n")),
        ("k/a.mlir", "// RUN: printf '\\033[2J\\302\\233'; false\nmodule {}\n".into()),
        ("k/ukembed.toml", "allow = [\"\\u001b[2J\\u009b\"]".into()),
        ("k/ukembed.toml", "\"\\u001b[2J\\u009b\" = 1".into()),
        (&format!("k/{RAW}.MLIR"), VALID.into()),
    ] {
        let p = Project::new(&[("k/b.mlir", VALID), (path, &text)]);
        is_harmless(p.run("verify k --level lit"));
    }
    let p = Project::new(&[(&*format!("{RAW}/a.mlir"), INVALID)]);
    is_harmless(p.ukembed("verify --level lit").arg(RAW).run().exits(1));
    is_harmless(p.ukembed("lit").arg(RAW).run().exits(1));
    is_harmless(p.ukembed("list").arg(RAW).env("GPU_TARGETS", RAW).run().exits(2));
}
