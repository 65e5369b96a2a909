//! How much a workgroup may do before it is called endless.

use ukembed_emulate::{Kernel, Limits};
use ukembed_probes::launch::{Buffer, Grid, Launch};
use ukembed_probes::oracle::Oracle;

/// The instructions that any workgroup may take, however little it computes.
const BASE_STEPS: u64 = 1_000_000;
/// What a workgroup may take for each element of its share of the buffers. An op that is far
/// smaller than its tile takes more than its products say.
const STEPS_FOR_AN_ELEMENT: u64 = 64;
const BASE_MULTIPLICATIONS: u64 = 1 << 30;
/// A dispatch counts at least this many operations for each product.
const OPERATIONS_IN_A_PRODUCT: u64 = 4;
/// An op that is smaller than its tile can cost as much as one with this many results.
const PADDED_TILE: u64 = 1 << 15;

pub(crate) fn of(kernel: &Kernel, launch: &Launch, oracle: &Oracle, workgroups: u64) -> Limits {
    // Without matrix instructions, it is enough for one lane to do all the work.
    let steps_for = |operations: u64| match kernel.has_matrix_code() {
        true => operations / 4,
        false => operations.saturating_mul(32),
    };
    let (steps, operations) = match (&launch.grid, oracle) {
        (Grid::Tiles, Oracle::Product(oracle)) => {
            let products = oracle.product.products_in_tile();
            (steps_for(products), products.saturating_mul(OPERATIONS_IN_A_PRODUCT * workgroups))
        }
        (&Grid::Formula { operations: Some(operations), .. }, _) => {
            let elements = launch.buffers.iter().map(Buffer::elements).fold(0, u64::saturating_add);
            let steps = steps_for(operations).max(elements.saturating_mul(STEPS_FOR_AN_ELEMENT));
            (steps / workgroups, operations)
        }
        _ => return Limits::NONE,
    };
    let results = launch.buffers.iter().filter(|it| it.is_written).map(Buffer::elements).min();
    let for_a_result = operations.checked_div(results.unwrap_or(1)).unwrap_or(operations);
    let share = (operations / workgroups).max(for_a_result.saturating_mul(PADDED_TILE));
    Limits {
        steps: steps.saturating_add(BASE_STEPS),
        multiplications: share.saturating_mul(2).saturating_add(BASE_MULTIPLICATIONS),
    }
}
