//! A record of the accesses of a run, by instruction.

use std::array::from_fn;
use std::collections::{BTreeMap, HashMap};

use super::cache_lines::line_bytes;
use super::{Banks, Loaded, Read};
use crate::Place;
use crate::assembly::Descriptor;
use crate::instruction::Transfer;
use crate::memory::{Request, Space, Touch};

pub struct Traffic {
    /// `None` where no rule is published.
    pub banks: Option<Banks>,
    pub line_bytes: Option<u64>,
    /// Each read of workgroup memory, and how often it was made.
    pub reads: HashMap<(Place, Read), u64>,
    /// Vector loads from global memory. Scalar ones go through another cache.
    pub loads: BTreeMap<Place, Loaded>,
    /// How many of those there were, by the bytes that each lane takes.
    pub load_widths: BTreeMap<usize, u64>,
    /// Instructions that wrote workgroup memory. A `ds_write2` is two.
    pub workgroup_writes: u64,
}

impl Traffic {
    pub(crate) fn new(descriptor: &Descriptor) -> Self {
        let (banks, line_bytes) = (Banks::of(descriptor), line_bytes(descriptor));
        Self {
            banks,
            line_bytes,
            reads: HashMap::new(),
            loads: BTreeMap::new(),
            load_widths: BTreeMap::new(),
            workgroup_writes: 0,
        }
    }

    pub(crate) fn add(&mut self, place: Place, transfer: &Transfer, request: &Request) {
        if request.lanes == 0 {
            return;
        }
        let writes = matches!(transfer.touch, Touch::Write | Touch::Atomic);
        if writes && request.space == Space::Workgroup || transfer.touch == Touch::Fetch {
            self.workgroup_writes += 1;
        }
        match request.space {
            _ if writes => {}
            Space::Global => {
                *self.load_widths.entry(request.bytes).or_default() += 1;
                *self.loads.entry(place).or_default() += Loaded::by(request, self.line_bytes);
            }
            Space::Workgroup => {
                let is_active = |lane: usize| request.lanes >> lane & 1 != 0;
                let read = Read {
                    bytes: request.bytes as u32,
                    is_transposing: transfer.transpose.is_some(),
                    addresses: from_fn(|it| is_active(it).then_some(request.addresses[it] as u32)),
                };
                *self.reads.entry((place, read)).or_default() += 1;
            }
            Space::Scratch => {}
        }
    }
}
