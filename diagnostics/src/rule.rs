//! Every rule.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// These guard what gets embedded at all, and nothing waives them.
    Fixed,
    /// About the catalog and its tests, or about any level.
    Catalog,
    /// Those of the `check` level. Each has a folder of cases in `cli/tests/rules`.
    Check,
    /// Those of the `lower` and `run` levels.
    Cases,
    /// Messages about the build, which judge no file.
    Remark,
}

macro_rules! rules {
    ($($group:ident { $($name:ident = $id:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Rule {
            $($($name,)*)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            pub fn id(self) -> &'static str {
                match self {
                    $($(Self::$name => $id,)*)*
                }
            }

            pub fn group(self) -> Group {
                match self {
                    $($(Self::$name)|* => Group::$group,)*
                }
            }
        }
    };
}

rules! {
    Fixed {
        Parse = "parse",
        Lit = "lit",
        Manifest = "manifest",
        DuplicateRole = "duplicate-role",
        NoDefault = "no-default",
        Flatten = "flatten",
        UnknownAllow = "unknown-allow",
    }
    Catalog {
        TargetName = "target-name",
        SkippedFile = "skipped-file",
        EmptyComponent = "empty-component",
        UnservedTarget = "unserved-target",
        IgnoredDirective = "ignored-directive",
        Unchecked = "unchecked",
        Untranslated = "untranslated",
    }
    Check {
        Archs = "archs",
        Contradiction = "contradiction",
        DimensionRange = "dimension-range",
        DroppedTypes = "dropped-types",
        DuplicateFunction = "duplicate-function",
        ElementType = "element-type",
        EmptyBounds = "empty-bounds",
        EndlessRewrite = "endless-rewrite",
        IgnoredAccumulator = "ignored-accumulator",
        IncompleteAnnotation = "incomplete-annotation",
        MissingFile = "missing-file",
        MissingFunction = "missing-function",
        MissingIntrinsic = "missing-intrinsic",
        NativeArguments = "native-arguments",
        NestedModule = "nested-module",
        NeverMatches = "never-matches",
        Overlap = "overlap",
        Overwritten = "overwritten",
        PartialTile = "partial-tile",
        Signature = "signature",
        SubgroupSize = "subgroup-size",
        ThreadCount = "thread-count",
        TileSize = "tile-size",
        UnimportedSymbol = "unimported-symbol",
        UnknownNative = "unknown-native",
        UnknownOp = "unknown-op",
        UnusedKernel = "unused-kernel",
        WorkgroupMemory = "workgroup-memory",
        ZeroDivisor = "zero-divisor",
    }
    Cases {
        Lowering = "lowering",
        KernelDropped = "kernel-dropped",
        Spill = "spill",
        Budget = "budget",
        WrongResult = "wrong-result",
        LostPrecision = "lost-precision",
        UnwrittenOutput = "unwritten-output",
        Race = "race",
        UninitializedRead = "uninitialized-read",
        OutOfBounds = "out-of-bounds",
        BarrierMismatch = "barrier-mismatch",
        StepLimit = "step-limit",
        UnusedProgram = "unused-program",
    }
    Remark {
        Lock = "lock",
        OtherRelease = "other-release",
        UnknownComponent = "unknown-component",
        Rebuilds = "rebuilds",
    }
}

impl Rule {
    pub fn with_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.id() == id)
    }

    pub fn can_be_allowed(self) -> bool {
        !matches!(self.group(), Group::Fixed | Group::Remark)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}
