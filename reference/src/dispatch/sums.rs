//! The right values of a dispatch that is a plain contraction.

use super::tensor::Region;
use crate::operands::Operands;
use crate::tile::Tile;

impl Operands<'_> {
    /// What each element of a region of the accumulator should hold. `None` if `should_stop` said so.
    pub fn sums_in(&self, region: &Region, should_stop: &dyn Fn() -> bool) -> Option<Vec<f64>> {
        let sizes = &self.matmul.result_sizes;
        let position = |count| {
            let indices = region.indices(count).into_iter().zip(sizes);
            indices.fold(0, |position, (index, size)| position * size + index)
        };
        let tile = Tile::between(self.matmul, position(0), position(region.elements() - 1));
        let mut sums = vec![0.0; region.elements() as usize];
        for (position, product) in
            tile.positions().into_iter().zip(tile.products(self, should_stop)?)
        {
            sums[region.count_of(position, sizes)?] = self.start(position) + product;
        }
        Some(sums)
    }
}
