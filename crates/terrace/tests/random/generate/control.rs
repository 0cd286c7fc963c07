//! Branches and loops of `scf` and `affine`, which may make no trip.

use super::program::{Program, Rule};
use super::types::*;

pub const RULES: &[Rule] = &[branch, switch, for_loop, for_loop, while_loop, affine_loop];

fn yielding(p: &mut Program, ty: &Type) -> String {
    p.region(|p| format!("scf.yield {} : {ty}", p.value(ty)))
}

fn branch(p: &mut Program, ty: &Type) -> Option<String> {
    let (condition, yes, no) = (p.value(&BOOL.scalar()), yielding(p, ty), yielding(p, ty));
    Some(p.op(ty, format!("scf.if {condition} -> {ty} {yes} else {no}")))
}

fn switch(p: &mut Program, ty: &Type) -> Option<String> {
    let chosen = p.value(&Index.scalar());
    let [a, b, other] = [(); 3].map(|()| yielding(p, ty));
    let key = p.random.pick(&[1, -1, 2, 1i64 << 32]);
    Some(p.op(ty, format!("scf.index_switch {chosen} -> {ty} case 0 {a} case {key} {b} default {other}")))
}

/// It carries two values, which may trade places.
fn for_loop(p: &mut Program, ty: &Type) -> Option<String> {
    let counted = p.random.pick(&[Index, Index, Int(8), Int(32)]).scalar();
    let [from, to, step] = [(-3, 3), (-3, 7), (1, 4)].map(|(least, most)| {
        let bound = p.index_between(least, most);
        p.convert(&bound, &Index.scalar(), &counted, true)
    });
    let (first, second) = (p.value(ty), p.value(ty));
    let [counter, a, b, result, other] = [(); 5].map(|()| p.name());
    let body = p.region(|p| {
        [(&counted, &counter), (ty, &a), (ty, &b)].into_iter().for_each(|(ty, name)| p.show(ty, name));
        let next = [p.computed(ty), p.value(ty)];
        format!("scf.yield {} : {ty}, {ty}", list(p.random.permutation(2).into_iter().map(|index| &next[index])))
    });
    p.line(format!(
        "{result}, {other} = scf.for {counter} = {from} to {to} step {step} \
         iter_args({a} = {first}, {b} = {second}) -> ({ty}, {ty}) : {counted} {body}"
    ));
    p.show(ty, &other);
    Some(result)
}

fn while_loop(p: &mut Program, ty: &Type) -> Option<String> {
    let index = Index.scalar();
    let (first, zero, limit) = (p.value(ty), p.index(0), p.index_between(0, 4));
    let [tested, count, carried, counter, result, trips] = [(); 6].map(|()| p.name());
    let test = p.region(|p| {
        p.show(ty, &tested);
        let (passed, goes_on) = (p.value(ty), p.hidden(format!("arith.cmpi slt, {count}, {limit} : index")));
        format!("scf.condition({goes_on}) {passed}, {count} : {ty}, index")
    });
    let body = p.region(|p| {
        p.line(format!("^body({carried}: {ty}, {counter}: index):"));
        p.show(ty, &carried);
        let one = p.index(1);
        let next = p.plain("arith.addi", &[&counter, &one], &index);
        format!("scf.yield {}, {next} : {ty}, index", p.computed(ty))
    });
    p.line(format!(
        "{result}, {trips} = scf.while ({tested} = {first}, {count} = {zero}) : ({ty}, index) -> ({ty}, index) {test} do {body}"
    ));
    p.show(&index, &trips);
    Some(result)
}

/// An affine expression of `d0` and `s0`.
pub fn expression(p: &mut Program, depth: usize) -> String {
    let (constant, divisor) = (p.random.between(-6, 6), p.random.between(1, 6));
    match p.random.below(if depth == 0 { 3 } else { 8 }) {
        0 | 1 => "d0".into(),
        2 => format!("(s0 + {constant})"),
        3 => format!("({} * {constant})", expression(p, depth - 1)),
        4 | 5 => format!("({} {} {})", expression(p, depth - 1), p.random.word("+ -"), expression(p, depth - 1)),
        _ => format!("({} {} {divisor})", expression(p, depth - 1), p.random.word("mod floordiv ceildiv")),
    }
}

fn affine_loop(p: &mut Program, ty: &Type) -> Option<String> {
    (ty.container != Container::Tensor).then_some(())?;
    let (from, step) = (p.random.between(-4, 3), p.random.between(1, 3));
    let to = if p.random.one_in(2) { p.index_between(-2, 9) } else { p.random.between(-2, 9).to_string() };
    let (first, symbol, counter, carried) = (p.value(ty), p.index_between(-9, 9), p.name(), p.name());
    let body = p.region(|p| {
        let (name, [a, b]) = (p.random.word("apply apply min max"), [(); 2].map(|()| expression(p, 3)));
        let results = if name == "apply" { a } else { list([a, b]) };
        let index = p.hidden(format!("affine.{name} affine_map<(d0)[s0] -> ({results})>({counter})[{symbol}]"));
        let converted = if ty.container == Container::Scalar { ty.clone() } else { ty.element.scalar() };
        let index = p.convert(&index, &Index.scalar(), &converted, true);
        p.show(&converted, &index);
        p.show(ty, &carried);
        let [yes, no] = [Program::computed, Program::value]
            .map(|make| p.region(|p| format!("affine.yield {} : {ty}", make(p, ty))));
        let condition = format!("affine_set<(d0)[s0] : ({} {} 0)>", expression(p, 2), p.random.word(">= >= =="));
        let next = p.hidden(format!("affine.if {condition}({counter})[{symbol}] -> {ty} {yes} else {no}"));
        format!("affine.yield {next} : {ty}")
    });
    let carrying = format!("iter_args({carried} = {first}) -> ({ty})");
    Some(p.op(ty, format!("affine.for {counter} = {from} to {to} step {step} {carrying} {body}")))
}
