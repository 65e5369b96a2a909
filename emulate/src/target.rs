//! The processors that are modelled, and how they differ.

use crate::{Format, Unmodelled};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Cdna1,
    Cdna2,
    Cdna3,
    Cdna4,
    Rdna3,
    Rdna4,
    /// Its instructions are RDNA 4's, with more registers and deeper matrix instructions.
    Cdna5,
}

impl Family {
    pub(crate) fn of(processor: &str) -> Result<Self, Unmodelled> {
        Ok(match processor {
            "gfx908" => Self::Cdna1,
            "gfx90a" => Self::Cdna2,
            "gfx942" => Self::Cdna3,
            "gfx950" => Self::Cdna4,
            "gfx1100" | "gfx1101" | "gfx1102" | "gfx1103" => Self::Rdna3,
            "gfx1150" | "gfx1151" | "gfx1152" | "gfx1153" | "gfx1154" => Self::Rdna3,
            "gfx1200" | "gfx1201" => Self::Rdna4,
            "gfx1250" => Self::Cdna5,
            other => return Err(Unmodelled(format!("the processor {other}"))),
        })
    }

    /// Whether it has the instructions of gfx9, as CDNA 1 to 4 do.
    pub(crate) fn is_gfx9(self) -> bool {
        matches!(self, Self::Cdna1 | Self::Cdna2 | Self::Cdna3 | Self::Cdna4)
    }

    pub(crate) fn is_gfx12(self) -> bool {
        matches!(self, Self::Rdna4 | Self::Cdna5)
    }

    /// CDNA 3 has 8-bit floats of its own.
    pub(crate) fn variant_of(self, format: Format) -> Format {
        match (self, format) {
            (Self::Cdna3, Format::F8E4M3) => Format::F8E4M3Fnuz,
            (Self::Cdna3, Format::F8E5M2) => Format::F8E5M2Fnuz,
            _ => format,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub family: Family,
    /// In a wave: 32 or 64.
    pub lanes: usize,
}

impl Target {
    /// The mask that has every lane.
    pub(crate) fn all_lanes(self) -> u64 {
        u64::MAX >> (64 - self.lanes)
    }
}
