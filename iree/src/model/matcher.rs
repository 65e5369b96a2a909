//! The transform ops that match a contraction, a convolution or attention.

use super::pattern::{Contraction, Family};
use crate::ir::{AffineMap, Op};

/// Some loops, each given as an operand and a dimension of it.
pub(super) type Dims = Vec<(usize, usize)>;

/// What `op` requires of the root, if it is one of these matchers.
pub(super) fn read(op: &Op<'_>) -> Option<Contraction> {
    let maps = op.get("indexing_maps").and_then(AffineMap::read_all).unwrap_or_default();
    let (family, keys): (_, &[&str]) = match op.name.strip_prefix("transform.iree.match.")? {
        "contraction" => (Family::Matmul, &["lhs", "rhs", "output"]),
        "convolution" => (Family::Convolution, &["lhs", "rhs", "output"]),
        "attention" if maps.len() == 6 => {
            (Family::Attention, &["query", "key", "value", "scale", "mask", "output"])
        }
        "attention" => (Family::Attention, &["query", "key", "value", "scale", "output"]),
        "online_attention" => {
            (Family::Attention, &["query", "key", "value", "scale", "output", "max", "sum"])
        }
        _ => return None,
    };
    let element = |(operand, key)| Some((operand, op.get(&format!("{key}_type"))?.to_string()));
    let elements: Vec<_> = keys.iter().enumerate().filter_map(element).collect();
    let types = elements.iter().filter(|_| family == Family::Matmul).map(|(_, name)| name.clone());
    Some(Contraction { at: op.at, types: types.collect(), maps, family, elements })
}

/// The loops whose sizes each of the matcher's results holds, if its maps tell.
pub(super) fn results(root: &Contraction) -> Option<Vec<Dims>> {
    let maps = &root.maps;
    let place = |operand: usize, index| {
        Some((operand, maps[operand].results.iter().position(|dim| *dim == Some(index))?))
    };
    let output = match (root.family, maps.len()) {
        (Family::Matmul | Family::Convolution, 3) => 2,
        (Family::Attention, 5 | 7) => 4,
        (Family::Attention, 6) => 5,
        _ => return None,
    };
    let mut groups = vec![Dims::new(); 6];
    for index in 0..maps[0].loops {
        let places = [0, 1, 2, output].map(|operand| place(operand, index));
        let group = match (root.family, places.map(|place| place.is_some())) {
            // Batch, M, N and K.
            (Family::Matmul, [true, true, true, _]) => 0,
            (Family::Matmul, [true, false, true, _]) => 1,
            (Family::Matmul, [false, true, true, _]) => 2,
            (Family::Matmul, [true, true, false, _]) => 3,
            // Batch, image, output channel, filter, input channel and depth. The image and the
            // filter index the input only through their sum.
            (Family::Convolution, [true, false, true, _]) => 0,
            (Family::Convolution, [false, false, true, _]) => 1,
            (Family::Convolution, [false, true, true, _]) => 2,
            (Family::Convolution, [false, true, false, _]) => 3,
            (Family::Convolution, [true, true, false, _]) => 4,
            (Family::Convolution, [true, true, true, _]) => 5,
            // Batch, M, N, K1 and K2.
            (Family::Attention, [true, _, true, _] | [_, true, _, true]) => 0,
            (Family::Attention, [true, false, ..]) => 1,
            (Family::Attention, [false, false, true, _]) => 2,
            (Family::Attention, [true, true, ..]) => 3,
            (Family::Attention, [false, true, ..]) => 4,
            _ => continue,
        };
        groups[group].extend(places.into_iter().flatten().next());
    }
    Some(groups)
}
