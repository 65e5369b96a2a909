//! The generated C gives the Rust runtime's answers.

use super::*;
use crate::cli::c;
use std::process::Command;
use std::time::Duration;
use ukembed::{ErrorKind, Status};
use ukembed_host::process;

const DEVICES: [&str; 12] = [
    "gfx942",
    " GFX950:xnack-:SRAMECC+\n",
    "amdgcn-amd-amdhsa--gfx90a:xnack+",
    "gfx1151",
    "w7900",
    "gfx9-4-generic",
    "npu",
    "fork",
    "gfx1201",
    "gfx94",
    "gfx942:xnack",
    "gfx942 x",
];
const DISABLED: [&str; 6] = ["", "a", " B; ", "c:d", "a,b,c,d", "ab d,,e"];

/// Prints one line for each device and list, and takes every other list from the environment.
const DRIVER: &str = r#"
#define SHOW(N, ...) do { \
  const char* names[] = {__VA_ARGS__, NULL}; \
  for (const char** id = devices; *id; ++id) for (int i = 0; lists[i]; ++i) { \
    const char* list = i % 2 ? NULL : lists[i]; \
    N##_device_t device; const iree_file_toc_t* file; size_t length; \
    setenv("UKEMBED_DISABLE", i % 2 ? lists[i] : "a b c d", 1); \
    if (N##_device(*id, list, &device) == UKEMBED_UNKNOWN_DEVICE) { puts("unknown"); continue; } \
    for (const char** name = names; *name; ++name) { \
      ukembed_result_t result = N##_device_get(&device, *name, &file); \
      printf("%d%s%s ", result, file ? file->name : "", N##_find(*name) ? "*" : ""); \
    } \
    for (const char** c = components; *c; ++c) printf("%d", N##_device_component(&device, *c)); \
    for (; (list = N##_unknown_component(list, &length)); list += length) printf(" %.*s", (int)length, list); \
    puts(""); \
  } } while (0)
"#;

fn answer(table: &'static Table, names: &[&str], id: &str, list: &str) -> String {
    let Ok(device) = table.device_with(id, list) else { return "unknown".into() };
    let mut line = String::new();
    for name in names {
        let kinds = [
            ErrorKind::NoSuchRole,
            ErrorKind::NotBuilt,
            ErrorKind::SwitchedOff,
            ErrorKind::Replaced,
        ];
        line += &match device.get(name) {
            Ok(file) => format!("0{}", file.path()),
            Err(error) => {
                (2 + kinds.iter().position(|kind| *kind == error.kind()).unwrap()).to_string()
            }
        };
        line += if table.get(name).is_some() { "* " } else { " " };
    }
    line.extend(COMPONENTS.iter().chain(&["e"]).map(|name| match device.component(name) {
        Some(Status::Active) => '0',
        None => '1',
        Some(Status::NotBuilt) => '2',
        Some(Status::Conflicts(_)) => '4',
        Some(_) => '3',
    }));
    line.extend(device.unknown_components().map(|name| format!(" {name}")));
    line
}

#[test]
fn c_and_rust_agree() {
    let dir = tempfile::tempdir().unwrap();
    let sdks = Sdks::parse(&["rocm=6.3".into()]).unwrap();
    let quoted =
        |items: &[&str]| ukembed_diagnostics::join(items.iter().map(|item| format!("{item:?}")));
    let (mut includes, mut calls, mut expected) = (String::new(), String::new(), Vec::new());
    for seed in 0..200 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let Some(catalog) = random_catalog(rng) else { continue };
        let listed = PROCESSORS.iter().chain(&GENERICS).filter(|_| rng.bool());
        let listed = TargetList::Only(
            listed.map(|name| catalog.manifest.targets.find(name).unwrap()).collect(),
        );
        let selection = catalog.select(if seed % 2 == 0 { TargetList::All } else { listed });
        let Ok(preference) = Preference::new(&selection, &sdks) else { continue };

        let name = format!("t{seed}");
        let layout = layout(&name, &selection, &preference);
        std::fs::write(dir.path().join(format!("{name}.h")), c::header(&layout)).unwrap();
        std::fs::write(dir.path().join(format!("{name}.c")), c::source(&layout, false)).unwrap();
        let names: Vec<_> = catalog
            .files
            .iter()
            .flat_map(|file| [&file.role, file.source.name(), file.path()])
            .collect();
        includes += &format!("#include \"{name}.c\"\n");
        calls += &format!("SHOW({name}, {});\n", quoted(&names));
        let table = table(&selection, &preference);
        for (id, list) in DEVICES.iter().flat_map(|id| DISABLED.map(|list| (id, list))) {
            expected.push((
                format!("seed {seed}, {id:?}, without {list:?}"),
                answer(table, &names, id, list),
            ));
        }
    }
    let main = format!(
        "#include <stdio.h>\n{includes}{DRIVER}\nconst char *devices[] = {{{}, NULL}}, *lists[] = {{{}, NULL}}, \
         *components[] = {{{}, \"e\", NULL}};\nint main(void) {{\n{calls}}}\n",
        quoted(&DEVICES),
        quoted(&DISABLED),
        quoted(&COMPONENTS),
    );
    std::fs::write(dir.path().join("main.c"), main).unwrap();
    let run = |command: &mut Command| {
        let output = process::run(command, Vec::new(), Duration::from_secs(300)).unwrap();
        assert!(output.succeeded(), "{command:?} {}: {}", output.end, output.stderr);
        String::from_utf8(output.stdout).unwrap()
    };
    run(Command::new("cc").args(["main.c", "-o", "main"]).current_dir(&dir));
    let output = run(&mut Command::new(dir.path().join("main")));

    assert!(expected.len() > 4000);
    assert_eq!(output.lines().count(), expected.len());
    for (from_c, (case, from_rust)) in output.lines().zip(expected) {
        assert_eq!(from_c, from_rust, "{case}");
    }
}
