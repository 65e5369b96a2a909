//! The schema, the formats and `diff`, on reports that these tests make. They need no IREE.

mod diff;
mod formats;
mod schema;
mod support;
