//! The text of tensors, ops and functions.

mod function;
mod list;
pub(crate) mod ops;
mod tensor;

pub(crate) use function::Function;
pub(crate) use list::list;
pub(crate) use tensor::{Dim, Tensor, size_name};
