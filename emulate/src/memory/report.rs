//! Decides which bad accesses are faults, and puts them in words.

use super::access::byte_mask;
use super::order::Clash;
use super::{Accessor, Memory, PAGE, Request, Space, Touch, Unsound};
use crate::{Access, Action, Fault, FaultKind, Location, Place};

impl From<Touch> for Action {
    fn from(touch: Touch) -> Self {
        if touch == Touch::Read { Self::Read } else { Self::Write }
    }
}

impl Memory<'_, '_> {
    /// For a lane that read only `length` of its bytes, or some that are `unwritten`.
    #[cold]
    pub(super) fn judge_read(
        &mut self,
        request: &Request,
        lane: usize,
        length: usize,
        unwritten: u16,
        by: &Accessor,
        unsound: &mut Option<Box<Unsound>>,
    ) {
        let (space, address) = (request.space, request.addresses[lane]);
        let wanted = request.bytes - usize::from(request.guarded[lane]);
        // An aligned load that starts in a buffer stays in its page, and workgroup memory reads zero
        // past its end. So LLVM may widen or hoist those. Any other can hit an unmapped page.
        let is_aligned = address % request.bytes.next_power_of_two() as u64 == 0;
        let outside = byte_mask(length..wanted);
        if outside != 0 && space != Space::Workgroup && !(length > 0 && is_aligned) {
            let first = address.wrapping_add(length as u64);
            return self.report(FaultKind::OutOfBounds, Action::Read, space, first, by);
        }
        let guarded =
            if request.steered >> lane & 1 == 0 { byte_mask(wanted..request.bytes) } else { 0 };
        let doubts = [
            (FaultKind::OutOfBounds, outside),
            (FaultKind::UninitializedRead, unwritten),
            (FaultKind::GuardedOutOfBounds, guarded),
        ];
        for (kind, bytes) in doubts.into_iter().filter(|(_, bytes)| *bytes != 0) {
            let first = address.wrapping_add(bytes.trailing_zeros().into());
            let fault = || self.bad_address(kind, Action::Read, space, first, by);
            let unsound =
                unsound.get_or_insert_with(|| Box::new(Unsound { bytes: [0; 64], fault: fault() }));
            unsound.bytes[lane] |= bytes;
        }
    }

    /// For a lane that wrote only `length` of its bytes.
    #[cold]
    pub(super) fn judge_write(
        &mut self,
        request: &Request,
        lane: usize,
        length: usize,
        by: &Accessor,
    ) {
        let first = request.addresses[lane].wrapping_add(length as u64);
        if length < request.bytes - usize::from(request.guarded[lane]) {
            self.report(FaultKind::OutOfBounds, Action::Write, request.space, first, by);
        } else if request.steered >> lane & 1 == 0 {
            self.report(FaultKind::GuardedOutOfBounds, Action::Write, request.space, first, by);
        }
    }

    fn report(
        &mut self,
        kind: FaultKind,
        action: Action,
        space: Space,
        address: u64,
        by: &Accessor,
    ) {
        if !self.faults.has(kind) {
            self.faults.add(self.bad_address(kind, action, space, address, by));
        }
    }

    fn bad_address(
        &self,
        kind: FaultKind,
        action: Action,
        space: Space,
        address: u64,
        by: &Accessor,
    ) -> Fault {
        let what = match (kind, space, action) {
            (FaultKind::UninitializedRead, ..) => "workgroup memory that nothing has written",
            (FaultKind::GuardedOutOfBounds, _, Action::Read) => {
                "past the end of a buffer resource, and uses the zero that it gets"
            }
            (FaultKind::GuardedOutOfBounds, ..) => {
                "past the end of a buffer resource, where the write is dropped"
            }
            (_, Space::Workgroup, _) => "past the end of its workgroup memory",
            (_, Space::Global, _) => "global memory outside its buffers",
            (_, Space::Scratch, _) => "past the end of its scratch memory",
        };
        let message = format!("{} {what}", action.present_tense());
        let at =
            Access { place: by.place, action, workgroup: self.workgroup, wave: by.wave as u32 };
        Fault { kind, message, at, earlier: None, location: self.locate(space, address) }
    }

    #[cold]
    pub(super) fn report_clash(
        &mut self,
        space: Space,
        page: u64,
        touch: Touch,
        by: &Accessor,
        clash: &Clash,
    ) {
        let overtaken =
            (clash.is_pending && clash.touch == Touch::Read).then_some((clash.wave, clash.place));
        self.faults.has_workgroup_clash |= space == Space::Workgroup && overtaken.is_none();
        let kind = if clash.is_pending { FaultKind::MissingWait } else { FaultKind::Race };
        if self.faults.has(kind)
            || overtaken.is_some_and(|read| self.overtaken_reads.contains_key(&read))
        {
            return;
        }
        let (did, doing) = match clash.touch {
            Touch::Read => ("read", "reading"),
            Touch::Write | Touch::Fetch => ("wrote", "writing"),
        };
        let which = match clash.is_pending {
            false => format!("another wave {did}, with no barrier between"),
            true if clash.wave == by.wave => {
                "it is still loading into, with no wait between".to_owned()
            }
            true => format!(
                "another wave may still be {doing}, as that wave did not wait before the barrier"
            ),
        };
        let memory = if space == Space::Workgroup { "workgroup" } else { "global" };
        let workgroup = self.workgroup;
        let at = Access { place: by.place, action: touch.into(), workgroup, wave: by.wave as u32 };
        let earlier = Access {
            place: clash.place,
            action: clash.touch.into(),
            workgroup,
            wave: clash.wave as u32,
        };
        let fault = Fault {
            kind,
            message: format!("{} {memory} memory that {which}", at.action.present_tense()),
            at,
            earlier: Some(earlier),
            location: self.locate(space, page * PAGE as u64 + clash.offset as u64),
        };
        if let Some(read) = overtaken {
            self.overtaken_reads.insert(read, fault);
        } else {
            self.faults.add(fault);
        }
    }

    pub(crate) fn report_overtaken_reads(&mut self, was_used: impl Fn(usize, Place) -> bool) {
        for ((wave, place), fault) in std::mem::take(&mut self.overtaken_reads) {
            if was_used(wave, place) {
                self.faults.add(fault);
            }
        }
    }

    fn locate(&self, space: Space, address: u64) -> Option<Location> {
        match space {
            Space::Workgroup => Some(Location::Workgroup { offset: address as u32 }),
            Space::Scratch => Some(Location::Scratch { offset: address as u32 }),
            Space::Global => self.global.locate(address),
        }
    }
}
