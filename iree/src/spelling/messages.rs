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
