//! The tensors of a probe, with the sizes that its text gives them.

use super::ops::list;
use super::shape::Probe;
use std::fmt;
use ukembed_model::{Element, Shaped};

/// The value that holds a dynamic extent's size.
pub(super) fn size_name(extent: &usize) -> String {
    format!("%size{extent}")
}

#[derive(Clone, Copy)]
pub(super) struct Size {
    /// For a dynamic size, the one to run with.
    pub value: i64,
    /// Its extent, if it is dynamic.
    pub dynamic: Option<usize>,
}

/// A number, or the name of a value.
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.dynamic {
            Some(extent) => f.write_str(&size_name(extent)),
            None => self.value.fmt(f),
        }
    }
}

#[derive(Clone)]
pub(super) struct Tensor {
    pub sizes: Vec<Size>,
    pub element: Element,
}

impl Tensor {
    /// One with these of its dimensions, in this order.
    pub(super) fn select(&self, dimensions: &[usize]) -> Self {
        let sizes = dimensions.iter().map(|dimension| self.sizes[*dimension]).collect();
        Self { sizes, element: self.element.clone() }
    }

    /// One with a static dimension for each group of its own.
    pub(super) fn collapse(&self, groups: &[&[usize]]) -> Self {
        let size = |group: &&[usize]| Size {
            value: group.iter().map(|dimension| self.sizes[*dimension].value).product(),
            dynamic: None,
        };
        Self { sizes: groups.iter().map(size).collect(), element: self.element.clone() }
    }

    pub(super) fn with_element(&self, element: &Element) -> Self {
        Self { sizes: self.sizes.clone(), element: element.clone() }
    }

    /// With the sizes that it is run with.
    pub(super) fn shape(&self) -> Shaped {
        let dims = self.sizes.iter().map(|size| Some(size.value)).collect();
        Shaped { dims, element: self.element.clone() }
    }

    pub(super) fn dynamic_sizes(&self) -> String {
        list(self.sizes.iter().filter(|size| size.dynamic.is_some()))
    }

    /// The op that makes room for one.
    pub(super) fn empty(&self) -> String {
        format!("tensor.empty({}) : {self}", self.dynamic_sizes())
    }
}

/// Its type.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dims = self.sizes.iter().map(|size| size.dynamic.is_none().then_some(size.value));
        Shaped { dims: dims.collect(), element: self.element.clone() }.fmt(f)
    }
}

impl Probe {
    pub(super) fn operands(&self) -> Vec<Tensor> {
        let size = |extent: &usize| Size {
            value: self.sizes[*extent],
            dynamic: self.dynamic.contains(extent).then_some(*extent),
        };
        let tensor = |(extents, shape): (&Vec<usize>, Shaped)| Tensor {
            sizes: extents.iter().map(size).collect(),
            element: shape.element,
        };
        self.space.operands.values().zip(self.shapes()).map(tensor).collect()
    }
}
