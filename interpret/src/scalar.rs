//! What LLVM's arithmetic ops do to one element.

use crate::number::Number;

/// From the formats of the first input and of the result, and up to three inputs. The caller cuts
/// the result to its width.
pub(crate) type Operation = fn(Number, Number, [u64; 3]) -> u64;

/// `predicate` is the op's attribute of that name. Division by zero gives zero, where LLVM leaves it open.
pub(crate) fn operation(name: &str, predicate: Option<i64>) -> Option<Operation> {
    Some(match (name.strip_prefix("llvm.")?, predicate) {
        ("add", _) => |_, _, [a, b, _]| a.wrapping_add(b),
        ("sub", _) => |_, _, [a, b, _]| a.wrapping_sub(b),
        ("mul", _) => |_, _, [a, b, _]| a.wrapping_mul(b),
        ("udiv", _) => |_, _, [a, b, _]| a.checked_div(b).unwrap_or(0),
        ("urem", _) => |_, _, [a, b, _]| a.checked_rem(b).unwrap_or(0),
        ("sdiv", _) => {
            |n, _, [a, b, _]| n.signed(a).checked_div(n.signed(b)).unwrap_or(0).cast_unsigned()
        }
        ("srem", _) => {
            |n, _, [a, b, _]| n.signed(a).checked_rem(n.signed(b)).unwrap_or(0).cast_unsigned()
        }
        ("and", _) => |_, _, [a, b, _]| a & b,
        ("or", _) => |_, _, [a, b, _]| a | b,
        ("xor", _) => |_, _, [a, b, _]| a ^ b,
        ("shl", _) => |_, _, [a, b, _]| a.wrapping_shl(b as u32),
        ("lshr", _) => |_, _, [a, b, _]| a.wrapping_shr(b as u32),
        ("ashr", _) => |n, _, [a, b, _]| n.signed(a).wrapping_shr(b as u32).cast_unsigned(),
        ("intr.umin", _) => |_, _, [a, b, _]| a.min(b),
        ("intr.umax", _) => |_, _, [a, b, _]| a.max(b),
        ("intr.smin", _) => |n, _, [a, b, _]| n.signed(a).min(n.signed(b)).cast_unsigned(),
        ("intr.smax", _) => |n, _, [a, b, _]| n.signed(a).max(n.signed(b)).cast_unsigned(),
        ("select", _) => |_, _, [condition, a, b]| if condition != 0 { a } else { b },
        ("zext" | "trunc" | "freeze" | "addrspacecast", _) => |_, _, [a, ..]| a,
        ("sext", _) => |n, _, [a, ..]| n.signed(a).cast_unsigned(),

        ("icmp", Some(0)) => |_, _, [a, b, _]| (a == b).into(),
        ("icmp", Some(1)) => |_, _, [a, b, _]| (a != b).into(),
        ("icmp", Some(2)) => |n, _, [a, b, _]| (n.signed(a) < n.signed(b)).into(),
        ("icmp", Some(3)) => |n, _, [a, b, _]| (n.signed(a) <= n.signed(b)).into(),
        ("icmp", Some(4)) => |n, _, [a, b, _]| (n.signed(a) > n.signed(b)).into(),
        ("icmp", Some(5)) => |n, _, [a, b, _]| (n.signed(a) >= n.signed(b)).into(),
        ("icmp", Some(6)) => |_, _, [a, b, _]| (a < b).into(),
        ("icmp", Some(7)) => |_, _, [a, b, _]| (a <= b).into(),
        ("icmp", Some(8)) => |_, _, [a, b, _]| (a > b).into(),
        ("icmp", Some(9)) => |_, _, [a, b, _]| (a >= b).into(),

        ("fadd", _) => |n, _, [a, b, _]| n.encode(n.decode(a) + n.decode(b)),
        ("fsub", _) => |n, _, [a, b, _]| n.encode(n.decode(a) - n.decode(b)),
        ("fmul", _) => |n, _, [a, b, _]| n.encode(n.decode(a) * n.decode(b)),
        ("fdiv", _) => |n, _, [a, b, _]| n.encode(n.decode(a) / n.decode(b)),
        ("fneg", _) => |n, _, [a, ..]| n.encode(-n.decode(a)),
        ("intr.fma" | "intr.fmuladd", _) => {
            |n, _, [a, b, c]| n.encode(n.decode(a) * n.decode(b) + n.decode(c))
        }
        ("fpext" | "fptrunc" | "sitofp" | "fptosi", _) => {
            |from, to, [a, ..]| to.encode(from.decode(a))
        }
        ("uitofp", _) => |_, to, [a, ..]| to.encode(a as f64),
        _ => return None,
    })
}
