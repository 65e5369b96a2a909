//! A catalog whose kernel reduces each row of a matrix, with a program for it.

use crate::support::*;

pub const PROGRAM: &str = "k/test/Inputs/program.mlir";
pub const KERNEL: &str = "k/reduce_rows.mlir";
pub const LISTED: &str = "\n[probes]\nfiles = ['test/Inputs/*']\n";

/// A step of a reduction defines `%after` from `%before` and `%x`, the element in column `%j`.
/// `$T` is their type.
pub const SUM: &str = "%after = arith.addf %before, %x : $T";
pub const MAXIMUM: &str = "%after = arith.maximumf %before, %x : $T";
/// ukembed's evaluator does not take a body with such flags, so IREE's CPU back end is the reference.
pub const FLAGGED_SUM: &str = "%after = arith.addf %before, %x fastmath<reassoc> : $T";

pub struct Rows {
    pub element: &'static str,
    pub length: u32,
    pub step: &'static str,
}

impl Rows {
    /// The kernel does just what the program asks.
    pub fn right(&self) -> Project {
        self.with_kernel(self.step)
    }

    pub fn leaving_out(&self, column: u32) -> Project {
        self.with_kernel(&format!(
            "{}
    %column = arith.constant {column} : index
    %is_left_out = arith.cmpi eq, %j, %column : index
    %after = arith.select %is_left_out, %before, %with_it : $T",
            self.step.replace("%after", "%with_it")
        ))
    }

    /// For rows of 64 f32. Each lane takes one column, and `kind` is that of their `gpu.subgroup_reduce`.
    pub fn across_lanes(&self, kind: &str) -> Project {
        let p = self.right();
        let (before, rest) =
            (p.read(KERNEL), reduction(1, self.step).replace("$T", "f32").replace("$L", "64"));
        let lanes = format!(
            "%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %before = tensor.extract %start[%c0] : tensor<1xf32>
    %x = scf.for %row = %c0 to %c64 step %c1 iter_args(%kept = %before) -> f32 {{
      %element = tensor.extract %tile[%row, %lane] : tensor<64x64xf32>
      %whole = gpu.subgroup_reduce {kind} %element : (f32) -> f32
      %is_mine = arith.cmpi eq, %row, %lane : index
      %next = arith.select %is_mine, %whole, %kept : f32
      scf.yield %next : f32
    }}
    {}
    %reduced = tensor.insert %after into %start[%c0] : tensor<1xf32>",
            self.step.replace("$T", "f32")
        );
        assert!(before.contains(&rest));
        p.write(KERNEL, before.replace(&rest, &lanes));
        p
    }

    pub fn with_kernel(&self, step: &str) -> Project {
        Project::new(&self.files(step))
    }

    /// The op and the kernel also take two scalars of this type, which a step reads as `%s` and `%t`.
    pub fn with_scalars(&self, scalar: &str, step: &str) -> Project {
        let edits = [
            (">, %start", ">, %s0: $S, %t0: $S, %start"),
            (
                "(i, j)>, affine_map<",
                "(i, j)>, affine_map<(i, j) -> ()>, affine_map<(i, j) -> ()>, affine_map<",
            ),
            ("ins(%rows :", "ins(%rows, %s0, %t0 :"),
            (">) outs(%start", ">, $S, $S) outs(%start"),
            (", %before:", ", %s: $S, %t: $S, %before:"),
            (
                "  %op = pdl",
                "  %scalar = pdl.type : $S\n  %s = pdl.operand : %scalar\n  %t = pdl.operand : %scalar\n  %op = pdl",
            ),
            ("(%rows, %start : ", "(%rows, %s, %t, %start : !pdl.value, !pdl.value, "),
        ];
        Project::new(&self.files(step).map(|(path, text)| {
            let text = edits.iter().fold(text, |text, (old, new)| text.replace(old, new));
            (path, text.replace("$S", scalar))
        }))
    }

    /// `step` is the kernel's.
    pub fn files(&self, step: &str) -> [(&'static str, String); 4] {
        let program = format!(
            "func.func @reduce(%rows: tensor<128x$Lx$T>, %start: tensor<128x$T>) -> tensor<128x$T> {{
{}
  return %reduced : tensor<128x$T>
}}\n",
            reduction(128, self.step)
        );
        let kernel = format!(
            "util.func private @reduce_rows(%tile: tensor<64x$Lx$T>, %starts: tensor<64x$T>) -> tensor<64x$T> {{
  %all = scf.forall (%lane) in (64) shared_outs(%out = %starts) -> tensor<64x$T> {{
    %rows = tensor.extract_slice %tile[%lane, 0] [1, $L] [1, 1] : tensor<64x$Lx$T> to tensor<1x$Lx$T>
    %start = tensor.extract_slice %out[%lane] [1] [1] : tensor<64x$T> to tensor<1x$T>
{}
    scf.forall.in_parallel {{
      tensor.parallel_insert_slice %reduced into %out[%lane] [1] [1] : tensor<1x$T> into tensor<64x$T>
    }}
  }} {{mapping = [#gpu.thread<linear_dim_0>]}}
  util.return %all : tensor<64x$T>
}}\n",
            reduction(1, step)
        );
        let typed =
            |text: &str| text.replace("$T", self.element).replace("$L", &self.length.to_string());
        [
            ("k/ukembed.toml", LISTED.into()),
            ("k/gfx942/ukernel_patterns.mlir", typed(PATTERN)),
            (KERNEL, typed(&kernel)),
            (PROGRAM, typed(&program)),
        ]
    }
}

fn reduction(rows: u32, step: &str) -> String {
    format!(
        "  %reduced = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = [\"parallel\", \"reduction\"]}}
    ins(%rows : tensor<{rows}x$Lx$T>) outs(%start : tensor<{rows}x$T>) {{
  ^bb0(%x: $T, %before: $T):
    %j = linalg.index 1 : index
    {step}
    linalg.yield %after : $T
  }} -> tensor<{rows}x$T>"
    )
}

const PATTERN: &str = r#"pdl.pattern @select_reduce_rows : benefit(1) {
  %matrix = pdl.type : tensor<128x$Lx$T>
  %vector = pdl.type : tensor<128x$T>
  %rows = pdl.operand : %matrix
  %start = pdl.operand : %vector
  %op = pdl.operation "linalg.generic" (%rows, %start : !pdl.value, !pdl.value) -> (%vector : !pdl.type)
  %key = pdl.attribute = "iree_codegen.ukernel"
  pdl.apply_native_constraint "hasAttr"(%op, %key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.rewrite %op {
    %kernel = pdl.attribute = #iree_codegen.ukernel_descriptor<"reduce_rows", tensor>
    pdl.apply_native_rewrite "annotateOperation"(%op, %key, %kernel : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %file_key = pdl.attribute = "rocm.builtin_name"
    %file = pdl.attribute = "reduce_rows.mlir"
    pdl.apply_native_rewrite "annotateOperation"(%op, %file_key, %file : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %launch_key = pdl.attribute = "compilation_info"
    %launch = pdl.attribute = #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{workgroup = [64, 0]}>,
      translation_info = #iree_codegen.translation_info<
        pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64, 1, 1] subgroup_size = 64>>
    pdl.apply_native_rewrite "annotateOperation"(%op, %launch_key, %launch : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
"#;
