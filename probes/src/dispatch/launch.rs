//! What a dispatch is run with, and what is known of what it computes.

use super::binding::{Binding, Body, bindings};
use super::constants::{Constants, number_of};
use super::contraction::plain_product;
use super::function::TensorFunction;
use super::operations::operations;
use crate::launch::{Buffer, Effort, Grid, Launch};
use crate::oracle::{Oracle, ProductOracle};
use ukembed_iree::configure::Dispatch;
use ukembed_iree::spelling::{STORE_OP, WORKLOAD_OP};
use ukembed_model::ir::{Definitions, Op};

/// What dynamic sizes should be near, the best first. Each is a little over a multiple of a tile.
const SIZE_WISHES: [i64; 4] = [259, 67, 19, 3];
/// A smaller wish is tried while a buffer of dynamic size has more elements than this.
const MOST_ELEMENTS: u64 = 1 << 24;

/// `dispatch` is at `executable-sources`. With no `size` for those that are dynamic, one is chosen.
pub fn launch_and_oracle(dispatch: &Dispatch<'_, '_>, size: Option<i64>) -> (Launch, Oracle) {
    let wishes = if size.is_some() { size.as_slice() } else { &SIZE_WISHES };
    plan(dispatch.function, wishes).unwrap_or_else(|why| (Launch::default(), Oracle::Unknown(why)))
}

/// The error says why it cannot be run.
fn plan(function: &Op<'_>, wishes: &[i64]) -> Result<(Launch, Oracle), String> {
    let bindings = bindings(function)?;
    let body = Body { function, bindings, definitions: Definitions::of(function) };
    if let Some(encoded) = body.bindings.iter().find(|it| it.tensor.body().split().count() > 1) {
        return Err(format!("its {} has an encoding", encoded.tensor));
    }
    let open = Constants::of(&body)?;
    let mut constants = Vec::new();
    let mut buffers: Vec<Buffer> = Vec::new();
    for &wish in wishes {
        constants =
            open.choose(wish).ok_or("no sizes and scalars below 2^32 meet its assumptions")?;
        let buffer = |binding| buffer(binding, &body, &constants);
        let sized: Option<_> = body.bindings.iter().map(buffer).collect();
        buffers = sized.ok_or("it computes the size of a buffer")?;
        let is_too_large = |(binding, buffer): (&Binding<'_, '_>, &Buffer)| {
            binding.shape.dims.contains(&None) && buffer.elements() > MOST_ELEMENTS
        };
        if !body.bindings.iter().zip(&buffers).any(is_too_large) {
            break;
        }
    }
    let oracle = match plain_product(&body, &buffers) {
        Some((product, bindings)) => {
            buffers[bindings[product.accumulator()]].is_written_whole = true;
            Oracle::Product(ProductOracle::new(product, bindings))
        }
        None => Oracle::Function(TensorFunction::of(&body, &buffers, &constants)?),
    };
    let mut scalars = open.scalars();
    scalars.retain(|scalar| matches!(&oracle, Oracle::Function(it) if it.computes_with(scalar)));
    let workload = workload(&body, &constants);
    let grid = Grid::Formula { workload, operations: operations(function, &buffers) };
    let operands = buffers.iter().map(Buffer::shape).collect();
    Ok((Launch { operands, buffers, constants, scalars, grid, effort: Effort::Full }, oracle))
}

fn buffer<'a>(binding: &Binding<'_, 'a>, body: &Body<'_, 'a>, constants: &[u32]) -> Option<Buffer> {
    let mut dynamic = binding.op.segments().last()?.iter();
    let mut sizes = Vec::new();
    for dim in &binding.shape.dims {
        let size = dim.or_else(|| number_of(dynamic.next()?, body, constants))?;
        sizes.push(size.try_into().ok()?);
    }
    let fills_it = |store: &Op<'a>| {
        let stored = body.definitions.get(&store.operands[0]);
        let is_computed = stored.is_some_and(|op| op.name.starts_with("linalg."));
        store.operands.get(1) == binding.op.results.first()
            && store.operand_types().first() == Some(&binding.tensor)
            && (binding.access == "writeonly" || is_computed && !binding.tensor.0.contains('?'))
    };
    Some(Buffer {
        sizes,
        element: binding.shape.element.clone(),
        is_written: binding.is_written(),
        is_written_whole: body.function.children().filter(|op| op.name == STORE_OP).any(fills_it),
    })
}

/// A value that the function does not use cannot matter, and is 1.
fn workload(body: &Body<'_, '_>, constants: &[u32]) -> Vec<i64> {
    let mut workload = Vec::new();
    for op in body.function.children().filter(|op| op.name == WORKLOAD_OP) {
        let ordinal = op.int("ordinal").unwrap_or_default().unsigned_abs() as usize;
        workload.resize(workload.len().max(ordinal + 1), 1);
        workload[ordinal] = number_of(&op.results[0], body, constants).unwrap_or(1);
    }
    workload
}
