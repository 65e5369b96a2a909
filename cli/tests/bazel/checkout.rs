//! A copy of the repository, and a Bazel to run in it.

use crate::support::{CommandExt, Project, Run, repository};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use ukembed_host::{env, process};

/// One test's turn with Bazel. Tests share a Cargo target folder, so they take turns.
pub struct Bazel {
    program: PathBuf,
    release: &'static str,
    config: &'static [&'static str],
    /// Where each test has its copy in turn. In a new place, Cargo would compile our crates again.
    place: Arc<Project>,
    _turn: MutexGuard<'static, ()>,
}

impl Bazel {
    /// `None` when this machine lacks the release.
    pub fn find(
        release: &'static str,
        config: &'static [&'static str],
        place: Arc<Project>,
    ) -> Option<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        let is_release = |program: &PathBuf| {
            let mut command = Command::new(program);
            command.arg("--version").env("USE_BAZEL_VERSION", release);
            command.run().stdout.contains(release)
        };
        let prefix = env::cache_home().map(|home| home.join("bazel").join(release));
        let installed = prefix.filter(|prefix| prefix.join("complete").exists());
        let installed = installed.map(|prefix| prefix.join("bin/bazel"));
        let program = installed.or_else(|| env::program("bazel").filter(is_release))?;
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Some(Self { program, release, config, place, _turn })
    }

    pub fn checkout(&self) -> Checkout<'_> {
        self.place.command("find").args([".", "-mindepth", "1", "-delete"]).run().passes();
        self.copy_into(self.place.clone())
    }

    pub fn checkout_elsewhere(&self) -> Checkout<'_> {
        self.copy_into(Arc::new(Project::empty()))
    }

    fn copy_into(&self, project: Arc<Project>) -> Checkout<'_> {
        let copy = r#"mkdir repo && tar -C "$0" --exclude=target --exclude=.git --exclude='bazel-*' -cf - . | tar -C repo -xf -"#;
        project.command("sh").args(["-c", copy]).arg(repository()).run().passes();
        Checkout {
            bazel: self,
            project,
            workspaces: RefCell::default(),
            install_base: OnceCell::new(),
        }
    }
}

pub struct Checkout<'a> {
    bazel: &'a Bazel,
    /// The copy is its folder `repo`.
    pub project: Arc<Project>,
    workspaces: RefCell<BTreeSet<&'static str>>,
    install_base: OnceCell<String>,
}

impl Checkout<'_> {
    /// Runs Bazel at the top of the copy. `args` is split at spaces, as conda's wrapper would anyway.
    pub fn run(&self, args: &str) -> Run {
        self.run_in("repo", args)
    }

    pub fn run_in(&self, workspace: &'static str, args: &str) -> Run {
        self.workspaces.borrow_mut().insert(workspace);
        let mut command = self.command(workspace, args);
        if ["build", "run", "test"].iter().any(|name| args.starts_with(name)) {
            // Bazel runs each test through a script in its own installation. That is in the user's
            // cache, which may be under /tmp, and the sandbox hides /tmp.
            let ask = || self.command(workspace, "info install_base").run().passes().stdout;
            let install_base = self.install_base.get_or_init(ask).trim_end();
            command.arg(format!("--sandbox_add_mount_pair={install_base}"));
        }
        command.run()
    }

    pub fn read(&self, path: &str) -> String {
        self.project.read(&format!("repo/{path}"))
    }

    pub fn write(&self, path: &str, text: &str) {
        self.project.write(&format!("repo/{path}"), text);
    }

    fn command(&self, workspace: &str, args: &str) -> Command {
        let Bazel { program, release, config, .. } = self.bazel;
        let base = self.project.path(&format!("base-{}", workspace.replace('/', "-")));
        let mut words = args.split_whitespace();
        let mut command = self.project.command(program);
        command
            .current_dir(self.project.path(workspace))
            // conda's Bazel needs the Java that is beside it.
            .path_first(program.parent().unwrap().into())
            .env("USE_BAZEL_VERSION", release)
            .env("UKEMBED_CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("bazel"))
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
            .args(["--nohome_rc", "--nosystem_rc", "--max_idle_secs=120"])
            // conda's wrapper of Bazel 9 asks for `--batch`, which starts Java for each command.
            .arg("--nobatch")
            .arg(format!("--output_base={}", base.display()))
            .args(words.next())
            .args(["--config=offline", "--color=no", "--noshow_progress"])
            .args(*config)
            .args(words);
        command
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        // This stops the server, and removes the read-only folders that it made.
        for workspace in self.workspaces.take() {
            let mut clean = self.command(workspace, "clean --expunge");
            let _ = process::run(&mut clean, Vec::new(), Duration::from_secs(120));
        }
    }
}

/// The tests whose line in Bazel's summary holds `status`. One that was cached has `(cached)` before it.
pub fn tests<'a>(run: &'a Run, status: &str) -> Vec<&'a str> {
    let lines = run.stdout.lines().filter(|line| line.starts_with("//"));
    let named = lines.filter_map(|line| Some(line.split_once(&format!(" {status} in "))?.0.trim()));
    let mut names: Vec<_> = named.filter(|name| !name.ends_with("(cached)")).collect();
    names.sort();
    names
}

/// The tests that Bazel did not start, since they do not suit the configuration.
pub fn skipped(run: &Run) -> Vec<&str> {
    let lines = run.stdout.lines().filter(|line| line.starts_with("//"));
    let mut names: Vec<_> =
        lines.filter_map(|line| Some(line.strip_suffix(" SKIPPED")?.trim())).collect();
    names.sort();
    names
}
