//! IREE's matrix intrinsics, whose names say what they compute.

use crate::ir::Loc;
use crate::types::Element;
use nanoserde::{DeBin, SerBin};

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum IntrinsicFamily {
    Mfma,
    ScaledMfma,
    Wmma,
    ScaledWmma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct MatrixSizes {
    pub m: i64,
    pub n: i64,
    pub k: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct MatrixTypes {
    pub lhs: Element,
    pub rhs: Element,
    pub accumulator: Element,
}

#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Intrinsic {
    /// Such as `MFMA_F32_16x16x16_F16`. For an `amdgpu` or `rocdl` op used directly, the op's name.
    pub name: String,
    pub family: IntrinsicFamily,
    /// The subgroup size that IREE lays it out for. A bare WMMA op has a form for each size.
    pub lanes: Option<i64>,
    /// These two are known for one that is a plain matmul.
    pub sizes: Option<MatrixSizes>,
    pub types: Option<MatrixTypes>,
}

impl Intrinsic {
    pub fn named(name: &str) -> Self {
        let upper = name.to_uppercase();
        let is_wmma = upper.contains("WMMA");
        let is_op = name.contains('.');
        let family = match (is_wmma, upper.contains("SCALE")) {
            (false, false) => IntrinsicFamily::Mfma,
            (false, true) => IntrinsicFamily::ScaledMfma,
            (true, false) => IntrinsicFamily::Wmma,
            (true, true) => IntrinsicFamily::ScaledWmma,
        };
        let lanes = match (is_wmma, is_op) {
            (false, _) => Some(64),
            (true, false) => Some(32),
            (true, true) => None,
        };
        let words: Vec<_> = name.split('_').collect();
        let sizes = words.get(2).and_then(|word| sizes(word));
        let types = match words[..] {
            [_, sum, _, lhs @ rhs] | [_, sum, _, lhs, .., rhs] if sizes.is_some() => {
                Some(MatrixTypes {
                    lhs: element(lhs),
                    rhs: element(rhs),
                    accumulator: element(sum),
                })
            }
            _ => None,
        };
        Self { name: name.into(), family, lanes, sizes, types }
    }

    /// The hardware's intrinsic behind it. A virtual one for f16 is two of them along K, and one for
    /// f8 is the real one with its elements in another order.
    pub fn real(&self) -> Self {
        let Some(rest) = self.name.strip_prefix("VMFMA_") else { return self.clone() };
        let Some(MatrixSizes { m, n, k }) = self.sizes else { return self.clone() };
        let real_k = if rest.ends_with("_F16") { k / 2 } else { k };
        let rest = rest.replace(&format!("{m}x{n}x{k}"), &format!("{m}x{n}x{real_k}"));
        Self::named(&format!("MFMA_{rest}"))
    }
}

fn sizes(word: &str) -> Option<MatrixSizes> {
    let sizes: Vec<i64> = word.split('x').map(|size| size.parse().ok()).collect::<Option<_>>()?;
    let [m, n, k] = sizes[..] else { return None };
    Some(MatrixSizes { m, n, k })
}

/// `F8E4M3FN` is `f8E4M3FN`, and `BF16` is `bf16`.
fn element(word: &str) -> Element {
    Element::new(match word.split_at_checked(2) {
        Some((width, format)) if format.starts_with('E') => width.to_lowercase() + format,
        _ => word.to_lowercase(),
    })
}

/// Which of an op's matmuls an intrinsic is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum MatmulRole {
    Only,
    QueryByKey,
    SoftmaxByValue,
}

/// An intrinsic where a kernel or an annotation names it.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct IntrinsicUse {
    pub intrinsic: Intrinsic,
    pub matmul: MatmulRole,
    pub at: Loc,
}
