//! Comparisons. `v_cmpx` uses the row of its `v_cmp`.

use std::cmp::Ordering;

use super::Table;
use super::value::{Float, Value};
use crate::half_float::F16;

pub(super) fn add_rows(table: &mut Table) {
    table.for_type("i16", integers::<i16>);
    table.for_type("u16", integers::<u16>);
    table.for_type("i32", integers::<i32>);
    table.for_type("u32", integers::<u32>);
    table.for_type("i64", integers::<i64>);
    table.for_type("u64", integers::<u64>);
    table.for_type("i32", with_constant::<i32, i16>);
    table.for_type("u32", with_constant::<u32, u16>);
    table.for_type("f16", floats::<F16>);
    table.for_type("f32", floats::<f32>);
    table.for_type("f64", floats::<f64>);
}

// A comparison is the set of outcomes for which it is true.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

fn holds<T: PartialOrd>(outcomes: u8, a: T, b: T) -> bool {
    let outcome = match a.partial_cmp(&b) {
        Some(Ordering::Less) => LESS,
        Some(Ordering::Equal) => EQUAL,
        Some(Ordering::Greater) => GREATER,
        None => UNORDERED,
    };
    outcomes & outcome != 0
}

const ORDERED: [(&str, u8); 6] = [
    ("lt", LESS),
    ("eq", EQUAL),
    ("le", LESS | EQUAL),
    ("gt", GREATER),
    ("lg", LESS | GREATER),
    ("ge", GREATER | EQUAL),
];

fn comparison<T: Value>(t: &mut Table, name: &str, outcomes: u8) {
    t.row(&format!("v_cmp_{name}_# s_cmp_{name}_#"), move |a: T, b: T| holds(outcomes, a, b));
}

fn integers<T: Value>(t: &mut Table) {
    for (name, outcomes) in ORDERED.into_iter().chain([("ne", !EQUAL), ("f", 0), ("t", !0)]) {
        comparison::<T>(t, name, outcomes);
    }
}

fn with_constant<T: Value + From<Constant>, Constant: Value>(t: &mut Table) {
    for (name, outcomes) in ORDERED {
        t.row(&format!("s_cmpk_{name}_#"), move |a: T, b: Constant| holds(outcomes, a, b.into()));
    }
}

fn floats<F: Float>(t: &mut Table) {
    for (name, outcomes) in ORDERED {
        comparison::<F>(t, name, outcomes);
        comparison::<F>(t, &format!("n{name}"), !outcomes);
    }
    for (name, outcomes) in [("o", !UNORDERED), ("u", UNORDERED), ("f", 0), ("t", !0), ("tru", !0)]
    {
        comparison::<F>(t, name, outcomes);
    }
    t.row("v_cmp_class_#", |a: F, classes: u16| classes >> class(a) & 1 != 0);
}

/// 0 and 1 are the signalling and the quiet NaN. 2 to 9 go from minus to plus infinity.
fn class<F: Float>(a: F) -> u32 {
    let (value, mantissa_bits) = (a.wide(), F::FORMAT.precision() - 1);
    if value.is_nan() {
        return (a.to_register() >> (mantissa_bits - 1) & 1) as u32;
    }
    let smallest_normal = F::from_register(1 << mantissa_bits).wide();
    let steps_from_zero = match value.abs() {
        0.0 => 0,
        f64::INFINITY => 3,
        magnitude if magnitude < smallest_normal => 1,
        _ => 2,
    };
    if value.is_sign_negative() { 5 - steps_from_zero } else { 6 + steps_from_zero }
}
