//! The sizes that are chosen and the text that is written. None of this needs IREE.

mod sizes;
mod support;
mod text;
