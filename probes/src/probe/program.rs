//! A probe as a HAL executable, in the state that IREE's own pass leaves one: the op annotated,
//! and the kernel beside it.

use super::shape::{Probe, ProbeOp};
use crate::mlir::{Tensor, ops, size_name};
use ukembed_host::join;
use ukembed_iree::spelling::{CONTRACT_OP, DISPATCH};
use ukembed_iree::{Compilable, Configuration, Facts};
use ukembed_model::ir::quote;
use ukembed_model::{Part, Pattern};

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
        bindings = join(bindings),
        arguments = join(sizes),
    )
}

/// One that does nothing, which any working compiler takes.
pub fn empty(facts: &Facts) -> Compilable {
    let program = executable(facts, &[], &[binding(true)], "", "");
    Compilable { program, configuration: Configuration::Annotated }
}

pub(crate) fn binding(is_written: bool) -> String {
    format!("#hal.pipeline.binding<storage_buffer{}>", if is_written { "" } else { ", ReadOnly" })
}

impl Probe {
    /// `kernel` is the function's text.
    pub fn program(&self, pattern: &Pattern, kernel: &str, facts: &Facts) -> String {
        self.program_with(&attributes(pattern), kernel, facts)
    }

    /// The same op with static sizes, and with nothing that a pattern would leave on it.
    pub fn ordinary_program(&self, facts: &Facts) -> String {
        Self { dynamic: Vec::new(), ..self.clone() }.program_with("", "", facts)
    }

    fn program_with(&self, attributes: &str, kernel: &str, facts: &Facts) -> String {
        let operands = self.operands();
        let accumulator = self.accumulator();
        let mut body = String::from("%c0 = arith.constant 0 : index\n");
        for (ordinal, extent) in self.dynamic.iter().enumerate() {
            body += &self.read_size(ordinal, *extent);
        }
        for (index, input) in operands[..accumulator].iter().enumerate() {
            body += &read_only(index, input);
        }
        let consumer = self.consumer();
        let result = &operands[accumulator];
        let output = consumer.as_ref().map_or_else(|| result.clone(), |it| it.output(result));
        let access = if self.start.is_some() { "writeonly" } else { "readwrite" };
        body += &bind(accumulator, &output, access);
        body += &match self.start {
            Some(start) => ops::fill(accumulator, result, start),
            None => load(accumulator, result, access),
        };
        let mut bindings = vec![binding(false); accumulator];
        bindings.push(binding(true));
        if let Some(bias) = consumer.as_ref().and_then(|consumer| consumer.bias(result)) {
            body += &read_only(accumulator + 1, &bias);
            bindings.push(binding(false));
        }
        body += &match &self.op {
            ProbeOp::Plain(maps) => ops::contraction(CONTRACT_OP, maps, &operands, attributes),
            ProbeOp::DataTiled(layout) => ops::data_tiled(layout, &self.types(), attributes),
        };
        let mut stored = "%result";
        if let Some(consumer) = &consumer {
            body += &consumer.ops(result, &format!("%operand{}", accumulator + 1));
            stored = "%output";
        }
        body += &format!(
            "{DISPATCH}.tensor.store {stored}, %buffer{accumulator}, {} : {output} -> {}",
            whole_slice(&output),
            buffer_type(&output, access),
        );
        let sizes: Vec<_> = self.dynamic.iter().map(size_name).collect();
        executable(facts, &sizes, &bindings, &body, kernel)
    }

    /// A dynamic size, with what the pattern requires of it stated as an assumption.
    fn read_size(&self, ordinal: usize, index: usize) -> String {
        let extent = &self.space.extents[index];
        let min = extent.smallest().unwrap_or(1);
        let multiple = extent.multiple;
        let limit = extent.max.unwrap_or(i64::MAX).min(i32::MAX.into());
        format!(
            "%word{index} = hal.interface.constant.load layout(#layout) ordinal({ordinal}) : i32
%index{index} = arith.index_castui %word{index} : i32 to index
%known{index} = util.assume.int %index{index}<umin = {min}, umax = {max}, udiv = {multiple}> : index
%size{index} = {DISPATCH}.workload.ordinal %known{index}, {ordinal} : index\n",
            max = limit - limit % multiple,
        )
    }
}

fn read_only(index: usize, tensor: &Tensor) -> String {
    bind(index, tensor, "readonly") + &load(index, tensor, "readonly")
}

fn bind(index: usize, tensor: &Tensor, access: &str) -> String {
    let flags = if access == "readonly" { " flags(ReadOnly)" } else { "" };
    format!(
        "%buffer{index} = hal.interface.binding.subspan layout(#layout) binding({index}) alignment(64) offset(%c0){flags} : {}\n",
        buffer_type(tensor, access)
    )
}

fn load(index: usize, tensor: &Tensor, access: &str) -> String {
    format!(
        "%operand{index} = {DISPATCH}.tensor.load %buffer{index}, {} : {} -> {tensor}\n",
        whole_slice(tensor),
        buffer_type(tensor, access)
    )
}

fn buffer_type(tensor: &Tensor, access: &str) -> String {
    match tensor.dynamic_sizes().as_str() {
        "" => format!("!{DISPATCH}.tensor<{access}:{tensor}>"),
        sizes => format!("!{DISPATCH}.tensor<{access}:{tensor}>{{{sizes}}}"),
    }
}

fn whole_slice(tensor: &Tensor) -> String {
    let rank = tensor.sizes.len();
    let (zeros, ones) = (join(vec![0; rank]), join(vec![1; rank]));
    format!("offsets = [{zeros}], sizes = [{}], strides = [{ones}]", join(&tensor.sizes))
}

/// What the pattern leaves on the op. IREE takes the file's name off again once it has the kernel.
fn attributes(pattern: &Pattern) -> String {
    let kept = pattern.final_annotations().into_iter().filter(|set| set.part != Some(Part::File));
    join(kept.filter_map(|set| Some(format!("{} = {}", quote(&set.key), set.text.as_ref()?))))
}
