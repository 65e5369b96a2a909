//! What each op gets.

use super::models::{Layer, Rows, model, numbered, seeded};
use super::*;
use crate::edits::*;
use serde_json::json;

const OWN_SPEC: &str = "k/gfx942/own.mlir";

fn fixture(name: &str) -> String {
    std::fs::read_to_string(repository().join("cli/tests/fixtures").join(name)).unwrap()
}

/// The start of the reason for which our catalog misses a layer, worked out from the layer alone.
fn expected_miss(layer: &Layer, has_bf16: bool) -> Option<String> {
    let is_served = layer.element == "f16" || (has_bf16 && layer.element == "bf16");
    Some(match layer.m {
        _ if !is_served => format!("the element types are ({0}, {0}, f32)", layer.element),
        _ if !layer.is_transposed => "K, N) -> (M".into(),
        Rows::Dynamic => "M is dynamic and IREE knows nothing of it".into(),
        Rows::Assumed(multiple, _) if multiple % 128 != 0 => format!("M1 is {multiple}, "),
        Rows::Static(m) if m % 128 != 0 => format!("M is {m}, "),
        _ if !layer.n.is_multiple_of(128) => format!("N is {}, ", layer.n),
        _ if !layer.k.is_multiple_of(32) => format!("K is {}, ", layer.k),
        _ => return None,
    })
}

#[test]
fn our_catalog_on_seeded_models() {
    let (p, mut served) = (Project::copy_of("ukernels"), 0);
    for (seed, device) in (0..).zip(["gfx942", "gfx950", "gfx1100", "gfx1201"]) {
        let layers = seeded(seed, 128, 24);
        p.write("model.mlir", numbered(&layers));
        let result = assert_agrees_with_the_spec(&p, device);
        for (index, layer) in layers.iter().enumerate() {
            let function = format!("f{index}");
            match expected_miss(layer, device.starts_with("gfx9")) {
                Some(words) => assert_misses(&result, &function, &words),
                None => {
                    assert!(op_of(&result, &function)["kernel"].is_string(), "{layer:?}");
                    served += 1;
                }
            }
        }
    }
    assert!((12..60).contains(&served), "{served} of 96 ops were served");
}

#[test]
fn equal_layers_are_one_dispatch_whose_work_counts_each_time() {
    let p = Project::small(&[]);
    let (served, odd) = (Layer::new(32, 32, 32), Layer::new(32, 17, 64));
    let dynamic = Layer { m: Rows::Dynamic, ..served };
    p.write("model.mlir", model(&[("a", served), ("b", served), ("c", odd), ("d", dynamic)]));
    let result = matches(&p, "");
    let place = |line| json!({ "path": "model.mlir", "line": line, "column": 8 });
    assert_eq!(
        result["ops"][0],
        json!({
            "dispatch": "a_dispatch_0_matmul_32x32x32_f16xf16xf32", "op": "linalg.generic",
            "place": place(5), "calls": [place(5), place(12)],
            "body": "addf(out0, mulf(extf(in0), extf(in1)))",
            "shapes": ["tensor<32x32xf16>", "tensor<32x32xf16>", "tensor<32x32xf32>"],
            "multiplications": 32768, "pattern": "select_matmul_f16", "kernel": "matmul_16x16",
            "misses": [], "disagreement": null, "built_in": null, "fused": [],
        })
    );
    assert_eq!((&result["version"], &result["unused"]), (&json!(1), &json!([])));
    assert_eq!(
        result["multiplications"],
        json!({ "total": 2 * 32768 + 32 * 17 * 64, "by_kernels": 2 * 32768, "configured": 0, "dynamic_ops": 1 })
    );
    p.run("match k model.mlir --device mi300x")
        .passes()
        .says("launched from 2 places")
        .says("Kernels serve 1 of 3 ops on gfx942, and 65.3% of the multiplications.");
}

#[test]
fn tuning_specs_apply_beside_patterns_and_each_other() {
    let p = Project::small(&[]);
    p.write(OWN_SPEC, fixture("strategy.mlir"));
    // Each of its symbols is taken, its lowering strategy too.
    p.write("k/gfx942/second.mlir", fixture("strategy.mlir").replace("[24]", "[48]"));
    p.write("k/gfx942/tall.mlir", fixture("spec.mlir"));
    let small = Layer { element: "f32", is_transposed: false, ..Layer::new(24, 40, 8) };
    let tall = Layer { is_transposed: false, ..Layer::new(4096, 512, 64) };
    p.write(
        "model.mlir",
        model(&[
            ("first", small),
            ("second", Layer { m: Rows::Static(48), ..small }),
            ("ones", Layer { start: Some("1.0"), ..small }),
            ("tall", tall),
            ("short", Layer { m: Rows::Static(64), ..tall }),
        ]),
    );
    let result = matches(&p, "");
    let choice = |function| ["pattern", "kernel"].map(|key| op_of(&result, function)[key].as_str());
    assert_eq!(choice("first"), [Some("small"), Some("product")]);
    assert_eq!(choice("second"), choice("first"));
    assert_eq!(choice("tall"), [Some("tall"), None]);
    assert_misses(
        &result,
        "ones",
        "is filled with 1.0 : f32, and @small needs a fill with 0.0 : f32",
    );
    assert_misses(&result, "short", "M is 64, and @tall needs at least 4096");
    assert_eq!(result["unused"], json!(["select_matmul_f16"]));
    assert_eq!(result["multiplications"]["configured"], 4096 * 512 * 64);
}

#[test]
fn a_matcher_need_not_yield_its_op() {
    let p = Project::new(&[(OWN_SPEC, fixture("spec.mlir"))]);
    p.edit(&[
        Sub(
            OWN_SPEC,
            "transform.yield %op, %config",
            "%fill = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
             transform.yield %fill, %config",
        ),
        Sub(
            OWN_SPEC,
            "transform.annotate %op",
            "%user = transform.get_consumers_of_result %op[0] : (!transform.any_op) -> !transform.any_op
             transform.annotate %user",
        ),
    ]);
    p.write(
        "model.mlir",
        Layer { is_transposed: false, ..Layer::new(4096, 512, 64) }.function("f"),
    );
    let result = matches(&p, "");
    assert_eq!(result["ops"].as_array().unwrap().len(), 1);
    assert_eq!(op_of(&result, "f")["pattern"], "tall");
}

#[test]
fn a_built_in_pattern_can_take_what_the_spec_cannot() {
    let p = Project::small(&[]);
    p.require_bound("%a", "%rows, %columns", "2048", "{}");
    p.write(
        "model.mlir",
        model(&[("large", Layer::new(64, 16, 64)), ("small", Layer::new(16, 16, 64))]),
    );
    let result = matches(&p, "");
    assert_misses(
        &result,
        "large",
        "fits, and the spec leaves it out: a tuning spec cannot bound a product",
    );
    assert_eq!(op_of(&result, "large")["built_in"]["kernel"], "matmul_16x16");
    assert_misses(&result, "small", "M x K is 1024, and @select_matmul_f16 needs at least 2048");
    assert!(op_of(&result, "small")["built_in"].is_null());
    assert_eq!(result["left_out"][0]["pattern"], result["unused"][0]);
    p.run("match k model.mlir --device gfx942")
        .says("in an IREE built with the patterns, it would get the kernel matmul_16x16")
        .says("select_matmul_f16 (gfx942/ukernel_patterns.mlir:4), which the spec leaves out");
}

#[test]
fn an_unguarded_matcher_would_overwrite_a_built_in_pattern() {
    let p = Project::small(&[]);
    p.write(
        OWN_SPEC,
        fixture("spec.mlir").replace("(k, n)>", "(n, k)>").replace("\"linalg.matmul\", ", ""),
    );
    p.write("model.mlir", Layer::new(4096, 512, 64).function("f"));
    let result = matches(&p, "");
    let op = op_of(&result, "f");
    assert_eq!([&op["pattern"], &op["built_in"]["pattern"]], ["select_matmul_f16", "tall"]);

    let guarded = "transform.iree.match.has_no_lowering_config %op : !transform.any_op\n%batch,";
    p.edit(&[Sub(OWN_SPEC, "%batch,", guarded)]);
    assert!(op_of(&matches(&p, ""), "f")["built_in"].is_null());
}

#[test]
fn where_iree_and_the_model_differ_it_says_so_and_iree_counts() {
    let p = Project::small(&[]);
    p.write(
        "model.mlir",
        model(&[("fits", Layer::new(16, 16, 16)), ("odd", Layer::new(24, 16, 16))]),
    );
    // An IREE whose matchers mean something else: 24 is a multiple, and 16 is none.
    p.wrap_iree(
        r#"for flag; do case $flag in *tuning-spec-path=*) sed -i 's/operand0\[0\], 16/operand0[0], 24/' "${flag#*=}";; esac; done"#,
    );
    p.run("match k model.mlir --device gfx942")
        .passes()
        .says(
            "disagreement: IREE applied no pattern, and ukembed's model expects @select_matmul_f16",
        )
        .says("disagreement: IREE applied @select_matmul_f16, though by ukembed's model M is 24")
        .says("ukembed's model disagrees with IREE on 2 ops");
    let result = matches(&p, "");
    assert!(
        op_of(&result, "fits")["kernel"].is_null() && op_of(&result, "odd")["kernel"].is_string()
    );
}
