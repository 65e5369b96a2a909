//! The cost of the `run` level.

use super::Bench;
use super::measure::{Cost, pair, show_time, with_status};
use crate::shell::{Result, root};
use std::fs;
use std::path::Path;

const KERNEL: &str = "kernels/matmul_f16_mfma16.mlir";
const PATTERNS: &str = "patterns/ukernel_patterns_f16_gfx90a_gfx9-4-generic.mlir";
/// M, N and K of one tile with a long reduction, and where the pattern finds each.
const ONE_TILE: [(u64, &str); 3] =
    [(128, "%a, %rows"), (128, "%b, %rows"), (1 << 17, "%a, %columns")];

pub fn against_lower(bench: &Bench) -> Result {
    let ours = run_and_lower(bench, &root().join("ukernels"), 0)?;
    show_time("`run` against `lower`, our catalog", ours);
    // It has faults at both levels.
    show_time("`run` against `lower`, IREE's", run_and_lower(bench, &bench.catalog(13), 1)?);
    rate(bench)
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
    let probes = rows.iter().filter(|row| row["reached"] == "run").count() as u64;
    let multiplications = probes * ONE_TILE.iter().map(|(size, _)| size).product::<u64>();
    let rate = multiplications as f64 / (run.seconds - lower.seconds);
    println!("Multiplications emulated and checked in a second: {:.2} billion", rate / 1e9);
    Ok(())
}

/// Our f16 kernel for gfx942, under a pattern that admits one shape.
fn write_one_tile(catalog: &Path) -> Result {
    let ours = root().join("ukernels");
    fs::create_dir_all(catalog)?;
    fs::copy(ours.join(KERNEL), catalog.join(KERNEL.trim_start_matches("kernels/")))?;
    let mut bounds = String::new();
    for (index, (size, dimension)) in ONE_TILE.iter().enumerate() {
        bounds += &format!(
            "  %size{index} = pdl.attribute = {size}
  pdl.apply_native_constraint \"dimIsBound\"({dimension}, %size{index}, %size{index} : !pdl.value{})\n",
            ", !pdl.attribute".repeat(3)
        );
    }
    let patterns = fs::read_to_string(ours.join(PATTERNS))?;
    let patterns = patterns.replace("  pdl.rewrite", &format!("{bounds}  pdl.rewrite"));
    Ok(fs::write(catalog.join("patterns_gfx942.mlir"), patterns)?)
}
