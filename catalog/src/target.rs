//! Targets, and which of them a catalog knows.

use crate::{Error, Result, nearest};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use ukembed::__private::{GENERICS, PRODUCTS, UNGROUPED, builtin, generic_of, processor_of};

/// A processor or a generic that is built in or declared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target(Arc<str>);

impl Target {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_generic(&self) -> bool {
        !self.members().is_empty()
    }

    /// A generic's processors. A processor has none.
    pub fn members(&self) -> Vec<Target> {
        let group = GENERICS.iter().filter(|(generic, _)| *generic == self.as_str());
        group.flat_map(|(_, members)| members.iter()).map(|name| Self((*name).into())).collect()
    }

    /// The processors that it stands for: itself, or a generic's members.
    pub fn processors(&self) -> Vec<Target> {
        if self.is_generic() { self.members() } else { vec![self.clone()] }
    }

    pub(crate) fn builtin(name: &str) -> Option<Self> {
        builtin(name).map(|name| Self(name.into()))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl AsRef<str> for Target {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// The built-in targets and those that a manifest declares.
#[derive(Debug, Default)]
pub struct Targets {
    declared: BTreeMap<Target, Option<Target>>,
}

impl Targets {
    /// A declaration outranks the built-in table, so it keeps its meaning when that table grows.
    pub(crate) fn declare(&mut self, name: &str, fallback: Option<Target>) {
        self.declared.insert(Target(name.to_ascii_lowercase().into()), fallback);
    }

    pub fn declared(&self) -> impl Iterator<Item = (&Target, Option<&Target>)> {
        self.declared.iter().map(|(target, fallback)| (target, fallback.as_ref()))
    }

    pub fn all(&self) -> Vec<Target> {
        let grouped =
            GENERICS.iter().flat_map(|(generic, members)| members.iter().chain([generic]));
        let builtin = grouped.chain(UNGROUPED).map(|name| Target((*name).into()));
        let mut all: Vec<_> = builtin.chain(self.declared.keys().cloned()).collect();
        all.sort();
        all.dedup();
        all
    }

    /// The target that a processor, generic or product name stands for.
    pub fn find(&self, name: &str) -> Option<Target> {
        let declared = self.declared.keys().find(|known| known.0.eq_ignore_ascii_case(name));
        declared.cloned().or_else(|| Target::builtin(name))
    }

    /// The target with just this name. A product's name is an ordinary word here.
    pub fn exact(&self, name: &str) -> Option<Target> {
        self.find(name).filter(|target| target.0.eq_ignore_ascii_case(name))
    }

    /// The target of a target ID. `others` are further names that the caller would have taken.
    pub fn parse(&self, id: &str, others: &[String]) -> Result<Target> {
        let name = processor_of(id).map_err(|part| {
            Error::Setup(format!(
                "`{part}` in `{id}` is not a target feature\n\
                 The features are sramecc+, sramecc-, xnack+ and xnack-. Separate targets with `;` or `,`."
            ))
        })?;
        self.find(name).ok_or_else(|| {
            let products = PRODUCTS.iter().flat_map(|(_, names)| names.iter());
            let all = self.all();
            let known = all.iter().map(Target::as_str).chain(products.copied());
            let known = known.chain(others.iter().map(|s| &**s));
            Error::Setup(match suggestion(&name.to_ascii_lowercase(), known.collect()) {
                _ if name.is_empty() => {
                    "the target's name is empty\nName one, such as gfx942.".into()
                }
                near => format!(
                    "unknown target `{name}`{}\n\
                     To add a target, declare `[target.NAME]` in ukembed.toml.",
                    near.map(|near| format!("; the nearest known one is `{near}`"))
                        .unwrap_or_default()
                ),
            })
        })
    }

    /// `target` and what it falls back to, most specific first.
    pub fn chain(&self, target: &Target) -> Vec<Target> {
        let fallback = |target: &Target| match self.declared.get(target) {
            Some(fallback) => fallback.clone(),
            None => generic_of(&target.0).and_then(Target::builtin),
        };
        // As in the runtime: a declared target, its processor, and that one's generic.
        std::iter::successors(Some(target.clone()), fallback).take(3).collect()
    }
}

/// Architectures, which people write for their best-known targets.
const ARCHITECTURES: [(&str, &str); 7] = [
    ("cdna1", "gfx908"),
    ("cdna2", "gfx90a"),
    ("cdna3", "gfx942"),
    ("cdna4", "gfx950"),
    ("rdna2", "gfx10-3-generic"),
    ("rdna3", "gfx11-generic"),
    ("rdna4", "gfx12-generic"),
];

/// The one of `known` that `name` was probably meant to be, if any is near.
fn suggestion<'a>(name: &str, known: Vec<&'a str>) -> Option<&'a str> {
    if let Some((_, target)) = ARCHITECTURES.iter().find(|(known, _)| *known == name) {
        return Some(target);
    }
    // Related chips share the start of their names.
    let rank = |other: &str| {
        let shared = name.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        (strsim::osa_distance(name, other), Reverse(shared))
    };
    let best =
        known.iter().map(|other| rank(other)).min().filter(|best| best.0 <= name.len() / 2)?;
    nearest(name, known.into_iter().filter(|other| rank(other) == best))
}

#[test]
fn suggestions_are_near_or_absent() {
    for (name, expected) in [
        ("cdna3", "is `gfx942`"),
        ("gfx940", "is `gfx942`"),
        ("rdna2", "is `gfx10-3-generic`"),
        ("hopper", "`hopper`\n"),
        ("", "name is empty"),
    ] {
        let error = Targets::default().parse(name, &["all".into()]).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert!(ARCHITECTURES.iter().all(|(_, target)| Target::builtin(target).is_some()));
}
