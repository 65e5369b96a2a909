//! Makes the operands of a matmul, and holds what a workgroup wrote against the plain product.
//!
//! The operands are such that every order of summing gives the same bits, so there is no tolerance.
//! [`dispatch`] serves any other op, whose right values come from elsewhere.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod compare;
pub mod dispatch;
mod map;
mod matmul;
mod operands;
#[cfg(test)]
mod tests;
mod tile;
mod values;

pub use compare::{Difference, DifferenceKind, Expected, compare};
pub use matmul::{Axis, Consumer, Matmul, format_named};
pub use operands::{Operand, Operands};
pub use values::Inputs;
