//! The evaluator allows each right way to compute an op, and little else.

use crate::any_op::{numbers_in, rounded, seeded};
use ukembed_emulate::Buffer;
use ukembed_emulate::Format::{self, *};
use ukembed_model::{Element, Literal};
use ukembed_probes::formula::{Formula, Loop, Node, Operand, Source, Step, StepKind};
use ukembed_run::evaluate::{Evaluator, Interval, Plan};
use ukembed_run::formats::{format_of, least_normal};
use ukembed_run::inputs::{Domain, Motif, Seeded, Sizes};
use ukembed_run::tensor::Tensor;

/// A body, as steps such as `arith.addf 0 1 : f32`. The first steps read the operands.
pub fn node(loops: &[(u64, bool)], operands: &[(&str, &[u64])], body: &[&str]) -> Formula {
    let loops = loops.iter().map(|&(size, is_reduction)| Loop { size, is_reduction }).collect();
    let mut node = Node { loops, ..Node::default() };
    for (position, (element, strides)) in operands.iter().enumerate() {
        node.operands.push(Operand {
            source: Source::Buffer(position),
            offset: 0,
            strides: strides.to_vec(),
        });
        node.steps
            .push(Step { kind: StepKind::Operand(position), element: Element::new(*element) });
    }
    for step in body {
        let (op, element) = step.split_once(" : ").unwrap();
        let mut words = op.split(' ');
        let first = words.next().unwrap();
        let kind =
            first.parse().map(|it| StepKind::Constant(Literal::Decimal(it))).unwrap_or_else(|_| {
                let (name, predicate) = first.split_once('=').unwrap_or((first, ""));
                let arguments = words.map(|it| it.parse().unwrap()).collect();
                StepKind::Op { name: name.into(), arguments, predicate: predicate.parse().ok() }
            });
        node.steps.push(Step { kind, element: Element::new(element) });
    }
    node.yields = vec![node.steps.len() - 1];
    let stores = vec![(operands.len() - 1, Source::Result { node: 0, result: 0 })];
    Formula { nodes: vec![node], stores }
}

fn format(element: &str) -> Format {
    format_of(&Element::new(element)).unwrap()
}

/// What a body gives for one element of each of these inputs.
fn of_numbers(inputs: &[(&str, f64)], result: &str, body: &[&str]) -> Interval {
    let all = [inputs, &[(result, 0.0)]].concat();
    let operands = Vec::from_iter(all.iter().map(|(element, _)| (*element, &[1][..])));
    let formula = node(&[(1, false)], &operands, body);
    let plan = Plan::of(&formula, &[]).unwrap();
    let tensors =
        Vec::from_iter(all.iter().map(|it| Tensor { sizes: vec![1], format: format(it.0) }));
    let bytes =
        Vec::from_iter(all.iter().map(|it| format(it.0).round(it.1).to_le_bytes().to_vec()));
    let buffers = Vec::from_iter(bytes.iter().map(|it| it as &dyn Buffer));
    Evaluator::new(&plan, &tensors, &buffers).stored(inputs.len(), format(result), 0)
}

#[test]
fn an_op_that_ieee_defines_gives_one_number() {
    let narrowed =
        |to: &str, x| of_numbers(&[("f32", x)], to, &[&format!("arith.truncf 0 : {to}")]);
    assert_eq!(narrowed("bf16", 1.0 + 3.0 / 256.0).point(), Some(1.0 + 4.0 / 256.0));
    assert_eq!(narrowed("f8E4M3FNUZ", 0.0079).point(), Some(0.0078125));
    assert_eq!(narrowed("f16", 1e6).point(), Some(f64::INFINITY));
    let third = of_numbers(&[("f32", 1.0), ("f32", 3.0)], "f32", &["arith.divf 0 1 : f32"]);
    assert_eq!(third.point(), Some((1.0f32 / 3.0).into()));
    let wrapped = of_numbers(&[("i8", 100.0), ("i8", 100.0)], "i8", &["arith.addi 0 1 : i8"]);
    assert_eq!(wrapped.point(), Some(-56.0));
    let unsigned = of_numbers(&[("i8", -1.0)], "i32", &["arith.extui 0 : i32"]);
    assert_eq!(unsigned.point(), Some(255.0));
}

#[test]
fn what_an_op_leaves_open_stays_open() {
    let tiny = of_numbers(&[("f32", 1e-40), ("f32", 1e-40)], "f32", &["arith.addf 0 1 : f32"]);
    assert!(tiny.holds(0.0) && tiny.holds(2.0 * rounded(F32, 1e-40)) && !tiny.holds(1e-38));
    let with_nan = |op| of_numbers(&[("f32", f64::NAN), ("f32", 2.0)], "f32", &[op]);
    let maximum = with_nan("arith.maximumf 0 1 : f32");
    assert!(maximum.holds(f64::NAN) && maximum.holds(2.0) && !maximum.holds(3.0));
    assert_eq!(with_nan("arith.maxnumf 0 1 : f32").point(), Some(2.0));
    let too_large = of_numbers(&[("f32", 300.0)], "i8", &["arith.fptosi 0 : i8"]);
    assert!(too_large.holds(-128.0) && too_large.holds(127.0));

    let x = 1.0 + 2f32.powi(-12);
    let inputs = [("f32", x.into()), ("f32", -1.0)];
    let square_less_one =
        of_numbers(&inputs, "f32", &["arith.mulf 0 0 : f32", "arith.addf 3 1 : f32"]);
    let [fused, unfused] = [x.mul_add(x, -1.0), x * x - 1.0].map(f64::from);
    assert_eq!((square_less_one.low, square_less_one.high), (unfused, fused));
}

#[test]
fn each_predicate_has_its_meaning() {
    // For less, equal, greater and unordered.
    let floats = "0000 0100 0010 0110 1000 1100 1010 1110 0101 0011 0111 1001 1101 1011 0001 1111";
    // For -1 and 1, which is less as signed numbers and greater as unsigned; and for equal ones.
    let integers = "01 10 10 11 00 01 00 01 10 11";
    for (op, element, lefts, table) in [
        ("cmpf", "f32", &[0.0, 1.0, 2.0, f64::NAN][..], floats),
        ("cmpi", "i8", &[-1.0, 1.0], integers),
    ] {
        for (predicate, row) in table.split(' ').enumerate() {
            let body = [&format!("arith.{op}={predicate} 0 1 : i1")[..], "arith.extui 3 : i8"];
            let holds = |left: &f64| of_numbers(&[(element, *left), (element, 1.0)], "i8", &body);
            assert_eq!(
                String::from_iter(lefts.iter().map(|it| holds(it).middle().to_string())),
                row
            );
        }
    }
}

#[test]
fn the_error_function_has_its_published_values() {
    for (x, wanted) in
        [(0.5, 0.520_499_877_813_046_5), (-2.0, -0.995_322_265_018_952_7), (9.0, 1.0)]
    {
        let got = of_numbers(&[("f64", x)], "f64", &["math.erf 0 : f64"]);
        assert!((got.middle() - wanted).abs() < 1e-14, "{got:?}");
    }
}

/// Rows of `length`, one for each motif of the format.
fn extreme_rows(format: Format, length: usize, seed: u64) -> (Tensor, Seeded) {
    let domain = Domain::whole(format);
    let motifs = Motif::all(domain, length, &[]);
    let tensor = Tensor { sizes: vec![motifs.len() as u64, length as u64], format };
    let number = |at: usize| {
        motifs[at / length].number(domain, length, at % length, seed + (at / length) as u64)
    };
    let planted = (0..motifs.len() * length).filter_map(|at| Some((at as u64, number(at)?)));
    let buffer = seeded(&tensor, Sizes::Fine, seed).with(planted);
    (tensor, buffer)
}

/// As a kernel might: in a seeded order and grouping, with or without denormals.
fn some_sum(mut terms: Vec<f64>, format: Format, flushes: bool, random: &mut fastrand::Rng) -> f64 {
    let is_tree = random.bool();
    random.shuffle(&mut terms);
    while let [.., a, b] = terms[..] {
        terms.truncate(terms.len() - 2);
        let sum = flushed(format, rounded(format, a + b), flushes);
        terms.insert(if is_tree { random.usize(..=terms.len()) } else { terms.len() }, sum);
    }
    terms[0]
}

fn flushed(format: Format, number: f64, flushes: bool) -> f64 {
    if flushes && number.abs() < least_normal(format) { 0.0 } else { number }
}

#[test]
fn a_product_of_extreme_rows_is_allowed_in_any_order() {
    const K: usize = 12;
    let mut random = fastrand::Rng::with_seed(1);
    let (mut decided, mut all) = (0, 0);
    for (input, sum) in
        [("f16", "f32"), ("bf16", "f32"), ("f16", "f16"), ("f32", "f32"), ("f64", "f64")]
    {
        let [(a, a_buffer), (b, b_buffer)] = [0, 1000].map(|it| extreme_rows(format(input), K, it));
        let rows = a.sizes[0];
        let c = Tensor { sizes: vec![rows, rows], format: format(sum) };
        let c_buffer = seeded(&c, Sizes::Fine, 2);
        let k = K as u64;
        let operands = [(input, &[k, 0, 1][..]), (input, &[0, k, 1]), (sum, &[rows, 1, 0])];
        let body = ["arith.extf 0", "arith.extf 1", "arith.mulf 3 4", "arith.addf 2 5"];
        let body = body.map(|op| format!("{op} : {sum}"));
        let loops = [(rows, false), (rows, false), (k, true)];
        let formula = node(&loops, &operands, &body.each_ref().map(|it| &it[..]));
        let plan = Plan::of(&formula, &[]).unwrap();
        let numbers =
            [(&a, &a_buffer), (&b, &b_buffer), (&c, &c_buffer)].map(|it| numbers_in(it.0, it.1));
        let buffers: [&dyn Buffer; 3] = [&a_buffer, &b_buffer, &c_buffer];
        let mut evaluator = Evaluator::new(&plan, &[a, b, c], &buffers);
        for (at, start) in numbers[2].iter().enumerate() {
            let (flushes, is_fused) = (random.bool(), random.bool());
            let factor = |side: usize, row: usize, k| {
                flushed(format(input), numbers[side][row * K + k], flushes)
            };
            let term = |k| factor(0, at / rows as usize, k) * factor(1, at % rows as usize, k);
            let terms =
                (0..K).map(term).map(|it| if is_fused { it } else { rounded(format(sum), it) });
            let got = some_sum(terms.chain([*start]).collect(), format(sum), flushes, &mut random);
            let allowed = evaluator.stored(2, format(sum), at as u64);
            assert!(allowed.holds(got), "{input} {sum} {at}: {got:e} is not in {allowed:?}");
            decided += usize::from(!allowed.holds(2.0 * got + 1.0));
            all += 1;
        }
    }
    assert!(decided * 2 > all, "only {decided} of {all} would show a wrong number");
}

#[test]
fn a_sum_of_extreme_rows_is_allowed_in_any_order_and_is_exact_where_it_can_be() {
    const K: usize = 100;
    let mut random = fastrand::Rng::with_seed(2);
    for element in ["f16", "bf16", "f32", "f64"] {
        let (x, extreme) = extreme_rows(format(element), K, 0);
        let rows = x.sizes[0];
        let sums = Tensor { sizes: vec![rows], format: x.format };
        let operands = [(element, &[K as u64, 1][..]), (element, &[1, 0])];
        let body = format!("arith.addf 0 1 : {element}");
        let formula = node(&[(rows, false), (K as u64, true)], &operands, &[&body]);
        let plan = Plan::of(&formula, &[]).unwrap();
        let zeros = seeded(&sums, Sizes::Zeros, 0);
        for (buffer, is_exact) in [(extreme, false), (seeded(&x, Sizes::Units, 0), true)] {
            let mut evaluator =
                Evaluator::new(&plan, &[x.clone(), sums.clone()], &[&buffer, &zeros]);
            for (row, at) in numbers_in(&x, &buffer).chunks(K).zip(0..) {
                let allowed = evaluator.stored(1, x.format, at);
                assert!(!is_exact || allowed.point().is_some(), "{element} {allowed:?}");
                for flushes in [false, true, false] {
                    let got = some_sum(row.into(), x.format, flushes, &mut random);
                    assert!(allowed.holds(got), "{element} {at}: {got:e} is not in {allowed:?}");
                }
            }
        }
    }
}
