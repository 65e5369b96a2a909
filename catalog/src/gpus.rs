//! Where the target list comes from: the call, the environment, or this machine's GPUs.

use crate::{Catalog, Error, Result, TargetList};
use std::process::Command;
use std::time::Duration;
use ukembed_host::{env, process};

/// The programs, from LLVM and ROCm, that print this machine's GPUs.
const ENUMERATORS: [&str; 3] = ["amdgpu-arch", "rocm_agent_enumerator", "offload-arch"];

/// The list that the call gave, else `UKEMBED_TARGETS`, else `GPU_TARGETS`, else everything.
pub fn target_list(catalog: &Catalog, given: Option<&str>) -> Result<TargetList> {
    let parse = |text: &str| TargetList::parse(text, &catalog.manifest.targets, &detect);
    let from = |name| {
        let explain = |error| match error {
            Error::Setup(text) => Error::Setup(format!("{text}\nThe list came from {name}.")),
            faults => faults,
        };
        // CMake projects export an empty GPU_TARGETS to mean that nobody chose.
        let text =
            env::text(name).filter(|text| name != "GPU_TARGETS" || !text.trim().is_empty())?;
        Some(parse(&text).map_err(explain))
    };
    given
        .map(parse)
        .or_else(|| from("UKEMBED_TARGETS"))
        .or_else(|| from("GPU_TARGETS"))
        .unwrap_or(Ok(TargetList::All))
}

fn detect() -> Result<String> {
    let rocm = env::path("ROCM_PATH").unwrap_or("/opt/rocm".into());
    let mut tried = String::new();
    for name in ENUMERATORS {
        let in_rocm = || {
            ["bin", "llvm/bin"]
                .iter()
                .map(|bin| rocm.join(bin).join(name))
                .find(|path| path.is_file())
        };
        let outcome = match env::program(name).or_else(in_rocm) {
            None => "was not found".into(),
            Some(program) => {
                match process::run(&mut Command::new(program), Vec::new(), Duration::from_secs(30))
                {
                    Ok(output) if output.succeeded() => {
                        let text = String::from_utf8_lossy(&output.stdout);
                        if TargetList::gpus(&text).next().is_some() {
                            return Ok(text.into_owned());
                        }
                        "listed none".into()
                    }
                    Ok(output) => output.end.to_string(),
                    Err(cause) => cause.to_string(),
                }
            }
        };
        tried += &format!("\n{name} {outcome}");
    }
    Err(Error::Setup(format!(
        "the target list says `native`, and no AMD GPU was found{tried}\nName the targets instead."
    )))
}
