//! Vector integer instructions, and the scalar ones that compute the same.

use super::Form::{Accumulates, KeepsRest, WithLaneId, WithModifier};
use super::Table;
use super::value::{Value, halves, pair};
use crate::bits::{low_bits, signed};

pub(super) fn add_rows(table: &mut Table) {
    sums(table);
    products(table);
    dot_products(table);
    logic(table);
    shifts(table);
    table.for_type("i16", extremes::<i16>);
    table.for_type("u16", extremes::<u16>);
    table.for_type("i32", extremes::<i32>);
    table.for_type("u32", extremes::<u32>);
    table.row("v_min_i64", i64::min);
    table.row("v_max_i64", i64::max);
    table.row("v_min_u64", u64::min);
    table.row("v_max_u64", u64::max);
}

fn sums(t: &mut Table) {
    t.row("v_add_u32 v_add_i32 v_add_nc_u32 v_add_nc_i32", u32::wrapping_add);
    t.row("v_sub_u32 v_sub_i32 v_sub_nc_u32 v_sub_nc_i32", u32::wrapping_sub);
    t.row("v_subrev_u32 v_subrev_nc_u32", |a: u32, b: u32| b.wrapping_sub(a));
    t.row("v_add_u16 v_add_i16 v_add_nc_u16 v_add_nc_i16", u16::wrapping_add);
    t.row("v_sub_u16 v_sub_i16 v_sub_nc_u16 v_sub_nc_i16", u16::wrapping_sub);
    t.row("v_subrev_u16", |a: u16, b: u16| b.wrapping_sub(a));
    t.row("v_add_u32.clamp v_add_nc_u32.clamp", u32::saturating_add);
    t.row("v_sub_u32.clamp v_sub_nc_u32.clamp", u32::saturating_sub);
    t.row("v_add_i32.clamp v_add_nc_i32.clamp", i32::saturating_add);
    t.row("v_sub_i32.clamp v_sub_nc_i32.clamp", i32::saturating_sub);
    t.row("v_add_u16.clamp v_add_nc_u16.clamp", u16::saturating_add);
    t.row("v_sub_u16.clamp v_sub_nc_u16.clamp", u16::saturating_sub);
    t.row("v_add_i16.clamp v_add_nc_i16.clamp", i16::saturating_add);
    t.row("v_sub_i16.clamp v_sub_nc_i16.clamp", i16::saturating_sub);
    t.row("v_add_nc_u64", u64::wrapping_add);
    t.row("v_sub_nc_u64", u64::wrapping_sub);
    t.row("v_add_co_u32", u32::overflowing_add);
    t.row("v_sub_co_u32", u32::overflowing_sub);
    t.row("v_subrev_co_u32", |a: u32, b: u32| b.overflowing_sub(a));
    t.row("v_addc_co_u32 v_add_co_ci_u32", add_with_carry);
    t.row("v_subb_co_u32 v_sub_co_ci_u32", subtract_with_borrow);
    t.row("v_subbrev_co_u32 v_subrev_co_ci_u32", |a, b, c| subtract_with_borrow(b, a, c));
    t.row("v_add3_u32", |a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c));
    t.row("v_xad_u32", |a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c));
    t.row("v_sad_u32", |a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c));
    t.row("v_sad_u8", |a: u32, b: u32, c: u32| {
        let bytes = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
        bytes.fold(c, |sum, (a, b)| sum.wrapping_add(a.abs_diff(b).into()))
    });
    t.row("v_add_lshl_u32", |a: u32, b: u32, n: u32| a.wrapping_add(b).wrapping_shl(n));
    t.row("v_lshl_add_u32", |a: u32, n: u32, c: u32| a.wrapping_shl(n).wrapping_add(c));
    t.row("v_lshl_add_u64", |a: u64, n: u32, c: u64| (a << (n & 7)).wrapping_add(c));
}

fn products(t: &mut Table) {
    t.row("v_mul_lo_u32 s_mul_i32", u32::wrapping_mul);
    t.row("v_mul_hi_u32 s_mul_hi_u32", |a: u32, b: u32| (wide_product(a, b) >> 32) as u32);
    t.row("v_mul_hi_i32 s_mul_hi_i32", |a: i32, b: i32| (wide_product(a, b) >> 32) as u32);
    t.row("v_mad_u32", |a: u32, b: u32, c: u32| a.wrapping_mul(b).wrapping_add(c));
    t.row("v_mul_u64", u64::wrapping_mul);
    t.row("v_mad_nc_u64_u32", |a: u32, b: u32, c: u64| c.wrapping_add(u64::from(a) * u64::from(b)));
    t.row("v_mad_nc_i64_i32", |a: i32, b: i32, c: i64| c.wrapping_add(i64::from(a) * i64::from(b)));
    t.row("v_mul_lo_u16", u16::wrapping_mul);
    t.row("v_mul_u32_u24", |a: u32, b: u32| (u24(a) * u24(b)) as u32);
    t.row("v_mul_i32_i24", |a: u32, b: u32| (i24(a) * i24(b)) as u32);
    t.row("v_mul_hi_u32_u24", |a: u32, b: u32| ((u24(a) * u24(b)) >> 32) as u32);
    t.row("v_mul_hi_i32_i24", |a: u32, b: u32| ((i24(a) * i24(b)) >> 32) as u32);
    t.row("v_mad_u32_u24", |a: u32, b: u32, c: u32| c.wrapping_add((u24(a) * u24(b)) as u32));
    t.row("v_mad_i32_i24", |a: u32, b: u32, c: u32| c.wrapping_add((i24(a) * i24(b)) as u32));
    t.row("v_mad_u32_u16", |a: u16, b: u16, c: u32| c.wrapping_add(wide_product(a, b) as u32));
    t.row("v_mad_i32_i16", |a: i16, b: i16, c: u32| c.wrapping_add(wide_product(a, b) as u32));
    t.row("v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16", |a: u16, b: u16, c: u16| {
        a.wrapping_mul(b).wrapping_add(c)
    });
    t.row("v_mad_u64_u32 v_mad_co_u64_u32", |a: u32, b: u32, c: u64| {
        c.overflowing_add(wide_product(a, b).cast_unsigned())
    });
    t.row("v_mad_i64_i32 v_mad_co_i64_i32", |a: i32, b: i32, c: i64| {
        let sum = i128::from(wide_product(a, b)) + i128::from(c);
        (sum as i64, sum < 0)
    });
}

fn dot_products(t: &mut Table) {
    t.row("v_dot2_i32_i16", |a, b, c| dot::<16>(a, b, c, 0b11));
    t.row("v_dot2_u32_u16", |a, b, c| dot::<16>(a, b, c, 0));
    t.row("v_dot4_i32_i8", |a, b, c| dot::<8>(a, b, c, 0b11));
    t.row("v_dot4_u32_u8", |a, b, c| dot::<8>(a, b, c, 0));
    t.row("v_dot8_i32_i4", |a, b, c| dot::<4>(a, b, c, 0b11));
    t.row("v_dot8_u32_u4", |a, b, c| dot::<4>(a, b, c, 0));
    t.row_as(Accumulates, "v_dot2c_i32_i16", |a, b, c| dot::<16>(a, b, c, 0b11));
    t.row_as(Accumulates, "v_dot4c_i32_i8", |a, b, c| dot::<8>(a, b, c, 0b11));
    t.row_as(Accumulates, "v_dot8c_i32_i4", |a, b, c| dot::<4>(a, b, c, 0b11));
    t.row_as(WithModifier("neg_lo"), "v_dot4_i32_iu8", dot::<8>);
    t.row_as(WithModifier("neg_lo"), "v_dot8_i32_iu4", dot::<4>);
}

fn logic(t: &mut Table) {
    t.row("v_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", |a: u32| a);
    t.row("v_mov_b16", |a: u16| a);
    t.row("v_mov_b64", |a: u64| a);
    t.row("v_cndmask_b32", |a: u32, b: u32, takes_b: bool| if takes_b { b } else { a });
    t.row("v_cndmask_b16", |a: u16, b: u16, takes_b: bool| if takes_b { b } else { a });
    t.row("v_not_b32", |a: u32| !a);
    t.row("v_not_b16", |a: u16| !a);
    t.row("v_and_b32", |a: u32, b: u32| a & b);
    t.row("v_and_b16", |a: u16, b: u16| a & b);
    t.row("v_or_b32", |a: u32, b: u32| a | b);
    t.row("v_or_b16", |a: u16, b: u16| a | b);
    t.row("v_xor_b32", |a: u32, b: u32| a ^ b);
    t.row("v_xor_b16", |a: u16, b: u16| a ^ b);
    t.row("v_xnor_b32", |a: u32, b: u32| !(a ^ b));
    t.row("v_or3_b32", |a: u32, b: u32, c: u32| a | b | c);
    t.row("v_xor3_b32", |a: u32, b: u32, c: u32| a ^ b ^ c);
    t.row("v_and_or_b32", |a: u32, b: u32, c: u32| a & b | c);
    t.row("v_bfi_b32", |mask: u32, a: u32, b: u32| mask & a | !mask & b);
    t.row_as(WithModifier("bitop3"), "v_bitop3_b32", by_truth_table);
    t.row_as(WithModifier("bitop3"), "v_bitop2_b32", |a, b, table| by_truth_table(a, b, 0, table));
    t.row_as(WithModifier("bitop3"), "v_bitop3_b16", |a: u16, b: u16, c: u16, table: u32| {
        by_truth_table(a.into(), b.into(), c.into(), table) as u16
    });
    t.row("v_bfrev_b32 s_brev_b32", u32::reverse_bits);
    t.row("v_bcnt_u32_b32", |a: u32, b: u32| b.wrapping_add(a.count_ones()));
    t.row("v_ffbh_u32 v_clz_i32_u32 s_flbit_i32_b32 s_clz_i32_u32", |a: u32| {
        position(a != 0, a.leading_zeros())
    });
    t.row("v_ffbl_b32 v_ctz_i32_b32 s_ff1_i32_b32 s_ctz_i32_b32", |a: u32| {
        position(a != 0, a.trailing_zeros())
    });
    t.row("v_ffbh_i32 v_cls_i32 s_flbit_i32 s_cls_i32", |a: i32| leading_sign_bits(a.into(), 32));
    t.row_as(WithLaneId, "v_mbcnt_lo_u32_b32", |mask: u32, b: u32, lane: u32| {
        b.wrapping_add((mask & low_bits(lane) as u32).count_ones())
    });
    t.row_as(WithLaneId, "v_mbcnt_hi_u32_b32", |mask: u32, b: u32, lane: u32| {
        b.wrapping_add((mask & (low_bits(lane) >> 32) as u32).count_ones())
    });
}

fn shifts(t: &mut Table) {
    t.row("v_lshlrev_b16", |n: u16, a: u16| a.wrapping_shl(n.into()));
    t.row("v_lshrrev_b16", |n: u16, a: u16| a.wrapping_shr(n.into()));
    t.row("v_ashrrev_i16", |n: u16, a: i16| a.wrapping_shr(n.into()));
    t.row("v_lshlrev_b32", |n: u32, a: u32| a.wrapping_shl(n));
    t.row("v_lshrrev_b32", |n: u32, a: u32| a.wrapping_shr(n));
    t.row("v_ashrrev_i32", |n: u32, a: i32| a.wrapping_shr(n));
    t.row("v_lshlrev_b64", |n: u32, a: u64| a.wrapping_shl(n));
    t.row("v_lshrrev_b64", |n: u32, a: u64| a.wrapping_shr(n));
    t.row("v_ashrrev_i64", |n: u32, a: i64| a.wrapping_shr(n));
    t.row("v_lshl_or_b32", |a: u32, n: u32, c: u32| a.wrapping_shl(n) | c);
    t.row("v_bfe_u32", |a: u32, n: u32, len: u32| a.wrapping_shr(n) & low_bits(len % 32) as u32);
    t.row("v_bfe_i32", |a: i32, n: u32, len: u32| signed((a >> (n % 32)).into(), len % 32) as i32);
    t.row("v_bfm_b32 s_bfm_b32", |len: u32, n: u32| (low_bits(len % 32) as u32).wrapping_shl(n));
    t.row("v_alignbit_b32", |high: u32, low: u32, n: u32| (join(high, low) >> (n % 32)) as u32);
    t.row("v_alignbyte_b32", |high: u32, low: u32, n: u32| (join(high, low) >> (n % 4 * 8)) as u32);
    t.row("v_perm_b32", |high: u32, low: u32, selectors: u32| {
        u32::from_le_bytes(selectors.to_le_bytes().map(|it| select_byte(join(high, low), it)))
    });
    t.row_as(KeepsRest, "v_ashr_pk_i8_i32", |a: i32, b: i32, n: u32| {
        u16::from_le_bytes([a, b].map(|it| it.wrapping_shr(n).clamp(-128, 127) as u8))
    });
    t.row_as(KeepsRest, "v_ashr_pk_u8_i32", |a: i32, b: i32, n: u32| {
        u16::from_le_bytes([a, b].map(|it| it.wrapping_shr(n).clamp(0, 255) as u8))
    });
    t.row("v_cvt_pk_u16_u32", |a: u32, b: u32| pair(a.min(0xffff), b.min(0xffff)));
    t.row("v_cvt_pk_i16_i32", |a: i32, b: i32| {
        pair(a.clamp(-0x8000, 0x7fff) as i16, b.clamp(-0x8000, 0x7fff) as i16)
    });
    t.row("v_sat_pk_u8_i16", |a: u32| {
        u16::from_le_bytes(halves::<i16>(a).map(|it| it.clamp(0, 255) as u8))
    });
}

fn extremes<T: Value + Ord>(t: &mut Table) {
    t.row("v_min_#", |a: T, b: T| a.min(b));
    t.row("v_max_#", |a: T, b: T| a.max(b));
    t.row("v_min3_#", |a: T, b: T, c: T| a.min(b).min(c));
    t.row("v_max3_#", |a: T, b: T, c: T| a.max(b).max(c));
    t.row("v_med3_#", |a: T, b: T, c: T| c.clamp(a.min(b), a.max(b)));
    t.row("v_minmax_#", |a: T, b: T, c: T| a.min(b).max(c));
    t.row("v_maxmin_#", |a: T, b: T, c: T| a.max(b).min(c));
}

pub(super) fn add_with_carry(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let sum = u64::from(a) + u64::from(b) + u64::from(carry);
    (sum as u32, sum >> 32 != 0)
}

pub(super) fn subtract_with_borrow(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    let difference = i64::from(a) - i64::from(b) - i64::from(borrow);
    (difference as u32, difference < 0)
}

/// Of a bit that is searched for, or -1.
pub(super) fn position(is_found: bool, position: u32) -> u32 {
    if is_found { position } else { u32::MAX }
}

pub(super) fn leading_sign_bits(a: i64, width: u32) -> u32 {
    let unlike_sign = a ^ (a >> 63);
    position(unlike_sign != 0, unlike_sign.leading_zeros() - (64 - width))
}

fn wide_product<T: Into<i64>>(a: T, b: T) -> i64 {
    a.into().wrapping_mul(b.into())
}

fn u24(a: u32) -> i64 {
    (a & 0xff_ffff).into()
}

fn i24(a: u32) -> i64 {
    signed(a.into(), 24)
}

fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// The two bits of `signs` say whether the elements of `a` and of `b` are signed.
fn dot<const BITS: u32>(a: u32, b: u32, c: u32, signs: u32) -> u32 {
    let element = |bits: u32, is_signed: bool| {
        let value = i64::from(bits) & ((1 << BITS) - 1);
        if is_signed { signed(value, BITS) } else { value }
    };
    let shifts = (0..32).step_by(BITS as usize);
    let products =
        shifts.map(|n| element(a >> n, signs & 1 != 0) * element(b >> n, signs & 2 != 0));
    c.wrapping_add(products.sum::<i64>() as u32)
}

fn by_truth_table(a: u32, b: u32, c: u32, table: u32) -> u32 {
    let term = |bits: u32, is_set: u32| if is_set != 0 { bits } else { !bits };
    let rows = (0..8).filter(|row| table >> row & 1 != 0);
    rows.fold(0, |bits, row| bits | term(a, row & 4) & term(b, row & 2) & term(c, row & 1))
}

fn select_byte(bytes: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        // The sign of one of the four halves.
        8..12 => ((bytes >> (16 * (selector - 8))) as i16 >> 15) as u8,
        12 => 0,
        _ => 0xff,
    }
}
