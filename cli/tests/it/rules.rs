//! Each rule of the `check` level: changes that break it, changes that do not, and its exact words.

use crate::edits::*;
use crate::support::*;

const OTHER_KERNEL: &str = "k/other.mlir";
const OTHER_PATTERN: &str = "k/gfx942/more.mlir";
const M_TEST: &str = "pdl.apply_native_constraint \"dimIsMultipleOf\"(%a, %rows";
const NO_M_TEST: Edit =
    Sub(PATTERN, M_TEST, "// pdl.apply_native_constraint \"dimIsMultipleOf\"(%a, %rows");
const HIGHER_BENEFIT: Edit = Sub(OTHER_PATTERN, "benefit(1)", "benefit(2)");
const WITH_INFO: Edit = Sub(
    KERNEL,
    "%c: tensor<16x16xf32>) -> tensor<16x16xf32> {",
    "%c: tensor<16x16xf32>) -> tensor<16x16xf32> attributes {ukernel_info = #rocm.ukernel_info<match = {archs = [\"gfx942\"], types = [f16, f16, f32]}>} {",
);
const WITH_MEMORY: Edit = Sub(
    KERNEL,
    "  %k_size =",
    "  %m = memref.alloc() : memref<2x16384xf16, #gpu.address_space<workgroup>>\n  %k_size =",
);
const WITH_BOUND: Edit = Sub(
    PATTERN,
    "  // The rewrite sets",
    "  %low = pdl.attribute = 17\n  %high = pdl.attribute = 32\n  pdl.apply_native_constraint \"dimIsBound\"(%b, %columns, %low, %high : !pdl.value, !pdl.attribute, !pdl.attribute, !pdl.attribute)\n  // The rewrite sets",
);
const OWN_NATIVE: [Edit; 2] = [
    Sub(PATTERN, M_TEST, "pdl.apply_native_constraint \"isTall\"(%a, %rows"),
    Append(
        MANIFEST,
        "[native.isTall]\nkind = 'constraint'\narguments = ['value', 'attribute', 'attribute']",
    ),
];
const SECOND_PAIR: [Edit; 4] = [
    Copy(KERNEL, OTHER_KERNEL),
    Copy(PATTERN, OTHER_PATTERN),
    Sub(OTHER_PATTERN, "matmul_f16.mlir", "other.mlir"),
    HIGHER_BENEFIT,
];

/// What the changed catalog must get, exactly: `rule` for an error, and `rule?` for a warning.
#[rustfmt::skip]
fn cases() -> Vec<(&'static str, Vec<Edit>)> {
    let with = |base: &[Edit], more: &[Edit]| [base, more].concat();
    vec![
        ("", vec![]),
        ("", vec![Sub(PATTERN, "\n", "\r\n"), Sub(PATTERN, "%a", "%first"), Sub(PATTERN, "pdl.pattern @select_matmul_f16", "module { pdl.pattern"), Append(PATTERN, "} // \"gone.mlir\"")]),
        ("", vec![Sub(KERNEL, "util.func", "module @m { util.func"), Append(KERNEL, "}"), Sub(PATTERN, "= [f16, f16, f32]", "= #t"), Sub(PATTERN, "// Selects", "#t = [f16, f16, f32]\n//")]),

        ("missing-file", vec![Sub(PATTERN, "matmul_f16.mlir", "matmul_fp16.mlir")]),
        ("missing-file", vec![Move(KERNEL, "k/gfx950/matmul_f16.mlir")]),
        ("missing-file?", vec![Append(MANIFEST, "[component.mm]\nfiles = ['matmul*']")]),
        ("", vec![Move(KERNEL, "k/gfx9-4-generic/matmul_f16.mlir")]),
        ("missing-function", vec![Sub(PATTERN, "\"matmul_16x16\"", "\"matmul_16x61\"")]),
        ("missing-function", vec![Sub(SPEC, "promote_operands", "lowering_strategy = \"mian\", promote_operands")]),
        ("parse", vec![Append(KERNEL, "oops")]),
        ("incomplete-annotation", vec![Sub(PATTERN, "pdl.apply_native_rewrite \"annotateOperation\"(%matmul, %file_key", "//")]),
        ("incomplete-annotation", vec![Sub(PATTERN, "rocm.builtin_name", "rocm.builtin")]),
        ("incomplete-annotation", vec![Sub(PATTERN, "\"iree_codegen.ukernel\"", "\"iree_codegen.kernel\"")]),
        ("duplicate-function", with(&SECOND_PAIR, &[Sub(OTHER_KERNEL, "constant 0.0 : f16", "constant 1.0 : f16")])),
        ("", with(&SECOND_PAIR, &[Sub(OTHER_KERNEL, "%row", "%r"), Sub(OTHER_KERNEL, " private", "")])),
        ("", with(&SECOND_PAIR, &[Sub(OTHER_KERNEL, "constant 0.0 : f16", "constant 1.0 : f16"), Move(OTHER_PATTERN, "k/gfx950/more.mlir")])),
        ("unused-kernel?", vec![Append(KERNEL, "util.func private @spare() { util.return }")]),

        ("unknown-native", vec![Sub(PATTERN, M_TEST, "pdl.apply_native_constraint \"dimIsMultipeOf\"(%a, %rows")]),
        ("unknown-native", vec![Sub(RANGES, "annotateOperation", "hasAttr")]),
        ("unchecked?", OWN_NATIVE.to_vec()),
        ("native-arguments", with(&OWN_NATIVE, &[Sub(MANIFEST, "'value'", "'type'")])),
        ("native-arguments", vec![Sub(RANGES, "(%op, %types, %maps :", "(%op, %maps, %types :")]),
        ("native-arguments", vec![Sub(PATTERN, "%step = pdl.attribute = 16", "%step = pdl.attribute = 16.0")]),
        ("native-arguments", vec![Sub(PATTERN, "%columns, %step : !pdl.value, !pdl.attribute,", "%columns : !pdl.value,")]),
        ("unknown-op", vec![REQUIRE_ZERO, Sub(PATTERN, "linalg.fill", "linalg.fil")]),
        ("unknown-op", vec![Sub(SPEC, "linalg.generic", "llvm.generic")]),
        ("dimension-range", vec![Sub(PATTERN, "%columns = pdl.attribute = 1", "%columns = pdl.attribute = 2")]),
        ("dimension-range", vec![Sub(SPEC, "%a[1]", "%a[2]")]),
        ("dimension-range", vec![Sub(SPEC, "[512]", "[512, 4]")]),
        ("dimension-range", vec![Sub(RANGES, "<udiv = 8>", "<udiv = 8>, <udiv = 2>")]),
        ("", vec![Sub(RANGES, ", <udiv = 8>", "")]),
        ("zero-divisor", vec![Sub(PATTERN, "%tile = pdl.attribute = 16", "%tile = pdl.attribute = 0")]),
        ("zero-divisor", vec![Sub(SPEC, "%a[1], 32", "%a[1], 0")]),
        ("zero-divisor", vec![Sub(RANGES, "udiv = 8", "udiv = 0")]),
        ("", vec![WITH_BOUND]),
        ("empty-bounds", vec![WITH_BOUND, Sub(PATTERN, "= 32", "= 31")]),
        ("empty-bounds", vec![Sub(SPEC, "4096, none", "4096, umax = 64")]),
        ("empty-bounds", vec![Sub(RANGES, "umax = 900", "umax = 90")]),
        ("contradiction", vec![Sub(SPEC, "tensor<?x?xf16>", "tensor<?x?xbf16>")]),
        ("contradiction", vec![Sub(RANGES, "[i8, i8, i32]", "[i8, i32]")]),
        ("contradiction", vec![REQUIRE_ZERO, Sub(PATTERN, "0.0 : f32", "0.0 : f16")]),
        ("endless-rewrite", vec![Sub(PATTERN, " is_negated = true", "")]),
        ("endless-rewrite", vec![Sub(RANGES, "pdl.apply_native_constraint \"hasAttr\"", "//")]),
        ("overlap?", vec![Copy(PATTERN, OTHER_PATTERN), Sub(OTHER_PATTERN, "%step = pdl.attribute = 16", "%step = pdl.attribute = 48")]),
        ("", vec![Copy(PATTERN, OTHER_PATTERN), HIGHER_BENEFIT]),
        ("", vec![WITH_BOUND, Copy(PATTERN, OTHER_PATTERN), Sub(OTHER_PATTERN, "= 32", "= 64"), Sub(OTHER_PATTERN, "= 17", "= 33")]),
        ("dropped-types?", vec![Copy(RANGES, "k/ranges_gfx9-4-generic.mlir"), Sub(RANGES, "[i8, i8, i32]", "[f16, f16, f32]")]),
        ("", vec![Copy(RANGES, "k/ranges_gfx9-4-generic.mlir")]),

        ("missing-intrinsic", vec![Move(PATTERN, "k/gfx1100/ukernel_patterns.mlir")]),
        ("missing-intrinsic", vec![Move(SPEC, "k/gfx9-4-generic/spec.mlir"), Sub("k/gfx9-4-generic/spec.mlir", "virtual_mma_layout<V", "mma_layout<")]),
        ("", vec![Move(PATTERN, "k/gfx90a/p.mlir"), Sub("k/gfx90a/p.mlir", "[f16, f16", "[bf16, bf16"), Sub(KERNEL, "xf16", "xbf16"), Sub(KERNEL, ": f16", ": bf16"), Sub(KERNEL, "_F16", "_BF16")]),
        ("unchecked?", vec![Move(PATTERN, "k/gfx1030/ukernel_patterns.mlir")]),
        ("subgroup-size", vec![Sub(PATTERN, "subgroup_size = 64", "subgroup_size = 32")]),
        ("subgroup-size", vec![Sub(SPEC, "virtual_mma_layout<VMFMA_F32_16x16x32", "mma_layout<WMMAR3_F32_16x16x16"), Move(SPEC, "k/gfx1100/spec.mlir")]),
        ("thread-count", vec![Sub(SPEC, "workgroup_size = [128]", "workgroup_size = [1024, 2]")]),
        ("thread-count", vec![Sub(PATTERN, "[64, 1, 1]", "[96, 1, 1]")]),
        ("", vec![WITH_MEMORY]),
        ("workgroup-memory", vec![WITH_MEMORY, Sub(KERNEL, "2x16384", "2x16385")]),
        ("workgroup-memory", vec![Sub(SPEC, "reduction = [0, 0, 32]", "reduction = [0, 0, 1024]")]),
        ("", vec![WITH_INFO]),
        ("archs", vec![WITH_INFO, Sub(KERNEL, "\"gfx942\"", "\"gfx942\", \"gfx905\"")]),
        ("archs", vec![WITH_INFO, Move(PATTERN, "k/gfx9-4-generic/ukernel_patterns.mlir")]),

        ("signature", vec![Sub(KERNEL, "%c: tensor<16x16xf32>)", "%bias: tensor<16xf32>, %c: tensor<16x16xf32>)")]),
        ("signature", vec![Sub(PATTERN, "(n, k)>", "(n)>")]),
        ("signature", vec![Sub(PATTERN, ", tensor>", ", memref>")]),
        ("element-type", vec![Sub(PATTERN, "[f16, f16, f32]", "[f16, bf16, f32]")]),
        ("element-type", vec![WITH_INFO, Sub(KERNEL, "types = [f16", "types = [bf16")]),
        ("element-type", vec![Sub(SPEC, "_F16>", "_F8E4M3FNUZ>")]),
        ("tile-size", vec![Sub(PATTERN, "[16, 16, 0]", "[16, 32, 0]")]),
        ("tile-size", vec![Sub(PATTERN, "[16, 16, 0]", "[0, 16, 0]")]),
        ("tile-size", vec![Sub(SPEC, "[32, 32, 0]", "[1, 32, 32, 0]")]),
        ("partial-tile", vec![NO_M_TEST]),
        ("partial-tile", vec![Sub(PATTERN, "(%b, %rows, %tile", "(%b, %rows, %half"), Sub(PATTERN, "  %step =", "  %half = pdl.attribute = 8\n  %step =")]),
        ("", vec![Sub(PATTERN, "(%a, %rows, %tile", "(%c, %rows, %tile"), Sub(PATTERN, "%tile = pdl.attribute = 16", "%tile = pdl.attribute = 48")]),
        ("ignored-accumulator", START_FROM_ZERO.to_vec()),
        ("ignored-accumulator", with(&START_FROM_ZERO, &[REQUIRE_ZERO, Sub(PATTERN, "0.0 : f32", "1.0 : f32")])),
        ("", with(&START_FROM_ZERO, &[REQUIRE_ZERO])),

        ("", vec![NO_M_TEST, Sub(PATTERN, "// Selects", "// ukembed: allow(overlap, partial-tile) M is padded.\n// Selects")]),
        ("", with(&START_FROM_ZERO, &[Sub(KERNEL, "util.func", "// ukembed: allow(ignored-accumulator)\nutil.func")])),
        ("partial-tile", vec![NO_M_TEST, Sub(RANGES, "pdl.pattern", "// ukembed: allow(partial-tile)\npdl.pattern")]),
        ("", vec![NO_M_TEST, Sub(MANIFEST, "allow = []", "allow = ['partial-tile']")]),
        ("unknown-allow", vec![Sub(PATTERN, "pdl.pattern", "// ukembed: allow(partial-tiles)\npdl.pattern")]),
        ("unknown-allow", vec![Sub(PATTERN, "pdl.pattern", "// ukembed: allow\npdl.pattern")]),
        ("subgroup-size element-type", vec![Sub(SPEC, "= 64>", "= 16>"), Sub(PATTERN, "f16, f32]", "f16, f16]")]),
    ]
}

#[test]
fn each_change_gets_just_its_findings() {
    let (cache, mut snapshot, mut wrong) =
        (tempfile::tempdir().unwrap(), String::new(), Vec::new());
    for (i, (expected, edits)) in cases().into_iter().enumerate() {
        let p = Project::starter(&[]);
        p.command("cp")
            .arg("-R")
            .arg(repository().join("cli/tests/fixtures/tuning/gfx942"))
            .arg("k")
            .run()
            .passes();
        p.edit(&edits);
        let run = p.ukembed("verify k --format json").env("UKEMBED_CACHE_DIR", cache.path()).run();
        let name = |found: &serde_json::Value| {
            format!(
                "{}{}",
                found["rule"].as_str().unwrap(),
                if found["severity"] == "error" { "" } else { "?" }
            )
        };
        let found: Vec<_> =
            run.json()["diagnostics"].as_array().unwrap().iter().map(name).collect();
        let fails = expected.split_whitespace().any(|rule| !rule.ends_with('?'));
        if found.join(" ") != expected || run.code != Some(fails.into()) {
            wrong.push(format!("case {i} should get {expected:?}:\n{}", run.stderr));
        }
        snapshot.extend(
            run.stderr.rsplit_once("\n\n").map(|(findings, _summary)| format!("{findings}\n\n")),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_snapshot("rules.txt", &snapshot);
}

#[test]
fn a_kernel_for_an_unselected_target_is_not_unused() {
    let p = Project::starter(&[Append(KERNEL, "util.func private @wide() { util.return }")]);
    p.write("k/gfx950/p.mlir", "module attributes {test.kernel = \"wide\"} {}");
    p.run("verify k --targets gfx942 --deny-warnings").passes();
}

#[test]
fn a_lock_at_lit_does_not_cover_check() {
    let p = Project::starter(&START_FROM_ZERO);
    p.run("lock k --level lit").passes();
    p.ukembed("embed k --out out")
        .without_iree()
        .run()
        .fails_once(2, "this build asks for `check`");
    p.run("embed k --out out").fails_once(1, "ignored-accumulator");
}
