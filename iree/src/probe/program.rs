//! A probe as a HAL executable, in the state that IREE's own pass leaves one: the op annotated,
//! and the kernel beside it.

use super::{Matmul, Probe};
use crate::Facts;
use crate::ir::{Shaped, quote};
use crate::model::{FILE_KEY, Pattern};

const EXT: &str = "iree_tensor_ext.dispatch";

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Probe {
    /// `kernel` is the function's text.
    pub fn program(&self, pattern: &Pattern, kernel: &str, facts: &Facts) -> String {
        let types = self.types();
        let last = types.len() - 1;
        let binding = |i| {
            format!(
                "#hal.pipeline.binding<storage_buffer{}>",
                if i == last { "" } else { ", ReadOnly" }
            )
        };
        let layout = format!(
            "#hal.pipeline.layout<constants = {}, bindings = [{}]>",
            self.dynamic.len(),
            list((0..=last).map(binding))
        );
        let target = facts.target.replacen(
            '{',
            "{iree_codegen.ukernel_provider = #rocm.tensor_ukernel_provider, ",
            1,
        );
        let workload = || self.dynamic.iter().map(|extent| format!("%size{extent}"));
        let body = [
            self.read_sizes(),
            (0..=last).map(|i| self.operand(i, &types[i], i == last)).collect(),
            self.matmul(pattern, &types),
        ];
        format!(
            "#layout = {layout}
hal.executable public @probe {{
  hal.executable.variant public @rocm target({target}) {{
    hal.executable.export public @probe ordinal(0) layout(#layout) count(%device: !hal.device{parameters}) -> (index, index, index) {{
      %x, %y, %z = {EXT}.workgroup_count_from_slice({arguments})
      hal.return %x, %y, %z : index, index, index
    }}
    builtin.module {{
      func.func @probe() {{
        %c0 = arith.constant 0 : index
{body}        {EXT}.tensor.store %result, %buffer{last}, {slice} : {result} -> {buffer}
        return
      }}
      {kernel}
    }}
  }}
}}
",
            parameters = workload().map(|size| format!(", {size}: index")).collect::<String>(),
            arguments = list(workload()),
            body = body.concat().lines().map(|line| format!("        {line}\n")).collect::<String>(),
            slice = self.whole(last),
            result = types[last],
            buffer = self.buffer(last, &types[last], true),
        )
    }

    /// Each dynamic size, with what the pattern requires of it stated as an assumption.
    fn read_sizes(&self) -> String {
        let size = |(ordinal, i): (usize, &usize)| {
            let extent = &self.space.extents[*i];
            let (min, max) = (
                extent.smallest().unwrap_or(1),
                extent.max.unwrap_or(i32::MAX.into()).min(i32::MAX.into()),
            );
            format!(
                "%word{i} = hal.interface.constant.load layout(#layout) ordinal({ordinal}) : i32
%index{i} = arith.index_castui %word{i} : i32 to index
%known{i} = util.assume.int %index{i}<umin = {min}, umax = {}, udiv = {}> : index
%size{i} = {EXT}.workload.ordinal %known{i}, {ordinal} : index\n",
                max - max % extent.multiple,
                extent.multiple
            )
        };
        self.dynamic.iter().enumerate().map(size).collect()
    }

    fn dynamic_sizes(&self, operand: usize) -> String {
        list(
            self.space.operands[&operand]
                .iter()
                .filter(|i| self.dynamic.contains(i))
                .map(|i| format!("%size{i}")),
        )
    }

    fn buffer(&self, operand: usize, shape: &Shaped, is_accumulator: bool) -> String {
        let access = match (is_accumulator, self.start) {
            (false, _) => "readonly",
            (true, None) => "readwrite",
            (true, Some(_)) => "writeonly",
        };
        let sizes = Some(self.dynamic_sizes(operand)).filter(|sizes| !sizes.is_empty());
        format!(
            "!{EXT}.tensor<{access}:{shape}>{}",
            sizes.map_or(String::new(), |sizes| format!("{{{sizes}}}"))
        )
    }

    fn whole(&self, operand: usize) -> String {
        let dims = &self.space.operands[&operand];
        let size = |i: &usize| {
            if self.dynamic.contains(i) { format!("%size{i}") } else { self.sizes[*i].to_string() }
        };
        let all = |number| list(dims.iter().map(|_| number));
        format!(
            "offsets = [{}], sizes = [{}], strides = [{}]",
            all(0),
            list(dims.iter().map(size)),
            all(1)
        )
    }

    fn operand(&self, i: usize, shape: &Shaped, is_accumulator: bool) -> String {
        let (buffer, element) = (self.buffer(i, shape, is_accumulator), &shape.element);
        let flags = if is_accumulator { "" } else { " flags(ReadOnly)" };
        let bind = format!(
            "%buffer{i} = hal.interface.binding.subspan layout(#layout) binding({i}) alignment(64) offset(%c0){flags} : {buffer}\n"
        );
        let Some(start) = self.start.filter(|_| is_accumulator) else {
            return format!(
                "{bind}%operand{i} = {EXT}.tensor.load %buffer{i}, {} : {buffer} -> {shape}\n",
                self.whole(i)
            );
        };
        let start = if element.contains('f') { format!("{start:.17e}") } else { start.to_string() };
        format!(
            "{bind}%start = arith.constant {start} : {element}
%empty = tensor.empty({}) : {shape}
%operand{i} = linalg.fill ins(%start : {element}) outs(%empty : {shape}) -> {shape}\n",
            self.dynamic_sizes(i)
        )
    }

    fn matmul(&self, pattern: &Pattern, types: &[Shaped]) -> String {
        let kept = pattern
            .annotations
            .iter()
            .filter(|set| set.on_root && set.key != FILE_KEY && !set.value.is_empty());
        let kept = kept.filter(|set| {
            pattern.annotation(&set.key).is_some_and(|last| std::ptr::eq(last, *set))
        });
        let attributes = list(kept.map(|set| format!("{} = {}", quote(&set.key), set.value)));
        let last = types.len() - 1;
        let (inputs, input_types, result) =
            (list((0..last).map(|i| format!("%operand{i}"))), list(&types[..last]), &types[last]);
        match &self.op {
            Matmul::Plain(maps) => format!(
                "%result = linalg.contract indexing_maps = [{}] {{{attributes}}}
    ins({inputs} : {input_types}) outs(%operand{last} : {result}) -> {result}",
                list(maps.iter().map(|map| &map.text))
            ),
            Matmul::DataTiled(layout) => {
                // A scaled matmul has its two scales as further inputs, and a loop over blocks.
                let (loops, maps) = match last {
                    2 => ("m, n, k", &["m, k", "n, k", "m, n"][..]),
                    _ => ("m, n, k, b", &["m, k, b", "n, k, b", "m, k", "n, k", "m, n"][..]),
                };
                let kinds = loops
                    .split(", ")
                    .map(|name| if "mn".contains(name) { "parallel" } else { "reduction" });
                format!(
                    "%result = iree_codegen.inner_tiled ins({inputs}) outs(%operand{last}) <
    indexing_maps = [{}], iterator_types = [{}], kind = {layout},
    semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>> {{{attributes}}} : {input_types} into {result}",
                    list(maps.iter().map(|map| format!("affine_map<({loops}) -> ({map})>"))),
                    list(kinds.map(|kind| format!("#linalg.iterator_type<{kind}>"))),
                )
            }
        }
    }
}
