//! Float arithmetic, vector and scalar.
//!
//! The hardware's reciprocal, root, exponential, logarithm and sine can be off in their last bit.
//! Here they are rounded from the host's f64.

use std::f64::consts::TAU;

use super::Form::Accumulates;
use super::Table;
use super::value::{Float, halves};
use crate::half_float::{Bf16, F16};

pub(super) fn add_rows(table: &mut Table) {
    table.for_type("f16", for_every_float::<F16>);
    table.for_type("f32", for_every_float::<f32>);
    table.for_type("f64", for_every_float::<f64>);
    table.row("v_ldexp_f16", |a: F16, n: i16| F16::nearest(scale(a.wide(), n.into())));
    table.row("v_ldexp_f32", |a: f32, n: i32| f32::nearest(scale(a.wide(), n)));
    table.row("v_ldexp_f64", scale);
    table.row("v_frexp_exp_i16_f16", |a: F16| split(a.wide()).1 as i16);
    table.row("v_frexp_exp_i32_f32", |a: f32| split(a.wide()).1);
    table.row("v_frexp_exp_i32_f64", |a: f64| split(a).1);
    table.row("v_mul_legacy_f32 v_mul_dx9_zero_f32", |a: f32, b: f32| {
        if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
    });
    // For f32 such a name means that zero times anything is zero, which is not modelled.
    table.row("v_fma_legacy_f16", F16::fused);
    table.row("v_mad_legacy_f16", unfused::<F16>);
    table.row("v_fma_mix_f32 v_fma_mix_f32_bf16", f32::mul_add);
    table.row("v_fma_mixlo_bf16 v_fma_mixhi_bf16", |a: f32, b: f32, c: f32| {
        Bf16::nearest(a.mul_add(b, c).into())
    });
    table.row("v_fma_mixlo_f16 v_fma_mixhi_f16", |a: f32, b: f32, c: f32| {
        F16::nearest(a.mul_add(b, c).into())
    });
    table.row("v_dot2_f32_f16", dot::<F16, f32>);
    // Only the packed sum and its atomic have this, for each half.
    table.row("v_add_bf16", |a: Bf16, b: Bf16| Bf16::nearest(a.wide() + b.wide()));
    table.row("v_dot2_f32_bf16", dot::<Bf16, f32>);
    table.row("v_dot2_f16_f16", dot::<F16, F16>);
    table.row("v_dot2_bf16_bf16", dot::<Bf16, Bf16>);
    table.row_as(Accumulates, "v_dot2c_f32_f16 v_dot2acc_f32_f16", dot::<F16, f32>);
    table.row_as(Accumulates, "v_dot2c_f32_bf16 v_dot2acc_f32_bf16", dot::<Bf16, f32>);
}

fn for_every_float<F: Float>(t: &mut Table) {
    t.row("v_add_# s_add_#", |a: F, b: F| F::nearest(a.wide() + b.wide()));
    t.row("v_sub_# s_sub_#", |a: F, b: F| F::nearest(a.wide() - b.wide()));
    t.row("v_subrev_#", |a: F, b: F| F::nearest(b.wide() - a.wide()));
    t.row("v_mul_# s_mul_#", |a: F, b: F| F::nearest(a.wide() * b.wide()));
    t.row("v_fma_# v_fmaak_# v_fmamk_# s_fmaak_# s_fmamk_#", F::fused);
    t.row_as(Accumulates, "v_fmac_# s_fmac_#", F::fused);
    t.row("v_mad_# v_madak_# v_madmk_#", unfused::<F>);
    t.row_as(Accumulates, "v_mac_#", unfused::<F>);

    unary::<F>(t, "v_trunc_# s_trunc_#", f64::trunc);
    unary::<F>(t, "v_floor_# s_floor_#", f64::floor);
    unary::<F>(t, "v_ceil_# s_ceil_#", f64::ceil);
    unary::<F>(t, "v_rndne_# s_rndne_#", f64::round_ties_even);
    unary::<F>(t, "v_fract_#", fraction::<F>);
    unary::<F>(t, "v_frexp_mant_#", |a| split(a).0);
    unary::<F>(t, "v_rcp_# v_rcp_iflag_# v_s_rcp_#", f64::recip);
    unary::<F>(t, "v_sqrt_# v_s_sqrt_#", f64::sqrt);
    unary::<F>(t, "v_rsq_# v_s_rsq_#", |a| a.sqrt().recip());
    unary::<F>(t, "v_exp_# v_s_exp_#", f64::exp2);
    unary::<F>(t, "v_log_# v_s_log_#", f64::log2);
    unary::<F>(t, "v_sin_#", |turns| (turns.fract() * TAU).sin());
    unary::<F>(t, "v_cos_#", |turns| (turns.fract() * TAU).cos());

    binary::<F>(t, "v_min_# v_min_num_# s_min_# s_min_num_#", min);
    binary::<F>(t, "v_max_# v_max_num_# s_max_# s_max_num_#", max);
    binary::<F>(t, "v_minimum_# s_minimum_#", minimum);
    binary::<F>(t, "v_maximum_# s_maximum_#", maximum);
    ternary::<F>(t, "v_min3_# v_min3_num_#", |a, b, c| min(min(a, b), c));
    ternary::<F>(t, "v_max3_# v_max3_num_#", |a, b, c| max(max(a, b), c));
    ternary::<F>(t, "v_minmax_# v_minmax_num_#", |a, b, c| max(min(a, b), c));
    ternary::<F>(t, "v_maxmin_# v_maxmin_num_#", |a, b, c| min(max(a, b), c));
    ternary::<F>(t, "v_med3_# v_med3_num_#", median);
    ternary::<F>(t, "v_minimum3_#", |a, b, c| minimum(minimum(a, b), c));
    ternary::<F>(t, "v_maximum3_#", |a, b, c| maximum(maximum(a, b), c));
    ternary::<F>(t, "v_minimummaximum_#", |a, b, c| maximum(minimum(a, b), c));
    ternary::<F>(t, "v_maximumminimum_#", |a, b, c| minimum(maximum(a, b), c));
}

// These take pointers, so that one loop over the lanes is compiled for all of their rows.

fn unary<F: Float>(t: &mut Table, names: &str, function: fn(f64) -> f64) {
    t.row(names, move |a: F| F::nearest(function(a.wide())));
}

fn binary<F: Float>(t: &mut Table, names: &str, function: fn(f64, f64) -> f64) {
    t.row(names, move |a: F, b: F| F::nearest(function(a.wide(), b.wide())));
}

fn ternary<F: Float>(t: &mut Table, names: &str, function: fn(f64, f64, f64) -> f64) {
    t.row(names, move |a: F, b: F, c: F| F::nearest(function(a.wide(), b.wide(), c.wide())));
}

fn unfused<F: Float>(a: F, b: F, c: F) -> F {
    F::nearest(F::nearest(a.wide() * b.wide()).wide() + c.wide())
}

fn dot<Element: Float, Sum: Float>(a: u32, b: u32, c: Sum) -> Sum {
    let [a, b] = [a, b].map(|bits| halves::<Element>(bits).map(Element::wide));
    let first = Sum::nearest(c.wide() + a[0] * b[0]);
    Sum::nearest(first.wide() + a[1] * b[1])
}

/// A NaN loses, and -0 is less than 0. Before RDNA 4 a signalling NaN wins, which is not modelled.
fn min(a: f64, b: f64) -> f64 {
    if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_lt() { a } else { b }
}

fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

/// A NaN wins.
fn minimum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { min(a, b) }
}

fn maximum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { max(a, b) }
}

fn median(a: f64, b: f64, c: f64) -> f64 {
    let has_nan = a.is_nan() || b.is_nan() || c.is_nan();
    if has_nan { min(min(a, b), c) } else { max(min(a, b), min(max(a, b), c)) }
}

/// Never rounds up to one.
fn fraction<F: Float>(a: f64) -> f64 {
    let below_one = F::FORMAT.decode(F::FORMAT.round(1.0) - 1);
    minimum(a - a.floor(), below_one)
}

/// `a` times two to the `power`, in steps that an f64 holds.
pub(super) fn scale(a: f64, power: i32) -> f64 {
    let power = power.clamp(-3000, 3000);
    let steps = (power / 1000).unsigned_abs();
    let step = 2f64.powi(1000 * power.signum());
    (0..steps).fold(a * 2f64.powi(power % 1000), |value, _| value * step)
}

/// Into a mantissa from a half up to one, and an exponent.
pub(super) fn split(a: f64) -> (f64, i32) {
    if a == 0.0 || !a.is_finite() {
        return (a, 0);
    }
    let boost = if a.is_normal() { 0 } else { 64 };
    let exponent = (scale(a, boost).to_bits() >> 52 & 0x7ff) as i32 - 1022 - boost;
    (scale(a, -exponent), exponent)
}
