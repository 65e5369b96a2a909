//! The names, flags and messages that depend on IREE's release. Each stands here, once.
//!
//! Where releases differ, the newest spelling comes first.

use ukembed_model::{
    Builtin, ConfigKeys, InfoKeys, LayoutNames, MatchOp, Meaning, NativeKind, OpKind, Parameter,
    Part, Pass, Vocabulary,
};

/// The release that ukembed is tested with, and installs by default.
pub const PINNED_RELEASE: &str = "3.14.0";

/// The flag that names an AMD target. Each release rejects the other's.
pub const TARGET_FLAGS: [&str; 2] = ["--iree-rocm-target", "--iree-hip-target"];
pub const DEVICE_FLAG: &str = "--iree-hal-target-device=hip";
/// Asks for a plain code object.
pub const CONTAINER_FLAG: &str = "--iree-rocm-container-type=hsaco";
/// The pipeline option that keeps IREE from lengthening the rows of workgroup memory.
pub const NO_PADDING: &str = "no_reduce_shared_memory_bank_conflicts";
/// The pipeline that ukernels go through.
pub const PIPELINES: [&str; 2] = ["#iree_gpu.pipeline<TileAndFuse>", "LLVMGPUTileAndFuse"];
/// The dialect and prefix of the ops and types through which a dispatch reaches its buffers.
pub const DISPATCH: &str = "iree_tensor_ext.dispatch";
pub const LOAD_OP: &str = "iree_tensor_ext.dispatch.tensor.load";
pub const STORE_OP: &str = "iree_tensor_ext.dispatch.tensor.store";
/// The op that binds a buffer, and those that lead from a push constant to a size.
pub const SUBSPAN_OP: &str = "hal.interface.binding.subspan";
pub const CONSTANT_LOAD_OP: &str = "hal.interface.constant.load";
pub const ASSUME_OP: &str = "util.assume.int";
pub const WORKLOAD_OP: &str = "iree_tensor_ext.dispatch.workload.ordinal";
/// The op that data tiling turns a matmul into.
pub const DATA_TILED_OP: &str = "iree_codegen.inner_tiled";

/// Names a tuning spec, and the attribute and the name of the sequence with which one starts.
pub const SPEC_FLAG: &str = "--iree-codegen-tuning-spec-path";
pub const SPEC_ENTRY_KEY: &str = "iree_codegen.tuning_spec_entrypoint";
pub const SPEC_ENTRY: &str = "__kernel_config";
/// The sequence with which a file of transforms for preprocessing starts.
pub const PREPROCESSING_ENTRY: &str = "__transform_main";
/// The pass that works out how many workgroups a function needs.
pub const COUNTING_PASS: &str = "iree-codegen-propagate-dispatch-config";
/// The last pass over a whole program before the stage `executable-sources`.
pub const LAST_SOURCE_PASS: &str = "iree-hal-prune-executables";
/// The pass that takes each executable on to `executable-configurations`.
pub const CONFIGURE_PASS: &str = "iree-hal-configure-executables";
/// Names a library that IREE applies in place of any tuning spec.
pub const LIBRARY_FLAG: &str = "--iree-codegen-transform-dialect-library";
/// How the target of an executable's variant for AMD GPUs starts.
pub const AMD_VARIANT: &str = "#hal.executable.target<\"rocm\"";

/// The tool that runs what was compiled for the CPU. It is in the runtime's wheel.
pub const RUNNER: &str = "iree-run-module";
/// What compiles standard input for any CPU, and changes no type.
pub const CPU_FLAGS: [&str; 6] = [
    "-",
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    "--iree-input-demote-f64-to-f32=false",
    "--mlir-disable-threading",
];

/// How `iree-compile` starts to say that it does not know a flag, or a processor.
pub const UNKNOWN_FLAG: &str = "Unknown command line argument";
pub const UNKNOWN_TARGET: [&str; 2] = ["Unknown ROCM target", "Unknown HIP target"];
/// The linker maps its output into memory, so on a full disk it dies of a signal.
pub const LINKER_HAS_NO_ROOM: &str = "execute fail:Bus error";
/// What `iree-opt` says of a name that is no op: in a dialect that it has, and in one that it lacks.
pub const UNKNOWN_OP: [&str; 2] = ["' is unknown", "' not found for custom op"];
/// What it says of a data-tiled op whose operands its layout does not give.
pub const WRONG_TILE: &str = "is incompatible with";
/// What `iree-compile` says when a processor lacks an intrinsic.
pub const MISSING_INSTRUCTION: [&str; 2] = ["'amdgpu.", "Cannot select"];

/// Whether a release limits a data-tiled layout to its kernel's `archs`. A build from source often
/// states no release, and is taken to be recent.
pub fn reads_archs(release: &str) -> bool {
    let mut numbers = release.split('.').map(str::parse::<u32>);
    match (numbers.next(), numbers.next()) {
        (Some(Ok(major)), Some(Ok(minor))) => (major, minor) >= (3, 10),
        _ => true,
    }
}

/// Whether IREE has turned each op of this name into another by its second pass of patterns. A
/// tuning spec runs after that. Most are from `GeneralizeLinalgNamedOps.cpp`.
pub fn is_gone_by_second_pass(name: &str) -> bool {
    const LINALG: &str = "abs add batch_matmul broadcast ceil copy div div_unsigned dot \
        elementwise exp floor log map matmul matvec max mul negf reduce softmax sub transpose vecmat";
    let is_listed = |op| LINALG.split(' ').any(|listed| listed == op);
    name == "iree_linalg_ext.attention"
        || kind_of_op(name) == OpKind::Convolution
        || name.strip_prefix("linalg.").is_some_and(is_listed)
}
/// What the linalg ones become.
pub const GENERIC_OP: &str = "linalg.generic";
/// The one named op that can have the maps of any contraction.
pub const CONTRACT_OP: &str = "linalg.contract";
/// Without it, IREE turns each f64 of a program into an f32.
pub const KEEP_F64_FLAG: &str = "--iree-input-demote-f64-to-f32=false";
/// What makes IREE give matmuls the layouts of data-tiled kernels.
pub const DATA_TILING_FLAGS: &str =
    "`--iree-dispatch-creation-data-tiling --iree-rocm-encoding-layout-resolver=data-tiling`";

/// Whether no op of this name gets what a pattern leaves on it. IREE decomposes a softmax between its
/// two passes of patterns, and makes the others generic before the first.
pub fn is_always_replaced(name: &str) -> bool {
    matches!(name, "linalg.map" | "linalg.reduce" | "linalg.softmax")
        || kind_of_op(name) == OpKind::Convolution
}

/// The contractions whose names fix their maps, with the loop of each dimension of each operand.
const FIXED_MAPS: [(&str, [&[usize]; 3]); 7] = [
    ("linalg.dot", [&[0], &[0], &[]]),
    ("linalg.matvec", [&[0, 1], &[1], &[0]]),
    ("linalg.vecmat", [&[1], &[1, 0], &[0]]),
    ("linalg.batch_matvec", [&[0, 1, 2], &[0, 2], &[0, 1]]),
    ("linalg.batch_vecmat", [&[0, 2], &[0, 2, 1], &[0, 1]]),
    ("linalg.mmt4d", [&[0, 2, 3, 5], &[1, 2, 4, 5], &[0, 1, 3, 4]]),
    ("linalg.batch_mmt4d", [&[0, 1, 3, 4, 6], &[0, 2, 3, 5, 6], &[0, 1, 2, 4, 5]]),
];

pub fn fixed_maps(name: &str) -> Option<[&'static [usize]; 3]> {
    FIXED_MAPS.iter().find(|(known, _)| *known == name).map(|(_, maps)| *maps)
}

/// The named ops, other than [`CONTRACT_OP`], that may be able to have these maps.
pub fn named_contractions(maps: &[Vec<usize>]) -> Vec<&'static str> {
    let fixed = FIXED_MAPS.iter().filter(|(_, fixed)| maps == fixed);
    let mut names: Vec<_> = fixed.map(|(name, _)| *name).collect();
    let loops = maps.iter().flatten().max().map_or(0, |last| last + 1);
    names.extend(match (loops, maps.last().map(Vec::as_slice)) {
        (3, Some([0, 1])) => Some("linalg.matmul"),
        (4, Some([0, 1, 2])) => Some("linalg.batch_matmul"),
        (4, Some([1, 2])) => Some("linalg.batch_reduce_matmul"),
        _ => None,
    });
    names
}

/// An attribute that every contraction has.
pub const MAPS_KEY: &str = "indexing_maps";

/// Ops that patterns often name, for suggestions only. Whether an op exists is asked of `iree-opt`.
pub const COMMON_OPS: [&str; 7] = [
    "arith.constant",
    "linalg.batch_matmul",
    "linalg.contract",
    "linalg.fill",
    GENERIC_OP,
    "linalg.matmul",
    DATA_TILED_OP,
];

pub const VOCABULARY: Vocabulary = Vocabulary {
    key_of,
    descriptor: "#iree_codegen.ukernel_descriptor",
    config: "#iree_codegen.compilation_info",
    ranges: "#util<int.assumption.multi_array",
    config_keys: ConfigKeys {
        lowering: "lowering_config",
        translation: "translation_info",
        tile: "workgroup",
        inner_tiles: &["reduction", "partial_reduction", "serial"],
        promoted: "promote_operands",
        strategy: "lowering_strategy",
        workgroup_size: "workgroup_size",
        subgroup_size: "subgroup_size",
        attention: "decomposition_config",
        query_by_key: "qk_attrs",
        softmax_by_value: "pv_attrs",
    },
    range_keys: ["udiv", "umin", "umax"],
    kernel_info: "#rocm.ukernel_info",
    kernel_info_key: "ukernel_info",
    info_keys: InfoKeys {
        archs: "archs",
        types: "types",
        loop_bounds: "iteration_sizes_constraints",
    },
    loop_bounds: &[
        "#rocm.ukernel_iteration_size_constraint",
        "#rocm.ukernel_interation_size_constraint",
    ],
    loop_bound_keys: ["size_div", "size_min", "size_max"],
    layouts: LayoutNames {
        prefix: "#iree_gpu.",
        suffix: "mma_layout",
        data_tiled: "data_tiled",
        scaled: "scaled",
        intrinsic: "intrinsic",
        element_types: ["lhs_elem_type", "rhs_elem_type", "acc_elem_type"],
        unswizzled: "unswizzled_operands",
        intrinsics: "intrinsics",
        subgroups: "subgroups",
        interleaved: "operands_interleaving_intrinsics",
    },
    name_of_match,
    natives: &NATIVES,
    kind_of_op,
};

pub fn key_of(part: Part) -> &'static str {
    match part {
        Part::Kernel => "iree_codegen.ukernel",
        Part::File => "rocm.builtin_name",
        Part::Config => "compilation_info",
        Part::Ranges => "iree_codegen.specialization_ranges",
    }
}

pub fn name_of_match(op: MatchOp) -> &'static str {
    match op {
        MatchOp::Attention => "transform.iree.match.attention",
        MatchOp::Contraction => "transform.iree.match.contraction",
        MatchOp::Convolution => "transform.iree.match.convolution",
        MatchOp::Dag => "transform.iree.match.cast_compatible_dag_from_root",
        MatchOp::NoConfig => "transform.iree.match.has_no_lowering_config",
        MatchOp::OnlineAttention => "transform.iree.match.online_attention",
        MatchOp::SizeBounds => "transform.iree.match.dim_bounds",
        MatchOp::SizeMultiple => "transform.iree.match.dim_is_multiple_of",
        MatchOp::SizesEqual => "transform.iree.match.dims_equal",
        MatchOp::Type => "transform.iree.match.cast_compatible_type",
    }
}

/// From `ApplyBuiltinPDLPatterns.cpp` in the ROCm plugin, and `ApplyPDLPatterns.cpp` in preprocessing.
#[rustfmt::skip]
const NATIVES: [Builtin; 9] = {
    use {Meaning::*, NativeKind::*, Parameter::*, Pass::*};
    const fn native(name: &'static str, kind: NativeKind, pass: Pass, meaning: Meaning, parameters: &'static [Parameter]) -> ukembed_model::Builtin {
        ukembed_model::Builtin { name, kind, pass, meaning, parameters }
    }
    [
        native("hasAttr", Constraint, Builtin, HasAttribute, &[Operation, String]),
        native("matchContraction", Constraint, Builtin, IsContraction, &[Operation, TypeList, MapList]),
        native("matchCastCompatibleType", Constraint, Builtin, IsCastCompatible, &[Value, Type]),
        native("dimIsMultipleOf", Constraint, Builtin, SizeIsMultiple, &[Value, Integer, Integer]),
        native("dimIsBound", Constraint, Builtin, SizeIsBounded, &[Value, Integer, Bound, Bound]),
        native("dimsMultipliedIsBound", Constraint, Builtin, SizeIsBounded, &[Value, Integer, Integer, Bound, Bound]),
        native("annotateOperation", Rewrite, Builtin, Annotate, &[Operation, String, Attribute]),
        native("checkTensorElementType", Constraint, Preprocessing, Unmodelled, &[Type, Type]),
        native("rewriteAsFlowDispatch", Rewrite, Preprocessing, Unmodelled, &[Operation, Attribute, Values, Values, Values, Values]),
    ]
};

fn kind_of_op(name: &str) -> OpKind {
    match name.split_once('.').unwrap_or_default() {
        _ if name == DATA_TILED_OP => OpKind::DataTiled,
        ("arith", "constant") => OpKind::Constant,
        ("linalg", op) => kind_of_linalg_op(op),
        ("iree_linalg_ext", op) if op.ends_with("attention") => OpKind::Attention,
        ("iree_linalg_ext", _) => OpKind::Structured,
        _ => OpKind::Other,
    }
}

fn kind_of_linalg_op(op: &str) -> OpKind {
    match op {
        "fill" => OpKind::Fill,
        "matmul" => OpKind::Contraction { rank: Some(2) },
        "batch_matmul" => OpKind::Contraction { rank: Some(3) },
        "mmt4d" => OpKind::Contraction { rank: Some(4) },
        "contract" | "dot" => OpKind::Contraction { rank: None },
        _ if ["matmul", "mmt4d", "matvec", "vecmat"].iter().any(|end| op.ends_with(end)) => {
            OpKind::Contraction { rank: None }
        }
        _ if op.contains("conv_") || op.contains("pooling_") => OpKind::Convolution,
        "add" | "broadcast" | "copy" | "div" | "elementwise" | "exp" | "map" | "mul" | "pack"
        | "reduce" | "softmax" | "sub" | "transpose" | "unpack" => OpKind::Structured,
        "index" | "yield" => OpKind::Other,
        _ => OpKind::Generic,
    }
}

/// Whether no release compiles for this processor, which then need not be asked about.
pub fn is_too_old(processor: &str) -> bool {
    ["gfx6", "gfx7", "gfx8"].iter().any(|series| processor.starts_with(series))
}

#[test]
fn archs_count_from_3_10() {
    let releases = ["3.9.0rc20251125", "3.10.0", "3.14.0rc20261115", "4.0.0", "unknown"];
    assert_eq!(releases.map(reads_archs), [false, true, true, true, true]);
}

/// For `iree-opt`: folds what is constant in its standard input, and prints the rest in generic form.
pub const FOLDING_FLAGS: [&str; 4] =
    ["-", "--canonicalize", "--mlir-print-op-generic", "--mlir-print-local-scope"];
/// For `iree-opt`: applies the transform that its standard input holds, and then drops that.
pub const TRANSFORMING_FLAGS: [&str; 4] =
    ["-", "--canonicalize", "--transform-interpreter", "--iree-transform-dialect-drop-schedule"];

/// For [`RUNNER`]: calls a function of a module on the CPU. Each input is a file and its size in bytes.
pub fn runner_flags(
    module: &std::path::Path,
    function: &str,
    inputs: &[(std::path::PathBuf, u64)],
    outputs: &[std::path::PathBuf],
) -> Vec<String> {
    let mut flags = vec![
        format!("--module={}", module.display()),
        format!("--function={function}"),
        "--device=local-sync".into(),
    ];
    flags.extend(
        inputs.iter().map(|(file, bytes)| format!("--input={bytes}xi8=@{}", file.display())),
    );
    flags.extend(outputs.iter().map(|file| format!("--output=@{}", file.display())));
    flags
}
