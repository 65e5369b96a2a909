//! What a compile is keyed by.

use ukembed_verify::cases::fingerprint;

const KERNEL: &str = r#"^bb0(%arg3: f32 loc("kernel":4:7)):
  %12:2 = "a.b"(%arg3, %7) <{name = "x%1", sizes = array<i64: 16>}> : (f32, f32) -> (f32, f32) loc("kernel":5:3)
  "a.yield"(%12#1) : (f32) -> () loc(callsite("kernel":6:3 at "other":1:1))"#;

#[test]
fn lines_and_the_names_of_values_do_not_count() {
    let moved = KERNEL.replace(":4:7", ":40:2").replace(":1:1", ":2:2");
    let renumbered = moved.replace("%12", "%130").replace("%arg3", "%arg0").replace("%7", "%lane");
    assert_eq!(fingerprint(&renumbered), fingerprint(KERNEL));
}

#[test]
fn all_else_does() {
    for (old, new) in [
        ("(%arg3, %7)", "(%7, %arg3)"),
        ("(%arg3, %7)", "(%arg3, %arg3)"),
        ("%12#1", "%12#0"),
        ("%12:2", "%12:3"),
        ("x%1", "x%2"),
        ("i64: 16", "i64: 17"),
        ("\"kernel\":5", "\"mine\":5"),
    ] {
        assert_ne!(fingerprint(&KERNEL.replace(old, new)), fingerprint(KERNEL), "{new}");
    }
    for [one, other] in [[r#"":1:2""#, r#"":3:4""#], [r#""a\"%1""#, r#""a\"%2""#]] {
        assert_ne!(fingerprint(one), fingerprint(other));
    }
}

#[test]
fn any_text_has_one() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text: String =
            (0..rng.usize(..12)).map(|_| rng.choice(["\"", "%", "\\", ":", "1", "é", "\n", " ", "a"]).unwrap()).collect();
        assert_eq!(fingerprint(&text).is_empty(), text.is_empty(), "{text:?}");
    }
}
