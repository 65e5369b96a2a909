//! Moves values between lanes.

use crate::bits::set_bits;
use crate::instruction::{CrossLane, Inactive, Pattern, Source};
use crate::wave::Registers;

pub(super) fn run(op: &CrossLane, registers: &mut Registers) {
    let exec = registers.exec();
    match *op {
        CrossLane::ReadLane { to, from, lane } => {
            let first_active = set_bits(exec).next().unwrap_or(0);
            let lane = lane.map_or(first_active, |lane| chosen_lane(&lane, registers));
            registers.scalars.words[to] = registers.vectors[from][lane];
        }
        CrossLane::WriteLane { to, value, lane } => {
            let lane = chosen_lane(&lane, registers);
            registers.vectors[to][lane] = registers.uniform(&value) as u32;
        }
        CrossLane::Swap { first, second, run } => {
            let before = [registers.vectors[first], registers.vectors[second]];
            for lane in set_bits(exec) {
                match lane & run {
                    0 => registers.vectors[second][lane] = before[0][lane ^ run],
                    _ => registers.vectors[first][lane] = before[1][lane ^ run],
                }
            }
        }
        CrossLane::Permute { to, from, ref pattern, inactive } => {
            let mut values = registers.vectors[to];
            for lane in set_bits(exec) {
                let source = source_lane(pattern, lane, registers);
                match source.filter(|it| inactive == Inactive::Value || exec >> it & 1 != 0) {
                    Some(source) => values[lane] = registers.vectors[from][source],
                    None if inactive == Inactive::Zero => values[lane] = 0,
                    None => {}
                }
            }
            registers.vectors[to] = values;
        }
    }
}

fn chosen_lane(lane: &Source, registers: &Registers) -> usize {
    registers.uniform(lane) as usize % registers.target.lanes
}

fn source_lane(pattern: &Pattern, lane: usize, registers: &Registers) -> Option<usize> {
    let in_row = |choice: u64, crosses: bool| {
        (lane & !15 | choice as usize & 15) ^ (16 * usize::from(crosses))
    };
    let named_by = |lane: usize, address: usize, offset: u32, group: usize| {
        let named = registers.vectors[address][lane].wrapping_add(offset) as usize / 4;
        lane - lane % group + named % group
    };
    Some(match *pattern {
        Pattern::OtherHalf => lane ^ 32,
        Pattern::Row { selectors, crosses } => {
            in_row(registers.uniform(&selectors[lane / 8 % 2]) >> (4 * (lane % 8)), crosses)
        }
        Pattern::RowByLane { selector, crosses } => {
            in_row(registers.vectors[selector][lane].into(), crosses)
        }
        Pattern::Swizzle(sources) => lane & 32 | usize::from(sources[lane % 32]),
        Pattern::Gather { address, offset, group } => named_by(lane, address, offset, group),
        // Of several that name one lane, the highest wins.
        Pattern::Scatter { address, offset, group } => {
            let senders = set_bits(registers.exec());
            senders.filter(|sender| named_by(*sender, address, offset, group) == lane).last()?
        }
    })
}
