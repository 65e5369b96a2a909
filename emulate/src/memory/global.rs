//! The buffers of a launch: where they lie, what they first hold, and what workgroups did to them.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::rc::Rc;

use super::order::Touch;
use super::{PAGE, Page};
use crate::bits::set_bits;
use crate::{Access, Action, Buffer, Fault, FaultKind, Location};

/// Buffers lie this far apart, so that no mistake in an offset leads from one into another.
const SPACING: u64 = 1 << 40;

/// Below the first buffer. What lies here is read-only, and is followed by zeros.
pub(crate) const CONSTANTS: u64 = 1 << 32;

pub(crate) fn buffer_address(index: usize) -> u64 {
    (index as u64 + 1) * SPACING
}

/// By address over `PAGE`.
pub(super) type ByPage<T> = HashMap<u64, T, BuildHasherDefault<PageHasher>>;

/// The standard hasher would take much of the time of a load.
#[derive(Default)]
pub(super) struct PageHasher(u64);

impl Hasher for PageHasher {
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
struct Footprint {
    workgroup: [u32; 3],
    read: [u64; PAGE / 64],
    written: [u64; PAGE / 64],
    page: Page,
}

pub(crate) struct Global<'a> {
    buffers: &'a [&'a dyn Buffer],
    sizes: Vec<u64>,
    /// The kernel's arguments and its dispatch packet.
    pub(super) constants: Vec<u8>,
    first_contents: ByPage<Rc<[u8; PAGE]>>,
    footprints: ByPage<Vec<Footprint>>,
}

impl<'a> Global<'a> {
    pub(crate) fn new(buffers: &'a [&'a dyn Buffer], constants: Vec<u8>) -> Self {
        let sizes = buffers.iter().map(|buffer| buffer.size().min(SPACING / 2)).collect();
        let (first_contents, footprints) = Default::default();
        Self { buffers, sizes, constants, first_contents, footprints }
    }

    /// How many bytes of a buffer there are from an address on. Outside every buffer it is 0.
    #[inline]
    pub(super) fn bytes_from(&self, address: u64) -> u64 {
        let size = self.sizes.get(((address / SPACING) as usize).wrapping_sub(1));
        size.map_or(0, |size| size.saturating_sub(address % SPACING))
    }

    /// In terms of the nearest buffer.
    pub(super) fn locate(&self, address: u64) -> Option<Location> {
        let nearest = (address.saturating_sub(SPACING / 2) / SPACING) as usize;
        let index = nearest.min(self.buffers.len().checked_sub(1)?);
        let offset = address.wrapping_sub(buffer_address(index)).cast_signed();
        Some(Location::Buffer { index, offset })
    }

    /// Of a page that starts in a buffer.
    pub(super) fn first_contents(&mut self, page: u64) -> Rc<[u8; PAGE]> {
        let address = page * PAGE as u64;
        let length = self.bytes_from(address).min(PAGE as u64) as usize;
        let contents = self.first_contents.entry(page).or_insert_with(|| {
            let mut bytes = [0; PAGE];
            let buffer = self.buffers[(address / SPACING) as usize - 1];
            buffer.fill(address % SPACING, &mut bytes[..length]);
            Rc::new(bytes)
        });
        Rc::clone(contents)
    }

    /// Checks what a workgroup did to a page against those that ran before it, and remembers it.
    pub(super) fn merge(&mut self, workgroup: [u32; 3], number: u64, page: Page) -> Option<Fault> {
        let [read, written] = [Touch::Read, Touch::Write].map(|touch| page.history.touched(touch));
        let new = Footprint { workgroup, read, written, page };
        let footprints = self.footprints.entry(number).or_default();
        let others = footprints.iter().filter(|old| old.workgroup != workgroup);
        let race = others.into_iter().find_map(|old| new.race_with(old));
        // Many workgroups read the same operands. The first of them stands for the rest.
        let adds_bytes = (0..PAGE / 64).any(|word| {
            let (read, written) = footprints.iter().fold((0, 0), |(read, written), old| {
                (read | old.read[word], written | old.written[word])
            });
            new.read[word] & !read | new.written[word] & !written != 0
        });
        if adds_bytes {
            footprints.push(new);
        }
        let (byte, at, earlier) = race?;
        let (does, did) = (at.action.present_tense(), earlier.action.present_tense());
        Some(Fault {
            kind: FaultKind::Race,
            message: format!("{does} global memory that another workgroup {did}"),
            at,
            earlier: Some(earlier),
            location: self.locate(number * PAGE as u64 + byte as u64),
        })
    }
}

impl Footprint {
    /// A byte, with this workgroup's access to it and the other's.
    fn race_with(&self, other: &Self) -> Option<(usize, Access, Access)> {
        use Touch::{Read, Write};
        let mut pairs = [(Write, Write), (Read, Write), (Write, Read)].into_iter();
        pairs.find_map(|(ours, theirs)| {
            let words = self.bytes(ours).iter().zip(other.bytes(theirs)).enumerate();
            let mut shared =
                words.flat_map(|(word, (a, b))| set_bits(a & b).map(move |bit| 64 * word + bit));
            let differs = |byte: usize| self.page.bytes[byte] != other.page.bytes[byte];
            let byte = shared.find(|byte| ours != theirs || differs(*byte))?;
            Some((byte, self.access(ours, byte)?, other.access(theirs, byte)?))
        })
    }

    fn bytes(&self, touch: Touch) -> &[u64; PAGE / 64] {
        if touch == Touch::Read { &self.read } else { &self.written }
    }

    fn access(&self, touch: Touch, byte: usize) -> Option<Access> {
        let (wave, place) = self.page.history.toucher(touch, byte)?;
        Some(Access {
            place,
            action: Action::from(touch),
            workgroup: self.workgroup,
            wave: wave as u32,
        })
    }
}
