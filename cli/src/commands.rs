//! Each command: its arguments handed to the core, and the answer printed.

use crate::args::{self, Command, DiffFormat, Format, MatchFormat, Toolchain};
use crate::terminal::Terminal;
use crate::{matching, spec};
use clap::CommandFactory;
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;
use ukembed_catalog::cli::Resolution;
use ukembed_catalog::{Catalog, Preference, Sdks, Selection};
use ukembed_diagnostics::{Error, Result, Severity, join, plural};
use ukembed_host::{env, file_clock, output};
use ukembed_report::schema::{Report, to_json};
use ukembed_report::{formats, verify_with_patterns, write_lock};
use ukembed_run::Emulator;
use ukembed_tables::__private::Request;
use ukembed_tables::cli::{Emission, c_embed_data};
use ukembed_verify::{self as verify, Options, Verification, lit};

/// Returns whether the catalog or the tests passed.
pub fn run(command: Command, terminal: &Arc<Terminal>) -> Result<bool> {
    let base = Options { progress: Some(terminal.clone()), ..Options::default() };
    match command {
        Command::Verify(args) => return run_verify(&args, base, terminal),
        Command::Embed(args) => return run_embed(args, base, terminal),
        Command::Prepare { selection, out, checks } => {
            let options = checks.options(base);
            // The call that takes the results says what is wrong, and it sees the whole catalog.
            let results = with_selection(&selection, |it| verify::prepare(it, &options, &Emulator));
            output::write(&out, results.unwrap_or_default())?
        }
        Command::Lock { catalog, checks } => {
            let keeps_allowances = !checks.names_allowances();
            let report =
                write_lock(&load(&catalog)?, keeps_allowances, &checks.options(base), &Emulator)?;
            return Ok(terminal.report(report));
        }
        Command::Lit { paths, feature, tools } => {
            return show_tests(&lit::run_paths(&paths, &feature, &tools.options(base))?, terminal);
        }
        Command::List { selection } => with_selection(&selection, |selection| {
            show_warnings(selection, terminal);
            terminal.print(&lines(selection.files().map(|file| file.path())))
        })?,
        Command::Spec { catalog, device, out, checks } => {
            let device = read_device(&device)?;
            let report = spec::write_spec(&load(&catalog)?, &device, &out, &checks.options(base))?;
            return Ok(terminal.report(report));
        }
        Command::Match(args) => return run_match(args, base, terminal),
        Command::Diff { old, new, format } => {
            let diff = ukembed_report::diff(&old, &new)?;
            terminal.print(&match format {
                DiffFormat::Human => diff.to_text(),
                DiffFormat::Markdown => diff.to_markdown(),
            })?;
            terminal.say(&diff.summary());
            return Ok(diff.passed());
        }
        Command::Resolve { selection, device, explain } => {
            with_selection(&selection, |it| run_resolve(it, &device, explain, terminal))?
        }
        Command::Init { dir, device, op, input } => {
            let paths = ukembed_templates::write_starter(&dir, &device, op, input)?;
            terminal.print(&lines(paths.iter().map(|path| path.display())))?
        }
        Command::Toolchain(Toolchain::Install { release }) => {
            let dir = verify::install(Some(&release), &base)?;
            if let Err(why) = verify::install_runner(&release, &base) {
                terminal.say(&format!("warning: ops other than contractions cannot be run\n{why}"));
            }
            terminal.print(&lines([dir.display()]))?;
        }
        Command::CEmbedData { args } => c_embed_data(&args)?,
        Command::Completions { shell } => {
            // `generate` would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut args::Cli::command(), "ukembed", &mut script);
            terminal.print(&String::from_utf8_lossy(&script))?
        }
        Command::Toolchain(Toolchain::Show) => {
            terminal.print(&verify::describe_toolchain(&base)?)?
        }
    }
    Ok(true)
}

fn lines(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| format!("{item}\n")).collect()
}

fn read_device(args: &args::Device) -> Result<spec::Device> {
    let disabled = env::text("UKEMBED_DISABLE").unwrap_or_default();
    Ok(spec::Device { id: args.id.clone(), sdks: Sdks::parse(&args.sdks.sdk)?, disabled })
}

fn load(args: &args::Catalog) -> Result<Catalog> {
    Catalog::load(&args.dir, args.files.as_deref())
}

fn with_selection<T>(
    args: &args::Selection,
    then: impl FnOnce(&Selection<'_>) -> Result<T>,
) -> Result<T> {
    let catalog = load(&args.catalog)?;
    then(&catalog.select(ukembed_catalog::target_list(&catalog, args.targets().as_ref())?))
}

fn show_warnings(selection: &Selection<'_>, terminal: &Terminal) {
    let unserved = selection.unserved(Severity::Warning);
    terminal.diagnostics(&[&selection.catalog.warnings[..], unserved.as_slice()].concat());
}

fn run_resolve(
    selection: &Selection<'_>,
    args: &args::Device,
    explain: bool,
    terminal: &Terminal,
) -> Result<()> {
    let device = selection.catalog.manifest.targets.parse(&args.id, &[])?;
    let spec::Device { sdks, disabled, .. } = read_device(args)?;
    let preference = Preference::for_view(selection, selection.view_for(&device), &sdks)?;
    let resolution = Resolution::new(selection, &preference, device, &disabled);
    show_warnings(selection, terminal);
    terminal.diagnostics(&resolution.warnings);
    let paths = resolution.files().map(|id| selection.catalog.files[id].path());
    terminal.print(&if explain { resolution.explain() } else { lines(paths) })
}

fn run_verify(args: &args::Verify, base: Options, terminal: &Terminal) -> Result<bool> {
    let options = args.options(base);
    if let Format::Github = args.format {
        terminal.say_no_workflow_commands();
    }
    // Those two forms are themselves what a person reads.
    if matches!(args.format, Format::Short | Format::Github) {
        terminal.hide_findings();
    }
    let outcome =
        with_selection(&args.selection, |it| verify_with_patterns(it, &options, &Emulator));
    let (verdict, patterns) = match outcome {
        Err(Error::Faults(faults)) => {
            (Verification::of_faults(options.level.unwrap_or_default(), faults), Vec::new())
        }
        other => other?,
    };
    terminal.diagnostics(&verdict.diagnostics);
    let mut tables = Vec::new();
    tables.extend(args.coverage.then(|| formats::coverage_table(&verdict.rows)));
    tables.extend(args.cost.then(|| formats::cost_text(&verdict) + "\n"));
    let mut tables = tables.join("\n");
    let report = LazyCell::new(|| Report::new(&verdict, patterns));
    let dir = &args.selection.catalog.dir;
    // Standard output holds one result only.
    terminal.print(&match args.format {
        Format::Human => std::mem::take(&mut tables),
        Format::Json => to_json(&*report),
        Format::Junit => formats::junit(&report),
        Format::Sarif => formats::sarif(&report, dir),
        Format::Short => formats::short(&verdict.diagnostics, dir),
        Format::Github => formats::github(&verdict.diagnostics),
    })?;
    terminal
        .say(&(tables + &formats::figures_table(&verdict.figures) + &formats::summary(&verdict)));
    if args.bazel_test {
        formats::write_for_bazel(&report)?;
    }
    Ok(verdict.passed())
}

fn run_match(args: args::Match, base: Options, terminal: &Terminal) -> Result<bool> {
    let device = read_device(&args.device)?;
    let options = args.checks.options(base);
    let (report, matches) =
        matching::match_model(&load(&args.catalog)?, &device, &args.model, &args.flags, &options)?;
    let Some(matches) = matches else { return Ok(terminal.report(report)) };
    terminal.diagnostics(&report.diagnostics);
    terminal.print(&match args.format {
        MatchFormat::Human => matches.to_text(),
        MatchFormat::Json => to_json(&matches.report),
    })?;
    Ok(true)
}

fn run_embed(args: args::Embed, base: Options, terminal: &Terminal) -> Result<bool> {
    let request = Request {
        targets: args.selection.targets(),
        dir: args.selection.catalog.dir,
        files: args.selection.catalog.files,
        sdks: args.sdks.sdk,
        name: args.name,
        out: args.out,
        compress: args.compress,
        emission: Some(Emission {
            tables: args.table,
            same_files_as: args.same_files_as,
            flatten: args.flatten,
            depfile: args.depfile.map(|path| (path, file_clock::time_between_edits())),
            emit: args.emit,
        }),
    };
    if args.unverified {
        ukembed_build::__private::embed_unverified(&request, args.encoding)?;
        return Ok(true);
    }
    let options = Options { require_targets: args.require_targets, ..args.checks.options(base) };
    Ok(terminal.report(ukembed_build::__private::embed(&request, args.encoding, &options)?))
}

fn show_tests(outcomes: &[lit::TestResult], terminal: &Terminal) -> Result<bool> {
    terminal.diagnostics(&Vec::from_iter(outcomes.iter().filter_map(|it| it.finding.clone())));
    terminal.print(&lines(
        outcomes.iter().map(|o| format!("{}: {}", o.verdict.name(), o.source.path)),
    ))?;
    let mut counts = BTreeMap::new();
    outcomes.iter().for_each(|outcome| *counts.entry(outcome.verdict).or_insert(0) += 1);
    let tally = join(counts.iter().map(|(verdict, count)| format!("{count} {}", verdict.name())));
    terminal.say(&format!("{}: {tally}", plural(outcomes.len(), "test")));
    Ok(!counts.keys().any(|verdict| verdict.is_failure()))
}
