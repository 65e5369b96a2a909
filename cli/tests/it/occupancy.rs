//! Occupancy, against what the LLVM inside IREE says of seeded kernels.

use crate::support::*;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use ukembed_emulate::Kernel;
use ukembed_iree::Toolchain;

const KERNELS: usize = 100;

/// One that only claims registers and workgroup memory.
fn kernel(index: usize, processor: &str, lanes: usize, random: &mut fastrand::Rng) -> String {
    let threads = random.choice([64, 128, 192, 256, 320, 512, 768, 1024]).unwrap();
    // All of a workgroup's waves must fit at once.
    let most = if threads > 256 { 60 } else { 250 };
    let vectors = random.choice([20, 60, most]).unwrap();
    let mut claims = format!("~{{v{}}},~{{s{}}}", random.usize(1..vectors), random.usize(20..100));
    if processor.starts_with("gfx9") && threads <= 256 && random.bool() {
        claims += &format!(",~{{a{}}}", random.usize(..vectors));
    }
    let largest = match processor {
        "gfx950" => 160 << 10,
        "gfx1250" => 320 << 10,
        _ => 64 << 10,
    };
    let bytes = random.choice([512, 16 << 10, largest]).unwrap();
    let mut attributes = vec![];
    if threads <= 256 && random.usize(..6) == 0 {
        attributes.push(r#"["amdgpu-waves-per-eu", "1,2"]"#.to_owned());
    }
    if !processor.starts_with("gfx9") {
        let mode = if random.usize(..4) == 0 && processor != "gfx1250" { "+cumode," } else { "" };
        attributes.push(format!(r#"["target-features", "{mode}+wavefrontsize{lanes}"]"#));
    }
    format!(
        r#"llvm.mlir.global private @memory{index}() {{addr_space = 3 : i32}} : !llvm.array<{bytes} x i8>
llvm.func @k{index}() attributes {{passthrough = [{attributes}], rocdl.kernel, rocdl.flat_work_group_size = "{threads},{threads}",
    rocdl.reqd_work_group_size = array<i32: {threads}, 1, 1>}} {{
  %address = llvm.mlir.addressof @memory{index} : !llvm.ptr<3>
  llvm.inline_asm has_side_effects "", "v,{claims}" %address : (!llvm.ptr<3>) -> ()
  llvm.return
}}
"#,
        bytes = random.usize(1..=bytes),
        attributes = attributes.join(", "),
    )
}

/// The assembly, and LLVM's occupancy of each kernel.
fn compile(processor: &str, lanes: usize, seed: u64) -> (String, BTreeMap<String, u32>) {
    let tools = Toolchain::find(Duration::from_secs(120)).unwrap().unwrap();
    let (target, mut random) = (tools.describe(processor).unwrap(), fastrand::Rng::with_seed(seed));
    let export = |index| {
        format!(
            "\"hal.executable.export\"() <{{sym_name = \"k{index}\", ordinal = {index} : index, \
             layout = #hal.pipeline.layout<bindings = []>, subgroup_size = {lanes} : index}}> ({{}}, {{}}) : () -> ()\n"
        )
    };
    let exports: String = (0..KERNELS).map(export).collect();
    let kernels: String =
        (0..KERNELS).map(|it| kernel(it, processor, lanes, &mut random)).collect();
    let variant = format!("hal.executable.variant public @v target({target})");
    let text = format!(
        "hal.executable public @e {{ {variant} {{ {exports} builtin.module {{ {kernels} }} }} }}"
    );
    let p = Project::new(&[("in.mlir", text)]);
    let pass = "iree-hal-serialize-target-executables{target=rocm dump-intermediates-path=.}";
    let mut opt = p.command(iree_dir().join("iree-opt"));
    opt.args(["in.mlir", "-o", "out.mlir", "--iree-rocm-container-type=hsaco"]);
    opt.arg("--pass-remarks-analysis=kernel-resource-usage");
    let said =
        opt.arg(format!("--pass-pipeline=builtin.module(hal.executable({pass}))")).run().passes();
    let values = |key| said.stderr.lines().filter_map(move |line| Some(line.split_once(key)?.1));
    let waves = values("Occupancy [waves/SIMD]: ").map(|waves| waves.parse().unwrap());
    (p.read("module_e_v.rocmasm"), values("Function Name: ").map(String::from).zip(waves).collect())
}

#[test]
fn it_agrees_with_llvm_on_each_family() {
    let cdna = ["gfx908", "gfx90a", "gfx942", "gfx950"].map(|it| (it, 64));
    let rdna =
        ["gfx1100", "gfx1101", "gfx1103", "gfx1150", "gfx1151", "gfx1200", "gfx1201", "gfx1250"];
    let wide = [("gfx1100", 64), ("gfx1150", 64), ("gfx1201", 64)];
    let (mut limits, mut wrong) = (BTreeSet::new(), Vec::new());
    for ((processor, lanes), seed) in
        cdna.into_iter().chain(rdna.map(|it| (it, 32))).chain(wide).zip(0..)
    {
        let (assembly, by_llvm) = compile(processor, lanes, seed);
        assert_eq!(by_llvm.len(), KERNELS);
        assert_eq!(assembly.matches(&format!(".wavefront_size: {lanes}")).count(), KERNELS);
        assert!(BTreeSet::from_iter(by_llvm.values()).len() >= 5, "{processor}: {by_llvm:?}");
        for (name, waves) in by_llvm {
            let ours = Kernel::read(&assembly, &name).unwrap().occupancy().unwrap();
            if ours.waves != waves {
                wrong.push(format!("{name} on {processor}, {lanes} lanes: {ours:?}, not {waves}"));
            }
            limits.extend(ours.limits.iter().map(|limit| format!("{limit:?}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(limits.len(), 5, "{limits:?}");
}
