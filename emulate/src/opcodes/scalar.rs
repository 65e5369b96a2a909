//! Scalar integer instructions. A flag is SCC.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl};

use super::Form::{Accumulates, SavesExec};
use super::Table;
use super::integer::{add_with_carry, leading_sign_bits, position, subtract_with_borrow};
use super::value::{Value, pair};
use crate::bits::{low_bits, signed};

pub(super) fn add_rows(table: &mut Table) {
    arithmetic(table);
    bits(table);
    table.for_type("b32", logic::<u32>);
    table.for_type("b64", logic::<u64>);
}

fn arithmetic(t: &mut Table) {
    t.row("s_movk_i32", |a: i16| i32::from(a));
    let move_if = |a: i16, old: i32, scc: bool| if scc { a.into() } else { old };
    t.row_as(Accumulates, "s_cmovk_i32", move_if);
    t.row("s_add_u32 s_add_co_u32", u32::overflowing_add);
    t.row("s_sub_u32 s_sub_co_u32", u32::overflowing_sub);
    t.row("s_add_i32 s_add_co_i32", i32::overflowing_add);
    t.row("s_sub_i32 s_sub_co_i32", i32::overflowing_sub);
    t.row("s_addc_u32 s_add_co_ci_u32", add_with_carry);
    t.row("s_subb_u32 s_sub_co_ci_u32", subtract_with_borrow);
    t.row_as(Accumulates, "s_addk_i32 s_addk_co_i32", |a: i16, old: i32| {
        old.overflowing_add(a.into())
    });
    t.row_as(Accumulates, "s_mulk_i32", |a: i16, old: i32| old.wrapping_mul(a.into()));
    t.row("s_add_nc_u64", u64::wrapping_add);
    t.row("s_sub_nc_u64", u64::wrapping_sub);
    t.row("s_mul_u64", u64::wrapping_mul);
    t.row("s_min_i32", |a: i32, b: i32| (a.min(b), a < b));
    t.row("s_min_u32", |a: u32, b: u32| (a.min(b), a < b));
    t.row("s_max_i32", |a: i32, b: i32| (a.max(b), a >= b));
    t.row("s_max_u32", |a: u32, b: u32| (a.max(b), a >= b));
    t.row("s_abs_i32", |a: i32| tested(a.wrapping_abs()));
    t.row("s_absdiff_i32", |a: i32, b: i32| tested(a.wrapping_sub(b).wrapping_abs()));
    t.row("s_lshl1_add_u32", shift_and_add::<1>);
    t.row("s_lshl2_add_u32", shift_and_add::<2>);
    t.row("s_lshl3_add_u32", shift_and_add::<3>);
    t.row("s_lshl4_add_u32", shift_and_add::<4>);
    t.row("s_sext_i32_i8", |a: i8| i32::from(a));
    t.row("s_sext_i32_i16", |a: i16| i32::from(a));
}

fn bits(t: &mut Table) {
    t.row("s_lshl_b32", |a: u32, n: u32| tested(a.wrapping_shl(n)));
    t.row("s_lshl_b64", |a: u64, n: u32| tested(a.wrapping_shl(n)));
    t.row("s_lshr_b32", |a: u32, n: u32| tested(a.wrapping_shr(n)));
    t.row("s_lshr_b64", |a: u64, n: u32| tested(a.wrapping_shr(n)));
    t.row("s_ashr_i32", |a: i32, n: u32| tested(a.wrapping_shr(n)));
    t.row("s_ashr_i64", |a: i64, n: u32| tested(a.wrapping_shr(n)));
    t.row("s_bfe_u32", |a: u32, f: u32| tested(a.wrapping_shr(f) & low_bits(width(f)) as u32));
    t.row("s_bfe_u64", |a: u64, f: u32| tested(a.wrapping_shr(f) & low_bits(width(f))));
    t.row("s_bfe_i32", |a: i32, f: u32| tested(signed(a.wrapping_shr(f).into(), width(f)) as i32));
    t.row("s_bfe_i64", |a: i64, f: u32| tested(signed(a.wrapping_shr(f), width(f))));
    t.row("s_bfm_b64", |count: u32, n: u32| low_bits(count % 64).wrapping_shl(n));
    t.row("s_brev_b64", u64::reverse_bits);
    t.row("s_ff1_i32_b64 s_ctz_i32_b64", |a: u64| position(a != 0, a.trailing_zeros()));
    t.row("s_flbit_i32_b64 s_clz_i32_u64", |a: u64| position(a != 0, a.leading_zeros()));
    t.row("s_flbit_i32_i64 s_cls_i32_i64", |a: i64| leading_sign_bits(a, 64));
    t.row("s_pack_ll_b32_b16", |a: u32, b: u32| pair(a as u16, b as u16));
    t.row("s_pack_lh_b32_b16", |a: u32, b: u32| pair(a as u16, (b >> 16) as u16));
    t.row("s_pack_hl_b32_b16", |a: u32, b: u32| pair((a >> 16) as u16, b as u16));
    t.row("s_pack_hh_b32_b16", |a: u32, b: u32| pair((a >> 16) as u16, (b >> 16) as u16));
}

fn logic<T>(t: &mut Table)
where
    T: Value + From<bool> + Not<Output = T> + Shl<u32, Output = T>,
    T: BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T>,
{
    let bit = |n: u32| T::from(true) << (n % T::TYPE.bits());
    t.row("s_mov_#", |a: T| a);
    t.row("s_cselect_#", |a: T, b: T, scc: bool| if scc { a } else { b });
    t.row_as(Accumulates, "s_cmov_#", |a: T, old: T, scc: bool| if scc { a } else { old });
    t.row("s_not_#", |a: T| tested(!a));
    t.row("s_and_#", |a: T, b: T| tested(a & b));
    t.row("s_or_#", |a: T, b: T| tested(a | b));
    t.row("s_xor_#", |a: T, b: T| tested(a ^ b));
    t.row("s_nand_#", |a: T, b: T| tested(!(a & b)));
    t.row("s_nor_#", |a: T, b: T| tested(!(a | b)));
    t.row("s_xnor_#", |a: T, b: T| tested(!(a ^ b)));
    t.row("s_andn2_# s_and_not1_#", |a: T, b: T| tested(a & !b));
    t.row("s_orn2_# s_or_not1_#", |a: T, b: T| tested(a | !b));
    t.row("s_ff0_i32_#", |a: T| position(tested(!a).1, a.to_register().trailing_ones()));
    t.row("s_bcnt0_i32_#", |a: T| tested((!a).to_register().count_ones()));
    t.row("s_bcnt1_i32_#", |a: T| tested(a.to_register().count_ones()));
    t.row("s_bitcmp0_#", move |a: T, n: u32| (a & bit(n)).to_register() == 0);
    t.row("s_bitcmp1_#", move |a: T, n: u32| (a & bit(n)).to_register() != 0);
    t.row_as(Accumulates, "s_bitset0_#", move |n: u32, old: T| old & !bit(n));
    t.row_as(Accumulates, "s_bitset1_#", move |n: u32, old: T| old | bit(n));
    t.row_as(SavesExec, "s_and_saveexec_#", |a: T, exec: T| tested(a & exec));
    t.row_as(SavesExec, "s_or_saveexec_#", |a: T, exec: T| tested(a | exec));
    t.row_as(SavesExec, "s_xor_saveexec_#", |a: T, exec: T| tested(a ^ exec));
    t.row_as(SavesExec, "s_nand_saveexec_#", |a: T, exec: T| tested(!(a & exec)));
    t.row_as(SavesExec, "s_nor_saveexec_#", |a: T, exec: T| tested(!(a | exec)));
    t.row_as(SavesExec, "s_xnor_saveexec_#", |a: T, exec: T| tested(!(a ^ exec)));
    t.row_as(SavesExec, "s_andn1_saveexec_# s_and_not0_saveexec_#", |a: T, e: T| tested(!a & e));
    t.row_as(SavesExec, "s_andn2_saveexec_# s_and_not1_saveexec_#", |a: T, e: T| tested(a & !e));
    t.row_as(SavesExec, "s_orn1_saveexec_# s_or_not0_saveexec_#", |a: T, e: T| tested(!a | e));
    t.row_as(SavesExec, "s_orn2_saveexec_# s_or_not1_saveexec_#", |a: T, e: T| tested(a | !e));
}

/// The result, with SCC set if it is not zero.
fn tested<T: Value>(result: T) -> (T, bool) {
    (result, result.to_register() != 0)
}

fn shift_and_add<const SHIFT: u32>(a: u32, b: u32) -> (u32, bool) {
    let sum = (u64::from(a) << SHIFT) + u64::from(b);
    (sum as u32, sum >> 32 != 0)
}

/// Of the field that `s_bfe` is given. Its offset is in the low bits.
fn width(field: u32) -> u32 {
    field >> 16 & 0x7f
}
