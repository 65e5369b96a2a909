//! Pointers, and what they point into.

use crate::data::Data;
use crate::fault::{Fault, Kind, note};
use crate::number::bits_of;
use crate::program::Program;
use crate::shared::Shared;
use std::collections::HashMap;

/// A pointer is a region in its top 16 bits and a signed offset in the rest, so that arithmetic can
/// never lead from one region into another.
const OFFSET_BITS: u32 = 48;
const PAGE: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) enum Region {
    Operand(usize),
    Shared(usize),
    Private(usize),
    /// A buffer resource: a base pointer, and a size that the hardware checks.
    Resource(usize),
}

pub(crate) fn pointer(region: Region) -> u64 {
    let (kind, index) = match region {
        Region::Operand(index) => (1, index),
        Region::Shared(index) => (2, index),
        Region::Private(index) => (3, index),
        Region::Resource(index) => (4, index),
    };
    (kind << 12 | index.min(0xfff) as u64) << OFFSET_BITS
}

pub(crate) fn offset(pointer: u64, bytes: i64) -> u64 {
    let low = (1 << OFFSET_BITS) - 1;
    pointer & !low | pointer.wrapping_add_signed(bytes) & low
}

fn split(pointer: u64) -> (Option<Region>, i64) {
    let kinds = [Region::Operand, Region::Shared, Region::Private, Region::Resource];
    let region = kinds
        .get(((pointer >> 60) as usize).wrapping_sub(1))
        .map(|kind| kind((pointer >> OFFSET_BITS) as usize & 0xfff));
    (region, (pointer << (64 - OFFSET_BITS)).cast_signed() >> (64 - OFFSET_BITS))
}

#[derive(Clone, Copy)]
pub(crate) struct Thread {
    pub wave: usize,
    pub index: usize,
}

/// The part of an operand that a workgroup has touched. An operand can be far larger than that.
#[derive(Default)]
pub(crate) struct Buffer {
    pages: HashMap<usize, Box<Page>>,
}

/// Bytes, and which of them were written.
type Page = ([u8; PAGE], [bool; PAGE]);

impl Buffer {
    /// The position and the bits of each element of `size` bytes that was written.
    pub(crate) fn written(&self, size: usize) -> impl Iterator<Item = (usize, u64)> {
        self.pages.iter().flat_map(move |(index, page)| {
            let elements = page.0.chunks(size).zip(page.1.chunks(size)).zip(index * PAGE / size..);
            let written = elements.filter(|((_, marks), _)| marks.contains(&true));
            written.map(|((bytes, _), at)| (at, bits_of(bytes)))
        })
    }
}

pub(crate) struct Memory<'a> {
    program: &'a Program,
    data: &'a Data<'a>,
    operands: [Buffer; 3],
    pub shared: Shared,
    /// By allocation and thread.
    private: HashMap<(usize, usize), Vec<u8>>,
    resources: Vec<(u64, u64)>,
    pub faults: Vec<Fault>,
}

impl<'a> Memory<'a> {
    pub(crate) fn new(program: &'a Program, data: &'a Data<'a>) -> Self {
        let shared = Shared::new(&program.shared);
        Self {
            program,
            data,
            operands: Default::default(),
            shared,
            private: HashMap::new(),
            resources: Vec::new(),
            faults: Vec::new(),
        }
    }

    pub(crate) fn output(&self) -> &Buffer {
        &self.operands[2]
    }

    pub(crate) fn resource(&mut self, base: u64, bytes: u64) -> u64 {
        // The descriptor has 32 bits for the size.
        let resource = (base, bytes & u64::from(u32::MAX));
        let known = self.resources.iter().position(|known| *known == resource);
        pointer(Region::Resource(
            known.unwrap_or_else(|| (self.resources.push(resource), self.resources.len() - 1).1),
        ))
    }

    /// Reads into `bytes`, or writes them.
    pub(crate) fn access(
        &mut self,
        thread: Thread,
        address: u64,
        bytes: &mut [u8],
        is_write: bool,
    ) {
        let (region, at) = split(address);
        let verb = if is_write { "writes" } else { "reads" };
        let size = match region {
            Some(Region::Resource(index)) if index < self.resources.len() => {
                let ((base, size), at) = (self.resources[index], u64::from(at as u32));
                // The hardware checks each 32-bit word by itself.
                let inside = if at + bytes.len() as u64 <= size {
                    bytes.len()
                } else {
                    size.saturating_sub(at) as usize / 4 * 4
                };
                let (inside, outside) = bytes.split_at_mut(inside);
                if !outside.is_empty() {
                    note(&mut self.faults, Kind::GuardedOutOfBounds, || {
                        format!(
                            "{verb} at byte {at} of a buffer resource of {size} bytes, in thread {}",
                            thread.index
                        )
                    });
                    outside.fill(0);
                }
                if !inside.is_empty() {
                    self.access(thread, offset(base, at as i64), inside, is_write);
                }
                return;
            }
            Some(Region::Operand(index)) if index < 3 => self.data.bytes(index),
            Some(Region::Shared(index)) => self.program.shared.get(index).copied().unwrap_or(0),
            Some(Region::Private(index)) => self.program.private.get(index).copied().unwrap_or(0),
            _ => 0,
        };
        match (region, usize::try_from(at).ok().filter(|at| at + bytes.len() <= size)) {
            (Some(Region::Operand(index)), Some(at)) if index == 2 || !is_write => {
                self.operand(index, at, bytes, is_write)
            }
            (Some(Region::Shared(index)), Some(at)) => {
                self.shared.access(thread.wave, (index, at), bytes, is_write, &mut self.faults)
            }
            (Some(Region::Private(index)), Some(at)) => {
                let own = &mut self
                    .private
                    .entry((index, thread.index))
                    .or_insert_with(|| vec![0xff; size])[at..at + bytes.len()];
                if is_write { own.copy_from_slice(bytes) } else { bytes.copy_from_slice(own) }
            }
            _ => {
                let what = match region {
                    Some(Region::Operand(2)) => "the accumulator".into(),
                    Some(Region::Operand(index)) => format!("input {index}"),
                    Some(Region::Shared(_)) => "an allocation of workgroup memory".into(),
                    _ => "its own memory".into(),
                };
                note(&mut self.faults, Kind::OutOfBounds, || {
                    format!(
                        "{verb} out of bounds: {} bytes at byte {at} of {what}, which has {size}, in thread {}",
                        bytes.len(),
                        thread.index
                    )
                });
                bytes.fill(0xff);
            }
        }
    }

    fn operand(&mut self, index: usize, mut at: usize, mut bytes: &mut [u8], is_write: bool) {
        while let Some(part) =
            bytes.split_off_mut(..bytes.len().min(PAGE - at % PAGE)).filter(|part| !part.is_empty())
        {
            let page = self.operands[index].pages.entry(at / PAGE).or_insert_with(|| {
                let mut page = Box::new(([0; PAGE], [false; PAGE]));
                self.data.fill(index, at / PAGE * PAGE, &mut page.0);
                page
            });
            let range = at % PAGE..at % PAGE + part.len();
            if is_write {
                page.0[range.clone()].copy_from_slice(part);
                page.1[range].fill(true);
            } else {
                part.copy_from_slice(&page.0[range]);
            }
            at += part.len();
        }
    }
}
