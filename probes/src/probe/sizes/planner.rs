//! From wishes for sizes to a probe that a pattern and its kernel admit.

use crate::probe::kind::ProbeKind;
use crate::probe::shape::{Dropped, Probe, ProbeOp};
use crate::reach::OpForm;
use ukembed_model::{
    Bounds, Config, Function, KernelInfo, Layout, OpKind, Pattern, Shaped, Slot, Space, Test, Type,
    TypeTest,
};

/// What one workgroup gets of an operand must be less, and a whole operand less than the second.
const MAX_TILE_BYTES: u64 = 2 << 30;
const MAX_BYTES: u64 = 1 << 40;

#[derive(Clone)]
pub(super) struct Planner<'a> {
    pub kernel: &'a Function,
    pub config: &'a Config,
    pub op: ProbeOp,
    pub space: Space,
    /// What the pattern requires the accumulator to be filled with.
    required_start: Option<f64>,
    pub form: Option<&'a OpForm>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(
        pattern: &'a Pattern,
        kernel: &'a Function,
        form: Option<&'a OpForm>,
    ) -> Result<Self, String> {
        if let Some(part) = pattern.first_unmodelled() {
            return Err(format!("it is not known which ops meet {part}"));
        }
        if pattern.descriptor().is_none() {
            return Err("its kernel is inlined by a strategy of its own".into());
        }
        let config = pattern.config().filter(|config| config.tile.is_some());
        let config = config.ok_or("the pattern sets no `workgroup` tile")?;
        let (op, mut space) = match pattern.root_kind() {
            Some(OpKind::DataTiled) => data_tiled_matmul(pattern, kernel)?,
            _ => plain_matmul(pattern)?,
        };
        keep_to_whole_tiles(&mut space, config, kernel);
        let required_start = match pattern.fill() {
            Some((_, fill)) => Some(fill.number.ok_or_else(|| {
                format!("the accumulator's value, {}, is not a plain number", fill.text)
            })?),
            None => None,
        };
        Ok(Self { kernel, config, op, space, required_start, form })
    }

    /// One in which each loop that `is_kept` has the static size that IREE presented, if it has one
    /// that the kernel takes.
    pub(super) fn keeping_to_form(&self, is_kept: &dyn Fn(usize) -> bool) -> Self {
        let mut sizes = self.form.map_or(Vec::new(), |form| form.sizes.clone());
        for (index, size) in sizes.iter_mut().enumerate() {
            size.take_if(|_| !is_kept(index));
        }
        Self { space: self.space.with_sizes(&sizes).unwrap_or(self.space.clone()), ..self.clone() }
    }

    pub(super) fn can_be_dynamic(&self, index: usize) -> bool {
        let extent = &self.space.extents[index];
        if let Some(form) = self.form {
            return form.sizes.get(index) == Some(&None);
        }
        // IREE proves a negated test, or one of a product, of static sizes only.
        let needs_static_size = self.space.has_test_of(index, |test| !test.is_plain());
        // Where the accumulator is a fill, IREE splits a tiled size that is a dynamic multiple in
        // two before it applies patterns.
        let is_split = matches!(self.op, ProbeOp::Plain(_))
            && self.required_start.is_some()
            && self.config.tile_of(index).is_some()
            && extent.multiple > 1;
        extent.fixed().is_none() && !needs_static_size && !is_split
    }

    /// `wishes` gives the sizes that an extent should reach, the best first.
    pub(super) fn probe(
        &self,
        kind: ProbeKind,
        wishes: &dyn Fn(usize) -> Vec<i64>,
        start: Option<f64>,
    ) -> Result<Probe, Dropped> {
        // IREE folds away a generic's dimensions of size 1 before any pattern sees it.
        let fallback = if let ProbeOp::Plain(_) = self.op { 2 } else { 1 };
        let Some(sizes) = self.space.grant(&|index| [wishes(index), vec![fallback]].concat())
        else {
            let reason = "no sizes were found that the pattern matches".into();
            return Err(Dropped { kind, shapes: Vec::new(), reason });
        };
        let tile = |(i, size): (usize, &i64)| self.config.tile_of(i).unwrap_or(*size).min(*size);
        let probe = Probe {
            kind,
            op: self.op.clone(),
            space: self.space.clone(),
            tile: sizes.iter().enumerate().map(tile).collect(),
            sizes,
            dynamic: Vec::new(),
            start: self.required_start.or(start),
        };
        match too_large(&probe) {
            Some(reason) => Err(Dropped { kind, reason, shapes: probe.shapes() }),
            None => Ok(probe),
        }
    }
}

/// Why a probe is too large to try, if it is.
fn too_large(probe: &Probe) -> Option<String> {
    let is_over = |shape: &Shaped, limit: u64| shape.bytes().is_none_or(|bytes| bytes >= limit);
    for (shape, tile) in probe.shapes().iter().zip(probe.shapes_of(&probe.tile)) {
        if is_over(&tile, MAX_TILE_BYTES) {
            return Some(format!(
                "its {shape} is too large: one workgroup would get 2 GiB or more"
            ));
        }
        if is_over(shape, MAX_BYTES) {
            return Some(format!("its {shape} is too large: it would take 1 TiB or more"));
        }
    }
    None
}

fn plain_matmul(pattern: &Pattern) -> Result<(ProbeOp, Space), String> {
    let neither = "it matches neither a plain contraction of two inputs nor a data-tiled one";
    Ok((ProbeOp::Plain(pattern.plain_maps().ok_or(neither)?.to_vec()), Space::of(pattern)))
}

fn data_tiled_matmul(pattern: &Pattern, kernel: &Function) -> Result<(ProbeOp, Space), String> {
    let no_layout = "its kernel has no `ukernel_info` that gives the data-tiled layout";
    let info = kernel.info.as_ref().ok_or(no_layout)?;
    let layout = info.layout.as_ref().ok_or(no_layout)?;
    // What the pattern leaves open about the tiles, the signature settles.
    let mut settled = pattern.clone();
    for (operand, parameter) in kernel.parameters.iter().enumerate() {
        let shape = parameter.shape.clone().filter(|_| parameter.is_tensor());
        let mut shape = shape.ok_or("its kernel takes something that is not a ranked tensor")?;
        shape.dims.iter_mut().take(2).for_each(|count_of_tiles| *count_of_tiles = None);
        let test = TypeTest { slot: Slot::Operand(operand), wanted: Type::tensor(shape) };
        settled.require(kernel.at, Test::Type(test));
    }
    let mut space = Space::of(&settled);
    if space.loops == 0 || space.operands.len() != layout.outer_loops().len() || space.is_empty() {
        return Err("it and its kernel do not agree on the operands of a data-tiled matmul".into());
    }
    keep_to_info(&mut space, info, layout);
    Ok((ProbeOp::DataTiled(layout.clone().into()), space))
}

/// IREE gives a matmul this layout only within the info's bounds, which count elements and not tiles.
fn keep_to_info(space: &mut Space, info: &KernelInfo, layout: &Layout) {
    for limit in &info.loop_bounds {
        let Some(index) = limit.index.and_then(|index| usize::try_from(index).ok()) else {
            continue;
        };
        let Some(tile) = layout.tile_size(index) else { continue };
        let tiles = |size: i64| (size.max(1) - 1) / tile + 1;
        let Bounds { multiple, min, max } = limit.bounds;
        let multiple = multiple.filter(|multiple| multiple % tile == 0).map(tiles);
        space.narrow(index, &Bounds { multiple, min: min.map(tiles), max: max.map(tiles) }.into());
    }
}

/// A kernel that takes whole tiles gets no other. If the pattern admits others, `check` has said so.
fn keep_to_whole_tiles(space: &mut Space, config: &Config, kernel: &Function) {
    for (operand, extents) in space.operands.clone() {
        let sizes = kernel.parameter_shape(operand).map(|shape| shape.dims.as_slice());
        for (extent, size) in extents.into_iter().zip(sizes.unwrap_or_default()) {
            if size.is_some() && *size == config.tile_of(extent) {
                space.narrow(extent, &Bounds { multiple: *size, ..Bounds::default() }.into());
            }
        }
    }
}
