//! The targets that a catalog knows.

use crate::SortedSet;
use crate::suggestion::suggestion;
use ukembed::__private::{GENERICS, PRODUCTS, UNGROUPED, generic_of, processor_of};
use ukembed_diagnostics::{Error, Result, Target};

/// The built-in targets and those that a manifest declares.
#[derive(Debug, Default)]
pub struct Targets {
    /// Each with its fallback. Sorted.
    declared: Vec<(Target, Option<Target>)>,
}

impl Targets {
    /// A declaration outranks the built-in table, so it keeps its meaning when that table grows.
    pub(crate) fn declare(&mut self, name: &str, fallback: Option<Target>) {
        let target = Target::named(&name.to_ascii_lowercase());
        self.declared.retain(|(known, _)| *known != target);
        let position = self.declared.partition_point(|(known, _)| *known < target);
        self.declared.insert(position, (target, fallback));
    }

    pub fn declared(&self) -> impl Iterator<Item = (&Target, Option<&Target>)> {
        self.declared.iter().map(|(target, fallback)| (target, fallback.as_ref()))
    }

    pub fn all(&self) -> Vec<Target> {
        let mut all = SortedSet::default();
        let mut add = |name: &&str| {
            all.insert(Target::named(name));
        };
        for (generic, members) in GENERICS {
            add(generic);
            members.iter().for_each(&mut add);
        }
        UNGROUPED.iter().for_each(&mut add);
        for (target, _) in &self.declared {
            all.insert(target.clone());
        }
        all.into_iter().collect()
    }

    /// The target that a processor, generic or product name stands for.
    pub fn find(&self, name: &str) -> Option<Target> {
        let declared =
            self.declared.iter().find(|(known, _)| known.as_str().eq_ignore_ascii_case(name));
        declared.map(|(target, _)| target.clone()).or_else(|| Target::builtin(name))
    }

    /// The target with just this name. A product's name is an ordinary word here.
    pub fn exact(&self, name: &str) -> Option<Target> {
        // Every word of every path comes here, in a build script that is not optimised.
        let may_be_builtin = name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("gfx"));
        if !may_be_builtin && self.declared.is_empty() {
            return None;
        }
        self.find(name).filter(|target| target.as_str().eq_ignore_ascii_case(name))
    }

    /// The target of a target ID. `others` are further names that the caller would have taken.
    pub fn parse(&self, id: &str, others: &[String]) -> Result<Target> {
        let name = processor_of(id).map_err(|part| {
            Error::Setup(format!(
                "`{part}` in `{id}` is not a target feature\n\
                 The features are sramecc+, sramecc-, xnack+ and xnack-. Separate targets with `;` or `,`."
            ))
        })?;
        self.find(name).ok_or_else(|| Error::Setup(self.refusal(id, name, others)))
    }

    fn refusal(&self, id: &str, name: &str, others: &[String]) -> String {
        if name.is_empty() {
            return "the target's name is empty\nName one, such as gfx942.".into();
        }
        let mut known = others.to_vec();
        for target in self.all() {
            known.push(target.to_string());
        }
        for (_, products) in PRODUCTS {
            known.extend(products.iter().map(|product| product.to_string()));
        }
        // Features that were written well stay with those that were not.
        let features = id.trim_ascii().split_once(name).map_or("", |(_, features)| features);
        let hint = suggestion(name, &known)
            .map(|near| format!("; the nearest known one is `{near}{features}`"));
        format!(
            "unknown target `{name}`{}\nTo add a target, declare `[target.NAME]` in ukembed.toml.",
            hint.unwrap_or_default()
        )
    }

    /// `target` and what it falls back to, most specific first.
    pub fn chain(&self, target: &Target) -> Vec<Target> {
        let fallback =
            |target: &Target| match self.declared.iter().find(|(known, _)| known == target) {
                Some((_, fallback)) => fallback.clone(),
                None => generic_of(target.as_str()).and_then(Target::builtin),
            };
        // As in the runtime: a declared target, its processor, and that one's generic.
        std::iter::successors(Some(target.clone()), fallback).take(3).collect()
    }
}

#[test]
fn every_view_has_a_bit() {
    // One more view serves all other devices.
    assert!(Targets::default().all().len() + crate::limits::DECLARED_TARGETS < u128::BITS as usize);
}
