//! Reporting each run of a tool, for `-v`.

use std::process::Command;
use std::sync::OnceLock;
use std::time::Instant;

type Listener = Box<dyn Fn(&str) + Send + Sync>;

static LISTENER: OnceLock<Listener> = OnceLock::new();

/// From now on, `listener` gets a line for each tool that ends. A process has one listener.
pub fn listen(listener: Listener) {
    let _ = LISTENER.set(listener);
}

/// Says that what `describe` names has run from `start` until now.
pub fn ended(start: Instant, describe: &dyn Fn() -> String) {
    if let Some(listener) = LISTENER.get() {
        listener(&format!("[{:.3}s] {}", start.elapsed().as_secs_f64(), describe()));
    }
}

/// As a shell would read it.
pub(crate) fn command_line(command: &Command) -> String {
    let mut line = quote(&command.get_program().to_string_lossy());
    for argument in command.get_args() {
        line += &format!(" {}", quote(&argument.to_string_lossy()));
    }
    line
}

fn quote(word: &str) -> String {
    let is_plain = word.bytes().all(|c| c.is_ascii_alphanumeric() || b"/._-+=:,@".contains(&c));
    if is_plain && !word.is_empty() {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', "'\\''"))
    }
}
