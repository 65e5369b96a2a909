//! Who has touched the bytes of a page, and whether a new access clashes with that.
//!
//! Each wave numbers its accesses. A barrier *releases* those that the wave had finished when it
//! signalled, and until then an access is *open*. Two open accesses by different waves clash if one
//! of them writes. What is open changes only at a barrier, and each wave has a record of its own,
//! so the order in which waves are run does not matter.

use std::ops::Range;

use super::PAGE;
use crate::Place;
use crate::bits::set_bits;

/// In a workgroup.
pub(crate) const MOST_WAVES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Touch {
    Read,
    Write,
    /// The write of a load straight into workgroup memory.
    Fetch,
}

const WRITES: [Touch; 2] = [Touch::Write, Touch::Fetch];
pub(super) const TOUCHES: [Touch; 3] = [Touch::Read, Touch::Write, Touch::Fetch];

/// Where each wave stood when it signalled the last barrier that opened.
#[derive(Clone, Default)]
pub(super) struct Horizon {
    pub barriers: u64,
    /// By touch and wave, the number of the last access that is released.
    pub released: [[u32; MOST_WAVES]; 3],
    /// By wave, the number of the last access that it had started.
    pub started: [u32; MOST_WAVES],
}

/// An access that is being made.
#[derive(Clone, Copy)]
pub(crate) struct Accessor {
    pub wave: usize,
    pub place: Place,
    /// From 1.
    pub number: u32,
    /// This wave's fetches up to this number are finished.
    pub fetched: u32,
}

/// A wave's last access of one kind to a granule. Number 0 is none.
#[derive(Clone, Copy, Default)]
struct Stamp {
    number: u32,
    /// The place, and `SPECIAL`.
    detail: u32,
}

/// Writes of the same value do not race. To tell that in any order, a read has this if it saw only
/// its own wave's open write, and a write if its wave has open writes of more than one value.
const SPECIAL: u32 = 1 << 31;

impl Stamp {
    fn new(by: &Accessor, is_special: bool) -> Self {
        Self { number: by.number, detail: by.place.0 as u32 | if is_special { SPECIAL } else { 0 } }
    }

    fn is_special(self) -> bool {
        self.detail & SPECIAL != 0
    }

    fn place(self) -> Place {
        Place((self.detail & !SPECIAL) as usize)
    }
}

/// One wave's accesses of one kind.
struct Track {
    touch: Touch,
    wave: usize,
    latest: u32,
    stamps: Vec<Stamp>,
}

/// The earlier access of two that clash.
pub(super) struct Clash {
    pub touch: Touch,
    pub wave: usize,
    pub place: Place,
    /// In the page.
    pub offset: usize,
    /// Whether a wait is what it lacks, and not a barrier.
    pub is_pending: bool,
}

pub(super) struct History {
    /// A granule is `1 << shift` bytes: a dword, until something smaller is touched.
    shift: u32,
    tracks: Vec<Track>,
    /// By touch and wave, one more than the index of its track.
    slots: [[u8; MOST_WAVES]; 3],
    /// By touch, the waves that have an open access anywhere in the page.
    open: [u32; 3],
    /// The count of barriers at which `open` was worked out.
    barriers: u64,
    /// For each granule, one more than the place of its last write. Empty before the first.
    last_writes: Vec<u32>,
}

impl Default for History {
    fn default() -> Self {
        let slots = [[0; MOST_WAVES]; 3];
        Self {
            shift: 2,
            tracks: Vec::new(),
            slots,
            open: [0; 3],
            barriers: 0,
            last_writes: Vec::new(),
        }
    }
}

impl History {
    #[inline]
    pub(super) fn read(
        &mut self,
        bytes: Range<usize>,
        by: &Accessor,
        horizon: &Horizon,
    ) -> Option<Clash> {
        let granules = self.prepare(bytes, horizon);
        if self.open[Touch::Write as usize] | self.open[Touch::Fetch as usize] == 0 {
            self.track(Touch::Read, by)[granules].fill(Stamp::new(by, false));
            return None;
        }
        self.read_among_writes(granules, by, horizon)
    }

    fn read_among_writes(
        &mut self,
        granules: Range<usize>,
        by: &Accessor,
        horizon: &Horizon,
    ) -> Option<Clash> {
        let mut clash = None;
        for granule in granules {
            let own = |touch| self.open_stamp(touch, by.wave, granule, horizon);
            let reads_own = WRITES.into_iter().any(|touch| own(touch).is_some());
            let is_special = reads_own && own(Touch::Read).is_none_or(Stamp::is_special);
            clash = clash.or_else(|| self.own_pending_fetch(granule, by, horizon));
            if !reads_own {
                clash = clash.or_else(|| self.find(&WRITES, granule, by, horizon, true));
            }
            self.track(Touch::Read, by)[granule] = Stamp::new(by, is_special);
        }
        clash
    }

    /// `old` and `new` are the contents of `bytes`.
    pub(super) fn write(
        &mut self,
        touch: Touch,
        bytes: Range<usize>,
        [old, new]: [&[u8]; 2],
        by: &Accessor,
        horizon: &Horizon,
    ) -> Option<Clash> {
        let granules = self.prepare(bytes, horizon);
        self.last_writes.resize(PAGE >> self.shift, 0);
        self.last_writes[granules.clone()].fill(by.place.0 as u32 + 1);
        let is_open = |(touch, wave)| {
            granules.clone().any(|it| self.open_stamp(touch, wave, it, horizon).is_some())
        };
        let mut open = TOUCHES.into_iter().flat_map(|touch| {
            set_bits(self.open[touch as usize].into()).map(move |wave| (touch, wave))
        });
        if !open.any(is_open) {
            self.track(touch, by)[granules].fill(Stamp::new(by, false));
            return None;
        }
        let mut clash = None;
        let contents = old.chunks(1 << self.shift).zip(new.chunks(1 << self.shift));
        for (granule, (old, new)) in granules.zip(contents) {
            let mut own =
                WRITES.iter().filter_map(|it| self.open_stamp(*it, by.wave, granule, horizon));
            let is_special = own.any(|stamp| old != new || stamp.is_special());
            if touch == Touch::Write {
                clash = clash.or_else(|| self.own_pending_fetch(granule, by, horizon));
            }
            clash = clash.or_else(|| self.find(&TOUCHES, granule, by, horizon, old != new));
            self.track(touch, by)[granule] = Stamp::new(by, is_special);
        }
        clash
    }

    /// Whether all of these bytes have been written.
    #[inline]
    pub(super) fn is_written(&self, bytes: Range<usize>) -> bool {
        let granules = bytes.start >> self.shift..((bytes.end - 1) >> self.shift) + 1;
        self.last_writes.get(granules).is_some_and(|places| places.iter().all(|place| *place != 0))
    }

    /// The runs of bytes that one place was the last to write.
    pub(super) fn last_writes(&self) -> impl Iterator<Item = (Range<usize>, Place)> {
        let mut end = 0;
        self.last_writes.chunk_by(|a, b| a == b).filter_map(move |run| {
            let start = end;
            end += run.len() << self.shift;
            Some((start..end, Place(run[0].checked_sub(1)? as usize)))
        })
    }

    /// The bytes that have ever had this touch, as a bit for each.
    pub(super) fn touched(&self, touch: Touch) -> [u64; PAGE / 64] {
        let mut bits = [0; PAGE / 64];
        let granule_bits = (1 << (1 << self.shift)) - 1;
        for track in self.tracks.iter().filter(|track| track.touch == touch) {
            for (granule, _) in track.stamps.iter().enumerate().filter(|(_, it)| it.number != 0) {
                let byte = granule << self.shift;
                bits[byte / 64] |= granule_bits << (byte % 64);
            }
        }
        bits
    }

    /// A wave that has touched a byte in this way, and where.
    pub(super) fn toucher(&self, touch: Touch, byte: usize) -> Option<(usize, Place)> {
        self.tracks.iter().filter(|track| track.touch == touch).find_map(|track| {
            let stamp = track.stamps[byte >> self.shift];
            (stamp.number != 0).then(|| (track.wave, stamp.place()))
        })
    }

    /// Brings the page up to date, and gives the granules that make up these bytes.
    #[inline]
    fn prepare(&mut self, bytes: Range<usize>, horizon: &Horizon) -> Range<usize> {
        if self.barriers != horizon.barriers {
            self.pass_barriers(horizon);
        }
        while (bytes.start | bytes.end).trailing_zeros() < self.shift {
            self.halve_granules();
        }
        bytes.start >> self.shift..bytes.end >> self.shift
    }

    fn pass_barriers(&mut self, horizon: &Horizon) {
        (self.barriers, self.open) = (horizon.barriers, [0; 3]);
        for Track { touch, wave, latest, .. } in &self.tracks {
            let is_open = *latest > horizon.released[*touch as usize][*wave];
            self.open[*touch as usize] |= u32::from(is_open) << wave;
        }
    }

    #[cold]
    fn halve_granules(&mut self) {
        self.shift -= 1;
        self.last_writes = self.last_writes.iter().flat_map(|place| [*place; 2]).collect();
        for track in &mut self.tracks {
            track.stamps = track.stamps.iter().flat_map(|stamp| [*stamp; 2]).collect();
        }
    }

    /// The stamps for an access to fill in.
    #[inline]
    fn track(&mut self, touch: Touch, by: &Accessor) -> &mut [Stamp] {
        let slot = &mut self.slots[touch as usize][by.wave];
        if *slot == 0 {
            let stamps = vec![Stamp::default(); PAGE >> self.shift];
            self.tracks.push(Track { touch, wave: by.wave, latest: 0, stamps });
            *slot = self.tracks.len() as u8;
        }
        self.open[touch as usize] |= 1 << by.wave;
        let track = &mut self.tracks[usize::from(*slot) - 1];
        track.latest = by.number;
        &mut track.stamps
    }

    #[inline]
    fn open_stamp(
        &self,
        touch: Touch,
        wave: usize,
        granule: usize,
        horizon: &Horizon,
    ) -> Option<Stamp> {
        let index = self.slots[touch as usize][wave].checked_sub(1)?;
        let stamp = self.tracks[usize::from(index)].stamps[granule];
        (stamp.number > horizon.released[touch as usize][wave]).then_some(stamp)
    }

    fn own_pending_fetch(&self, granule: usize, by: &Accessor, horizon: &Horizon) -> Option<Clash> {
        let (touch, wave, offset) = (Touch::Fetch, by.wave, granule << self.shift);
        let stamp = self.open_stamp(touch, wave, granule, horizon)?;
        let clash = Clash { touch, wave, place: stamp.place(), offset, is_pending: true };
        (stamp.number > by.fetched).then_some(clash)
    }

    /// Another wave's open access. `always` is false for a write that changes nothing.
    fn find(
        &self,
        touches: &[Touch],
        granule: usize,
        by: &Accessor,
        horizon: &Horizon,
        always: bool,
    ) -> Option<Clash> {
        touches.iter().find_map(|&touch| {
            let others = self.open[touch as usize] & !(1 << by.wave);
            set_bits(others.into()).find_map(|wave| {
                let stamp = self.open_stamp(touch, wave, granule, horizon)?;
                let agrees = stamp.is_special() == (touch == Touch::Read);
                let (offset, is_pending) =
                    (granule << self.shift, stamp.number <= horizon.started[wave]);
                (always || !agrees).then(|| Clash {
                    touch,
                    wave,
                    place: stamp.place(),
                    offset,
                    is_pending,
                })
            })
        })
    }
}
