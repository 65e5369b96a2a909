//! The quick way, for a lane that is in bounds, within a page, and alone there. Nearly every lane
//! is, and with a size that is known when compiling it takes a fraction of the time.

use super::order::Horizon;
use super::{Data, Memory, PAGE, Page, Request, Space};
use crate::bits::set_bits;
use crate::byte::Byte;

impl<'call, B: Byte> Memory<'_, 'call, B> {
    /// Returns the lanes that are not plain, which are left to do.
    pub(super) fn read_plain_lanes<const BYTES: usize>(
        &mut self,
        request: &Request,
        data: &mut Data<B>,
    ) -> u64 {
        let mut others = 0;
        for lane in set_bits(request.lanes) {
            if request.space == Space::Global
                && request.guarded[lane] == 0
                && self.global.read_unrecorded(request.addresses[lane], &mut data[lane][..BYTES])
            {
                continue;
            }
            if let Some((page, horizon, start)) = self.plain_page::<BYTES>(request, lane)
                && page.history.read_alone::<BYTES>(start, request.space, &request.by, horizon)
            {
                page.bytes.read(start, &mut data[lane][..BYTES]);
            } else {
                others |= 1 << lane;
            }
        }
        others
    }

    /// The same for a write. Where lanes overlap the highest wins, so they keep their order.
    pub(super) fn write_plain_lanes<const BYTES: usize>(
        &mut self,
        request: &Request,
        data: &Data<B>,
    ) -> u64 {
        for lane in set_bits(request.lanes) {
            if let Some((page, horizon, start)) = self.plain_page::<BYTES>(request, lane)
                && page.history.write_alone::<BYTES>(start, &request.by, horizon)
            {
                page.bytes.for_writing()[start..][..BYTES].copy_from_slice(&data[lane][..BYTES]);
            } else {
                return request.lanes >> lane << lane;
            }
        }
        0
    }

    /// The page that has all of a lane's bytes, and where they start in it.
    #[inline(always)]
    fn plain_page<const BYTES: usize>(
        &mut self,
        request: &Request,
        lane: usize,
    ) -> Option<(&mut Page<'call, B>, &Horizon, usize)> {
        let (space, address) = (request.space, request.addresses[lane]);
        let (number, start) = space.page_of(address);
        let is_in_bounds =
            request.guarded[lane] == 0 && self.bytes_from(space, address) >= BYTES as u64;
        if space == Space::Scratch || !is_in_bounds || start + BYTES > PAGE {
            return None;
        }
        let (page, horizon) = self.page(space, number);
        Some((page, horizon, start))
    }
}
