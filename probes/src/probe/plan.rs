//! Choosing the probes of a pattern and its kernel.

use super::reach::Form;
use super::shape::{Matmul, Probe, ProbeKind};
use ukembed_model::{
    AffineMap, Bounds, Config, Extent, Family, Function, KernelInfo, Layout, OpKind, Pattern,
    Shaped, Slot, Space, Test, Type, TypeTest,
};

/// What a probe's accumulator is filled with when the pattern leaves that open.
const SOME_START: f64 = 5.0;
/// What one workgroup gets of an operand must be less, and a whole operand less than the second.
const MAX_TILE_BYTES: u64 = 2 << 30;
const MAX_BYTES: u64 = 1 << 40;

/// A probe that the pattern should have, and that could not be made.
#[derive(Debug)]
pub struct Dropped {
    pub kind: ProbeKind,
    /// The operands that it would have had, if any were found.
    pub shapes: Vec<Shaped>,
    pub reason: String,
}

/// The probes of a pattern and its kernel. The outer error says why there can be none of any kind.
pub fn plan(pattern: &Pattern, kernel: &Function) -> Result<Vec<Result<Probe, Dropped>>, String> {
    plan_in_form(pattern, kernel, None)
}

/// `form` is how IREE presents an op to the pattern. Where that is not known, it is guessed.
pub fn plan_in_form(
    pattern: &Pattern,
    kernel: &Function,
    form: Option<&Form>,
) -> Result<Vec<Result<Probe, Dropped>>, String> {
    let planner = Planner::new(pattern, kernel, form)?;
    let mut probes = vec![planner.smallest(), planner.several_tiles()];
    probes.extend(planner.dynamic());
    probes.extend(planner.fused().into_iter().map(Ok));
    Ok(probes)
}

#[derive(Clone)]
pub(super) struct Planner<'a> {
    pattern: &'a Pattern,
    pub config: &'a Config,
    pub op: Matmul,
    pub space: Space,
    /// What the pattern requires the accumulator to be filled with.
    required_start: Option<f64>,
    form: Option<&'a Form>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(
        pattern: &'a Pattern,
        kernel: &Function,
        form: Option<&'a Form>,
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
        Ok(Self { pattern, config, op, space, required_start, form })
    }

    fn smallest(&self) -> Result<Probe, Dropped> {
        self.probe(ProbeKind::Smallest, |_| Vec::new(), None)
    }

    /// The second smallest reduction finds a kernel whose step is larger than the pattern's divisor.
    fn several_tiles(&self) -> Result<Probe, Dropped> {
        let wishes = |index| self.tiles(index).into_iter().chain([self.steps(index, 1)]).collect();
        self.probe(ProbeKind::SeveralTiles, wishes, Some(SOME_START))
    }

    /// The sizes of three tiles and of two, if the extent is tiled.
    fn tiles(&self, index: usize) -> Vec<i64> {
        let tile = self.config.tile_of(index);
        tile.map_or(Vec::new(), |tile| vec![tile.saturating_mul(3), tile.saturating_mul(2)])
    }

    /// One for each consumer that the types allow. Sizes that are too large for these are too large
    /// for `several-tiles`, which says so.
    ///
    /// Where IREE makes the pattern's op by splitting a dynamic size, they have that size. It would
    /// collapse a static op of that kind, along with its consumer.
    fn fused(&self) -> Vec<Probe> {
        let split = self.form.map_or(&[][..], |form| &form.split);
        let planner = self.keeping_to_form(|index| split.iter().any(|outer| outer + 1 == index));
        let mut probes = Vec::new();
        for kind in [ProbeKind::FusedTrunc, ProbeKind::FusedBias] {
            if let Ok(probe) = planner.probe(kind, |index| self.tiles(index), Some(SOME_START))
                && probe.consumer().is_some()
            {
                probes.push(Probe { dynamic: split.to_vec(), ..probe });
            }
        }
        probes
    }

    /// One in which each loop that `is_kept` has the static size that IREE presented, if it has one
    /// that the kernel takes.
    pub(super) fn keeping_to_form(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        let mut kept = self.clone();
        for (index, size) in self.form.iter().flat_map(|form| &form.sizes).enumerate() {
            if let Some(size) = size.filter(|_| is_kept(index)) {
                kept.space.narrow(index, &Bounds::exactly(size).into());
            }
        }
        if kept.space.witness(&[]).is_some() { kept } else { self.clone() }
    }

    /// `None` if the pattern gets no op with a dynamic size. Its program also serves the further
    /// probes.
    fn dynamic(&self) -> Option<Result<Probe, Dropped>> {
        let dynamic: Vec<_> = (0..self.space.loops).filter(|i| self.can_be_dynamic(*i)).collect();
        if dynamic.is_empty() {
            return None;
        }
        let wishes = |index: usize| {
            if !dynamic.contains(&index) {
                return Vec::new();
            }
            let two_tiles = self.config.tile_of(index).map(|tile| tile.saturating_mul(2));
            two_tiles.into_iter().chain([self.steps(index, 3)]).collect()
        };
        let start = self.form.is_some_and(|form| form.is_filled).then_some(SOME_START);
        let probe = self.keeping_to_form(|_| true).probe(ProbeKind::Dynamic, wishes, start);
        Some(probe.map(|probe| Probe { dynamic, ..probe }))
    }

    pub(super) fn can_be_dynamic(&self, index: usize) -> bool {
        let extent = &self.space.extents[index];
        if let Some(form) = self.form {
            return form.sizes.get(index) == Some(&None);
        }
        // IREE proves a negated test, or one of a product, of static sizes only.
        let needs_static_size = self.pattern.size_tests().any(|(id, test)| {
            !test.is_plain() && self.space.extents_of(id).is_some_and(|all| all.contains(&index))
        });
        // Where the accumulator is a fill, IREE splits a tiled size that is a dynamic multiple in
        // two before it applies patterns.
        let is_split = matches!(self.op, Matmul::Plain(_))
            && self.required_start.is_some()
            && self.config.tile_of(index).is_some()
            && extent.multiple > 1;
        extent.fixed().is_none() && !needs_static_size && !is_split
    }

    /// The size that is `count` steps above an extent's smallest.
    fn steps(&self, index: usize, count: i64) -> i64 {
        let extent = &self.space.extents[index];
        extent.smallest().unwrap_or(1).saturating_add(extent.multiple.saturating_mul(count))
    }

    /// `wishes` gives the sizes that an extent should reach, the best first.
    pub(super) fn probe(
        &self,
        kind: ProbeKind,
        wishes: impl Fn(usize) -> Vec<i64>,
        start: Option<f64>,
    ) -> Result<Probe, Dropped> {
        let Some(sizes) = self.sizes(wishes) else {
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

    fn sizes(&self, wishes: impl Fn(usize) -> Vec<i64>) -> Option<Vec<i64>> {
        // IREE folds away a generic's dimensions of size 1 before any pattern sees it.
        let fallback = matches!(self.op, Matmul::Plain(_)).then_some(2);
        grant(&self.space, |index| wishes(index).into_iter().chain(fallback).collect())
    }
}

/// Grants each extent in turn the first of its wishes that `space` still admits.
pub(super) fn grant(space: &Space, wishes: impl Fn(usize) -> Vec<i64>) -> Option<Vec<i64>> {
    let mut least = vec![1; space.extents.len()];
    for index in 0..least.len() {
        for wish in wishes(index).into_iter().chain([1]) {
            least[index] = wish;
            if space.witness(&least).is_some() {
                break;
            }
        }
    }
    space.witness(&least)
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

/// Its maps, if it matches a plain contraction of two inputs.
pub(super) fn plain_maps(pattern: &Pattern) -> Option<&[AffineMap]> {
    let (_, contraction) = pattern.contraction()?;
    let is_plain = contraction.family == Family::Matmul
        && (contraction.maps.len(), contraction.elements.len()) == (3, 3)
        && contraction.maps.iter().all(|map| !map.results.contains(&None));
    is_plain.then_some(&contraction.maps)
}

fn plain_matmul(pattern: &Pattern) -> Result<(Matmul, Space), String> {
    let maps = plain_maps(pattern)
        .ok_or("it matches neither a plain contraction of two inputs nor a data-tiled one")?;
    Ok((Matmul::Plain(maps.to_vec()), Space::of(pattern)))
}

fn data_tiled_matmul(pattern: &Pattern, kernel: &Function) -> Result<(Matmul, Space), String> {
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
    Ok((Matmul::DataTiled(layout.clone().into()), space))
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
                space
                    .narrow(extent, &Extent::from(Bounds { multiple: *size, ..Bounds::default() }));
            }
        }
    }
}
