//! The outcome of a verification, and its forms.

#[cfg(feature = "json")]
mod json;
mod junit;
mod summary;
mod tables;

pub use summary::Report;
