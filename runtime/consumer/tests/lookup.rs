use sha2::{Digest, Sha256};
use ukembed::{ErrorKind, Status, Table};
use ukembed_consumer::{empty, full, generic, none, rdna};

fn gets(table: &'static Table, device: &str, disabled: &str) -> String {
    let device = table.device_with(device, disabled).unwrap();
    device.iter().map(|file| file.path().trim_end_matches(".mlir")).collect::<Vec<_>>().join(" ")
}

#[test]
fn files_come_back_whole_aligned_and_terminated() {
    assert_eq!(full::TABLE.len(), 9);
    for file in &full::TABLE {
        let bytes = std::fs::read(format!("catalog/{}", file.path())).unwrap();
        assert_eq!(file.bytes(), bytes);
        assert_eq!(file.bytes_with_nul(), [&bytes[..], &[0]].concat());
        assert_eq!(file.bytes().as_ptr().addr() % 64, 0);
        assert_eq!(file.sha256()[..], Sha256::digest(&bytes)[..]);
        assert!(std::ptr::eq(full::TABLE.get(file.path()).unwrap(), file));
    }
    assert!(full::TABLE.get("patterns.mlir").is_none());
    assert_eq!(full::GFX942_MHA_MLIR.component(), Some("mha"));
    assert!(full::TABLE.iree_release().starts_with("3."));
}

#[test]
fn a_device_gets_the_most_specific_file_and_what_that_names() {
    let table = &full::TABLE;
    assert_eq!(gets(table, "gfx942", "mha next legacy"), "common gfx9-4-generic/patterns narrow");
    assert_eq!(gets(table, "MI355X", "legacy"), "common gfx950/patterns wide");
    assert_eq!(gets(table, "my-npu", "next"), "common gfx1100/patterns");
    assert_eq!(gets(table, "gfx90a:xnack-", ""), "common");
    assert_eq!(gets(&generic::TABLE, "gfx950", ""), "common gfx9-4-generic/patterns narrow");
}

#[test]
fn an_empty_list_and_an_empty_table_work() {
    assert_eq!(gets(&none::TABLE, "gfx942", ""), "common");
    assert!(empty::TABLE.is_empty() && empty::TABLE.get("").is_none());
    assert_eq!(
        empty::TABLE.device("gfx942").unwrap().get("mha.mlir").unwrap_err().kind(),
        ErrorKind::NoSuchRole
    );
}

#[test]
fn a_failed_lookup_says_why() {
    let why = |table: &'static Table, device, disabled, name| {
        format!(
            "{:?}",
            table.device_with(device, disabled).and_then(|device| device.get(name)).unwrap_err()
        )
    };
    let table = &full::TABLE;
    assert_eq!(why(table, "gfx94", "", ""), "UnknownDevice: `gfx94` is not a known target ID");
    assert_eq!(
        why(&rdna::TABLE, "gfx1100", "", "mha.mlir"),
        "NoSuchRole: no file has the role or name `mha.mlir` in this table, which was built for gfx1100"
    );
    assert_eq!(
        why(&rdna::TABLE, "gfx942", "", "counters.mlir"),
        "NotBuilt: `counters.mlir` was not built for gfx942, only for gfx1100"
    );
    assert_eq!(
        why(table, "gfx942", "mha", "mha.mlir"),
        "SwitchedOff: `mha.mlir` needs the component `mha`, which is switched off by the caller"
    );
    assert_eq!(
        why(table, "gfx942", "", "counters_gfx942_gfx950.mlir"),
        "SwitchedOff: `counters_gfx942_gfx950.mlir` needs the component `legacy`, \
         which is switched off by its active rival `next`"
    );
}

#[test]
fn rivals_take_turns() {
    let statuses = |device, disabled| {
        let device = full::TABLE.device_with(device, disabled).unwrap();
        ["next", "legacy"].map(|name| device.component(name).unwrap())
    };
    assert_eq!(statuses("gfx942", ""), [Status::Active, Status::Conflicts("next")]);
    assert_eq!(statuses("gfx942", " mha:NEXT;"), [Status::DisabledByCaller, Status::Active]);
    assert_eq!(statuses("gfx942", "next,legacy"), [Status::DisabledByCaller; 2]);
    assert_eq!(statuses("gfx950", ""), [Status::NotBuilt, Status::Active]);

    let device = rdna::TABLE.device_with("gfx1100", "nex, mha, next2").unwrap();
    assert_eq!(device.component("next"), Some(Status::Active));
    assert!(device.unknown_components().eq(["nex", "next2"]));
}

#[test]
fn the_cfgs_and_the_table_agree_on_what_was_built() {
    let built = |table: &'static Table| table.components().map(|c| c.name()).collect::<Vec<_>>();
    assert_eq!(built(&rdna::TABLE), ["next"]);
    assert_eq!(built(&full::TABLE), ["next", "legacy", "mha"]);
    let set = [
        cfg!(rdna_component = "next"),
        cfg!(full_component = "mha"),
        cfg!(full_component = "mha:gfx942"),
    ];
    let unset = [
        cfg!(rdna_component = "mha"),
        cfg!(rdna_component = "next:gfx942"),
        cfg!(full_component = "mha:gfx950"),
    ];
    assert_eq!((set, unset), ([true; 3], [false; 3]));
}
