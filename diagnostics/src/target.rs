//! The name of a GPU, or of a group of them.

use std::fmt;
use std::sync::Arc;
use ukembed::__private::{GENERICS, builtin};

/// A processor or a generic that is built in or declared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target(Arc<str>);

impl Target {
    /// `name` is in lower case, and is built in or declared.
    pub fn named(name: &str) -> Self {
        Self(name.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_generic(&self) -> bool {
        !self.members().is_empty()
    }

    /// A generic's processors. A processor has none.
    pub fn members(&self) -> Vec<Target> {
        let group = GENERICS.iter().find(|(generic, _)| *generic == self.as_str());
        let members = group.map_or(&[][..], |(_, members)| members);
        members.iter().map(|name| Self((*name).into())).collect()
    }

    /// The processors that it stands for: itself, or a generic's members.
    pub fn processors(&self) -> Vec<Target> {
        if self.is_generic() { self.members() } else { vec![self.clone()] }
    }

    pub fn builtin(name: &str) -> Option<Self> {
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
