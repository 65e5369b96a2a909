//! ukembed as its users meet it, with the real tools. `cargo xtask test` installs those.

mod bad_input;
mod c;
mod cache;
mod cargo;
mod cmake;
mod commands;
mod consumer;
mod examples;
mod lit;
mod lock;
mod stories;
mod support;
mod upstream;
