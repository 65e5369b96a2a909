//! The `ukembed` binary: arguments and printing.

mod args;
mod commands;
mod matching;
mod spec;
mod terminal;

use clap::Parser;
use std::process::ExitCode;
use terminal::Terminal;
use ukembed_diagnostics::Error;

fn main() -> ExitCode {
    let cli = args::Cli::parse();
    let terminal = Terminal::new();
    if cli.verbose {
        terminal.show_tools();
    }
    match commands::run(cli.command, &terminal) {
        Ok(passed) => u8::from(!passed).into(),
        Err(error) => {
            terminal.error(&error);
            ExitCode::from(if matches!(error, Error::Faults(_)) { 1 } else { 2 })
        }
    }
}
