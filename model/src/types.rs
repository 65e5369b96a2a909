//! Types and indexing maps.

use crate::ir::Text;
use nanoserde::{DeBin, SerBin};
use std::fmt;

/// The type of one number, such as `bf16`, `i8` or `f8E4M3FN`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerBin, DeBin)]
pub struct Element {
    name: String,
}

impl Element {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its width, which its name gives.
    pub fn bits(&self) -> Option<u64> {
        let kinds = ["f", "bf", "tf", "i", "si", "ui"];
        let width = kinds.iter().find_map(|kind| self.name.strip_prefix(kind))?;
        width.split('E').next()?.parse().ok()
    }

    pub fn is_float(&self) -> bool {
        self.name.starts_with(['f', 'b', 't'])
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// Dimensions and an element type.
#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Shaped {
    /// `None` is `?`.
    pub dims: Vec<Option<i64>>,
    pub element: Element,
}

impl Shaped {
    /// Reads a ranked tensor, memref or vector.
    pub fn read(text: Text<'_>) -> Option<Self> {
        if !["tensor", "memref", "vector"].contains(&text.head()) {
            return None;
        }
        let mut rest = text.body().split().next()?.0;
        let mut dims = Vec::new();
        while rest.starts_with(|c: char| c.is_ascii_digit() || "?*[".contains(c)) {
            let (dim, after) = rest.split_once('x')?;
            dims.push(if dim == "?" { None } else { Some(dim.parse().ok()?) });
            rest = after;
        }
        Some(Self { dims, element: Element::new(rest) })
    }

    pub fn rank(&self) -> usize {
        self.dims.len()
    }

    /// Its size, if that is static.
    pub fn bytes(&self) -> Option<u64> {
        let mut bits = self.element.bits()?;
        for dim in &self.dims {
            bits = bits.saturating_mul((*dim)?.unsigned_abs());
        }
        Some(bits.div_ceil(8))
    }

    /// Such as `4x?xf16`.
    pub fn sizes_and_element(&self) -> String {
        let dims = self.dims.iter().map(|dim| dim.map_or("?x".into(), |dim| format!("{dim}x")));
        dims.chain([self.element.to_string()]).collect()
    }
}

/// As a tensor.
impl fmt::Display for Shaped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tensor<{}>", self.sizes_and_element())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum TypeKind {
    Tensor,
    /// A tensor with an encoding, which only an exact comparison sees.
    EncodedTensor,
    UnrankedTensor,
    MemRef,
    Vector,
    Scalar,
    Other,
}

/// The type of a value.
#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Type {
    pub kind: TypeKind,
    /// A scalar's has no dimensions.
    pub shape: Option<Shaped>,
    text: String,
}

impl Type {
    pub fn read(text: Text<'_>) -> Self {
        let mut shape = Shaped::read(text);
        let element = Element::new(text.0);
        let kind = match text.head() {
            "tensor" if shape.is_none() => TypeKind::UnrankedTensor,
            "tensor" if text.body().split().count() > 1 => TypeKind::EncodedTensor,
            "tensor" => TypeKind::Tensor,
            "memref" => TypeKind::MemRef,
            "vector" => TypeKind::Vector,
            name if name == "index" || name == "complex" || element.bits().is_some() => {
                shape = Some(Shaped { dims: Vec::new(), element });
                TypeKind::Scalar
            }
            _ => TypeKind::Other,
        };
        Self { kind, shape, text: text.0.into() }
    }

    pub fn tensor(shape: Shaped) -> Self {
        Self { kind: TypeKind::Tensor, text: shape.to_string(), shape: Some(shape) }
    }

    pub fn is_tensor(&self) -> bool {
        matches!(self.kind, TypeKind::Tensor | TypeKind::EncodedTensor | TypeKind::UnrankedTensor)
    }

    /// Its element type, or itself if it has none.
    pub fn element(&self) -> Element {
        self.shape.as_ref().map_or_else(|| Element::new(&self.text), |shape| shape.element.clone())
    }

    /// Such as `4x?xf16`.
    pub fn sizes_and_element(&self) -> String {
        self.shape.as_ref().map_or_else(|| self.text.clone(), Shaped::sizes_and_element)
    }

    /// Whether a cast leads from one to the other: they differ only where a size is dynamic.
    pub fn is_compatible(&self, other: &Self) -> bool {
        let (Some(a), Some(b)) = (&self.shape, &other.shape) else { return self == other };
        let is_same_kind = self.kind == other.kind || (self.is_tensor() && other.is_tensor());
        let agree = |(a, b): (&Option<i64>, &Option<i64>)| a.is_none() || b.is_none() || a == b;
        let sizes_agree = a.rank() == b.rank() && a.dims.iter().zip(&b.dims).all(agree);
        is_same_kind && a.element == b.element && sizes_agree
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// An indexing map.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerBin, DeBin)]
pub struct AffineMap {
    pub loops: usize,
    /// For each dimension of the operand, the loop that indexes it. `None` is any other expression.
    pub results: Vec<Option<usize>>,
    pub has_symbols: bool,
    text: String,
}

impl AffineMap {
    /// The map from `loops` loops to these of them, as MLIR prints it.
    pub fn projection(loops: usize, results: &[usize]) -> Self {
        let names = |indices: &[usize]| Vec::from_iter(indices.iter().map(|it| format!("d{it}")));
        let all = names(&Vec::from_iter(0..loops)).join(", ");
        let text = format!("affine_map<({all}) -> ({})>", names(results).join(", "));
        let results = results.iter().copied().map(Some).collect();
        Self { loops, results, has_symbols: false, text }
    }

    /// One for each operand, which has these loops as its dimensions.
    pub fn projections(operands: &[Vec<usize>]) -> Vec<Self> {
        let loops = operands.concat().into_iter().max().map_or(0, |last| last + 1);
        operands.iter().map(|results| Self::projection(loops, results)).collect()
    }

    /// The loop of each dimension of each operand. `None` if a dimension is not just a loop.
    pub fn loops_of(maps: &[Self]) -> Option<Vec<Vec<usize>>> {
        let mut operands = vec![Vec::new(); maps.len()];
        for (operand, map) in maps.iter().enumerate() {
            for result in &map.results {
                operands[operand].push((*result)?);
            }
        }
        Some(operands)
    }

    pub(crate) fn read(text: Text<'_>) -> Option<Self> {
        if text.head() != "affine_map" {
            return None;
        }
        let (dims, results) = text.body().0.split_once("->")?;
        let has_symbols = dims.contains('[');
        let dims: Vec<_> = Text(dims).body().split().collect();
        let results = Text(results.trim()).body().split();
        let results = results.map(|result| dims.iter().position(|dim| *dim == result)).collect();
        Some(Self { loops: dims.len(), results, has_symbols, text: text.0.into() })
    }

    /// The size of each dimension of the operand, for loops of these sizes. `None` unless each index
    /// is a sum of loops and numbers, with factors.
    pub fn operand_sizes(&self, loops: &[i64]) -> Option<Vec<i64>> {
        let (_, results) = Text(&self.text).body().0.split_once("->")?;
        let greatest = |factor: &str| match factor.strip_prefix('d') {
            Some(index) => Some(loops.get(index.parse::<usize>().ok()?)? - 1),
            None => factor.parse().ok().filter(|number| *number >= 0),
        };
        let mut sizes = Vec::new();
        for result in Text(results.trim()).body().split() {
            let mut size = 1i64;
            for term in result.0.split(" + ") {
                let mut factors = term.split(" * ");
                size = size.checked_add(
                    factors.try_fold(1i64, |all, it| all.checked_mul(greatest(it)?))?,
                )?;
            }
            sizes.push(size);
        }
        Some(sizes)
    }

    pub fn read_all(list: Text<'_>) -> Option<Vec<Self>> {
        list.items()?.into_iter().map(Self::read).collect()
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
