//! The two floats of 16 bits.
//!
//! The `half` crate has them too, but needs `syn` and `zerocopy`, which would make a user's clean
//! build a quarter longer. The tests compare with it.

/// A sign, an exponent, and this many bits after the point.
#[derive(Clone, Copy)]
pub(crate) struct HalfFloat<const MANTISSA_BITS: u32>(u16);

pub(crate) type F16 = HalfFloat<10>;
pub(crate) type Bf16 = HalfFloat<7>;

const SIGN: u64 = 1 << 15;
const F64_QUIET: u64 = 1 << 51;

impl<const MANTISSA_BITS: u32> HalfFloat<MANTISSA_BITS> {
    pub(crate) const PRECISION: u32 = MANTISSA_BITS + 1;
    const INFINITY: u64 = (SIGN - 1) >> MANTISSA_BITS << MANTISSA_BITS;
    const BIAS: u64 = Self::INFINITY >> (MANTISSA_BITS + 1);
    /// How many more bits an f64 has after the point.
    const SHIFT: u32 = 52 - MANTISSA_BITS;
    /// What moves the exponent from this type's bias to that of f64.
    const REBIAS: u64 = (1023 - Self::BIAS) << 52;
    /// The f64 whose last bit is worth this type's least denormal.
    const DENORMAL_BASE: f64 = f64::from_bits(Self::REBIAS + ((1 + Self::SHIFT as u64) << 52));

    #[inline]
    pub(crate) fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    #[inline]
    pub(crate) fn to_bits(self) -> u16 {
        self.0
    }

    /// A NaN becomes quiet, and keeps its other bits.
    #[inline]
    pub(crate) fn to_f64(self) -> f64 {
        let magnitude = u64::from(self.0) & !SIGN;
        let wide = if magnitude >= Self::INFINITY {
            let quiet = if magnitude > Self::INFINITY { F64_QUIET } else { 0 };
            f64::INFINITY.to_bits() | magnitude << Self::SHIFT | quiet
        } else if magnitude >> MANTISSA_BITS == 0 {
            let sum = f64::from_bits(Self::DENORMAL_BASE.to_bits() + magnitude);
            (sum - Self::DENORMAL_BASE).to_bits()
        } else {
            (magnitude << Self::SHIFT) + Self::REBIAS
        };
        f64::from_bits(wide | (u64::from(self.0) & SIGN) << 48)
    }

    /// The nearest, with ties to even. A number that is too large becomes infinity.
    #[inline]
    pub(crate) fn from_f64(value: f64) -> Self {
        let wide = value.abs().to_bits();
        let magnitude = if value.is_nan() {
            Self::INFINITY | (wide | F64_QUIET) >> Self::SHIFT & (SIGN - 1)
        } else if wide < Self::REBIAS + (1 << 52) {
            (value.abs() + Self::DENORMAL_BASE).to_bits() - Self::DENORMAL_BASE.to_bits()
        } else {
            let bits = wide - Self::REBIAS;
            let almost_half = (1 << (Self::SHIFT - 1)) - 1;
            ((bits + almost_half + (bits >> Self::SHIFT & 1)) >> Self::SHIFT).min(Self::INFINITY)
        };
        Self((magnitude | value.to_bits() >> 48 & SIGN) as u16)
    }
}

impl<const MANTISSA_BITS: u32> PartialEq for HalfFloat<MANTISSA_BITS> {
    fn eq(&self, other: &Self) -> bool {
        self.to_f64() == other.to_f64()
    }
}

impl<const MANTISSA_BITS: u32> PartialOrd for HalfFloat<MANTISSA_BITS> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        self.to_f64().partial_cmp(&other.to_f64())
    }
}
