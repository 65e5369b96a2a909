//! Reading the attributes that patterns attach and compare.

use crate::annotation::{Annotated, Annotation, AnnotationValue, Descriptor, DescriptorKind, Part};
use crate::condition::Fill;
use crate::config::Config;
use crate::extent::Bounds;
use crate::intrinsic::{Intrinsic, IntrinsicUse, Matmul};
use crate::ir::{Loc, Text};
use crate::op::OpName;
use crate::types::Type;
use crate::vocabulary::Vocabulary;

pub(super) fn op_name(name: String, at: Loc, vocabulary: &Vocabulary) -> OpName {
    OpName { kind: (vocabulary.kind_of_op)(&name), name, at }
}

/// `text` is `None` for a value that is not a constant.
pub(super) fn annotation(
    at: Loc,
    op: Annotated,
    key: String,
    text: Option<Text<'_>>,
    vocabulary: &Vocabulary,
) -> Annotation {
    let whole = text.unwrap_or_default();
    let intrinsics = if key == vocabulary.attention_config_key {
        let matmuls = [("qk_attrs", Matmul::QueryByKey), ("pv_attrs", Matmul::SoftmaxByValue)];
        let of = |(key, matmul)| intrinsics(whole.get(key).unwrap_or_default(), matmul, at);
        matmuls.into_iter().flat_map(of).collect()
    } else {
        intrinsics(whole, Matmul::Only, at)
    };
    Annotation {
        at,
        op,
        part: Part::ALL.into_iter().find(|part| (vocabulary.key_of)(*part) == key),
        key,
        value: value(whole, at, vocabulary).unwrap_or(AnnotationValue::Other),
        text: text.map(|text| text.to_string()),
        intrinsics,
    }
}

fn value(text: Text<'_>, at: Loc, vocabulary: &Vocabulary) -> Option<AnnotationValue> {
    Some(if text.head() == vocabulary.descriptor {
        AnnotationValue::Descriptor(descriptor(text, at)?)
    } else if text.head() == vocabulary.config {
        AnnotationValue::Config(config(text, at)?)
    } else if text.0.starts_with(vocabulary.ranges) {
        AnnotationValue::Ranges(ranges(text))
    } else {
        AnnotationValue::String(text.literal()?)
    })
}

fn descriptor(text: Text<'_>, at: Loc) -> Option<Descriptor> {
    let mut parts = text.body().split();
    let function = parts.next()?.string()?;
    let kind = match parts.next()?.0 {
        "tensor" => DescriptorKind::Tensor,
        "memref" => DescriptorKind::MemRef,
        "bitcode" => DescriptorKind::Bitcode,
        _ => return None,
    };
    Some(Descriptor { at, function, kind })
}

fn config(text: Text<'_>, at: Loc) -> Option<Config> {
    let (lowering, translation) = (text.get("lowering_config")?, text.get("translation_info")?);
    let list = |from: Text<'_>, key| from.get(key).and_then(Text::ints);
    let inner_levels = ["reduction", "partial_reduction", "serial"];
    Some(Config {
        at,
        tile: list(lowering, "workgroup"),
        inner_tiles: inner_levels.into_iter().filter_map(|key| list(lowering, key)).collect(),
        promoted: list(lowering, "promote_operands").unwrap_or_default(),
        workgroup_size: list(translation, "workgroup_size").unwrap_or_default(),
        subgroup_size: translation.get("subgroup_size").and_then(Text::int),
        strategy: lowering.get("lowering_strategy").and_then(Text::string),
    })
}

fn ranges(text: Text<'_>) -> Vec<Vec<Bounds>> {
    let range = |range: Text<'_>| bounds(range, ["udiv", "umin", "umax"]);
    let row = |row: Text<'_>| row.items().unwrap_or_default().into_iter().map(range).collect();
    text.body().body().split().map(row).collect()
}

/// The keys are those of the divisor and of the two limits.
pub(super) fn bounds(text: Text<'_>, keys: [&str; 3]) -> Bounds {
    let [multiple, min, max] = keys.map(|key| text.get(key).and_then(Text::int));
    Bounds { multiple, min, max }
}

/// Those that the layout attributes in `text` name.
pub(super) fn intrinsics(text: Text<'_>, matmul: Matmul, at: Loc) -> Vec<IntrinsicUse> {
    let mut layouts = text.all("#iree_gpu.");
    layouts.retain(|found| found.head().ends_with("mma_layout"));
    let used = |layout: Text<'_>| {
        let name = layout.get("intrinsic").or(layout.body().split().next())?;
        Some(IntrinsicUse { intrinsic: Intrinsic::named(name.0), matmul, at })
    };
    layouts.into_iter().filter_map(used).collect()
}

pub(super) fn fill(value: Text<'_>, result_type: Option<Text<'_>>) -> Fill {
    let (number, value_type) = value.typed();
    Fill {
        text: value.to_string(),
        number: number.0.parse().ok(),
        value_type: (!value_type.0.is_empty()).then(|| Type::read(value_type)),
        result_type: result_type.map(Type::read),
    }
}
