//! Choosing files for one device.

use crate::component::{activate, split_names};
use crate::error::Cause;
use crate::excerpt::Excerpt;
use crate::{Error, File, Status, Table, target};
use core::iter::successors;

/// What one device gets from a [`Table`].
///
/// ```
/// # mod kernels { include!("../doc/kernels.rs"); }
/// let device = kernels::TABLE.device_with("MI300X", "mah").unwrap();
/// assert_eq!(device.name(), "gfx942");
/// assert_eq!(device.get("patterns.mlir").unwrap().path(), "gfx942/patterns.mlir");
/// assert!(device.iter().any(|file| file.role() == "mha.mlir"));
/// assert!(device.components().eq([("mha", ukembed::Status::Active)]));
/// assert!(device.unknown_components().eq(["mah"]));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Device {
    table: &'static Table,
    name: &'static str,
    /// The built target that serves it, then that target's fallbacks.
    chain: [Option<&'static str>; 3],
    view: u128,
    disabled: u64,
    disabled_by: Status,
    active: u64,
    unknown: Excerpt<250>,
}

impl Device {
    pub(crate) fn new(
        table: &'static Table,
        id: &str,
        list: &str,
        disabled_by: Status,
    ) -> Result<Self, Error> {
        let raw = &table.0;
        let declared = |name: &str| raw.declared.iter().find(|d| d.0.eq_ignore_ascii_case(name));
        let fallback = |name: &&str| declared(name).map_or(target::generic_of(name), |d| d.1);
        let position = |name: &str| raw.targets.iter().position(|built| *built == name);

        let name = target::processor_of(id)
            .ok()
            .and_then(|name| declared(name).map(|d| d.0).or_else(|| target::builtin(name)))
            .ok_or_else(|| Error::new(table, "", id, Cause::UnknownDevice))?;
        let mut served =
            successors(Some(name), fallback).skip_while(|name| position(name).is_none());
        let chain: [_; 3] = core::array::from_fn(|_| served.next());
        let view = chain[0].and_then(position).map_or(1, |position| 2 << position);

        let (mut disabled, mut unknown) = (0, Excerpt::new(""));
        for word in split_names(list) {
            match raw.components.iter().position(|c| c.name.eq_ignore_ascii_case(word)) {
                Some(position) => disabled |= 1 << position,
                None => [word, ","].iter().for_each(|text| unknown.push(text)),
            }
        }
        let wanted = raw.components.iter().enumerate();
        let wanted = wanted.filter(|(i, c)| c.views & view != 0 && disabled >> i & 1 == 0);
        let active = activate(wanted.map(|(i, c)| (i, c.conflicts)));
        Ok(Self { table, name, chain, view, disabled, disabled_by, active, unknown })
    }

    /// The processor or generic that its ID stands for.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its file for a role, or the file with that name or path if it gets that one.
    ///
    /// # Errors
    ///
    /// When it gets no such file. The error says why.
    pub fn get(&self, name: &str) -> Result<&'static File, Error> {
        let fail = |cause| Error::new(self.table, self.name, name, cause);
        let role = self.table.get(name).map_or(name, |file| file.role());
        let is_meant = |file: &&File| [file.role(), file.name(), file.path()].contains(&name);
        let winner = self.winner(role);
        if let Some(file) = winner.filter(is_meant) {
            return Ok(file);
        }

        let not_built = |views: u128| Cause::NotBuilt(views.to_le_bytes());
        let meant = || self.files_of(role).filter(is_meant);
        let Some(best) = meant().filter(|f| self.is_built(f)).min_by_key(|f| self.rank(f)) else {
            let views = meant().map(|file| file.0.views).reduce(|a, b| a | b);
            return Err(fail(views.map_or(Cause::NoSuchRole, not_built)));
        };
        // The file is here for this device, so it, or else the file that it follows, lost out.
        let mut blocked = [best].into_iter().chain(self.namers(best).filter(|f| self.is_built(f)));
        let cause = blocked.find_map(|file| match self.inactive(file) {
            Some((component, status)) => Some(Cause::SwitchedOff(component, status)),
            None => self.winner(file.role()).map(|winner| Cause::Replaced(file, winner)),
        });
        Err(fail(cause.unwrap_or(not_built(best.0.views & !self.view))))
    }

    /// The files that it gets, one for each role, sorted by path.
    pub fn iter(&self) -> impl Iterator<Item = &'static File> {
        self.table.iter().filter(|file| self.gets(file))
    }

    /// The status of the component `name`. `None` when the manifest declares no such component.
    pub fn component(&self, name: &str) -> Option<Status> {
        let components = self.table.0.components;
        components.iter().position(|c| c.name == name).map(|position| self.status(position))
    }

    /// Every declared component, with its status.
    pub fn components(&self) -> impl Iterator<Item = (&'static str, Status)> {
        self.table.0.components.iter().enumerate().map(|(i, c)| (c.name, self.status(i)))
    }

    /// The names that were to be switched off and are no component of this table.
    ///
    /// They are no error, because one variable serves every table in a program. Past about 250
    /// bytes of them, the last ends in `...`.
    pub fn unknown_components(&self) -> impl Iterator<Item = &str> {
        split_names(self.unknown.as_str())
    }

    fn status(&self, position: usize) -> Status {
        let components = self.table.0.components;
        let rivals = components[position].conflicts & self.active;
        if components[position].views & self.view == 0 {
            Status::NotBuilt
        } else if self.disabled >> position & 1 == 1 {
            self.disabled_by
        } else if rivals != 0 {
            Status::Conflicts(components[rivals.trailing_zeros() as usize].name)
        } else {
            Status::Active
        }
    }

    fn inactive(&self, file: &File) -> Option<(&'static str, Status)> {
        let name = file.component()?;
        Some((name, self.component(name).filter(|status| *status != Status::Active)?))
    }

    fn is_built(&self, file: &File) -> bool {
        file.0.views & self.view != 0
    }

    /// Lower is more specific.
    fn rank(&self, file: &File) -> usize {
        let position = self.chain.iter().flatten().position(|name| file.targets().contains(name));
        position.unwrap_or(self.chain.len())
    }

    fn files_at(&self, indices: &'static [u32]) -> impl Iterator<Item = &'static File> + use<> {
        let files = self.table.0.files;
        indices.iter().map(move |index| &files[*index as usize])
    }

    fn files_of(&self, role: &str) -> impl Iterator<Item = &'static File> + use<> {
        self.files_at(self.table.0.roles.get(role).copied().unwrap_or_default())
    }

    fn namers(&self, file: &File) -> impl Iterator<Item = &'static File> + use<> {
        self.files_at(file.0.named_by)
    }

    fn gets(&self, file: &File) -> bool {
        self.is_built(file) && self.winner(file.role()).is_some_and(|w| core::ptr::eq(w, file))
    }

    /// The most specific file of a role that was built for this device and is switched on.
    fn best(&self, role: &str) -> Option<&'static File> {
        let usable = |file: &&File| self.is_built(file) && self.inactive(file).is_none();
        self.files_of(role).filter(usable).min_by_key(|file| self.rank(file))
    }

    /// That file, unless it follows others and the device gets none of them.
    fn winner(&self, role: &str) -> Option<&'static File> {
        let is_best = |file: &File| self.best(file.role()).is_some_and(|b| core::ptr::eq(b, file));
        self.best(role).filter(|file| file.0.named_by.is_empty() || self.namers(file).any(is_best))
    }
}
