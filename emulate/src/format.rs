//! The number formats of matrix instructions.

use crate::half_float::{Bf16, F16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Signed, of this many bits.
    Int(u32),
    F4E2M1,
    F6E2M3,
    F6E3M2,
    F8E4M3,
    F8E5M2,
    /// AMD's variants: half the value, no infinity, and NaN in place of negative zero.
    F8E4M3Fnuz,
    F8E5M2Fnuz,
    /// A scale: a power of two, with no sign and no zero.
    F8E8M0,
    F16,
    Bf16,
    F32,
    F64,
}

/// Which bit patterns of a small float are not numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    None,
    /// The top exponent holds infinity and NaN.
    Ieee,
    AllOnesIsNan,
    NegativeZeroIsNan,
}

/// A float of up to 8 bits, with a sign.
#[derive(Clone, Copy)]
struct SmallFloat {
    exponent_bits: u32,
    mantissa_bits: u32,
    bias: i32,
    specials: Specials,
}

impl Format {
    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::F4E2M1 => 4,
            Self::F6E2M3 | Self::F6E3M2 => 6,
            Self::F8E4M3 | Self::F8E5M2 | Self::F8E4M3Fnuz | Self::F8E5M2Fnuz | Self::F8E8M0 => 8,
            Self::F16 | Self::Bf16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    /// Every whole number of this many bits, with either sign, is exact.
    pub fn precision(self) -> u32 {
        match self {
            Self::Int(bits) => bits - 1,
            Self::F8E8M0 => 1,
            Self::Bf16 => Bf16::PRECISION,
            Self::F16 => F16::PRECISION,
            Self::F32 => f32::MANTISSA_DIGITS,
            Self::F64 => f64::MANTISSA_DIGITS,
            small => small.small_float().mantissa_bits + 1,
        }
    }

    /// `bits` holds nothing above the format's own.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Int(width) => ((bits << (64 - width)).cast_signed() >> (64 - width)) as f64,
            Self::F8E8M0 if bits == 0xff => f64::NAN,
            Self::F8E8M0 => power_of_two(bits as i32 - 127),
            Self::F16 => F16::from_bits(bits as u16).to_f64(),
            Self::Bf16 => Bf16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            small => small.small_float().decode(bits),
        }
    }

    /// The bits of a number that the format holds exactly. Where it has no -0, that becomes 0.
    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::Int(width) => (value as i64).cast_unsigned() & u64::MAX >> (64 - width),
            Self::F8E8M0 => (exponent_of(value) + 127) as u64,
            Self::F16 => F16::from_f64(value).to_bits().into(),
            Self::Bf16 => Bf16::from_f64(value).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            small => small.small_float().encode(value),
        }
    }

    /// The bits of the nearest float, with ties to even. A number that is too large becomes
    /// infinity, or NaN where there is none, or the largest number where there is neither.
    #[inline]
    pub fn round(self, value: f64) -> u64 {
        match self {
            Self::F16 | Self::Bf16 | Self::F32 | Self::F64 | Self::Int(_) | Self::F8E8M0 => {
                self.encode(value)
            }
            small => small.small_float().round(value),
        }
    }

    fn small_float(self) -> SmallFloat {
        let (exponent_bits, mantissa_bits, bias, specials) = match self {
            Self::F4E2M1 => (2, 1, 1, Specials::None),
            Self::F6E2M3 => (2, 3, 1, Specials::None),
            Self::F6E3M2 => (3, 2, 3, Specials::None),
            Self::F8E4M3 => (4, 3, 7, Specials::AllOnesIsNan),
            Self::F8E5M2 => (5, 2, 15, Specials::Ieee),
            Self::F8E4M3Fnuz => (4, 3, 8, Specials::NegativeZeroIsNan),
            Self::F8E5M2Fnuz => (5, 2, 16, Specials::NegativeZeroIsNan),
            other => unreachable!("{other:?} has an arm of its own in each caller"),
        };
        SmallFloat { exponent_bits, mantissa_bits, bias, specials }
    }
}

impl SmallFloat {
    fn sign_bit(self) -> u64 {
        1 << (self.exponent_bits + self.mantissa_bits)
    }

    fn decode(self, bits: u64) -> f64 {
        let magnitude = bits & (self.sign_bit() - 1);
        let exponent = magnitude >> self.mantissa_bits;
        let mantissa = magnitude - (exponent << self.mantissa_bits);
        let is_top_exponent = exponent + 1 == 1 << self.exponent_bits;
        let value = match self.specials {
            Specials::Ieee if is_top_exponent && mantissa == 0 => f64::INFINITY,
            Specials::Ieee if is_top_exponent => f64::NAN,
            Specials::AllOnesIsNan if magnitude + 1 == self.sign_bit() => f64::NAN,
            Specials::NegativeZeroIsNan if bits == self.sign_bit() => f64::NAN,
            _ => {
                let leading_one = u64::from(exponent != 0) << self.mantissa_bits;
                let scale = exponent.max(1) as i32 - self.bias - self.mantissa_bits as i32;
                (leading_one + mantissa) as f64 * power_of_two(scale)
            }
        };
        if bits == magnitude { value } else { -value }
    }

    fn round(self, value: f64) -> u64 {
        let all_ones = self.sign_bit() - 1;
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        let infinity = all_ones >> self.mantissa_bits << self.mantissa_bits;
        let (largest, beyond) = match self.specials {
            Specials::None => (all_ones, all_ones | sign),
            Specials::Ieee if value.is_nan() => (infinity - 1, all_ones),
            Specials::Ieee => (infinity - 1, infinity | sign),
            Specials::AllOnesIsNan => (all_ones - 1, all_ones | sign),
            Specials::NegativeZeroIsNan => (all_ones, self.sign_bit()),
        };
        let rounded = round_to(value, self.mantissa_bits, 1 - self.bias);
        if rounded.abs() <= self.decode(largest) { self.encode(rounded) } else { beyond }
    }

    fn encode(self, value: f64) -> u64 {
        let exponent = exponent_of(value).max(1 - self.bias);
        let significand = (value.abs() * power_of_two(self.mantissa_bits as i32 - exponent)) as u64;
        // A normal number's leading one carries into the exponent.
        let magnitude = (((exponent + self.bias - 1) as u64) << self.mantissa_bits) + significand;
        let has_sign = magnitude != 0 || self.specials != Specials::NegativeZeroIsNan;
        if value.is_sign_negative() && has_sign { magnitude | self.sign_bit() } else { magnitude }
    }
}

/// To a float with this many bits after the point, and no upper limit.
fn round_to(value: f64, mantissa_bits: u32, least_exponent: i32) -> f64 {
    let step = power_of_two(exponent_of(value).max(least_exponent) - mantissa_bits as i32);
    (value / step).round_ties_even() * step
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

fn exponent_of(value: f64) -> i32 {
    (value.to_bits() >> 52 & 0x7ff) as i32 - 1023
}

#[cfg(test)]
mod tests {
    use super::Format::{self, *};

    /// The bits of one, and the bits and value of the largest number, from the OCP specifications
    /// and AMD's table of its own variants.
    const PUBLISHED: [(Format, u64, u64, f64); 8] = [
        (F4E2M1, 0x2, 0x7, 6.0),
        (F6E2M3, 0x08, 0x1f, 7.5),
        (F6E3M2, 0x0c, 0x1f, 28.0),
        (F8E4M3, 0x38, 0x7e, 448.0),
        (F8E5M2, 0x3c, 0x7b, 57344.0),
        (F8E4M3Fnuz, 0x40, 0x7f, 240.0),
        (F8E5M2Fnuz, 0x40, 0x7f, 57344.0),
        (F8E8M0, 0x7f, 0xfe, (1u128 << 127) as f64),
    ];

    #[test]
    fn small_formats_have_their_published_values() {
        for (format, one, largest_bits, largest) in PUBLISHED {
            assert_eq!((format.encode(1.0), format.decode(largest_bits)), (one, largest));
            let finite = (0..1 << format.bits()).filter(|bits| format.decode(*bits).is_finite());
            for bits in finite {
                assert!(format.decode(bits) <= largest, "{format:?} {bits:#x}");
                assert_eq!(format.encode(format.decode(bits)), bits, "{format:?}");
            }
        }
    }

    #[test]
    fn a_format_with_no_negative_zero_gets_zero() {
        assert_eq!([F8E4M3Fnuz, F8E4M3, Int(8)].map(|format| format.encode(-0.0)), [0, 0x80, 0]);
        assert!(F8E4M3Fnuz.decode(0x80).is_nan());
    }
}
