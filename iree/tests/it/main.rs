//! Reading what IREE's tools print. None of this runs them.

mod facts;
mod messages;
mod ops;
mod usage;
