//! Atomics: between a wave's registers and what each lane does to memory.

use crate::bits::set_bits;
use crate::byte::Byte;
use crate::instruction::{Atomic, Change, Piece};
use crate::memory::{Memory, Number, Request};
use crate::wave::{Shadow, Wave};
use crate::{Cause, Loss, Stop};

impl<S: Shadow> Wave<S> {
    pub(super) fn update(
        &mut self,
        atomic: &Atomic,
        piece: &Piece,
        request: &Request,
        memory: &mut Memory<'_, '_, S::Byte>,
    ) -> Result<(), Stop> {
        let (count, words) = (request.bytes, request.bytes / 4);
        let number_in = |first: usize, lane: usize| {
            let mut number: Number<S::Byte> = [Byte::ZERO; 8];
            for word in 0..words {
                number.as_chunks_mut().0[word] =
                    self.shadow.vector(&self.registers, first + word, lane);
            }
            number
        };
        memory.report_stray_write(request, &piece.allocations);
        let mut olds = [[Byte::ZERO; 8]; 64];
        for lane in set_bits(request.lanes) {
            let operand = number_in(piece.register, lane);
            // A run on numbers reports this, as it does for a store.
            if !matches!(atomic.change, Change::None) && operand.iter().any(|it| it.is_doubted()) {
                return Err(Stop::Lost(Loss { cause: Cause::Unsound, at: Some(self.place) }));
            }
            let mut is_decided = true;
            let change = |old: Number<S::Byte>| match atomic.change {
                Change::None => old,
                Change::Exchange => operand,
                Change::ExchangeIfEqual(register) => {
                    let compared = number_in(register, lane);
                    is_decided =
                        old == compared || old.iter().chain(&compared).all(|it| it.is_number());
                    if old == compared { operand } else { old }
                }
                Change::Computed(opcode) => {
                    let size = opcode.sources[0].bits() as usize / 8;
                    let mut new = old;
                    for (new, operand) in new[..count].chunks_mut(size).zip(operand.chunks(size)) {
                        let result = self.shadow.combine(opcode, [new, operand], self.place);
                        new.copy_from_slice(&result[..size]);
                    }
                    new
                }
            };
            olds[lane] = memory.update(request, lane, atomic, change).map_err(Stop::Unmodelled)?;
            if !is_decided {
                return Err(Stop::Lost(Loss { cause: Cause::Steers, at: Some(self.place) }));
            }
        }
        for (word, register) in
            atomic.result.into_iter().flat_map(|first| first..first + words).enumerate()
        {
            let of_lane = |lane: usize| olds[lane].as_chunks().0[word];
            self.shadow.set_vector(&mut self.registers, register, request.lanes, u32::MAX, of_lane);
            self.suspects.load(register, request.lanes, u32::MAX, None);
        }
        if let Some(retry) = &atomic.retry {
            self.old_values.add(retry, request.lanes);
        }
        Ok(())
    }
}
