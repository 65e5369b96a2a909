//! Every rule, with its text. A test holds `docs/rules.md` to that text.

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
    ($($group:ident { $($(#[doc = $line:literal])+ $name:ident = $id:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $($($(#[doc = $line])+ $name,)*)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            pub fn id(self) -> &'static str {
                match self {
                    $($(Self::$name => $id,)*)*
                }
            }

            /// Its doc comment, in Markdown. Being inline, it costs a build script nothing.
            #[inline]
            pub fn text(self) -> String {
                let comment = match self {
                    $($(Self::$name => concat!($($line, "\n"),+),)*)*
                };
                comment.replace("\n ", "\n").trim().into()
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
        /// `iree-opt` rejects a catalog file, or crashes or hangs on it
        Parse = "parse",
        /// A RUN line fails, passes under XFAIL, or is malformed
        Lit = "lit",
        /// `ukembed.toml` is invalid, or puts a file in two components
        Manifest = "manifest",
        /// Two files have one role and one target
        DuplicateRole = "duplicate-role",
        /// Nothing chooses between two conflicting components
        NoDefault = "no-default",
        /// With `--flatten`, two selected files have one name
        Flatten = "flatten",
        /// An `allow` names no rule, or one in this table
        UnknownAllow = "unknown-allow",
    }
    Catalog {
        /// A path has a word that looks like a target and is none, or a name disagrees with its folder. These errors cannot be
        /// allowed, since the file's targets would be a guess. A target that is not set apart by `_`, as in `matmul-gfx942.mlir`,
        /// is a warning: that file is shared.
        ///
        /// A product's name is a warning too, as in `patterns_mi300x.mlir`, unless the path also names that product's target or the file follows a
        /// pattern that names it. IREE limits such a file to the product, and ukembed does not.
        TargetName = "target-name",
        /// A warning about a file that is not read because of a slip in its name, such as `A.MLIR` or `Ukembed.toml`. Files in an
        /// `Inputs` folder are exempt, and so is one under `test/` that an MLIR file names.
        SkippedFile = "skipped-file",
        /// A warning that a component's globs match no file.
        EmptyComponent = "empty-component",
        /// A warning that a listed target gets no file of its own. `--require-targets` makes it an error.
        UnservedTarget = "unserved-target",
        /// A warning about a comment that looks like a directive and that lit or FileCheck passes over:
        ///
        /// - a check with no colon right after it, or with a misspelt name such as `CHECK-NXET:`;
        /// - `CHECK:` lines in a file whose RUN lines never have FileCheck read that prefix;
        /// - a command on `%s` after `RUN` with no colon right after it.
        IgnoredDirective = "ignored-directive",
        /// A warning that something could not be checked at the level asked, such as RUN lines whose REQUIRES does not hold.
        /// Allowing it quiets the warning, and the file still counts as unchecked.
        ///
        /// A pattern with a condition that ukembed does not model, such as a native of your own, may require more than it seems to.
        /// There, a missing condition is reported under this rule and not as an error.
        ///
        /// It is a note, which `--deny-warnings` lets through, where a correct catalog cannot avoid it.
        Unchecked = "unchecked",
        /// A warning from `ukembed spec` that a pattern was left out, or a note that the spec takes fewer ops for it
        /// than IREE's own pass would.
        Untranslated = "untranslated",
        /// A PDL pattern that is built into IREE cannot test an op's body, nor what is fused ahead of the op. So it gives its kernel ops
        /// that the kernel does not compute. `verify` and `spec` say so once, in a note that names such an op.
        ///
        /// It is a warning for each op of a `--probe` program that such a pattern would take, and that `ukembed spec` does not give it.
        AnyBody = "any-body",
    }
    Check {
        /// In a kernel's `ukernel_info`, `archs` that are empty or not a list of strings, name no target, or leave out a processor on
        /// which the kernel is selected. IREE compares the names letter for letter, so a generic does not stand for its members.
        ///
        /// Also a data-tiled layout that reaches a processor where no pattern selects the kernel: one that `archs` lists or, with no
        /// `archs`, one that has its intrinsic. IREE would use the layout there in place of its own. Releases before 3.10 do not read
        /// `archs`, so under them its absence is no finding.
        Archs = "archs",
        /// Conditions that exclude each other: two element types, ranks or static shapes for one operand, lists of types and maps that
        /// differ in length, an attribute that must be both present and absent, an op name such as `linalg.fill` on a contraction,
        /// maps of another rank than the op's name gives, or a `linalg.fill` or `arith.constant` with operands or results that it does not have.
        Contradiction = "contradiction",
        /// A dimension, operand or result that the op does not have, in a test, in `promote_operands` or as the `index` of a
        /// `ukernel_info` constraint. Also a size test on a scalar, and more specialisation ranges than the op has loops.
        DimensionRange = "dimension-range",
        /// A warning that a file replaces a less specific one, and its device is left with no pattern for element types that the
        /// other served. It needs both files to be selected, as they are with no target list.
        DroppedTypes = "dropped-types",
        /// One device can reach two different functions with one name. IREE imports kernels by name alone, so one would stand in for
        /// the other. It is a warning while only one of them is selected.
        DuplicateFunction = "duplicate-function",
        /// The pattern matches other element types than the kernel, its `ukernel_info` or the configured intrinsic takes, or leaves
        /// an input's type open. Also an integer output with a float intrinsic or the reverse, and a `ukernel_info` whose `mma` is
        /// for other types than the kernel takes.
        ElementType = "element-type",
        /// No size meets all the bounds and divisors on a dimension, including those on other operands that share its loop. The
        /// constraints in a `ukernel_info` are checked too.
        EmptyBounds = "empty-bounds",
        /// A PDL pattern annotates an op and does not require the op to lack one of its annotations, so it matches again.
        EndlessRewrite = "endless-rewrite",
        /// A matmul kernel never reads its accumulator, and the pattern does not require a `linalg.fill` with zero. The result would
        /// lack whatever the accumulator held. IREE 3.14.0's five data-tiling patterns have this fault. Once it is allowed, `run`
        /// also accepts a tile that is the product alone.
        IgnoredAccumulator = "ignored-accumulator",
        /// - A descriptor with no file, or a file with no descriptor.
        /// - A descriptor, file and `compilation_info` that are not all set on one op.
        /// - Any of those three, or specialisation ranges, under the wrong key, or another kind of value under their key.
        /// - In the `match` of a `ukernel_info`: a key that IREE does not read, no `types`, or a size constraint of another kind.
        IncompleteAnnotation = "incomplete-annotation",
        /// `rocm.builtin_name` names no file that the pattern's device gets. It is a warning when switching off one component would
        /// leave the pattern without the file. The patterns of one file that miss the same file share one error.
        MissingFile = "missing-file",
        /// The descriptor's function is not in that file. Also a tuning spec's lowering strategy or imported symbol that is not in
        /// the spec, and a symbol that the strategy needs and the action leaves out of its serialised module.
        MissingFunction = "missing-function",
        /// A matrix instruction that the target lacks. IREE's lists are incomplete, so one that is not listed is first tried in a
        /// small compile. Where no trial is possible (scaled, block and sparse intrinsics, and `amdgpu` or `rocdl` ops used directly),
        /// it is an error only if the target has no instruction of that kind, and otherwise `unchecked`.
        MissingIntrinsic = "missing-intrinsic",
        /// A native with the wrong number or kinds of arguments, such as a divisor that is no integer.
        NativeArguments = "native-arguments",
        /// A PDL pattern, or the function that a pattern names, is in a `module` within the file's own. That includes a file of two
        /// modules side by side. IREE reads the top level only. Tuning specs may nest.
        NestedModule = "nested-module",
        /// Conditions that no op meets where IREE applies patterns, which is to ops on ranked tensors:
        ///
        /// - a `pdl.operation` with no `-> (...)`, which matches only ops that have no results;
        /// - more results, or fewer operands, than that kind of op has;
        /// - an indexing map with symbols, or a loop that no map uses;
        /// - `hasAttr` the wrong way round: required of an IREE attribute that only this pattern sets, or negated for a contraction's
        ///   `indexing_maps`;
        /// - a memref, vector or unranked type on an operand. `matchCastCompatibleType` requires such a type exactly.
        ///
        /// The first and the last of those count only in a pattern that selects a kernel, sets a configuration or specialises.
        ///
        /// From `lower` up, also such a PDL pattern that no op gets to at IREE's default flags:
        ///
        /// - a contraction that IREE always gives another form, such as `1xMxK` by `NxK`, which becomes `MxK`;
        /// - one that names `linalg.reduce`, `linalg.map`, `linalg.softmax`, a convolution or a pooling op, unless it only specialises. IREE
        ///   replaces those with `linalg.generic`.
        ///
        /// The same goes for a matcher of a tuning spec that cannot fire, such as one whose DAG has an attribute that IREE has not put on the
        /// op by then.
        ///
        /// It is a note where only an unusual program or a flag gets an op to the pattern. That is so for a reduction that is not the last loop,
        /// for two reductions side by side, and for f64.
        NeverMatches = "never-matches",
        /// A warning that two patterns of equal benefit certainly match the same op. The message gives such an op's shapes.
        Overlap = "overlap",
        /// Two patterns match one op, and the one of higher benefit sets none of the other's guards. IREE then applies both, the lower
        /// last, so the lower one's kernel, configuration or attribute is the one that stays. Where a common op can be neither found nor
        /// ruled out, it is `unchecked`. A pattern on `linalg.generic` also follows one on a named op such as `linalg.matmul`, since IREE
        /// makes that op generic and applies the patterns again.
        Overwritten = "overwritten",
        /// The pattern matches a size that whole tiles do not cover, and the kernel takes whole tiles only. Once that is allowed,
        /// probes keep to whole tiles.
        PartialTile = "partial-tile",
        /// The kernel's parameters differ from the op's operands in number or rank, are not of the descriptor's kind, or have a scalar for
        /// a tensor. Or its results differ from the op's in number, or do not have the types of its last parameters.
        Signature = "signature",
        /// A `subgroup_size` that the target lacks, or that an intrinsic in use is not laid out for.
        SubgroupSize = "subgroup-size",
        /// A `workgroup_size` above the target's limit, or one that is not whole subgroups where an intrinsic is used.
        ThreadCount = "thread-count",
        /// The `workgroup` tile does not give the kernel the static sizes in its signature. In a data-tiled pattern it counts tiles.
        /// Also a data-tiled kernel whose parameters are not the tiles that the `mma` of its `ukernel_info` gives, dimension by
        /// dimension. That is asked of `iree-opt`.
        TileSize = "tile-size",
        /// A kernel calls another function, or uses a global or any other symbol of its file. IREE imports the named function alone.
        /// A kernel that a tuning spec's strategy calls may do so, if the action serialises those symbols too.
        UnimportedSymbol = "unimported-symbol",
        /// A constraint or rewrite that is not IREE's and is not declared. PDL would run a different native in its place.
        /// One pass reads a whole file, so a file cannot mix the natives of these two:
        ///
        /// | IREE's pass | Natives |
        /// |---|---|
        /// | Built-in patterns | `hasAttr`, `matchContraction`, `matchCastCompatibleType`, `dimIsMultipleOf`, `dimIsBound`, `dimsMultipliedIsBound`, `annotateOperation` |
        /// | Preprocessing | `checkTensorElementType`, `rewriteAsFlowDispatch` |
        UnknownNative = "unknown-native",
        /// A pattern names an op that `iree-opt` does not have.
        UnknownOp = "unknown-op",
        /// A warning that no pattern selects a function and nothing calls it.
        UnusedKernel = "unused-kernel",
        /// A kernel's allocations, or the tiles that a tuning spec promotes, exceed the target's workgroup memory. A loop with no tile
        /// counts at the least size that matches. For attention only the largest promoted operand counts, and a convolution's
        /// promoted tiles are not counted.
        WorkgroupMemory = "workgroup-memory",
        /// A test for a multiple of zero or less, in a pattern, its specialisation ranges or a `ukernel_info`.
        ZeroDivisor = "zero-divisor",
    }
    Cases {
        /// `iree-compile` fails, crashes or hangs on one of a pattern's probes or on a program, and the tool itself is not broken. If only the
        /// fused probes fail, look at the slice through which each thread writes its piece. In IREE 3.14.0's own files, the
        /// twelve `*_expanded` patterns fail in `conditional_transpose`, and so do the data-tiled f8 and f4 ones when M is one tile.
        /// The f4 one also fails to bufferize when its sizes are dynamic or huge.
        Lowering = "lowering",
        /// A probe compiles, and the kernel's code or its matrix instructions are not in the result.
        KernelDropped = "kernel-dropped",
        /// A warning that a kernel spills registers, when no `spills` budget is set.
        Spill = "spill",
        /// A kernel uses or costs more than the manifest lets it.
        Budget = "budget",
        /// An element differs from the reference. Start from the note on what it is made of, and the first place, which is the load or
        /// store that went astray. Where every element arrives and is only out of order, any of the places may be at fault. There is no such note
        /// for formats of under 8 bits, a branch on data, an extreme input, or a case with a race.
        ///
        /// IREE 3.14.0's three data-tiled f8 kernels have this fault when K is dynamic: they drop the tiles after their last whole step.
        WrongResult = "wrong-result",
        /// A kernel is right on small whole numbers, and wrong on inputs with long mantissas and large sums. An input or a
        /// sum goes through a narrower type. Where that is meant, allow this rule: the kernel is then still held to the small numbers.
        LostPrecision = "lost-precision",
        /// A workgroup leaves a part of its tile unwritten.
        UnwrittenOutput = "unwritten-output",
        /// One wave writes a byte that another reads, or writes with another value, and no barrier is between the two. That holds for
        /// workgroup memory, for global memory, and between workgroups, which no barrier orders. Atomics race only with plain accesses.
        ///
        /// A missing wait is a race too: a register is used while its load is pending, or a wave reads bytes whose store was still pending at
        /// the barrier. `gpu.barrier` comes with the waits, and `rocdl.s.barrier` with none.
        Race = "race",
        /// A read of workgroup memory that nothing has written, whose value is used.
        UninitializedRead = "uninitialized-read",
        /// An access outside an operand, its own allocation of workgroup memory or the kernel's scratch, or a write outside the workgroup's tile. A read of
        /// workgroup memory counts only if its value is used. Past the end of a buffer resource, which the hardware guards, it is a warning. IREE's own code does
        /// that on purpose, so with no kernel it is no finding, unless on CDNA only the scalar offset puts it there.
        OutOfBounds = "out-of-bounds",
        /// A wave ends while another still waits at a barrier, or on RDNA 4 waits for a barrier that it has not signalled. The run goes on without a wave that has ended, as the hardware does.
        BarrierMismatch = "barrier-mismatch",
        /// A workgroup has not ended after a million instructions, plus one for every four multiplications in its tile. Code with no matrix
        /// instructions gets 32 for each multiplication. In a program, each scalar operation of the workgroup's share counts as one, and it gets at
        /// least 64 instructions for each element of its share of the buffers. So that a long reduction is stopped in time, its matrix instructions may do only
        /// 2^30 multiplications, plus twice the operations of its share or of 32,768 results, whichever is more. A dispatch with loops of its own has only the time limit.
        StepLimit = "step-limit",
        /// A warning that no pattern or matcher takes anything in a program, or that a glob under `[probes]` names no file.
        /// `ukembed match` says why. It is a note where the program may be for files or targets that were left out, or that IREE does not know.
        UnusedProgram = "unused-program",
    }
    Remark {
        /// `ukembed.lock` does not cover the build (an error with `Locked`), or another ukembed or IREE wrote it
        Lock = "lock",
        /// Printed first when files do not parse and the lock names another IREE. It says how to get that one
        OtherRelease = "other-release",
        /// From `resolve`: a name in `UKEMBED_DISABLE` is no component
        UnknownComponent = "unknown-component",
        /// A catalog's folder holds Cargo's output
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
