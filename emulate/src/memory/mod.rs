//! Memory as one workgroup sees it. Every access goes through [`Memory::read`], [`Memory::write`] or [`Memory::update`].

mod access;
mod atomic;
mod contents;
mod contest;
mod global;
mod history;
mod meter;
mod order;
mod plain;
mod report;
mod stray;

use std::rc::Rc;

pub(crate) use access::{Data, Request, Space, Unsound};
pub(crate) use atomic::Number;

use contents::Contents;
use global::ByPage;
pub(crate) use global::{CONSTANTS, Global, NumberHasher, buffer_address, in_buffer};
use history::History;
pub use meter::MOST_MEMORY;
pub(crate) use order::{Accessor, ByTouch, Touch};
use order::{Horizon, TOUCHES};

use crate::assembly::Descriptor;
use crate::byte::Byte;
use crate::fault::Faults;
use crate::{Location, Written};

/// Small, as the rows of a tile lie far apart.
const PAGE: usize = 1024;

/// A flat address with one of these as its upper half is in that memory.
pub(crate) const WORKGROUP_APERTURE: u64 = 2 << 32;
pub(crate) const SCRATCH_APERTURE: u64 = 3 << 32;

struct Page<'a, B> {
    bytes: Contents<'a, B>,
    history: History,
}

/// Numbers of a wave's accesses, as of its signal to a barrier.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    pub started: u32,
    /// By touch, the last access before any that is pending in workgroup memory.
    pub in_workgroup: ByTouch<u32>,
    /// The same for global memory.
    pub in_global: ByTouch<u32>,
}

pub(crate) struct Memory<'a, 'call, B> {
    pub faults: &'a mut Faults,
    pub workgroup: [u32; 3],
    descriptor: &'a Descriptor,
    global: &'a mut Global<'call, B>,
    global_pages: ByPage<Page<'call, B>>,
    global_horizon: Horizon,
    workgroup_pages: Vec<Page<'call, B>>,
    workgroup_horizon: Horizon,
    /// By thread. No other thread can reach it, so it has no history.
    scratch: Vec<Vec<B>>,
    /// The atomics since the last barrier.
    contenders: atomic::Contenders,
}

impl<'a, 'call, B: Byte> Memory<'a, 'call, B> {
    pub(crate) fn new(
        workgroup: [u32; 3],
        descriptor: &'a Descriptor,
        global: &'a mut Global<'call, B>,
        faults: &'a mut Faults,
    ) -> Self {
        let unwritten = Contents::Held(Rc::new([B::UNWRITTEN; PAGE]));
        let page = |_| Page {
            bytes: unwritten.clone(),
            history: History::new(global.meter.share(), size_of::<[B; PAGE]>()),
        };
        let workgroup_pages =
            (0..descriptor.workgroup_bytes.div_ceil(PAGE as u32)).map(page).collect();
        Self {
            faults,
            workgroup,
            descriptor,
            global,
            global_pages: ByPage::default(),
            global_horizon: Horizon::default(),
            workgroup_pages,
            workgroup_horizon: Horizon::default(),
            scratch: vec![Vec::new(); descriptor.threads().next_multiple_of(64)],
            contenders: atomic::Contenders::default(),
        }
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.global.meter.is_full()
    }

    /// `signals` has each wave's progress, in order.
    pub(crate) fn pass_barrier(&mut self, signals: &[Progress]) {
        // One compute unit's cache keeps its waves' accesses in order, so those need no wait.
        let needs_wait = self.descriptor.spans_two_caches();
        for (wave, progress) in signals.iter().enumerate() {
            let in_global = if needs_wait { progress.in_global } else { [progress.started; _] };
            for (horizon, finished) in [
                (&mut self.workgroup_horizon, progress.in_workgroup),
                (&mut self.global_horizon, in_global),
            ] {
                horizon.started[wave] = progress.started;
                for touch in TOUCHES {
                    horizon.released[touch as usize][wave] = finished[touch as usize];
                }
            }
        }
        self.contenders.clear();
        self.workgroup_horizon.barriers += 1;
        self.global_horizon.barriers += 1;
    }

    /// Gives what the workgroup wrote. `has_peers` says that others run in the same launch.
    pub(crate) fn finish(self, has_peers: bool) -> Vec<Written<B>> {
        let mut pages = Vec::from_iter(self.global_pages);
        pages.sort_unstable_by_key(|(number, _)| *number);
        let mut written = Vec::new();
        for (number, page) in pages {
            if let Some(Location::Buffer { index, offset }) =
                self.global.locate(Space::Global.address_of(number, 0))
            {
                page.append_writes(index, offset.cast_unsigned(), &mut written);
            }
            if has_peers && let Some(race) = self.global.merge(self.workgroup, number, page) {
                self.faults.add(race);
            }
        }
        self.global
            .meter
            .add(written.iter().map(|run| size_of_val(run) + size_of_val(&run.bytes[..])).sum());
        written
    }
}

impl<B: Byte> Page<'_, B> {
    fn append_writes(&self, buffer: usize, start: u64, written: &mut Vec<Written<B>>) {
        for (range, place) in self.history.last_writes() {
            let (offset, bytes) = (start + range.start as u64, &self.bytes.held()[range]);
            match written.last_mut() {
                Some(last)
                    if (last.buffer, last.place) == (buffer, place)
                        && last.offset + last.bytes.len() as u64 == offset =>
                {
                    last.bytes.extend(bytes);
                }
                _ => written.push(Written { buffer, offset, bytes: bytes.to_vec(), place }),
            }
        }
    }
}
