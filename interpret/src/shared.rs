//! Workgroup memory, and who has touched each byte of it since the last barrier.

use crate::fault::{Fault, Kind, note};

#[derive(Clone, Copy, Default)]
struct Cell {
    value: u8,
    is_set: bool,
    /// The stretch between barriers that the two sets of waves below are about.
    stretch: u32,
    readers: u32,
    writers: u32,
}

pub(crate) struct Shared {
    allocations: Vec<Vec<Cell>>,
    stretch: u32,
}

impl Shared {
    pub(crate) fn new(sizes: &[usize]) -> Self {
        Self {
            allocations: sizes.iter().map(|size| vec![Cell::default(); *size]).collect(),
            stretch: 0,
        }
    }

    pub(crate) fn barrier(&mut self) {
        self.stretch += 1;
    }

    /// Lanes of one wave run in step, so only other waves can race with it.
    pub(crate) fn access(
        &mut self,
        wave: usize,
        (allocation, start): (usize, usize),
        bytes: &mut [u8],
        is_write: bool,
        faults: &mut Vec<Fault>,
    ) {
        let (me, stretch) = (1 << wave, self.stretch);
        for ((cell, byte), at) in
            self.allocations[allocation][start..].iter_mut().zip(bytes).zip(start..)
        {
            if cell.stretch != stretch {
                *cell = Cell { stretch, readers: 0, writers: 0, ..*cell };
            }
            // Writing what another wave has just written changes nothing, in either order.
            let is_repeat = is_write && cell.value == *byte;
            let (writers, readers) = (
                if is_repeat { 0 } else { cell.writers & !me },
                if is_write { cell.readers & !me } else { 0 },
            );
            if writers | readers != 0 {
                note(faults, Kind::Race, || {
                    let (mine, theirs) = (
                        if is_write { "writes" } else { "reads" },
                        if writers != 0 { "writes" } else { "reads" },
                    );
                    let other = if writers != 0 { writers } else { readers }.trailing_zeros();
                    format!(
                        "races on workgroup memory: after {stretch} barriers, wave {wave} {mine} byte {at} of an allocation, and wave {other} {theirs} it"
                    )
                });
            }
            if is_write {
                *cell = Cell { value: *byte, is_set: true, writers: cell.writers | me, ..*cell };
            } else {
                if !cell.is_set {
                    note(faults, Kind::UninitializedRead, || {
                        format!(
                            "reads workgroup memory before any write: wave {wave}, byte {at} of an allocation"
                        )
                    });
                }
                (*byte, cell.readers) =
                    (if cell.is_set { cell.value } else { 0xff }, cell.readers | me);
            }
        }
    }
}
