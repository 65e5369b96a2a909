//! Works out each lane's address, and what a buffer resource lets through.
//!
//! Range checks follow LLVM and Mesa. A check by bytes counts the scalar offset, as AMD's simulator
//! rocjitsu does (`addr_calc_buffer.h`) after tests on gfx950, gfx11 and gfx12. The RDNA manuals agree,
//! and the CDNA manuals leave it out.

use std::array::from_fn;

use crate::bits::{low_bits, set_bits};
use crate::byte::Byte;
use crate::instruction::{Addressing, BufferAddress, M0, Register, Span, Transfer};
use crate::memory::{
    Accessor, Memory, Request, SCRATCH_APERTURE, Space, Touch, WORKGROUP_APERTURE,
};
use crate::target::Family;
use crate::wave::{Registers, Shadow};
use crate::{Place, Stop, Unmodelled};

/// Code masks a lane off by giving it an offset of about 2 GiB or more.
const FAR_OFFSET: u64 = 0x7fff_0000;

/// Makes sure of each register that [`request`] reads, and of where a fetch writes.
#[inline]
pub(super) fn need_registers(
    transfer: &Transfer,
    registers: &mut Registers,
    shadow: &impl Shadow,
    at: Place,
) -> Result<(), Stop> {
    let vector = |first: Option<usize>, count| Some(Span::whole(Register::Vector(first?), count));
    let scalar = |first: Option<usize>, count| Some(Span::whole(Register::Scalar(first?), count));
    let spans = match transfer.addressing {
        Addressing::Workgroup { vector: first } => [vector(Some(first), 1), None, None],
        Addressing::Global { vector: first, scalar: None, .. }
        | Addressing::Flat { vector: first } => [vector(Some(first), 2), None, None],
        Addressing::Global { vector: first, scalar: base, .. } => {
            [vector(Some(first), 1), scalar(base, 2), None]
        }
        Addressing::Scratch { vector: first, scalar: base, .. } => {
            [vector(first, 1), scalar(base, 1), None]
        }
        Addressing::Buffer(BufferAddress { resource, index, offset, scalar_offset }) => {
            shadow.need_source(registers, &scalar_offset, at)?;
            [vector(index, 1), vector(offset, 1), scalar(Some(resource), 4)]
        }
    };
    for span in spans.iter().flatten() {
        shadow.need(registers, *span, registers.exec(), at)?;
    }
    match transfer.touch {
        Touch::Fetch => shadow.need(registers, Span::whole(Register::Scalar(M0), 1), 0, at),
        Touch::Read | Touch::Write | Touch::Atomic => Ok(()),
    }
}

pub(super) fn request(
    transfer: &Transfer,
    offset: i64,
    by: Accessor,
    registers: &Registers,
    memory: &Memory<'_, '_, impl Byte>,
) -> Result<Request, Unmodelled> {
    let vectors = &registers.vectors;
    let request = |space, addresses| {
        Request::new(by, space, registers.exec(), transfer.width.bytes, addresses)
    };
    let pointers = |first: usize| -> [u64; 64] {
        let (low, high) = (&vectors[first], &vectors[first + 1]);
        from_fn(|lane| {
            (u64::from(high[lane]) << 32 | u64::from(low[lane])).wrapping_add_signed(offset)
        })
    };
    let narrow = |vector: Option<usize>, scale: u32, base: u32| {
        let base = base.wrapping_add(offset as u32);
        vector
            .map_or([0; 64], |vector| vectors[vector])
            .map(|it| u64::from(it.wrapping_mul(scale).wrapping_add(base)))
    };
    Ok(match transfer.addressing {
        Addressing::Workgroup { vector } => request(Space::Workgroup, narrow(Some(vector), 1, 0)),
        Addressing::Scratch { vector, scalar, scale } => {
            let base = scalar.map_or(0, |scalar| registers.scalars.words[scalar]);
            request(Space::Scratch, narrow(vector, scale, base))
        }
        Addressing::Global { vector, scalar: None, .. } => request(Space::Global, pointers(vector)),
        Addressing::Global { vector, scalar: Some(scalar), scale } => {
            let base = registers.pair(scalar).wrapping_add_signed(offset);
            let is_signed = registers.target.family == Family::Cdna5;
            let widened = |it: u32| if is_signed { i64::from(it.cast_signed()) } else { it.into() };
            let address = |it| base.wrapping_add_signed(widened(it) * i64::from(scale));
            request(Space::Global, vectors[vector].map(address))
        }
        Addressing::Flat { vector } => by_aperture(request(Space::Global, pointers(vector)))?,
        Addressing::Buffer(address) => {
            let mut request = request(Space::Global, [0; 64]);
            let resource = Resource::read(&address, registers)?;
            resource.address(&address, offset, registers, &mut request)?;
            mark_steered(&mut request, transfer.touch, memory);
            request
        }
    })
}

fn by_aperture(mut request: Request) -> Result<Request, Unmodelled> {
    let mut spaces =
        set_bits(request.lanes).map(|lane| match request.addresses[lane] >> 32 << 32 {
            WORKGROUP_APERTURE => Space::Workgroup,
            SCRATCH_APERTURE => Space::Scratch,
            _ => Space::Global,
        });
    let space = spaces.next().unwrap_or(Space::Global);
    if spaces.any(|other| other != space) {
        return Err(Unmodelled("a flat access whose lanes are in different memories".into()));
    }
    if space != Space::Global {
        request.addresses = request.addresses.map(|address| address & 0xffff_ffff);
    }
    Ok(Request { space, ..request })
}

/// A guard that cuts off a buffer's own data is never meant. Beyond the buffer, a far offset is
/// meant, and so is any in a fetch, as that has no other way to pad with zeros.
fn mark_steered(request: &mut Request, touch: Touch, memory: &Memory<'_, '_, impl Byte>) {
    let candidates = if touch == Touch::Fetch { request.lanes } else { request.steered };
    let is_beyond = |lane: &usize| {
        let room = memory.bytes_from(Space::Global, request.addresses[*lane]);
        room <= request.unguarded(*lane) as u64
    };
    request.steered =
        set_bits(candidates).filter(is_beyond).fold(0, |lanes, lane| lanes | 1 << lane);
}

/// The fields of a buffer resource's four registers.
struct Resource {
    base: u64,
    stride: u64,
    records: u64,
    is_swizzled: bool,
    adds_lane: bool,
    /// RDNA's choice of range check.
    out_of_bounds_select: Option<u32>,
}

/// Which accesses are in range.
enum Check {
    /// Those that end within `records` bytes. This check alone counts the scalar offset.
    Bytes,
    /// Those with an index under `records`.
    Index,
    /// The same, if they also end within the stride.
    IndexAndStride,
    /// All, unless `records` is 0.
    NotEmpty,
}

impl Resource {
    fn read(address: &BufferAddress, registers: &Registers) -> Result<Self, Unmodelled> {
        let (low, high) = (registers.pair(address.resource), registers.pair(address.resource + 2));
        if registers.target.family == Family::Cdna5 {
            let what = || Unmodelled("a buffer resource with an index or with flags".into());
            return Self::of_cdna5(low, high).filter(|_| address.index.is_none()).ok_or_else(what);
        }
        let is_rdna = !registers.target.family.is_gfx9();
        Ok(Self {
            base: low & 0xffff_ffff_ffff,
            stride: low >> 48 & 0x3fff,
            records: high & 0xffff_ffff,
            // On CDNA, bit 62 swizzles only the cache, and IREE sets it with a stride.
            is_swizzled: low >> if is_rdna { 62 } else { 63 } != 0,
            adds_lane: high >> (32 + 23) & 1 != 0,
            out_of_bounds_select: is_rdna.then_some((high >> (32 + 28) & 3) as u32),
        })
    }

    /// It has 57 bits of address, 45 of size, a stride and four flags.
    fn of_cdna5(low: u64, high: u64) -> Option<Self> {
        (high >> 60 == 0).then_some(Self {
            base: low & low_bits(57),
            stride: 0,
            records: low >> 57 | (high & low_bits(38)) << 7,
            is_swizzled: false,
            adds_lane: false,
            out_of_bounds_select: None,
        })
    }

    fn check(&self, has_index: bool) -> Check {
        match self.out_of_bounds_select {
            Some(0) => Check::IndexAndStride,
            Some(1) => Check::Index,
            Some(2) => Check::NotEmpty,
            None if has_index && self.stride != 0 => Check::Index,
            Some(_) | None => Check::Bytes,
        }
    }

    /// Fills in the addresses, what is guarded or disputed, and as `steered` the lanes with a far offset.
    fn address(
        &self,
        address: &BufferAddress,
        constant: i64,
        registers: &Registers,
        request: &mut Request,
    ) -> Result<(), Unmodelled> {
        let lanes_of = |vector: Option<usize>| vector.map_or(&[0; 64], |it| &registers.vectors[it]);
        let offsets =
            lanes_of(address.offset).map(|it| u64::from(it.wrapping_add(constant as u32)));
        let scalar_offset = registers.uniform(&address.scalar_offset);
        let base = self.base + scalar_offset;
        if self.is_swizzled || self.adds_lane {
            if !self.adds_lane || base >> 32 << 32 != SCRATCH_APERTURE || address.index.is_some() {
                return Err(Unmodelled("a swizzled buffer resource".into()));
            }
            // CDNA 1 and 2 reach scratch through a resource that interleaves the lanes. What is
            // added to its base therefore counts the bytes of all 64.
            let start = (base - SCRATCH_APERTURE) / 64;
            request.space = Space::Scratch;
            request.addresses = offsets.map(|offset| (start + offset) & 0xffff_ffff);
            return Ok(());
        }
        let (indices, check) = (lanes_of(address.index), self.check(address.index.is_some()));
        let bytes = request.bytes as u64;
        // CDNA's manuals leave the scalar offset out of the check, and AMD's simulator counts it.
        // For RDNA both count it.
        let is_disputed = matches!(check, Check::Bytes) && registers.target.family.is_gfx9();
        for lane in set_bits(request.lanes) {
            let (index, offset) = (u64::from(indices[lane]), offsets[lane]);
            request.addresses[lane] = base + index * self.stride + offset;
            let room = match check {
                Check::Bytes => self.records.saturating_sub(offset + scalar_offset),
                Check::Index if index < self.records => bytes,
                Check::IndexAndStride if index < self.records => self.stride.saturating_sub(offset),
                Check::NotEmpty if self.records != 0 => bytes,
                _ => 0,
            };
            if room < bytes {
                request.guarded[lane] = bytes_cut_off(bytes, room);
                let farthest = offset.max(index).max(scalar_offset);
                request.steered |= u64::from(farthest >= FAR_OFFSET) << lane;
                if is_disputed {
                    let by_manual = bytes_cut_off(bytes, self.records.saturating_sub(offset));
                    request.disputed[lane] = request.guarded[lane] - by_manual;
                }
            }
        }
        Ok(())
    }
}

/// Of an access that starts `room` bytes before the end. Each dword is checked by itself.
fn bytes_cut_off(bytes: u64, room: u64) -> u8 {
    if room < bytes { (bytes - room / 4 * 4) as u8 } else { 0 }
}
