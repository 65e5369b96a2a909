//! IREE's own builtin files, which are not in this repository.
//!
//! These tests are ignored by default. `.ci/run` runs them when it can write the files out.

mod releases;
mod reported;
mod seeded;

use crate::consumer::READ_BACK;
use crate::fused;
use crate::matching;
use crate::probes::probes;
use crate::spec;
use crate::support::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use ukembed_host::env;

/// A folder below the one that `.ci/run` filled.
pub fn input(name: &str) -> PathBuf {
    env::path("UKEMBED_TEST_UPSTREAM")
        .expect("UKEMBED_TEST_UPSTREAM names the folder of IREE's files")
        .join(name)
}

/// One of the scripts that `.ci/run` found.
pub fn tool(name: &str) -> PathBuf {
    input("tools").join(name)
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn a_git_dependency_embeds_the_builtins() {
    let p = Project::copy_of(input("3.14.0"));
    let git = format!("{{ git = 'file://{}' }}", repository().display());
    p.make_crate_with("by-git", &git, &git, ".level(ukembed_build::Level::Lit)", READ_BACK);
    p.cargo("fetch").env("CARGO_NET_OFFLINE", "false").run().passes();
    assert_eq!(p.cargo("run").run().passes().stdout.lines().count(), 13);
    assert_eq!(
        p.cargo("run").env("UKEMBED_TARGETS", "gfx942").run().passes().stdout.lines().count(),
        8
    );

    p.run("lock k --level lit").passes();
    p.cargo("run").without_iree().run().passes();
    let file = "k/iree_uk_amdgpu_matmul_f16.mlir";
    let text = p.read(file);
    p.write(file, format!("{text}oops\n"));
    p.cargo("build")
        .without_iree()
        .run()
        .exits(101)
        .says("iree_uk_amdgpu_matmul_f16.mlir has changed");
    p.cargo("build").run().exits(101).says(&format!("{file}:{}:", text.lines().count() + 1));
}

/// The subject of each error, and the rule of each other finding but the note that any catalog gets.
fn findings(run: &Run) -> (Vec<String>, Vec<String>) {
    let report = run.json();
    let (errors, others): (Vec<_>, Vec<_>) =
        report["diagnostics"].as_array().unwrap().iter().partition(|d| d["severity"] == "error");
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    (
        errors.iter().map(|d| text(&d["rule"]) + " " + &text(&d["subject"])).collect(),
        others.iter().map(|d| text(&d["rule"])).filter(|rule| rule != "any-body").collect(),
    )
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn the_only_errors_are_the_dropped_accumulators() {
    for (release, count) in [("3.14.0", 5), ("3.9.0", 3)] {
        let p = Project::copy_of(input(release));
        let iree = p.run(&format!("toolchain install {release}")).passes().stdout;
        let (errors, others) = findings(
            &p.ukembed("verify k --level check --format json")
                .env("UKEMBED_IREE_DIR", iree.trim())
                .run()
                .exits(1),
        );
        let is_data_tiling = |error: &String| {
            ["inner_tiled", "dt_scaled"]
                .iter()
                .any(|kind| error.starts_with(&format!("ignored-accumulator annotate_{kind}")))
        };
        assert!(
            errors.len() == count && errors.iter().all(is_data_tiling),
            "{release}: {errors:?}"
        );
        assert!(!others.contains(&"unchecked".into()), "{release}");
    }
    Project::copy_of(input("3.9.0"))
        .run("verify k --level check")
        .exits(1)
        .says("11 of 11 files failed")
        .says("checked with IREE 3.14.0");
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn lowering_finds_the_conditional_transpose_failure() {
    let p = Project::copy_of(input("seeded/unchanged"));
    let run = p.run("verify k --level lower --targets gfx942 --format json").exits(1);
    let (errors, _) = findings(&run);
    assert_eq!(
        errors
            .iter()
            .filter(|error| error.starts_with("lowering") && error.ends_with("_expanded"))
            .count(),
        6
    );
    assert!(
        errors.iter().all(|error| error.ends_with("_expanded") || error.contains("inner_tiled_f8")),
        "{errors:?}"
    );
    let message = run.fails_once(1, "conditional_transpose only supports rank 2").stderr;
    assert!(errors.iter().all(|error| message.contains(&error.replace("lowering ", "in @"))));
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn each_matcher_of_the_builtin_tuning_spec_is_run() {
    const SPEC: &str = "iree_default_tuning_spec_gfx942.mlir";
    let p = Project::empty();
    p.write(&format!("k/{SPEC}"), std::fs::read(input("3.14.0").join(SPEC)).unwrap());
    let run = p.run("verify k --level run --deny-warnings --format json").passes();
    assert_eq!(probes(&run, "passed"), ["example"; 2]);
    assert!(probes(&run, "unchecked").is_empty());
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn a_blocked_kernel_passes_unless_it_breaks_with_an_epilogue() {
    let case = |name: &str| Project::copy_of(input("reported").join(name));
    let run = case("blocked").run("verify k --level lower --deny-warnings --coverage").passes();
    let dynamic = run.stdout.lines().find(|row| row.contains(" dynamic ")).unwrap();
    assert!(dynamic.contains(" ?x128x?xf16, 128x?xf16, ?x128x128xf32"), "{dynamic}");

    let verify = "verify k --level lower --deny-warnings --allow unchecked,spill --format json";
    let run = case("blocked-breaks-with-epilogue").run(verify).fails_once(1, "error[lowering]");
    assert_eq!(probes(&run, "failed"), fused::FUSED);
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn data_tiled_fused_probes_have_the_ops_that_iree_makes() {
    let p = seeded::one_pattern("unchanged", "inner_tiled_f16_large");
    let kept =
        fused::keep_fused_probes(&p, "--targets gfx942 --allow unused-kernel,ignored-accumulator");
    let flags = "--iree-rocm-enable-tensor-ukernels --iree-dispatch-creation-data-tiling \
        --iree-rocm-encoding-layout-resolver=data-tiling --compile-to=executable-configurations \
        --mlir-print-ir-after=iree-codegen-materialize-device-encoding";
    // The probes' counts of tiles, which are 256 x 256 x 16.
    for (probe, model) in kept.iter().zip(fused::models([3 * 256, 129 * 256, 32 * 16])) {
        let real = fused::tensor_ops(&fused::compile(&p, &model, flags).stderr);
        assert_eq!(fused::tensor_ops(probe), real);
        assert!(real.last().unwrap().starts_with("linalg.unpack"), "{real:?}");
    }
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn a_layout_without_archs_and_one_that_its_mma_does_not_give_are_errors() {
    const KERNEL: &str = "k/iree_uk_amdgpu_dt_matmul_f16.mlir";
    let edited = |old: &str, new: &str| {
        let p = Project::copy_of(input("seeded/unchanged"));
        assert!(p.read(KERNEL).contains(old));
        p.write(KERNEL, p.read(KERNEL).replace(old, new));
        p.run("verify k --level check")
    };
    edited("archs = [\"gfx942\"],", "").fails_once(1, "error[archs]").says("gfx90a, gfx950");
    edited("intrinsics_m = 8,\n      subgroups_m = 2,", "intrinsics_m = 4, subgroups_m = 4,")
        .fails_once(1, "error[tile-size]");
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn each_builtin_kernel_gets_a_numeric_verdict() {
    let p = Project::copy_of(input("seeded/unchanged"));
    let run = p.run("verify k --level run --allow lowering --format json --coverage").exits(1);
    let (errors, others) = findings(&run);
    assert_eq!(errors.len(), 3, "{errors:?}");
    assert!(errors.iter().all(|e| e.starts_with("wrong-result") && e.contains("inner_tiled_f8")));
    assert!(others.iter().all(|rule| rule == "unchecked"), "{others:?}");
    let report =
        run.says("12 of 15 kernels proved").never_says("the emulator does not model").json();

    // For each kernel, whether each of its probes ran.
    let mut ran = BTreeMap::<_, Vec<_>>::new();
    for row in report["coverage"].as_array().unwrap() {
        if let Some(kernel) = row["kernel"].as_str() {
            ran.entry(kernel).or_default().push(row["reached"] == "run");
            assert_eq!(row["status"] == "unchecked", row["reached"] != "run", "{row}");
        }
    }
    assert_eq!(ran.len(), 15);
    for row in report["coverage"].as_array().unwrap().iter().filter(|row| row["kernel"].is_string())
    {
        assert_eq!(row["evidence"] == "proved", row["status"] == "passed", "{row}");
    }
    assert!(ran.values().all(|probes| probes.contains(&true)), "{ran:?}");

    for file in report["files"].as_array().unwrap() {
        let text = p.read(&format!("k/{}", file["path"].as_str().unwrap()));
        let kernels = ran.iter().filter(|(kernel, _)| text.contains(&format!("@{kernel}(")));
        let probes: Vec<_> = kernels.flat_map(|(_, probes)| probes).collect();
        if !probes.is_empty() {
            assert_eq!(file["status"] == "passed", probes.iter().all(|ran| **ran), "{file}");
        }
    }
}

const SHARED_MODEL: &str = "../examples/model.mlir";

#[test]
#[ignore = "needs IREE's builtin files"]
fn match_agrees_with_iree_on_twelve_matmuls() {
    let p = Project::copy_of("ukernels");
    p.write("model.mlir", std::fs::read(tool(SHARED_MODEL)).unwrap());
    let result = matching::assert_agrees_with_the_spec(&p, "gfx942");
    let ops = result["ops"].as_array().unwrap();
    assert_eq!((ops.len(), ops.iter().filter(|op| op["kernel"].is_string()).count()), (12, 7));
    for (function, reason) in [
        ("bmm", "the op is (B, M, K) x (B, K, N) -> (B, M, N)"),
        ("decode", "M is 4, and"),
        ("dyn_plain", "M is dynamic and IREE knows nothing of it"),
        ("lm_head_odd", "N is 32001, and @select_matmul_f16_mfma16 needs a multiple of 128"),
        ("nn", "the op is (M, K) x (K, N) -> (M, N)"),
    ] {
        matching::assert_misses(&result, function, reason);
    }

    p.run("spec k --level check --device gfx942 -o spec.mlir --deny-warnings").passes();
    let assemblies = spec::compile(&p, "gfx942", &p.read("model.mlir"));
    let is_ours = |assembly: &&String| assembly.contains(".group_segment_fixed_size: 32768");
    assert_eq!((assemblies.len(), assemblies.iter().filter(is_ours).count()), (12, 7));
}

/// Stock IREE was built with these patterns, so it can be asked.
#[test]
#[ignore = "needs IREE's builtin files"]
fn match_foretells_the_choice_of_the_builtin_pass() {
    let p = Project::copy_of(input("3.14.0"));
    let shared = std::fs::read_to_string(tool(SHARED_MODEL)).unwrap();
    p.write(
        "model.mlir",
        shared + &matching::models::numbered(&matching::models::seeded(7, 256, 60)),
    );
    let mut differences = 0;
    for flags in ["", matching::NO_SPLIT] {
        let command =
            "match k model.mlir --device gfx942 --format json --allow ignored-accumulator --";
        let result = p.run(&format!("{command} {flags}")).passes().json();
        let flags = format!("--iree-rocm-enable-tensor-ukernels {flags}");
        let kernels = matching::names_after(&p, "gfx942", &flags, "ukernel_descriptor<\"");
        for op in result["ops"].as_array().unwrap() {
            let real = kernels[op["dispatch"].as_str().unwrap()].as_deref();
            assert_eq!(matching::built_in(op)["kernel"].as_str(), real, "{flags}: {op:#}");
            assert!(op["disagreement"].is_null(), "{op:#}");
            differences += usize::from(!op["built_in"].is_null());
        }
    }
    assert!(differences >= 2, "the spec and the pass differed on {differences} ops");
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn diff_shows_the_registers_that_another_release_moves() {
    let p = Project::copy_of("cli/tests/tiled");
    let mut registers = Vec::new();
    for release in ["3.13.0", "3.14.0"] {
        let iree = p.run(&format!("toolchain install {release}")).passes().stdout;
        let mut verify = p.ukembed("verify k --level lower --format json");
        let run = verify.env("UKEMBED_IREE_DIR", iree.trim()).run().passes();
        registers.push(run.json()["kernels"][0]["vector_registers"].take());
        p.write(release, run.stdout);
    }
    assert_ne!(registers[0], registers[1]);
    let moved = format!("matmul on gfx942: vector registers {} -> {}", registers[0], registers[1]);
    p.run("diff 3.13.0 3.14.0").passes().says("IREE: 3.13.0").says(&moved);
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn the_advice_for_another_releases_syntax_works() {
    let p = Project::copy_of(input("3.9.0"));
    let iree = p.run("toolchain install 3.9.0").passes().stdout;
    p.ukembed("lock k --level lit").env("UKEMBED_IREE_DIR", iree.trim()).run().passes();
    let said = p.run("verify k --level lit").exits(1).stderr;
    assert!(said.starts_with("note[other-release]") && said.contains("rejects 11 files"), "{said}");
    let advice = said.split('`').find(|text| text.starts_with("export ")).unwrap();
    p.shell(&format!("{advice}\nukembed verify k --level lit")).run().passes();
}
