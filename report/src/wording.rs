//! Loops, layouts and sizes, in a kernel author's words.

use ukembed_diagnostics::join;
use ukembed_model::{AffineMap, Bounds, DispatchOp, Family, Size, SizeTest, Slot};

/// The bound that IREE gives a size of which it was told nothing.
const ANY_INDEX: i64 = (1 << 53) - 1;

pub fn family(family: Family) -> &'static str {
    match family {
        Family::Matmul => "a contraction",
        Family::Convolution => "a convolution",
        Family::Attention => "attention",
    }
}

pub fn slot(slot: Slot) -> String {
    match slot {
        Slot::Operand(position) => format!("operand {position}"),
        Slot::Result(position) => format!("result {position}"),
    }
}

/// The names of a contraction's loops: B, M, N and K, numbered where there are several of one.
pub fn loop_names(maps: &[AffineMap]) -> Option<Vec<String>> {
    let [lhs, rhs, output] = maps else { return None };
    let letter =
        |index: usize| match [lhs, rhs, output].map(|map| map.results.contains(&Some(index))) {
            [true, true, true] => Some('B'),
            [true, false, true] => Some('M'),
            [false, true, true] => Some('N'),
            [true, true, false] => Some('K'),
            _ => None,
        };
    let letters: Vec<_> = (0..lhs.loops).map(letter).collect::<Option<_>>()?;
    let name = |(index, letter): (usize, &char)| {
        let count = |letters: &[char]| letters.iter().filter(|other| *other == letter).count();
        if count(&letters) == 1 {
            letter.to_string()
        } else {
            format!("{letter}{}", count(&letters[..index]))
        }
    };
    Some(letters.iter().enumerate().map(name).collect())
}

/// Such as `(M, K) x (N, K) -> (M, N)`.
pub fn layout(maps: &[AffineMap]) -> Option<String> {
    let names = loop_names(maps)?;
    let operand = |map: &AffineMap| {
        let dims: Option<Vec<_>> = map.results.iter().map(|index| names.get((*index)?)).collect();
        Some(join(dims?))
    };
    Some(format!("({}) x ({}) -> ({})", operand(&maps[0])?, operand(&maps[1])?, operand(&maps[2])?))
}

/// Two lists of maps that differ, in the plainest form that shows how.
pub fn layouts(family: Family, found: &[AffineMap], needed: &[AffineMap]) -> [String; 2] {
    if family == Family::Matmul
        && let (Some(real), Some(wanted)) = (layout(found), layout(needed))
    {
        if real != wanted {
            return [real, wanted];
        }
        let order = |maps| join(loop_names(maps).unwrap_or_default());
        return [format!("{real} with its loops in the order {}", order(found)), order(needed)];
    }
    let results = |map: &AffineMap| {
        let text = map.to_string();
        text.split_once("-> ").map_or("", |(_, results)| results.trim_end_matches('>')).to_owned()
    };
    [format!("indexed as {}", join(found.iter().map(results))), join(needed.iter().map(results))]
}

pub fn loop_name(op: &DispatchOp, index: usize) -> String {
    let names = loop_names(&op.maps).filter(|_| op.family == Some(Family::Matmul));
    names.and_then(|names| names.get(index).cloned()).unwrap_or_else(|| format!("loop {index}"))
}

/// The loop that alone indexes a dimension.
fn loop_of(op: &DispatchOp, slot: Slot, dim: usize) -> Option<usize> {
    let operand = match slot {
        Slot::Operand(position) => position,
        Slot::Result(position) => op.operands.len().checked_sub(op.results.len())? + position,
    };
    *op.maps.get(operand)?.results.get(dim)?
}

pub fn dimension(op: &DispatchOp, at: Slot, dim: usize) -> String {
    match loop_of(op, at, dim) {
        Some(index) if op.family == Some(Family::Matmul) => loop_name(op, index),
        _ => format!("dimension {dim} of {}", slot(at)),
    }
}

/// What a dimension, or the product of several, is or is known to be.
pub fn size(op: &DispatchOp, at: Slot, dims: &[usize], size: Size) -> String {
    let name = product_of(op, at, dims);
    match size {
        Size::Static(size) => format!("{name} is {size}"),
        _ => match known_of(size) {
            Some(known) => format!("{name} is dynamic and IREE knows it to be {known}"),
            None => format!("{name} is dynamic and IREE knows nothing of it"),
        },
    }
}

/// For a size of which a matcher has `seen` nothing, though it is `known` to IREE. The matcher may see it
/// on another operand.
pub fn hidden_size(
    op: &DispatchOp,
    at: Slot,
    dims: &[usize],
    [seen, known]: [Size; 2],
) -> Option<String> {
    let known = known_of(known).filter(|_| known_of(seen).is_none())?;
    let name = product_of(op, at, dims);
    let sizes =
        dims.iter().filter_map(|dim| loop_of(op, at, *dim)).flat_map(|it| op.sizes_of_loop(it));
    let visible = sizes.filter(|(_, size)| dims.len() == 1 && known_of(*size).is_some());
    let elsewhere: String =
        visible.take(1).map(|(it, _)| format!(" (it shows on operand {it})")).collect();
    Some(format!("{name} is known to be {known}, but that is hidden on {}{elsewhere}", slot(at)))
}

fn product_of(op: &DispatchOp, at: Slot, dims: &[usize]) -> String {
    dims.iter().map(|dim| dimension(op, at, *dim)).collect::<Vec<_>>().join(" x ")
}

fn known_of(size: Size) -> Option<String> {
    if let Size::Dynamic(bounds) = size { knowledge(bounds) } else { None }
}

/// `None` if the bounds say no more than holds of every size.
pub fn knowledge(known: Bounds) -> Option<String> {
    let telling = Bounds {
        multiple: known.multiple.filter(|multiple| *multiple > 1),
        min: known.min.filter(|min| *min > 0),
        max: known.max.filter(|max| *max < ANY_INDEX),
    };
    (telling != Bounds::default()).then(|| bounds(telling))
}

pub fn bounds(Bounds { multiple, min, max }: Bounds) -> String {
    let range = match (min, max) {
        (Some(min), Some(max)) if min == max => Some(min.to_string()),
        (Some(min), Some(max)) => Some(format!("from {min} to {max}")),
        (Some(min), None) => Some(format!("at least {min}")),
        (None, Some(max)) => Some(format!("at most {max}")),
        (None, None) => None,
    };
    match (multiple, range) {
        (Some(multiple), Some(range)) => format!("a multiple of {multiple} ({range})"),
        (Some(multiple), None) => format!("a multiple of {multiple}"),
        (None, range) => range.unwrap_or("any size".into()),
    }
}

pub fn requirement(test: &SizeTest) -> String {
    let wanted = bounds(test.bounds);
    if test.negated { format!("a size that is not {wanted}") } else { wanted }
}
