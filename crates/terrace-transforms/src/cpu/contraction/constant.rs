//! Packing constant weights once, at compile time.

use super::tiles::Tiles;
use super::{Factor, Product};
use crate::cpu::loops::ceil_div;
use crate::cpu::nest::Loop;
use std::hash::{DefaultHasher, Hash, Hasher};
use terrace_dialects::memref;
use terrace_ir::prelude::*;
use terrace_ir::{Dense, Visibility};
use terrace_rewrite::Rewriter;

/// If `B` is a constant global, declares another that holds it in panels, and returns that.
pub fn pack(rw: &mut Rewriter, product: &Product, tiles: &Tiles) -> Option<Value> {
    let (cx, operand) = (rw.cx, product.b.operand);
    let name = product.nest.operand(rw, operand).defined_by::<memref::GetGlobal>(rw)?.name(rw);
    let global = rw.symbols.get(name).filter(|global| global.attr(cx, "constant").is_some())?;
    let weights = global.attr(cx, "initial_value")?.as_dense(cx).filter(|weights| !weights.is_splat())?;

    if product.outer.iter().chain(&product.k).chain([&product.n]).any(|each| each.end != each.size.into()) {
        return None;
    }
    let (outer, terms, n) = (addresses(&product.outer, operand), addresses(&product.k, operand), &product.n);
    let (start, width, element) = (product.nest.starts[operand].constant(rw)?, tiles.width(), product.element(rw));
    let size = Dense::element_size(cx, element)?;
    let is_as_stored = product.b.steps.is_empty() || product.quads.is_some();
    let converted = if is_as_stored { None } else { Some(each_byte_converted(rw, &product.b)?) };
    // What each part of a packed element is copied from, relative to the start of its term.
    let parts = |number: usize| match &product.quads {
        Some(quads) => {
            let step = number as i64 % quads.steps().size;
            quads.terms_of(step).map(|term| Some((term? - 4 * step) * quads.terms.strides[operand])).to_vec()
        }
        None => vec![Some(0)],
    };
    let count = outer.len() * terms.len() * (ceil_div(n.size, width) * width) as usize;
    // A factor that is broadcast or overlaps itself would grow.
    if count > 16 * weights.len(cx) {
        return None;
    }
    let mut layout = DefaultHasher::new();
    (&outer, &terms, start, n.size, n.strides[operand], width, &converted, parts(terms.len() - 1)).hash(&mut layout);
    let ty = Type::memref(cx, &[count as i64], element);
    let packed_name = format!("{}_packed_{:x}", name.text(cx), layout.finish());
    let packed = rw.declare(&packed_name, |b| {
        let (mut bytes, source) = (Vec::with_capacity(count * size), &weights.bytes()[..]);
        let is_copied = converted.is_none() && product.quads.is_none();
        for (origin, first) in outer
            .iter()
            .flat_map(|origin| (0..n.size).step_by(width as usize).map(move |first| (start + origin, first)))
        {
            for (number, term) in terms.iter().enumerate() {
                let (end, parts) = (bytes.len() + width as usize * size, parts(number));
                let columns = first..(first + width).min(n.size);
                if is_copied {
                    let place = |column: i64| (origin + term + column * n.strides[operand]) as usize * size;
                    match (n.strides[operand], size) {
                        (1, _) => bytes.extend_from_slice(&source[place(first)..place(columns.end)]),
                        (_, 4) => columns.for_each(|column| bytes.extend_from_slice(&source[place(column)..][..4])),
                        _ => columns.for_each(|column| bytes.extend_from_slice(&source[place(column)..][..size])),
                    }
                    bytes.resize(end, 0);
                    continue;
                }
                for column in columns {
                    for part in &parts {
                        let stored = part.map(|part| (origin + term + part + column * n.strides[operand]) as usize);
                        let stored = stored.map_or(&[0][..], |index| weights.element_bytes(index));
                        let table = converted.as_ref();
                        bytes.extend_from_slice(
                            table.map_or(stored, |all| &all[usize::from(stored[0]) * size..][..size]),
                        );
                    }
                }
                bytes.resize(end, 0);
            }
        }
        let global = memref::Global::build(b, Name::new(cx, &packed_name), ty);
        global.set_initial_value(b, Attr::dense(cx, Type::tensor(cx, &[count as i64], element), bytes));
        global.set_constant(b, true);
        global.set_alignment(b, 64);
        global.set_visibility(b, Visibility::Private);
    });
    Some(memref::get_global(rw, ty, packed))
}

/// The bytes of what a factor's steps make of each of the 256 values of an `i8`.
fn each_byte_converted(b: &mut Builder, factor: &Factor) -> Option<Vec<u8>> {
    let (cx, source) = (b.cx, factor.steps.first()?.operand(b, 0));
    let ty = Type::tensor(cx, &[256], factor.steps.last()?.result(b, 0).ty(b));
    (source.ty(b) == Type::I8).then_some(())?;
    let convert = |byte: i64| {
        factor.steps.iter().try_fold(Attr::int(cx, Type::I8, byte), |value, step| {
            let known = [(step.operand(b, 0), value)];
            match step.fold(&mut Folder::new(cx, b).assuming(&known))? {
                Folded::Attr(next) => Some(next),
                folded => (folded == Folded::Value(known[0].0)).then_some(value),
            }
        })
    };
    let all = Attr::dense_elements(cx, ty, (0..256).map(convert).collect::<Option<Vec<_>>>()?).as_dense(cx)?;
    Some((0..256).flat_map(|index| all.element_bytes(index)).copied().collect())
}

/// Each offset into an operand that the loops reach, in order.
fn addresses(loops: &[Loop], operand: usize) -> Vec<i64> {
    loops.iter().fold(vec![0], |outer, each| {
        outer.iter().flat_map(|start| (0..each.size).map(move |step| start + step * each.strides[operand])).collect()
    })
}
