//! Four failures that people met in ROCm projects, each through the CLI and through a real crate.

use crate::support::*;

/// Prints what the device in the first argument gets, then reports on standard error.
const RESOLVE: &str = r#"
    let device = kernels::TABLE.device(&std::env::args().nth(1).unwrap()).unwrap();
    device.iter().for_each(|file| println!("{}", file.path()));
    device.components().for_each(|(name, status)| eprintln!("component {name}: {status}"));
    device.unknown_components().for_each(|name| eprintln!("names `{name}`, which is no component"));"#;

fn catalog(paths: &[&str], manifest: &str) -> Project {
    let p = Project::new(&[("k/ukembed.toml", manifest)]);
    paths.iter().for_each(|path| p.write(&format!("k/{path}"), VALID));
    p
}

/// Asserts what `device` gets, from the CLI and from the crate's table.
#[track_caller]
fn both_give(
    p: &Project,
    flags: &str,
    env: &[(&str, &str)],
    device: &str,
    expected: &str,
) -> [Run; 2] {
    let commands = [p.ukembed(&format!("resolve k {flags} --device")), p.cargo("run -q --")];
    commands.map(|mut command| command.arg(device).envs(env.iter().copied()).run().prints(expected))
}

#[test]
fn rocblas_a_generic_build_serves_every_member() {
    let p = catalog(&["mm_gfx9-4-generic.mlir", "mm_gfx950.mlir", "gfx11-generic/mm.mlir"], "");
    p.make_crate("rocblas", "", RESOLVE);
    let generic = [("GPU_TARGETS", "gfx9-4-generic;gfx11-generic")];
    both_give(&p, "", &generic, "gfx950:sramecc+:xnack-", "mm_gfx9-4-generic.mlir");
    both_give(&p, "", &generic, "gfx1151", "gfx11-generic/mm.mlir");
    both_give(&p, "", &generic, "gfx90a", "");
    let special = [("GPU_TARGETS", "gfx9-4-generic;gfx950")];
    both_give(&p, "", &special, "gfx950", "mm_gfx950.mlir");
    both_give(&p, "", &special, "mi300x", "mm_gfx9-4-generic.mlir");

    let explain = |env| p.ukembed("resolve k --device gfx950 --explain").envs(env).run().passes();
    explain(generic)
        .says("gfx950 is served by gfx9-4-generic")
        .says("mm_gfx950.mlir was left out by the target list");
    explain(special)
        .says("mm_gfx950.mlir wins")
        .says("mm_gfx9-4-generic.mlir is less specific than mm_gfx950.mlir");
}

#[test]
fn hipblaslt_pays_only_for_the_gpus_asked_for() {
    let p = catalog(&["gfx942/mm.mlir"], "");
    p.write("k/gfx950/mm.mlir", INVALID);
    p.count_runs();
    p.ukembed("embed k --out out --targets").arg("").env("GPU_TARGETS", "gfx950").run().passes();
    p.ukembed("embed k --out out")
        .env("UKEMBED_TARGETS", "")
        .env("GPU_TARGETS", "gfx950")
        .run()
        .passes();
    p.run("embed k --out out --targets gfx1100").passes().says("no file of its own for gfx1100");
    assert_eq!(p.runs(), 0);
    assert!(!p.read("out/kernels.rs").contains("mlir"));
    p.run("embed k --out out --targets gfx1100,gfx942 --require-targets")
        .fails_once(1, "for gfx1100");
    p.run("embed k --out out --targets gfx942").passes();
    assert!(!p.read("out/kernels.rs").contains("gfx950"));
    p.ukembed("list k").env("GPU_TARGETS", "").run().prints("gfx942/mm.mlir gfx950/mm.mlir");
    p.ukembed("list k")
        .env("GPU_TARGETS", "gfx924")
        .run()
        .fails_once(2, "`gfx942`")
        .says("came from GPU_TARGETS");

    p.make_crate("hipblaslt", ".targets(\"MI300X, gfx942:xnack-\")", crate::consumer::READ_BACK);
    p.cargo("run").env("UKEMBED_TARGETS", "gfx950").run().prints("gfx942/mm.mlir");
    p.make_crate("hipblaslt", ".require_targets(true)", crate::consumer::READ_BACK);
    p.cargo("run")
        .env("UKEMBED_TARGETS", "")
        .run()
        .exits(101)
        .says("from UKEMBED_TARGETS is empty");
    p.cargo("run")
        .env("UKEMBED_TARGETS", "gfx1100")
        .run()
        .exits(101)
        .says("no file of its own for gfx1100");
}

#[test]
fn our_kernels_crate_has_a_feature_for_each_target() {
    let p = catalog(&["a.mlir"], "");
    p.make_crate(
        "features",
        "",
        "ukembed_ukernels::TABLE.targets().iter().for_each(|target| println!(\"{target}\"));",
    );
    let dependency = format!(
        "ukembed-ukernels = {{ path = {:?}, features = ['gfx942'] }}",
        repository().join("ukernels")
    );
    p.write("Cargo.toml", p.read("Cargo.toml") + &dependency);
    p.run("lock k").passes();
    p.cargo("run").without_iree().env("GPU_TARGETS", "gfx1100").run().prints("gfx1100 gfx942");

    let features = std::fs::read_to_string(repository().join("ukernels/Cargo.toml")).unwrap();
    let catalog = ukembed_catalog::Catalog::load(&repository().join("ukernels"), None).unwrap();
    for target in catalog.files.iter().flat_map(|file| &file.targets) {
        for name in target.members().iter().chain([target]) {
            assert!(features.contains(&format!("\n{name} = []")), "no feature for {name}");
        }
    }
}

#[test]
fn composable_kernel_metadata_lists_only_what_was_built() {
    let manifest = "component.mha.files = ['mha_*']\ncomponent.gemm.files = ['gemm_*']";
    let p = catalog(&["mha_gfx942.mlir", "gemm_gfx942_gfx1100.mlir"], manifest);
    let built = |targets: &str| {
        p.run(&format!("embed k --out out --targets {targets}")).passes();
        let json: serde_json::Value = serde_json::from_str(&p.read("out/kernels.json")).unwrap();
        json["components"]
            .as_array()
            .unwrap()
            .iter()
            .map(|c| format!("{}{}", c["name"], c["built_for"]))
            .collect::<String>()
    };
    assert_eq!(built("gfx1100"), r#""gemm"["gfx1100"]"#);
    assert_eq!(built("gfx1100,gfx942"), r#""gemm"["gfx1100","gfx942"]"mha"["gfx942"]"#);

    p.make_crate("ck", "", "");
    p.write(
        "Cargo.toml",
        p.read("Cargo.toml").replace("[workspace]", "links = 'ck'\n[workspace]\nmembers = ['app']"),
    );
    p.write(
        "src/lib.rs",
        "#![deny(warnings)] ukembed::include_table!(\"kernels\");
         pub const CFGS: [bool; 2] = [cfg!(kernels_component = \"mha\"), cfg!(kernels_component = \"mha:gfx1100\")];",
    );
    p.write(
        "app/Cargo.toml",
        "[package]\nname = 'ck-app'\nedition = '2024'\n[dependencies]\nck.path = '..'",
    );
    p.write(
        "app/build.rs",
        r#"fn main() {
            let read = |key| std::env::var(format!("DEP_CK_KERNELS_{key}")).unwrap();
            println!("cargo::rustc-env=METADATA={}/{}", read("COMPONENTS"), read("COMPONENTS_GFX1100"));
        }"#,
    );
    p.write(
        "app/src/main.rs",
        r#"fn main() { println!("{} {:?} {}", ck::TABLE.components().count(), ck::CFGS, env!("METADATA")); }"#,
    );
    let run = |targets| p.cargo("run -p ck-app").env("GPU_TARGETS", targets).run();
    run("gfx1100").prints("1 [false, false] gemm/gemm");
    run("gfx1100;gfx942").prints("2 [true, false] gemm,mha/gemm");
}

#[test]
fn papi_ships_two_rivals_and_switches_between_them() {
    let manifest = "[component.next]\nfiles = ['next/**']\nconflicts = ['legacy']\ndefault-when = { rocm = '>=6.3.2' }\n\
                    [component.legacy]\nfiles = ['legacy/**']";
    let p =
        catalog(&["next/gfx942/c.mlir", "legacy/gfx942/c.mlir", "legacy/gfx90a/c.mlir"], manifest);
    p.make_crate("papi", ".sdk(\"rocm\", \"6.10.0\")", RESOLVE);
    let gives = |disabled, device, expected| {
        both_give(&p, "--sdk rocm=6.10.0", &[("UKEMBED_DISABLE", disabled)], device, expected)
    };
    let [_, table] = gives("", "gfx942", "next/gfx942/c.mlir");
    table.says("legacy: switched off by its active rival `next`");
    gives("", "gfx90a", "legacy/gfx90a/c.mlir");
    let [_, table] = gives(" next ;", "gfx942", "legacy/gfx942/c.mlir");
    table.says("next: switched off by UKEMBED_DISABLE");
    gives("legacy:next", "gfx942", "");
    for run in gives("nex", "gfx942", "next/gfx942/c.mlir") {
        run.says("names `nex`, which is no component");
    }
    p.make_crate("papi", ".sdk(\"rocm\", \"6.3.1\")", RESOLVE);
    both_give(&p, "--sdk rocm=6.3.1", &[], "gfx942", "legacy/gfx942/c.mlir");

    p.make_crate("papi", "", RESOLVE);
    p.cargo("build").run().exits(101).says("nothing chooses the default for gfx942");
    p.run("embed k --out out").fails_once(1, "--sdk rocm=VERSION");
    p.run("embed k --out out --targets gfx90a").passes();
    p.write("k/ukembed.toml", manifest.replace("default-when", "# default-when"));
    p.run("embed k --out out --sdk rocm=7").fails_once(1, "give one a `default-when`");
}

#[test]
fn native_asks_the_machine_and_never_guesses() {
    let p = catalog(&["a_gfx942.mlir", "a_gfx1100.mlir", "a_npu.mlir"], "[target.npu]");
    let list = || {
        p.ukembed("list k --targets native")
            .env("PATH", p.path("bin"))
            .env("ROCM_PATH", p.path(""))
            .run()
    };
    list().fails_once(2, "no AMD GPU was found");
    p.script("bin/rocm_agent_enumerator", "echo gfx000");
    list().fails_once(2, "rocm_agent_enumerator listed none");
    p.script("bin/rocm_agent_enumerator", "echo gfx000; echo gfx1100; echo gfx1100");
    list().prints("a_gfx1100.mlir");
    p.run("list k --targets NPU").prints("a_npu.mlir");
}
