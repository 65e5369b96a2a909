//! The manifest's `[budget]`: the most that a compiled kernel may use.

use crate::toml::Item;
use crate::{Diagnostic, Manifest, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    VectorRegisters,
    ScalarRegisters,
    Spills,
    WorkgroupMemory,
}

impl Resource {
    pub const ALL: [Self; 4] =
        [Self::VectorRegisters, Self::ScalarRegisters, Self::Spills, Self::WorkgroupMemory];

    pub fn key(self) -> &'static str {
        match self {
            Self::VectorRegisters => "vector-registers",
            Self::ScalarRegisters => "scalar-registers",
            Self::Spills => "spills",
            Self::WorkgroupMemory => "workgroup-memory",
        }
    }
}

#[derive(Debug)]
pub struct Budget {
    /// `None` is every kernel.
    pub kernel: Option<String>,
    pub resource: Resource,
    pub most: u64,
    pub place: Place,
}

impl Manifest {
    /// The kernel's own budget, or else the one for all.
    pub fn budget(&self, kernel: &str, resource: Resource) -> Option<&Budget> {
        let of = |kernel| {
            self.budgets
                .iter()
                .find(|budget| budget.resource == resource && budget.kernel.as_deref() == kernel)
        };
        of(Some(kernel)).or(of(None))
    }
}

pub(crate) fn read(table: Item<'_>) -> Result<Vec<Budget>, Box<Diagnostic>> {
    let [a, b, c, d] = Resource::ALL.map(Resource::key);
    let [for_all @ .., kernels] = table.fields([a, b, c, d, "kernel"])?;
    let mut scopes = vec![(None, for_all)];
    for kernel in kernels.map_or(Ok(Vec::new()), Item::entries)? {
        scopes.push((Some(kernel.key.to_owned()), kernel.fields([a, b, c, d])?));
    }
    let mut budgets = Vec::new();
    for (kernel, items) in scopes {
        for (resource, item) in Resource::ALL
            .into_iter()
            .zip(items)
            .filter_map(|(resource, item)| Some((resource, item?)))
        {
            budgets.push(Budget {
                kernel: kernel.clone(),
                resource,
                most: item.number()?,
                place: item.place(),
            });
        }
    }
    Ok(budgets)
}
