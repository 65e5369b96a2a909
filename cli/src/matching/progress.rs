//! Watching how far a compile has come, by the dumps that it leaves.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use ukembed_host::{Error, Result, Scratch};
use ukembed_iree::configure::{Configured, Request, sources_dump};
use ukembed_iree::is_whole_op;
use ukembed_iree::spelling::{CONFIGURE_PASS, DUMP_BEFORE_FLAG};
use ukembed_verify::Options;
use ukembed_verify::session::Session;

const INTERVAL: Duration = Duration::from_millis(250);
const DIVIDING: &str = "Dividing the model into dispatches";
const MATCHING: &str = "Matching dispatches";

/// Configures a program, and shows the progress of that unless it is over quickly.
pub(super) fn configure(session: &Session<'_>, request: &Request<'_>) -> Result<Configured> {
    let parent = std::env::temp_dir();
    let scratch = Scratch::new_in(&parent).map_err(Error::io("make a folder in", &parent))?;
    let folder = scratch.path();
    let dump = format!("{DUMP_BEFORE_FLAG}={CONFIGURE_PASS}");
    let flags = &[request.flags, &[&dump]].concat();
    let options = session.options;
    options.update(DIVIDING, 0, 1);
    let (running, ended) = mpsc::channel::<()>();
    let configured = std::thread::scope(|scope| {
        // Without the thread there is no progress to see, and the same result.
        let _ =
            std::thread::Builder::new().spawn_scoped(scope, move || watch(folder, &ended, options));
        let configured = session.tools.configure_in(&Request { flags, ..*request }, folder);
        drop(running);
        configured
    });
    options.update(MATCHING, 1, 1);
    configured
}

fn watch(folder: &Path, ended: &Receiver<()>, options: &Options) {
    let mut program: Option<(PathBuf, usize)> = None;
    while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
        if let Some((dumps, total)) = &program {
            // The executable of the newest folder is still being worked on.
            let done = executable_folders(dumps).saturating_sub(1);
            if done > 0 && done < *total {
                options.update(MATCHING, done, *total);
            }
        } else if let Some((dumps, total)) = divided(folder) {
            options.update(MATCHING, 0, total);
            program = Some((dumps, total));
        }
    }
}

/// The folder of the program's dumps and the number of its executables, once the first has begun.
fn divided(folder: &Path) -> Option<(PathBuf, usize)> {
    let file = sources_dump(folder)?;
    let dumps = file.parent().filter(|dumps| executable_folders(dumps) > 0)?;
    let sources = std::fs::read_to_string(&file).ok().filter(|text| is_whole_op(text))?;
    Some((dumps.into(), sources.matches("\"hal.executable\"(").count()))
}

fn executable_folders(dumps: &Path) -> usize {
    let entries = dumps.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("hal_executable_"))
        .count()
}
