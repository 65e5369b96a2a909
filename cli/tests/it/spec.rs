//! `ukembed spec`, through stock `iree-compile`.

use crate::edits::*;
use crate::support::*;

/// An instruction that ordinary code generation never emits, to know a kernel by.
const MARK: Edit = Sub(KERNEL, "      %product =", "      rocdl.s.setprio 3\n      %product =");

/// A function of one matmul. `start` is what its accumulator is filled with, or empty for an argument.
fn matmul(name: &str, [m, n, k]: [u32; 3], element: &str, start: &str) -> String {
    let (a, b, c) = (
        format!("tensor<{m}x{k}x{element}>"),
        format!("tensor<{n}x{k}x{element}>"),
        format!("tensor<{m}x{n}xf32>"),
    );
    let fill = format!(
        "%s = arith.constant {start} : f32\n%e = tensor.empty() : {c}\n%f = linalg.fill ins(%s : f32) outs(%e : {c}) -> {c}"
    );
    let (fill, accumulator) = if start.is_empty() { ("", "%c") } else { (&*fill, "%f") };
    format!(
        "func.func @{name}(%a: {a}, %b: {b}, %c: {c}) -> {c} {{ {fill}
          %r = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
            ins(%a, %b : {a}, {b}) outs({accumulator} : {c}) -> {c}
          return %r : {c} }}\n"
    )
}

/// Compiles `model` with `spec.mlir`, and returns each dispatch's assembly, in order.
fn compile(p: &Project, target: &str, model: &str) -> Vec<String> {
    p.write("model.mlir", model);
    let _ = std::fs::remove_dir_all(p.path("dump"));
    let flags = "model.mlir -o model.vmfb --iree-hal-target-device=hip --iree-codegen-tuning-spec-path=spec.mlir \
                 --iree-hal-dump-executable-intermediates-to=dump --iree-hal-link-executables=false \
                 --mlir-disable-threading";
    p.command(iree_dir().join("iree-compile"))
        .args(flags.split_whitespace())
        .arg(format!("--iree-rocm-target={target}"))
        .run()
        .passes();
    let mut files: Vec<_> =
        p.path("dump").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.extension().unwrap() == "rocmasm");
    files.sort();
    files.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// Asserts, for each matmul, the priority that its kernel sets. 0 is ordinary code generation.
#[track_caller]
fn assert_kernels(p: &Project, cases: &[([u32; 3], &str, &str, u8)]) {
    let model: String = cases
        .iter()
        .enumerate()
        .map(|(i, case)| matmul(&format!("f{i:02}"), case.0, case.1, case.2))
        .collect();
    let mark = |assembly: &String| {
        (1..=3).find(|n| assembly.contains(&format!("s_setprio {n}"))).unwrap_or(0)
    };
    assert_eq!(
        compile(p, "gfx942", &model).iter().map(mark).collect::<Vec<_>>(),
        cases.iter().map(|case| case.3).collect::<Vec<_>>()
    );
}

#[test]
fn each_constraint_holds_just_inside_and_just_outside() {
    let bounds = "  %low = pdl.attribute = 32\n  %high = pdl.attribute = 64\n  pdl.apply_native_constraint \"dimIsBound\"(%b, %columns, %low, %high : !pdl.value, !pdl.attribute, !pdl.attribute, !pdl.attribute)\n  // The rewrite sets";
    let p = Project::starter(&[MARK, REQUIRE_ZERO, Sub(PATTERN, "  // The rewrite sets", bounds)]);
    p.edit(&START_FROM_ZERO);
    p.run("spec k --device mi300x -o spec.mlir --deny-warnings").passes();
    assert_kernels(
        &p,
        &[
            ([16, 16, 32], "f16", "0.0", 3),
            ([48, 32, 64], "f16", "0.0", 3),
            ([17, 16, 32], "f16", "0.0", 0),
            ([16, 24, 32], "f16", "0.0", 0),
            ([16, 16, 40], "f16", "0.0", 0),
            ([16, 16, 16], "f16", "0.0", 0),
            ([16, 16, 80], "f16", "0.0", 0),
            ([16, 16, 32], "bf16", "0.0", 0),
            ([16, 16, 32], "f16", "1.0", 0),
            ([16, 16, 32], "f16", "", 0),
        ],
    );
}

#[test]
fn benefit_decides_and_one_kernel_serves_many_ops() {
    let (pattern, kernel) = ("k/gfx942/z.mlir", "k/deep.mlir");
    let p = Project::starter(&[
        MARK,
        Copy(KERNEL, kernel),
        Copy(PATTERN, pattern),
        Copy(PATTERN, "k/gfx942/again.mlir"),
    ]);
    p.edit(&[
        Sub(kernel, "setprio 3", "setprio 2"),
        Sub(kernel, "matmul_16x16", "deep"),
        Sub(pattern, "matmul_16x16", "deep"),
    ]);
    p.edit(&[
        Sub(pattern, "matmul_f16.mlir", "deep.mlir"),
        Sub(pattern, "benefit(1)", "benefit(2)"),
        Sub(pattern, "%step = pdl.attribute = 16", "%step = pdl.attribute = 64"),
    ]);
    p.run("spec k --device gfx942 -o spec.mlir").passes();
    assert_kernels(
        &p,
        &[
            ([16, 16, 48], "f16", "7.0", 3),
            ([32, 16, 48], "f16", "", 3),
            ([16, 16, 64], "f16", "0.0", 2),
        ],
    );
}

#[test]
fn what_has_no_exact_translation_is_named_and_left_out() {
    let p = Project::starter(&[
        MARK,
        Sub(
            PATTERN,
            "%step : !pdl.value, !pdl.attribute, !pdl.attribute)",
            "%step : !pdl.value, !pdl.attribute, !pdl.attribute) is_negated = true",
        ),
    ]);
    p.run("spec k --device gfx942 -o spec.mlir")
        .exits(1)
        .says("@select_matmul_f16 is left out: a tuning spec cannot negate");
    assert!(!p.path("spec.mlir").exists());

    let p = Project::starter(&START_FROM_ZERO);
    p.run("spec k --device gfx942 -o spec.mlir").fails_once(1, "ignored-accumulator");
    assert!(!p.path("spec.mlir").exists());
}

#[test]
fn stock_iree_compiles_a_large_matmul_with_our_kernels() {
    let p = Project::copy_of("ukernels");
    for (target, instruction) in [
        ("gfx90a", "v_mfma_f32_16x16x16f16"),
        ("gfx942", "v_mfma_f32_16x16x16_f16"),
        ("gfx950", "v_mfma_f32_16x16x32_f16"),
        ("gfx1100", "v_wmma_f32_16x16x16_f16"),
        ("gfx1151", "v_wmma_f32_16x16x16_f16"),
        ("gfx1201", "v_wmma_f32_16x16x16_f16"),
    ] {
        p.run(&format!("spec k --device {target} -o spec.mlir --deny-warnings")).passes();
        let model = matmul("large", [1024; 3], "f16", "0.0")
            + &matmul("uneven", [1024, 1024 + 64, 1024], "f16", "0.0");
        // Two staged tiles of 128 x 40 halves are our kernels' own amount of workgroup memory.
        let is_ours = |assembly: &String| {
            assembly.contains(".group_segment_fixed_size: 20480") && assembly.contains(instruction)
        };
        assert_eq!(
            compile(&p, target, &model).iter().map(is_ours).collect::<Vec<_>>(),
            [true, false],
            "{target}"
        );
    }
}
