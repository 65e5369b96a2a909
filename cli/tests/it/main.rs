//! ukembed as its users meet it, with the real tools. `cargo xtask test` installs those.

mod bad_input;
mod cache;
mod cargo;
mod commands;
mod consumer;
mod lit;
mod lock;
mod stories;
mod support;
mod upstream;
