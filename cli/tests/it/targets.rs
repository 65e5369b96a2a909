//! Target lists, and the table of names held against the pinned IREE and the LLVM in it.

use crate::support::*;
use std::collections::BTreeSet;
use ukembed_catalog::Targets;
use ukembed_diagnostics::Target;

/// The processor that IREE compiles for when it is given `name`.
fn processor_in_iree(p: &Project, name: &str) -> Option<String> {
    p.write("empty.mlir", "module {}");
    let mut compile = p.command(iree_dir().join("iree-compile"));
    compile.args(["empty.mlir", "--iree-hal-target-device=hip", "--compile-to=preprocessing"]);
    let printed = compile.arg(format!("--iree-rocm-target={name}")).run().stdout;
    Some(printed.split_once("arch = \"")?.1.split('"').next()?.into())
}

#[test]
fn the_processors_are_those_of_llvm() {
    let (p, iree) = (Project::empty(), iree_dir());
    // Any bitcode for AMD has the linker ask LLVM's back end, which then lists what it knows.
    let mut link = p.command(iree.join("iree-lld"));
    link.args(["-flavor", "gnu", "-shared", "-plugin-opt=mcpu=help", "-o", "unused"]);
    let help = link.arg(iree.join("iree_platform_libs/rocm/ocml.bc")).run().stderr;
    let processors = help.split("Available features").next().unwrap();
    let names = processors.lines().filter_map(|line| line.split_whitespace().next());
    let theirs: BTreeSet<_> = names.filter(|name| name.starts_with("gfx")).collect();
    let ours = Targets::default().all();
    assert_eq!(ours.iter().map(Target::as_str).collect::<BTreeSet<_>>(), theirs);
}

/// IREE has no command that lists them. So each string in its library that looks like one is tried.
#[test]
fn the_products_are_those_of_iree() {
    let p = Project::empty();
    let like_a_product = r"^(mi[0-9]{3}[a-z]*|rx[0-9]{4}[a-z]*|[rw][0-9]{4}[a-z]*|strix-[a-z]+)$";
    let mut grep = p.command("grep");
    grep.args(["-azE", like_a_product]).arg(iree_dir().join("libIREECompiler.so"));
    let found = grep.env("LC_ALL", "C").run().passes().stdout;
    let mut names: BTreeSet<_> = found.split_terminator('\0').collect();
    assert!(names.contains("mi300x") && names.contains("rx9070xt"), "{names:?}");
    names.extend(ukembed_catalog::PRODUCTS.iter().flat_map(|(_, products)| *products));
    for name in names {
        let ours = Targets::default().find(name).map(|target| target.to_string());
        assert_eq!(ours, processor_in_iree(&p, name), "{name}");
    }
}

#[test]
fn iree_knows_none_of_the_processors_that_it_is_not_asked_about() {
    let (p, mut old) = (Project::empty(), Targets::default().all());
    old.retain(|target| ukembed_iree::spelling::is_too_old(target.as_str()));
    assert!(!old.is_empty());
    for target in old {
        assert_eq!(processor_in_iree(&p, target.as_str()), None);
    }
}

#[test]
fn old_and_new_chips_select_their_files() {
    let p = Project::new(&[("k/a_gfx803.mlir", VALID), ("k/a_gfx12-5-generic.mlir", VALID)]);
    p.run("list k --targets gfx803").prints("a_gfx803.mlir");
    p.run("list k --targets MI455X").prints("a_gfx12-5-generic.mlir");
    p.run("list k --targets gfx942-xnack-").fails_once(2, "`gfx942:xnack-`");
    p.run("resolve k --device gfx12").fails_once(2, "`gfx12-generic`");
    p.write("k/gfx12/b.mlir", VALID);
    p.run("list k").fails_once(1, "`gfx12-generic`");
}

#[test]
fn a_required_list_that_is_empty_names_its_source() {
    let p = Project::new(&[("k/a_gfx942.mlir", VALID), ("k/b.mlir", VALID)]);
    p.run("lock k").passes();
    for verb in ["verify k", "embed k --out out"] {
        let required = format!("{verb} --require-targets --allow unserved-target");
        p.run(&format!("{required} --targets=")).fails_once(2, "from --targets is empty");
        let lists = ["", " \n", ";", "\"\""].map(|list| ("GPU_TARGETS", list));
        for (variable, list) in lists.into_iter().chain([("UKEMBED_TARGETS", "")]) {
            let run = p.ukembed(&required).env(variable, list).without_iree().run();
            run.fails_once(2, &format!("from {variable} is empty"));
        }
        assert!(!p.path("out").exists());
        p.ukembed(verb).env("GPU_TARGETS", " ").run().passes().says("2 files passed");
        p.run(&required).passes().says("2 files passed");
        p.ukembed(&format!("{required} --targets gfx942")).env("GPU_TARGETS", "").run().passes();
        p.run(&format!("{verb} --targets= --deny-warnings")).passes().says("1 file passed");
    }
}

#[test]
fn resolve_says_when_the_device_was_not_built() {
    let p = Project::new(&[("k/a_gfx9-4-generic.mlir", VALID), ("k/b.mlir", VALID)]);
    let resolve = |flags: &str| p.run(&format!("resolve k --device mi355x {flags}"));
    resolve("--targets gfx942")
        .prints("b.mlir")
        .says("gfx950 was not built: the target list has only gfx942");
    resolve("--targets=").prints("b.mlir").says("gfx950 was not built");
    assert!(resolve("--targets gfx942 --explain").stdout.starts_with("gfx950 was not built"));
    for flags in ["", "--targets gfx950", "--targets gfx9-4-generic"] {
        resolve(flags).prints("a_gfx9-4-generic.mlir b.mlir").never_says("not built");
    }
    p.run("resolve k --device gfx1100")
        .prints("b.mlir")
        .says("not built: k has no file of its own");
    p.run("resolve k --device gfx1100 --targets gfx1100")
        .prints("b.mlir")
        .says("no file of its own");
}

#[test]
fn a_slip_in_a_files_ending_is_not_passed_over() {
    for name in ["A.MLIR", "gfx942/a.Mlir", "a.mlir ", "test/A.MLIR", "Ukembed.toml"] {
        let p = Project::new(&[("k/b.mlir", VALID), (&format!("k/{name}"), INVALID)]);
        let message = format!("`{name}` is skipped");
        p.run("list k").prints("b.mlir").says(&message);
        p.run("resolve k --device gfx942").prints("b.mlir").says(&message);
        p.run("lock k").passes().says(&message);
        p.ukembed("embed k --out out").without_iree().run().passes().says(&message);
        p.run("verify k --deny-warnings").fails_once(1, &message);
        p.run("verify k --deny-warnings --allow skipped-file").passes();
    }
    let p = Project::new(&[("k/A.MLIR", INVALID)]);
    p.run("verify k").fails_once(2, "`A.MLIR` is skipped");
    p.run("lit k").exits(1).says("FAIL: k/A.MLIR");
    let p = Project::new(&[("k/b.mlir", VALID), ("k/test/Inputs/A.MLIR", INVALID)]);
    p.write("k/test/reads.mlir", "// RUN: grep word %S/expected.MLIR");
    p.write("k/test/expected.MLIR", "word");
    p.run("verify k --deny-warnings").passes();
}
