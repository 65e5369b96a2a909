//! The innermost loop of sums of products: some lines by some others, modulo one prime.

use super::field::{Prime, RESIDUE_BITS};
use super::term::Term;

pub(super) const ROWS: usize = 4;

/// [`ROWS`] lines of one side, each times some columns of the other. Each slice starts at the first
/// line that is taken, and goes on to the next place, or row of sums, after its stride.
pub(super) struct Block<'a> {
    pub left: &'a [u64],
    pub left_stride: usize,
    pub right: &'a [u64],
    pub right_stride: usize,
    /// Each gets its residue for this prime, where it has zeros.
    pub sums: &'a mut [Term],
    pub sums_stride: usize,
    /// How many factors a line has.
    pub places: usize,
    pub prime: Prime,
    /// Which of the two it is.
    pub prime_index: usize,
}

/// One way to compute a block.
#[derive(Clone, Copy)]
pub(super) struct Method {
    pub columns: usize,
    pub compute: fn(Block<'_>),
}

impl Method {
    const PLAIN: Self = Self { columns: ROWS, compute: plain };

    /// Those that this processor has, the quickest first. The last is in plain Rust.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let wide = super::block_x86::methods();
        #[cfg(not(target_arch = "x86_64"))]
        let wide = None::<Self>.into_iter();
        wide.chain([Self::PLAIN])
    }

    /// The quickest whose blocks fit into so many columns.
    pub(super) fn for_columns(columns: usize) -> Self {
        Self::all().find(|it| columns.is_multiple_of(it.columns)).unwrap_or(Self::PLAIN)
    }
}

impl Block<'_> {
    #[inline(always)]
    pub(super) fn shift(&self) -> u64 {
        RESIDUE_BITS as u64 * self.prime_index as u64
    }
}

fn plain(block: Block<'_>) {
    let mut sums = [[0u64; ROWS]; ROWS];
    for place in 0..block.places {
        let left = &block.left[place * block.left_stride..][..ROWS];
        let right = &block.right[place * block.right_stride..][..ROWS];
        for (sums, a) in sums.iter_mut().zip(left) {
            sums.iter_mut().zip(right).for_each(|(sum, b)| *sum += a * b);
        }
    }
    let shift = block.shift();
    for (terms, sums) in block.sums.chunks_mut(block.sums_stride).zip(sums) {
        for (term, sum) in terms.iter_mut().zip(sums) {
            term.0 |= u64::from(block.prime.reduce(sum)) << shift;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symbolic::field::Field;

    #[test]
    fn each_method_gives_the_sums_of_the_plain_products() {
        let mut random = fastrand::Rng::with_seed(1);
        for (method, seed) in Method::all().flat_map(|it| (0..40).map(move |seed| (it, seed))) {
            let (prime_index, places) = (seed % 2, [1, 128, random.usize(1..128)][seed % 3]);
            let prime = Field::new(seed as u64).primes[prime_index];
            let value = u64::from(prime.value);
            // The largest residues make the largest sums.
            let least = if seed < 12 { value - 1 } else { 0 };
            let mut residues = |count| Vec::from_iter((0..count).map(|_| random.u64(least..value)));
            let (left, right) = (residues(places * 5), residues(places * 17));
            let mut sums = vec![Term(1 << 60); 4 * 19];
            (method.compute)(Block {
                left: &left,
                left_stride: 5,
                right: &right,
                right_stride: 17,
                sums: &mut sums,
                sums_stride: 19,
                places,
                prime,
                prime_index,
            });
            for (position, term) in sums.iter().enumerate() {
                let (row, column) = (position / 19, position % 19);
                let products = (0..places).map(|it| left[it * 5 + row] * right[it * 17 + column]);
                let sum = if column < method.columns { products.sum() } else { 0 };
                let residue = (term.0 - (1 << 60)) >> (28 * prime_index);
                assert!(residue < value && (residue << 32) % value == sum % value, "{seed}");
            }
        }
    }
}
