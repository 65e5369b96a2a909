//! The buffers of a launch: where they lie, what they first hold, and what workgroups did to them.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::atomic::Atomics;
use super::contents::Contents;
use super::contest::{Contests, Gap};
use super::meter::Meter;
use super::order::Touch;
use super::{PAGE, Page, Space};
use crate::bits::set_bits;
use crate::byte::Byte;
use crate::{Access, Buffer, Fault, Location, Unmodelled};

/// Buffers lie this far apart, so that no mistake in an offset leads from one into another.
const SPACING: u64 = 1 << 42;
/// Each starts so far before a multiple of that, so that code which drops a carry out of the low 32 bits
/// of an address goes astray. It is still the start of a cache line.
const LEAD: u64 = 128;
const LARGEST_BUFFER: u64 = SPACING / 2;
/// A buffer resource has 48 bits for its address.
const MOST_BUFFERS: usize = ((1 << 48) / SPACING) as usize - 1;

/// Below the first buffer. What lies here is read-only, and is followed by bytes that nothing has written.
pub(crate) const CONSTANTS: u64 = 1 << 32;

pub(crate) fn buffer_address(index: usize) -> u64 {
    (index as u64 + 1) * SPACING - LEAD
}

/// The index of the last buffer that could start at or before an address, and the offset from there.
#[inline]
pub(crate) fn in_buffer(address: u64) -> (usize, u64) {
    let moved = address.wrapping_add(LEAD);
    (((moved / SPACING) as usize).wrapping_sub(1), moved % SPACING)
}

impl Space {
    /// The number of an address's page, and where it is in that. Each buffer starts a page.
    #[inline(always)]
    pub(super) fn page_of(self, address: u64) -> (u64, usize) {
        let moved = address.wrapping_add(self.lead());
        (moved / PAGE as u64, moved as usize % PAGE)
    }

    pub(super) fn address_of(self, page: u64, byte: usize) -> u64 {
        page * PAGE as u64 + byte as u64 - self.lead()
    }

    #[inline(always)]
    fn lead(self) -> u64 {
        if self == Self::Global { LEAD } else { 0 }
    }
}

/// By the number of a page.
pub(super) type ByPage<T> = HashMap<u64, T, BuildHasherDefault<NumberHasher>>;

/// The standard hasher would take much of the time of a load.
#[derive(Default)]
pub struct NumberHasher(u64);

impl Hasher for NumberHasher {
    fn finish(&self) -> u64 {
        self.0.rotate_left(26)
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.write_u64((*byte).into()));
    }

    fn write_u64(&mut self, value: u64) {
        self.0 = (self.0 ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

/// What a workgroup that has ended did to a page.
struct Footprint<'a, B> {
    workgroup: [u32; 3],
    read: [u64; PAGE / 64],
    written: [u64; PAGE / 64],
    /// By atomics.
    updated: [u64; PAGE / 64],
    page: Page<'a, B>,
}

pub(crate) struct Global<'a, B> {
    buffers: &'a [&'a dyn Buffer<B>],
    sizes: Vec<u64>,
    are_only_read: Vec<bool>,
    /// The kernel's arguments and its dispatch packet.
    pub constants: Vec<u8>,
    first_contents: ByPage<Contents<'a, B>>,
    footprints: ByPage<Vec<Footprint<'a, B>>>,
    /// Those that this run finds.
    pub contests: Contests,
    /// Those that an earlier run of the launch found.
    pub known_contests: Contests,
    pub atomics: Atomics<B>,
    pub(super) meter: Meter,
}

impl<'a, B: Byte> Global<'a, B> {
    pub(crate) fn new(
        buffers: &'a [&'a dyn Buffer<B>],
        constants: Vec<u8>,
    ) -> Result<Self, Unmodelled> {
        let sizes = Vec::from_iter(buffers.iter().map(|buffer| buffer.size()));
        if sizes.len() > MOST_BUFFERS {
            return Err(Unmodelled(format!("a launch with more than {MOST_BUFFERS} buffers")));
        }
        if sizes.iter().any(|size| *size > LARGEST_BUFFER) {
            return Err(Unmodelled(format!("a buffer of more than {} TiB", LARGEST_BUFFER >> 40)));
        }
        Ok(Self {
            buffers,
            sizes,
            are_only_read: buffers.iter().map(|buffer| buffer.is_only_read()).collect(),
            constants,
            first_contents: ByPage::default(),
            footprints: ByPage::default(),
            contests: Contests::default(),
            known_contests: Contests::default(),
            atomics: Atomics::default(),
            meter: Meter::default(),
        })
    }

    /// Forgets what the workgroups did, but for the bytes that they contested.
    pub(crate) fn start_again(&mut self) {
        self.footprints.clear();
        self.atomics = Atomics::default();
        self.known_contests = std::mem::take(&mut self.contests);
    }

    /// How many bytes of a buffer there are from an address on. Outside every buffer it is 0.
    #[inline]
    pub(super) fn bytes_from(&self, address: u64) -> u64 {
        let (index, offset) = in_buffer(address);
        self.sizes.get(index).map_or(0, |size| size.saturating_sub(offset))
    }

    /// Returns whether all of these bytes are in a buffer that is only read, and have now been read.
    #[inline(always)]
    pub(super) fn read_unrecorded(&self, address: u64, bytes: &mut [B]) -> bool {
        let (index, offset) = in_buffer(address);
        let can = self.bytes_from(address) >= bytes.len() as u64 && self.are_only_read[index];
        if can {
            self.buffers[index].fill(offset, bytes);
        }
        can
    }

    /// In terms of the nearest buffer.
    pub(super) fn locate(&self, address: u64) -> Option<Location> {
        let nearest = (address.saturating_sub(SPACING / 2 - LEAD) / SPACING) as usize;
        let index = nearest.min(self.buffers.len().checked_sub(1)?);
        let offset = address.wrapping_sub(buffer_address(index)).cast_signed();
        Some(Location::Buffer { index, offset })
    }

    /// Of a page that starts in a buffer.
    pub(super) fn first_contents(&mut self, page: u64) -> Contents<'a, B> {
        let (index, offset) = in_buffer(Space::Global.address_of(page, 0));
        let mut contents = Contents::InBuffer(self.buffers[index], offset);
        if !B::IS_WORTH_KEEPING {
            return contents;
        }
        let kept = self.first_contents.entry(page).or_insert_with(|| {
            self.meter.add(size_of::<[B; PAGE]>());
            contents.hold();
            contents
        });
        kept.clone()
    }

    /// Checks what a workgroup did to a page against those that ran before it, and remembers it.
    pub(super) fn merge(
        &mut self,
        workgroup: [u32; 3],
        number: u64,
        page: Page<'a, B>,
    ) -> Option<Fault> {
        let [read, written, updated] =
            [Touch::Read, Touch::Write, Touch::Atomic].map(|touch| page.history.touched(touch));
        let new = Footprint { workgroup, read, written, updated, page };
        let footprints = self.footprints.entry(number).or_default();
        let address = |byte: usize| Space::Global.address_of(number, byte);
        let mut race = None;
        for old in footprints.iter().filter(|old| old.workgroup != workgroup) {
            race = race.or_else(|| new.clashing_write(old));
            for (reader, writer) in [(&new, old), (old, &new)] {
                for byte in in_both(&reader.read, &writer.written)
                    .chain(in_both(&reader.read, &writer.updated))
                {
                    if let Some(write) = writer.write_of(byte) {
                        self.contests.add(address(byte), write, Gap::Workgroups);
                    }
                }
            }
        }
        // Many workgroups read the same operands. The first of them stands for the rest.
        let adds_to = |bits_of: for<'f> fn(&'f Footprint<'a, B>) -> &'f [u64; PAGE / 64]| {
            let known =
                |word: usize| footprints.iter().fold(0, |all, old| all | bits_of(old)[word]);
            (0..PAGE / 64)
                .any(|word| bits_of(&new)[word] != 0 && bits_of(&new)[word] & !known(word) != 0)
        };
        let adds_bytes =
            adds_to(|it| &it.read) || adds_to(|it| &it.written) || adds_to(|it| &it.updated);
        if adds_bytes {
            self.meter.add(size_of::<Footprint<'a, B>>());
            footprints.push(new);
        }
        let (byte, at, earlier) = race?;
        Some(Gap::Workgroups.fault(at, earlier, self.locate(address(byte))))
    }
}

impl<B: Byte> Footprint<'_, B> {
    /// A byte that the two leave different values in, or that only one changes atomically. With it come
    /// this one's write and the other's.
    fn clashing_write(&self, other: &Self) -> Option<(usize, Access, Access)> {
        let differs =
            |byte: &usize| self.page.bytes.held()[*byte] != other.page.bytes.held()[*byte];
        let unequal = in_both(&self.written, &other.written).filter(differs);
        let mixed =
            in_both(&self.written, &other.updated).chain(in_both(&self.updated, &other.written));
        let byte = unequal.chain(mixed).next()?;
        Some((byte, self.write_of(byte)?, other.write_of(byte)?))
    }

    fn write_of(&self, byte: usize) -> Option<Access> {
        [Touch::Write, Touch::Atomic].into_iter().find_map(|touch| {
            let (wave, place) = self.page.history.toucher(touch, byte)?;
            Some(Access {
                place,
                action: touch.into(),
                workgroup: self.workgroup,
                wave: wave as u32,
            })
        })
    }
}

fn in_both(a: &[u64], b: &[u64]) -> impl Iterator<Item = usize> {
    let words = a.iter().zip(b).enumerate();
    words.flat_map(|(word, (a, b))| set_bits(a & b).map(move |bit| 64 * word + bit))
}
