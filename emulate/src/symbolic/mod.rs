//! Running on symbols, to see what each result is made of.
//!
//! Addresses and branches stay numbers. Each byte of data is a `cell`: one byte of a `term`, which is
//! an expression of the inputs. A term is kept as its fingerprint: what it comes to in a finite
//! `field`, on inputs that are drawn at random. `algebra` has the arithmetic of terms, and says
//! which expressions count as equal.
//!
//! `registers` holds a wave's cells. `calculate` runs an opcode's `rule` on them, and `matrix` a
//! matrix instruction. Whatever no rule covers gives a term that is *lost*, and that equals nothing.
//!
//! To explain a wrong result, a run can also keep a `trace` of how each term was made.

mod algebra;
mod assemble;
mod block;
#[cfg(target_arch = "x86_64")]
mod block_x86;
mod bulk;
mod calculate;
mod cell;
mod extremes;
mod field;
mod inputs;
mod loss;
mod matrix;
mod operand;
mod products;
mod registers;
mod rule;
mod term;
#[cfg(test)]
mod tests;
mod to_bf16;
pub mod trace;
mod vectors;
mod wiring;

pub use algebra::Algebra;
pub use cell::Cell;
pub use extremes::Extreme;
pub use inputs::SymbolBuffer;
pub use loss::{Cause, Loss};
pub use products::Factors;
pub(crate) use registers::Symbols;
pub(crate) use rule::{Expression, Rule, Signs};
pub use term::Term;
