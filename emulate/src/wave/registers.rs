//! A wave's registers, and the reading and writing of operands.

use crate::Format;
use crate::assembly::Descriptor;
use crate::bits::{low_bits, signed};
use crate::instruction::{
    Destination, EXEC, Extension, Field, Origin, Register, Rest, SCALAR_REGISTERS, Source, Span,
};
use crate::target::Target;

/// A vector register. A wave of 32 leaves the upper half unused.
pub(crate) type Lanes = [u32; 64];

/// What a register holds before it is written: a NaN as an f32 and as two f16 or bf16.
pub(crate) const UNWRITTEN: u32 = 0x7fdd_7fdd;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Scalars {
    pub words: [u32; SCALAR_REGISTERS],
    pub scc: bool,
}

impl Scalars {
    pub(crate) const ZERO: Self = Self { words: [0; _], scc: false };
}

pub(crate) struct Registers {
    pub target: Target,
    pub scalars: Scalars,
    pub vectors: Vec<Lanes>,
    /// For f32. Bit 0 keeps denormal sources, and bit 1 denormal results.
    pub denormal_mode: u32,
    pub is_ieee_mode: bool,
}

impl Registers {
    pub(crate) fn new(descriptor: &Descriptor, vectors: usize) -> Self {
        Self {
            target: descriptor.target,
            scalars: Scalars { words: [UNWRITTEN; SCALAR_REGISTERS], scc: false },
            vectors: vec![[UNWRITTEN; 64]; vectors],
            denormal_mode: descriptor.directive("float_denorm_mode_32"),
            is_ieee_mode: descriptor.directive("ieee_mode") != 0,
        }
    }

    #[inline]
    pub(crate) fn pair(&self, first: usize) -> u64 {
        let high = self.scalars.words.get(first + 1).copied().unwrap_or(0);
        u64::from(high) << 32 | u64::from(self.scalars.words[first])
    }

    pub(crate) fn set_pair(&mut self, first: usize, value: u64) {
        self.scalars.words[first] = value as u32;
        self.scalars.words[first + 1] = (value >> 32) as u32;
    }

    #[inline]
    pub(crate) fn mask(&self, first: usize) -> u64 {
        self.pair(first) & self.target.all_lanes()
    }

    /// The scalar registers of a mask.
    #[inline]
    pub(crate) fn mask_span(&self, first: usize) -> Span {
        Span::whole(Register::Scalar(first), self.target.lanes / 32)
    }

    pub(crate) fn set_mask(&mut self, first: usize, mask: u64) {
        match self.target.lanes {
            32 => self.scalars.words[first] = mask as u32,
            _ => self.set_pair(first, mask),
        }
    }

    #[inline]
    pub(crate) fn exec(&self) -> u64 {
        self.mask(EXEC)
    }

    /// Of a source that is the same in every lane.
    pub(crate) fn uniform(&self, source: &Source) -> u64 {
        let mut value = [0];
        self.read(source, &mut value);
        value[0]
    }

    /// Fills as many lanes as `values` has.
    #[inline]
    pub(crate) fn read(&self, source: &Source, values: &mut [u64]) {
        let Source { origin, field: Field { shift, bits }, extension, cleared, flipped } = *source;
        let mask = low_bits(bits);
        match origin {
            Origin::Constant(value) => values.fill(value >> shift & mask),
            Origin::Scc => values.fill(self.scalars.scc.into()),
            Origin::Register(Register::Scalar(first)) => {
                values.fill(self.pair(first) >> shift & mask)
            }
            Origin::Register(Register::Vector(first)) if bits == 64 => {
                let pairs = self.vectors[first].iter().zip(&self.vectors[first + 1]);
                for (value, (low, high)) in values.iter_mut().zip(pairs) {
                    *value = u64::from(*high) << 32 | u64::from(*low);
                }
            }
            Origin::Register(Register::Vector(first)) => {
                for (value, word) in values.iter_mut().zip(&self.vectors[first]) {
                    *value = u64::from(*word) >> shift & mask;
                }
            }
            Origin::Mask(first) => {
                let mask = self.mask(first);
                values.iter_mut().zip(0..64).for_each(|(value, lane)| *value = mask >> lane & 1);
            }
            Origin::LaneId => values.iter_mut().zip(0..).for_each(|(value, lane)| *value = lane),
        }
        if cleared | flipped != 0 {
            values.iter_mut().for_each(|value| *value = *value & !cleared ^ flipped);
        }
        match extension {
            Extension::Zero => {}
            Extension::Sign => values
                .iter_mut()
                .for_each(|it| *it = signed(it.cast_signed(), bits).cast_unsigned()),
            Extension::Bf16ToF32 => values.iter_mut().for_each(|it| *it <<= 16),
            Extension::F16ToF32 => {
                values.iter_mut().for_each(|it| *it = Format::F32.round(Format::F16.decode(*it)))
            }
        }
    }

    /// A scalar register takes the first of the values.
    #[inline]
    pub(crate) fn write(&mut self, destination: &Destination, values: &[u64; 64], lanes: u64) {
        let Destination { register, field, rest } = *destination;
        let first = match register {
            Register::Scalar(first) if field.bits == 64 => return self.set_pair(first, values[0]),
            Register::Scalar(first) => return self.scalars.words[first] = values[0] as u32,
            Register::Vector(first) => first,
        };
        let (shift, mask) = (field.shift, field.mask());
        let words = match rest {
            Rest::SignExtended => {
                values.map(|it| (signed(it.cast_signed(), field.bits) << shift) as u32)
            }
            Rest::Zeroed | Rest::Kept => values.map(|it| (it as u32) << shift & mask),
        };
        let bits = if rest == Rest::Kept { mask } else { u32::MAX };
        let lanes = self.with_unused(lanes);
        blend(&mut self.vectors[first], &words, lanes, bits);
        if field.bits == 64 {
            blend(&mut self.vectors[first + 1], &values.map(|it| (it >> 32) as u32), lanes, bits);
        }
    }

    /// Writing the lanes that a wave of 32 lacks does no harm, and is quicker than passing them by.
    fn with_unused(&self, lanes: u64) -> u64 {
        if lanes == self.target.all_lanes() { u64::MAX } else { lanes }
    }
}

/// Sets these bits of these lanes.
#[inline]
pub(crate) fn blend(old: &mut Lanes, new: &Lanes, lanes: u64, bits: u32) {
    if lanes == u64::MAX {
        old.iter_mut().zip(new).for_each(|(old, new)| *old = *old & !bits | new & bits);
    } else {
        crate::bits::set_bits(lanes)
            .for_each(|lane| old[lane] = old[lane] & !bits | new[lane] & bits);
    }
}
