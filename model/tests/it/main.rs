//! The model, on text that is written for the purpose. None of this needs IREE.

mod evaluate;
mod extents;
mod index;
mod ir;
mod read;
mod space;
mod support;
mod types;
