//! The cost of embedding: to build, to carry and to look up.

use super::measure::{once, pair, printed, show, show_both, show_time};
use super::{ALLOW, Bench, corpus};
use crate::shell::{Result, root};
use crate::tools;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Prints the best nanoseconds for a hit in the table, and in a `HashMap` that is already built.
const LOOKUP: &str = r#"
mod kernels { ukembed::include_table!("kernels"); }
use std::hint::black_box;
fn main() {
    let map: std::collections::HashMap<_, _> = kernels::TABLE.iter().map(|file| (file.path(), file)).collect();
    let keys: Vec<String> = map.keys().map(|key| key.to_string()).collect();
    let time = |get: &dyn Fn(&str) -> Option<&'static ukembed::File>| {
        let start = std::time::Instant::now();
        keys.iter().cycle().take(1_000_000).for_each(|key| { black_box(get(black_box(key)).unwrap()); });
        start.elapsed().as_secs_f64() * 1e3
    };
    let rounds: Vec<_> = (0..15).map(|_| [time(&|key| kernels::TABLE.get(key)), time(&|key| map.get(key).copied())]).collect();
    (0..2).for_each(|i| println!("{}", rounds.iter().map(|round| round[i]).fold(f64::MAX, f64::min)));
}"#;

/// A build script's front end.
#[derive(Clone, Copy)]
struct Builder {
    name: &'static str,
    package: &'static str,
    folder: &'static str,
    has_emulator: bool,
}

const BUILD: Builder =
    Builder { name: "Build", package: "ukembed-build", folder: "embed", has_emulator: true };
const BUILD_WITHOUT_RUN: Builder = Builder { has_emulator: false, ..BUILD };
const LOCKED: Builder =
    Builder { name: "Locked", package: "ukembed-tables", folder: "tables", has_emulator: false };

/// The lines of the README that optimise the emulator.
fn readme_profile() -> Result<String> {
    let readme = fs::read_to_string(root().join("README.md"))?;
    let start = readme.find("[profile.").ok_or("the README has no profile")?;
    Ok(readme[start..].split("```").next().unwrap_or_default().into())
}

impl Bench {
    fn make_crate(&self, name: &str, dependencies: &str, main: &str) -> Result<PathBuf> {
        let dir = self.dir.join(name);
        fs::create_dir_all(dir.join("src"))?;
        let package = format!("[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n");
        fs::write(dir.join("Cargo.toml"), format!("{package}[dependencies]\n{dependencies}"))?;
        fs::write(dir.join("src/main.rs"), main)?;
        Ok(dir)
    }

    fn our_crate(&self, builder: Builder, files: usize) -> Result<PathBuf> {
        self.lock(files)?;
        let profile = if builder.has_emulator { readme_profile()? } else { String::new() };
        self.crate_around(&self.catalog(files), &format!("{files}"), builder, &profile)
    }

    fn crate_around(
        &self,
        catalog: &Path,
        label: &str,
        builder: Builder,
        profile: &str,
    ) -> Result<PathBuf> {
        let Builder { name, package, folder, has_emulator } = builder;
        let [runtime, build] = ["runtime", folder].map(|folder| root().join(folder));
        let dependencies = format!(
            "ukembed.path = {runtime:?}\n[build-dependencies]\n\
             {package} = {{ path = {build:?}, default-features = {has_emulator} }}\n{profile}"
        );
        let main = "mod kernels { ukembed::include_table!(\"kernels\"); }\nfn main() { std::hint::black_box(&kernels::TABLE); }";
        let dir =
            self.make_crate(&format!("with-{folder}-{has_emulator}-{label}"), &dependencies, main)?;
        fs::create_dir_all(dir.join("examples"))?;
        fs::write(dir.join("examples/lookup.rs"), LOOKUP)?;
        let library = package.replace('-', "_");
        let call = format!("{library}::{name}::new({catalog:?}).allow({:?})", ALLOW[1]);
        let script = format!("fn main() {{ {call}.embed(\"kernels\") }}");
        fs::write(dir.join("build.rs"), script)?;
        Ok(dir)
    }

    fn cargo(&self, dir: &Path, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO"));
        command.args(args).current_dir(dir);
        command.env("CARGO_TARGET_DIR", self.dir.join("target")).env_remove("UKEMBED_IREE_DIR");
        command
    }
}

pub fn rust(bench: &Bench) -> Result {
    let main = format!(
        "static DIR: include_dir::Dir = include_dir::include_dir!({:?});\nfn main() {{ std::hint::black_box(&DIR); }}",
        bench.catalog(2000)
    );
    let theirs = bench.make_crate("with-include-dir", "include_dir = '0.7'", &main)?;
    let ours = [(LOCKED, bench.our_crate(LOCKED, 2000)?), (BUILD, bench.our_crate(BUILD, 2000)?)];
    for (profile, flags) in [
        ("default profile", &[][..]),
        ("optimised build scripts", &["--config", "profile.release.build-override.opt-level=3"]),
    ] {
        // The crate is built from nothing, with its dependencies in place.
        let rebuild = |dir: &Path| {
            once(bench.cargo(dir, &["clean", "--release", "--package"]).args(dir.file_name()))?;
            once(bench.cargo(dir, &["build", "--release"]).args(flags))
        };
        for (Builder { name, .. }, ours) in &ours {
            pair(1, || rebuild(ours), || rebuild(&theirs))?;
            let what = format!("Embed and compile as Rust with `{name}`, 2,000 files, {profile}");
            let costs = pair(9, || rebuild(ours), || rebuild(&theirs))?;
            show_both(&format!("{what}, against include_dir"), costs);
        }
    }
    for files in [13, 2000] {
        let ours = bench.our_crate(LOCKED, files)?;
        let text = printed(&mut bench.cargo(&ours, &["run", "--release", "--example", "lookup"]))?;
        let times = text.lines().map(str::parse).collect::<std::result::Result<Vec<f64>, _>>()?;
        let times = times.try_into().map_err(|_| text)?;
        show(&format!("Lookup by path, {files} files, against `HashMap`"), times, "ns");
    }
    Ok(())
}

pub fn c(bench: &Bench) -> Result {
    bench.lock(2000)?;
    let compile = |file| once(bench.command("gcc").args(["-O2", "-c", file, "-o", "table.o"]));
    let ours = || {
        let _ = fs::remove_dir_all(bench.dir.join("c"));
        Ok(once(bench.ukembed("embed", &bench.catalog(2000)).args(["--emit", "c", "--out", "c"]))?
            .then(compile("c/kernels.c")?))
    };
    let theirs = || {
        let mut tool =
            bench.command(tools::iree_runtime()?.join("iree/_runtime_libs/iree-c-embed-data"));
        tool.args(["--output_impl=theirs.c", "--flatten"])
            .args(corpus::files(&bench.catalog(2000))?);
        Ok(once(&mut tool)?.then(compile("theirs.c")?))
    };
    let costs = pair(1, ours, theirs)?;
    show_both("Embed and compile as C, 2,000 files, against iree-c-embed-data", costs);
    Ok(())
}

pub fn encodings(bench: &Bench) -> Result {
    let catalog = bench.catalog(13);
    let files = corpus::files(&catalog)?;
    let text =
        files.iter().map(|file| Ok(file.metadata()?.len())).sum::<Result<u64>>()? as f64 / 1e3;
    for flags in ["--encoding=bytecode", "--compress", "--encoding=bytecode --compress"] {
        let outputs = ["--out", "small", "--emit", "c,json"];
        once(bench.ukembed("embed", &catalog).args(outputs).args(flags.split(' ')))?;
        let table: serde_json::Value =
            serde_json::from_slice(&fs::read(bench.dir.join("small/kernels.json"))?)?;
        let entries = table["files"].as_array().into_iter().flatten();
        let stored: f64 = entries.filter_map(|file| file["stored_size"].as_f64()).sum();
        show(&format!("Data with `{flags}`, against the text"), [stored / 1e3, text], "kB");
    }
    once(bench.command("gcc").args(["-Os", "-c", "small/kernels.c", "-o", "table.o"]))?;
    let sizes = printed(bench.command("size").arg("table.o"))?;
    let in_file: f64 =
        sizes.split_whitespace().filter_map(|word| word.parse::<f64>().ok()).take(2).sum();
    show("The same as a whole C object, with index and code", [in_file / 1e3, text], "kB");

    // iree-opt's own timer leaves its start-up out.
    let opt = || bench.command(bench.iree.join("iree-opt"));
    let best_parse = |file: &Path| -> Result<f64> {
        let mut best = f64::MAX;
        for _ in 0..5 {
            let run =
                opt().arg(file).args(["--mlir-timing", "--mlir-disable-threading"]).output()?;
            let report = String::from_utf8(run.stderr)?;
            let line = report.lines().find(|line| line.ends_with("Parser"));
            let seconds =
                line.and_then(|line| line.split_whitespace().next()).ok_or("no timing")?;
            best = best.min(seconds.parse::<f64>()? * 1e3);
        }
        Ok(best)
    };
    let (bytecode, mut totals) = (bench.dir.join("file.mlirbc"), [0.0; 2]);
    for file in &files {
        once(opt().arg(file).args(["--strip-debuginfo", "--emit-bytecode", "-o"]).arg(&bytecode))?;
        totals[0] += best_parse(&bytecode)?;
        totals[1] += best_parse(file)?;
    }
    show("Parsing the 13 files as bytecode, against text", totals, "ms");
    Ok(())
}

pub fn clean_build(bench: &Bench) -> Result {
    let main = format!(
        "#[derive(rust_embed::Embed)]\n#[folder = {:?}]\nstruct Files;\nfn main() {{ std::hint::black_box(Files::get(\"a\")); }}",
        bench.catalog(13)
    );
    let theirs = bench.make_crate("with-rust-embed", "rust-embed = '8'", &main)?;
    let clean = |dir: &Path| {
        once(&mut bench.cargo(dir, &["fetch"]))?;
        let _ = fs::remove_dir_all(bench.dir.join("target/debug"));
        once(&mut bench.cargo(dir, &["build"]))
    };
    let unoptimised = bench.crate_around(&bench.catalog(13), "plain", BUILD, "")?;
    for (how, ours) in [
        ("`Locked`", bench.our_crate(LOCKED, 13)?),
        ("`Build` and no default features", bench.our_crate(BUILD_WITHOUT_RUN, 13)?),
        ("`Build`", bench.our_crate(BUILD, 13)?),
        ("`Build` and no profile", unoptimised),
    ] {
        let costs = pair(3, || clean(&ours), || clean(&theirs))?;
        show_time(&format!("A clean debug build with {how}, 13 files, against rust-embed"), costs);
    }
    Ok(())
}

/// No result is cached, as after an edit that changes the machine code.
pub fn edit_in_a_build_script(bench: &Bench) -> Result {
    let catalog = bench.dir.join("starter");
    let _ = fs::remove_dir_all(&catalog);
    ukembed_templates::write_starter(
        &catalog,
        "gfx942",
        ukembed_templates::StarterOp::Matmul,
        None,
    )?;
    let after_an_edit = |mut command: Command| {
        let _ = fs::remove_dir_all(bench.dir.join("cache"));
        let kernel = catalog.join("matmul_f16.mlir");
        fs::write(&kernel, fs::read(&kernel)?)?;
        once(&mut command)
    };
    for (label, profile) in [("readme", readme_profile()?), ("no", String::new())] {
        let ours = bench.crate_around(&catalog, &format!("{label}-starter"), BUILD, &profile)?;
        once(&mut bench.cargo(&ours, &["build"]))?;
        let in_script = || after_an_edit(bench.cargo(&ours, &["build"]));
        let on_command_line = || after_an_edit(bench.ukembed("verify", &catalog));
        let what = format!("Verifying the starter in a build script with {label} profile");
        let costs = pair(5, in_script, on_command_line)?;
        show_time(&format!("{what}, against the command line"), costs);
    }
    Ok(())
}
