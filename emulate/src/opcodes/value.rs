//! The types that a row of the table can take and give.

use crate::Format;
use crate::half_float::{Bf16, F16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Flag,
    /// Of this many bits.
    Int(u32),
    Float(Format),
}

impl Type {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Flag => 1,
            Self::Int(bits) => bits,
            Self::Float(format) => format.bits(),
        }
    }
}

pub(super) trait Value: Copy + PartialOrd + 'static {
    const TYPE: Type;

    /// Bits above the type's own are dropped.
    fn from_register(bits: u64) -> Self;

    /// Bits above the type's own are zero.
    fn to_register(self) -> u64;
}

macro_rules! value {
    ($($name:ty, $bits:ty, $kind:expr, $from:expr, $to:expr;)+) => {$(
        impl Value for $name {
            const TYPE: Type = $kind;

            #[inline]
            fn from_register(bits: u64) -> Self {
                $from(bits as $bits)
            }

            #[inline]
            fn to_register(self) -> u64 {
                $to(self).into()
            }
        }
    )+};
}

value! {
    bool, u8, Type::Flag, |bit| bit != 0, u8::from;
    u8, u8, Type::Int(8), u8::from, u8::from;
    u16, u16, Type::Int(16), u16::from, u16::from;
    u32, u32, Type::Int(32), u32::from, u32::from;
    u64, u64, Type::Int(64), u64::from, u64::from;
    i8, u8, Type::Int(8), u8::cast_signed, i8::cast_unsigned;
    i16, u16, Type::Int(16), u16::cast_signed, i16::cast_unsigned;
    i32, u32, Type::Int(32), u32::cast_signed, i32::cast_unsigned;
    i64, u64, Type::Int(64), u64::cast_signed, i64::cast_unsigned;
    F16, u16, Type::Float(Format::F16), F16::from_bits, F16::to_bits;
    Bf16, u16, Type::Float(Format::Bf16), Bf16::from_bits, Bf16::to_bits;
    f32, u32, Type::Float(Format::F32), f32::from_bits, f32::to_bits;
    f64, u64, Type::Float(Format::F64), f64::from_bits, f64::to_bits;
}

/// A value, a flag, or both.
pub(super) trait Output {
    const VALUE: Option<Type>;
    const HAS_FLAG: bool;

    fn split(self) -> (u64, bool);
}

impl<T: Value> Output for T {
    const VALUE: Option<Type> = if Self::HAS_FLAG { None } else { Some(T::TYPE) };
    const HAS_FLAG: bool = matches!(T::TYPE, Type::Flag);

    #[inline]
    fn split(self) -> (u64, bool) {
        (self.to_register(), Self::HAS_FLAG && self.to_register() != 0)
    }
}

impl<T: Value> Output for (T, bool) {
    const VALUE: Option<Type> = Some(T::TYPE);
    const HAS_FLAG: bool = true;

    #[inline]
    fn split(self) -> (u64, bool) {
        (self.0.to_register(), self.1)
    }
}

/// Arithmetic is done in f64 and rounded. For the narrower types, that gives the same sums,
/// products, quotients and roots as rounding once.
pub(super) trait Float: Value {
    const FORMAT: Format;

    #[inline]
    fn wide(self) -> f64 {
        Self::FORMAT.decode(self.to_register())
    }

    #[inline]
    fn nearest(value: f64) -> Self {
        Self::from_register(Self::FORMAT.round(value))
    }

    fn fused(self, factor: Self, addend: Self) -> Self {
        Self::nearest(self.wide().mul_add(factor.wide(), addend.wide()))
    }
}

impl Float for F16 {
    const FORMAT: Format = Format::F16;
}

impl Float for Bf16 {
    const FORMAT: Format = Format::Bf16;
}

impl Float for f32 {
    const FORMAT: Format = Format::F32;

    fn fused(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }
}

impl Float for f64 {
    const FORMAT: Format = Format::F64;
}

/// The 32 bits that have `low` and `high` as their halves.
pub(super) fn pair(low: impl Value, high: impl Value) -> u32 {
    (low.to_register() | high.to_register() << 16) as u32
}

pub(super) fn halves<T: Value>(bits: u32) -> [T; 2] {
    [T::from_register(bits.into()), T::from_register((bits >> 16).into())]
}
