//! The `ukembed` binary: arguments and printing.

mod args;
mod commands;
mod export;
mod matching;
mod spec;
mod terminal;

use clap::Parser;
use std::process::ExitCode;
use terminal::Terminal;
use ukembed_diagnostics::Error;

fn main() -> ExitCode {
    let terminal = Terminal::new();
    let status = commands::run(args::Cli::parse().command, &terminal).map_or_else(
        |error| {
            terminal.error(&error);
            if matches!(error, Error::Faults(_)) { 1 } else { 2 }
        },
        |passed| u8::from(!passed),
    );
    ExitCode::from(status)
}
