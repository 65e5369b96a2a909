//! Decides which bad accesses are faults, and puts them in words.

use super::access::byte_mask;
use super::contest::Gap;
use super::order::Clash;
use super::{Accessor, Memory, Request, Space, Touch, Unsound};
use crate::bits::set_bits;
use crate::byte::Byte;
use crate::{Access, Action, Fault, FaultKind, Location};

impl From<Touch> for Action {
    fn from(touch: Touch) -> Self {
        match touch {
            Touch::Read => Self::Read,
            Touch::Write | Touch::Fetch => Self::Write,
            Touch::Atomic => Self::Update,
        }
    }
}

impl<B: Byte> Memory<'_, '_, B> {
    /// For a lane that read only `length` of its bytes, or some that are `unwritten`.
    #[cold]
    pub(super) fn judge_read(
        &mut self,
        request: &Request,
        lane: usize,
        length: usize,
        unwritten: u16,
        unsound: &mut Option<Box<Unsound>>,
    ) {
        let (space, address) = (request.space, request.addresses[lane]);
        let wanted = request.unguarded(lane);
        // An aligned load that starts in a buffer stays in its page, and workgroup memory reads zero
        // past its end. So LLVM may widen or hoist those. Any other can hit an unmapped page.
        let is_aligned = address % request.bytes.next_power_of_two() as u64 == 0;
        let outside = byte_mask(length..wanted);
        if outside != 0 && space != Space::Workgroup && !(length > 0 && is_aligned) {
            let first = address.wrapping_add(length as u64);
            return self.report(FaultKind::OutOfBounds, request, first);
        }
        let disputed = wanted..wanted + usize::from(request.disputed[lane]);
        // If the guard lets those bytes through, the load can hit an unmapped page, used or not.
        if !disputed.is_empty() && self.bytes_from(space, address) < disputed.end as u64 {
            self.report(FaultKind::DisputedGuard, request, address.wrapping_add(wanted as u64));
        }
        let guarded =
            if request.steered >> lane & 1 == 0 { byte_mask(wanted..request.bytes) } else { 0 };
        let doubts = [
            (FaultKind::OutOfBounds, outside),
            (FaultKind::UninitializedRead, unwritten),
            (FaultKind::DisputedGuard, byte_mask(disputed)),
            (FaultKind::GuardedOutOfBounds, guarded),
        ];
        for (kind, bytes) in doubts.into_iter().filter(|(_, bytes)| *bytes != 0) {
            let first = address.wrapping_add(bytes.trailing_zeros().into());
            mark(unsound, lane, bytes, || self.bad_address(kind, request, first));
        }
    }

    /// For a lane that wrote only `length` of its bytes.
    #[cold]
    pub(super) fn judge_write(&mut self, request: &Request, lane: usize, length: usize) {
        let first = request.addresses[lane].wrapping_add(length as u64);
        if length < request.unguarded(lane) {
            self.report(FaultKind::OutOfBounds, request, first);
        } else if request.disputed[lane] != 0 {
            self.report(FaultKind::DisputedGuard, request, first);
        } else if request.steered >> lane & 1 == 0 {
            self.report(FaultKind::GuardedOutOfBounds, request, first);
        }
    }

    pub(super) fn report(&mut self, kind: FaultKind, request: &Request, address: u64) {
        if !self.faults.has(kind) {
            self.faults.add(self.bad_address(kind, request, address));
        }
    }

    fn bad_address(&self, kind: FaultKind, request: &Request, address: u64) -> Fault {
        let at = self.access(&request.by);
        let what = match (kind, request.space, at.action) {
            (FaultKind::UninitializedRead, ..) => "workgroup memory that nothing has written",
            (FaultKind::GuardedOutOfBounds, _, Action::Read) => {
                "past the end of a buffer resource, and uses the zero that it gets"
            }
            (FaultKind::GuardedOutOfBounds, ..) => {
                "past the end of a buffer resource, where the write is dropped"
            }
            (FaultKind::DisputedGuard, ..) => {
                "past the end of a buffer resource by its scalar offset, which the hardware may not check"
            }
            (_, Space::Workgroup, _) => "past the end of its workgroup memory",
            (_, Space::Global, _) => "global memory outside its buffers",
            (_, Space::Scratch, _) => "past the end of its scratch memory",
        };
        let message = format!("{} {what}", at.action.present_tense());
        Fault { kind, message, at, earlier: None, location: self.locate(request.space, address) }
    }

    #[cold]
    pub(super) fn report_clash(&mut self, request: &Request, page: u64, clash: &Clash) {
        let space = request.space;
        let at = self.access(&request.by);
        let wave = clash.wave as u32;
        let earlier = Access { place: clash.place, action: clash.touch.into(), wave, ..at };
        let gap = match (clash.is_pending, clash.touch) {
            (false, _) => Gap::Waves,
            (true, Touch::Read) => Gap::PendingRead,
            (true, _) => Gap::PendingWrite,
        };
        let address = |byte: usize| space.address_of(page, byte);
        if space == Space::Global && [at.action, earlier.action].contains(&Action::Read) {
            let write = if at.action == Action::Read { earlier } else { at };
            for byte in clash.bytes.clone() {
                self.global.contests.add(address(byte), write, gap);
            }
            return;
        }
        self.faults.has_workgroup_clash |= space == Space::Workgroup;
        if !self.faults.has(gap.kind()) {
            let location = self.locate(space, address(clash.bytes.start));
            self.faults.add(gap.fault(at, earlier, location));
        }
    }

    /// Marks the bytes of a read that an earlier run found a rival write of.
    #[cold]
    pub(super) fn doubt_contested(&self, request: &Request, unsound: &mut Option<Box<Unsound>>) {
        let read = self.access(&request.by);
        for lane in set_bits(request.lanes) {
            for byte in 0..request.unguarded(lane) {
                let address = request.addresses[lane].wrapping_add(byte as u64);
                if let Some((write, gap)) = self.global.known_contests.rival(address, &read) {
                    let (at, earlier) =
                        if gap == Gap::PendingRead { (write, read) } else { (read, write) };
                    mark(unsound, lane, 1 << byte, || {
                        gap.fault(at, earlier, self.global.locate(address))
                    });
                }
            }
        }
    }

    pub(super) fn access(&self, by: &Accessor) -> Access {
        let action = by.touch.into();
        Access { place: by.place, action, workgroup: self.workgroup, wave: by.wave as u32 }
    }

    fn locate(&self, space: Space, address: u64) -> Option<Location> {
        match space {
            Space::Workgroup => Some(Location::Workgroup { offset: address as u32 }),
            Space::Scratch => Some(Location::Scratch { offset: address as u32 }),
            Space::Global => self.global.locate(address),
        }
    }
}

/// The first bytes that are marked give a load its fault.
fn mark(
    unsound: &mut Option<Box<Unsound>>,
    lane: usize,
    bytes: u16,
    fault: impl FnOnce() -> Fault,
) {
    let first = || Box::new(Unsound { bytes: [0; 64], fault: fault() });
    unsound.get_or_insert_with(first).bytes[lane] |= bytes;
}
