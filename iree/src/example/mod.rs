//! Examples: whole programs that a pattern should take. They go through IREE's real pipeline, for
//! patterns that only a tuning spec can apply.

mod ops;
mod sizes;

use crate::spelling::GENERIC_OP;
use ops::Function;
use ukembed_model::{Contraction, Family, OpKind, Pattern, Space};

/// How many tiles an example has along a size that is open. The second is for an op that an
/// earlier matcher takes.
const TILE_COUNTS: [i64; 2] = [2, 3];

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
    let mut functions: Vec<Function> = Vec::new();
    for tiles in TILE_COUNTS {
        let function = match (pattern.dag(), contraction) {
            (Some(dag), _) => ops::of_dag(dag, &sizes::of_dag(dag, pattern, space, tiles)),
            (None, Some(contraction)) => of_contraction(contraction, pattern, space, tiles)?,
            (None, None) => return Err("its conditions do not fix an op".into()),
        };
        if !functions.contains(&function) {
            functions.push(function);
        }
    }
    // A PDL pattern may match before a spec could, and other ops have named forms that IREE leaves be.
    let are_exhaustive = pattern.family() == Some(Family::Matmul)
        && !pattern.is_pdl()
        && pattern.unmodelled_conditions().next().is_none();
    let forms = functions.iter().flat_map(|it| [Some(it.alone()), it.with_consumer()]);
    let programs = forms.flatten().collect();
    Ok(Examples { programs, are_exhaustive, has_one_shape: functions.len() == 1 })
}

fn of_contraction(
    contraction: &Contraction,
    pattern: &Pattern,
    space: &Space,
    tiles: i64,
) -> Result<Function, String> {
    if let Some(op) = pattern.root_name()
        && op.name != GENERIC_OP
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
    match (contraction.family, shapes.len()) {
        (Family::Matmul, 3) => Ok(ops::matmul(&contraction.maps, &shapes, start)),
        (Family::Convolution, 3) => Ok(ops::convolution(&contraction.maps, &shapes, start)),
        (Family::Attention, 5 | 7) => Ok(ops::attention(&contraction.maps, &shapes)),
        (_, count) => Err(format!("ukembed writes no such op of {count} operands")),
    }
}
