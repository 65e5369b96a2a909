//! Conversions. One from a float to an integer saturates, and gives 0 for a NaN, as `as` does.

use super::Form::KeepsRest;
use super::Table;
use super::value::{Float, Value, halves, pair};
use crate::Format;
use crate::bits::low_bits;
use crate::half_float::{Bf16, F16};

pub(super) fn add_rows(table: &mut Table) {
    integers(table);
    floats(table);
    table.for_type("fp8", |t| eight_bits(t, "", Format::F8E4M3));
    table.for_type("bf8", |t| eight_bits(t, "", Format::F8E5M2));
    table.for_type("fp8", |t| eight_bits(t, ".fnuz", Format::F8E4M3Fnuz));
    table.for_type("bf8", |t| eight_bits(t, ".fnuz", Format::F8E5M2Fnuz));
    table.for_type("fp8", |t| scaled::<u16>(t, Format::F8E4M3));
    table.for_type("bf8", |t| scaled::<u16>(t, Format::F8E5M2));
    table.for_type("fp4", |t| scaled::<u8>(t, Format::F4E2M1));
}

fn integers(t: &mut Table) {
    t.row("v_cvt_f32_i32 s_cvt_f32_i32", |a: i32| a as f32);
    t.row("v_cvt_f32_u32 s_cvt_f32_u32", |a: u32| a as f32);
    t.row("v_cvt_i32_f32 s_cvt_i32_f32", |a: f32| a as i32);
    t.row("v_cvt_u32_f32 s_cvt_u32_f32", |a: f32| a as u32);
    t.row("v_cvt_f64_i32", |a: i32| f64::from(a));
    t.row("v_cvt_f64_u32", |a: u32| f64::from(a));
    t.row("v_cvt_i32_f64", |a: f64| a as i32);
    t.row("v_cvt_u32_f64", |a: f64| a as u32);
    t.row("v_cvt_f16_i16", |a: i16| F16::nearest(a.into()));
    t.row("v_cvt_f16_u16", |a: u16| F16::nearest(a.into()));
    t.row("v_cvt_i16_f16", |a: F16| a.wide() as i16);
    t.row("v_cvt_u16_f16", |a: F16| a.wide() as u16);
    t.row("v_cvt_i32_i16", |a: i16| i32::from(a));
    t.row("v_cvt_u32_u16", |a: u16| u32::from(a));
    t.row("v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", |a: f32| a.floor() as i32);
    t.row("v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32", |a: f32| (a + 0.5).floor() as i32);
    t.row("v_cvt_pk_i16_f32", |a: f32, b: f32| pair(a as i16, b as i16));
    t.row("v_cvt_pk_u16_f32", |a: f32, b: f32| pair(a as u16, b as u16));
    for byte in 0..4 {
        t.row(&format!("v_cvt_f32_ubyte{byte}"), move |a: u32| f32::from(a.to_le_bytes()[byte]));
    }
}

fn floats(t: &mut Table) {
    t.row("v_cvt_f32_f16 s_cvt_f32_f16", convert::<F16, f32>);
    t.row("v_cvt_f16_f32 s_cvt_f16_f32", convert::<f32, F16>);
    t.row("v_cvt_f32_bf16", convert::<Bf16, f32>);
    t.row("v_cvt_f32_f64", convert::<f64, f32>);
    t.row("v_cvt_f64_f32", convert::<f32, f64>);
    t.row("s_cvt_hi_f32_f16", |a: u32| halves::<F16>(a)[1].wide() as f32);
    t.row("v_pack_b32_f16", |a: F16, b: F16| pair(a, b));
    t.row("v_cvt_pk_f16_f32", |a, b| pair(convert::<f32, F16>(a), convert::<f32, F16>(b)));
    t.row("v_cvt_pk_bf16_f32", |a, b| pair(convert::<f32, Bf16>(a), convert::<f32, Bf16>(b)));
    t.row("v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32 s_cvt_pk_rtz_f16_f32", |a: f32, b: f32| {
        pair(toward_zero(a), toward_zero(b))
    });
}

fn eight_bits(t: &mut Table, variant: &str, format: Format) {
    t.row(&format!("v_cvt_f32_#{variant}"), move |a: u8| format.decode(a.into()) as f32);
    t.row(&format!("v_cvt_pk_f32_#{variant}"), move |a: u16| {
        pack(Format::F32, unpack(format, a.into()), 1.0)
    });
    t.row_as(KeepsRest, &format!("v_cvt_pk_#_f32{variant}"), move |a: f32, b: f32| {
        pack(format, [a.into(), b.into()], 1.0) as u16
    });
}

/// `Pair` holds two numbers of the format.
fn scaled<Pair: Value>(t: &mut Table, format: Format) {
    if format.bits() == 8 {
        let value = move |a: u8, scale: f32| format.decode(a.into()) * power(scale);
        t.row("v_cvt_scalef32_f32_#", move |a, scale| value(a, scale) as f32);
        t.row_as(KeepsRest, "v_cvt_scalef32_f16_#", move |a, scale| F16::nearest(value(a, scale)));
    }
    t.row("v_cvt_scalef32_pk_f32_#", move |a: Pair, scale: f32| {
        pack(Format::F32, unpack(format, a.to_register()), power(scale))
    });
    t.row_as(KeepsRest, "v_cvt_scalef32_pk_#_f32", move |a: f32, b: f32, scale: f32| {
        Pair::from_register(pack(format, [a.into(), b.into()], power(scale).recip()))
    });
    for (name, wider) in [("f16", Format::F16), ("bf16", Format::Bf16)] {
        t.row(&format!("v_cvt_scalef32_pk_{name}_#"), move |a: Pair, scale: f32| {
            pack(wider, unpack(format, a.to_register()), power(scale)) as u32
        });
        t.row_as(KeepsRest, &format!("v_cvt_scalef32_pk_#_{name}"), move |a: u32, scale: f32| {
            Pair::from_register(pack(format, unpack(wider, a.into()), power(scale).recip()))
        });
    }
}

fn convert<From: Float, To: Float>(a: From) -> To {
    To::nearest(a.wide())
}

fn toward_zero(a: f32) -> F16 {
    let nearest = F16::nearest(a.into());
    let is_farther = nearest.wide().abs() > a.abs().into();
    F16::from_bits(nearest.to_bits() - u16::from(is_farther))
}

/// Only the exponent of a scale counts.
fn power(scale: f32) -> f64 {
    Format::F8E8M0.decode((scale.to_bits() >> 23 & 0xff).into())
}

fn unpack(format: Format, bits: u64) -> [f64; 2] {
    [bits, bits >> format.bits()].map(|bits| format.decode(bits & low_bits(format.bits())))
}

fn pack(format: Format, [low, high]: [f64; 2], factor: f64) -> u64 {
    format.round(low * factor) | format.round(high * factor) << format.bits()
}
