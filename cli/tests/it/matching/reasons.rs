//! Why an op gets nothing.

use super::models::{Layer, Rows, model};
use super::*;
use crate::edits::*;

const OTHER_OPS: &str = r#"
func.func @conv(%a: tensor<2x34x16xi8>, %b: tensor<3x16x32xi8>, %c: tensor<2x32x32xi32>) -> tensor<2x32x32xi32> {
  %r = linalg.conv_1d_nwc_wcf ins(%a, %b : tensor<2x34x16xi8>, tensor<3x16x32xi8>) outs(%c : tensor<2x32x32xi32>) -> tensor<2x32x32xi32>
  return %r : tensor<2x32x32xi32>
}
func.func @attention(%q: tensor<2x64x32xf16>, %k: tensor<2x128x32xf16>, %v: tensor<2x128x16xf16>) -> tensor<2x64x16xf16> {
  %scale = arith.constant 0.125 : f16
  %room = tensor.empty() : tensor<2x64x16xf16>
  %r = iree_linalg_ext.attention <{indexing_maps = [
      affine_map<(h, m, d, s, n) -> (h, m, d)>, affine_map<(h, m, d, s, n) -> (h, s, d)>, affine_map<(h, m, d, s, n) -> (h, s, n)>,
      affine_map<(h, m, d, s, n) -> ()>, affine_map<(h, m, d, s, n) -> (h, m, n)>]}>
      ins(%q, %k, %v, %scale : tensor<2x64x32xf16>, tensor<2x128x32xf16>, tensor<2x128x16xf16>, f16) outs(%room : tensor<2x64x16xf16>) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> tensor<2x64x16xf16>
  return %r : tensor<2x64x16xf16>
}
func.func @add(%a: tensor<64x64xf16>, %b: tensor<64x64xf16>) -> tensor<64x64xf16> {
  %r = arith.addf %a, %b : tensor<64x64xf16>
  return %r : tensor<64x64xf16>
}
"#;

#[test]
fn ops_that_are_no_matmuls() {
    let p = Project::new(&[("model.mlir", OTHER_OPS)]);
    let layers = repository().join("cli/tests/fixtures/layers.mlir");
    p.write("k/gfx942/layers.mlir", std::fs::read(layers).unwrap());
    let result = matches(&p, "");
    assert_misses(&result, "conv", "dimension 2 of operand 0 is 16, and @window needs 48");
    assert_misses(
        &result,
        "attention",
        "`iree_linalg_ext.online_attention` with 7 operands, and @heads needs 5",
    );
    assert_misses(&result, "add", "sums no products");
    let work =
        ["conv", "attention", "add"].map(|name| op_of(&result, name)["multiplications"].as_u64());
    assert_eq!(work, [2 * 32 * 32 * 3 * 16, 2 * 64 * 128 * (32 + 16), 0].map(Some));

    p.run("match k model.mlir --device gfx1100")
        .passes()
        .says("The catalog has no pattern for gfx1100.");
}

#[test]
fn a_dynamic_size_says_what_is_known_and_what_is_needed() {
    let p = Project::small(&[]);
    let layer =
        |multiple| Layer { m: Rows::Assumed(multiple, 64), ..Layer::new(0, 4 * multiple, 32) };
    p.write("model.mlir", model(&[("eight", layer(8)), ("whole", layer(32))]));
    let result = matches(&p, "");
    assert_misses(
        &result,
        "whole",
        "a multiple of 32 (from 64 to 8192), so it splits that size in two",
    );
    // The split op is a new one, without what the first pass put on the old.
    assert!(op_of(&result, "whole")["built_in"].is_null());

    // Unsplit, the size is out of a spec's sight on an input, though not of the first pass's.
    let unsplit = format!("-- {NO_SPLIT}");
    let result = matches(&p, &unsplit);
    assert_misses(
        &result,
        "whole",
        "a multiple of 32 (from 64 to 8192), but that is hidden on operand 0 (it shows on operand 2)",
    );

    p.edit(&[Sub(PATTERN, "(%a, %rows,", "(%c, %rows,")]);
    let result = matches(&p, &unsplit);
    assert_eq!(op_of(&result, "whole")["kernel"], "matmul_16x16");
    assert_misses(
        &result,
        "eight",
        "M is dynamic and IREE knows it to be a multiple of 8 (from 64 to 8192), \
         and @select_matmul_f16 needs IREE to know that it is a multiple of 16",
    );
}

#[test]
fn every_failed_condition_is_named_once() {
    let p = Project::small(&[REQUIRE_ZERO]);
    p.require_bound("%a", "%rows", "64", "{}");
    let configured = "{compilation_info = #iree_codegen.compilation_info<\
        lowering_config = #iree_gpu.lowering_config<{workgroup = [16, 16, 0]}>, \
        translation_info = <pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64] subgroup_size = 64>>}";
    p.write(
        "model.mlir",
        model(&[
            ("odd", Layer { start: None, ..Layer::new(4, 16, 24) }),
            ("configured", Layer { attributes: configured, ..Layer::new(64, 16, 16) }),
        ]),
    );
    let result = matches(&p, "");
    for words in
        ["M is 4, and", "a multiple of 16 and at least 64", "K is 24, and", "is no `linalg.fill`"]
    {
        assert_misses(&result, "odd", words);
    }
    assert_misses(&result, "configured", "the model configures the op itself");
}

#[test]
fn a_condition_that_is_not_modelled_is_said_to_be_so() {
    let spec = std::fs::read_to_string(repository().join("cli/tests/fixtures/spec.mlir")).unwrap();
    let p = Project::new(&[(
        "k/gfx942/spec.mlir",
        spec.replace("\"linalg.generic\"", "\"linalg.dot\""),
    )]);
    p.write(
        "model.mlir",
        Layer { is_transposed: false, ..Layer::new(4096, 512, 64) }.function("f"),
    );
    assert_misses(
        &matches(&p, ""),
        "f",
        "does not model, of which the first is transform.match.operation_name",
    );
}

#[test]
fn each_specialised_copy_of_a_dispatch_is_an_op() {
    let p = Project::small(&[]);
    p.write("model.mlir", Layer { m: Rows::Dynamic, ..Layer::new(0, 4096, 4096) }.function("f"));
    let result = matches(&p, "-- --iree-rocm-specialize-dispatches");
    let reason = |op: &Value| op["misses"][0]["reason"].as_str().unwrap().to_owned();
    let reasons: Vec<_> = result["ops"].as_array().unwrap().iter().map(reason).collect();
    assert_eq!(reasons.len(), 3);
    assert!(
        reasons[0].contains("(M0, M1, K)") && reasons[2].contains("knows nothing"),
        "{reasons:#?}"
    );
}

#[test]
fn a_size_that_the_model_assumes_is_not_said_to_be_unknown() {
    let p = Project::small(&[]);
    p.write("model.mlir", "func.func @product(%x: tensor<?x32xf16>, %w: tensor<64x32xf16>, %start: tensor<?x64xf32>, %rows: index) -> tensor<?x64xf32> {
  %m = util.assume.int %rows<umin = 32, umax = 4096, udiv = 32> : index
  %a = flow.tensor.tie_shape %x : tensor<?x32xf16>{%m}
  %c = flow.tensor.tie_shape %start : tensor<?x64xf32>{%m}
  %y = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %w : tensor<?x32xf16>, tensor<64x32xf16>) outs(%c : tensor<?x64xf32>) -> tensor<?x64xf32>
  return %y : tensor<?x64xf32>
}");
    let result = matches(&p, &format!("-- {NO_SPLIT}"));
    assert_misses(
        &result,
        "product",
        "M is known to be a multiple of 32 (from 32 to 4096), but that is hidden on operand 0, and",
    );
    assert_misses(
        &result,
        "product",
        "a tuning spec cannot follow a size into an operand's buffer",
    );
}
