//! The `run` level: runs a compiled case in the emulator, and judges what it wrote.
//!
//! `judge` first has `prove` try to show it right for all inputs. If that fails, `tester` chooses each round
//! of `inputs`, and `referee` plays it. `emulation` runs a `sample` of workgroups, and `parts` says which
//! elements each had to write. A `reference` gives the right values, most often through `evaluate`, and
//! `compare` holds the two against each other. `cost` counts loads, and `explain` says where a wrong result
//! comes from. `runner` caches all that, by the machine code.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

pub mod compare;
mod cost;
mod emulation;
pub mod evaluate;
mod evidence;
mod explain;
pub mod formats;
mod grid;
pub mod inputs;
mod judge;
mod kernel_facts;
mod limits;
mod lines;
mod observation;
pub mod parts;
mod places;
pub mod prove;
mod referee;
pub mod reference;
pub mod region;
mod runner;
mod sample;
pub mod tensor;
mod tester;
pub mod unproved;
pub mod verdict;

pub use emulation::Emulation;
pub use kernel_facts::KernelFacts;
pub use runner::{Emulator, emulation};
pub use sample::Sample;
