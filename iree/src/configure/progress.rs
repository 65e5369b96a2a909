//! Watching how far a compile has come, by the dumps that it leaves.

use super::compile::{Configured, Request, sources_dump};
use crate::lower::is_whole_op;
use crate::spelling::CONFIGURE_PASS;
use crate::toolchain::Toolchain;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use ukembed_host::{Error, Result, Scratch};

const INTERVAL: Duration = Duration::from_millis(250);

pub enum Step {
    /// IREE has divided the program into this many executables.
    Divided {
        total: usize,
    },
    Configured {
        done: usize,
        total: usize,
    },
}

impl Toolchain {
    /// Like [`configure`](Self::configure). A compile that is over quickly reports no step.
    pub fn configure_watched(
        &self,
        request: &Request<'_>,
        report: &(dyn Fn(Step) + Sync),
    ) -> Result<Configured> {
        let parent = std::env::temp_dir();
        let scratch = Scratch::new_in(&parent).map_err(Error::io("make a folder in", &parent))?;
        let folder = scratch.path();
        let dump = format!("--mlir-print-ir-before={CONFIGURE_PASS}");
        let flags = &[request.flags, &[&dump]].concat();
        let (running, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            // Without the thread there is no progress to see, and the same result.
            let _ = std::thread::Builder::new()
                .spawn_scoped(scope, move || watch(folder, &ended, report));
            let configured = self.configure_in(&Request { flags, ..*request }, folder);
            drop(running);
            configured
        })
    }
}

fn watch(folder: &Path, ended: &Receiver<()>, report: &dyn Fn(Step)) {
    let mut program: Option<(PathBuf, usize)> = None;
    while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
        if let Some((dumps, total)) = &program {
            // The executable of the newest folder is still being worked on.
            let done = executable_folders(dumps).saturating_sub(1);
            if done > 0 && done < *total {
                report(Step::Configured { done, total: *total });
            }
        } else if let Some((dumps, total)) = divided(folder) {
            report(Step::Divided { total });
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
