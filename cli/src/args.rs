//! The command line.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use ukembed_build::Encoding;
use ukembed_catalog::{GivenList, Level};
use ukembed_tables::cli::Emit;
use ukembed_templates::{Input, StarterOp};
use ukembed_verify::Options;

const AFTER_HELP: &str = "\
Examples:
  ukembed init kernels
  ukembed verify kernels --install-iree
  ukembed embed kernels --out out --targets 'gfx942;gfx11-generic'
  ukembed resolve kernels --device mi300x --explain
  ukembed match kernels model.mlir --device gfx942

Exit status: 0 passed, 1 the catalog has faults, 2 the call or the environment is wrong.";

/// A whole model takes far longer to compile than a probe.
const MODEL_TIMEOUT_SECONDS: &str = "1800";

/// Verifies MLIR microkernels with iree-opt, and embeds them in static tables
#[derive(Parser)]
#[command(name = "ukembed", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print each tool's command line and time on standard error
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Verify a catalog with the real tools, whatever its lock says
    #[command(after_help = "Examples:
  ukembed verify kernels --install-iree
  ukembed verify kernels --targets gfx942 --level lower --format junit
  ukembed verify kernels -- --iree-opt-level=O3")]
    Verify(Verify),
    /// Verify a catalog and write its tables
    #[command(after_help = "Examples:
  ukembed embed kernels --out out --targets 'gfx942;gfx11-generic'
  ukembed embed kernels --out out --emit c,cmake --name my_kernels")]
    Embed(Embed),
    /// Compile and run ahead for a part of a catalog, and write the results for --prepared
    #[command(hide = true)]
    Prepare {
        #[command(flatten)]
        selection: Selection,
        #[arg(long)]
        out: PathBuf,
        #[command(flatten)]
        checks: Checks,
    },
    /// Print the files that a target list selects
    List {
        #[command(flatten)]
        selection: Selection,
    },
    /// Print the files that one device gets, less the components in UKEMBED_DISABLE
    #[command(after_help = "Examples:
  ukembed resolve kernels --device gfx942:xnack-
  ukembed resolve kernels --device mi300x --targets gfx942 --explain")]
    Resolve {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        device: Device,
        /// Say which file wins each role, and why
        #[arg(long)]
        explain: bool,
    },
    /// Translate one device's patterns and kernels into a tuning spec for stock iree-compile
    #[command(after_help = "Example:
  ukembed spec kernels --device gfx942 -o spec.mlir")]
    Spec {
        #[command(flatten)]
        catalog: Catalog,
        #[command(flatten)]
        device: Device,
        /// The file to write, or - for standard output
        #[arg(short, long, value_name = "FILE")]
        out: PathBuf,
        #[command(flatten)]
        checks: Checks,
    },
    /// Show which ops of a model get the catalog's patterns and kernels, and why the rest do not
    #[command(
        after_help = "Examples:
  ukembed match kernels model.mlir --device gfx942
  ukembed match kernels model.mlirbc --device mi300x --format json -- --iree-opt-level=O3",
        mut_arg("timeout", |timeout| timeout.default_value(MODEL_TIMEOUT_SECONDS))
    )]
    Match(Match),
    /// Compare two JSON reports of verify, or two of match
    #[command(after_help = "Examples:
  ukembed diff base.json head.json
  ukembed diff base.json head.json --format markdown

Exit status: 1 for a new error, lost coverage, or an op that lost its kernel.")]
    Diff {
        /// The earlier report
        #[arg(value_name = "OLD.json")]
        old: PathBuf,
        /// The later report
        #[arg(value_name = "NEW.json")]
        new: PathBuf,
        /// The form of the result
        #[arg(long, value_enum, default_value_t = DiffFormat::Human)]
        format: DiffFormat,
    },
    /// Run plain lit tests
    Lit {
        /// Test files, and folders of *.mlir
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// A feature that REQUIRES, UNSUPPORTED and XFAIL see
        #[arg(long, value_name = "NAME")]
        feature: Vec<String>,
        #[command(flatten)]
        tools: Tools,
    },
    /// Verify a whole catalog and write ukembed.lock, so that builds need no IREE
    #[command(after_help = "Examples:
  ukembed lock kernels
  ukembed lock kernels --deny-warnings")]
    Lock {
        #[command(flatten)]
        catalog: Catalog,
        #[command(flatten)]
        checks: Checks,
    },
    /// Write a catalog to start from: a kernel, its pattern and a test program
    #[command(after_help = "Examples:
  ukembed init kernels
  ukembed init kernels --device gfx1201 --type i8
  ukembed init kernels --op softmax")]
    Init {
        /// The folder to write it in
        dir: PathBuf,
        /// The processor, generic or product that it is for
        #[arg(long, value_name = "ID", default_value = "gfx942")]
        device: String,
        /// What the kernel computes
        #[arg(long, value_parser = one_of(StarterOp::ALL.map(|op| (op.name(), op))), default_value = "matmul")]
        op: StarterOp,
        /// The type of a matmul's inputs, which is f16 by default
        #[arg(long = "type", value_name = "TYPE", value_parser = one_of(Input::ALL.map(|input| (input.name(), input))))]
        input: Option<Input>,
    },
    /// Install IREE, or show which one is used
    #[command(subcommand)]
    Toolchain(Toolchain),
    /// Embed files of any kind in C, unverified, with the flags of iree-c-embed-data
    CEmbedData {
        /// Files, and --identifier=, --output_header=, --output_impl=, --strip_prefix=, --flatten
        #[arg(required = true, allow_hyphen_values = true, trailing_var_arg = true)]
        args: Vec<OsString>,
    },
    /// Print a script that completes commands and flags in a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
pub enum Toolchain {
    /// Install IREE's wheel into the user's cache with pip, and print its folder
    Install {
        /// A release other than the pinned one is used only through UKEMBED_IREE_DIR
        #[arg(default_value = ukembed_iree::PINNED_RELEASE)]
        release: String,
    },
    /// Show the tools that verification would use
    Show,
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub checks: Checks,
    /// Also compile and run what patterns take in this program. The default level is then run
    #[arg(long, value_name = "FILE")]
    pub probe: Vec<PathBuf>,
    /// Report only what concerns these files or folders, and compile and run only for them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub only: Vec<PathBuf>,
    /// Fail when the list is empty, or a listed target gets no file of its own
    #[arg(long)]
    pub require_targets: bool,
    /// The form of the report. All but human go to standard output
    #[arg(long, value_enum, default_value_t = Format::Human)]
    pub format: Format,
    /// Print what was done for each pattern, target and probe
    #[arg(long)]
    pub coverage: bool,
    /// Print what each kernel costs, and where, beside IREE's own code. The default level is then run
    #[arg(long)]
    pub cost: bool,
    /// Write the program and the assembly of each case into this folder
    #[arg(long, value_name = "OUT")]
    pub dump: Option<PathBuf>,
    /// Also write the report as the result of the Bazel test that this run is
    #[arg(long, hide = true)]
    pub bazel_test: bool,
    /// More flags for iree-compile, with which programs are compiled. The default level is then run
    #[arg(last = true, value_name = "IREE-COMPILE-FLAGS")]
    pub flags: Vec<String>,
}

impl Verify {
    pub fn options(&self, base: Options) -> Options {
        let mut checks = self.checks.clone();
        if self.cost || !self.probe.is_empty() || !self.flags.is_empty() {
            checks.level.get_or_insert(Level::Run);
        }
        Options {
            programs: self.probe.clone(),
            flags: self.flags.clone(),
            // The other forms would mark every pull request and editor with it.
            note_any_body: matches!(self.format, Format::Human | Format::Json),
            only: self.only.clone(),
            explain_cost: self.cost,
            dump: self.dump.clone(),
            shows_rows: self.coverage || matches!(self.format, Format::Json),
            require_targets: self.require_targets,
            ..checks.options(base)
        }
    }
}

#[derive(Args)]
pub struct Embed {
    #[command(flatten)]
    pub selection: Selection,
    /// The folder to write the tables in
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// The name of the outputs, and the prefix of what they define
    #[arg(long, value_name = "IDENT", default_value = "kernels")]
    pub name: String,
    /// Write several tables in place of one. This one gets the files that GLOB matches
    #[arg(long, value_name = "NAME=GLOB", conflicts_with = "name")]
    pub table: Vec<String>,
    /// Use no IREE, and write tables that say that they had no verdict. It is for tools that link them
    #[arg(long, conflicts_with_all = ["level", "allow", "deny_warnings", "require_targets", "install_iree", "tool"])]
    pub unverified: bool,
    /// Fail unless the selected files are those of the tables that these N.json describe
    #[arg(long, hide = true)]
    pub same_files_as: Vec<PathBuf>,
    /// What to write
    #[arg(long, value_parser = one_of(EMITS), value_delimiter = ',', default_value = "rust,json")]
    pub emit: Vec<Emit>,
    /// The form of the embedded files. Bytecode needs IREE, even with a lock
    #[arg(long, value_parser = one_of(ENCODINGS), default_value = "text")]
    pub encoding: Encoding,
    /// Compress each file, to be inflated on its first use
    #[arg(long)]
    pub compress: bool,
    /// Give the C table bare file names, as IREE's has, and refuse two that are the same
    #[arg(long)]
    pub flatten: bool,
    /// Write a make rule for what was read, whose target is this file
    #[arg(long, value_name = "FILE")]
    pub depfile: Option<PathBuf>,
    #[command(flatten)]
    pub sdks: Sdks,
    /// Fail when the list is empty, or a listed target gets no file of its own
    #[arg(long)]
    pub require_targets: bool,
    #[command(flatten)]
    pub checks: Checks,
}

#[derive(Args)]
pub struct Match {
    #[command(flatten)]
    pub catalog: Catalog,
    /// A file that iree-compile takes, or - for standard input
    pub model: PathBuf,
    #[command(flatten)]
    pub device: Device,
    /// The form of the result
    #[arg(long, value_enum, default_value_t = MatchFormat::Human)]
    pub format: MatchFormat,
    #[command(flatten)]
    pub checks: Checks,
    /// More flags for iree-compile
    #[arg(last = true, value_name = "IREE-COMPILE-FLAGS")]
    pub flags: Vec<String>,
}

#[derive(Args)]
pub struct Catalog {
    /// The catalog's folder
    pub dir: PathBuf,
    /// Take only these files, relative to DIR, instead of all that are in it
    #[arg(long = "file", value_name = "PATH")]
    pub files: Option<Vec<PathBuf>>,
}

#[derive(Args)]
pub struct Selection {
    #[command(flatten)]
    pub catalog: Catalog,
    /// The GPUs to build for [default: UKEMBED_TARGETS, else GPU_TARGETS, else all]
    #[arg(long, value_name = "LIST")]
    targets: Option<Vec<String>>,
    /// What messages call the source of the list, for a build system that hands one on
    #[arg(long, hide = true, default_value = "--targets")]
    targets_from: String,
}

impl Selection {
    pub fn targets(&self) -> Option<GivenList> {
        let text = self.targets.as_ref()?.join(";");
        Some(GivenList { text, origin: self.targets_from.clone() })
    }
}

#[derive(Args)]
pub struct Device {
    /// A processor, generic or product, such as gfx942:xnack- or mi300x
    #[arg(long = "device", value_name = "ID")]
    pub id: String,
    #[command(flatten)]
    pub sdks: Sdks,
}

#[derive(Args)]
pub struct Sdks {
    /// An SDK's version, such as rocm=6.3.2, which chooses among conflicting components
    #[arg(long, value_name = "NAME=VERSION", value_delimiter = ',')]
    pub sdk: Vec<String>,
}

#[derive(Args, Clone)]
pub struct Checks {
    /// How much to prove [default: the manifest's `level`, else run; check for `match`]
    #[arg(long, value_parser = one_of(Level::ALL.iter().map(|level| (level.name(), *level))))]
    level: Option<Level>,
    /// Accept a rule's findings everywhere [default: none; `lock` keeps the lock's]
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Option<Vec<String>>,
    /// Fail on warnings
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    tools: Tools,
}

impl Checks {
    pub fn names_allowances(&self) -> bool {
        self.allow.is_some()
    }

    pub fn options(self, base: Options) -> Options {
        Options {
            level: self.level,
            // `--allow=` names no rule.
            allow: self.allow.into_iter().flatten().filter(|rule| !rule.is_empty()).collect(),
            deny_warnings: self.deny_warnings,
            ..self.tools.options(base)
        }
    }
}

#[derive(Args, Clone)]
pub struct Tools {
    /// Install the pinned IREE release first, unless it is there
    #[arg(long)]
    install_iree: bool,
    /// Use just the programs named so: iree-opt, iree-compile, and any that RUN lines need
    #[arg(long, value_name = "PROGRAM", conflicts_with = "install_iree")]
    tool: Vec<PathBuf>,
    /// Neither read nor write cached results
    #[arg(long)]
    no_cache: bool,
    /// Results of `prepare`, with the same binary and tools, in place of the cache
    #[arg(long, hide = true)]
    prepared: Option<Vec<PathBuf>>,
    /// The limit on one run of a tool, or on one file's RUN lines
    #[arg(long, value_name = "SECONDS", default_value_t = Options::TIMEOUT_SECONDS, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

impl Tools {
    pub fn options(self, base: Options) -> Options {
        Options {
            install_iree: self.install_iree,
            tools: self.tool,
            no_cache: self.no_cache,
            prepared: self.prepared,
            timeout: Duration::from_secs(self.timeout),
            ..base
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Human,
    Json,
    Junit,
    Short,
    Github,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiffFormat {
    Human,
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum MatchFormat {
    Human,
    Json,
}

const EMITS: [(&str, Emit); 4] =
    [("rust", Emit::Rust), ("c", Emit::C), ("cmake", Emit::Cmake), ("json", Emit::Json)];
const ENCODINGS: [(&str, Encoding); 2] =
    [("text", Encoding::Text), ("bytecode", Encoding::Bytecode)];

/// What `ValueEnum` gives, for a type of a crate that does not know clap.
fn one_of<T: Copy + Send + Sync + 'static>(
    values: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let (names, values): (Vec<_>, Vec<_>) = values.into_iter().unzip();
    PossibleValuesParser::new(names.clone())
        .map(move |given| values[names.iter().position(|name| *name == given).unwrap_or(0)])
}
