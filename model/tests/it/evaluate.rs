//! Whether a pattern takes an op, and at what it fails.

use crate::support::*;
use ukembed_model::Aspect::*;
use ukembed_model::ir::Text;
use ukembed_model::*;

fn matmul(m: &str, element: &str) -> DispatchOp {
    let value = |text: String| OpValue::of(Type::read(Text(&text)));
    let result = || value(format!("tensor<{m}x32xf32>"));
    let lhs = value(format!("tensor<{m}x8x{element}>"));
    let rhs = value(format!("tensor<32x8x{element}>"));
    DispatchOp {
        name: "linalg.generic".into(),
        operands: vec![lhs, rhs, result()],
        results: vec![result()],
        maps: AffineMap::projections(&[vec![0, 2], vec![1, 2], vec![0, 1]]),
        family: Some(Family::Matmul),
        sums_products: true,
        fill: None,
        properties: Vec::new(),
        attributes: Vec::new(),
    }
}

fn with_dynamic_m(known: Bounds) -> DispatchOp {
    let mut op = matmul("?", "f16");
    op.operands[0].sizes[0] = Size::Dynamic(known);
    op
}

fn failures(tests: &[Test], op: &DispatchOp) -> Vec<Aspect> {
    evaluate(&pattern(tests), op, &[]).mismatches.iter().map(|it| it.aspect).collect()
}

#[test]
fn each_failing_condition_is_named() {
    let pattern = pattern(&[]);
    assert!(evaluate(&pattern, &matmul("48", "f16"), &[]).holds());
    let evaluation = evaluate(&pattern, &matmul("40", "bf16"), &["iree_codegen.ukernel"]);
    let tests: Vec<_> = evaluation.mismatches.iter().map(|it| (it.test, it.aspect)).collect();
    let [
        (Test::Contraction(_), Elements),
        (Test::Size(size), Detail),
        (Test::Attribute(_), Detail),
    ] = tests[..]
    else {
        panic!("{tests:?}")
    };
    assert_eq!(size.slot, Some(Slot::Operand(0)));
}

#[test]
fn sizes_are_not_judged_in_another_layout() {
    let maps = AffineMap::projections(&[vec![0, 2], vec![2, 1], vec![0, 1]]);
    assert_eq!(failures(&[], &DispatchOp { maps, ..matmul("40", "f16") }), [Layout]);
    assert_eq!(failures(&[size(&[2], at_least(1), false)], &matmul("16", "f16")), [Layout]);
}

#[test]
fn being_no_contraction_outranks_the_count_of_operands() {
    let mut op = DispatchOp { family: None, ..matmul("16", "f16") };
    op.operands.pop();
    let pattern = pattern(&[]);
    let mismatches = evaluate(&pattern, &op, &[]).mismatches;
    assert!(matches!(mismatches[..], [Mismatch { test: Test::Contraction(_), aspect: Kind }]));
}

#[test]
fn a_dynamic_size_passes_what_is_proved_of_it() {
    assert_eq!(failures(&[], &with_dynamic_m(multiple_of(32))), []);
    assert_eq!(failures(&[], &with_dynamic_m(multiple_of(8))), [Detail]);

    let op = with_dynamic_m(Bounds { multiple: Some(16), min: Some(16), max: Some(16) });
    assert_eq!(failures(&[size(&[0, 1], at_least(128), false)], &op), []);
    assert_eq!(failures(&[size(&[0, 1], at_least(129), false)], &op), [Detail]);
    assert_eq!(failures(&[size(&[0], multiple_of(32), true)], &op), []);
    assert_eq!(failures(&[has_type(Slot::Operand(0), "tensor<16x?xf16>")], &op), [Detail]);
}

#[test]
fn what_cannot_be_judged_neither_holds_nor_fails() {
    let pattern = pattern(&[]);
    let without_maps = DispatchOp { maps: Vec::new(), ..matmul("16", "f16") };
    for op in [matmul("?", "f16"), without_maps] {
        let evaluation = evaluate(&pattern, &op, &[]);
        assert!(evaluation.mismatches.is_empty() && !evaluation.holds());
    }
}

#[test]
fn a_fill_must_have_the_very_constant() {
    let text = "0.000000e+00 : f32";
    let fill = Fill { text: text.into(), number: Some(0.0), value_type: None, result_type: None };
    let tests = [Test::Fill(fill)];
    for (fill, holds) in [(Some(text), true), (Some("-0.000000e+00 : f32"), false), (None, false)] {
        let op = DispatchOp { fill: fill.map(String::from), ..matmul("16", "f16") };
        assert_eq!(failures(&tests, &op).is_empty(), holds, "{fill:?}");
    }
}
