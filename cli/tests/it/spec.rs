//! `ukembed spec`, through stock `iree-compile`.

use crate::edits::*;
use crate::rows::{LISTED, PROGRAM};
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
pub fn compile(p: &Project, target: &str, model: &str) -> Vec<String> {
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
    let p = Project::small(&[MARK, REQUIRE_ZERO, Sub(PATTERN, "  // The rewrite sets", bounds)]);
    p.edit(&START_FROM_ZERO);
    p.run("spec k --level check --device mi300x -o spec.mlir --deny-warnings").passes();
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
    let p = Project::small(&[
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
    p.run("spec k --level check --device gfx942 -o spec.mlir").passes();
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
    let p = Project::small(&[
        MARK,
        Sub(
            PATTERN,
            "%step : !pdl.value, !pdl.attribute, !pdl.attribute)",
            "%step : !pdl.value, !pdl.attribute, !pdl.attribute) is_negated = true",
        ),
    ]);
    p.run("spec k --level check --device gfx942 -o spec.mlir")
        .exits(1)
        .says("@select_matmul_f16 is left out: a tuning spec cannot negate");
    assert!(!p.path("spec.mlir").exists());

    let p = Project::small(&START_FROM_ZERO);
    p.run("spec k --level check --device gfx942 -o spec.mlir").fails_once(1, "ignored-accumulator");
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
        p.run(&format!("spec k --level check --device {target} -o spec.mlir --deny-warnings"))
            .passes();
        let model = matmul("large", [1024; 3], "f16", "0.0")
            + &matmul("uneven", [1024, 1024 + 64, 1024], "f16", "0.0");
        // Two staged tiles of halves are our kernels' own amount of workgroup memory.
        let bytes = 2 * 128 * 2 * if target.starts_with("gfx9") { 64 } else { 72 };
        let is_ours = |assembly: &String| {
            assembly.contains(&format!(".group_segment_fixed_size: {bytes}"))
                && assembly.contains(instruction)
        };
        assert_eq!(
            compile(&p, target, &model).iter().map(is_ours).collect::<Vec<_>>(),
            [true, false],
            "{target}"
        );
    }
}

fn left_out(p: &Project, flags: &str, why: &str) {
    p.run(&format!("spec k --level check --device gfx942 -o spec.mlir {flags}"))
        .exits(1)
        .says("warning[untranslated]")
        .says(why);
    assert!(!p.path("spec.mlir").exists());
}

#[test]
fn what_a_spec_never_sees_is_left_out() {
    let named =
        Project::small(&[Sub(PATTERN, "pdl.operation (", "pdl.operation \"linalg.matmul\" (")]);
    left_out(&named, "", "IREE has turned each `linalg.matmul` into another op");
    let configuring = Project::copy_of("cli/tests/rules/overwritten/different-guards");
    let text = configuring.read("k/gfx942/more.mlir");
    let without_maps =
        text.lines().filter(|line| !line.contains("dimIs") && !line.contains("matchContraction"));
    let text = without_maps.collect::<Vec<_>>().join("\n");
    for op in ["linalg.map", "linalg.conv_2d", "linalg.copy"] {
        let root = format!("pdl.operation \"{op}\" (");
        let p = Project::new(&[("k/gfx942/a.mlir", &text.replace("pdl.operation (", &root))]);
        left_out(&p, "", &format!("IREE has turned each `{op}` into another op"));
    }
    let data_tiled = Project::copy_of("cli/tests/rules/tile-size/ok-data-tiled-with-its-pattern");
    left_out(&data_tiled, "", "@select_tiled is left out: it is data-tiled");
    let dynamic = Project::small(&[Sub(
        PATTERN,
        "  %a = pdl.operand",
        "  %t = pdl.type : tensor<?x64xf16>\n  %a = pdl.operand : %t",
    )]);
    left_out(&dynamic, "", "a demand that a size be dynamic");
}

#[test]
fn patterns_that_iree_applies_together_are_left_out() {
    let both = Project::copy_of("cli/tests/rules/overwritten/different-guards");
    left_out(
        &both,
        "--allow overwritten",
        "@tuned is left out: its guard differs from that of @select_matmul_f16",
    );
    for case in ["ok-other-types", "ok-lower-one-is-blocked"] {
        let p = Project::copy_of(format!("cli/tests/rules/overwritten/{case}"));
        p.run("spec k --level check --device gfx942 -o spec.mlir --deny-warnings").passes();
    }
}

#[test]
fn a_dynamic_multiple_is_noted_and_gets_no_kernel() {
    let p = Project::small(&[MARK]);
    let spec =
        || p.run("spec k --level check --device gfx942 -o spec.mlir --deny-warnings").passes();
    spec().says(
        "note[untranslated]: through the spec, @select_matmul_f16 can match an op only after IREE has split",
    );
    let model = "util.func public @f(%a0: tensor<32x?xf16>, %b0: tensor<32x?xf16>, %c: tensor<32x32xf32>, %k0: index) -> tensor<32x32xf32> {
      %k = util.assume.int %k0<umin = 16, udiv = 16> : index
      %a = flow.tensor.tie_shape %a0 : tensor<32x?xf16>{%k}
      %b = flow.tensor.tie_shape %b0 : tensor<32x?xf16>{%k}
      %r = linalg.matmul indexing_maps = MAPS ins(%a, %b : tensor<32x?xf16>, tensor<32x?xf16>) outs(%c : tensor<32x32xf32>) -> tensor<32x32xf32>
      util.return %r : tensor<32x32xf32> }";
    assert!(
        !compile(&p, "gfx942", &model.replace("MAPS", crate::generated::MAPS[1]))[0]
            .contains("s_setprio 3")
    );

    let fixed =
        "  %t = pdl.type : tensor<32x32xf16>\n  %a = pdl.operand : %t\n  %b = pdl.operand : %t";
    p.edit(&[Sub(PATTERN, "  %a = pdl.operand\n  %b = pdl.operand", fixed)]);
    spec().never_says("untranslated");
}

#[test]
fn a_test_of_the_result_of_an_op_with_any_operands_is_translated() {
    let p = Project::small(&[
        MARK,
        Sub(
            PATTERN,
            "  %a = pdl.operand\n  %b = pdl.operand\n  %c = pdl.operand\n",
            "  %all = pdl.operands\n",
        ),
        Sub(
            PATTERN,
            "(%a, %b, %c : !pdl.value, !pdl.value, !pdl.value)",
            "(%all : !pdl.range<value>)",
        ),
        Sub(PATTERN, "  %rows =", "  %c = pdl.result 0 of %matmul\n  %rows ="),
        Sub(PATTERN, "(%a, %rows", "(%c, %rows"),
        Sub(PATTERN, "(%b, %rows", "(%c, %columns"),
        Sub(PATTERN, "(%a, %columns", "(%c, %columns"),
    ]);
    p.run("spec k --level check --device gfx942 -o spec.mlir --deny-warnings").passes();
    assert_kernels(
        &p,
        &[([32, 48, 64], "f16", "", 3), ([32, 40, 64], "f16", "", 0), ([24, 48, 64], "f16", "", 0)],
    );
}

/// A function of one `linalg.generic` on a 128 x 512 tensor, with the given types.
fn generic(
    name: &str,
    maps: &str,
    iterators: &str,
    inputs: &[&str],
    outputs: &[&str],
    body: &str,
) -> String {
    let all = [inputs, outputs].concat();
    let parameters: Vec<_> =
        all.iter().enumerate().map(|(i, kind)| format!("%v{i}: {kind}")).collect();
    let values = |range: std::ops::Range<usize>| {
        range.map(|i| format!("%v{i}")).collect::<Vec<_>>().join(", ")
    };
    let results: Vec<_> = (0..outputs.len()).map(|i| format!("%r#{i}")).collect();
    let maps: Vec<_> =
        maps.split(';').map(|map| format!("affine_map<(i, j) -> ({map})>")).collect();
    format!(
        "func.func @{name}({}) -> ({types}) {{
          %r:{} = linalg.generic {{indexing_maps = [{}], iterator_types = [\"parallel\", \"{iterators}\"]}}
            ins({} : {}) outs({} : {types}) {{ {body} }} -> ({types})
          return {} : {types} }}\n",
        parameters.join(", "),
        outputs.len(),
        maps.join(", "),
        values(0..inputs.len()),
        inputs.join(", "),
        values(inputs.len()..all.len()),
        results.join(", "),
        types = outputs.join(", "),
    )
}

#[test]
fn an_op_with_two_results_is_told_from_one_with_the_same_operands() {
    let p = Project::copy_of("cli/tests/rules/signature/ok-two-results");
    p.edit(&[Sub("k/argmax.mlir", "    %row =", "    rocdl.s.setprio 3\n    %row =")]);
    let (x, best, index) = ("tensor<128x512xf32>", "tensor<128xf32>", "tensor<128xi64>");
    let body = |yielded: &str| {
        format!(
            "^bb0(%x: f32, %best: f32, %at: i64):
              %most = arith.maximumf %x, %best : f32
              %whole = arith.fptosi %most : f32 to i64
              %sum = arith.addi %at, %whole : i64
              linalg.yield {yielded}"
        )
    };
    let model =
        generic(
            "f0",
            "i, j;i;i",
            "reduction",
            &[x],
            &[best, index],
            &body("%most, %sum : f32, i64"),
        ) + &generic("f1", "i, j;i;i", "reduction", &[x, best], &[index], &body("%sum : i64"));
    p.write(MANIFEST, LISTED);
    p.write(PROGRAM, &model);
    p.run("spec k --level check --device gfx942 -o spec.mlir").passes().never_says("untranslated");
    let has_kernel = |assembly: &String| assembly.contains("s_setprio 3");
    assert_eq!(
        compile(&p, "gfx942", &model).iter().map(has_kernel).collect::<Vec<_>>(),
        [true, false]
    );
}

#[test]
fn a_scalar_operand_is_translated() {
    let p = Project::copy_of("cli/tests/rules/element-type/ok-scalar-operand");
    // IREE moves a scalar operand into the body, so no program could show a kernel its op.
    let pattern =
        p.read("k/gfx942/patterns.mlir").replace("iree_codegen.ukernel\"", "compilation_info\"");
    let configuring = pattern.lines().filter(|it| !it.contains("%kernel") && !it.contains("%file"));
    p.write("k/gfx942/patterns.mlir", configuring.collect::<Vec<_>>().join("\n"));
    p.run("spec k --level check --device gfx942 -o -")
        .passes()
        .never_says("untranslated")
        .says("%operand1 = f16 :");
}

#[test]
fn a_spec_that_iree_rejects_is_not_written() {
    let p = Project::small(&[
        Sub(KERNEL, "matmul_16x16", "__kernel_config"),
        Sub(PATTERN, "matmul_16x16", "__kernel_config"),
    ]);
    p.run("spec k --level check --device gfx942 -o spec.mlir")
        .fails_once(2, "redefinition of symbol");
    assert!(!p.path("spec.mlir").exists());
}
