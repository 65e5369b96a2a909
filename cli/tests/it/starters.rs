//! What comes from the templates: the catalogs of `ukembed init`, and `ukernels/`.

use crate::support::*;
use std::collections::BTreeSet;
use std::time::Duration;
use ukembed_iree::{Facts, Toolchain};
use ukembed_templates::{Input, starter_targets};

/// Those with a published rule for bank conflicts.
const MEASURED: [&str; 4] = ["gfx942", "gfx950", "gfx1100", "gfx1201"];

#[test]
fn every_starter_passes_run_with_no_conflicts() {
    for (targets, inputs) in starter_targets() {
        for input in inputs.into_iter().map(Input::name) {
            let (p, device) = (Project::empty(), targets[0]);
            p.run(&format!("init k --device {device} --type {input}")).passes();
            let report =
                p.run("verify k --level run --deny-warnings --format json").passes().json();
            let rules = report["diagnostics"].as_array().unwrap().iter().map(|it| &it["rule"]);
            assert_eq!(Vec::from_iter(rules), ["any-body"], "{device} {input}");
            let rows = report["coverage"].as_array().unwrap();
            assert!(rows.iter().all(|row| row["status"] == "passed" && row["reached"] == "run"));
            assert!(rows.iter().all(|row| row["evidence"] == "proved"), "{device} {input}");
            assert!(
                rows.iter().any(|row| row["probe"].as_str().unwrap().starts_with("test/Inputs/"))
            );
            assert!(report["kernels"][0].is_object());
            for kernel in report["kernels"].as_array().unwrap() {
                let is_measured = MEASURED.contains(&kernel["target"].as_str().unwrap());
                let conflicts = kernel["bank_conflicts"].as_f64();
                assert_eq!(conflicts, is_measured.then_some(0.0), "{device} {input}");
                assert_eq!(kernel.get("uncounted_reads"), None);
                assert!(
                    kernel.get("load_efficiency").is_none_or(|it| it == 1.0),
                    "{device} {input}"
                );
            }
        }
    }
}

#[test]
fn the_softmax_passes_run_on_each_family_at_many_sizes() {
    for device in ["gfx908", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"] {
        let p = Project::empty();
        p.run(&format!("init k --op softmax --device {device}")).passes();
        let report = p.run("verify k --deny-warnings --format json").passes().json();
        assert_eq!(report["diagnostics"], serde_json::json!([]), "{device}");
        let rows = report["coverage"].as_array().unwrap();
        assert!(rows.iter().all(|row| row["status"] == "passed" && row["reached"] == "run"));
        assert!(rows.iter().any(|row| row["probe"].as_str().unwrap().ends_with("@d1=16385")));
    }
}

#[test]
fn the_softmax_is_a_tuning_spec_for_no_other_op_and_fails_without_its_maximum() {
    const SPEC: &str = "k/gfx942/softmax.mlir";
    let p = Project::empty();
    p.run("init k --op softmax --type f16").fails_once(2, "`--type` is for a matmul");
    p.run("init k --op softmax")
        .prints("k/gfx942/softmax.mlir k/ukembed.toml k/test/Inputs/softmax.mlir");
    let program = p.read("k/test/Inputs/softmax.mlir");
    p.write("columns.mlir", program.replace("dimension(1)", "dimension(0)"));
    let kernel_of = |model: &str| {
        let run = p.run(&format!("match k {model} --device gfx942 --format json"));
        run.passes().json()["ops"].as_array().unwrap().iter().any(|op| op["kernel"] == "softmax")
    };
    assert!(kernel_of("k/test/Inputs/softmax.mlir") && !kernel_of("columns.mlir"));
    p.command(iree_dir().join("iree-compile"))
        .args(["k/test/Inputs/softmax.mlir", "-o", "softmax.vmfb", "--mlir-disable-threading"])
        .args(["--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"])
        .arg(format!("--iree-codegen-tuning-spec-path={SPEC}"))
        .run()
        .passes();

    p.write(SPEC, p.read(SPEC).replace("arith.subf %element, %max", "arith.subf %element, %zero"));
    p.run("verify k").exits(1).says("error[wrong-result]").says("it is right on ordinary numbers");
}

#[test]
fn a_type_is_refused_only_where_iree_has_no_instruction_for_it() {
    let tools = Toolchain::find(Duration::from_secs(60)).unwrap().unwrap();
    let (p, mut refused) = (Project::empty(), 0);
    let all = starter_targets();
    for (targets, inputs) in all.iter().filter(|it| it.0 != ["gfx9-4-generic"]) {
        let processor = targets[0];
        for other in targets.iter().filter(|target| !target.ends_with("generic")) {
            assert!(Facts::read(&tools.describe(other).unwrap()).is_some(), "{other}");
        }
        let facts = Facts::read(&tools.describe(processor).unwrap()).unwrap();
        for lacking in Input::ALL.into_iter().filter(|input| !inputs.contains(input)) {
            let suffix = format!("_{}", lacking.name().to_uppercase());
            assert!(!facts.intrinsics.iter().any(|it| it.name.contains(&suffix)), "{processor}");
            let run = p.run(&format!("init k --device {processor} --type {}", lacking.name()));
            run.fails_once(2, "has no matrix instruction for f8").says("for f16, bf16, i8.");
            refused += 1;
        }
    }
    assert_eq!(refused, 3);
    for device in ["gfx1030", "gfx1102", "gfx492", "gfx942,gfx950"] {
        p.run(&format!("init k --device {device}"))
            .fails_once(2, "no starter for")
            .says("gfx942: f16,");
    }
    assert!(!p.path("k").exists());
}

#[test]
fn the_paths_follow_the_device_and_the_type() {
    let p = Project::empty();
    p.run("init a").prints(
        "a/matmul_f16.mlir a/ukembed.toml a/gfx942/ukernel_patterns.mlir a/test/Inputs/matmul.mlir",
    );
    p.run("init b --device MI355X:xnack- --type i8").passes();
    p.run("list b").prints("gfx950/ukernel_patterns.mlir matmul_i8.mlir");
}

#[test]
fn our_kernels_are_not_stale() {
    let files = ukembed_templates::ukernels();
    for file in &files {
        let committed = std::fs::read_to_string(repository().join("ukernels").join(&file.path));
        assert!(
            committed.is_ok_and(|it| it == file.text),
            "run `cargo xtask kernels`: {}",
            file.path
        );
    }
    let listed = Project::empty().ukembed("list").arg(repository().join("ukernels")).run().passes();
    assert_eq!(
        BTreeSet::from_iter(listed.stdout.lines()),
        files.iter().map(|it| &*it.path).collect()
    );
}
