//! The dense matrix instructions that IREE can emit.

use Input::{Both, Chosen, Eight, EitherSign, Scaled};

use crate::Format::{self, Bf16, F16, F32, F64};
use crate::target::Family::{self, Cdna1, Cdna2, Cdna3, Cdna4, Cdna5, Rdna3, Rdna4};

/// An instruction does `blocks` separate products, each of `size` by `k` and `k` by `size`.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub size: usize,
    pub k: usize,
    pub blocks: usize,
}

/// The formats of A and B.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    Both(Format),
    /// Each is FP8 or BF8, in the variant that the family has.
    Eight([Format; 2]),
    /// `neg_lo` says which of the two is signed.
    EitherSign(Format),
    /// By `cbsz` and `blgp`.
    Chosen,
    /// The same, and each has a scale.
    Scaled,
}

pub(crate) struct Row {
    mnemonic: &'static str,
    families: &'static [Family],
    pub shape: Shape,
    pub input: Input,
    pub sum: Format,
}

const fn row(
    mnemonic: &'static str,
    families: &'static [Family],
    [size, k, blocks]: [usize; 3],
    input: Input,
    sum: Format,
) -> Row {
    Row { mnemonic, families, shape: Shape { size, k, blocks }, input, sum }
}

const CDNA_1_2: &[Family] = &[Cdna1, Cdna2];
const CDNA_3_4: &[Family] = &[Cdna3, Cdna4];
const RDNA: &[Family] = &[Rdna3, Rdna4];
const FP8: Format = Format::F8E4M3;
const BF8: Format = Format::F8E5M2;
const I8: Format = Format::Int(8);
const I32: Format = Format::Int(32);

const ROWS: &[Row] = &[
    // CDNA 1 and 2.
    row("v_mfma_f32_16x16x4f32", CDNA_1_2, [16, 4, 1], Both(F32), F32),
    row("v_mfma_f32_32x32x1f32", CDNA_1_2, [32, 1, 2], Both(F32), F32),
    row("v_mfma_f32_16x16x1f32", CDNA_1_2, [16, 1, 4], Both(F32), F32),
    row("v_mfma_f32_4x4x1f32", CDNA_1_2, [4, 1, 16], Both(F32), F32),
    row("v_mfma_f32_16x16x16f16", CDNA_1_2, [16, 16, 1], Both(F16), F32),
    row("v_mfma_f32_32x32x8f16", CDNA_1_2, [32, 8, 1], Both(F16), F32),
    row("v_mfma_f32_32x32x4f16", CDNA_1_2, [32, 4, 2], Both(F16), F32),
    row("v_mfma_f32_16x16x4f16", CDNA_1_2, [16, 4, 4], Both(F16), F32),
    row("v_mfma_f32_4x4x4f16", CDNA_1_2, [4, 4, 16], Both(F16), F32),
    row("v_mfma_i32_16x16x16i8", CDNA_1_2, [16, 16, 1], Both(I8), I32),
    row("v_mfma_i32_32x32x8i8", CDNA_1_2, [32, 8, 1], Both(I8), I32),
    row("v_mfma_i32_32x32x4i8", CDNA_1_2, [32, 4, 2], Both(I8), I32),
    row("v_mfma_i32_16x16x4i8", CDNA_1_2, [16, 4, 4], Both(I8), I32),
    row("v_mfma_i32_4x4x4i8", CDNA_1_2, [4, 4, 16], Both(I8), I32),
    row("v_mfma_f32_16x16x8bf16", CDNA_1_2, [16, 8, 1], Both(Bf16), F32),
    row("v_mfma_f32_32x32x4bf16", CDNA_1_2, [32, 4, 1], Both(Bf16), F32),
    row("v_mfma_f32_16x16x16bf16_1k", &[Cdna2], [16, 16, 1], Both(Bf16), F32),
    row("v_mfma_f32_32x32x8bf16_1k", &[Cdna2], [32, 8, 1], Both(Bf16), F32),
    row("v_mfma_f32_32x32x4bf16_1k", &[Cdna2], [32, 4, 2], Both(Bf16), F32),
    row("v_mfma_f32_16x16x4bf16_1k", &[Cdna2], [16, 4, 4], Both(Bf16), F32),
    row("v_mfma_f32_4x4x4bf16_1k", &[Cdna2], [4, 4, 16], Both(Bf16), F32),
    row("v_mfma_f64_16x16x4f64", &[Cdna2], [16, 4, 1], Both(F64), F64),
    row("v_mfma_f64_4x4x4f64", &[Cdna2], [4, 4, 4], Both(F64), F64),
    // CDNA 3 and 4.
    row("v_mfma_f32_16x16x4_f32", CDNA_3_4, [16, 4, 1], Both(F32), F32),
    row("v_mfma_f32_32x32x1_2b_f32", CDNA_3_4, [32, 1, 2], Both(F32), F32),
    row("v_mfma_f32_16x16x1_4b_f32", CDNA_3_4, [16, 1, 4], Both(F32), F32),
    row("v_mfma_f32_4x4x1_16b_f32", CDNA_3_4, [4, 1, 16], Both(F32), F32),
    row("v_mfma_f32_16x16x16_f16", CDNA_3_4, [16, 16, 1], Both(F16), F32),
    row("v_mfma_f32_32x32x8_f16", CDNA_3_4, [32, 8, 1], Both(F16), F32),
    row("v_mfma_f32_32x32x4_2b_f16", CDNA_3_4, [32, 4, 2], Both(F16), F32),
    row("v_mfma_f32_16x16x4_4b_f16", CDNA_3_4, [16, 4, 4], Both(F16), F32),
    row("v_mfma_f32_4x4x4_16b_f16", CDNA_3_4, [4, 4, 16], Both(F16), F32),
    row("v_mfma_f32_16x16x16_bf16", CDNA_3_4, [16, 16, 1], Both(Bf16), F32),
    row("v_mfma_f32_32x32x8_bf16", CDNA_3_4, [32, 8, 1], Both(Bf16), F32),
    row("v_mfma_f32_32x32x4_2b_bf16", CDNA_3_4, [32, 4, 2], Both(Bf16), F32),
    row("v_mfma_f32_16x16x4_4b_bf16", CDNA_3_4, [16, 4, 4], Both(Bf16), F32),
    row("v_mfma_f32_4x4x4_16b_bf16", CDNA_3_4, [4, 4, 16], Both(Bf16), F32),
    row("v_mfma_i32_16x16x32_i8", CDNA_3_4, [16, 32, 1], Both(I8), I32),
    row("v_mfma_i32_32x32x16_i8", CDNA_3_4, [32, 16, 1], Both(I8), I32),
    row("v_mfma_i32_32x32x4_2b_i8", CDNA_3_4, [32, 4, 2], Both(I8), I32),
    row("v_mfma_i32_16x16x4_4b_i8", CDNA_3_4, [16, 4, 4], Both(I8), I32),
    row("v_mfma_i32_4x4x4_16b_i8", CDNA_3_4, [4, 4, 16], Both(I8), I32),
    row("v_mfma_f64_16x16x4_f64", CDNA_3_4, [16, 4, 1], Both(F64), F64),
    row("v_mfma_f64_4x4x4_4b_f64", CDNA_3_4, [4, 4, 4], Both(F64), F64),
    row("v_mfma_f32_16x16x32_fp8_fp8", CDNA_3_4, [16, 32, 1], Eight([FP8, FP8]), F32),
    row("v_mfma_f32_16x16x32_fp8_bf8", CDNA_3_4, [16, 32, 1], Eight([FP8, BF8]), F32),
    row("v_mfma_f32_16x16x32_bf8_fp8", CDNA_3_4, [16, 32, 1], Eight([BF8, FP8]), F32),
    row("v_mfma_f32_16x16x32_bf8_bf8", CDNA_3_4, [16, 32, 1], Eight([BF8, BF8]), F32),
    row("v_mfma_f32_32x32x16_fp8_fp8", CDNA_3_4, [32, 16, 1], Eight([FP8, FP8]), F32),
    row("v_mfma_f32_32x32x16_fp8_bf8", CDNA_3_4, [32, 16, 1], Eight([FP8, BF8]), F32),
    row("v_mfma_f32_32x32x16_bf8_fp8", CDNA_3_4, [32, 16, 1], Eight([BF8, FP8]), F32),
    row("v_mfma_f32_32x32x16_bf8_bf8", CDNA_3_4, [32, 16, 1], Eight([BF8, BF8]), F32),
    // CDNA 4.
    row("v_mfma_f32_16x16x32_f16", &[Cdna4], [16, 32, 1], Both(F16), F32),
    row("v_mfma_f32_32x32x16_f16", &[Cdna4], [32, 16, 1], Both(F16), F32),
    row("v_mfma_f32_16x16x32_bf16", &[Cdna4], [16, 32, 1], Both(Bf16), F32),
    row("v_mfma_f32_32x32x16_bf16", &[Cdna4], [32, 16, 1], Both(Bf16), F32),
    row("v_mfma_i32_16x16x64_i8", &[Cdna4], [16, 64, 1], Both(I8), I32),
    row("v_mfma_i32_32x32x32_i8", &[Cdna4], [32, 32, 1], Both(I8), I32),
    row("v_mfma_f32_16x16x128_f8f6f4", &[Cdna4], [16, 128, 1], Chosen, F32),
    row("v_mfma_f32_32x32x64_f8f6f4", &[Cdna4], [32, 64, 1], Chosen, F32),
    row("v_mfma_scale_f32_16x16x128_f8f6f4", &[Cdna4], [16, 128, 1], Scaled, F32),
    row("v_mfma_scale_f32_32x32x64_f8f6f4", &[Cdna4], [32, 64, 1], Scaled, F32),
    // RDNA.
    row("v_wmma_f32_16x16x16_f16", RDNA, [16, 16, 1], Both(F16), F32),
    row("v_wmma_f32_16x16x16_bf16", RDNA, [16, 16, 1], Both(Bf16), F32),
    row("v_wmma_f16_16x16x16_f16", RDNA, [16, 16, 1], Both(F16), F16),
    row("v_wmma_bf16_16x16x16_bf16", RDNA, [16, 16, 1], Both(Bf16), Bf16),
    row("v_wmma_i32_16x16x16_iu8", RDNA, [16, 16, 1], EitherSign(I8), I32),
    row("v_wmma_f32_16x16x16_fp8_fp8", &[Rdna4], [16, 16, 1], Eight([FP8, FP8]), F32),
    row("v_wmma_f32_16x16x16_fp8_bf8", &[Rdna4], [16, 16, 1], Eight([FP8, BF8]), F32),
    row("v_wmma_f32_16x16x16_bf8_fp8", &[Rdna4], [16, 16, 1], Eight([BF8, FP8]), F32),
    row("v_wmma_f32_16x16x16_bf8_bf8", &[Rdna4], [16, 16, 1], Eight([BF8, BF8]), F32),
    // CDNA 5.
    row("v_wmma_f32_16x16x4_f32", &[Cdna5], [16, 4, 1], Both(F32), F32),
    row("v_wmma_f32_16x16x32_f16", &[Cdna5], [16, 32, 1], Both(F16), F32),
    row("v_wmma_f32_16x16x32_bf16", &[Cdna5], [16, 32, 1], Both(Bf16), F32),
    row("v_wmma_f16_16x16x32_f16", &[Cdna5], [16, 32, 1], Both(F16), F16),
    row("v_wmma_bf16_16x16x32_bf16", &[Cdna5], [16, 32, 1], Both(Bf16), Bf16),
    row("v_wmma_i32_16x16x64_iu8", &[Cdna5], [16, 64, 1], EitherSign(I8), I32),
    row("v_wmma_f32_16x16x64_fp8_fp8", &[Cdna5], [16, 64, 1], Eight([FP8, FP8]), F32),
    row("v_wmma_f32_16x16x64_fp8_bf8", &[Cdna5], [16, 64, 1], Eight([FP8, BF8]), F32),
    row("v_wmma_f32_16x16x64_bf8_fp8", &[Cdna5], [16, 64, 1], Eight([BF8, FP8]), F32),
    row("v_wmma_f32_16x16x64_bf8_bf8", &[Cdna5], [16, 64, 1], Eight([BF8, BF8]), F32),
    row("v_wmma_f16_16x16x64_fp8_fp8", &[Cdna5], [16, 64, 1], Eight([FP8, FP8]), F16),
    row("v_wmma_f16_16x16x64_fp8_bf8", &[Cdna5], [16, 64, 1], Eight([FP8, BF8]), F16),
    row("v_wmma_f16_16x16x64_bf8_fp8", &[Cdna5], [16, 64, 1], Eight([BF8, FP8]), F16),
    row("v_wmma_f16_16x16x64_bf8_bf8", &[Cdna5], [16, 64, 1], Eight([BF8, BF8]), F16),
    row("v_wmma_f32_16x16x128_fp8_fp8", &[Cdna5], [16, 128, 1], Eight([FP8, FP8]), F32),
    row("v_wmma_f32_16x16x128_fp8_bf8", &[Cdna5], [16, 128, 1], Eight([FP8, BF8]), F32),
    row("v_wmma_f32_16x16x128_bf8_fp8", &[Cdna5], [16, 128, 1], Eight([BF8, FP8]), F32),
    row("v_wmma_f32_16x16x128_bf8_bf8", &[Cdna5], [16, 128, 1], Eight([BF8, BF8]), F32),
    row("v_wmma_f16_16x16x128_fp8_fp8", &[Cdna5], [16, 128, 1], Eight([FP8, FP8]), F16),
    row("v_wmma_f16_16x16x128_fp8_bf8", &[Cdna5], [16, 128, 1], Eight([FP8, BF8]), F16),
    row("v_wmma_f16_16x16x128_bf8_fp8", &[Cdna5], [16, 128, 1], Eight([BF8, FP8]), F16),
    row("v_wmma_f16_16x16x128_bf8_bf8", &[Cdna5], [16, 128, 1], Eight([BF8, BF8]), F16),
];

pub(crate) fn find(mnemonic: &str, family: Family) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.mnemonic == mnemonic && row.families.contains(&family))
}

/// The matrix instructions that are modelled on a processor, such as `gfx942`.
pub fn matrix_mnemonics(processor: &str) -> Vec<&'static str> {
    let Ok(family) = Family::of(processor) else { return Vec::new() };
    ROWS.iter().filter(|row| row.families.contains(&family)).map(|row| row.mnemonic).collect()
}
