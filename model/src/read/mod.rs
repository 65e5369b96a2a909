//! From what `iree-opt` prints for a file to its [`Module`].

mod attribute;
mod dataflow;
mod function;
mod kernel_info;
mod matcher;
mod module;
mod natives;
mod pdl;
mod pdl_values;
mod places;
mod transform;

pub use module::{Generic, function_text};
