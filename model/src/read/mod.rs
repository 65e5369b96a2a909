//! From what `iree-opt` prints for a file to its [`Module`](crate::Module).

mod accesses;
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

pub use accesses::{
    ParameterAccess, ParameterUses, allocations_in_ir, allocations_used_at, parameter_uses,
};
pub use module::{Generic, function_text};
