//! The `run` level, and the emulator's instructions against an independent source.

use crate::edits::*;
use crate::support::*;
use std::collections::BTreeSet;
use std::time::Duration;
use ukembed_interpret::Expected;
use ukembed_iree::spelling::VOCABULARY;
use ukembed_iree::{Facts, Lowered, Parsed, Toolchain, probe};
use ukembed_model::{Intrinsic, Module, Part};

/// IREE's own code generation knows the layouts, and shares nothing with the emulator's account of them.
#[test]
fn irees_ordinary_code_gives_right_answers_on_every_modelled_instruction() {
    let tools = Toolchain::find(Duration::from_secs(120)).unwrap().unwrap();
    let module = |text: String| {
        let Parsed::Valid(generic) = tools.parse(text.as_bytes()).unwrap() else {
            panic!("{text}")
        };
        Module::read(&generic, &text, &VOCABULARY).unwrap()
    };
    let p = Project::starter(&[]);
    let (kernel, mut seen) = (module(p.read(KERNEL)).functions.remove(0), BTreeSet::new());
    for (processor, name) in [
        ("gfx90a", "MFMA_F32_16x16x16_F16"),
        ("gfx942", "MFMA_F32_32x32x8_F16"),
        ("gfx942", "MFMA_F32_16x16x16_BF16"),
        ("gfx942", "MFMA_F32_32x32x8_BF16"),
        ("gfx942", "MFMA_F32_16x16x32_F8E4M3FNUZ"),
        ("gfx942", "MFMA_F32_32x32x16_F8E4M3FNUZ"),
        ("gfx942", "MFMA_F32_16x16x32_F8E5M2FNUZ"),
        ("gfx950", "MFMA_F32_16x16x32_F8E4M3FN"),
        ("gfx950", "MFMA_F32_16x16x32_F8E5M2"),
        ("gfx950", "MFMA_F32_16x16x32_F16"),
        ("gfx950", "MFMA_F32_32x32x16_F16"),
        ("gfx950", "MFMA_F32_16x16x32_BF16"),
        ("gfx1100", "WMMAR3_F32_16x16x16_F16"),
        ("gfx1100", "WMMAR3_F32_16x16x16_BF16"),
        ("gfx1201", "WMMAR4_F32_16x16x16_F16"),
        ("gfx1201", "WMMAR4_F32_16x16x16_BF16"),
    ] {
        let intrinsic = Intrinsic::named(name);
        let (input, size, lanes) =
            (intrinsic.types.unwrap().lhs, intrinsic.sizes.unwrap().m, intrinsic.lanes.unwrap());
        // Two by two waves, each with one instruction's worth of the tile, staged through workgroup memory.
        let config = format!(
            "[{tile}, {tile}, 0], subgroup = [1, 1, 0], reduction = [0, 0, 1], promote_operands = [0, 1], mma_kind = #iree_gpu.mma_layout<{name}>",
            tile = 2 * size
        );
        let text = p
            .read(PATTERN)
            .replace("[f16, f16", &format!("[{input}, {input}"))
            .replace("attribute = 16", "attribute = 64");
        let launch = format!("[{}, 1, 1] subgroup_size = {lanes}", 4 * lanes);
        let mut pattern = module(
            text.replace("[16, 16, 0]", &config).replace("[64, 1, 1] subgroup_size = 64", &launch),
        )
        .patterns
        .remove(0);
        let probe = probe::plan(&pattern, &kernel).unwrap().remove(1).unwrap();
        pattern.annotations.retain(|annotation| annotation.part == Some(Part::Config));

        let facts = Facts::read(&tools.describe(processor).unwrap()).unwrap();
        let Lowered::Compiled { ir, .. } =
            tools.lower(processor, &facts, &probe.program(&pattern, "", &facts)).unwrap()
        else {
            panic!("{name}")
        };
        let outcome = ukembed_interpret::run(&ir, processor, &probe, Expected::Sum);
        assert!(
            outcome.faults.is_empty() && outcome.interruption.is_none(),
            "{name} on {processor}: {outcome:#?}"
        );
        let used = ukembed_interpret::INSTRUCTIONS
            .iter()
            .find(|known| ir.contains(&format!("\"{}\"", known.0)));
        seen.insert(used.expect(name).0);
    }
    assert_eq!(seen.len(), ukembed_interpret::INSTRUCTIONS.len());
}

#[test]
fn our_kernels_and_the_starter_run_right_on_every_target() {
    Project::starter(&[]).run("verify k --level run --deny-warnings").passes();
    let p = Project::copy_of("ukernels");
    let committed = p.read("k/ukembed.lock");
    p.run("lock k --level run --deny-warnings").passes().says("14 files passed `run`");
    assert_eq!(p.read("k/ukembed.lock"), committed);
}

#[test]
fn each_kind_of_fault_is_found_and_explained() {
    const KERNEL: &str = "k/kernels/matmul_f16_mfma32.mlir";
    const PATTERN: &str = "k/patterns/ukernel_patterns_f16_gfx950.mlir";
    const FIRST_BARRIER: &str = "overwritten.\n      gpu.barrier";
    let cases: [(&str, &[Edit]); 10] = [
        ("wrong-result", &[Sub(KERNEL, "col_major = true", "col_major = false")]),
        (
            "wrong-result",
            &[Sub(
                KERNEL,
                "%b_block, %element] by (2, 4, 4, 4)",
                "%element, %b_block] by (2, 4, 4, 4)",
            )],
        ),
        (
            "wrong-result",
            &[Sub(PATTERN, "%step = pdl.attribute = 32", "%step = pdl.attribute = 16")],
        ),
        ("race", &[Sub(KERNEL, FIRST_BARRIER, "overwritten.")]),
        (
            "uninitialized-read",
            &[Sub(KERNEL, "%b_staged[%copy_row, %copy_column]", "%b_staged[%copy_row, %c0]")],
        ),
        (
            "out-of-bounds",
            &[Sub(
                KERNEL,
                "%block_m = arith.muli %wave_m, %c4",
                "%block_m = arith.muli %wave_m, %c16",
            )],
        ),
        ("unwritten-output", &[Sub(KERNEL, "[%wave_m, %row, %c0]", "[%c0, %row, %c0]")]),
        (
            "barrier-mismatch",
            &[Sub(
                KERNEL,
                "    %finished =",
                "    %odd = arith.cmpi eq, %wave_n, %c1 : index\n    scf.if %odd { rocdl.s.barrier }\n    %finished =",
            )],
        ),
        (
            "step-limit",
            &[Sub(
                KERNEL,
                "    %finished =",
                "    %far = arith.constant 2000000000 : index\n    scf.for %i = %c0 to %far step %c1 { rocdl.s.setprio 1 }\n    %finished =",
            )],
        ),
        ("unchecked", &[Sub(KERNEL, "    %finished =", "    rocdl.s.sleep 1\n    %finished =")]),
    ];
    let (cache, mut snapshot) = (tempfile::tempdir().unwrap(), String::new());
    for (rule, edits) in cases {
        let p = Project::copy_of("ukernels");
        p.edit(edits);
        p.write(MANIFEST, "");
        let mut verify = p.ukembed(&format!(
            "verify k --level run --file {} --file {}",
            &KERNEL[2..],
            &PATTERN[2..]
        ));
        let run = verify
            .env("UKEMBED_CACHE_DIR", cache.path())
            .run()
            .exits((rule != "unchecked").into())
            .says(&format!("[{rule}]: "));
        let finding = run
            .stderr
            .split("\n\n")
            .find(|finding| finding.contains(&format!("[{rule}]: ")))
            .unwrap();
        snapshot += &format!("{}\n", finding.split("note: the kernel").next().unwrap());
    }
    assert_snapshot("run.txt", &snapshot);
}
