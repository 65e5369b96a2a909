//! Each rule of the `check` level: changes that break it, changes that do not, and its exact words.

use crate::edits::*;
use crate::support::*;

const OTHER_KERNEL: &str = "k/other.mlir";
const OTHER_PATTERN: &str = "k/gfx942/more.mlir";
const STRATEGY: &str = "k/gfx942/strategy.mlir";
const LAYERS: &str = "k/gfx942/layers.mlir";
const TILED: &str = "k/gfx942/tiled.mlir";
const WITH_STRATEGY: Edit = Copy("extra/strategy.mlir", STRATEGY);
const WITH_LAYERS: Edit = Copy("extra/layers.mlir", LAYERS);
const WITH_TILED: Edit = Copy("extra/tiled.mlir", TILED);
const WITH_DESCRIPTOR: Edit = Sub(
    STRATEGY,
    "// The end of the action.",
    r#"%kernel = transform.param.constant #iree_codegen.ukernel_descriptor<"product", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %kernel : !transform.any_op, !transform.any_param"#,
);
const TEST_RESULT: Edit = Sub(
    RANGES,
    "  %key =",
    r#"  %result = pdl.result 0 of %op
  %dim = pdl.attribute = 0
  %two = pdl.attribute = 2
  pdl.apply_native_constraint "dimIsMultipleOf"(%result, %dim, %two : !pdl.value, !pdl.attribute, !pdl.attribute)
  %key ="#,
);
const ALLOW_PARTIAL: Edit =
    Sub(PATTERN, "pdl.pattern", "// ukembed: allow(partial-tile)\npdl.pattern");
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

        // A kernel that a lowering strategy calls.
        ("", vec![WITH_STRATEGY]),
        ("", vec![WITH_STRATEGY, WITH_DESCRIPTOR]),
        ("ignored-accumulator", vec![WITH_STRATEGY, Sub(STRATEGY, "transform.include", "//")]),
        ("ignored-accumulator", vec![WITH_STRATEGY, WITH_DESCRIPTOR, Sub(STRATEGY, "0.0 : f32", "2.0 : f32")]),
        ("tile-size", vec![WITH_STRATEGY, Sub(STRATEGY, "[8, 8, 0]", "[4, 8, 0]")]),
        ("partial-tile", vec![WITH_STRATEGY, Sub(STRATEGY, "[40]", "[44]")]),
        ("element-type", vec![WITH_STRATEGY, Sub(STRATEGY, "rhs_type = f32", "rhs_type = f16")]),
        ("workgroup-memory", vec![WITH_STRATEGY, Sub(STRATEGY, "%none =", "%m = memref.alloc() : memref<65537xi8, 3>\n    %none =")]),
        ("missing-function", vec![WITH_STRATEGY, Sub(STRATEGY, "transform.util.import_symbol @product", "//")]),
        ("missing-function", vec![WITH_STRATEGY, Sub(STRATEGY, "transform.util.import_symbol @inline", "//")]),

        // Attention and convolution.
        ("", vec![WITH_LAYERS]),
        ("contradiction", vec![WITH_LAYERS, Sub(LAYERS, "?xf16>", "?xbf16>")]),
        ("contradiction", vec![WITH_LAYERS, Sub(LAYERS, "key_type = f16", "key_type = bf16")]),
        ("contradiction", vec![WITH_LAYERS, Sub(LAYERS, "?xi8>", "?xi16>")]),
        ("element-type", vec![WITH_LAYERS, Sub(LAYERS, "value_type = f16", "value_type = bf16")]),
        ("element-type", vec![WITH_LAYERS, Sub(LAYERS, "F32_16x16x16_F16", "I32_16x16x32_I8")]),
        ("dimension-range dimension-range", vec![WITH_LAYERS, Sub(LAYERS, "%op[1]", "%op[5]")]),
        ("dimension-range", vec![WITH_LAYERS, Sub(LAYERS, "[80]", "[80, 2]")]),
        ("empty-bounds", vec![WITH_LAYERS, Sub(LAYERS, "[96]", "[80]")]),
        ("empty-bounds", vec![WITH_LAYERS, Sub(LAYERS, "%filter, [3]", "%filter, [5]")]),
        ("workgroup-memory", vec![WITH_LAYERS, Sub(LAYERS, "0, 32, 0]", "0, 512, 0]")]),
        ("", vec![WITH_LAYERS, Sub(LAYERS, "0, 32, 0]", "0, 512, 0]"), Sub(LAYERS, "<?x?x?xf16>", "<?x64x?xf16>")]),

        // `ukernel_info`.
        ("", vec![WITH_TILED]),
        ("zero-divisor", vec![WITH_TILED, Sub(TILED, "= 48", "= 0")]),
        ("dimension-range", vec![WITH_TILED, Sub(TILED, "index = 1", "index = 3")]),
        ("dimension-range", vec![WITH_TILED, Sub(TILED, "index = 1,", "")]),
        ("empty-bounds", vec![WITH_TILED, Sub(TILED, "= 200", "= 143")]),
        ("element-type", vec![WITH_TILED, Sub(TILED, "_F16", "_BF16")]),
        ("tile-size", vec![WITH_TILED, Sub(TILED, "subgroups_n = 3", "subgroups_n = 2")]),
        ("archs", vec![WITH_TILED, Sub(TILED, "[\"gfx942\"]", "[]")]),
        ("archs", vec![WITH_TILED, Sub(TILED, "[\"gfx942\"]", "\"gfx942\"")]),
        ("archs", vec![WITH_TILED, Sub(TILED, "\"gfx942\"", "942")]),
        ("archs", vec![WITH_TILED, Sub(TILED, "gfx942", "gfx9-4-generic")]),
        ("incomplete-annotation", vec![WITH_TILED, Sub(TILED, "types =", "type =")]),
        ("incomplete-annotation", vec![WITH_TILED, Sub(TILED, "types = [f16, f16, f32],", "")]),
        ("incomplete-annotation", vec![WITH_TILED, Sub(TILED, "constraints = [", "constraints = [48,")]),

        // Things that are not there, or are in the wrong place.
        ("dimension-range", vec![REQUIRE_ZERO, Sub(PATTERN, "0 of %fill", "1 of %fill")]),
        ("dimension-range", vec![REQUIRE_ZERO, Sub(PATTERN, "(%a, %columns", "(%scalar, %columns")]),
        ("", vec![TEST_RESULT]),
        ("dimension-range", vec![TEST_RESULT, Sub(RANGES, "%dim = pdl.attribute = 0", "%dim = pdl.attribute = 1")]),
        ("dimension-range", vec![Sub(SPEC, "promote_operands = [0, 1]", "promote_operands = [0, 3]")]),
        ("contradiction", vec![Sub(RANGES, "pdl.operation (", "pdl.operation \"linalg.fill\" (")]),
        ("contradiction", vec![Sub(PATTERN, "pdl.operation (", "pdl.operation \"linalg.fill\" (")]),
        ("", vec![Sub(RANGES, "pdl.operation (", "pdl.operation \"linalg.matvec\" (")]),
        ("incomplete-annotation", vec![REQUIRE_ZERO, Sub(PATTERN, "(%matmul, %launch_key", "(%fill, %launch_key")]),
        ("incomplete-annotation", vec![Sub(RANGES, "specialization", "specialisation")]),
        ("incomplete-annotation", vec![Sub(RANGES, "#util<int", "\"large\" //")]),
        ("element-type", vec![Sub(SPEC, "output_type = f32", "output_type = i32")]),
        ("", vec![Sub(SPEC, "output_type = f32", "output_type = f16")]),
        ("empty-bounds", vec![Sub(SPEC, "f32,\n        indexing_maps", "f32 //"), Sub(SPEC, "[512]", "[0]")]),

        // One fault, one finding.
        ("signature", vec![WITH_STRATEGY, Sub(STRATEGY, "%c: tensor<8x8", "%c: tensor<8x4")]),
        ("tile-size", vec![Sub(PATTERN, "(n, k)>", "(k, n)>")]),
        ("contradiction", vec![Sub(SPEC, "tensor<?x?xf16>", "tensor<4096x32xf16> : !transform.any_value\n    transform.iree.match.cast_compatible_type %a = tensor<8192x64xf16>")]),

        // Places that the source gives its ops.
        ("partial-tile", vec![NO_M_TEST, Sub(PATTERN, "\n}", "\n} loc(unknown)"), Sub(PATTERN, "= 64>>", "= 64>> loc(\"make.py\":9:1)")]),
        ("", vec![NO_M_TEST, ALLOW_PARTIAL, Sub(PATTERN, "\n}", "\n} loc(unknown)")]),
        ("", vec![NO_M_TEST, ALLOW_PARTIAL, Sub(PATTERN, " @select_matmul_f16", ""), Sub(PATTERN, "\n}", "\n} loc(\"<stdin>\":1:1)")]),
        ("", vec![WITH_TILED, Sub(TILED, "\n}", "\n} loc(\"make.py\":9:1)")]),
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
        p.command("cp")
            .arg("-R")
            .arg(repository().join("cli/tests/fixtures/extra"))
            .arg(".")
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
fn patterns_that_miss_one_file_share_an_error() {
    let p = Project::starter(&[Move(KERNEL, "elsewhere.mlir")]);
    let first = p.read(PATTERN);
    p.write(PATTERN, first.clone() + &first.replace("@select_matmul_f16", "@second"));
    p.run("verify k").fails_once(1, "error[missing-file]").says("@second names it too");

    // Accepting it for one pattern does not accept it for the other.
    p.edit(&[Sub(
        PATTERN,
        "pdl.pattern @select",
        "// ukembed: allow(missing-file)\npdl.pattern @select",
    )]);
    p.run("verify k").fails_once(1, "error[missing-file]").says("in @second");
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
