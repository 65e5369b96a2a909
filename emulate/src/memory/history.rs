//! Who has touched the bytes of a page, and whether a new access clashes with that.

use std::ops::Range;

use super::meter::Meter;
use super::order::{
    Accessor, ByTouch, Clash, Horizon, MOST_WAVES, PLAIN_TOUCHES, PLAIN_WRITES, Stamp, TOUCHES,
    Touch, WRITES,
};
use super::{PAGE, Space};
use crate::Place;
use crate::bits::set_bits;

/// One wave's accesses of one kind.
struct Track {
    touch: Touch,
    wave: usize,
    latest: u32,
    stamps: Vec<Stamp>,
}

#[derive(Default)]
pub(super) struct History {
    /// A granule is `1 << shift` bytes: a dword, until something smaller is touched.
    shift: u32,
    tracks: Vec<Track>,
    /// By touch and wave, one more than the index of its track.
    slots: ByTouch<[u8; MOST_WAVES]>,
    /// By touch, the waves that have an open access anywhere in the page.
    open: ByTouch<u32>,
    /// The count of barriers at which `open` was worked out.
    barriers: u64,
    /// For each granule, one more than the place of its last write. Empty before the first.
    last_writes: Vec<u32>,
    /// How many bytes have never been written.
    unwritten: usize,
    /// What the page's own bytes take, once it is written.
    page_size: usize,
    meter: Meter,
}

impl History {
    pub(super) fn new(mut meter: Meter, page_size: usize) -> Self {
        meter.add(size_of::<Self>());
        Self { shift: 2, unwritten: PAGE, page_size, meter, ..Self::default() }
    }

    /// Records a read of whole dwords, if nothing about it can be wrong.
    #[inline(always)]
    pub(super) fn read_alone<const BYTES: usize>(
        &mut self,
        start: usize,
        space: Space,
        by: &Accessor,
        horizon: &Horizon,
    ) -> bool {
        let granules = start / 4..start / 4 + BYTES / 4;
        let is_alone = self.has_dwords_at(start, horizon)
            && !self.is_any_open(&WRITES, granules.clone(), horizon)
            && (space == Space::Global
                || self.unwritten == 0
                || self.is_written(start..start + BYTES));
        if is_alone {
            self.track(Touch::Read, by)[granules].fill(Stamp::new(by, false));
        }
        is_alone
    }

    /// The same for a write.
    #[inline(always)]
    pub(super) fn write_alone<const BYTES: usize>(
        &mut self,
        start: usize,
        by: &Accessor,
        horizon: &Horizon,
    ) -> bool {
        let granules = start / 4..start / 4 + BYTES / 4;
        let is_alone = self.has_dwords_at(start, horizon)
            && !self.is_any_open(&TOUCHES, granules.clone(), horizon);
        if is_alone {
            self.note_write(granules.clone(), by);
            self.track(by.touch, by)[granules].fill(Stamp::new(by, false));
        }
        is_alone
    }

    #[inline(always)]
    fn has_dwords_at(&mut self, start: usize, horizon: &Horizon) -> bool {
        if self.barriers != horizon.barriers {
            self.pass_barriers(horizon);
        }
        self.shift == 2 && start.is_multiple_of(4)
    }

    #[inline(always)]
    fn is_any_open(&self, touches: &[Touch], granules: Range<usize>, horizon: &Horizon) -> bool {
        self.is_open_by(u32::MAX, touches, granules, horizon)
    }

    /// `waves` has a bit for each whose accesses count.
    #[inline(always)]
    fn is_open_by(
        &self,
        waves: u32,
        touches: &[Touch],
        granules: Range<usize>,
        horizon: &Horizon,
    ) -> bool {
        touches.iter().any(|&touch| {
            set_bits((self.open[touch as usize] & waves).into()).any(|wave| {
                let track = &self.tracks[usize::from(self.slots[touch as usize][wave]) - 1];
                let released = horizon.released[touch as usize][wave];
                track.stamps[granules.clone()].iter().any(|stamp| stamp.number > released)
            })
        })
    }

    #[inline(always)]
    fn note_write(&mut self, granules: Range<usize>, by: &Accessor) {
        if self.last_writes.is_empty() {
            self.last_writes = vec![0; PAGE >> self.shift];
            self.meter.add(size_of_val(&self.last_writes[..]) + self.page_size);
        }
        for place in &mut self.last_writes[granules] {
            self.unwritten -= usize::from(*place == 0) << self.shift;
            *place = by.place.0 as u32 + 1;
        }
    }

    pub(super) fn read(
        &mut self,
        bytes: Range<usize>,
        by: &Accessor,
        horizon: &Horizon,
    ) -> Vec<Clash> {
        let (granules, mut clashes) = (self.prepare(bytes, horizon), Vec::new());
        if !self.is_any_open(&WRITES, granules.clone(), horizon) {
            self.track(Touch::Read, by)[granules].fill(Stamp::new(by, false));
            return clashes;
        }
        for granule in granules {
            let own = |touch| self.open_stamp(touch, by.wave, granule, horizon);
            let reads_own = PLAIN_WRITES.into_iter().any(|touch| own(touch).is_some());
            let is_special = reads_own && own(Touch::Read).is_none_or(Stamp::is_special);
            if reads_own {
                clashes.extend(self.own_pending_fetch(granule, by, horizon));
            } else {
                clashes.extend(self.others(&WRITES, granule, by, horizon).map(|(_, clash)| clash));
            }
            self.track(Touch::Read, by)[granule] = Stamp::new(by, is_special);
        }
        clashes
    }

    /// `old` and `new` are the contents of `bytes`.
    pub(super) fn write<B: PartialEq>(
        &mut self,
        bytes: Range<usize>,
        [old, new]: [&[B]; 2],
        by: &Accessor,
        horizon: &Horizon,
    ) -> Vec<Clash> {
        let (granules, mut clashes) = (self.prepare(bytes, horizon), Vec::new());
        self.note_write(granules.clone(), by);
        if !self.is_any_open(&TOUCHES, granules.clone(), horizon) {
            self.track(by.touch, by)[granules].fill(Stamp::new(by, false));
            return clashes;
        }
        let has_rivals = self.is_open_by(!(1 << by.wave), &TOUCHES, granules.clone(), horizon);
        let contents = old.chunks(1 << self.shift).zip(new.chunks(1 << self.shift));
        for (granule, (old, new)) in granules.zip(contents) {
            let mut own = PLAIN_WRITES
                .iter()
                .filter_map(|it| self.open_stamp(*it, by.wave, granule, horizon));
            let is_special = own.any(|stamp| old != new || stamp.is_special());
            if by.touch == Touch::Write {
                clashes.extend(self.own_pending_fetch(granule, by, horizon));
            }
            if has_rivals {
                for (stamp, clash) in self.others(&TOUCHES, granule, by, horizon) {
                    let knew_one_value = stamp.is_special() == (clash.touch == Touch::Read);
                    if old != new || !knew_one_value || clash.touch == Touch::Atomic {
                        clashes.push(clash);
                    }
                }
            }
            self.track(by.touch, by)[granule] = Stamp::new(by, is_special);
        }
        clashes
    }

    pub(super) fn update(
        &mut self,
        bytes: Range<usize>,
        by: &Accessor,
        horizon: &Horizon,
    ) -> Vec<Clash> {
        let (granules, mut clashes) = (self.prepare(bytes, horizon), Vec::new());
        self.note_write(granules.clone(), by);
        for granule in granules.clone() {
            clashes.extend(self.own_pending_fetch(granule, by, horizon));
            clashes
                .extend(self.others(&PLAIN_TOUCHES, granule, by, horizon).map(|(_, clash)| clash));
        }
        self.track(Touch::Atomic, by)[granules].fill(Stamp::new(by, false));
        clashes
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
            for (word, stamps) in bits.iter_mut().zip(track.stamps.chunks(64 >> self.shift)) {
                let touched = stamps.iter().filter(|stamp| stamp.number != 0).count();
                if touched == stamps.len() {
                    *word = u64::MAX;
                }
                if touched == 0 || *word == u64::MAX {
                    continue;
                }
                for (granule, stamp) in stamps.iter().enumerate() {
                    *word |=
                        (granule_bits * u64::from(stamp.number != 0)) << (granule << self.shift);
                }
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
        (self.barriers, self.open) = (horizon.barriers, [0; _]);
        for Track { touch, wave, latest, .. } in &self.tracks {
            let is_open = *latest > horizon.released[*touch as usize][*wave];
            self.open[*touch as usize] |= u32::from(is_open) << wave;
        }
    }

    #[cold]
    fn halve_granules(&mut self) {
        self.shift -= 1;
        self.meter.add(size_of_val(&self.last_writes[..]));
        self.last_writes = self.last_writes.iter().flat_map(|place| [*place; 2]).collect();
        for track in &mut self.tracks {
            self.meter.add(size_of_val(&track.stamps[..]));
            track.stamps = track.stamps.iter().flat_map(|stamp| [*stamp; 2]).collect();
        }
    }

    /// The stamps for an access to fill in.
    #[inline(always)]
    fn track(&mut self, touch: Touch, by: &Accessor) -> &mut [Stamp] {
        if self.slots[touch as usize][by.wave] == 0 {
            self.add_track(touch, by.wave);
        }
        self.open[touch as usize] |= 1 << by.wave;
        let track = &mut self.tracks[usize::from(self.slots[touch as usize][by.wave]) - 1];
        track.latest = by.number;
        &mut track.stamps
    }

    #[cold]
    fn add_track(&mut self, touch: Touch, wave: usize) {
        let stamps = vec![Stamp::default(); PAGE >> self.shift];
        self.meter.add(size_of_val(&stamps[..]));
        self.tracks.push(Track { touch, wave, latest: 0, stamps });
        self.slots[touch as usize][wave] = self.tracks.len() as u8;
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

    fn bytes_of(&self, granule: usize) -> Range<usize> {
        granule << self.shift..(granule + 1) << self.shift
    }

    fn own_pending_fetch(&self, granule: usize, by: &Accessor, horizon: &Horizon) -> Option<Clash> {
        let (touch, wave, bytes) = (Touch::Fetch, by.wave, self.bytes_of(granule));
        let stamp = self.open_stamp(touch, wave, granule, horizon)?;
        let clash = Clash { touch, wave, place: stamp.place(), bytes, is_pending: true };
        (stamp.number > by.fetched).then_some(clash)
    }

    /// The open accesses of other waves.
    fn others(
        &self,
        touches: &[Touch],
        granule: usize,
        by: &Accessor,
        horizon: &Horizon,
    ) -> impl Iterator<Item = (Stamp, Clash)> {
        touches.iter().flat_map(move |&touch| {
            let others = self.open[touch as usize] & !(1 << by.wave);
            set_bits(others.into()).filter_map(move |wave| {
                let stamp = self.open_stamp(touch, wave, granule, horizon)?;
                let (bytes, is_pending) =
                    (self.bytes_of(granule), stamp.number <= horizon.started[wave]);
                Some((stamp, Clash { touch, wave, place: stamp.place(), bytes, is_pending }))
            })
        })
    }
}
