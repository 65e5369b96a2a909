//! The text of tensors, ops and functions.

mod function;
pub(crate) mod ops;
mod tensor;

pub(crate) use function::Function;
pub(crate) use tensor::{Dim, Tensor, size_name};
