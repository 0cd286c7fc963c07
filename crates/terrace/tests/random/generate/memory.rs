//! Buffers that are written and read through aliases, and in loops whose trips depend on each other.

use super::control::expression;
use super::program::{Program, Rule};
use super::types::*;

pub const RULES: &[Rule] = &[through_views, in_affine_nest, in_parallel];

/// A buffer whose elements differ, and its type.
fn filled(p: &mut Program, element: Element, size: usize) -> (String, String) {
    let (ty, scalar) = (format!("memref<{size}x{element}>"), element.scalar());
    let (name, counter) = (p.random.word("alloc alloca"), p.name());
    let buffer = p.hidden(format!("memref.{name}() : {ty}"));
    if size < 4 {
        for position in 0..size {
            let (value, position) = (p.value(&scalar), p.index(position));
            p.line(format!("memref.store {value}, {buffer}[{position}] : {ty}"));
        }
        return (buffer, ty);
    }
    let body = p.region(|p| {
        format!("affine.store {}, {buffer}[{counter}] : {ty}", p.convert(&counter, &Index.scalar(), &scalar, true))
    });
    p.line(format!("affine.for {counter} = 0 to {size} {body}"));
    (buffer, ty)
}

/// Folds all elements into one value, in an order that matters.
fn digest(p: &mut Program, (buffer, memref): &(String, String), size: usize, ty: &Type) -> String {
    let (first, counter, carried) = (p.number(ty, 0), p.name(), p.name());
    let body = p.region(|p| {
        let (element, suffix) = (
            p.hidden(format!("affine.load {buffer}[{counter}] : {memref}")),
            if ty.element.is_float() { 'f' } else { 'i' },
        );
        let doubled = p.plain(&format!("arith.add{suffix}"), &[&carried, &carried], ty);
        format!("affine.yield {} : {ty}", p.plain(&format!("arith.sub{suffix}"), &[&element, &doubled], ty))
    });
    p.op(ty, format!("affine.for {counter} = 0 to {size} iter_args({carried} = {first}) -> ({ty}) {body}"))
}

fn through_views(p: &mut Program, ty: &Type) -> Option<String> {
    let (size, element) = (p.random.pick(&[1, 2, 3, 8]), ty.element);
    let whole = filled(p, element, size);
    let mut views = vec![(whole.clone(), size)];
    for _ in 0..p.random.below(3) {
        let (offset, stride) = (p.random.below(size), 1 + p.random.below(2));
        let length = (size - offset).div_ceil(stride);
        let viewed = format!("memref<{length}x{element}, strided<[{stride}], offset: {offset}>>");
        let view =
            p.hidden(format!("memref.subview {}[{offset}] [{length}] [{stride}] : {} to {viewed}", whole.0, whole.1));
        views.push(((view, viewed), length));
    }
    let mut last = None;
    for _ in 0..4 {
        let ((view, viewed), length) = p.random.pick(&views);
        let position = p.index_between(0, length as i64 - 1);
        let store = |p: &mut Program| format!("memref.store {}, {view}[{position}] : {viewed}", p.value(ty));
        let text = match p.random.below(4) {
            0 => format!("scf.if {} {}", p.value(&BOOL.scalar()), p.region(store)),
            1 => store(p),
            _ => {
                last = Some(p.op(ty, format!("memref.load {view}[{position}] : {viewed}")));
                continue;
            }
        };
        p.line(text);
    }
    Some(last.filter(|_| size < 4).unwrap_or_else(|| digest(p, &whole, size, ty)))
}

fn in_affine_nest(p: &mut Program, ty: &Type) -> Option<String> {
    const SIDE: i64 = 6;
    const SIZE: usize = 48;
    let buffer = filled(p, ty.element, SIZE);
    let (i, j, symbol) = (p.name(), p.name(), p.index_between(-3, 3));
    let place = |p: &mut Program| {
        let index = match p.random.below(4) {
            0 => p.random.below(SIZE).to_string(),
            1 => {
                format!("{} mod {SIZE}", expression(p, 2).replace("s0", &format!("symbol({symbol})")).replace("d0", &j))
            }
            _ => format!(
                "{i} * {} + {j} * {} + {}",
                p.random.pick(&[0, 1, SIDE]),
                p.random.between(-1, 1),
                SIDE + p.random.between(0, 2)
            ),
        };
        format!("{}[{index}] : {}", buffer.0, buffer.1)
    };
    let inner = p.region(|p| {
        for _ in 0..1 + p.random.below(2) {
            let (from, to) = (place(p), place(p));
            p.op(ty, format!("affine.load {from}"));
            let value = p.computed(ty);
            p.line(format!("affine.store {value}, {to}"));
        }
        String::new()
    });
    let [outer_range, inner_range] = [(); 2].map(|()| {
        format!("{} to {} step {}", p.random.between(0, 1), p.random.between(0, SIDE), p.random.between(1, 2))
    });
    p.line(format!("affine.for {i} = {outer_range} {{\naffine.for {j} = {inner_range} {inner}\n}}"));
    Some(digest(p, &buffer, SIZE, ty))
}

fn in_parallel(p: &mut Program, ty: &Type) -> Option<String> {
    const SIZE: usize = 9;
    let buffer = filled(p, ty.element, SIZE);
    let (from, to, step, counter) =
        (p.index_between(0, 2), p.index_between(2, SIZE as i64), p.index_between(1, 3), p.name());
    let body = p.region(|p| {
        let place = format!("{}[{counter}] : {}", buffer.0, buffer.1);
        p.op(ty, format!("memref.load {place}"));
        format!("memref.store {}, {place}", p.computed(ty))
    });
    let name = p.random.word("parallel forall");
    p.line(format!("scf.{name} ({counter}) = ({from}) to ({to}) step ({step}) {body}"));
    Some(digest(p, &buffer, SIZE, ty))
}
