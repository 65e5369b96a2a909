//! Reading an op of a dispatch.

use ukembed_iree::configure::{ModelPlace, read_op};
use ukembed_model::ir::{self, Definitions};
use ukembed_model::{DispatchOp, Family, Size};

const OPS: &str = include_str!("fixtures/ops.mlir");

fn read(text: &str, name: &str) -> DispatchOp {
    let module = ir::read(text, None).unwrap();
    read_op(module.walk().iter().find(|op| op.name == name).unwrap(), &Definitions::of(&module))
}

#[test]
fn a_generic_that_adds_products_is_a_contraction() {
    let op = read(OPS, "linalg.generic");
    assert_eq!(op.family, Some(Family::Matmul));
    assert_eq!(op.fill.as_deref(), Some("0.000000e+00 : f32"));
    assert_eq!(op.operands[0].sizes, [Size::Untraced, Size::Static(8)]);
    assert_eq!([0, 1, 2].map(|index| op.static_size(index)), [None, Some(4), Some(8)]);
    assert_eq!(op.attributes, ["mine"]);

    let op = read(&OPS.replace("arith.addf", "arith.maximumf"), "linalg.generic");
    assert_eq!(op.family, None);
}

#[test]
fn a_named_op_has_its_maps_whether_or_not_it_states_them() {
    let stated = read(OPS, "linalg.matvec");
    let implied = read(&OPS.replace("linalg.memoized_indexing_maps", "other"), "linalg.matvec");
    assert_eq!(stated.maps.len(), 3);
    assert_eq!(implied.maps, stated.maps);
    assert_eq!(implied.fill, None);
}

#[test]
fn the_first_place_in_any_kind_of_location_counts() {
    for (location, place) in [
        (r#"callsite("a b.mlir":6:8 at "a b.mlir":2:1)"#, Some("a b.mlir:6:8")),
        (r#"fused["layer.0"("net\22.py":31:4 to :9), "x":1:1]"#, Some("net\".py:31:4")),
        (r#"callsite(unknown at "m.py":7)"#, Some("m.py:7:0")),
        (r#""only a name""#, None),
        ("unknown", None),
    ] {
        let text = format!("\"a.b\"() : () -> () loc({location})");
        let op = ir::read(&text, None).unwrap();
        assert_eq!(ModelPlace::of(&op).map(|place| place.to_string()).as_deref(), place);
    }
}
