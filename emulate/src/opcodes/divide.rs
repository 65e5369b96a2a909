//! The three instructions around the Newton steps of a division. They scale the operands away from
//! the ends of the range, scale the quotient back, and put in the special cases.
//!
//! AMD's pseudocode scales back by 2^32 where it scaled by 2^64, and scales a huge denominator up.
//! That gives wrong quotients near the ends of the range, so these do what makes the sequence exact.

use super::Table;
use super::float::{scale, split};
use super::value::Float;
use crate::half_float::F16;

/// Exponents here are without their bias.
trait Divisible: Float {
    /// The power of two by which operands are scaled.
    const STEP: i32;
    /// A quotient with this exponent or more is near overflow.
    const LARGE_QUOTIENT: i32;
    /// With a numerator of this exponent or less, the remainders would be denormal.
    const SMALL_NUMERATOR: i32;
    const SMALLEST_NORMAL: f64;
}

impl Divisible for f32 {
    const STEP: i32 = 64;
    const LARGE_QUOTIENT: i32 = 96;
    const SMALL_NUMERATOR: i32 = 23 - 127;
    const SMALLEST_NORMAL: f64 = f32::MIN_POSITIVE as f64;
}

impl Divisible for f64 {
    const STEP: i32 = 128;
    const LARGE_QUOTIENT: i32 = 768;
    const SMALL_NUMERATOR: i32 = 53 - 1023;
    const SMALLEST_NORMAL: f64 = f64::MIN_POSITIVE;
}

pub(super) fn add_rows(t: &mut Table) {
    t.row("v_div_scale_f32", scale_operand::<f32>);
    t.row("v_div_scale_f64", scale_operand::<f64>);
    t.row("v_div_fmas_f32", last_step::<f32>);
    t.row("v_div_fmas_f64", last_step::<f64>);
    t.row("v_div_fixup_f16 v_div_fixup_legacy_f16", fix_up::<F16>);
    t.row("v_div_fixup_f32", fix_up::<f32>);
    t.row("v_div_fixup_f64", fix_up::<f64>);
}

/// `operand` is one of the other two. The flag says that only one of those is scaled, so that the
/// quotient must be scaled back.
fn scale_operand<F: Divisible>(operand: F, denominator: F, numerator: F) -> (F, bool) {
    let (denominator, numerator) = (denominator.wide(), numerator.wide());
    if numerator == 0.0 || denominator == 0.0 {
        return (F::nearest(f64::NAN), false);
    }
    let exponent = |value: f64| split(value).1 - 1;
    let is_tiny = |value: f64| value.abs() < F::SMALLEST_NORMAL;
    let (up, down) = (F::STEP, -F::STEP);
    let is_large = exponent(numerator) - exponent(denominator) >= F::LARGE_QUOTIENT;
    let (of_numerator, of_denominator) =
        match (is_tiny(denominator.recip()), is_tiny(numerator / denominator)) {
            _ if is_large => (0, up),
            _ if is_tiny(denominator) => (up, up),
            (true, true) => (0, down),
            (true, false) => (down, down),
            (false, true) => (up, 0),
            (false, false) if exponent(numerator) <= F::SMALL_NUMERATOR => (up, up),
            (false, false) => (0, 0),
        };
    let power = if operand.wide() == denominator { of_denominator } else { of_numerator };
    (F::nearest(scale(operand.wide(), power)), of_numerator != of_denominator)
}

fn last_step<F: Divisible>(remainder: F, reciprocal: F, quotient: F, scales_back: bool) -> F {
    if !scales_back {
        return remainder.fused(reciprocal, quotient);
    }
    let power = if quotient.wide().abs() >= 1.0 { F::STEP } else { -F::STEP };
    F::nearest(scale(remainder.wide().mul_add(reciprocal.wide(), quotient.wide()), power))
}

fn fix_up<F: Float>(quotient: F, denominator: F, numerator: F) -> F {
    let exact = F::nearest(numerator.wide() / denominator.wide()).wide();
    // Zeros, infinities and NaNs follow from the operands, whatever the steps made of them.
    let is_special = exact == 0.0 || !exact.is_finite();
    F::nearest(if is_special { exact } else { quotient.wide().copysign(exact) })
}
