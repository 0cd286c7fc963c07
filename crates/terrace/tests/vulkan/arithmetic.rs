//! Each op of `arith`, and of `math`, on all pairs of some awkward values.

use super::{OPTIONAL, has_device, same_as_simulated, terrace, text};
use std::fmt::Write;

/// A program with one result for each body, which computes `%r` from `%x` and `%y`. `T` stands for the type.
fn program(ty: &str, values: &[String], bodies: &[String]) -> String {
    let count = values.len();
    let (inputs, output) = (format!("memref<{count}xT>"), format!("memref<{count}x{count}xT>"));
    let (mut buffers, mut kernel) = (String::new(), String::new());
    for (index, body) in bodies.iter().enumerate() {
        writeln!(buffers, "%out{index} = memref.alloc() : {output}").unwrap();
        writeln!(
            kernel,
            "scf.execute_region {{\n{body}\nmemref.store %r, %out{index}[%i, %j] : {output}\nscf.yield\n}}"
        )
        .unwrap();
    }
    let results: Vec<String> = (0..bodies.len()).map(|index| format!("%out{index}")).collect();
    let (values, results, types) = (values.join(", "), results.join(", "), vec![&*output; bodies.len()].join(", "));
    let text = format!(
        "memref.global constant @values : {inputs} = dense<[{values}]>
        func.func @main() -> ({types}) {{
          %one = arith.constant 1 : index
          %n = arith.constant {count} : index
          %in = memref.get_global @values : {inputs}
          {buffers}
          gpu.launch blocks(%i, %0, %1) in (%2 = %n, %3 = %one, %4 = %one)
                     threads(%j, %5, %6) in (%7 = %n, %8 = %one, %9 = %one) {{
            %x = memref.load %in[%i] : {inputs}
            %y = memref.load %in[%j] : {inputs}
            {kernel}
            gpu.terminator
          }}
          return {results} : {types}
        }}"
    );
    text.replace('T', ty)
}

fn each(names: &str, body: impl Fn(&str) -> String) -> Vec<String> {
    names.split(' ').map(body).collect()
}

/// Some at a time, as a device binds only so many buffers.
fn check(ty: &str, values: &[String], bodies: &[String], without: &str) {
    bodies.chunks(12).for_each(|bodies| same_as_simulated(&program(ty, values, bodies), &[], without));
}

fn integer_bodies(width: u32, is_in_halves: bool) -> Vec<String> {
    let mut bodies = [
        each("addi subi muli andi ori xori maxsi maxui minsi minui", |op| format!("%r = arith.{op} %x, %y : T")),
        each("eq ne slt sle sgt sge ult ule ugt uge", |predicate| {
            format!(
                "%c = arith.cmpi {predicate}, %x, %y : T\n%n0 = arith.xori %x, %y : T
                %r = arith.select %c, %x, %n0 : T"
            )
        }),
        vec![
            "%r = math.absi %x : T".into(),
            "%s, %c = arith.addui_extended %x, %y : T, i1
                %r = arith.select %c, %s, %x : T"
                .into(),
        ],
    ]
    .concat();
    if width > 1 {
        bodies.extend(each("shli shrsi shrui", |op| {
            format!("%m = arith.constant {} : T\n%by = arith.andi %y, %m : T\n%r = arith.{op} %x, %by : T", width - 1)
        }));
        bodies.extend(each("extsi extui", |op| {
            format!("%low = arith.trunci %x : T to i5\n%r = arith.{op} %low : i5 to T")
        }));
    }
    if width > 1 && !is_in_halves {
        bodies.extend(each("divsi divui remsi remui ceildivsi ceildivui floordivsi", |op| {
            format!(
                "%k = arith.constant -2 : T\n%two = arith.constant 2 : T\n%even = arith.andi %y, %k : T
                %by = arith.ori %even, %two : T
                %r = arith.{op} %x, %by : T"
            )
        }));
        bodies.extend(each("mulsi mului", |op| format!("%low, %r = arith.{op}_extended %x, %y : T")));
        bodies.extend(each("ctpop ctlz cttz", |op| format!("%r = math.{op} %x : T")));
    }
    bodies
}

#[test]
fn integers_of_every_width() {
    let cases = [(1, 0), (1, 2), (8, 0), (8, 1), (8, 2), (16, 2), (32, 0), (64, 0), (64, 2)];
    for (width, lacks) in cases.into_iter().filter(|_| has_device()) {
        let least = i64::MIN >> (64 - width);
        let values = if width == 1 { vec![0, 1] } else { vec![0, 1, -1, 37, -100, least, !least, least / 3] };
        let values: Vec<String> = values.iter().map(i64::to_string).collect();
        check(&format!("i{width}"), &values, &integer_bodies(width, width == 64 && lacks == 2), OPTIONAL[lacks]);
    }
}

#[test]
fn floats_of_every_width() {
    let bodies = [
        each("addf subf mulf maximumf minimumf", |op| format!("%r = arith.{op} %x, %y : T")),
        each("floor ceil round roundeven trunc absf", |op| format!("%r = math.{op} %x : T")),
        each("oeq one olt oge ueq une ult uge ord uno", |predicate| {
            format!("%c = arith.cmpf {predicate}, %x, %y : T\n%r = arith.uitofp %c : i1 to T")
        }),
        each("isnan isinf isfinite isnormal", |op| format!("%c = math.{op} %x : T\n%r = arith.sitofp %c : i1 to T")),
    ]
    .concat();
    let cases = [
        ("f16", "0x7C00", "0x7E00", 0),
        ("f16", "0x7C00", "0x7E00", 2),
        ("bf16", "0x7F80", "0x7FC0", 0),
        ("f32", "0x7F800000", "0x7FC00000", 0),
    ];
    for (ty, infinity, nan, lacks) in cases.into_iter().filter(|_| has_device()) {
        let values = ["0.0", "-0.0", "1.0", "-2.5", "0.3", "101.5", infinity, nan].map(String::from);
        check(ty, &values, &bodies, OPTIONAL[lacks]);
    }
}

#[test]
fn functions_of_doubles_are_close_to_the_c_library() {
    let values = "0.0 -0.0 1.0e-200 -3.0e-9 0.3 -0.75 1.0 1.9 -2.1 3.141592653589793 9.0 -25.5 710.2 -700.0 1.0e+11 \
                  0x7FF0000000000000 0xFFF0000000000000 0x7FF8000000000000";
    let values: Vec<String> = values.split(' ').map(String::from).collect();
    let unary = "atan cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 sin sinh tan tanh";
    let bodies = [
        each(unary, |op| format!("%r = math.{op} %y : T")),
        each("atan2 powf", |op| format!("%r = math.{op} %x, %y : T")),
    ];
    for body in bodies.concat().into_iter().filter(|_| has_device()) {
        let tolerance = if body.contains("erfc") || body.contains("powf") { 2e-13 } else { 1e-15 };
        let [expected, actual] = ["gpu-sim", "vulkan"].map(|device| {
            let output =
                terrace(&["run", "-", "--device", device], &[], &program("f64", &values, std::slice::from_ref(&body)));
            let printed = text(&output.stdout);
            let words = printed.split(['=', '[', ']', ' ', ',', '\n']);
            let numbers: Vec<f64> = words.filter_map(|word| word.parse().ok()).collect();
            assert_eq!(numbers.len(), values.len().pow(2), "{printed}{}", text(&output.stderr));
            numbers
        });
        for (index, (expected, actual)) in expected.into_iter().zip(actual).enumerate() {
            let is_same = expected.to_bits() == actual.to_bits() || expected.is_nan() && actual.is_nan();
            assert!(
                is_same || (actual / expected - 1.0).abs() < tolerance,
                "{body} at {index}: {actual:e} for {expected:e}"
            );
        }
    }
}
