//! MLIR's generic form.

use fastrand::Rng;
use ukembed_model::ir::{Op, Text, read};

const ATTRIBUTES: [&str; 7] = [
    "-1 : i64",
    r#""a \22}) : () -> () loc(\\""#,
    "affine_set<(d0) : (d0 - 1 >= 0, -d0 + 4 >= 0)>",
    "(tensor<?xf32>) -> (i1, i1)",
    "[{a = \"é\"}, @\"x y\"]",
    "#d.e<f = <g> h = [1, 2]>",
    "dense<[0.5, 1.0]> : vector<2xf32>",
];
const TYPES: [&str; 3] =
    ["i32", "memref<4x?xf16, strided<[?, 1], offset: ?>>", "!d.t<(a -> b), \" \">"];

/// Prints a random op, and describes each op in it as `describe` should.
fn random_op(rng: &mut Rng, depth: usize, described: &mut Vec<String>) -> String {
    let (id, results, operands, regions) =
        (described.len(), rng.usize(..3), rng.usize(..3), rng.usize(..depth + 1).min(2));
    let (attribute, kind) = (ATTRIBUTES[rng.usize(..7)], TYPES[rng.usize(..3)]);
    described.push(format!(
        "d.op{id} {results} {operands} {regions} {attribute} {:?} {id}",
        vec![Text(kind); results]
    ));
    let region = |_| {
        let header = format!("^bb0(%arg{id}: {kind} loc(\"<stdin>\":1:1)):  // pred: ^bb1\n");
        let ops: Vec<_> =
            (0..rng.usize(..3)).map(|_| random_op(rng, depth - 1, described)).collect();
        format!("{{\n{}{}\n}}", if rng.bool() { &header } else { "" }, ops.join("\n"))
    };
    let regions: Vec<_> = (0..regions).map(region).collect();
    let regions =
        if regions.is_empty() { String::new() } else { format!(" ({})", regions.join(", ")) };
    let lead = [String::new(), format!("%{id} = "), format!("%{id}:2 = ")];
    let dictionary = format!("{{before, key = {attribute}, other.key = 0}}");
    let (properties, attributes) = if rng.bool() {
        (format!(" <{dictionary}>"), String::new())
    } else {
        (String::new(), format!(" {dictionary}"))
    };
    let list = |item: &str, count| vec![item; count].join(", ");
    let outputs = if results == 1 { kind.into() } else { format!("({})", list(kind, results)) };
    format!(
        "{}\"d.op{id}\"({}){properties}{regions}{attributes} : ({}) -> {outputs} loc(\"<stdin>\":{}:7)",
        lead[results],
        list("%9#1", operands),
        list(kind, operands),
        id + 100,
    )
}

fn describe(op: &Op<'_>) -> String {
    let counts = format!("{} {} {}", op.results.len(), op.operands.len(), op.regions.len());
    format!(
        "{} {counts} {} {:?} {}",
        op.name,
        op.get("key").unwrap(),
        op.result_types(),
        op.at.line
    )
}

#[test]
fn reads_back_what_was_printed() {
    for seed in 0..500 {
        let mut described = Vec::new();
        let text = random_op(&mut Rng::with_seed(seed), 4, &mut described);
        let op = read(&text, Some(100)).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(
            op.walk().into_iter().map(describe).collect::<Vec<_>>(),
            described,
            "seed {seed}"
        );
        assert_eq!(op.source, text);
    }
}

#[test]
fn refuses_deep_nesting() {
    assert!(read(&"\"a.b\"() ({".repeat(100_000), None).unwrap_err().contains("100 deep"));
}

#[test]
fn finds_values_in_any_dialects_syntax() {
    let info = Text(
        r#"#a.info<config = #b.c<{note = "size = [9], \22>", tile = [64, 0], unit}>, how = <pipe = #b.p<X> size = [256, 1] width = 64, {f = (i1) -> i8}>, set = affine_set<(d0) : (d0 >= 0)>, n = -3 : i64>"#,
    );
    let (config, how) = (info.get("config").unwrap(), info.get("how").unwrap());
    assert_eq!(config.get("tile").unwrap().ints().unwrap(), [64, 0]);
    assert_eq!(config.get("note").unwrap().string().unwrap(), "size = [9], \">");
    assert_eq!(
        (config.get("unit"), config.get("size"), info.get("tile")),
        (Some(Text("")), None, None)
    );
    assert_eq!(
        (how.get("pipe").unwrap().0, how.get("width").unwrap().int()),
        ("#b.p<X>", Some(64))
    );
    assert_eq!(how.get("size").unwrap().ints().unwrap(), [256, 1]);
    assert_eq!(info.get("n").unwrap().int(), Some(-3));
    assert_eq!(
        info.all("#b.").iter().map(|found| found.head()).collect::<Vec<_>>(),
        ["#b.c", "#b.p"]
    );
    assert_eq!(Text("array<i32: 1, 2>").ints().unwrap(), [1, 2]);
    assert_eq!(Text(r#"{a = @f, b = "@no", c = [@"g h"::@i]}"#).symbols(), ["f", "g h", "i"]);
    assert_eq!(Text("array<i64>").ints().unwrap(), []);
}
