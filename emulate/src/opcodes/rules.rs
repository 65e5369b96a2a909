//! What rows of the table do to symbols. A row that is not named here ends a proof that needs its
//! result, so a new one cannot make a proof wrong. A test holds each rule against its row.

use super::Table;
use crate::Format;
use crate::symbolic::{Expression, Extreme, Rule, Signs};

const SAME: Expression = |_, terms| terms[0];
const ADD: Expression = |algebra, terms| algebra.add(terms[0], terms[1]);
const ADD_THREE: Expression = |algebra, terms| algebra.add(ADD(algebra, terms), terms[2]);
const SUBTRACT: Expression = |algebra, terms| algebra.subtract(terms[0], terms[1]);
const SUBTRACT_FIRST: Expression = |algebra, terms| algebra.subtract(terms[1], terms[0]);
const MULTIPLY: Expression = |algebra, terms| algebra.multiply(terms[0], terms[1]);
const MULTIPLY_ADD: Expression = |algebra, terms| algebra.add(MULTIPLY(algebra, terms), terms[2]);

pub(super) fn add_to(table: &mut Table) {
    moves(table);
    integers(table);
    conversions(table);
    for name in ["f16", "f32", "f64"] {
        table.for_type(name, floats);
    }
    for (signed, unsigned) in [("i16", "u16"), ("i32", "u32")] {
        table.for_type(signed, |t| extremes(t, Extreme::Max, Extreme::Min));
        table.for_type(unsigned, |t| extremes(t, Extreme::UnsignedMax, Extreme::UnsignedMin));
    }
}

fn moves(t: &mut Table) {
    t.rule("v_mov_b16 v_mov_b32 v_mov_b64 s_mov_b32 s_mov_b64", Rule::Move);
    t.rule("v_cndmask_b16 v_cndmask_b32", Rule::Select { takes_second: true });
    t.rule("s_cselect_b32 s_cselect_b64", Rule::Select { takes_second: false });
    let mut wires = |controls, names| t.rule(names, Rule::Wires { controls });
    wires(0, "v_and_b16 v_and_b32 v_or_b16 v_or_b32 v_xor_b16 v_xor_b32 v_or3_b32 v_and_or_b32");
    wires(0, "s_and_b32 s_and_b64 s_or_b32 s_or_b64 s_andn2_b32 s_andn2_b64 s_orn2_b32 s_orn2_b64");
    wires(0, "v_bfi_b32 v_pack_b32_f16 v_cvt_i32_i16 v_cvt_u32_u16 s_sext_i32_i8 s_sext_i32_i16");
    wires(0, "s_pack_ll_b32_b16 s_pack_lh_b32_b16 s_pack_hl_b32_b16 s_pack_hh_b32_b16");
    wires(
        0b1,
        "v_lshlrev_b16 v_lshlrev_b32 v_lshlrev_b64 v_lshrrev_b16 v_lshrrev_b32 v_lshrrev_b64",
    );
    wires(0b1, "v_ashrrev_i16 v_ashrrev_i32 v_ashrrev_i64");
    wires(0b10, "v_lshl_or_b32 s_lshl_b32 s_lshl_b64 s_lshr_b32 s_lshr_b64 s_ashr_i32 s_ashr_i64");
    wires(0b10, "s_bfe_u32 s_bfe_i32 s_bfe_u64 s_bfe_i64");
    wires(0b100, "v_perm_b32 v_alignbit_b32 v_alignbyte_b32");
    wires(0b110, "v_bfe_u32 v_bfe_i32");
    wires(0b100, "v_bitop2_b32");
    wires(0b1000, "v_bitop3_b16 v_bitop3_b32");
}

fn integers(t: &mut Table) {
    let mut carries = |expression, names| t.rule(names, Rule::Carries(expression));
    carries(Some(ADD), "v_add_u32 v_add_co_u32 s_add_u32 s_add_i32 s_add_nc_u64 v_add_nc_u64");
    carries(Some(ADD_THREE), "v_add3_u32");
    carries(Some(SUBTRACT), "v_sub_u16 v_sub_u32 v_sub_co_u32 s_sub_u32 s_sub_i32");
    carries(Some(SUBTRACT_FIRST), "v_subrev_u16 v_subrev_u32 v_subrev_co_u32");
    carries(Some(MULTIPLY), "v_mul_lo_u16 v_mul_lo_u32 s_mul_u64 v_mul_u64");
    carries(Some(MULTIPLY_ADD), "v_mad_u16 v_mad_u32");
    carries(None, "v_mad_u64_u32 v_mad_i64_i32 v_lshl_add_u32 v_add_lshl_u32 v_lshl_add_u64");
    carries(None, "v_mad_nc_u64_u32 v_mad_nc_i64_i32");
    t.rule("v_add_u16", Rule::AddsBytes);
    t.rule("v_mul_i32_i24 v_mad_i32_i24", Rule::Multiplies24 { is_signed: true });
    t.rule("v_mul_u32_u24 v_mad_u32_u24", Rule::Multiplies24 { is_signed: false });
    t.rule("v_dot4_i32_i8 v_dot4c_i32_i8", Rule::Dot(Format::Int(8), Signs::Both));
    t.rule("v_dot4_u32_u8", Rule::Dot(Format::Int(8), Signs::Neither));
    t.rule("v_dot4_i32_iu8", Rule::Dot(Format::Int(8), Signs::Given));
    t.rule("v_dot2_i32_i16 v_dot2c_i32_i16", Rule::Dot(Format::Int(16), Signs::Both));
}

fn extremes(t: &mut Table, max: Extreme, min: Extreme) {
    t.rule("v_max_# v_max3_#", Rule::Chooses(max));
    t.rule("v_min_# v_min3_#", Rule::Chooses(min));
}

fn floats(t: &mut Table) {
    t.rule("v_add_#", Rule::Computes(ADD));
    t.rule("v_sub_#", Rule::Computes(SUBTRACT));
    t.rule("v_subrev_#", Rule::Computes(SUBTRACT_FIRST));
    t.rule("v_mul_#", Rule::Computes(MULTIPLY));
    t.rule("v_fma_# v_fmac_# v_mad_# v_mac_#", Rule::Computes(MULTIPLY_ADD));
    extremes(t, Extreme::Max, Extreme::Min);
}

fn conversions(t: &mut Table) {
    t.rule(
        "v_cvt_f32_f16 v_cvt_f16_f32 v_cvt_f32_bf16 v_cvt_f32_f64 v_cvt_f64_f32",
        Rule::Computes(SAME),
    );
    t.rule("v_cvt_f32_i32 v_cvt_f64_i32 v_cvt_f16_i16", Rule::Computes(SAME));
    t.rule(
        "v_fma_mix_f32 v_fma_mixlo_f16 v_fma_mixlo_bf16 v_fma_legacy_f16 v_mad_legacy_f16",
        Rule::Computes(MULTIPLY_ADD),
    );
    t.rule("v_dot2_f32_f16 v_dot2c_f32_f16 v_dot2_f16_f16", Rule::Dot(Format::F16, Signs::Both));
    t.rule(
        "v_dot2_f32_bf16 v_dot2c_f32_bf16 v_dot2_bf16_bf16",
        Rule::Dot(Format::Bf16, Signs::Both),
    );
    t.rule("v_cmp_u_f32", Rule::TestsForNan { is_set_by_nan: true });
    t.rule("v_cmp_o_f32", Rule::TestsForNan { is_set_by_nan: false });
    t.rule("v_cvt_pk_f16_f32", Rule::Packs(Format::F16));
    t.rule("v_cvt_pk_bf16_f32", Rule::Packs(Format::Bf16));
    for (name, variant, format) in [
        ("fp8", "", Format::F8E4M3),
        ("bf8", "", Format::F8E5M2),
        ("fp8", ".fnuz", Format::F8E4M3Fnuz),
        ("bf8", ".fnuz", Format::F8E5M2Fnuz),
    ] {
        t.rule(
            &format!("v_cvt_f32_{name}{variant} v_cvt_pk_f32_{name}{variant}"),
            Rule::Unpacks(format),
        );
        t.rule(&format!("v_cvt_pk_{name}_f32{variant}"), Rule::Packs(format));
    }
}
