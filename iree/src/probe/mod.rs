//! Probes: small programs that a pattern would match, made from the pattern itself.

mod program;
mod tiling;

pub use tiling::{Axis, Tiling};

use crate::ir::{AffineMap, Shaped, Text};
use crate::model::{Extent, Function, INNER_TILED, Pattern, Space};
use crate::{Result, model::Fill};

/// What a probe's accumulator is filled with when the pattern leaves that open.
const SOME_START: f64 = 5.0;
/// Buffers are addressed with 32 bits.
const MAX_BYTES: u64 = 1 << 31;

#[derive(Clone, Debug)]
pub struct Probe {
    /// `smallest`, `several-tiles` or `dynamic`.
    pub name: &'static str,
    pub op: Matmul,
    pub space: Space,
    /// One for each extent. For a dynamic one, the size to run it with.
    pub sizes: Vec<i64>,
    /// The extents that the program takes at run time, in the order in which it does.
    pub dynamic: Vec<usize>,
    /// For each extent, what one workgroup gets of it.
    pub tile: Vec<i64>,
    /// What the accumulator is filled with. With `None` it is an input.
    pub start: Option<f64>,
}

#[derive(Clone, Debug)]
pub enum Matmul {
    Plain(Vec<AffineMap>),
    /// With the `ukernel_info`'s layout attribute.
    DataTiled(String),
}

impl Probe {
    /// The probes of a pattern and its kernel. The error says why there can be none.
    pub fn all(pattern: &Pattern, kernel: &Function) -> Result<Vec<Self>> {
        if let Some(part) = pattern.unmodelled.first() {
            return Err(format!("it is not known which ops meet {}", part.name));
        }
        pattern.descriptor().ok_or("its kernel is inlined by a strategy of its own")?;
        let tile = pattern
            .config()
            .and_then(|config| config.tile)
            .ok_or("the pattern sets no `workgroup` tile")?;
        let (op, space) = matmul(pattern, kernel)?;
        let tile_of = |extent: usize| tile.get(extent).copied().filter(|tile| *tile > 0);
        let required = pattern
            .fill
            .as_ref()
            .map(|fill| fill.number().ok_or(not_a_number(fill)))
            .transpose()?;
        let probe = |name, least: &dyn Fn(usize, &Extent) -> Option<i64>, start| {
            // A dimension that cannot grow that far stays as small as it is.
            let least = space
                .extents
                .iter()
                .enumerate()
                .map(|(i, extent)| least(i, extent).and_then(|size| extent.at_least(size)));
            let sizes =
                space.witness(pattern, &least.map(|size| size.unwrap_or(1)).collect::<Vec<_>>())?;
            let tile = sizes
                .iter()
                .enumerate()
                .map(|(i, size)| tile_of(i).map_or(*size, |tile| tile.min(*size)))
                .collect();
            let probe = Self {
                name,
                op: op.clone(),
                space: space.clone(),
                sizes,
                dynamic: Vec::new(),
                tile,
                start: required.or(start),
            };
            probe
                .shapes()
                .iter()
                .all(|shape| shape.bytes().is_some_and(|bytes| bytes < MAX_BYTES))
                .then_some(probe)
        };
        let tiles = |count: i64, i, extent: &Extent| {
            let fits = |count: i64| extent.at_least(tile_of(i)?.saturating_mul(count));
            fits(count).or(fits(2))
        };

        // IREE folds away a plain op's dimensions of size 1 before any pattern sees it.
        let least = matches!(op, Matmul::Plain(_)).then_some(2);
        let smallest = probe("smallest", &|_, _| least, None)
            .ok_or("no shape of a practical size was found that it matches")?;
        // The second smallest reduction finds a kernel whose step is larger than the pattern's divisor.
        let several = probe(
            "several-tiles",
            &|i, extent| tiles(3, i, extent).or(extent.next()),
            Some(SOME_START),
        );
        let longer = |extent: &Extent| {
            extent.at_least(extent.smallest()?.saturating_add(extent.multiple.saturating_mul(3)))
        };
        let dynamic = probe("dynamic", &|i, extent| tiles(2, i, extent).or(longer(extent)), None)
            .and_then(|mut probe| {
                // IREE proves a negated test, or one of a product, of static sizes only.
                let mut strict =
                    pattern.sizes.iter().filter(|rule| rule.negated || rule.dims.len() > 1);
                let pinned: Vec<_> = strict
                    .by_ref()
                    .filter_map(|rule| space.extents_of(pattern, rule))
                    .flatten()
                    .collect();
                // Where the accumulator is a fill, IREE splits a tiled size that is a dynamic multiple in
                // two before it applies patterns.
                let splits = matches!(op, Matmul::Plain(_)) && required.is_some();
                let is_split =
                    |i: usize| splits && tile_of(i).is_some() && space.extents[i].multiple > 1;
                let is_open = |i: &usize| {
                    space.extents[*i].fixed().is_none() && !pinned.contains(i) && !is_split(*i)
                };
                probe.dynamic = (0..space.loops).filter(is_open).collect();
                (!probe.dynamic.is_empty()).then_some(probe)
            });
        Ok([smallest].into_iter().chain(several).chain(dynamic).collect())
    }

    /// The operands' types, with the sizes that it is run with.
    pub fn shapes(&self) -> Vec<Shaped> {
        self.shapes_with(|_| false)
    }

    /// The operands' types, as the program has them.
    fn types(&self) -> Vec<Shaped> {
        self.shapes_with(|extent| self.dynamic.contains(&extent))
    }

    fn shapes_with(&self, is_dynamic: impl Fn(usize) -> bool) -> Vec<Shaped> {
        let sizes: Vec<_> = self
            .sizes
            .iter()
            .enumerate()
            .map(|(i, size)| (!is_dynamic(i)).then_some(*size))
            .collect();
        self.space
            .operands
            .keys()
            .filter_map(|operand| self.space.shape(*operand, &sizes))
            .collect()
    }

    /// Its name and operands, for a message.
    pub fn describe(&self) -> String {
        let types: Vec<_> = self.types().iter().map(Shaped::to_string).collect();
        format!("the `{}` probe ({})", self.name, types.join(", "))
    }
}

fn not_a_number(fill: &Fill) -> String {
    format!("the accumulator's value, {}, is not a plain number", fill.value)
}

/// What kind of matmul the pattern matches, and its space with every operand filled in.
fn matmul(pattern: &Pattern, kernel: &Function) -> Result<(Matmul, Space)> {
    let mut space = Space::of(pattern);
    let is_plain =
        |maps: &[AffineMap]| maps.len() == 3 && maps.iter().all(|map| !map.results.contains(&None));
    if let Some(contraction) =
        pattern.contraction.as_ref().filter(|c| is_plain(&c.maps) && c.types.len() == 3)
    {
        return Ok((Matmul::Plain(contraction.maps.clone()), space));
    }
    if pattern.root_name.as_deref() != Some(INNER_TILED) || space.loops != 3 {
        return Err(
            "it matches neither a plain contraction of two inputs nor a data-tiled one".into()
        );
    }
    let layout = kernel
        .layout
        .clone()
        .ok_or("its kernel has no `ukernel_info` that gives the data-tiled layout")?;
    // What the pattern leaves open about the tiles, the signature settles.
    for (operand, parameter) in kernel.parameters.iter().enumerate() {
        let shape = Shaped::read(Text(parameter))
            .ok_or("its kernel takes something that is not a ranked tensor")?;
        if !space.operands.contains_key(&operand) {
            space.set_rank(pattern, operand, shape.dims.len());
        }
        for (extent, size) in space.operands[&operand].iter().zip(&shape.dims).skip(2) {
            space.extents[*extent] =
                Extent { min: size.unwrap_or(1), max: *size, ..Extent::default() };
        }
        space.elements.entry(operand).or_insert((shape.element, kernel.at));
    }
    // IREE gives a matmul this layout only within these bounds, which count elements and not tiles.
    for (info, layout) in kernel.info.iter().filter_map(|info| Some((info, info.layout.as_ref()?)))
    {
        for (index, tile) in [layout.m, layout.n, layout.k].into_iter().enumerate() {
            let tiles =
                |size: Option<i64>| Some((size?.max(1) - 1) / tile.filter(|tile| *tile > 0)? + 1);
            for rule in info.sizes.iter().filter(|rule| rule.dims == [index as i64]) {
                let whole = rule.multiple.filter(|multiple| {
                    tile.is_some_and(|tile| multiple.checked_rem(tile) == Some(0))
                });
                let (multiple, min) = (tiles(whole).unwrap_or(1), tiles(rule.min).unwrap_or(1));
                let bounds = Extent { multiple, min, max: tiles(rule.max), sources: Vec::new() };
                space.extents[index] = space.extents[index].meet(&bounds);
            }
        }
    }
    Ok((Matmul::DataTiled(layout), space))
}
