//! ukembed as its users meet it, with the real tools. `cargo xtask test` installs those.

mod bad_input;
mod c;
mod cache;
mod cargo;
mod check;
mod cmake;
mod commands;
mod consumer;
mod edits;
mod emulate;
mod encodings;
mod examples;
mod fuzz;
mod lit;
mod lock;
mod lower;
mod reliability;
mod shipping;
mod spec;
mod stories;
mod support;
mod upstream;
