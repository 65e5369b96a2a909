//! Number formats, as bits in a `u64`.

use crate::Result;
use float8::{F8E4M3, F8E5M2};
use half::{bf16, f16};

/// The bits of one little-endian element of up to 8 bytes.
#[inline]
pub(crate) fn bits_of(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Int(u32),
    F16,
    Bf16,
    F32,
    F64,
    /// With `fnuz`, AMD's variant: half the value, no infinity, and NaN in place of negative zero.
    F8 {
        mantissa: u32,
        fnuz: bool,
    },
}

impl Number {
    pub(crate) fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "f16" => Self::F16,
            "bf16" => Self::Bf16,
            "f32" => Self::F32,
            "f64" => Self::F64,
            "f8E4M3FN" | "f8E4M3FNUZ" => Self::F8 { mantissa: 3, fnuz: name.ends_with("UZ") },
            "f8E5M2" | "f8E5M2FNUZ" => Self::F8 { mantissa: 2, fnuz: name.ends_with("UZ") },
            _ if name.starts_with("!llvm.ptr") => Self::Int(64),
            _ => {
                let bits = name
                    .strip_prefix('i')
                    .and_then(|bits| bits.parse().ok())
                    .filter(|bits| (1..=64).contains(bits));
                Self::Int(bits.ok_or(format!("the type {name}"))?)
            }
        })
    }

    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::F8 { .. } => 8,
            Self::F16 | Self::Bf16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    pub(crate) fn bytes(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    pub(crate) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub(crate) fn signed(self, bits: u64) -> i64 {
        (bits << (64 - self.bits())).cast_signed() >> (64 - self.bits())
    }

    /// Every whole number up to this one is exact.
    pub(crate) fn exact_to(self) -> f64 {
        2f64.powi(match self {
            Self::Int(bits) => bits.min(53) as i32 - 2,
            Self::F8 { mantissa, .. } => mantissa as i32 + 1,
            Self::Bf16 => 8,
            Self::F16 => 11,
            Self::F32 => 24,
            Self::F64 => 53,
        })
    }

    #[inline]
    pub(crate) fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Int(_) => self.signed(bits) as f64,
            Self::F16 => f16::from_bits(bits as u16).to_f64_const(),
            Self::Bf16 => bf16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            Self::F8 { mantissa, fnuz } => {
                let standard = |bits| {
                    if mantissa == 3 {
                        F8E4M3::from_bits(bits).to_f64()
                    } else {
                        F8E5M2::from_bits(bits).to_f64()
                    }
                };
                match bits as u8 {
                    bits if !fnuz => standard(bits),
                    0x80 => f64::NAN,
                    // The standard formats keep their top exponent for NaN, so take the one below.
                    bits if bits & 0x40 != 0 => standard(bits - (1 << mantissa)),
                    bits => standard(bits) / 2.0,
                }
            }
        }
    }

    /// For f8, only of numbers that it holds exactly.
    #[inline]
    pub(crate) fn encode(self, value: f64) -> u64 {
        match self {
            Self::Int(_) => (value as i64).cast_unsigned() & self.mask(),
            Self::F16 => f16::from_f64(value).to_bits().into(),
            Self::Bf16 => bf16::from_f64(value).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            Self::F8 { mantissa, fnuz } => {
                let value = if fnuz { value * 2.0 + 0.0 } else { value };
                if mantissa == 3 {
                    F8E4M3::from_f64(value).to_bits()
                } else {
                    F8E5M2::from_f64(value).to_bits()
                }
                .into()
            }
        }
    }
}

#[test]
fn f8_formats_have_their_published_values() {
    for (name, one, largest_bits, largest) in [
        ("f8E4M3FN", 0x38, 0x7e, 448.0),
        ("f8E4M3FNUZ", 0x40, 0x7f, 240.0),
        ("f8E5M2", 0x3c, 0x7b, 57344.0),
        ("f8E5M2FNUZ", 0x40, 0x7f, 57344.0),
    ] {
        let number = Number::named(name).unwrap();
        assert_eq!((number.encode(1.0), number.decode(largest_bits)), (one, largest), "{name}");
        (-4..=4)
            .map(f64::from)
            .for_each(|value| assert_eq!(number.decode(number.encode(value)), value, "{name}"));
    }
}
