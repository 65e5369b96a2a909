//! Types, indexing maps and the names of intrinsics.

use ukembed_model::ir::Text;
use ukembed_model::*;

#[test]
fn reads_types_and_maps() {
    let shaped =
        Shaped::read(Text("memref<3x?xcomplex<f32>, #gpu.address_space<workgroup>>")).unwrap();
    assert_eq!(shaped.to_string(), "tensor<3x?xcomplex<f32>>");
    assert_eq!(Shaped::read(Text("tensor<3xf4E2M1FN>")).unwrap().bytes(), Some(2));
    for (text, kind, rank) in [
        ("tensor<?x4xf16>", TypeKind::Tensor, Some(2)),
        ("tensor<4xf16, #a.b<1, 2>>", TypeKind::EncodedTensor, Some(1)),
        ("tensor<*xf32>", TypeKind::UnrankedTensor, None),
        ("memref<4xf16>", TypeKind::MemRef, Some(1)),
        ("bf16", TypeKind::Scalar, Some(0)),
        ("index", TypeKind::Scalar, Some(0)),
        ("!util.buffer", TypeKind::Other, None),
    ] {
        let read = Type::read(Text(text));
        assert_eq!((read.kind, read.shape.as_ref().map(Shaped::rank)), (kind, rank), "{text}");
    }
    let map =
        AffineMap::read_all(Text("[affine_map<(d0, d1, d2) -> (d2, d0 + d1)>]")).unwrap().remove(0);
    assert_eq!(map.operand_sizes(&[8, 3, 5]), Some(vec![5, 10]));
    assert_eq!((map.loops, map.results), (3, vec![Some(2), None]));
}

#[test]
fn names_say_what_they_compute() {
    let types = |name| {
        let MatrixTypes { lhs, rhs, accumulator } = Intrinsic::named(name).types?;
        Some(format!("{lhs} {rhs} {accumulator}"))
    };
    assert_eq!(Intrinsic::named("VMFMA_F32_32x32x16_F16").real().name, "MFMA_F32_32x32x8_F16");
    assert_eq!(types("MFMA_F32_16x16x32_F8E5M2_F8E4M3FN").unwrap(), "f8E5M2 f8E4M3FN f32");
    assert_eq!(types("WMMAR3_BF16_16x16x16_BF16").unwrap(), "bf16 bf16 bf16");
    assert_eq!(types("MFMA_SCALE_F32_16x16x128_B32"), None);
    assert_eq!(Intrinsic::named("MFMA_F32_4x4x4x16B_F16").sizes, None);
    assert_eq!(Intrinsic::named("amdgpu.scaled_mfma").family, IntrinsicFamily::ScaledMfma);
}
