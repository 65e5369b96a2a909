//! One dispatch of a program, taken out to be compiled and run alone.

mod arithmetic;
mod binding;
mod constants;
mod contraction;
mod executable;
mod function;
mod grid;
mod launch;
mod on_cpu;
mod values;

pub use executable::Executable;
pub use {
    arithmetic::Arithmetic,
    contraction::PlainContraction,
    function::Slice,
    grid::grid,
    launch::{Buffer, Launch},
    on_cpu::{CpuProgram, compile_for_cpu, sizes_agree},
};
