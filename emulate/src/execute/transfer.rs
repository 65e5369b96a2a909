//! Loads and stores: between a wave's registers and the bytes that memory takes and gives.

use std::array::from_fn;
use std::rc::Rc;

use super::address;
use crate::bits::{low_bits, set_bits};
use crate::byte::{Byte, Word};
use crate::cost::Traffic;
use crate::instruction::{
    Addressing, Instruction, M0, Piece, Register, ScalarLoad, Span, Transfer, Transpose, Width,
};
use crate::memory::{Accessor, Data, Memory, Request, Space, Touch, Unsound};
use crate::wave::{Lanes, Queue, Shadow, Wave};
use crate::{Cause, Fault, Loss, Stop, Unmodelled};

impl<S: Shadow> Wave<S> {
    pub(crate) fn transfer(
        &mut self,
        instruction: &Instruction,
        transfer: &Transfer,
        memory: &mut Memory<'_, '_, S::Byte>,
        mut traffic: Option<&mut Traffic>,
    ) -> Result<(), Stop> {
        address::need_registers(transfer, &mut self.registers, &self.shadow, self.place)?;
        let touch = transfer.touch;
        // A fetch starts as a read.
        let mut by = self.accessor(if touch == Touch::Fetch { Touch::Read } else { touch });
        if matches!(transfer.addressing, Addressing::Workgroup { .. } | Addressing::Flat { .. }) {
            by.fetched = self.pending.fetched();
        }
        // Both come first, as a load can overwrite the register that has its address.
        let request =
            |piece: &Piece| address::request(transfer, piece.offset, by, &self.registers, memory);
        let first = request(&transfer.pieces[0]).map_err(Stop::Unmodelled)?;
        let second = transfer.pieces.get(1).map(request).transpose().map_err(Stop::Unmodelled)?;
        let (space, lanes) = (first.space, first.lanes);
        if transfer.transpose.is_some() && ![0, self.registers.target.all_lanes()].contains(&lanes)
        {
            let what = Unmodelled("a transposing load with only some lanes active".into());
            return Err(Stop::Unmodelled(what));
        }
        let gives_nothing =
            touch == Touch::Write || transfer.atomic.as_ref().is_some_and(|it| it.result.is_none());
        let by_direction = if gives_nothing { Queue::Store } else { Queue::Load };
        let queue = if space == Space::Workgroup { Queue::Workgroup } else { by_direction };
        self.check_waits(instruction, Some(queue), memory);
        // A spill is no use of a value.
        if space != Space::Scratch
            && let Some(fault) = self.suspects.fault_in(&instruction.reads, lanes)
        {
            memory.faults.add_shared(fault);
        }
        for (piece, request) in transfer.pieces.iter().zip([&first].into_iter().chain(&second)) {
            if let Some(traffic) = &mut traffic {
                traffic.add(self.place, transfer, request);
            }
            match (&transfer.atomic, touch) {
                (Some(atomic), _) => self.update(atomic, piece, request, memory)?,
                (None, Touch::Write) => self.store(transfer.width, piece, request, memory)?,
                (None, Touch::Fetch) => self.fetch(piece, request, memory),
                (None, _) => self.load(transfer, piece, request, memory),
            }
        }
        let touched = if touch == Touch::Fetch { Space::Workgroup } else { space };
        self.start(queue, Some((touched, touch)), &instruction.writes, lanes);
        // A flat access counts on both counters. Only on RDNA does it keep its place in the other.
        if matches!(transfer.addressing, Addressing::Flat { .. })
            && !self.registers.target.family.is_gfx9()
        {
            let other = if space == Space::Workgroup { by_direction } else { Queue::Workgroup };
            self.start(other, None, &[], 0);
        }
        Ok(())
    }

    /// For the access that is started next.
    fn accessor(&self, touch: Touch) -> Accessor {
        let number = self.pending.next_number();
        Accessor { touch, wave: self.index, place: self.place, number, fetched: 0 }
    }

    fn load(
        &mut self,
        transfer: &Transfer,
        piece: &Piece,
        request: &Request,
        memory: &mut Memory<'_, '_, S::Byte>,
    ) {
        let mut data = [[Byte::ZERO; 16]; 64];
        let mut unsound = memory.read(request, &mut data);
        memory.doubt_stray_bytes(request, &piece.allocations, &mut unsound);
        let mut suspect = unsound.and_then(|it| self.doubt(*it, &mut data));
        self.shadow.carry(request, &mut data);
        if let Some(transpose) = transfer.transpose {
            transpose.apply(&mut data, request.bytes);
            suspect.iter_mut().for_each(|(data, _)| transpose.apply(data, request.bytes));
        }
        let (width, lanes) = (transfer.width, request.lanes);
        let bits = width.half.map_or(u32::MAX, |half| 0xffff << (16 * half));
        fit_to_registers(&mut data, width);
        suspect.iter_mut().for_each(|(data, _)| fit_to_registers(data, width));
        for word in 0..width.bytes.div_ceil(4) {
            let register = piece.register + word;
            let of_lane = |lane| word_of(&data, lane, word);
            self.shadow.set_vector(&mut self.registers, register, lanes, bits, of_lane);
            if suspect.is_some() || !self.suspects.is_empty() {
                let suspect = suspect.as_ref().map(|(data, fault)| (numbers(data, word), fault));
                self.suspects.load(register, lanes, bits, suspect);
            }
        }
    }

    /// Marks unsound bytes in the data. Where they cannot be marked, it gives data that has each of
    /// their bits set, and the fault that a use of them is.
    #[cold]
    fn doubt(
        &mut self,
        unsound: Unsound,
        data: &mut Data<S::Byte>,
    ) -> Option<(Data<u8>, Rc<Fault>)> {
        fn mark<B: Byte>(data: &mut Data<B>, unsound: &Unsound, with: B) {
            for (bytes, mask) in data.iter_mut().zip(unsound.bytes) {
                set_bits(mask.into()).for_each(|byte| bytes[byte] = with);
            }
        }
        if let Some(doubted) = Byte::doubted(self.place) {
            mark(data, &unsound, doubted);
            self.has_doubted_bytes = true;
            return None;
        }
        let mut bits = [[0; 16]; 64];
        mark(&mut bits, &unsound, 0xff);
        Some((bits, Rc::new(unsound.fault)))
    }

    fn store(
        &self,
        width: Width,
        piece: &Piece,
        request: &Request,
        memory: &mut Memory<'_, '_, S::Byte>,
    ) -> Result<(), Stop> {
        let mut data = [[S::Byte::ZERO; 16]; 64];
        for word in 0..width.bytes.div_ceil(4).min(4) {
            for (lane, bytes) in data.iter_mut().enumerate() {
                let register = piece.register + word;
                bytes.as_chunks_mut().0[word] = self.shadow.vector(&self.registers, register, lane);
            }
        }
        if width.half == Some(1) {
            data.iter_mut().for_each(|bytes| bytes.copy_within(2..4, 0));
        }
        // A run on numbers reports this, even if the bytes go no further.
        let is_doubted = |lane: usize| data[lane][..width.bytes].iter().any(|it| it.is_doubted());
        if self.has_doubted_bytes
            && request.space != Space::Scratch
            && set_bits(request.lanes).any(is_doubted)
        {
            return Err(Stop::Lost(Loss { cause: Cause::Unsound, at: Some(self.place) }));
        }
        self.shadow.carry(request, &mut data);
        memory.report_stray_write(request, &piece.allocations);
        memory.write(request, &data);
        Ok(())
    }

    /// The lanes write one after another from M0 on, each at least a dword.
    fn fetch(&self, piece: &Piece, request: &Request, memory: &mut Memory<'_, '_, S::Byte>) {
        let mut data = [[Byte::ZERO; 16]; 64];
        if let Some(unsound) = memory.read(request, &mut data) {
            memory.faults.add(unsound.fault);
        }
        let bytes = request.bytes.max(4);
        let base = (self.registers.scalars.words[M0] & 0x3ffff).wrapping_add(piece.offset as u32);
        let addresses = from_fn(|lane| u64::from(base) + (lane * bytes.next_power_of_two()) as u64);
        let by = Accessor { touch: Touch::Fetch, ..request.by };
        let write = Request::new(by, Space::Workgroup, request.lanes, bytes, addresses);
        self.shadow.carry(request, &mut data);
        self.shadow.carry(&write, &mut data);
        memory.report_stray_write(&write, &piece.allocations);
        memory.write(&write, &data);
    }

    /// As if each dword were a lane's.
    pub(crate) fn load_scalars(
        &mut self,
        instruction: &Instruction,
        load: &ScalarLoad,
        memory: &mut Memory<'_, '_, S::Byte>,
    ) -> Result<(), Stop> {
        for (first, count) in [(load.base, 2)].into_iter().chain(load.register_offset.zip(Some(1)))
        {
            let span = Span::whole(Register::Scalar(first), count);
            self.shadow.need(&mut self.registers, span, 0, self.place)?;
        }
        self.check_waits(instruction, Some(Queue::Scalar), memory);
        if let Some(fault) = self.suspects.fault_in(&instruction.reads, 0) {
            memory.faults.add_shared(fault);
        }
        let offset =
            load.register_offset.map_or(0, |register| self.registers.scalars.words[register]);
        let base = self.registers.pair(load.base);
        let address = base
            .wrapping_add(u64::from(offset) * u64::from(load.scale))
            .wrapping_add_signed(load.offset);
        let (bytes, count) = (load.width.bytes.min(4), load.width.bytes.div_ceil(4));
        let address = address - address % bytes as u64;
        // LLVM widens a scalar load, so one that starts in a buffer may run past its end.
        let in_buffer = memory.bytes_from(Space::Global, address).div_ceil(4).min(count as u64);
        let lanes = low_bits(if in_buffer == 0 { count as u32 } else { in_buffer as u32 });
        let addresses = from_fn(|word| address.wrapping_add(4 * word as u64));
        let by = self.accessor(Touch::Read);
        let request = Request::new(by, Space::Global, lanes, bytes, addresses);
        let mut data = [[Byte::ZERO; 16]; 64];
        let mut suspect =
            memory.read(&request, &mut data).and_then(|it| self.doubt(*it, &mut data));
        self.shadow.carry(&request, &mut data);
        set_bits(low_bits(count as u32) ^ lanes)
            .for_each(|word| data[word] = [Byte::UNWRITTEN; 16]);
        fit_to_registers(&mut data, load.width);
        suspect.iter_mut().for_each(|(data, _)| fit_to_registers(data, load.width));
        let suspect_bits = suspect.as_ref().map_or([0; 64], |(data, _)| numbers(data, 0));
        self.suspects.load_scalars(load.to, &suspect_bits[..count], suspect.map(|it| it.1));
        for word in 0..count {
            self.shadow.set_scalar(&mut self.registers, load.to + word, word_of(&data, word, 0));
        }
        let touch = Some((Space::Global, Touch::Read));
        self.start(Queue::Scalar, touch, &instruction.writes, u64::MAX);
        Ok(())
    }
}

/// Extends a narrow load's sign, and moves it to the half that it is for.
#[inline]
fn fit_to_registers<B: Byte>(data: &mut Data<B>, width: Width) {
    if width.is_signed {
        for bytes in &mut *data {
            let sign = bytes[width.bytes - 1].sign();
            bytes[width.bytes..].fill(sign);
        }
    }
    if width.half == Some(1) {
        data.iter_mut().for_each(|bytes| bytes.copy_within(..2, 2));
    }
}

#[inline]
fn word_of<B: Byte>(data: &Data<B>, lane: usize, word: usize) -> Word<B> {
    data[lane].as_chunks().0[word % 4]
}

fn numbers(data: &Data<u8>, word: usize) -> Lanes {
    from_fn(|lane| u32::from_le_bytes(word_of(data, lane, word)))
}

impl Transpose {
    fn apply<B: Byte>(self, data: &mut Data<B>, bytes: usize) {
        let Self { element_bits, lanes } = self;
        let (before, in_lane) = (*data, 8 * bytes / element_bits);
        for (lane, own) in data.iter_mut().enumerate() {
            let (first, column) = (lane - lane % lanes, lane % lanes);
            // The byte that a bit of this lane comes from, and which half of that.
            let source = |bit: usize| {
                let index = bit / element_bits * lanes + column;
                let bit = index % in_lane * element_bits + bit % element_bits;
                (before[first + index / in_lane][bit / 8], bit / 4 % 2)
            };
            for (position, byte) in own[..bytes].iter_mut().enumerate() {
                *byte = match element_bits {
                    4 => B::of_halves([source(8 * position), source(8 * position + 4)]),
                    _ => source(8 * position).0,
                };
            }
        }
    }
}
