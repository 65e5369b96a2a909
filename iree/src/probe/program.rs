//! A probe as a HAL executable, in the state that IREE's own pass leaves one: the op annotated,
//! and the kernel beside it.

use super::ops::{data_tiled_op, list, plain_op};
use super::shape::{Matmul, Probe};
use crate::facts::Facts;
use crate::spelling::DISPATCH;
use ukembed_model::ir::quote;
use ukembed_model::{Part, Pattern, Shaped};

/// The name of a probe's function, also in its machine code.
pub const ENTRY_POINT: &str = "probe";

/// An executable of one function, which takes `sizes` at run time and then these bindings.
fn executable(
    facts: &Facts,
    sizes: &[String],
    bindings: &[String],
    body: &str,
    kernel: &str,
) -> String {
    let provider = "{iree_codegen.ukernel_provider = #rocm.tensor_ukernel_provider, ";
    let target = facts.target.replacen('{', provider, 1);
    let parameters: String = sizes.iter().map(|size| format!(", {size}: index")).collect();
    let body: String = body.lines().map(|line| format!("        {line}\n")).collect();
    format!(
        "#layout = #hal.pipeline.layout<constants = {constants}, bindings = [{bindings}]>
hal.executable public @probe {{
  hal.executable.variant public @rocm target({target}) {{
    hal.executable.export public @{ENTRY_POINT} ordinal(0) layout(#layout) count(%device: !hal.device{parameters}) -> (index, index, index) {{
      %x, %y, %z = {DISPATCH}.workgroup_count_from_slice({arguments})
      hal.return %x, %y, %z : index, index, index
    }}
    builtin.module {{
      func.func @{ENTRY_POINT}() {{
{body}        return
      }}
      {kernel}
    }}
  }}
}}
",
        constants = sizes.len(),
        bindings = list(bindings),
        arguments = list(sizes),
    )
}

/// One that does nothing, which any working compiler takes.
pub(crate) fn empty(facts: &Facts) -> String {
    executable(facts, &[], &[binding(true)], "", "")
}

fn binding(is_written: bool) -> String {
    format!("#hal.pipeline.binding<storage_buffer{}>", if is_written { "" } else { ", ReadOnly" })
}

fn size_name(extent: &usize) -> String {
    format!("%size{extent}")
}

impl Probe {
    /// `kernel` is the function's text.
    pub fn program(&self, pattern: &Pattern, kernel: &str, facts: &Facts) -> String {
        let (types, accumulator) = (self.types(), self.accumulator());
        let mut body = String::from("%c0 = arith.constant 0 : index\n");
        for (ordinal, extent) in self.dynamic.iter().enumerate() {
            body += &self.read_size(ordinal, *extent);
        }
        for (operand, shape) in types.iter().enumerate() {
            body += &self.read_operand(operand, shape);
        }
        body += &match &self.op {
            Matmul::Plain(maps) => plain_op(maps, &types, &attributes(pattern)),
            Matmul::DataTiled(layout) => data_tiled_op(layout, &types, &attributes(pattern)),
        };
        let result = &types[accumulator];
        body += &format!(
            "\n{DISPATCH}.tensor.store %result, %buffer{accumulator}, {} : {result} -> {}",
            self.whole_slice(accumulator),
            self.buffer_type(accumulator, result),
        );
        let sizes: Vec<_> = self.dynamic.iter().map(size_name).collect();
        let bindings: Vec<_> =
            (0..types.len()).map(|operand| binding(operand == accumulator)).collect();
        executable(facts, &sizes, &bindings, &body, kernel)
    }

    /// A dynamic size, with what the pattern requires of it stated as an assumption.
    fn read_size(&self, ordinal: usize, index: usize) -> String {
        let extent = &self.space.extents[index];
        let (min, multiple) = (extent.smallest().unwrap_or(1), extent.multiple);
        let limit = extent.max.unwrap_or(i64::MAX).min(i32::MAX.into());
        format!(
            "%word{index} = hal.interface.constant.load layout(#layout) ordinal({ordinal}) : i32
%index{index} = arith.index_castui %word{index} : i32 to index
%known{index} = util.assume.int %index{index}<umin = {min}, umax = {max}, udiv = {multiple}> : index
%size{index} = {DISPATCH}.workload.ordinal %known{index}, {ordinal} : index\n",
            max = limit - limit % multiple,
        )
    }

    fn read_operand(&self, operand: usize, shape: &Shaped) -> String {
        let (buffer, is_accumulator) =
            (self.buffer_type(operand, shape), operand == self.accumulator());
        let flags = if is_accumulator { "" } else { " flags(ReadOnly)" };
        let bind = format!(
            "%buffer{operand} = hal.interface.binding.subspan layout(#layout) binding({operand}) alignment(64) offset(%c0){flags} : {buffer}\n"
        );
        match self.start {
            Some(start) if is_accumulator => bind + &self.fill(operand, shape, start),
            _ => format!(
                "{bind}%operand{operand} = {DISPATCH}.tensor.load %buffer{operand}, {} : {buffer} -> {shape}\n",
                self.whole_slice(operand)
            ),
        }
    }

    fn fill(&self, operand: usize, shape: &Shaped, start: f64) -> String {
        let element = &shape.element;
        let start = if element.is_float() { format!("{start:.17e}") } else { start.to_string() };
        format!(
            "%start = arith.constant {start} : {element}
%empty = tensor.empty({}) : {shape}
%operand{operand} = linalg.fill ins(%start : {element}) outs(%empty : {shape}) -> {shape}\n",
            self.dynamic_sizes(operand)
        )
    }

    fn dynamic_sizes(&self, operand: usize) -> String {
        let extents = self.space.operands[&operand].iter();
        list(extents.filter(|extent| self.dynamic.contains(extent)).map(size_name))
    }

    fn buffer_type(&self, operand: usize, shape: &Shaped) -> String {
        let access = match (operand == self.accumulator(), self.start) {
            (false, _) => "readonly",
            (true, None) => "readwrite",
            (true, Some(_)) => "writeonly",
        };
        match self.dynamic_sizes(operand).as_str() {
            "" => format!("!{DISPATCH}.tensor<{access}:{shape}>"),
            sizes => format!("!{DISPATCH}.tensor<{access}:{shape}>{{{sizes}}}"),
        }
    }

    fn whole_slice(&self, operand: usize) -> String {
        let extents = &self.space.operands[&operand];
        let size = |extent: &usize| match self.dynamic.contains(extent) {
            true => size_name(extent),
            false => self.sizes[*extent].to_string(),
        };
        let (zeros, ones) = (list(vec![0; extents.len()]), list(vec![1; extents.len()]));
        format!(
            "offsets = [{zeros}], sizes = [{}], strides = [{ones}]",
            list(extents.iter().map(size))
        )
    }
}

/// What the pattern leaves on the op. IREE takes the file's name off again once it has the kernel.
fn attributes(pattern: &Pattern) -> String {
    let kept = pattern.final_annotations().into_iter().filter(|set| set.part != Some(Part::File));
    list(kept.filter_map(|set| Some(format!("{} = {}", quote(&set.key), set.text.as_ref()?))))
}
