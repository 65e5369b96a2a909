//! The order in which a data-tiled layout keeps the elements of its operands.

use Factor::*;
use ukembed_model::{Layout, MatrixSizes};

/// The axes of a data-tiled matmul. Each of M, N and K is split into tiles, subgroups, intrinsics,
/// and the parts of one intrinsic.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Factor {
    TileM,
    TileN,
    TileK,
    /// A scaled matmul's second reduction, whose tiles share a scale.
    TileInBlock,
    SubgroupM,
    SubgroupN,
    SubgroupK,
    IntrinsicM,
    IntrinsicN,
    IntrinsicK,
    /// A lane holds several runs of the accumulator's rows, and groups of lanes take turns.
    RowRun,
    RowGroup,
    RowInRun,
    Column,
    /// Each group of lanes holds one run of K. In a scaled matmul, a run has one scale.
    KGroup,
    KInRun,
}

const FACTORS: usize = KInRun as usize + 1;

/// How some intrinsics spread their matrices over the lanes of a subgroup.
struct Spread {
    /// How their names start.
    prefix: &'static str,
    /// Their M, which is also their N.
    side: i64,
    /// The sizes of `RowRun`, `RowGroup` and `RowInRun`.
    rows: [i64; 3],
    k_groups: i64,
}

/// The facts of IREE's `getSingleSubgroupLayout`. The first row that fits is the one.
const SPREADS: [Spread; 5] = [
    Spread { prefix: "MFMA_F64_", side: 16, rows: [4, 4, 1], k_groups: 4 },
    Spread { prefix: "MFMA_", side: 16, rows: [1, 4, 4], k_groups: 4 },
    Spread { prefix: "MFMA_", side: 32, rows: [4, 2, 4], k_groups: 2 },
    Spread { prefix: "WMMAR3_", side: 16, rows: [8, 2, 1], k_groups: 1 },
    Spread { prefix: "WMMAR4_", side: 16, rows: [1, 2, 8], k_groups: 2 },
];

/// The factors that an operand has, by what they step over. Each list starts with its outermost.
struct Operand {
    tiles: &'static [Factor],
    subgroups: [Factor; 2],
    intrinsics: [Factor; 2],
    /// Those of one intrinsic, down to the last that tells lanes apart.
    lanes: &'static [Factor],
    /// What is side by side in a lane.
    run: &'static [Factor],
}

const LHS: Operand = Operand {
    tiles: &[TileM, TileK, TileInBlock],
    subgroups: [SubgroupM, SubgroupK],
    intrinsics: [IntrinsicM, IntrinsicK],
    lanes: &[KGroup, RowRun, RowGroup, RowInRun],
    run: &[KInRun],
};
const RHS: Operand = Operand {
    tiles: &[TileN, TileK, TileInBlock],
    subgroups: [SubgroupN, SubgroupK],
    intrinsics: [IntrinsicN, IntrinsicK],
    lanes: &[KGroup, Column],
    run: &[KInRun],
};
const LHS_SCALES: Operand = Operand { tiles: &[TileM, TileK], run: &[], ..LHS };
const RHS_SCALES: Operand = Operand { tiles: &[TileN, TileK], run: &[], ..RHS };
const ACCUMULATOR: Operand = Operand {
    tiles: &[TileM, TileN],
    subgroups: [SubgroupM, SubgroupN],
    intrinsics: [IntrinsicM, IntrinsicN],
    lanes: &[RowRun, RowGroup, Column],
    run: &[RowInRun],
};

/// The factors of a result's rows and of its columns, as they lie in a plain matrix.
const ROWS: [Factor; 6] = [TileM, SubgroupM, IntrinsicM, RowRun, RowGroup, RowInRun];
const COLUMNS: [Factor; 4] = [TileN, SubgroupN, IntrinsicN, Column];

pub(super) struct Swizzle {
    /// Of each factor.
    pub sizes: [i64; FACTORS],
    /// The factors of each operand, the outermost first.
    pub orders: Vec<Vec<usize>>,
}

impl Swizzle {
    /// `shapes` has the dimensions of each operand. The error says what is not modelled.
    pub(super) fn of(layout: &Layout, shapes: &[Vec<i64>]) -> Result<Self, String> {
        let named = format!("the data-tiled layout of {}", layout.intrinsic.name);
        let operands: &[Operand] = match layout.is_scaled {
            true => &[LHS, RHS, LHS_SCALES, RHS_SCALES, ACCUMULATOR],
            false => &[LHS, RHS, ACCUMULATOR],
        };
        if shapes.len() != operands.len() || shapes.iter().any(|shape| shape.len() < 3) {
            return Err(format!("{named} on operands that are not its tiles"));
        }
        let Some(sizes) = factor_sizes(layout, &shapes[0], &shapes[1]) else { return Err(named) };
        let mut orders = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            let order = operand.order(layout, index as i64);
            let order: Vec<_> = order.into_iter().map(|factor| factor as usize).collect();
            if !is_made_of(&shapes[index], &order, &sizes) {
                return Err(format!("{named} on an operand {index} that is not its tiles"));
            }
            orders.push(order);
        }
        Ok(Self { sizes, orders })
    }

    /// Which dimensions of the accumulator make up a plain matrix's rows, and which its columns,
    /// the outermost first. `None` unless each dimension within a tile is one factor.
    pub(super) fn rows_and_columns(&self, accumulator: &[i64]) -> Option<[Vec<usize>; 2]> {
        let counts = [TileM as usize, TileN as usize];
        let mut factors = self.orders.last()?.clone();
        factors.retain(|factor| counts.contains(factor) || self.sizes[*factor] > 1);
        if !factors.iter().map(|factor| &self.sizes[*factor]).eq(accumulator) {
            return None;
        }
        let dimension = |wanted: &Factor| factors.iter().position(|it| *it == *wanted as usize);
        Some([&ROWS[..], &COLUMNS].map(|side| side.iter().filter_map(dimension).collect()))
    }
}

/// The size of each factor, if the intrinsic is a known one. The inputs give the counts of tiles.
fn factor_sizes(layout: &Layout, lhs: &[i64], rhs: &[i64]) -> Option<[i64; FACTORS]> {
    let MatrixSizes { m, n, k } = layout.sizes?;
    let spread = SPREADS.iter().find(|spread| {
        layout.intrinsic.name.starts_with(spread.prefix) && [m, n] == [spread.side; 2]
    })?;
    let mut sizes = [1; FACTORS];
    for (factor, size) in [
        (TileM, lhs[0]),
        (TileN, rhs[0]),
        (TileK, lhs[1]),
        (TileInBlock, if layout.is_scaled { lhs[2] } else { 1 }),
        (SubgroupM, layout.m.subgroups),
        (SubgroupN, layout.n.subgroups),
        (SubgroupK, layout.k.subgroups),
        (IntrinsicM, layout.m.intrinsics),
        (IntrinsicN, layout.n.intrinsics),
        (IntrinsicK, layout.k.intrinsics),
        (RowRun, spread.rows[0]),
        (RowGroup, spread.rows[1]),
        (RowInRun, spread.rows[2]),
        (Column, n),
        (KGroup, spread.k_groups),
        (KInRun, k / spread.k_groups),
    ] {
        sizes[factor as usize] = size;
    }
    Some(sizes)
}

impl Operand {
    /// Its factors as they lie in memory, the outermost first, by the rule of IREE's `getSwizzle`.
    /// `index` is its position among the operands.
    fn order(&self, layout: &Layout, index: i64) -> Vec<Factor> {
        if layout.unswizzled.contains(&index) {
            return self.row_major_order();
        }
        let (mut outside_lanes, mut inside_lanes) = (Vec::new(), Vec::new());
        for factor in self.intrinsics {
            let unrolling = match factor {
                IntrinsicM => &layout.m,
                IntrinsicN => &layout.n,
                _ => &layout.k,
            };
            match unrolling.interleaved.contains(&index) {
                true => inside_lanes.push(factor),
                false => outside_lanes.push(factor),
            }
        }
        [self.tiles, &self.subgroups, &outside_lanes, self.lanes, &inside_lanes, self.run].concat()
    }

    /// The order in which each tile is a plain matrix.
    fn row_major_order(&self) -> Vec<Factor> {
        let in_tile = [&ROWS[1..], &COLUMNS[1..], &[SubgroupK, IntrinsicK, KGroup, KInRun]];
        let own = [&self.subgroups, &self.intrinsics, self.lanes, self.run].concat();
        let mut order = self.tiles.to_vec();
        order.extend(in_tile.concat().into_iter().filter(|factor| own.contains(factor)));
        order
    }
}

/// Whether each dimension in turn is the product of the next few factors, with none left over.
fn is_made_of(dims: &[i64], order: &[usize], sizes: &[i64]) -> bool {
    let mut factors = order.iter().map(|factor| sizes[*factor]);
    for dim in dims {
        let mut product = 1_i64;
        while product != *dim {
            match factors.next() {
                Some(size) if size > 0 => product = product.saturating_mul(size),
                _ => return false,
            }
        }
    }
    factors.all(|size| size == 1)
}
