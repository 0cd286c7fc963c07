//! `linalg`.

use super::program::{Program, Rule};
use super::types::*;
use super::vectors::untransposed;

pub const RULES: &[Rule] =
    &[elementwise, elementwise, elementwise, reduce, reduce, product, convolve, transpose, dynamic];

/// An operand, its type and its element's, and the loops that index it.
struct Operand(String, String, Element, Vec<usize>);

impl Operand {
    fn new((value, ty): (String, Type), loops: Vec<usize>) -> Self {
        Self(value, ty.to_string(), ty.element, loops)
    }
}

/// The last operand is the output. `body` is given their elements.
fn generic(
    p: &mut Program,
    operands: &[Operand],
    loops: usize,
    body: impl FnOnce(&mut Program, &[String]) -> String,
) -> String {
    let (Operand(output, ty, element, kept), inputs) = operands.split_last().unwrap();
    let dims = |loops: &[usize]| list(loops.iter().map(|dim| format!("d{dim}")));
    let all = dims(&(0..loops).collect::<Vec<_>>());
    let maps = list(operands.iter().map(|operand| format!("affine_map<({all}) -> ({})>", dims(&operand.3))));
    let kinds = list((0..loops).map(|dim| if kept.contains(&dim) { "\"parallel\"" } else { "\"reduction\"" }));
    let region = p.region(|p| {
        let names: Vec<String> = operands.iter().map(|_| p.name()).collect();
        p.line(format!("^body({}):", list(names.iter().zip(operands).map(|(name, it)| format!("{name}: {}", it.2)))));
        p.is_kernel = true;
        let result = body(p, &names);
        p.is_kernel = false;
        format!("linalg.yield {result} : {element}")
    });
    let inputs = format!("{} : {}", list(inputs.iter().map(|it| &it.0)), list(inputs.iter().map(|it| &it.1)));
    p.hidden(format!(
        "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({inputs}) outs({output} : {ty}) {region} -> {ty}"
    ))
}

/// Combines all of some elements of one type, and perhaps more.
fn combined(p: &mut Program, elements: &[String], ty: &Type) -> String {
    elements.iter().for_each(|element| p.show(ty, element));
    let names =
        if ty.element.is_float() { "arith.addf arith.subf arith.mulf" } else { "arith.addi arith.subi arith.xori" };
    let first = p.value(ty);
    elements.iter().fold(first, |sum, element| {
        let name = p.random.word(names);
        p.plain(name, &[element, &sum], ty)
    })
}

fn elementwise(p: &mut Program, ty: &Type) -> Option<String> {
    let (rank, scalar, reads_output) = (ty.rank(), ty.element.scalar(), p.random.one_in(3));
    let mut operands = Vec::new();
    for _ in 0..1 + p.random.below(2) {
        let mut loops = if p.random.one_in(2) { p.random.permutation(rank) } else { (0..rank).collect() };
        loops.retain(|_| !p.random.one_in(5));
        let shape: Vec<usize> = loops.iter().map(|&dim| ty.shape[dim]).collect();
        operands.push(Operand::new(p.typed(&ty.shaped(&shape)), loops));
    }
    let output = if reads_output { p.value(ty) } else { p.empty(ty) };
    operands.push(Operand::new((output, ty.clone()), (0..rank).collect()));
    let result = generic(p, &operands, rank, |p, elements| {
        let mut elements = elements[..elements.len() - usize::from(!reads_output)].to_vec();
        if rank > 0 && p.random.one_in(4) {
            let dim = p.random.below(rank);
            let index = p.hidden(format!("linalg.index {dim} : index"));
            elements.push(p.convert(&index, &Index.scalar(), &scalar, true));
        }
        combined(p, &elements, &scalar)
    });
    p.show(ty, &result);
    Some(result)
}

fn reduce(p: &mut Program, ty: &Type) -> Option<String> {
    let (dim, scalar) = ((ty.rank() < 4).then(|| p.random.below(ty.rank() + 1))?, ty.element.scalar());
    let from = ty.with_dim(dim, if p.random.one_in(20) { 0 } else { p.random.size() });
    let name = p.random.word(match ty.element {
        F32 | F64 => "addf maximumf minimumf",
        Float(..) => "maximumf minimumf",
        _ => "addi addi muli andi ori xori maxsi minui subi",
    });
    let make = if name == "addf" { Program::summand } else { Program::typed };
    let loops = || 0..from.rank();
    let operands = [
        Operand::new(make(p, &from), loops().collect()),
        Operand::new(make(p, ty), loops().filter(|&it| it != dim).collect()),
    ];
    let result =
        generic(p, &operands, from.rank(), |p, it| p.plain(&format!("arith.{name}"), &[&it[0], &it[1]], &scalar));
    p.show(ty, &result);
    Some(result)
}

fn named(p: &mut Program, head: &str, factors: [Type; 2], ty: &Type) -> Option<String> {
    let is_widened = ty.element == Int(32) && p.random.one_in(2);
    let [(a, left), (b, right)] =
        factors.map(|factor| p.summand(&factor.of(if is_widened { Int(8) } else { ty.element })));
    let sum = p.summand(ty).0;
    Some(p.op(ty, format!("linalg.{head} ins({a}, {b} : {left}, {right}) outs({sum} : {ty}) -> {ty}")))
}

fn product(p: &mut Program, ty: &Type) -> Option<String> {
    let k = ty.element.sums_exactly().then(|| p.random.size())?;
    let (name, left, right): (_, &[usize], &[usize]) = match ty.shape[..] {
        [] => ("dot", &[k], &[k]),
        [m] if k % 2 == 0 => ("matvec", &[m, k], &[k]),
        [n] => ("vecmat", &[k], &[k, n]),
        [m, n] => ("matmul", &[m, k], &[k, n]),
        [batch, m, n] => ("batch_matmul", &[batch, m, k], &[batch, k, n]),
        _ => return None,
    };
    named(p, name, [ty.shaped(left), ty.shaped(right)], ty)
}

fn convolve(p: &mut Program, ty: &Type) -> Option<String> {
    let (&[n, a, b, c], true) = (&ty.shape[..], ty.element.sums_exactly() && ty.count() > 0) else { return None };
    let [stride, dilation, rows, columns, k] = [2, 2, 3, 3, 5].map(|most| 1 + p.random.below(most));
    let span = |size: usize, window: usize| (size - 1) * stride + (window - 1) * dilation + 1;
    let (name, input, filter): (_, _, &[usize]) = match p.random.below(3) {
        0 => ("conv_2d_nhwc_hwcf", [n, span(a, rows), span(b, columns), k], &[rows, columns, k, c]),
        1 => ("conv_2d_nchw_fchw", [n, k, span(b, rows), span(c, columns)], &[a, k, rows, columns]),
        _ => ("depthwise_conv_2d_nhwc_hwc", [n, span(a, rows), span(b, columns), c], &[rows, columns, c]),
    };
    let head =
        format!("{name} {{strides = dense<{stride}> : tensor<2xi64>, dilations = dense<{dilation}> : tensor<2xi64>}}");
    named(p, &head, [ty.shaped(&input), ty.shaped(filter)], ty)
}

fn transpose(p: &mut Program, ty: &Type) -> Option<String> {
    let (order, from) = untransposed(p, ty);
    let (value, empty) = (p.value(&from), p.empty(ty));
    Some(
        p.op(
            ty,
            format!("linalg.transpose ins({value} : {from}) outs({empty} : {ty}) permutation = [{}]", list(order)),
        ),
    )
}

/// Works on arguments whose sizes only the run knows.
fn dynamic(p: &mut Program, ty: &Type) -> Option<String> {
    let unknown = format!("tensor<{}{}>", "?x".repeat(ty.rank()), ty.element);
    let operands = [(); 2].map(|()| {
        let input = p.input(ty);
        Operand(p.argument(unknown.clone(), input), unknown.clone(), ty.element, (0..ty.rank()).collect())
    });
    let result = generic(p, &operands, ty.rank(), |p, elements| combined(p, elements, &ty.element.scalar()));
    Some(p.op(ty, format!("tensor.cast {result} : {unknown} to {ty}")))
}
