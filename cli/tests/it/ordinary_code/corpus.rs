//! What is run on each family. Most ops share their sizes, so that the CPU has few to compile.

use super::gpu::{self, Function};
use super::ops::{self, Op};
use super::tensor::format_of;
use ukembed_iree::Facts;
use ukembed_model::{Intrinsic, IntrinsicFamily};

pub struct Family {
    pub processor: &'static str,
    /// The size of a subgroup that IREE's intrinsics are for.
    lanes: i64,
    /// Its intrinsic for f16 that gives 16 x 16 results.
    f16_intrinsic: &'static str,
    /// One of its 8-bit floats, if it has any.
    f8: Option<&'static str>,
}

const MFMA: &str = "MFMA_F32_16x16x16_F16";

pub const FAMILIES: [Family; 7] = [
    Family {
        processor: "gfx1250",
        lanes: 32,
        f16_intrinsic: "WMMA_F32_16x16x32_F16",
        f8: Some("f8E4M3FN"),
    },
    Family { processor: "gfx950", lanes: 64, f16_intrinsic: MFMA, f8: Some("f8E4M3FN") },
    Family { processor: "gfx942", lanes: 64, f16_intrinsic: MFMA, f8: Some("f8E4M3FNUZ") },
    Family { processor: "gfx90a", lanes: 64, f16_intrinsic: MFMA, f8: None },
    Family { processor: "gfx908", lanes: 64, f16_intrinsic: MFMA, f8: None },
    Family { processor: "gfx1100", lanes: 32, f16_intrinsic: "WMMAR3_F32_16x16x16_F16", f8: None },
    Family {
        processor: "gfx1201",
        lanes: 32,
        f16_intrinsic: "WMMAR4_F32_16x16x16_F16",
        f8: Some("f8E4M3FN"),
    },
];

const F16: [&str; 3] = ["f16", "f16", "f32"];
/// Intrinsics that compile for a processor, though IREE does not list them for it.
const UNLISTED: [(&str, &str); 4] = [
    ("gfx908", "MFMA_F32_16x16x8_BF16"),
    ("gfx908", "MFMA_F32_32x32x4_BF16"),
    ("gfx90a", "MFMA_F32_16x16x16_BF16"),
    ("gfx90a", "MFMA_F32_32x32x8_BF16"),
];
/// The inputs of scaled matmuls. Each format is on each side.
const SCALED_INPUTS: [[&str; 2]; 3] =
    [["f4E2M1FN", "f4E2M1FN"], ["f8E4M3FN", "f8E5M2"], ["f8E5M2", "f8E4M3FN"]];
const SCALED_SIZES: [i64; 3] = [64, 64, 512];

/// A function, and what it is there to exercise.
pub struct Case {
    pub function: Function,
    /// A part of some instruction that its code must have, or the case has lost its point.
    pub needs: Option<&'static str>,
}

impl Case {
    fn new(name: impl Into<String>, op: Op, attributes: String) -> Self {
        Self { function: Function { name: name.into(), op, attributes }, needs: None }
    }

    fn as_iree_likes(name: impl Into<String>, op: Op) -> Self {
        Self::new(name, op, String::new())
    }

    fn needing(self, instruction: &'static str) -> Self {
        Self { needs: Some(instruction), ..self }
    }
}

/// Cases that are compiled together.
pub struct Group {
    pub processor: &'static str,
    /// Its `#hal.executable.target`.
    pub target: String,
    pub cases: Vec<Case>,
}

impl Family {
    pub fn groups(&self) -> Vec<Group> {
        let (processor, target) = (self.processor, gpu::target(self.processor));
        let mut groups = Vec::new();
        if target.contains("choices = [32, 64]") {
            let only_64 = target.replace("choices = [32, 64]", "choices = [64]");
            groups.push(Group { processor, target: only_64, cases: wave64() });
        }
        groups.push(Group { processor, cases: self.cases(&target), target });
        groups
    }

    fn cases(&self, target: &str) -> Vec<Case> {
        let mut intrinsics = Facts::read(target).unwrap().intrinsics;
        let unlisted = UNLISTED.iter().filter(|(processor, _)| *processor == self.processor);
        intrinsics.extend(unlisted.map(|(_, name)| Intrinsic::named(name)));
        let mut cases = self.unconfigured();
        cases.extend([self.masked(), self.spilling()]);
        let mut scaled = Vec::new();
        for intrinsic in &intrinsics {
            if intrinsic.family != IntrinsicFamily::ScaledMfma {
                cases.push(self.on_intrinsic(intrinsic));
            } else if !scaled.contains(&intrinsic) {
                scaled.push(intrinsic);
                cases.extend(SCALED_INPUTS.map(|types| on_scaled_intrinsic(intrinsic, types)));
            }
        }
        if !scaled.is_empty() {
            let op = ops::scaled_matmul(SCALED_SIZES, SCALED_INPUTS[0]);
            cases.push(Case::as_iree_likes("scaled_matmul", op).needing("v_mfma_scale"));
        }
        // On no other family does IREE load straight into workgroup memory, or transpose out of it.
        if self.processor == "gfx950" {
            cases.push(self.straight_to_workgroup_memory());
            cases.push(transposing(F16).needing("ds_read_b64_tr_b16"));
            cases.push(transposing(["i8", "i8", "i32"]).needing("ds_read_b64_tr_b8"));
        }
        cases
    }

    /// What a user gets who tells IREE nothing.
    fn unconfigured(&self) -> Vec<Case> {
        let mut cases = vec![
            Case::as_iree_likes("sum", ops::row_sums([4, 1024], "f32")),
            Case::as_iree_likes("integer_sum", ops::row_sums([4, 512], "i32")),
            Case::as_iree_likes("ragged_sum", ops::row_sums([5, 333], "f32")),
            Case::as_iree_likes("argmax", ops::argmax([8, 512])),
            Case::as_iree_likes("softmax", ops::softmax([4, 512])).needing("v_exp_f32"),
            Case::as_iree_likes("ragged_softmax", ops::softmax([5, 77])).needing("v_exp_f32"),
            Case::as_iree_likes("ragged_depth", ops::matmul(None, [32, 32, 23], F16)),
        ];
        let types =
            [("f16", "f32"), ("bf16", "f32"), ("f32", "f32"), ("f64", "f64"), ("i8", "i32")];
        for (input, sum) in types.into_iter().chain(self.f8.map(|f8| (f8, "f32"))) {
            cases.push(Case::as_iree_likes(format!("matmul_{input}"), matmul([input, input, sum])));
        }
        cases
    }

    /// Two by two subgroups, each with one intrinsic's worth of the tile.
    fn on_intrinsic(&self, intrinsic: &Intrinsic) -> Case {
        let name = &intrinsic.name;
        let (one_block, blocks) = split_off_blocks(name);
        let (types, tile) = (one_block.types.unwrap(), 2 * one_block.sizes.unwrap().m);
        let types = [types.lhs.name(), types.rhs.name(), types.accumulator.name()];
        let (op, tiles) = match blocks {
            None => (
                matmul(types),
                format!(
                    "workgroup = [{tile}, {tile}, 0], subgroup = [1, 1, 0], reduction = [0, 0, 2]"
                ),
            ),
            Some(blocks) => (
                ops::matmul(Some(16), [64, 64, 16], types),
                format!(
                    "workgroup = [{blocks}, {tile}, {tile}, 0], subgroup = [1, 1, 1, 0], reduction = [0, 0, 0, 2]"
                ),
            ),
        };
        let config = format!("{tiles}, {}", staged_for(name));
        Case::new(name, op, compilation_info(&config, 4, self.lanes, ""))
            .needing(if self.lanes == 32 { "v_wmma" } else { "v_mfma" })
    }

    /// No size is a multiple of the tile's. IREE's own choice of tile is far slower to compile.
    fn masked(&self) -> Case {
        let config = format!(
            "workgroup = [16, 16, 0], subgroup = [1, 1, 0], reduction = [0, 0, 1],
            padding = [16, 16, 16], convert_acc_gemm, {}",
            staged_for(self.f16_intrinsic)
        );
        let op = ops::row_major_matmul([21, 19, 35], F16);
        Case::new("masked", op, compilation_info(&config, 1, self.lanes, ""))
    }

    /// One subgroup has the whole result, and too few registers for it.
    fn spilling(&self) -> Case {
        let config = format!(
            "workgroup = [128, 64, 0], subgroup = [8, 4, 0], reduction = [0, 0, 1], convert_acc_gemm, {}",
            staged_for(self.f16_intrinsic)
        );
        let registers = 2048 / self.lanes;
        let limit = format!(r#"llvm_func_attrs = {{"amdgpu-num-vgpr" = "{registers}"}}"#);
        // The two oldest reach scratch through a buffer resource, with no address of their own.
        let spill = match self.processor {
            "gfx908" | "gfx90a" => ", off, s[",
            _ => "scratch_store",
        };
        let op = ops::matmul(None, [128, 64, 32], F16);
        Case::new("spilling", op, compilation_info(&config, 1, self.lanes, &limit)).needing(spill)
    }

    fn straight_to_workgroup_memory(&self) -> Case {
        let config = format!(
            "workgroup = [64, 64, 0], subgroup = [2, 2, 0], reduction = [0, 0, 1], {},
            promotion_types = [#iree_gpu.use_global_load_dma, #iree_gpu.use_global_load_dma]",
            staged_for("MFMA_F32_16x16x32_F16")
        );
        let options = "gpu_pipeline_options = #iree_gpu.pipeline_options<
            prefetch_num_stages = 2, no_reduce_shared_memory_bank_conflicts = true>";
        Case::new("direct_loads", matmul(F16), compilation_info(&config, 4, self.lanes, options))
            .needing(" lds")
    }
}

/// An intrinsic such as `MFMA_F32_4x4x1x16B_F32` does 16 matmuls at once. This gives one of them,
/// and their count.
fn split_off_blocks(name: &str) -> (Intrinsic, Option<&str>) {
    let sizes = name.split('_').nth(2).unwrap();
    match sizes.strip_suffix('B').and_then(|sizes| sizes.rsplit_once('x')) {
        Some((of_one, blocks)) => (Intrinsic::named(&name.replace(sizes, of_one)), Some(blocks)),
        None => (Intrinsic::named(name), None),
    }
}

fn on_scaled_intrinsic(intrinsic: &Intrinsic, [lhs, rhs]: [&str; 2]) -> Case {
    let name = &intrinsic.name;
    let sizes = Intrinsic::named(&name.replace("_SCALE", "")).sizes.unwrap();
    let config = format!(
        "workgroup = [{tile}, {tile}, 0, 0], subgroup = [1, 1, 0, 0], reduction = [0, 0, 2, 1],
        promote_operands = [0, 1, 2, 3], mma_kind = #iree_gpu.scaled_mma_layout<
            intrinsic = {name}, lhs_elem_type = {lhs}, rhs_elem_type = {rhs}, acc_elem_type = f32>",
        tile = 2 * sizes.m,
    );
    let op = ops::scaled_matmul(SCALED_SIZES, [lhs, rhs]);
    Case::new(format!("{name}_{lhs}_{rhs}"), op, compilation_info(&config, 4, 64, ""))
        .needing("v_mfma_scale")
}

fn transposing(types: [&str; 3]) -> Case {
    let op = ops::row_major_matmul([64, 64, 128], types);
    Case::as_iree_likes(format!("transposing_{}", types[0]), op)
}

/// For RDNA's other size of subgroup, in which EXEC has 64 bits. IREE has no intrinsics for it.
fn wave64() -> Vec<Case> {
    let config = "workgroup = [32, 32, 0], thread = [2, 4, 0], reduction = [0, 0, 4], promote_operands = [0, 1]";
    vec![
        Case::new("wave64_matmul", matmul(F16), compilation_info(config, 2, 64, "")),
        Case::as_iree_likes("wave64_sum", ops::row_sums([4, 1024], "f32")),
        Case::as_iree_likes("wave64_argmax", ops::argmax([8, 512])).needing("saveexec_b64"),
        Case::as_iree_likes("wave64_softmax", ops::softmax([4, 512])).needing("saveexec_b64"),
    ]
}

/// K is enough for two of the deepest intrinsic of each type.
fn matmul(types: [&str; 3]) -> Op {
    let k = if format_of(types[0]).bits() == 8 { 256 } else { 128 };
    ops::matmul(None, [64, 64, k], types)
}

fn staged_for(intrinsic: &str) -> String {
    format!("promote_operands = [0, 1], mma_kind = #iree_gpu.mma_layout<{intrinsic}>")
}

fn compilation_info(config: &str, subgroups: i64, lanes: i64, options: &str) -> String {
    format!(
        "compilation_info = #iree_codegen.compilation_info<
            lowering_config = #iree_gpu.lowering_config<{{{config}}}>,
            translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse>
                workgroup_size = [{threads}, 1, 1] subgroup_size = {lanes}, {{{options}}}>>",
        threads = subgroups * lanes,
    )
}
