//! What gives the right values of a result.

pub(crate) mod cpu;
pub mod product;
