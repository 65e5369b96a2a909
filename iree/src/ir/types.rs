//! Shaped types and indexing maps.

use super::Text;
use nanoserde::{DeBin, SerBin};
use std::fmt;

/// A ranked tensor, memref or vector.
#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Shaped {
    /// `None` is `?`.
    pub dims: Vec<Option<i64>>,
    pub element: String,
}

impl Shaped {
    pub fn read(text: Text<'_>) -> Option<Self> {
        ["tensor", "memref", "vector"].contains(&text.head()).then_some(())?;
        let (mut rest, mut dims) = (text.body().split().next()?.0, Vec::new());
        while rest.starts_with(|c: char| c.is_ascii_digit() || "?*[".contains(c)) {
            let (dim, after) = rest.split_once('x')?;
            dims.push(if dim == "?" { None } else { Some(dim.parse().ok()?) });
            rest = after;
        }
        Some(Self { dims, element: rest.into() })
    }

    /// Its size, if that is static.
    pub fn bytes(&self) -> Option<u64> {
        let bits = self.dims.iter().try_fold(bit_width(&self.element)?, |bits, dim| {
            Some(bits.saturating_mul((*dim)?.unsigned_abs()))
        });
        Some(bits?.div_ceil(8))
    }
}

/// As a tensor.
impl fmt::Display for Shaped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dims: String =
            self.dims.iter().map(|dim| dim.map_or("?x".into(), |dim| format!("{dim}x"))).collect();
        write!(f, "tensor<{dims}{}>", self.element)
    }
}

/// The width of a number type, which its name gives: `bf16`, `i8`, `f8E4M3FN`.
pub fn bit_width(element: &str) -> Option<u64> {
    let width = ["f", "bf", "i", "si", "ui"].iter().find_map(|kind| element.strip_prefix(kind))?;
    width.split('E').next()?.parse().ok()
}

/// An indexing map.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, SerBin, DeBin)]
pub struct AffineMap {
    pub loops: usize,
    /// For each dimension of the operand, the loop that indexes it. `None` is any other expression.
    pub results: Vec<Option<usize>>,
    pub text: String,
}

impl AffineMap {
    pub fn read(text: Text<'_>) -> Option<Self> {
        let (dims, results) =
            text.body().0.split_once("->").filter(|_| text.head() == "affine_map")?;
        let dims: Vec<_> = Text(dims).body().split().collect();
        let results = Text(results.trim())
            .body()
            .split()
            .map(|result| dims.iter().position(|dim| *dim == result));
        Some(Self { loops: dims.len(), results: results.collect(), text: text.0.into() })
    }

    pub fn read_all(list: Text<'_>) -> Option<Vec<Self>> {
        list.items()?.into_iter().map(Self::read).collect()
    }
}

#[test]
fn reads_shapes_and_maps() {
    let shaped =
        Shaped::read(Text("memref<3x?xcomplex<f32>, #gpu.address_space<workgroup>>")).unwrap();
    assert_eq!(shaped.to_string(), "tensor<3x?xcomplex<f32>>");
    assert_eq!(Shaped::read(Text("tensor<3xf4E2M1FN>")).unwrap().bytes(), Some(2));
    assert_eq!(Shaped::read(Text("tensor<*xf32>")), None);
    let map = AffineMap::read(Text("affine_map<(d0, d1, d2) -> (d2, d0 + d1)>")).unwrap();
    assert_eq!((map.loops, map.results), (3, vec![Some(2), None]));
}
