//! Where the target list comes from: the call, the environment, or this machine's GPUs.

use crate::{Catalog, TargetList};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use ukembed_diagnostics::{Error, Result};
use ukembed_host::{env, process};

const GPU_TARGETS: &str = "GPU_TARGETS";
/// The programs, from LLVM and ROCm, that print this machine's GPUs.
const ENUMERATORS: [&str; 3] = ["amdgpu-arch", "rocm_agent_enumerator", "offload-arch"];

/// A target list that a call gives.
#[derive(Clone, Debug)]
pub struct GivenList {
    pub text: String,
    /// What to change to give another, such as a flag.
    pub origin: String,
}

/// The list that the call gave, else `UKEMBED_TARGETS`, else `GPU_TARGETS`, else everything.
pub fn target_list(catalog: &Catalog, given: Option<&GivenList>) -> Result<TargetList> {
    let Some(GivenList { text, origin }) = given.cloned().or_else(from_environment) else {
        return Ok(TargetList::All);
    };
    // CMake projects export an empty GPU_TARGETS to mean that nobody chose.
    if origin == GPU_TARGETS && text.trim().is_empty() {
        return Ok(TargetList::Blank(origin));
    }
    match TargetList::parse(&text, &catalog.manifest.targets, &origin, &detect) {
        Err(Error::Setup(why)) => Err(Error::Setup(format!("{why}\nThe list came from {origin}."))),
        list => list,
    }
}

fn from_environment() -> Option<GivenList> {
    let read = |name| Some(GivenList { text: env::text(name)?, origin: name.into() });
    read("UKEMBED_TARGETS").or_else(|| read(GPU_TARGETS))
}

fn detect() -> Result<String> {
    let mut tried = String::new();
    for name in ENUMERATORS {
        let outcome = match find(name).map(enumerate) {
            Some(Ok(list)) => return Ok(list),
            Some(Err(outcome)) => outcome,
            None => "was not found".into(),
        };
        tried += &format!("\n{name} {outcome}");
    }
    Err(Error::Setup(format!(
        "the target list says `native`, and no AMD GPU was found{tried}\nName the targets instead."
    )))
}

/// Looks on `PATH`, and then in ROCm.
fn find(name: &str) -> Option<PathBuf> {
    let rocm = env::path("ROCM_PATH").unwrap_or("/opt/rocm".into());
    let search = env::var("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&search).chain([rocm.join("bin"), rocm.join("llvm/bin")]);
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    folders.map(|folder| folder.join(&name)).find(|program| is_program(program))
}

fn is_program(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 == 0 {
        return false;
    }
    metadata.is_file()
}

/// What the program printed, or else how it failed to list a GPU.
fn enumerate(program: PathBuf) -> std::result::Result<String, String> {
    // So that a build runs again when the program changes.
    env::stamp(&program);
    let output = process::run(&mut Command::new(program), Vec::new(), Duration::from_secs(30));
    let output = output.map_err(|cause| cause.to_string())?;
    if !output.succeeded() {
        return Err(output.end.to_string());
    }
    let text = String::from_utf8_lossy(&output.stdout);
    if TargetList::gpus(&text).next().is_none() {
        return Err("listed none".into());
    }
    Ok(text.into_owned())
}
