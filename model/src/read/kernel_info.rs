//! Reading a kernel's `ukernel_info`.

use crate::extent::Bounds;
use crate::intrinsic::{Intrinsic, MatrixTypes};
use crate::ir::Text;
use crate::kernel_info::{Archs, KernelInfo, Layout, LoopBounds, Unrolling};
use crate::types::Element;
use crate::vocabulary::{LayoutNames, Vocabulary};

pub(super) fn read(text: Text<'_>, vocabulary: &Vocabulary) -> Option<KernelInfo> {
    if text.head() != vocabulary.kernel_info {
        return None;
    }
    let rule = text.get("match")?;
    let keys = &vocabulary.info_keys;
    let types = rule.get(keys.types).and_then(Text::items).unwrap_or_default();
    let all_keys = rule.body().split().filter_map(|entry| entry.0.split(" = ").next());
    let unknown_keys =
        all_keys.map(|key| key.trim_matches('"')).filter(|key| !keys.all().contains(key));
    let (bounds, malformed): (Vec<_>, Vec<_>) = match rule.get(keys.loop_bounds) {
        None => Default::default(),
        Some(list) if !list.0.starts_with('[') => (Vec::new(), vec![list]),
        Some(list) => {
            list.body().split().partition(|item| vocabulary.loop_bounds.contains(&item.head()))
        }
    };
    Some(KernelInfo {
        archs: rule.get(keys.archs).map_or(Archs::Absent, archs),
        types: types.into_iter().map(|name| Element::new(name.0)).collect(),
        loop_bounds: bounds.into_iter().map(|text| loop_bounds(text, vocabulary)).collect(),
        malformed_bounds: malformed.iter().map(Text::to_string).collect(),
        unknown_keys: unknown_keys.map(String::from).collect(),
        layout: text.get("mma").and_then(|mma| layout(mma, &vocabulary.layouts)),
    })
}

fn archs(list: Text<'_>) -> Archs {
    if !list.0.starts_with('[') {
        return Archs::NotAList(if list.0.is_empty() { "unit".into() } else { list.to_string() });
    }
    match list.body().split().find(|item| item.literal().is_none()) {
        Some(item) => Archs::NotAString(item.to_string()),
        None => Archs::Listed(list.body().split().filter_map(Text::literal).collect()),
    }
}

fn loop_bounds(text: Text<'_>, vocabulary: &Vocabulary) -> LoopBounds {
    LoopBounds {
        index: text.get("index").and_then(Text::int),
        bounds: Bounds::read(text, vocabulary.loop_bound_keys),
    }
}

fn layout(text: Text<'_>, names: &LayoutNames) -> Option<Layout> {
    if !text.head().contains(names.data_tiled) {
        return None;
    }
    let name = text.get(names.intrinsic)?.0;
    let intrinsic = Intrinsic::named(name);
    let is_scaled = text.head().contains(names.scaled);
    // A scaled intrinsic's name has one more word, and leaves its types to the layout.
    let (sizes, types) = match is_scaled {
        true => (Intrinsic::named(&name.replace("_SCALE_", "_")).sizes, stated_types(text, names)),
        false => (intrinsic.sizes, intrinsic.types.clone()),
    };
    let [m, n, k] = ["m", "n", "k"].map(|axis| unrolling(text, axis, names));
    let unswizzled = text.get(names.unswizzled).and_then(Text::ints).unwrap_or_default();
    Some(Layout { text: text.to_string(), intrinsic, is_scaled, sizes, types, m, n, k, unswizzled })
}

fn stated_types(layout: Text<'_>, names: &LayoutNames) -> Option<MatrixTypes> {
    let element = |key| layout.get(key).map(|name| Element::new(name.0));
    let [lhs, rhs, accumulator] = names.element_types.map(element);
    Some(MatrixTypes { lhs: lhs?, rhs: rhs?, accumulator: accumulator? })
}

fn unrolling(layout: Text<'_>, axis: &str, names: &LayoutNames) -> Unrolling {
    let value = |key: &str| layout.get(&format!("{key}_{axis}"));
    Unrolling {
        intrinsics: value(names.intrinsics).and_then(Text::int).unwrap_or(1),
        subgroups: value(names.subgroups).and_then(Text::int).unwrap_or(1),
        interleaved: value(names.interleaved).and_then(Text::ints).unwrap_or_default(),
    }
}
