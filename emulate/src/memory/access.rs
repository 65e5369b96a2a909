//! Moves the bytes of one instruction, lane by lane.

use std::ops::Range;

use super::history::History;
use super::order::Horizon;
use super::{Accessor, CONSTANTS, Memory, PAGE, Page};
use crate::Fault;
use crate::bits::{low_bits, set_bits};
use crate::byte::Byte;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Workgroup,
    Global,
    Scratch,
}

/// What each lane of an instruction asks of memory.
pub(crate) struct Request {
    pub by: Accessor,
    pub space: Space,
    pub lanes: u64,
    /// For each lane.
    pub bytes: usize,
    pub addresses: [u64; 64],
    /// How many of a lane's last bytes lie beyond its buffer resource.
    pub guarded: [u8; 64],
    /// How many of the first of those are beyond it only if the scalar offset counts.
    pub disputed: [u8; 64],
    /// The lanes whose offsets were plainly meant to be out of range.
    pub steered: u64,
}

/// The bytes of each lane.
pub(crate) type Data<B> = [[B; 16]; 64];

/// Bytes that a read should not have had. Compilers widen, hoist and mask loads, and then drop such
/// bytes, so they are a fault only once they are used.
pub(crate) struct Unsound {
    /// For each lane, a bit for each byte.
    pub bytes: [u16; 64],
    pub fault: Fault,
}

/// Reads of the kernel's arguments can run on this far, as LLVM widens them.
const CONSTANTS_REACH: u64 = 1 << 17;

impl Request {
    pub(crate) fn new(by: Accessor, space: Space, lanes: u64, bytes: usize, at: [u64; 64]) -> Self {
        Self {
            by,
            space,
            lanes,
            bytes,
            addresses: at,
            guarded: [0; 64],
            disputed: [0; 64],
            steered: 0,
        }
    }

    /// How many of a lane's bytes its buffer resource lets through.
    #[inline]
    pub(crate) fn unguarded(&self, lane: usize) -> usize {
        self.bytes - usize::from(self.guarded[lane])
    }
}

impl<'call, B: Byte> Memory<'_, 'call, B> {
    /// Bytes that are out of bounds are left as they are in `data`.
    pub(crate) fn read(&mut self, request: &Request, data: &mut Data<B>) -> Option<Box<Unsound>> {
        let mut unsound = None;
        if request.space == Space::Global && !self.global.known_contests.is_empty() {
            self.doubt_contested(request, &mut unsound);
        }
        let others = match request.bytes {
            4 => self.read_plain_lanes::<4>(request, data),
            8 => self.read_plain_lanes::<8>(request, data),
            16 => self.read_plain_lanes::<16>(request, data),
            _ => request.lanes,
        };
        for lane in set_bits(others) {
            let address = request.addresses[lane];
            let wanted = request.unguarded(lane);
            let length = self.bytes_from(request.space, address).min(wanted as u64) as usize;
            let bytes = &mut data[lane][..length];
            let unwritten = match request.space {
                _ if length == 0 => 0,
                Space::Scratch => {
                    bytes.copy_from_slice(&self.scratch(request, lane)[..length]);
                    0
                }
                _ => self.read_pages(request, address, bytes),
            };
            if length < wanted && self.read_constants(request, address, &mut data[lane][..wanted]) {
                continue;
            }
            if unwritten != 0 || length < request.bytes {
                self.judge_read(request, lane, length, unwritten, &mut unsound);
            }
        }
        unsound
    }

    pub(crate) fn write(&mut self, request: &Request, data: &Data<B>) {
        let others = match request.bytes {
            4 => self.write_plain_lanes::<4>(request, data),
            8 => self.write_plain_lanes::<8>(request, data),
            16 => self.write_plain_lanes::<16>(request, data),
            _ => request.lanes,
        };
        for lane in set_bits(others) {
            let address = request.addresses[lane];
            let wanted = request.unguarded(lane);
            let length = self.bytes_from(request.space, address).min(wanted as u64) as usize;
            let bytes = &data[lane][..length];
            match request.space {
                _ if length == 0 => {}
                Space::Scratch => self.scratch(request, lane)[..length].copy_from_slice(bytes),
                _ => self.write_pages(request, address, bytes),
            }
            if length < request.bytes {
                self.judge_write(request, lane, length);
            }
        }
    }

    /// How many bytes there are from an address on.
    #[inline]
    pub(crate) fn bytes_from(&self, space: Space, address: u64) -> u64 {
        match space {
            Space::Global => self.global.bytes_from(address),
            Space::Workgroup => u64::from(self.descriptor.workgroup_bytes).saturating_sub(address),
            Space::Scratch => u64::from(self.descriptor.scratch_bytes).saturating_sub(address),
        }
    }

    /// Returns whether the address is among the constants.
    fn read_constants(&self, request: &Request, address: u64, bytes: &mut [B]) -> bool {
        let offset = address.wrapping_sub(CONSTANTS);
        let is_constant = request.space == Space::Global && offset < CONSTANTS_REACH;
        if is_constant {
            bytes.fill(B::UNWRITTEN);
            let constants = self.global.constants.iter().skip(offset as usize);
            bytes
                .iter_mut()
                .zip(constants)
                .for_each(|(byte, constant)| *byte = B::known(*constant));
        }
        is_constant
    }

    /// A lane's own memory, from its address on.
    fn scratch(&mut self, request: &Request, lane: usize) -> &mut [B] {
        let bytes = &mut self.scratch[request.by.wave * self.descriptor.target.lanes + lane];
        bytes.resize(self.descriptor.scratch_bytes as usize, B::UNWRITTEN);
        &mut bytes[request.addresses[lane] as usize..]
    }

    /// Returns a bit for each byte of workgroup memory that nothing has written.
    #[inline]
    fn read_pages(&mut self, request: &Request, address: u64, bytes: &mut [B]) -> u16 {
        let (mut done, mut unwritten) = (0, 0);
        while done < bytes.len() {
            let (number, range) =
                within_page(request.space, address + done as u64, bytes.len() - done);
            let (page, horizon) = self.page(request.space, number);
            page.bytes.read(range.start, &mut bytes[done..][..range.len()]);
            if request.space == Space::Workgroup && !page.history.is_written(range.clone()) {
                unwritten |= unwritten_bytes(&page.history, range.clone()) << done;
            }
            done += range.len();
            for clash in page.history.read(range, &request.by, horizon) {
                self.report_clash(request, number, &clash);
            }
        }
        unwritten
    }

    #[inline]
    fn write_pages(&mut self, request: &Request, address: u64, bytes: &[B]) {
        let mut done = 0;
        while done < bytes.len() {
            let (number, range) =
                within_page(request.space, address + done as u64, bytes.len() - done);
            let (page, horizon) = self.page(request.space, number);
            let new = &bytes[done..][..range.len()];
            let old = &mut page.bytes.for_writing()[range.clone()];
            done += range.len();
            let clashes = page.history.write(range, [old, new], &request.by, horizon);
            old.copy_from_slice(new);
            for clash in clashes {
                self.report_clash(request, number, &clash);
            }
        }
    }

    #[inline(always)]
    pub(super) fn page(&mut self, space: Space, number: u64) -> (&mut Page<'call, B>, &Horizon) {
        if space == Space::Workgroup {
            return (&mut self.workgroup_pages[number as usize], &self.workgroup_horizon);
        }
        let fresh = || Page {
            bytes: self.global.first_contents(number),
            history: History::new(self.global.meter.share(), size_of::<[B; PAGE]>()),
        };
        (self.global_pages.entry(number).or_insert_with(fresh), &self.global_horizon)
    }
}

/// The page of an address, and as many of `length` bytes as lie in it.
#[inline]
fn within_page(space: Space, address: u64, length: usize) -> (u64, Range<usize>) {
    let (number, start) = space.page_of(address);
    (number, start..PAGE.min(start + length))
}

fn unwritten_bytes(history: &History, bytes: Range<usize>) -> u16 {
    bytes.rev().fold(0, |bits, byte| bits << 1 | u16::from(!history.is_written(byte..byte + 1)))
}

/// A bit for each of these bytes of a lane.
pub(super) fn byte_mask(bytes: Range<usize>) -> u16 {
    (low_bits(bytes.end as u32) & !low_bits(bytes.start as u32)) as u16
}
