//! Where each element of a probe's operands is, in terms that a reference matmul can loop over.

use super::{Matmul, Probe};
use crate::Result;
use crate::ir::{Loc, Text};
use crate::model::Intrinsic;

/// One loop of the matmul.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub size: usize,
    /// How far one step moves in the two inputs and in the accumulator, in elements.
    pub strides: [usize; 3],
}

/// `accumulator[at 2] += lhs[at 0] * rhs[at 1]`, over all the axes.
#[derive(Clone, Debug)]
pub struct Tiling {
    pub axes: Vec<Axis>,
}

impl Probe {
    /// The error says what about the layout is not modelled.
    pub fn tiling(&self) -> Result<Tiling> {
        let layout = match &self.op {
            Matmul::Plain(_) => {
                return Ok(Tiling::new(
                    &self.sizes,
                    [0, 1, 2].map(|operand| &self.space.operands[&operand][..]),
                ));
            }
            Matmul::DataTiled(layout) => Text(layout),
        };
        let name = layout.get("intrinsic").unwrap_or_default().0;
        let shape = Intrinsic { name: name.into(), at: Loc::default() }.shape();
        let interleaved = |axis: &str| {
            layout
                .get(&format!("operands_interleaving_intrinsics_{axis}"))
                .and_then(Text::ints)
                .unwrap_or_default()
        };
        let is_modelled = name.starts_with("MFMA")
            && interleaved("m").is_empty()
            && interleaved("n").is_empty()
            && layout.get("subgroups_k").is_none();
        let Some([16, 16, k]) = shape.filter(|_| is_modelled) else {
            return Err(format!("the data-tiled layout of {name}"));
        };
        let count = |key| layout.get(key).and_then(Text::int).unwrap_or(1);

        // Tiles, then subgroups, then intrinsics, then lanes, then the elements that one lane holds.
        let [
            m,
            n,
            tile_k,
            subgroup_m,
            subgroup_n,
            repeat_m,
            repeat_n,
            repeat_k,
            row_lane,
            row,
            column,
            k_lane,
            k_element,
        ] = std::array::from_fn(|i| i);
        let repeats =
            ["subgroups_m", "subgroups_n", "intrinsics_m", "intrinsics_n", "intrinsics_k"]
                .map(count);
        let sizes = [&self.sizes[..3], &repeats, &[4, 4, 16, 4, k / 4]].concat();
        let input = |operand: i64, outer: [usize; 4], across: &[usize]| match interleaved("k")
            .contains(&operand)
        {
            true => [&outer[..], &[k_lane], across, &[repeat_k, k_element]].concat(),
            false => [&outer[..], &[repeat_k, k_lane], across, &[k_element]].concat(),
        };
        Ok(Tiling::new(
            &sizes,
            [
                &input(0, [m, tile_k, subgroup_m, repeat_m], &[row_lane, row]),
                &input(1, [n, tile_k, subgroup_n, repeat_n], &[column]),
                &[m, n, subgroup_m, subgroup_n, repeat_m, repeat_n, row_lane, column, row],
            ],
        ))
    }
}

impl Tiling {
    /// Each operand is a row-major array whose dimensions are these axes.
    fn new(sizes: &[i64], operands: [&[usize]; 3]) -> Self {
        let mut axes: Vec<_> =
            sizes.iter().map(|size| Axis { size: *size as usize, strides: [0; 3] }).collect();
        for (operand, dims) in operands.iter().enumerate() {
            let mut stride = 1;
            for axis in dims.iter().rev() {
                axes[*axis].strides[operand] += stride;
                stride *= axes[*axis].size;
            }
        }
        Self { axes }
    }
}
