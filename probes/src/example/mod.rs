//! Examples: whole programs that a pattern should take. They go through IREE's real pipeline, for
//! patterns that only a tuning spec can apply.

mod ops;
mod sizes;

use ops::Function;
use ukembed_iree::spelling::{CONTRACT_OP, GENERIC_OP};
use ukembed_model::{Contraction, Family, OpKind, Pattern, Space};

/// How many tiles an example has along a size that is open.
const TILES: i64 = 2;
/// For an op that an earlier matcher takes.
const MORE_TILES: i64 = 3;

pub struct Examples {
    /// The first that the pattern takes is its probe.
    pub programs: Vec<String>,
    /// Whether no other op can reach the pattern, if none of these does.
    pub are_exhaustive: bool,
    /// Whether they all have the same sizes.
    pub has_one_shape: bool,
}

/// The error says why the pattern has none.
pub fn examples(pattern: &Pattern, space: &Space) -> Result<Examples, String> {
    let contraction = pattern.contraction().map(|(_, contraction)| contraction);
    let written = |tiles| match (pattern.dag(), contraction) {
        (Some(dag), _) => Ok(vec![ops::of_dag(dag, &sizes::of_dag(dag, pattern, space, tiles))]),
        (None, Some(contraction)) => of_contraction(contraction, pattern, space, tiles),
        (None, None) => {
            Err("it states no indexing maps and no DAG, so it does not fix an op".into())
        }
    };
    let (mut functions, larger) = (written(TILES)?, written(MORE_TILES)?);
    let has_one_shape = functions == larger;
    if !has_one_shape {
        functions.extend(larger);
    }
    // A PDL pattern may match before a spec could, and other ops have named forms that IREE leaves be.
    let are_exhaustive = pattern.family() == Some(Family::Matmul)
        && !pattern.is_pdl()
        && pattern.unmodelled_conditions().next().is_none()
        && (pattern.root_name().is_none() || contraction.is_some_and(has_loops_in_order));
    let forms = functions.iter().flat_map(|it| [Some(it.alone()), it.with_consumer()]);
    let programs = forms.flatten().collect();
    Ok(Examples { programs, are_exhaustive, has_one_shape })
}

/// IREE gives a generic this order. One in another order comes only from collapsing a larger op.
fn has_loops_in_order(contraction: &Contraction) -> bool {
    let results = contraction.maps.last().into_iter().flat_map(|map| &map.results);
    results.enumerate().all(|(position, index)| *index == Some(position))
}

/// The op in each form that a program may have it in.
fn of_contraction(
    contraction: &Contraction,
    pattern: &Pattern,
    space: &Space,
    tiles: i64,
) -> Result<Vec<Function>, String> {
    if let Some(op) = pattern.root_name()
        && ![GENERIC_OP, CONTRACT_OP].contains(&op.name.as_str())
        && op.kind != OpKind::Attention
    {
        return Err(format!("ukembed writes no `{}`", op.name));
    }
    if contraction.maps.is_empty() {
        return Err("it states no indexing maps, so it does not fix an op".into());
    }
    let shapes = sizes::of_contraction(contraction, pattern, space, tiles);
    let shapes = shapes.ok_or("no sizes were found that it matches")?;
    let start = pattern.fill().and_then(|(_, fill)| fill.number).unwrap_or(0.0);
    let maps = &contraction.maps;
    match (contraction.family, shapes.len()) {
        (Family::Matmul, 3) => {
            Ok(vec![ops::generic(maps, &shapes, start), ops::contract(maps, &shapes, start)])
        }
        (Family::Convolution, 3) => Ok(vec![ops::generic(maps, &shapes, start)]),
        (Family::Attention, 5 | 7) => Ok(vec![ops::attention(maps, &shapes)]),
        (_, count) => Err(format!("ukembed writes no such op of {count} operands")),
    }
}
