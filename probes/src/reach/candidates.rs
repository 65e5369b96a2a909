//! The sources that IREE might make into an op which a pattern takes.
//!
//! They are tried in order, up to the first that gets to the pattern. First come the op that the pattern
//! names, or a `linalg.generic` and each named op that fits, with dynamic and with static sizes. A pattern
//! that only a later one gets to has a note: a `linalg.contract`, whose loops IREE does not put in order; an op
//! with a consumer or a producer that keeps its loops apart; and one with a further loop that IREE collapses.

use super::source::{Loop, Route, Source, is_joined_to_next};
use ukembed_iree::spelling::{CONTRACT_OP, GENERIC_OP, named_contractions};
use ukembed_model::{AffineMap, Pattern, Space};

/// Each choice of this many pairs of loops is joined in turn. A matmul has a batch, M and N.
const MOST_JOINS: usize = 3;

/// They are in the order of their routes, and for each route the most dynamic come first. There is
/// none unless the pattern is for a plain contraction, with conditions that are all modelled and sizes
/// that meet them.
pub fn sources(pattern: &Pattern) -> Vec<Source> {
    let space = Space::of(pattern);
    let Some(fixed) = static_source(pattern, &space) else { return Vec::new() };
    let mut dynamic = Vec::new();
    if fixed.start.is_none() {
        dynamic.extend(dynamic_source(&space, &fixed, &|_| true));
    }
    // Where the accumulator is a fill, a parallel loop that is a dynamic multiple gets split.
    let filled = Source { start: fixed.start.or(Some(0.0)), ..fixed.clone() };
    let stays_whole = |index| !fixed.is_parallel(index) || space.extents[index].multiple == 1;
    dynamic.extend(dynamic_source(&space, &filled, &stays_whole));
    dynamic.extend(sources_before_a_split(pattern, &space, &filled));

    let shapes = [dynamic, vec![filled.clone()]].concat();

    let mut sources = Vec::new();
    for shape in &shapes {
        for op in names(pattern, shape) {
            sources.push(spell(shape, op, Route::Ordinary));
        }
    }
    let mut with_neighbours = names(pattern, &filled);
    let can_be_generic = pattern.root_name().is_none_or(|op| op.name == GENERIC_OP);
    if can_be_generic {
        sources.extend(shapes.iter().map(|shape| spell(shape, CONTRACT_OP, Route::Contract)));
        with_neighbours.push(CONTRACT_OP);
    }
    sources.extend(with_neighbours.into_iter().map(|op| spell(&filled, op, Route::Neighbours)));
    if can_be_generic {
        sources.extend(source_before_a_collapse(&filled));
    }
    sources
}

/// The ops that a program would ordinarily have for it. IREE treats a named op unlike a generic.
fn names<'p>(pattern: &'p Pattern, source: &Source) -> Vec<&'p str> {
    match pattern.root_name() {
        Some(op) if op.name != GENERIC_OP => vec![op.name.as_str()],
        _ => [vec![GENERIC_OP], named_contractions(&source.maps)].concat(),
    }
}

fn spell(source: &Source, op: &str, route: Route) -> Source {
    Source { op: op.into(), route, ..source.clone() }
}

fn static_source(pattern: &Pattern, space: &Space) -> Option<Source> {
    if pattern.first_unmodelled().is_some() {
        return None;
    }
    let start = match pattern.fill() {
        Some((_, fill)) => Some(fill.number?),
        None => None,
    };
    Some(Source {
        op: GENERIC_OP.into(),
        route: Route::Ordinary,
        maps: AffineMap::loops_of(pattern.plain_maps()?)?,
        loops: space.grant(&|_| vec![2])?.into_iter().map(Loop::Static).collect(),
        elements: space.elements.values().map(|(element, _)| element.clone()).collect(),
        start,
    })
}

/// `fixed` with each open loop dynamic that `is_wanted`, if there is any.
fn dynamic_source(
    space: &Space,
    fixed: &Source,
    is_wanted: &dyn Fn(usize) -> bool,
) -> Option<Source> {
    // A dynamic size passes a negated test for lack of a proof.
    let is_dynamic = |index: usize| {
        is_wanted(index)
            && space.extents[index].fixed().is_none()
            && !space.has_test_of(index, |test| test.negated)
    };
    let sizes = least_sizes(space, &|index| (!is_dynamic(index)).then_some(2))?;
    let mut source = fixed.clone();
    for (index, size) in sizes.into_iter().enumerate() {
        source.loops[index] = match is_dynamic(index) {
            true => Loop::Dynamic(space.extents[index].multiple),
            false => Loop::Static(size),
        };
    }
    (0..space.loops).any(is_dynamic).then_some(source)
}

/// Sizes in which each loop that `least` gives a size for is the smallest from there up, so that a
/// bound on a product is met by the other loops.
fn least_sizes(space: &Space, least: &dyn Fn(usize) -> Option<i64>) -> Option<Vec<i64>> {
    let mut sizes = vec![None; space.loops];
    for index in 0..space.loops {
        sizes[index] = least(index).and_then(|least| space.extents[index].at_least(least));
        if space.with_sizes(&sizes).is_none() {
            sizes[index] = None;
        }
    }
    space.with_sizes(&sizes)?.grant(&|_| vec![2])
}

/// Those in which pairs of the pattern's parallel loops are still one dynamic multiple each.
fn sources_before_a_split(pattern: &Pattern, space: &Space, filled: &Source) -> Vec<Source> {
    let mut outer_loops: Vec<usize> = Vec::new();
    for index in (0..space.loops.saturating_sub(1)).rev() {
        let can_be_outer = filled.is_parallel(index)
            && is_joined_to_next(&filled.maps, index)
            && space.extents[index].fixed().is_none();
        if can_be_outer && !outer_loops.contains(&(index + 1)) && outer_loops.len() < MOST_JOINS {
            outer_loops.push(index);
        }
    }
    let tile = |index| pattern.config().and_then(|config| config.tile_of(index));
    let mut sources = Vec::new();
    for choice in 1..1_usize << outer_loops.len() {
        let chosen = outer_loops.iter().enumerate().filter(|(bit, _)| choice >> bit & 1 == 1);
        let chosen: Vec<_> = chosen.map(|(_, index)| *index).collect();
        let is_inner = |index: usize| chosen.iter().any(|outer| outer + 1 == index);
        let least = |index| is_inner(index).then(|| tile(index).unwrap_or(2).max(2));
        let Some(sizes) = least_sizes(space, &least) else { continue };
        let loops = sizes.iter().copied().map(Loop::Static).collect();
        let mut source = Source { loops, ..filled.clone() };
        // They are in falling order, so a join renumbers none that is still to come.
        for outer in chosen {
            join(&mut source, outer, sizes[outer + 1]);
        }
        sources.push(source);
    }
    sources
}

/// Makes one dynamic loop of `outer` and the next, whose size is `inner`.
fn join(source: &mut Source, outer: usize, inner: i64) {
    source.loops.remove(outer + 1);
    source.loops[outer] = Loop::Dynamic(inner);
    for map in &mut source.maps {
        map.retain(|index| *index != outer + 1);
        map.iter_mut().filter(|index| **index > outer).for_each(|index| *index -= 1);
    }
}

/// With one more loop, of size 1, before the first reduction.
fn source_before_a_collapse(filled: &Source) -> Option<Source> {
    let reduction = (0..filled.loops.len()).find(|index| !filled.is_parallel(*index))?;
    let mut source = spell(filled, CONTRACT_OP, Route::Collapse);
    source.loops.insert(reduction, Loop::Static(1));
    for map in &mut source.maps {
        let position = map.iter().position(|index| *index == reduction);
        map.iter_mut().filter(|index| **index >= reduction).for_each(|index| *index += 1);
        if let Some(position) = position {
            map.insert(position, reduction);
        }
    }
    Some(source)
}
