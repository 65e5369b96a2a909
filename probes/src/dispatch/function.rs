//! A dispatch as a plain function on tensors, which any back end can compile.

use super::arithmetic::Arithmetic;
use super::binding::Body;
use super::formula::formula;
use crate::formula::Formula;
use crate::launch::{Buffer, Launch, Scalar};
use ukembed_host::join;
use ukembed_iree::spelling::{
    ASSUME_OP, CONSTANT_LOAD_OP, LOAD_OP, STORE_OP, SUBSPAN_OP, WORKLOAD_OP,
};
use ukembed_model::ir::{Op, Value};

pub const FUNCTION: &str = "reference";

/// Fuses each op into the one that cuts its function's slice, so that it computes no more than that
/// needs. The cut has folded away if the slice is a whole buffer.
const ONLY_THE_SLICES: &str = r#"
transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
  %cuts = transform.structured.match ops{["scf.execute_region"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.foreach %cuts : !transform.any_op {
  ^bb0(%cut: !transform.any_op):
    %function = transform.get_parent_op %cut : (!transform.any_op) -> !transform.any_op
    transform.sequence %function : !transform.any_op failures(suppress) {
    ^bb0(%within: !transform.any_op):
      %ops = transform.structured.match interface{TilingInterface} in %within : (!transform.any_op) -> !transform.any_op
      %fused:2 = transform.structured.fuse_into_containing_op %ops into %cut
        : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
  }
  transform.yield
}
"#;

/// A box within a buffer that is written.
#[derive(Debug, PartialEq, Eq)]
pub struct Slice {
    pub buffer: usize,
    pub starts: Vec<u64>,
    pub sizes: Vec<u64>,
}

#[derive(Debug)]
pub struct TensorFunction {
    pub arithmetic: Arithmetic,
    /// `None` if it has an op that is more than loops over a body, such as an attention.
    pub formula: Option<Formula>,
    /// It takes `%buffer0`, `%word0` and so on, and defines `%after0` and so on.
    pub body: String,
}

impl TensorFunction {
    /// The error says why it cannot be one.
    pub(super) fn of(
        source: &Body<'_, '_>,
        buffers: &[Buffer],
        constants: &[u32],
    ) -> Result<Self, String> {
        let Body { function, bindings, .. } = source;
        let arithmetic = Arithmetic::of(function)?;
        let contents = bindings.iter().map(|binding| binding.op.results[0].to_string()).collect();
        let mut writer = Writer { source, buffers, contents };
        let mut body = String::new();
        for op in function.children().filter(|op| op.name != "func.return") {
            let rewritten = writer.rewrite(op);
            body += &rewritten.ok_or_else(|| format!("ukembed cannot follow its {}", op.name))?;
            body.push('\n');
        }
        for (position, (binding, buffer)) in bindings.iter().zip(buffers).enumerate() {
            let last = &writer.contents[position];
            let sized = tensor(&buffer.sizes, buffer);
            body +=
                &format!("%after{position} = tensor.cast {last} : {} to {sized}\n", binding.tensor);
        }
        Ok(Self { arithmetic, formula: formula(source, buffers, constants), body })
    }

    /// Whether a scalar is data, and cannot say where an element is.
    pub(super) fn computes_with(&self, scalar: &Scalar) -> bool {
        match &self.formula {
            Some(formula) => formula.reads_argument(scalar.word),
            None => {
                scalar.element.is_float()
                    || scalar.element.name() != "index" && !self.arithmetic.gathers
            }
        }
    }

    /// Like `returning`, with the whole of each buffer that is written.
    pub fn returning_all(&self, launch: &Launch) -> String {
        let mut slices = Vec::new();
        for (buffer, it) in launch.buffers.iter().enumerate().filter(|(_, it)| it.is_written) {
            slices.push(Slice { buffer, starts: vec![0; it.sizes.len()], sizes: it.sizes.clone() });
        }
        self.returning(launch, &slices)
    }

    /// The functions of `returning`, with a transform that makes them compute no
    /// more than the slices.
    pub fn computing_only(&self, launch: &Launch, slices: &[Slice]) -> String {
        let functions = self.returning(launch, slices);
        format!(
            "module attributes {{transform.with_named_sequence}} {{\n{functions}{ONLY_THE_SLICES}}}"
        )
    }

    /// Functions, of which [`FUNCTION`] takes each buffer as bytes and returns the slices.
    fn returning(&self, launch: &Launch, slices: &[Slice]) -> String {
        let buffers = &launch.buffers;
        let names = join((0..buffers.len()).map(|position| format!("%bytes{position}")));
        let inputs = join(buffers.iter().map(as_bytes));
        let mut functions = String::new();
        let mut calls = String::new();
        let mut types = Vec::new();
        for (position, slice) in slices.iter().enumerate() {
            let part = tensor(&slice.sizes, &buffers[slice.buffer]);
            functions += &self.of_slice(&format!("slice{position}"), launch, slice);
            calls += &format!(
                "%slice{position} = call @slice{position}({names}) : ({inputs}) -> {part}\n"
            );
            types.push(part);
        }
        format!(
            "{functions}func.func @{FUNCTION}({parameters}) -> ({types}) {{
{calls}return {results} : {types}
}}\n",
            parameters = parameters(buffers),
            types = join(types),
            results = join((0..slices.len()).map(|position| format!("%slice{position}"))),
        )
    }

    /// It cuts the slice in one op, into which the ops that compute it can be fused. MLIR fuses an op
    /// for the uses that it has at the time, so a second slice there would be cut from a whole result.
    fn of_slice(&self, name: &str, launch: &Launch, slice: &Slice) -> String {
        let buffers = &launch.buffers;
        let mut given = String::new();
        for (position, word) in launch.constants.iter().enumerate() {
            given += &format!("%word{position} = arith.constant {word} : i32\n");
        }
        for (position, buffer) in buffers.iter().enumerate() {
            let cast = format!("{} -> {}", as_bytes(buffer), tensor(&buffer.sizes, buffer));
            given +=
                &format!("%buffer{position} = flow.tensor.bitcast %bytes{position} : {cast}\n");
        }
        let Slice { buffer, starts, sizes } = slice;
        let source = &buffers[*buffer];
        format!(
            "func.func private @{name}({parameters}) -> {part} {{
{given}{body}%slice = scf.execute_region -> {part} no_inline {{
%cut = tensor.extract_slice %after{buffer}{starts:?} {sizes:?} {ones:?} : {whole} to {part}
scf.yield %cut : {part}
}}
return %slice : {part}
}}\n",
            parameters = parameters(buffers),
            body = self.body,
            whole = tensor(&source.sizes, source),
            part = tensor(sizes, source),
            ones = vec![1; sizes.len()],
        )
    }
}

fn parameters(buffers: &[Buffer]) -> String {
    let declare = |(position, buffer)| format!("%bytes{position}: {}", as_bytes(buffer));
    join(buffers.iter().enumerate().map(declare))
}

fn as_bytes(buffer: &Buffer) -> String {
    format!("tensor<{}xi8>", buffer.bytes())
}

fn tensor(sizes: &[u64], buffer: &Buffer) -> String {
    let sizes: String = sizes.iter().map(|size| format!("{size}x")).collect();
    format!("tensor<{sizes}{}>", buffer.element)
}

struct Writer<'w, 'o, 'a> {
    source: &'w Body<'o, 'a>,
    buffers: &'w [Buffer],
    /// For each buffer, the value that it holds by now.
    contents: Vec<String>,
}

impl<'a> Writer<'_, '_, 'a> {
    fn rewrite(&mut self, op: &Op<'a>) -> Option<String> {
        let result = op.results.first().map(|result| result.name).unwrap_or_default();
        Some(match op.name {
            CONSTANT_LOAD_OP => format!(
                "{result} = builtin.unrealized_conversion_cast %word{} : i32 to i32",
                op.int("ordinal")?
            ),
            // A cast between equal types folds away, and leaves the constants to be folded.
            ASSUME_OP | WORKLOAD_OP => format!(
                "{result}:{} = \"builtin.unrealized_conversion_cast\"({}) : {}",
                op.results.len(),
                join(&op.operands),
                op.signature
            ),
            SUBSPAN_OP => {
                let position = self.source.position_of(op.results[0])?;
                let buffer = &self.buffers[position];
                let dynamic = self.source.bindings[position].tensor;
                let sized = tensor(&buffer.sizes, buffer);
                format!("{result} = tensor.cast %buffer{position} : {sized} to {dynamic}")
            }
            LOAD_OP => self.load(op)?,
            STORE_OP => self.store(op)?,
            _ if op.walk().iter().any(|inner| [LOAD_OP, STORE_OP].contains(&inner.name)) => {
                return None;
            }
            _ => op.source.into(),
        })
    }

    fn load(&self, op: &Op<'a>) -> Option<String> {
        let position = self.source.position_of(*op.operands.first()?)?;
        let source = (self.contents[position].clone(), self.source.bindings[position].tensor.0);
        let slice = slice_op("tensor.extract_slice", &[source], op)?;
        Some(format!("{} = {slice} -> {}", op.results.first()?.name, op.result_types().first()?))
    }

    fn store(&mut self, op: &Op<'a>) -> Option<String> {
        let value = op.operands.first()?;
        let position = self.source.position_of(*op.operands.get(1)?)?;
        let whole = self.source.bindings[position].tensor.0;
        let operands = [
            (value.to_string(), op.operand_types().first()?.0),
            (self.contents[position].clone(), whole),
        ];
        let slice = slice_op("tensor.insert_slice", &operands, op)?;
        self.contents[position] =
            format!("{}_stored", self.contents[position].replace('%', "%after"));
        Some(format!("{} = {slice} -> {whole}", self.contents[position]))
    }
}

/// An op on these tensors with the offsets, sizes and strides of `access`, up to its result's type.
fn slice_op(op_name: &str, tensors: &[(String, &str)], access: &Op<'_>) -> Option<String> {
    let segments = access.segments();
    let dynamic = segments.last_chunk::<3>()?;
    let indices = dynamic.concat();
    let values = tensors.iter().map(|(value, _)| value.clone());
    let mut properties = Vec::new();
    for key in ["static_offsets", "static_sizes", "static_strides"] {
        properties.push(format!("{key} = {}", access.get(key)?));
    }
    Some(format!(
        "\"{op_name}\"({}) <{{operandSegmentSizes = array<i32: {}>, {}}}> : ({})",
        join(values.chain(indices.iter().map(Value::to_string))),
        join(tensors.iter().map(|_| 1).chain(dynamic.iter().map(|group| group.len()))),
        join(properties),
        join(tensors.iter().map(|(_, tensor)| *tensor).chain(indices.iter().map(|_| "index"))),
    ))
}
