//! A catalog in a scratch folder, with a lock that says what a test wants.

use std::fs;
use ukembed_catalog::lock::{Contents, LOCK, Lock, Standing, UKEMBED, VERSION};
use ukembed_catalog::{Catalog, Demands, GivenList, Level, Policy, target_list};

pub const VALID: &str = "// RUN: iree-opt %s\nmodule {}\n";

pub struct Locked(tempfile::TempDir);

impl Locked {
    /// The lock says that all passed `run` on gfx942, until `edit` changes that.
    pub fn new(files: &[(&str, &str)], edit: impl FnOnce(&mut Lock)) -> Self {
        let locked = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| locked.write(path, text));
        let mut lock = Lock {
            version: VERSION,
            ukembed: UKEMBED.into(),
            iree: "3.14.0".into(),
            level: "run".into(),
            allow: Default::default(),
            warnings: 0,
            unchecked: Default::default(),
            undone: [].into(),
            processors: ["gfx942".into()].into_iter().collect(),
            untargeted: Default::default(),
            has_compiled_programs: false,
            contents: Contents::of(&locked.catalog()).unwrap(),
        };
        edit(&mut lock);
        locked.write(LOCK, &lock.to_string());
        locked
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.0.path().join(path)).unwrap();
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::load(self.0.path(), None).unwrap()
    }

    /// Shows `look` what the lock is worth to a build for `targets`.
    pub fn with_standing<T>(
        &self,
        targets: &str,
        demands: &Demands,
        look: impl FnOnce(Standing<'_>) -> T,
    ) -> T {
        let catalog = self.catalog();
        let list = GivenList { text: targets.into(), origin: "the test".into() };
        let selection = catalog.select(target_list(&catalog, Some(&list)).unwrap());
        let mut policy = Policy::new(demands, &catalog.manifest, Level::Run).unwrap();
        look(Standing::of(&selection, &mut policy).unwrap())
    }
}
