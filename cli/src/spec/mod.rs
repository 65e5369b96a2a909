//! `ukembed spec`: what one device gets, as a tuning spec for stock `iree-compile`.

mod device;
mod notes;
mod write;

pub use device::{Device, Verified};
pub use write::write_spec;
