//! Tensors, with the sizes that a program's text gives them.

use std::fmt;
use ukembed_host::join;
use ukembed_model::{Element, Shaped};

/// The value that holds a dynamic extent's size.
pub(crate) fn size_name(extent: &usize) -> String {
    format!("%size{extent}")
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Dim {
    /// For a dynamic size, the one to run with.
    pub value: i64,
    /// Its extent, if it is dynamic.
    pub dynamic: Option<usize>,
}

/// A number, or the name of a value.
impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.dynamic {
            Some(extent) => f.write_str(&size_name(extent)),
            None => self.value.fmt(f),
        }
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Tensor {
    pub sizes: Vec<Dim>,
    pub element: Element,
}

impl Tensor {
    pub(crate) fn fixed(sizes: &[i64], element: &Element) -> Self {
        let sizes = sizes.iter().map(|value| Dim { value: *value, dynamic: None }).collect();
        Self { sizes, element: element.clone() }
    }

    /// One with these of its dimensions, in this order.
    pub(crate) fn select(&self, dimensions: &[usize]) -> Self {
        let sizes = dimensions.iter().map(|dimension| self.sizes[*dimension]).collect();
        Self { sizes, element: self.element.clone() }
    }

    /// One with a static dimension for each group of its own.
    pub(crate) fn collapse(&self, groups: &[&[usize]]) -> Self {
        let size = |group: &&[usize]| group.iter().map(|it| self.sizes[*it].value).product();
        Self::fixed(&Vec::from_iter(groups.iter().map(size)), &self.element)
    }

    pub(crate) fn with_element(&self, element: &Element) -> Self {
        Self { sizes: self.sizes.clone(), element: element.clone() }
    }

    /// With the sizes that it is run with.
    pub(crate) fn shape(&self) -> Shaped {
        let dims = self.sizes.iter().map(|size| Some(size.value)).collect();
        Shaped { dims, element: self.element.clone() }
    }

    pub(crate) fn dynamic_sizes(&self) -> String {
        join(self.sizes.iter().filter(|size| size.dynamic.is_some()))
    }

    /// The op that makes room for one.
    pub(crate) fn empty(&self) -> String {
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
