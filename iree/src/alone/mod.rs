//! One dispatch of a program, taken out to be compiled and run alone.

#[cfg(feature = "run")]
mod arithmetic;
mod binding;
#[cfg(feature = "run")]
mod constants;
#[cfg(feature = "run")]
mod contraction;
mod executable;
#[cfg(feature = "run")]
mod function;
#[cfg(feature = "run")]
mod grid;
#[cfg(feature = "run")]
mod launch;
#[cfg(feature = "run")]
mod on_cpu;
#[cfg(feature = "run")]
mod values;

pub use executable::Executable;
#[cfg(feature = "run")]
pub use {
    arithmetic::Arithmetic,
    contraction::PlainContraction,
    function::Slice,
    launch::{Buffer, Launch},
    on_cpu::CpuProgram,
};
