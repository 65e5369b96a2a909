//! A `ukernel_info` that IREE misreads, never matches, or lays other tiles out for than the kernel takes.
//!
//! These are the faults that a pattern can have, so they are reported under the same rules.

use super::*;
use std::collections::BTreeMap;
use ukembed_iree::model::{CONSTRAINTS_KEY, Extent, Info, MATCH_KEYS};

pub(in crate::check) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for kernel in program.functions() {
        if let Some(info) = &kernel.function.info {
            faults.extend(keys(&kernel, info));
            faults.extend(sizes(&kernel, info));
            faults.extend(layout(&kernel, info));
        }
    }
    faults
}

fn error(kernel: &Kernel<'_>, rule: &'static str, message: String) -> Diagnostic {
    kernel.finding(Error, rule, kernel.function.at, message)
}

fn keys(kernel: &Kernel<'_>, info: &Info) -> Vec<Diagnostic> {
    let fault = |message| error(kernel, incomplete_annotation::ID, message);
    let unknown = info.entries.iter().filter(|(key, _)| !MATCH_KEYS.contains(&key.as_str()));
    let mut faults: Vec<_> = unknown
        .map(|(key, _)| {
            fault(format!("IREE ignores `{key}` in the `match` of `ukernel_info`"))
                .help(format!("it reads {}", join(MATCH_KEYS)))
                .suggest(key, MATCH_KEYS)
        })
        .collect();
    // An unknown key may be this one, misspelt.
    if faults.is_empty() && kernel.function.declared_types.is_empty() {
        let fault = fault("the `match` of `ukernel_info` has no list of `types`".into());
        faults.push(fault.help("IREE needs one; list the element type of each parameter"));
    }
    let whole = info.get(CONSTRAINTS_KEY).filter(|list| !list.0.starts_with('['));
    let strays = whole.map(|text| text.0).into_iter().chain(info.strays.iter().map(String::as_str));
    faults.extend(strays.map(|stray| {
        fault(format!("`{stray}` is not what `{CONSTRAINTS_KEY}` holds"))
            .help("it is a list of `#rocm.ukernel_iteration_size_constraint`")
    }));
    faults
}

fn sizes(kernel: &Kernel<'_>, info: &Info) -> Vec<Diagnostic> {
    // A scaled matmul has five operands, and a second reduction loop.
    let loops = if kernel.function.parameters.len() == 5 { 4 } else { 3 };
    let (mut faults, mut extents) = (Vec::new(), BTreeMap::<_, Extent>::new());
    for rule in &info.sizes {
        if let Some(multiple) = rule.multiple.filter(|multiple| *multiple <= 0) {
            let message = format!("`ukernel_info` asks for a multiple of {multiple}");
            faults.push(
                error(kernel, zero_divisor::ID, message).help("`size_div` must be 1 or more"),
            );
        }
        let message = match rule.dims.first() {
            Some(index) if (0..loops).contains(index) => {
                let extent = extents.entry(index).or_default();
                *extent = extent.meet(&Extent::of(rule));
                continue;
            }
            Some(index) => {
                format!("`ukernel_info` constrains loop {index}, which the op does not have")
            }
            None => "a constraint in `ukernel_info` has no `index`".into(),
        };
        let fault = error(kernel, dimension_range::ID, message);
        faults.push(fault.help(format!("the op has {loops} loops, counted from 0")));
    }
    for (index, extent) in extents.iter().filter(|(_, extent)| extent.smallest().is_none()) {
        let message = empty_bounds::message(&format!("loop {index}"), extent);
        faults.push(
            error(kernel, empty_bounds::ID, message)
                .help("correct the constraints in `ukernel_info`"),
        );
    }
    faults
}

fn layout(kernel: &Kernel<'_>, info: &Info) -> Option<Diagnostic> {
    let (function, layout, name) = (kernel.function, info.layout.as_ref()?, kernel.name());
    let operands = [0, 1, function.parameters.len().checked_sub(1)?];
    let shapes: Vec<_> = operands.iter().map(|i| function.parameter(*i)).collect::<Option<_>>()?;
    let taken: Vec<_> = shapes.iter().map(|shape| shape.element.clone()).collect();
    if !layout.types.is_empty() && layout.types != taken {
        let message = format!(
            "the layout of {} is for [{}], and `{name}` takes [{}]",
            layout.intrinsic,
            join(&layout.types),
            join(&taken)
        );
        return Some(
            error(kernel, element_type::ID, message).help("correct `mma` in `ukernel_info`"),
        );
    }
    let tiles = [(layout.m, layout.k), (layout.n, layout.k), (layout.m, layout.n)];
    operands.iter().zip(&shapes).zip(tiles).find_map(|((operand, shape), tile)| {
        let (rows, columns) = (tile.0?, tile.1?);
        // The first two dimensions count tiles.
        let inner = shape.dims.get(2..).filter(|inner| !inner.is_empty())?;
        let elements = inner.iter().try_fold(1, |all: i64, size| all.checked_mul((*size)?))?;
        (elements != rows.checked_mul(columns)?).then(|| {
            let message = format!(
                "the layout gives operand {operand} tiles of {rows} x {columns}, and `{name}` takes tiles of {elements} elements"
            );
            error(kernel, tile_size::ID, message)
                .help("correct the counts of intrinsics and subgroups in `ukernel_info`")
        })
    })
}
