//! Reading the attributes that patterns attach and compare.

use crate::annotation::{
    Annotated, Annotation, AnnotationValue, Config, Descriptor, DescriptorKind, Part,
};
use crate::condition::Fill;
use crate::extent::Bounds;
use crate::intrinsic::{Intrinsic, IntrinsicUse, MatmulRole};
use crate::ir::{Loc, Text};
use crate::op::OpName;
use crate::types::Type;
use crate::vocabulary::{ConfigKeys, LayoutNames, Vocabulary};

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
    let keys = &vocabulary.config_keys;
    let layouts = &vocabulary.layouts;
    let intrinsics = if key == keys.attention {
        let matmuls = [
            (keys.query_by_key, MatmulRole::QueryByKey),
            (keys.softmax_by_value, MatmulRole::SoftmaxByValue),
        ];
        let of =
            |(key, matmul)| intrinsics(whole.get(key).unwrap_or_default(), matmul, at, layouts);
        matmuls.into_iter().flat_map(of).collect()
    } else {
        intrinsics(whole, MatmulRole::Only, at, layouts)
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
        AnnotationValue::Config(config(text, at, &vocabulary.config_keys)?)
    } else if text.0.starts_with(vocabulary.ranges) {
        AnnotationValue::Ranges(ranges(text, vocabulary.range_keys))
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

fn config(text: Text<'_>, at: Loc, keys: &ConfigKeys) -> Option<Config> {
    let lowering = text.get(keys.lowering)?;
    let translation = text.get(keys.translation)?;
    let list = |from: Text<'_>, key| from.get(key).and_then(Text::ints);
    Some(Config {
        at,
        tile: list(lowering, keys.tile),
        inner_tiles: keys.inner_tiles.iter().filter_map(|key| list(lowering, key)).collect(),
        promoted: list(lowering, keys.promoted).unwrap_or_default(),
        workgroup_size: list(translation, keys.workgroup_size).unwrap_or_default(),
        subgroup_size: translation.get(keys.subgroup_size).and_then(Text::int),
        strategy: lowering.get(keys.strategy).and_then(Text::string),
    })
}

fn ranges(text: Text<'_>, keys: [&str; 3]) -> Vec<Vec<Bounds>> {
    let range = |range: Text<'_>| Bounds::read(range, keys);
    let row = |row: Text<'_>| row.items().unwrap_or_default().into_iter().map(range).collect();
    text.body().body().split().map(row).collect()
}

/// Those that the layout attributes in `text` name.
pub(super) fn intrinsics(
    text: Text<'_>,
    matmul: MatmulRole,
    at: Loc,
    names: &LayoutNames,
) -> Vec<IntrinsicUse> {
    let mut layouts = text.all(names.prefix);
    layouts.retain(|found| found.head().ends_with(names.suffix));
    let used = |layout: Text<'_>| {
        let name = layout.get(names.intrinsic).or(layout.body().split().next())?;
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
