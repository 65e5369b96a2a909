//! The `run` level: runs a compiled case in the emulator, and judges what it wrote.
//!
//! `judge` plays each round of `inputs`. `emulation` runs some workgroups on them, and `parts` says
//! which elements each had to write. A `reference` gives the right values, and `compare` holds the
//! two against each other. `cost` counts loads. `runner` caches all that, by the machine code.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

pub mod compare;
mod cost;
mod emulation;
mod grid;
pub mod inputs;
mod judge;
mod limits;
mod lines;
mod observation;
pub mod parts;
pub mod reference;
pub mod region;
mod runner;
pub mod tensor;
pub mod verdict;

pub use runner::Emulator;
