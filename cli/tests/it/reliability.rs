//! Kills, full disks, races, limits, and files as people save them.

use crate::edits::*;
use crate::support::*;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant, SystemTime};
use ukembed_catalog::limits;

const EMBED: &str = "embed k --level check --out out --emit rust,c,cmake,json";

type Files = BTreeMap<String, Vec<u8>>;

impl Project {
    /// The files directly in a folder, less hidden ones.
    fn visible(&self, folder: &str) -> Files {
        let entries = self.path(folder).read_dir().into_iter().flatten().map(Result::unwrap);
        entries
            .map(|entry| (entry.file_name().into_string().unwrap(), entry.path()))
            .filter(|(name, path)| !name.starts_with('.') && path.is_file())
            .map(|(name, path)| (name, fs::read(path).unwrap()))
            .collect()
    }

    fn staged(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.filter(|name| name.starts_with(".ukembed-")).collect()
    }

    fn remove(&self, folder: &str) {
        self.command("rm").args(["-rf", folder]).run().passes();
    }

    /// A file that takes no room on disk.
    fn sparse(&self, path: &str, bytes: u64) {
        self.write(path, "");
        File::create(self.path(path)).unwrap().set_len(bytes).unwrap();
    }

    fn age(&self, path: &str, hours: u64) {
        let then = SystemTime::now() - Duration::from_secs(hours * 3600);
        File::open(self.path(path)).unwrap().set_modified(then).unwrap();
    }

    /// No file can grow past `blocks` of 512 bytes. A write that tries fails, or else kills.
    fn with_room(&self, blocks: usize, kills: bool, args: &str) -> Command {
        let trap = if kills { "ulimit -c 0" } else { "trap '' XFSZ" };
        let mut command = self.command("sh");
        command.arg("-c").arg(format!("{trap}; ulimit -f {blocks}; exec \"$0\" {args}"));
        command.arg(env!("CARGO_BIN_EXE_ukembed"));
        command
    }
}

/// Returns whether the command was still running when SIGKILL came.
fn kill_after(command: &mut Command, delay: Duration) -> bool {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    thread::sleep(delay);
    child.kill().unwrap();
    child.wait().unwrap().code().is_none()
}

fn timed(work: impl FnOnce() -> Run) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// A command that replaces the files of an earlier run in `folder`.
struct Rewrite {
    p: Project,
    args: &'static str,
    folder: &'static str,
    old: Files,
    new: Files,
    cache: Files,
}

impl Rewrite {
    fn each() -> [Self; 2] {
        [(EMBED, "out"), ("lock k --level check", "k")].map(|(args, folder)| {
            let p = Project::small(&[]);
            p.run(args).passes();
            for i in 0..20 {
                p.write(&format!("k/more/{i}.mlir"), format!("module @m{i} {{}}"));
            }
            let old = p.visible(folder);
            p.remove("cache");
            p.run(args).passes();
            let (new, cache) = (p.visible(folder), p.visible("cache/results"));
            assert!(old != new && !cache.is_empty());
            Self { p, args, folder, old, new, cache }
        })
    }

    fn reset(&self, cold: bool) {
        for name in self.new.keys() {
            fs::remove_file(self.p.path(self.folder).join(name)).unwrap();
        }
        for (name, bytes) in &self.old {
            self.p.write(&format!("{}/{name}", self.folder), bytes);
        }
        if cold {
            self.p.remove("cache");
        }
    }

    /// Every file is whole, and the next run gives the clean result.
    fn assert_recovers(&self) {
        let Self { p, args, folder, old, new, cache } = self;
        let left = p.visible(folder);
        assert!(old.keys().all(|name| left.contains_key(name)));
        for (name, bytes) in &left {
            assert!([old, new].iter().any(|all| all.get(name) == Some(bytes)), "{name} is torn");
        }
        for (name, bytes) in p.visible("cache/results") {
            assert!(cache.get(&name) == Some(&bytes), "the cache entry {name} is torn");
        }
        p.run(args).passes();
        assert!(p.visible(folder) == *new);
    }
}

#[test]
fn a_kill_at_any_moment_tears_nothing() {
    let mut random = fastrand::Rng::with_seed(8);
    for case in Rewrite::each() {
        // A cold run spends its time in the tools, and a warm one in writing.
        for (cold, rounds) in [(true, 8), (false, 40)] {
            case.reset(cold);
            let whole = timed(|| case.p.run(case.args).passes());
            let killed = (0..rounds).filter(|_| {
                case.reset(cold);
                let mut command = case.p.ukembed(case.args);
                command.env("TMPDIR", case.p.path(""));
                let killed = kill_after(&mut command, whole.mul_f64(random.f64()));
                case.assert_recovers();
                killed
            });
            assert!(killed.count() > 0);
        }
    }
}

#[test]
fn a_full_disk_replaces_nothing() {
    for case in Rewrite::each() {
        // With the second size, all but the largest output can be written.
        let largest = case.new.iter().filter(|(name, bytes)| case.old.get(*name) != Some(bytes));
        let largest = largest.map(|(_, bytes)| bytes.len()).max().unwrap();
        for blocks in [0, (largest - 1) / 512] {
            case.reset(true);
            let run = case.p.with_room(blocks, false, case.args).run();
            run.fails_once(2, "cannot write").says("File too large");
            assert!(case.p.visible(case.folder) == case.old);
            assert_eq!(case.p.staged(case.folder), [""; 0]);
            case.assert_recovers();
        }
    }
}

#[test]
fn what_a_run_killed_in_mid_write_staged_is_swept_up_later() {
    for case in Rewrite::each() {
        let Rewrite { p, folder, .. } = &case;
        case.reset(false);
        assert_eq!(p.with_room(1, true, case.args).run().code, None);
        let staged = p.staged(folder);
        assert!(!staged.is_empty());
        case.assert_recovers();
        // So far they could be those of a build that is still running.
        assert_eq!(p.staged(folder).len(), staged.len());

        p.write(&format!("{folder}/.ukembed-config"), "the user's");
        p.staged(folder).iter().for_each(|name| p.age(&format!("{folder}/{name}"), 2));
        p.run(case.args).passes();
        assert_eq!(p.staged(folder), [".ukembed-config"]);
    }
}

const INSTALLED: &str = "home/ukembed/iree";

/// A pip that unpacks slowly. Its `iree-opt` comes first and works before the wheel is whole.
fn slow_pip() -> Project {
    let p = Project::empty();
    let unpack = format!(
        r#"set -e
while [ "$1" != --target ]; do shift; done
case $3 in iree-base-runtime*)
  mkdir -p "$2/iree/_runtime_libs"
  : >"$2/iree/_runtime_libs/iree-run-module"
  echo pip >>runs
  exit
esac
to="$2/iree/compiler/_mlir_libs"
mkdir -p "$to"
ln -s '{}/iree-opt' '{0}/iree-compile' "$to"
for part in 1 2 3 4; do
  head -c 4096 /dev/zero >>"$to/libIREECompiler.part"
  sleep 0.02
done
echo pip >>runs"#,
        iree_dir().display()
    );
    p.script("bin/python3", &unpack);
    p
}

fn with_pip(p: &Project, mut command: Command) -> Command {
    command.without_iree().path_first(p.path("bin"));
    command
}

fn is_installed_whole(p: &Project) -> bool {
    let library = format!("{INSTALLED}/{}/libIREECompiler.part", ukembed_iree::PINNED_RELEASE);
    p.path(&library).metadata().is_ok_and(|library| library.len() == 4 * 4096)
}

fn assert_install_recovers(p: &Project) {
    if !is_installed_whole(p) {
        p.ukembed("toolchain show").without_iree().run().fails_once(2, "iree-opt was not found");
    }
    with_pip(p, p.ukembed("toolchain install")).run().passes();
    assert!(is_installed_whole(p));
}

#[test]
fn an_install_that_is_killed_or_runs_out_of_room_is_not_trusted() {
    let (p, mut random) = (slow_pip(), fastrand::Rng::with_seed(8));
    let install = || with_pip(&p, p.ukembed("toolchain install"));
    let whole = timed(|| install().run().passes());
    let killed = (0..12).filter(|_| {
        p.remove("home");
        let killed = kill_after(&mut install(), whole.mul_f64(random.f64()));
        assert_install_recovers(&p);
        killed
    });
    assert!(killed.count() > 0);

    p.remove("home");
    let full = p.with_room(20, false, "toolchain install");
    with_pip(&p, full).run().fails_once(2, "File too large");
    assert!(!p.path(INSTALLED).join(".staging").exists());
    assert_install_recovers(&p);
    p.ukembed("toolchain show").without_iree().run().passes().says("ukembed toolchain install");
}

fn eight_at_once(work: impl Fn(usize) + Sync) {
    thread::scope(|scope| {
        for i in 0..8 {
            let work = &work;
            scope.spawn(move || work(i));
        }
    });
}

#[test]
fn eight_installs_at_once_download_once() {
    let p = slow_pip();
    eight_at_once(|_| {
        with_pip(&p, p.ukembed("toolchain install")).run().passes();
        assert!(is_installed_whole(&p));
    });
    // The compiler's wheel, and the runtime's.
    assert_eq!(p.runs(), 2);
}

#[test]
fn eight_builds_at_once_share_a_cache() {
    let p = Project::small(&[]);
    p.write("k/a.mlir", "// RUN: iree-opt %s | FileCheck %s\n// CHECK: module\nmodule {}");
    p.count_runs();
    p.run("embed k --level check --out clean --no-cache").passes();
    // Pairs of them also share an output folder.
    eight_at_once(|i| drop(p.run(&format!("embed k --level check --out out{}", i / 2)).passes()));
    assert!((0..4).all(|i| p.visible(&format!("out{i}")) == p.visible("clean")));
    assert_eq!(p.staged("cache/results"), [""; 0]);
    assert!(p.runs() > 0);
    p.run("verify k --level check").passes();
    assert_eq!(p.runs(), 0);
}

#[test]
fn an_edit_during_the_build_is_neither_embedded_nor_locked() {
    let p = Project::new(&[("k/a.mlir", VALID), ("invalid", INVALID)]);
    p.run("embed k --level check --out clean --emit rust,c,cmake,json").passes();
    p.wrap_iree(r#"cp "$here/invalid" "$here/k/a.mlir""#);
    for args in [EMBED, "lock k --level check"] {
        p.write("k/a.mlir", VALID);
        p.remove("cache");
        p.run(args).passes();
        assert_eq!(p.read("k/a.mlir"), INVALID);
    }
    assert!(p.visible("out") == p.visible("clean"));
    p.ukembed(EMBED).without_iree().run().fails_once(2, "a.mlir has changed");
    p.run(EMBED).fails_once(1, "k/a.mlir:3:");
}

#[test]
fn run_lines_that_pass_on_an_edit_do_not_vouch_for_the_original() {
    let failing = "// RUN: iree-opt %s | FileCheck %S/expected\nmodule @old {}";
    for undo in ["", r#"cp "$here/failing" "$here/k/a.mlir""#] {
        let p = Project::new(&[
            ("k/a.mlir", failing),
            ("k/expected", "CHECK: @new"),
            ("failing", failing),
            ("passing", &failing.replace("@old", "@new")),
        ]);
        let edit = r#"cp "$here/passing" "$here/k/a.mlir"; "$real" "$@""#;
        p.wrap_iree(&format!("case $1 in *a.mlir) {edit}\n{undo}\nexit;; esac"));
        p.run(EMBED).fails_once(2, "changed while its RUN lines ran");
        assert!(!p.path("out").exists());
    }
}

#[test]
fn the_oldest_results_and_probes_make_room() {
    let fails =
        "[16, 16, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>";
    let p = Project::small(&[Sub(PATTERN, "[16, 16, 0]", fails)]);
    let old = [
        (format!("cache/results/{}", "0".repeat(64)), 256 << 20),
        ("cache/ukembed-probes/old.mlir".into(), 64 << 20),
    ];
    for (path, bytes) in &old {
        p.sparse(path, *bytes);
        p.age(path, 1);
    }
    p.write("cache/ukembed-probes/recent.mlir", "");
    p.run("verify k --level lower").exits(1).says("to compile it again");
    assert!(old.iter().all(|(path, _)| !p.path(path).exists()));
    assert_eq!(p.visible("cache/ukembed-probes").len(), 2);
}

/// The refusal comes before any tool runs.
#[track_caller]
fn assert_refused(p: &Project, code: i32, message: &str) {
    p.count_runs();
    assert!(timed(|| p.run(EMBED).fails_once(code, message)) < Duration::from_secs(20));
    assert_eq!(p.runs(), 0);
}

#[test]
fn sizes_are_limited() {
    for name in ["a.mlir", "ukembed.toml", "ukembed.lock"] {
        let p = Project::new(&[("k/a.mlir", VALID)]);
        p.sparse(&format!("k/{name}"), limits::FILE_BYTES + 1);
        assert_refused(&p, 2, &format!("k/{name}: it is over the limit of 64 MiB"));
    }
    let p = Project::new(&[("k/a.mlir", " ")]);
    for i in 0..limits::TOTAL_BYTES / limits::FILE_BYTES {
        p.sparse(&format!("k/{i}.mlir"), limits::FILE_BYTES);
    }
    assert_refused(&p, 2, "more than the limit of 256 MiB of MLIR");
}

#[test]
fn counts_are_limited() {
    for (limit, extension, message) in [
        (limits::FILES, "mlir", "more than the limit of 20000 MLIR files"),
        (limits::ENTRIES, "txt", "more than 200000 files and folders"),
    ] {
        let p = Project::new(&[("k/a.mlir", "")]);
        (0..1000).for_each(|i| p.write(&format!("many/{i}.{extension}"), ""));
        (0..limit / 1000).for_each(|i| symlink("../many", p.path(&format!("k/{i}"))).unwrap());
        assert_refused(&p, 2, message);
    }
    for (limit, table, body) in
        [(limits::COMPONENTS, "component", "files = []"), (limits::DECLARED_TARGETS, "target", "")]
    {
        let tables = |n| (0..n).map(|i| format!("[{table}.x{i}]\n{body}\n")).collect::<String>();
        let p = Project::new(&[("k/a.mlir", VALID), (MANIFEST, &tables(limit))]);
        p.run(EMBED).passes();
        p.write(MANIFEST, tables(limit + 1));
        assert_refused(&p, 1, &format!("at most 64 of `{table}`"));
    }
}

#[test]
fn depths_are_limited() {
    let below = |depth| Project::new(&[(&format!("k/{}a.mlir", "d/".repeat(depth)), VALID)]);
    below(limits::FOLDER_DEPTH).run("list k").passes();
    assert_refused(&below(limits::FOLDER_DEPTH + 1), 2, "nested more than 32 deep");

    let nested = |depth| {
        let text = "module {\n".repeat(depth) + &"}\n".repeat(depth);
        Project::new(&[("k/a.mlir", text)]).run("verify k")
    };
    nested(100).passes().never_says("unchecked");
    for depth in [101, 1000] {
        nested(depth).passes().says("warning[unchecked]").says("100 deep");
    }
    // Here it is IREE's stack that overflows.
    nested(200_000).fails_once(1, "iree-opt crashed").says("k/a.mlir");

    let arrays = format!("allow = {}{}", "[".repeat(100_000), "]".repeat(100_000));
    let p = Project::new(&[("k/a.mlir", VALID), (MANIFEST, &arrays)]);
    assert_refused(&p, 1, "k/ukembed.toml:1:");
}

/// Ways to save a text, none of which moves a line.
const FORMS: [fn(&str) -> String; 3] = [
    |text| text.replace('\n', "\r\n"),
    |text| text.trim_end().into(),
    |text| {
        text.replace("// ", "// é ")
            .replace("# ", "# é ")
            .replace("// é ukembed", "// ukembed")
            .replace("// é RUN", "// RUN")
    },
];

fn in_every_form(text: &str) -> String {
    FORMS.iter().fold(text.into(), |text, form| form(&text))
}

#[test]
fn the_way_files_were_saved_changes_no_report() {
    const LOOSE: &str = "k/gfx90a/ukernel_patterns.mlir";
    let p = Project::small(&[
        // One finding that a comment allows, and from `lower` up one that the manifest causes.
        Copy(PATTERN, LOOSE),
        Sub(LOOSE, "pdl.pattern", "// ukembed: allow(partial-tile)\npdl.pattern"),
        Append(MANIFEST, "[budget]\nvector-registers = 1\n"),
        Append(KERNEL, "// RUN: iree-opt %s \\\n// RUN: | FileCheck %s\n// CHECK: @matmul_16x16\n"),
    ]);
    let pattern = p.read(LOOSE);
    let loose = pattern.lines().filter(|line| !line.contains("dimIsMultipleOf"));
    p.write(LOOSE, loose.map(|line| format!("{line}\n")).collect::<String>());
    p.write("k/invalid.mlir", INVALID);
    let report = |level| p.run(&format!("verify k --format json --level {level}")).exits(1).stdout;
    let clean = ["check", "lower"].map(report);
    assert!(clean[0].contains("partial-tile") && clean[0].contains("invalid.mlir"), "{clean:?}");
    assert!(clean[1].contains("\"budget\""), "{}", clean[1]);

    let texts =
        [PATTERN, LOOSE, KERNEL, MANIFEST, "k/invalid.mlir"].map(|path| (path, p.read(path)));
    let save = |form: fn(&str) -> String| {
        texts.iter().for_each(|(path, text)| p.write(path, form(text)));
    };
    for form in FORMS {
        save(form);
        assert_eq!(report("check"), clean[0]);
    }
    save(in_every_form);
    p.write(MANIFEST, format!("\u{feff}{}", p.read(MANIFEST)));
    assert_eq!(["check", "lower"].map(report), clean);

    p.write("k/invalid.mlir", format!("\u{feff}{VALID}"));
    p.run("verify k --level check").fails_once(1, "invalid.mlir starts with a byte-order mark");
}

#[test]
fn accents_in_paths_and_a_lock_saved_on_windows() {
    let p = Project::small(&[Append(KERNEL, "// RUN: iree-opt %s --cse\n")]);
    let kernels = |dir| {
        let run = p.run(&format!("verify {dir} --level lower --format json --deny-warnings"));
        run.passes().stdout
    };
    let clean = kernels("k");
    p.edit(&[Sub(PATTERN, "matmul_f16.mlir", "noyau_été.mlir"), Move(KERNEL, "k/noyau_été.mlir")]);
    fs::rename(p.path("k"), p.path("café")).unwrap();
    let report = kernels("café");
    assert!(report.contains("noyau_été.mlir") && report.contains("v_mfma"), "{report}");
    assert_eq!(report.replace("noyau_été", "matmul_f16"), clean);

    p.run("lock café --level lower").passes();
    p.run("embed café --level lower --out clean").passes();
    p.write(
        "café/ukembed.lock",
        format!("\u{feff}{}", in_every_form(&p.read("café/ukembed.lock"))),
    );
    let locked = p.ukembed("embed café --level lower --out déjà").without_iree().run();
    locked.passes().says("according to ukembed.lock");
    assert!(p.visible("déjà") == p.visible("clean"));
}
