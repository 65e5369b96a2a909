//! Running `iree-compile` up to `executable-configurations`.

use crate::lower::{is_whole_op, no_room};
use crate::spelling::{
    DUMP_AFTER_FLAG, DUMP_FOLDER_FLAG, LAST_SOURCE_PASS, PRINTED_FORM, SPEC_FLAG, TO_CONFIGURATIONS,
};
use crate::toolchain::Toolchain;
use nanoserde::{DeBin, SerBin};
use std::path::{Path, PathBuf};
use ukembed_host::process::Output;
use ukembed_host::{Error, Result, Scratch, output};

/// Whatever `iree-compile` takes.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    File(&'a Path),
    Bytes(&'a [u8]),
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub processor: &'a str,
    pub input: Input<'a>,
    /// More flags for `iree-compile`.
    pub flags: &'a [&'a str],
    /// The text of a tuning spec.
    pub spec: Option<&'a str>,
}

pub enum Configured {
    Done(Stages),
    /// IREE refused the program, a flag or the spec, or else crashed or ran out of time.
    Rejected(Output),
}

/// The whole module at two stages, in generic form and with locations.
#[derive(SerBin, DeBin)]
pub struct Stages {
    /// At `executable-sources`: divided into dispatches, whose ops are as the program had them.
    pub sources: String,
    /// At `executable-configurations`: with the ops that the spec saw, and what it left on them.
    pub configurations: String,
}

impl Toolchain {
    /// One run, with threading off. The error is a failure of the tool or of the machine.
    pub fn configure(&self, request: &Request<'_>) -> Result<Configured> {
        let parent = std::env::temp_dir();
        let scratch = Scratch::new_in(&parent).map_err(Error::io("make a folder in", &parent))?;
        self.configure_in(request, scratch.path())
    }

    /// IREE's dumps go below `folder`.
    pub fn configure_in(&self, request: &Request<'_>, folder: &Path) -> Result<Configured> {
        // `--dump-compilation-phases-to` would print the whole program ten times.
        let mut own = vec![
            TO_CONFIGURATIONS.into(),
            format!("{DUMP_AFTER_FLAG}={LAST_SOURCE_PASS}"),
            format!("{DUMP_FOLDER_FLAG}={}", folder.display()),
        ];
        if let Some(spec) = request.spec {
            let file = folder.join("spec.mlir");
            std::fs::write(&file, spec).map_err(Error::io("write", &file))?;
            own.push(format!("{SPEC_FLAG}={}", file.display()));
        }
        let mut flags = [request.flags, &PRINTED_FORM].concat();
        flags.extend(own.iter().map(String::as_str));
        let (file, bytes) = match request.input {
            // A name that starts with `-` or `@` would not be taken as a file's.
            Input::File(file) if file.to_string_lossy().starts_with(['-', '@']) => {
                (Path::new(".").join(file), &[][..])
            }
            Input::File(file) => (file.into(), &[][..]),
            Input::Bytes(bytes) => ("-".into(), bytes),
        };
        let output = self.compile_file(request.processor, &file, bytes, &flags)?.output;
        if !output.succeeded() {
            output::check_room_in(folder)?;
            return Ok(Configured::Rejected(output));
        }
        let sources = sources_dump(folder).and_then(|file| std::fs::read_to_string(file).ok());
        let configurations = String::from_utf8_lossy(&output.stdout).into_owned();
        match sources.filter(|_| configurations.starts_with("\"builtin.module\"")) {
            // MLIR does not report a failure to write a dump.
            Some(sources) if !is_whole_op(&sources) => Err(no_room()),
            Some(sources) => Ok(Configured::Done(Stages { sources, configurations })),
            None => {
                output::check_room_in(folder)?;
                Err(Error(
                    "iree-compile did not print the program at `executable-sources` and at \
                     `executable-configurations`\nDoes a flag skip one of them, or redirect the output?"
                        .into(),
                ))
            }
        }
    }
}

/// The dumps of the program are one folder down. Those further down are of other modules, such as
/// the one in which IREE evaluates constants.
pub fn sources_dump(folder: &Path) -> Option<PathBuf> {
    let ending = format!("{LAST_SOURCE_PASS}.mlir");
    for module in folder.read_dir().ok()?.flatten() {
        let Ok(entries) = module.path().read_dir() else { continue };
        for entry in entries.flatten() {
            if entry.file_name().to_string_lossy().ends_with(&ending) {
                return Some(entry.path());
            }
        }
    }
    None
}
