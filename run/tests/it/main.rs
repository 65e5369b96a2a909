//! Inputs, references and comparison, with no IREE and no machine code.

mod any_op;
mod parts;
mod products;
