//! The cost of the `run` level.

use super::Bench;
use super::measure::{Cost, once, pair, show_time, with_status};
use crate::shell::{Result, root};
use std::fs;
use std::path::Path;
use ukembed_host::output;
use ukembed_templates::Input;

const PATTERNS: &str = "gfx942/ukernel_patterns.mlir";
/// M, N and K of one tile with a long reduction, and where the pattern finds each.
const ONE_TILE: [(u64, &str); 3] =
    [(128, "%a, %m_of_a"), (128, "%b, %n_of_b"), (1 << 17, "%a, %k_of_a")];

pub fn against_lower(bench: &Bench) -> Result {
    let ours = run_and_lower(bench, &root().join("ukernels"), 0)?;
    show_time("`run` against `lower`, our catalog", ours);
    // It has faults at both levels.
    show_time("`run` against `lower`, IREE's", run_and_lower(bench, &bench.catalog(13), 1)?);
    rate(bench)
}

/// What a second call costs, against the cold `run` before it.
pub fn edit_loop(bench: &Bench) -> Result {
    let catalog = bench.dir.join("ours");
    let write = |comment: &str| -> Result {
        for file in ukembed_templates::ukernels() {
            output::replace(
                &catalog.join(file.path),
                (comment.to_owned() + &file.text).as_bytes(),
            )?;
        }
        Ok(())
    };
    let verify = |level| {
        once(bench.ukembed("verify", &catalog).args(["--targets=gfx942", "--level", level]))
    };
    let cold = || {
        let _ = fs::remove_dir_all(bench.dir.join("cache"));
        write("")?;
        verify("run")
    };
    let commented = || write("// One more line.\n").and_then(|()| verify("run"));
    let [first, second] = pair(3, cold, commented)?;
    show_time("`run` after a new comment in each file, against a cold one", [second, first]);
    let [first, second] = pair(3, cold, || verify("lower"))?;
    show_time("`lower` after `run`, against that", [second, first]);
    Ok(())
}

fn run_and_lower(bench: &Bench, catalog: &Path, status: i32) -> Result<[Cost; 2]> {
    let at = |level: &str| {
        with_status(bench.ukembed("verify", catalog).args(["--no-cache", "--level", level]), status)
    };
    pair(3, || at("run"), || at("lower"))
}

/// What `run` takes beyond `lower` is the emulator, the inputs and the plain product, on one core.
fn rate(bench: &Bench) -> Result {
    let catalog = bench.dir.join("one-tile");
    write_one_tile(&catalog)?;
    let [run, lower] = run_and_lower(bench, &catalog, 0)?;
    let report =
        bench.ukembed("verify", &catalog).args(["--level=run", "--format=json"]).output()?;
    let report: serde_json::Value = serde_json::from_slice(&report.stdout)?;
    let rows = report["coverage"].as_array().ok_or("no coverage")?;
    // The `typical` probe is run once more, to count its cost.
    let runs = |row: &serde_json::Value| if row["probe"] == "typical" { 2 } else { 1 };
    let probes: u64 = rows.iter().filter(|row| row["reached"] == "run").map(runs).sum();
    let multiplications = probes * ONE_TILE.iter().map(|(size, _)| size).product::<u64>();
    let rate = multiplications as f64 / (run.seconds - lower.seconds);
    println!("Multiplications emulated and checked in a second: {:.2} billion", rate / 1e9);
    Ok(())
}

/// The f16 starter for gfx942, with no program, under a pattern that admits one shape.
fn write_one_tile(catalog: &Path) -> Result {
    if catalog.exists() {
        fs::remove_dir_all(catalog)?;
    }
    ukembed_templates::write_starter(catalog, "gfx942", Input::F16)?;
    fs::remove_dir_all(catalog.join("test"))?;
    fs::remove_file(catalog.join("ukembed.toml"))?;
    let mut bounds = String::new();
    for (index, (size, dimension)) in ONE_TILE.iter().enumerate() {
        bounds += &format!(
            "  %size{index} = pdl.attribute = {size}
  pdl.apply_native_constraint \"dimIsBound\"({dimension}, %size{index}, %size{index} : !pdl.value{})\n",
            ", !pdl.attribute".repeat(3)
        );
    }
    let patterns = fs::read_to_string(catalog.join(PATTERNS))?;
    let patterns = patterns.replace("  pdl.rewrite", &format!("{bounds}  pdl.rewrite"));
    Ok(fs::write(catalog.join(PATTERNS), patterns)?)
}
