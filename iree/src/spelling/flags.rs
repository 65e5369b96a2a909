//! The tools' flags, and the passes that they name.

use std::path::{Path, PathBuf};

/// The flag that names an AMD target. Each release rejects the other's.
pub const TARGET_FLAGS: [&str; 2] = ["--iree-rocm-target", "--iree-hip-target"];
pub const DEVICE_FLAG: &str = "--iree-hal-target-device=hip";
/// Asks for a plain code object.
pub const CONTAINER_FLAG: &str = "--iree-rocm-container-type=hsaco";
pub const VERSION_FLAG: &str = "--version";
pub const NO_THREADS_FLAG: &str = "--mlir-disable-threading";
/// Names a tuning spec.
pub const SPEC_FLAG: &str = "--iree-codegen-tuning-spec-path";
/// Names a library that IREE applies in place of any tuning spec.
pub const LIBRARY_FLAG: &str = "--iree-codegen-transform-dialect-library";
/// Without it, IREE turns each f64 of a program into an f32.
pub const KEEP_F64_FLAG: &str = "--iree-input-demote-f64-to-f32=false";
/// What makes IREE give matmuls the layouts of data-tiled kernels.
pub const DATA_TILING_FLAGS: &str =
    "`--iree-dispatch-creation-data-tiling --iree-rocm-encoding-layout-resolver=data-tiling`";
/// Keeps locations as far as LLVM.
pub const DEBUG_FLAG: &str = "--iree-rocm-emit-debug-info";

/// The stages at which a compile is stopped.
pub const TO_INPUT: &str = "--compile-to=input";
pub const TO_PREPROCESSING: &str = "--compile-to=preprocessing";
pub const TO_CONFIGURATIONS: &str = "--compile-to=executable-configurations";
/// Those that change where a compile stops, or what it writes.
pub const OUTPUT_FLAGS: [&str; 5] =
    ["--compile-to", "--compile-mode", "--o", "--output-format", "--emit-mlir-bytecode"];
/// What makes a probe into a code object. `--compile-to=executable-targets` would stop too early:
/// there, IREE can print errors and still exit with 0.
pub const CODE_OBJECT_FLAGS: [&str; 2] = ["--compile-mode=hal-executable", CONTAINER_FLAG];
/// IREE splits a dynamic size that it knows to be a multiple, and applies patterns to the result. An
/// op that is annotated from the start would lose its annotations in that split.
pub const NO_SPLIT_FLAG: &str = "--iree-codegen-block-dynamic-dimensions-of-contractions=false";

pub const GENERIC_FLAG: &str = "--mlir-print-op-generic";
pub const NO_ALIASES_FLAG: &str = "--mlir-print-local-scope";
pub const LOCATIONS_FLAG: &str = "--mlir-print-debuginfo";
/// One regular grammar, with aliases resolved and source locations kept.
pub const PRINTED_FORM: [&str; 4] =
    [GENERIC_FLAG, NO_ALIASES_FLAG, LOCATIONS_FLAG, "--mlir-print-op-on-diagnostic=false"];
/// Keeps a model's weights out of what is printed. The compile itself still has them.
pub const WITHOUT_WEIGHTS: [&str; 2] =
    ["--mlir-elide-elementsattrs-if-larger=64", "--mlir-elide-resource-strings-if-larger=64"];
/// The last compares the IR with what its own bytecode reads back as.
pub const BYTECODE_FLAGS: [&str; 3] =
    ["--strip-debuginfo", "--emit-bytecode", "--verify-roundtrip"];
/// These take the line between the parts of the input, and of the output.
pub const SPLIT_INPUT_FLAG: &str = "--split-input-file";
pub const SPLIT_OUTPUT_FLAG: &str = "--output-split-marker";

/// The first two take passes, and the others a folder.
pub const DUMP_BEFORE_FLAG: &str = "--mlir-print-ir-before";
pub const DUMP_AFTER_FLAG: &str = "--mlir-print-ir-after";
pub const DUMP_ON_FAILURE_FLAG: &str = "--mlir-print-ir-after-failure";
pub const DUMP_FOLDER_FLAG: &str = "--mlir-print-ir-tree-dir";
pub const DUMP_ASSEMBLY_FLAG: &str = "--iree-hal-dump-executable-intermediates-to";

/// The pass that works out how many workgroups a function needs.
pub const COUNTING_PASS: &str = "iree-codegen-propagate-dispatch-config";
/// The last pass over a whole program before the stage `executable-sources`.
pub const LAST_SOURCE_PASS: &str = "iree-hal-prune-executables";
/// The pass that takes each executable on to `executable-configurations`.
pub const CONFIGURE_PASS: &str = "iree-hal-configure-executables";
/// The last pass that gets locations, and the one that hands the IR to LLVM.
pub const STRIP_PASS: &str = "strip-debuginfo";
pub const SERIALIZE_PASS: &str = "iree-hal-serialize-target-executables";

/// How the names of two of the files of [`DUMP_ASSEMBLY_FLAG`] end. The second has LLVM IR.
pub const ASSEMBLY_FILE: &str = ".rocmasm";
pub const OPTIMIZED_FILE: &str = ".optimized.ll";

/// These take passes of LLVM, and print on standard error.
pub const LLVM_DUMP_BEFORE_FLAG: &str = "--print-before";
pub const LLVM_DUMP_AFTER_FLAG: &str = "--print-after";
/// Starts each such dump. The rest of its line names the pass.
pub const LLVM_DUMP_TITLE: &str = "*** IR Dump ";
/// LLVM's pass that packs the allocations of workgroup memory into one variable.
pub const PACKING_PASS: &str = "amdgpu-lower-module-lds";
/// The one that ends the selection of instructions, and one that comes after all that change them.
pub const SELECTION_PASS: &str = "finalize-isel";
pub const LAST_MACHINE_PASS: &str = "stack-frame-layout";

/// What makes `iree-opt` hand an executable to LLVM, and leave the assembly in `folder`.
pub fn serialize_flag(folder: &Path) -> String {
    let options = format!("target=rocm dump-intermediates-path=\"{}\"", folder.display());
    format!("--pass-pipeline=builtin.module(hal.executable({SERIALIZE_PASS}{{{options}}}))")
}

/// The tool that runs what was compiled for the CPU. It is in the runtime's wheel.
pub const RUNNER: &str = "iree-run-module";
/// What compiles standard input for any CPU, and changes no type.
pub const CPU_FLAGS: [&str; 6] = [
    "-",
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    KEEP_F64_FLAG,
    NO_THREADS_FLAG,
];

/// For `iree-opt`: folds what is constant in its standard input, and prints the rest in generic form.
pub const FOLDING_FLAGS: [&str; 4] = ["-", "--canonicalize", GENERIC_FLAG, NO_ALIASES_FLAG];
/// For `iree-opt`: applies the transform that its standard input holds, and then drops that.
pub const TRANSFORMING_FLAGS: [&str; 4] =
    ["-", "--canonicalize", "--transform-interpreter", "--iree-transform-dialect-drop-schedule"];

/// For [`RUNNER`]: calls a function of a module on the CPU. Each input is a file and its size in bytes.
pub fn runner_flags(
    module: &Path,
    function: &str,
    inputs: &[(PathBuf, u64)],
    outputs: &[PathBuf],
) -> Vec<String> {
    let mut flags = vec![
        format!("--module={}", module.display()),
        format!("--function={function}"),
        "--device=local-sync".into(),
    ];
    flags.extend(
        inputs.iter().map(|(file, bytes)| format!("--input={bytes}xi8=@{}", file.display())),
    );
    flags.extend(outputs.iter().map(|file| format!("--output=@{}", file.display())));
    flags
}

/// The ends of the flags and pass options that turn on IREE's built-in specs, patterns and kernels.
pub const BUILT_IN_SWITCHES: [&str; 5] = [
    "enable-default-tuning-specs",
    "enable-tensor-ukernels",
    "enable-specialization",
    "iree-rocm-specialize-dispatches",
    "iree-hip-specialize-dispatches",
];
/// Passes that read a built-in file where their input has this attribute.
pub const BUILT_IN_READERS: [(&str, &str); 2] = [
    ("iree-codegen-lower-tensor-ukernels", "rocm.tensor_ukernel_provider"),
    ("materialize-device-encoding", "rocm.tensor_ukernel_provider"),
];
