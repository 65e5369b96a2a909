//! What the tools print.

/// What stands before the release in the output of `iree-compile --version`.
pub const BEFORE_RELEASE: &str = "IREE compiler version ";
/// How `iree-compile` starts to say that it does not know a flag, a pass or a processor.
pub const UNKNOWN_FLAG: &str = "Unknown command line argument";
pub const UNKNOWN_PASS: &str = "Cannot find option named";
pub const UNKNOWN_TARGET: [&str; 2] = ["Unknown ROCM target", "Unknown HIP target"];
/// The linker maps its output into memory, so on a full disk it dies of a signal.
pub const LINKER_HAS_NO_ROOM: &str = "execute fail:Bus error";
/// What `iree-opt` says of a name that is no op: in a dialect that it has, and in one that it lacks.
pub const UNKNOWN_OP: [&str; 2] = ["' is unknown", "' not found for custom op"];
/// What it says of a data-tiled op whose operands its layout does not give.
pub const WRONG_TILE: &str = "is incompatible with";
/// What `iree-compile` says when a processor lacks an intrinsic.
pub const MISSING_INSTRUCTION: [&str; 2] = ["'amdgpu.", "Cannot select"];
/// What it says of each fault that a kernel's author often makes.
pub const TOO_MUCH_MEMORY: &str = "bytes of shared memory; exceeded the limit";
pub const NOT_BUFFERIZED: [&str; 4] = [
    "failed to bufferize op",
    "op was not bufferized",
    "'memref.collapse_shape' op",
    "'memref.expand_shape' op",
];
pub const NO_THREAD_MAPPING: [&str; 2] =
    ["requires a mapping attribute", "without linear id mappings"];
pub const WRITE_OUTSIDE_THREADS: &str = "restricted to lane or thread distributed contexts";
pub const ON_THE_HEAP: [&str; 2] =
    ["unresolved external function 'malloc'", "unresolved external function 'free'"];
pub const DYNAMIC_MEMORY: &str = "unsupported dynamic shared memory allocations";
pub const RANK_IS_REDUCED: &str = "to match the result rank of indexing_map";
/// How each dump of the IR starts on standard error.
pub const DUMP_HEADING: &str = "// -----// IR Dump ";
