//! Instructions and modifiers that move values between lanes.

use std::array::from_fn;

use super::{Decoded, Decoder};
use crate::assembly::{call_of, integer};
use crate::instruction::{CrossLane, Inactive, Op, Pattern, Register, Shuffle, Span};
use crate::target::Family;

/// From a lane and the modifier's number to the lane's source, if it has one. A row is 16 lanes.
type Control = fn(usize, usize) -> Option<usize>;

/// DPP's controls, each with its largest number. One that takes no number has 0.
const CONTROLS: [(&str, u32, Control); 14] = [
    ("row_shl", 15, |lane, n| (lane % 16 + n < 16).then_some(lane + n)),
    ("row_shr", 15, |lane, n| (lane % 16 >= n).then(|| lane - n)),
    ("row_ror", 15, |lane, n| Some(lane & !15 | (lane + 16 - n) & 15)),
    ("row_share", 15, |lane, n| Some(lane & !15 | n)),
    ("row_newbcast", 15, |lane, n| Some(lane & !15 | n)),
    ("row_xmask", 15, |lane, n| Some(lane ^ n)),
    ("row_mirror", 0, |lane, _| Some(lane ^ 15)),
    ("row_half_mirror", 0, |lane, _| Some(lane ^ 7)),
    ("row_bcast:15", 0, |lane, _| (lane & !15).checked_sub(1)),
    ("row_bcast:31", 0, |lane, _| (lane > 31).then_some(31)),
    ("wave_shl:1", 0, |lane, _| (lane < 63).then_some(lane + 1)),
    ("wave_shr:1", 0, |lane, _| lane.checked_sub(1)),
    ("wave_rol:1", 0, |lane, _| Some((lane + 1) % 64)),
    ("wave_ror:1", 0, |lane, _| Some((lane + 63) % 64)),
];

impl Decoder<'_> {
    pub(super) fn cross_lane(&mut self, name: &str) -> Decoded<Option<Op>> {
        let op = match name {
            "v_readlane_b32" | "v_readfirstlane_b32" => {
                let (to, from) = (self.written_scalars(1)?, self.read_vectors(1)?);
                let lane = (name == "v_readlane_b32").then(|| self.read_uniform()).transpose()?;
                CrossLane::ReadLane { to, from, lane }
            }
            "v_writelane_b32" => {
                let to = self.written_vectors(1)?;
                CrossLane::WriteLane { to, value: self.read_uniform()?, lane: self.read_uniform()? }
            }
            "v_permlane16_swap_b32" => self.swap_runs(16)?,
            "v_permlane32_swap_b32" => self.swap_runs(32)?,
            "v_permlane64_b32" if self.target.lanes == 64 => {
                let (to, from) = (self.written_vectors(1)?, self.read_vectors(1)?);
                let pattern = Pattern::OtherHalf;
                CrossLane::Permute { to, from, pattern, inactive: Inactive::Value }
            }
            "v_permlane16_b32"
            | "v_permlanex16_b32"
            | "v_permlane16_var_b32"
            | "v_permlanex16_var_b32" => self.permute_rows(name)?,
            "ds_swizzle_b32" => {
                let (to, from) = (self.written_vectors(1)?, self.read_vectors(1)?);
                let sources = self.statement.modifier("offset", swizzle).unwrap_or([0; 32]);
                let pattern = Pattern::Swizzle(sources);
                CrossLane::Permute { to, from, pattern, inactive: Inactive::Zero }
            }
            "ds_bpermute_b32" | "ds_permute_b32" => self.permute_by_address(name)?,
            _ => return Ok(None),
        };
        self.ignores_exec = true;
        Ok(Some(Op::CrossLane(op)))
    }

    fn swap_runs(&mut self, run: usize) -> Decoded<CrossLane> {
        let (first, second) = (self.written_vectors(1)?, self.written_vectors(1)?);
        self.reads.extend([first, second].map(|it| Span::whole(Register::Vector(it), 1)));
        Ok(CrossLane::Swap { first, second, run })
    }

    fn permute_rows(&mut self, name: &str) -> Decoded<CrossLane> {
        let (to, from) = (self.written_vectors(1)?, self.read_vectors(1)?);
        let crosses = name.starts_with("v_permlanex");
        let pattern = if name.contains("_var_") {
            Pattern::RowByLane { selector: self.read_vectors(1)?, crosses }
        } else {
            Pattern::Row { selectors: [self.read_uniform()?, self.read_uniform()?], crosses }
        };
        // Here the two bits stand for DPP's `fi` and `bound_ctrl`.
        let inactive = match self.statement.bits("op_sel", 0b11).unwrap_or(0) {
            0 => Inactive::Nothing,
            2 => Inactive::Zero,
            _ => Inactive::Value,
        };
        Ok(CrossLane::Permute { to, from, pattern, inactive })
    }

    fn permute_by_address(&mut self, name: &str) -> Decoded<CrossLane> {
        let to = self.written_vectors(1)?;
        let (address, from) = (self.read_vectors(1)?, self.read_vectors(1)?);
        let offset = self.statement.number("offset", 0xffff).unwrap_or(0);
        // RDNA 3 runs a wave of 64 as two halves.
        let group = if self.target.family == Family::Rdna3 { 32 } else { self.target.lanes };
        let pattern = match name {
            "ds_bpermute_b32" => Pattern::Gather { address, offset, group },
            _ => Pattern::Scatter { address, offset, group },
        };
        Ok(CrossLane::Permute { to, from, pattern, inactive: Inactive::Zero })
    }

    /// The DPP modifiers, if there are any.
    pub(super) fn shuffle(&mut self) -> Option<Box<Shuffle>> {
        let group =
            self.statement.lanes("dpp8", 8).or_else(|| self.statement.lanes("quad_perm", 4));
        let from = match &group {
            Some(group) => {
                from_fn(|lane| Some(lane - lane % group.len() + group[lane % group.len()]))
            }
            None => self.control_of_shuffle()?,
        };
        let rows = self.statement.number("row_mask", 15).unwrap_or(15);
        let banks = self.statement.number("bank_mask", 15).unwrap_or(15);
        let enabled = (0..64).filter(|lane| rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 != 0);
        let is_dpp8 = group.is_some_and(|group| group.len() == 8);
        self.ignores_exec = true;
        Some(Box::new(Shuffle {
            from: from.map(|lane: Option<usize>| lane.map(|lane| lane as u8)),
            lanes: enabled.fold(0, |mask, lane| mask | 1 << lane),
            // LLVM takes `bound_ctrl:0` as an older spelling of `bound_ctrl:1`.
            reads_zero: self.statement.number("bound_ctrl", 1).is_some() || is_dpp8,
            reads_inactive: self.statement.number("fi", 1) == Some(1),
        }))
    }

    fn control_of_shuffle(&mut self) -> Option<[Option<usize>; 64]> {
        CONTROLS.iter().find_map(|(name, largest, control)| {
            let number = match largest {
                0 => self.statement.flag(name).then_some(0)?,
                _ => self.statement.number(name, *largest)?,
            };
            Some(from_fn(|lane| control(lane, number as usize)))
        })
    }
}

/// The `offset` of `ds_swizzle_b32`.
fn swizzle(text: &str) -> Option<[u8; 32]> {
    if let Some(bits) = integer(text) {
        let field = |shift: u8, mask: u8| (bits >> shift) as u8 & mask;
        return match bits {
            0..0x8000 => Some(by_masks(field(0, 31), field(5, 31), field(10, 31))),
            0x8000..0x8100 => Some(by_quads([0, 2, 4, 6].map(|shift| field(shift, 3)))),
            _ => None,
        };
    }
    let (mode, rest) = call_of("swizzle", text)?.split_once(',')?;
    if mode == "BITMASK_PERM" {
        // A letter for each bit of the lane: set to 0 or 1, preserved or inverted.
        let letters = rest.trim_matches('"');
        let mask =
            |set: &str| letters.chars().fold(0, |mask, it| mask << 1 | u8::from(set.contains(it)));
        let is_valid = letters.len() == 5 && mask("01pi") == 31;
        return is_valid.then(|| by_masks(mask("pi"), mask("1"), mask("i")));
    }
    let numbers: Vec<u8> =
        rest.split(',').map(|it| it.trim().parse().ok()).collect::<Option<_>>()?;
    Some(match (mode, &numbers[..]) {
        ("QUAD_PERM", &[a, b, c, d]) if a | b | c | d < 4 => by_quads([a, b, c, d]),
        ("SWAP", &[size @ 1..=16]) => by_masks(31, 0, size),
        ("REVERSE", &[size @ 1..=32]) => by_masks(31, 0, size - 1),
        ("BROADCAST", &[size @ 1..=32, lane @ 0..32]) => by_masks(32 - size, lane, 0),
        _ => return None,
    })
}

fn by_masks(and: u8, or: u8, xor: u8) -> [u8; 32] {
    from_fn(|lane| (lane as u8 & and | or) ^ xor)
}

fn by_quads(sources: [u8; 4]) -> [u8; 32] {
    from_fn(|lane| lane as u8 & !3 | sources[lane % 4])
}
