//! `ukembed.toml`.

use crate::sdk::Condition;
use crate::toml::{self, Item, Result};
use crate::{Assumption, Budget, ComponentSet, Level, Targets, limits};
use glob::{MatchOptions, Pattern};
use std::sync::Arc;
use ukembed_diagnostics::{Place, Rule, Source, Target, join};

#[derive(Debug, Default)]
pub struct Manifest {
    pub source: Option<Arc<Source>>,
    /// The level of each call that names none.
    pub level: Option<Level>,
    /// Sorted by name.
    pub components: Vec<Component>,
    pub targets: Targets,
    /// Rules that are accepted everywhere.
    pub allow: Vec<(String, Place)>,
    /// The features that REQUIRES, UNSUPPORTED and XFAIL lines see.
    pub lit_features: Vec<String>,
    pub natives: Vec<Native>,
    pub budgets: Vec<Budget>,
    pub assumptions: Vec<Assumption>,
    pub programs: Vec<ProgramGlob>,
    /// More flags for `iree-compile`, with which the programs are compiled.
    pub program_flags: Vec<(String, Place)>,
}

/// An item of `files` under `[probes]`.
#[derive(Debug)]
pub struct ProgramGlob {
    pub place: Place,
    glob: Pattern,
}

impl ProgramGlob {
    pub(crate) fn claims(&self, path: &str) -> bool {
        matches(&self.glob, path)
    }
}

/// A constraint or rewrite that a backend registers with PDL.
#[derive(Debug)]
pub struct Native {
    pub name: String,
    pub is_rewrite: bool,
    /// The kind of each argument, if they are to be checked.
    pub arguments: Option<Vec<String>>,
}

#[derive(Debug)]
pub struct Component {
    pub name: String,
    pub place: Place,
    /// Whichever of the two declared the conflict.
    pub conflicts: ComponentSet,
    pub(crate) default_when: Option<Condition>,
    globs: Vec<Pattern>,
}

impl Component {
    pub(crate) fn claims(&self, path: &str) -> bool {
        self.globs.iter().any(|glob| matches(glob, path))
    }
}

pub(crate) fn matches(glob: &Pattern, path: &str) -> bool {
    glob.matches_with(path, MatchOptions { require_literal_separator: true, ..MatchOptions::new() })
}

impl Manifest {
    pub(crate) fn is_program(&self, path: &str) -> bool {
        self.programs.iter().any(|glob| glob.claims(path))
    }

    pub(crate) fn parse(source: &Arc<Source>) -> ukembed_diagnostics::Result<Self> {
        toml::read(source, Rule::Manifest, Self::read_top).map_err(|fault| (*fault).into())
    }

    fn read_top(top: Item<'_>) -> Result<Self> {
        let keys = [
            "level",
            "component",
            "target",
            "allow",
            "lit",
            "native",
            "budget",
            "inputs",
            "probes",
        ];
        let [level, component, target, allow, lit, native, budget, inputs, probes] =
            top.fields(keys)?;
        let [files, flags] = probes.map_or(Ok([None; 2]), |it| it.fields(["files", "flags"]))?;
        let [features] = lit.map_or(Ok([None]), |lit| lit.fields(["features"]))?;
        Ok(Self {
            source: Some(top.place().source),
            level: level.map(Item::level).transpose()?,
            budgets: budget.map_or(Ok(Vec::new()), crate::budget::read)?,
            natives: native.map_or(Ok(Vec::new()), natives)?,
            components: components(&named(component, limits::COMPONENTS)?)?,
            targets: targets(&named(target, limits::DECLARED_TARGETS)?)?,
            allow: placed_strings(allow)?,
            lit_features: strings(features)?.iter().map(|(name, _)| name.to_string()).collect(),
            assumptions: inputs.map_or(Ok(Vec::new()), crate::inputs::read)?,
            programs: programs(files)?,
            program_flags: placed_strings(flags)?,
        })
    }
}

fn strings(item: Option<Item<'_>>) -> Result<Vec<(&str, Item<'_>)>> {
    item.map_or(Ok(Vec::new()), Item::strings)
}

fn placed_strings(item: Option<Item<'_>>) -> Result<Vec<(String, Place)>> {
    Ok(strings(item)?.iter().map(|(text, at)| (text.to_string(), at.place())).collect())
}

fn glob((text, at): (&str, Item<'_>)) -> Result<Pattern> {
    Pattern::new(text.trim_start_matches("./"))
        .map_err(|error| at.fault(format!("invalid glob `{text}`: {}", error.msg)).into())
}

fn programs(files: Option<Item<'_>>) -> Result<Vec<ProgramGlob>> {
    let mut globs = Vec::new();
    for item in strings(files)? {
        globs.push(ProgramGlob { place: item.1.place(), glob: glob(item)? });
    }
    Ok(globs)
}

/// The entries of a table whose keys end up in variables, `cfg` values and C macros.
fn named(table: Option<Item<'_>>, limit: usize) -> Result<Vec<Item<'_>>> {
    let Some(table) = table else { return Ok(Vec::new()) };
    let entries = table.entries()?;
    if entries.len() > limit {
        return Err(table.fault(format!("there can be at most {limit} of `{}`", table.key)).into());
    }
    let fold = |name: &str| name.to_ascii_lowercase().replace('-', "_");
    for (i, entry) in entries.iter().enumerate() {
        let name = entry.key;
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if !is_plain || !name.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            let fault = entry.fault(format!("`{name}` cannot be the name of a {}", table.key));
            let help = "use ASCII letters and digits, with `-` or `_` among them";
            return Err(fault.help(help).into());
        }
        if let Some(twin) = entries[..i].iter().find(|other| fold(other.key) == fold(name)) {
            let fault = entry.fault(format!("`{name}` and `{}` are too alike", twin.key));
            return Err(fault.help("names must differ in more than case, `-` and `_`").into());
        }
    }
    Ok(entries)
}

fn components(entries: &[Item<'_>]) -> Result<Vec<Component>> {
    let mut components = Vec::new();
    let mut rivalries = Vec::new();
    for (i, entry) in entries.iter().enumerate() {
        let [_, conflicts, default_when] = entry.fields(["files", "conflicts", "default-when"])?;
        for (rival, at) in strings(conflicts)? {
            let others = || entries.iter().enumerate().filter(|(j, _)| *j != i);
            let (j, _) = others().find(|(_, other)| other.key == rival).ok_or_else(|| {
                at.fault(format!("there is no other component `{rival}`"))
                    .suggest(rival, others().map(|(_, other)| other.key))
            })?;
            rivalries.extend([(i, j), (j, i)]);
        }
        components.push(Component {
            name: entry.key.into(),
            place: entry.place(),
            conflicts: ComponentSet::NONE,
            default_when: default_when.map(Condition::read).transpose()?,
            globs: entry.get("files")?.strings()?.into_iter().map(glob).collect::<Result<_>>()?,
        });
    }
    for (i, j) in rivalries {
        components[i].conflicts = components[i].conflicts.with(Some(j));
    }
    Ok(components)
}

fn targets(entries: &[Item<'_>]) -> Result<Targets> {
    let mut targets = Targets::default();
    for entry in entries {
        if ["all", "native"].iter().any(|word| word.eq_ignore_ascii_case(entry.key)) {
            let message = format!("`{}` has its own meaning in a target list", entry.key);
            return Err(entry.fault(message).into());
        }
        let [fallback] = entry.fields(["fallback"])?;
        let builtin = |at: Item<'_>| -> Result<Target> {
            let name = at.string()?;
            Ok(Target::builtin(name).ok_or_else(|| {
                at.fault(format!("`{name}` is no built-in target"))
                    .suggest(name, Targets::default().all())
            })?)
        };
        targets.declare(entry.key, fallback.map(builtin).transpose()?);
    }
    for entry in entries {
        let chain =
            targets.exact(entry.key).map(|target| targets.chain(&target)).unwrap_or_default();
        if chain.iter().skip(1).any(|fallback| Some(fallback) == chain.first()) {
            return Err(entry.fault(format!("`{}` falls back to itself", entry.key)).into());
        }
    }
    Ok(targets)
}

fn natives(table: Item<'_>) -> Result<Vec<Native>> {
    const KINDS: [&str; 8] = [
        "attribute",
        "operation",
        "type",
        "value",
        "range<attribute>",
        "range<operation>",
        "range<type>",
        "range<value>",
    ];
    let argument = |(kind, at): (&str, Item<'_>)| -> Result<String> {
        let unknown = at
            .fault(format!("`{kind}` is no kind of argument"))
            .help(format!("the kinds are {}", join(KINDS)));
        if KINDS.contains(&kind) { Ok(kind.into()) } else { Err(unknown.into()) }
    };
    let native = |entry: Item<'_>| {
        let [_, arguments] = entry.fields(["kind", "arguments"])?;
        let kind = entry.get("kind")?;
        let is_rewrite = match kind.string()? {
            "constraint" => false,
            "rewrite" => true,
            _ => return Err(kind.expected("\"constraint\" or \"rewrite\"")),
        };
        let arguments = arguments.map(|list| list.strings()?.into_iter().map(argument).collect());
        Ok(Native { name: entry.key.into(), is_rewrite, arguments: arguments.transpose()? })
    };
    table.entries()?.into_iter().map(native).collect()
}
