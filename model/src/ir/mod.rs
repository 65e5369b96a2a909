//! MLIR's generic form: a tree of ops, whose attributes and types stay text until they are asked.

mod read;
mod text;
mod tree;

pub use read::{STDIN, read};
pub use text::{Text, quote};
pub use tree::{Block, Definitions, Loc, Op, Value};
