//! The names by which patterns and kernels are read.

use super::ops::kind_of_op;
use ukembed_model::{
    Builtin, ConfigKeys, InfoKeys, LayoutNames, MatchOp, Meaning, NativeKind, Parameter, Part,
    Pass, Vocabulary,
};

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
