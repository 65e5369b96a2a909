//! Bytes of global memory that one wave writes while another reads them.
//!
//! Right code does that: a masked load reads its whole vector and then selects, so at the edge of a
//! tile it reads what a neighbour writes. It is a fault only if the value is used. The read can come
//! before the write, so a launch that has such bytes is run again, with their readers under suspicion.

use std::collections::HashMap;

use crate::{Access, Action, Fault, FaultKind, Location};

/// What lies between two accesses that clash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gap {
    Workgroups,
    Waves,
    /// A barrier, at which the write was pending.
    PendingWrite,
    /// A barrier, at which the read was pending.
    PendingRead,
}

/// By address, and by whether the reader is in another workgroup.
#[derive(Default)]
pub(crate) struct Contests(HashMap<(u64, bool), (Access, Gap)>);

impl Contests {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, address: u64, write: Access, gap: Gap) {
        self.0.entry((address, gap == Gap::Workgroups)).or_insert((write, gap));
    }

    /// The write that this read of a byte contends with.
    pub(super) fn rival(&self, address: u64, read: &Access) -> Option<(Access, Gap)> {
        let within = self.0.get(&(address, false));
        let between = self.0.get(&(address, true));
        let is_sibling =
            |write: &Access| write.workgroup == read.workgroup && write.wave != read.wave;
        within
            .filter(|it| is_sibling(&it.0))
            .or(between.filter(|it| it.0.workgroup != read.workgroup))
            .copied()
    }
}

impl Gap {
    pub(super) fn kind(self) -> FaultKind {
        match self {
            Self::Workgroups | Self::Waves => FaultKind::Race,
            Self::PendingWrite | Self::PendingRead => FaultKind::MissingWait,
        }
    }

    pub(super) fn fault(self, at: Access, earlier: Access, location: Option<Location>) -> Fault {
        let did = match earlier.action {
            Action::Read => "read",
            Action::Update => "updated atomically",
            Action::Write | Action::Other => "wrote",
        };
        let too_late = "as that wave did not wait before the barrier";
        let which = match self {
            Self::Workgroups => "another workgroup writes".to_owned(),
            Self::Waves => format!("another wave {did}, with no barrier between"),
            _ if at.wave == earlier.wave => {
                "it is still loading into, with no wait between".to_owned()
            }
            Self::PendingWrite => format!("another wave may still be writing, {too_late}"),
            Self::PendingRead => format!("another wave may still be reading, {too_late}"),
        };
        let is_global = matches!(location, Some(Location::Buffer { .. }));
        let memory = if is_global { "global" } else { "workgroup" };
        let message = format!("{} {memory} memory that {which}", at.action.present_tense());
        Fault { kind: self.kind(), message, at, earlier: Some(earlier), location }
    }
}
