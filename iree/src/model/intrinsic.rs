//! IREE's matrix intrinsics, whose names say what they compute.

use crate::ir::{Loc, Text};
use nanoserde::{DeBin, SerBin};

#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Intrinsic {
    /// Such as `MFMA_F32_16x16x16_F16`. For an `amdgpu` or `rocdl` op used directly, the op's name.
    pub name: String,
    pub at: Loc,
}

impl Intrinsic {
    /// Those that the layout attributes in `text` name.
    pub fn all_in(text: Text<'_>, at: Loc) -> Vec<Self> {
        let layouts =
            text.all("#iree_gpu.").into_iter().filter(|found| found.head().ends_with("mma_layout"));
        let name = |layout: Text<'_>| {
            layout.get("intrinsic").or(layout.body().split().next()).map(|name| name.0.into())
        };
        layouts.filter_map(name).map(|name| Self { name, at }).collect()
    }

    /// `MFMA` or `WMMA`.
    pub fn family(&self) -> &'static str {
        if self.name.to_uppercase().contains("WMMA") { "WMMA" } else { "MFMA" }
    }

    /// The subgroup size that IREE lays it out for. A bare WMMA op has a form for each size.
    pub fn lanes(&self) -> Option<i64> {
        if self.family() == "MFMA" { Some(64) } else { (!self.name.contains('.')).then_some(32) }
    }

    /// The real intrinsic behind it. A virtual one for f16 is two of them along K, and one for f8
    /// is the real one with its elements in another order.
    pub fn real_name(&self) -> String {
        let real = self.name.strip_prefix("VMFMA_").and(self.shape()).map(|[m, n, k]| {
            let real_k = if self.name.ends_with("_F16") { k / 2 } else { k };
            self.name[1..].replace(&format!("{m}x{n}x{k}"), &format!("{m}x{n}x{real_k}"))
        });
        real.unwrap_or_else(|| self.name.clone())
    }

    /// M, N and K, for one that is a plain matmul.
    pub fn shape(&self) -> Option<[i64; 3]> {
        let sizes: Option<Vec<_>> =
            self.name.split('_').nth(2)?.split('x').map(|size| size.parse().ok()).collect();
        sizes?.try_into().ok()
    }

    /// The element types of the two inputs and of the accumulator, for one that is a plain matmul.
    pub fn types(&self) -> Option<[String; 3]> {
        let words: Vec<_> = self.shape().map(|_| self.name.split('_').collect())?;
        let mlir = |word: &str| match word.split_at_checked(2) {
            Some((width, format)) if format.starts_with('E') => width.to_lowercase() + format,
            _ => word.to_lowercase(),
        };
        Some([mlir(words.get(3)?), mlir(words.last()?), mlir(words[1])])
    }
}

#[test]
fn names_say_what_they_compute() {
    let named = |name: &str| Intrinsic { name: name.into(), at: Loc::default() };
    assert_eq!(named("VMFMA_F32_32x32x16_F16").real_name(), "MFMA_F32_32x32x8_F16");
    assert_eq!(
        named("MFMA_F32_16x16x32_F8E5M2_F8E4M3FN").types().unwrap(),
        ["f8E5M2", "f8E4M3FN", "f32"]
    );
    assert_eq!(named("WMMAR3_BF16_16x16x16_BF16").types().unwrap(), ["bf16"; 3]);
    assert_eq!(named("MFMA_SCALE_F32_16x16x128_B32").types(), None);
    assert_eq!(named("MFMA_F32_4x4x4x16B_F16").shape(), None);
}
