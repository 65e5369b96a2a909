//! What follows the matmul in a fused probe, in the form that IREE's dispatch creation gives it.
//!
//! An f16 or bf16 accumulator has no truncation. A data-tiled probe applies its consumer to the tiles and then
//! unpacks them, as IREE does. Where the layout is not known, it only truncates, and stores the tiles.

use super::kind::ProbeKind;
use super::shape::{Probe, ProbeOp};
use super::swizzle::Swizzle;
use crate::mlir::Tensor;
use crate::mlir::ops::{self, Input};
use ukembed_host::join;
use ukembed_model::{Element, Shaped};

/// The accumulators that get a consumer.
const ACCUMULATORS: [&str; 7] = ["f16", "bf16", "f32", "f64", "i16", "i32", "i64"];

/// One elementwise op on the matmul's result. It adds a bias or, with none, truncates.
pub struct Consumer {
    /// The type that it stores.
    pub element: Element,
    /// The dimensions of the accumulator that the bias has.
    pub bias_dimensions: Option<Vec<usize>>,
    /// A data-tiled result is stored as a plain matrix. These dimensions of the accumulator make up
    /// its rows, and these its columns, the outermost first.
    pub unpacking: Option<[Vec<usize>; 2]>,
}

impl Probe {
    /// `None` for a probe that is not fused, and for one whose types or layout have no such consumer.
    pub fn consumer(&self) -> Option<Consumer> {
        if !self.kind.is_fused() {
            return None;
        }
        let shapes = self.shapes();
        let input = shapes.first()?;
        let result = shapes.last()?;
        if !ACCUMULATORS.contains(&result.element.name()) {
            return None;
        }
        let unpacking = self.unpacking();
        if self.kind == ProbeKind::FusedTrunc {
            let element = narrower(&result.element, &input.element)?;
            return Some(Consumer { element, bias_dimensions: None, unpacking });
        }
        // A bias has one element for each column, and IREE gives it the layout of the columns.
        let is_column = |dimension: &usize| match &unpacking {
            Some([_, columns]) => columns.contains(dimension),
            None => dimension + 1 == result.rank(),
        };
        let bias_dimensions = Some((0..result.rank()).filter(is_column).collect());
        let knows_columns = unpacking.is_some() || matches!(self.op, ProbeOp::Plain(_));
        let element = result.element.clone();
        knows_columns.then_some(Consumer { element, bias_dimensions, unpacking })
    }

    fn unpacking(&self) -> Option<[Vec<usize>; 2]> {
        let ProbeOp::DataTiled(layout) = &self.op else { return None };
        let dimensions = self.dimensions();
        Swizzle::of(layout, &dimensions).ok()?.rows_and_columns(dimensions.last()?)
    }

    /// What its program binds, with the sizes that it is run with. A consumer's output is in the
    /// accumulator's place, and its bias is after that.
    pub fn buffers(&self) -> Vec<Shaped> {
        let mut buffers = self.operands();
        if let Some(consumer) = self.consumer()
            && let Some(result) = buffers.pop()
        {
            buffers.push(consumer.output(&result));
            buffers.extend(consumer.bias(&result));
        }
        buffers.iter().map(Tensor::shape).collect()
    }
}

/// What a model would keep such a sum in. IREE does not fuse a consumer that widens.
fn narrower(accumulator: &Element, input: &Element) -> Option<Element> {
    Some(Element::new(match (accumulator.name(), input.name()) {
        ("f64", _) => "f32",
        ("f32", "bf16") => "bf16",
        ("f32", _) => "f16",
        ("i64", _) => "i32",
        ("i32" | "i16", _) => "i8",
        _ => return None,
    }))
}

/// In each, `result` is the matmul's.
impl Consumer {
    pub(super) fn bias(&self, result: &Tensor) -> Option<Tensor> {
        Some(result.select(self.bias_dimensions.as_ref()?))
    }

    pub(super) fn output(&self, result: &Tensor) -> Tensor {
        let consumed = result.with_element(&self.element);
        match &self.unpacking {
            Some([rows, columns]) => consumed.collapse(&[rows, columns]),
            None => consumed,
        }
    }

    /// They take `%result` and the value `bias`, and define `%output`.
    pub(super) fn ops(&self, result: &Tensor, bias: &str) -> String {
        let element = &self.element;
        let mut inputs = Vec::new();
        let (mut body, mut value) = ops::convert("%in0", &result.element, element);
        if let Some(dimensions) = &self.bias_dimensions {
            inputs.push(Input { value: bias, dimensions });
            body += &format!("%sum = {}\n", ops::arithmetic("add", &value, "%in1", element));
            value = "%sum".into();
        }
        body += &format!("linalg.yield {value} : {element}");
        let consume = |name| ops::elementwise(name, ("%result", result), &inputs, element, &body);
        match &self.unpacking {
            None => consume("%output"),
            Some([rows, columns]) => {
                consume("%consumed") + &unpack(&result.with_element(element), rows, columns)
            }
        }
    }
}

/// From `%consumed` to `%output`, as IREE materialises an `unset_encoding`. The first of `rows` and
/// of `columns` counts tiles.
fn unpack(consumed: &Tensor, rows: &[usize], columns: &[usize]) -> String {
    let groups = [&rows[..1], &columns[..1], &rows[1..], &columns[1..]];
    let order = groups.concat();
    let sorted = consumed.select(&order);
    let tiles = consumed.collapse(&groups);
    let output = consumed.collapse(&[rows, columns]);
    let first_column = 2 + groups[2].len();
    format!(
        "%sorted_room = {}
%sorted = linalg.transpose ins(%consumed : {consumed}) outs(%sorted_room : {sorted}) permutation = [{}]
%tiles = tensor.collapse_shape %sorted [[0], [1], [{}], [{}]] : {sorted} into {tiles}
%output_room = {}
%output = linalg.unpack %tiles outer_dims_perm = [0, 1] inner_dims_pos = [0, 1] inner_tiles = [{}]
    into %output_room : {tiles} -> {output}\n",
        sorted.empty(),
        join(&order),
        join(2..first_column),
        join(first_column..order.len()),
        output.empty(),
        join(&tiles.sizes[2..]),
    )
}
