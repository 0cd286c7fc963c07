//! Functions that work on whole matrices. In the subgroup's memory a matrix is row-major, and of `f32`, `f64` or `i32`.

use super::super::kernels::elementwise;
use crate::dialect::{self as llvm, FuncType, Linkage};
use terrace_dialects::gpu::{MMAElementwiseOp, MMAMatrix};
use terrace_dialects::{arith, scf};
use terrace_ir::prelude::*;

/// The bits of an `f32` that a tensor core reads.
const TF32_BITS: i64 = -1 << 13;

/// The functions that kernels have called so far.
#[derive(Default)]
pub(super) struct Routines {
    names: HashSet<String>,
    bodies: Vec<Body>,
}

/// The type that the elements of a matrix are kept in.
pub(super) fn kept(cx: &Context, matrix: MMAMatrix) -> Type {
    match matrix.element(cx) {
        Type::F64 => Type::F64,
        element if element.is_float(cx) => Type::F32,
        _ => Type::I32,
    }
}

/// From elements of `matrix`, one or a vector of them, to what they are kept as.
pub(super) fn widen(b: &mut Builder, matrix: MMAMatrix, value: Value) -> Value {
    let (element, ty) = (matrix.element(b), value.ty(b).with_element(b.cx, kept(b, matrix)));
    match element {
        _ if ty == value.ty(b) => value,
        _ if element.is_float(b) => arith::extf(b, ty, value),
        _ if element.is_unsigned(b) => arith::extui(b, ty, value),
        _ => arith::extsi(b, ty, value),
    }
}

pub(super) fn narrow(b: &mut Builder, matrix: MMAMatrix, value: Value) -> Value {
    match value.ty(b).with_element(b.cx, matrix.element(b).signless(b)) {
        ty if ty == value.ty(b) => value,
        ty if ty.element(b).is_float(b) => arith::truncf(b, ty, value),
        ty => arith::trunci(b, ty, value),
    }
}

fn number(b: &mut Builder, value: i64) -> Value {
    llvm::int(b, Type::I64, value)
}

fn repeat(b: &mut Builder, count: i64, body: impl FnOnce(&mut Builder, Value)) {
    let [zero, one, count] = [0, 1, count].map(|value| number(b, value));
    scf::build_for(b, zero, count, one, &[], |b, index, _| {
        body(b, index);
        Values::new()
    });
}

/// `major * distance + minor`.
fn position(b: &mut Builder, major: Value, distance: Value, minor: Value) -> Value {
    let start = llvm::mul(b, major, distance);
    llvm::add(b, start, minor)
}

/// The element of a vector, or else the type itself, and its bytes.
fn element_of(cx: &Context, ty: Type) -> (Type, i64) {
    (ty.element(cx), llvm::footprint(cx, ty.element(cx)).bytes as i64)
}

/// Reads one or a vector of elements, which is aligned only as they are.
pub(super) fn read(b: &mut Builder, ty: Type, base: Value, index: Value) -> Value {
    let (element, alignment) = element_of(b, ty);
    let address = llvm::gep(b, element, base, &[index.into()]);
    let load = llvm::Load::build(b, ty, address);
    load.set_alignment(b, alignment);
    load.res(b)
}

pub(super) fn write(b: &mut Builder, value: Value, base: Value, index: Value) {
    let (element, alignment) = element_of(b, value.ty(b));
    let address = llvm::gep(b, element, base, &[index.into()]);
    llvm::Store::build(b, value, address).set_alignment(b, alignment);
}

/// Has `build` take each row of a matrix, given the type of one as it is kept, its number, and where it begins.
fn each_row(b: &mut Builder, matrix: MMAMatrix, build: impl FnOnce(&mut Builder, Type, Value, Value)) {
    let [rows, columns] = matrix.sizes(b);
    let ty = Type::vector(b.cx, &[columns], kept(b, matrix));
    repeat(b, rows, |b, row| {
        let length = number(b, columns);
        let start = llvm::mul(b, row, length);
        build(b, ty, row, start);
    });
}

/// Has `build` take each piece of a matrix that is contiguous in memory, given its type as it is kept, where it is among
/// what is kept, and where in the memory.
fn each_piece(
    b: &mut Builder,
    matrix: MMAMatrix,
    is_transposed: bool,
    distance: Value,
    build: impl FnOnce(&mut Builder, Type, Value, Value),
) {
    each_row(b, matrix, |b, ty, row, start| {
        if !is_transposed {
            let outside = llvm::mul(b, row, distance);
            return build(b, ty, start, outside);
        }
        repeat(b, matrix.sizes(b.cx)[1], |b, column| {
            let (inside, outside) = (llvm::add(b, start, column), position(b, column, distance, row));
            build(b, ty.element(b.cx), inside, outside);
        });
    });
}

/// A factor as a tensor core reads it.
fn as_factor(b: &mut Builder, matrix: MMAMatrix, value: Value) -> Value {
    if matrix.element(b) != Type::F32 {
        return value;
    }
    let (ty, words) = (value.ty(b), value.ty(b).with_element(b.cx, Type::I32));
    let (bits, mask) = (llvm::bitcast(b, words, value), llvm::int(b, words, TF32_BITS));
    let cut = llvm::and(b, bits, mask);
    llvm::bitcast(b, ty, cut)
}

impl Routines {
    pub fn insert(self, b: &mut Builder) {
        self.bodies.into_iter().for_each(|body| _ = b.insert_body(body));
    }

    /// Calls the routine that does `what` to these types of matrix. If there is none yet, `fill` builds it.
    fn call(
        &mut self,
        b: &mut Builder,
        what: &str,
        matrices: &[MMAMatrix],
        arguments: &[Value],
        fill: impl FnOnce(&mut Builder, &[Value]),
    ) {
        let describe = |it: &MMAMatrix| format!(".{}x{}x{}", it.sizes(b)[0], it.sizes(b)[1], it.element(b).show(b));
        let name = format!("matrix.{what}{}", matrices.iter().map(describe).collect::<String>());
        if self.names.insert(name.clone()) {
            let ty = FuncType::of(b.cx, &b.types_of(arguments), None);
            let mut body = llvm::Func::define(b.cx, b.loc, &name, ty, |b, arguments| {
                fill(b, arguments);
                llvm::Return::build(b, None);
            });
            let function = llvm::Func::wrap(body.root());
            function.set_linkage(&mut body, Linkage::Internal);
            function.set_no_inline(&mut body, true);
            self.bodies.push(body);
        }
        llvm::call(b, Name::new(b.cx, &name), arguments, None);
    }

    /// `arguments` are the matrix, the memory, and the distance between the rows in that.
    pub fn load(&mut self, b: &mut Builder, matrix: MMAMatrix, is_transposed: bool, arguments: [Value; 3]) {
        self.call(b, if is_transposed { "load_columns" } else { "load" }, &[matrix], &arguments, |b, given| {
            each_piece(b, matrix, is_transposed, given[2], |b, ty, inside, outside| {
                let stored = ty.with_element(b.cx, matrix.element(b).signless(b));
                let piece = read(b, stored, given[1], outside);
                let piece = widen(b, matrix, piece);
                write(b, piece, given[0], inside);
            });
        });
    }

    pub fn store(&mut self, b: &mut Builder, matrix: MMAMatrix, is_transposed: bool, arguments: [Value; 3]) {
        self.call(b, if is_transposed { "store_columns" } else { "store" }, &[matrix], &arguments, |b, given| {
            each_piece(b, matrix, is_transposed, given[2], |b, ty, inside, outside| {
                let piece = read(b, ty, given[0], inside);
                let piece = narrow(b, matrix, piece);
                write(b, piece, given[1], outside);
            });
        });
    }

    /// `arguments` are the matrix, and the value as it is kept.
    pub fn fill(&mut self, b: &mut Builder, matrix: MMAMatrix, arguments: [Value; 2]) {
        self.call(b, "fill", &[matrix], &arguments, |b, given| {
            each_row(b, matrix, |b, ty, _, start| {
                let row = llvm::splat(b, ty, given[1]);
                write(b, row, given[0], start);
            });
        });
    }

    /// `arguments` are the result and then the operands, and `matrices` the types of the first two.
    pub fn map(&mut self, b: &mut Builder, kind: MMAElementwiseOp, matrices: [MMAMatrix; 2], arguments: &[Value]) {
        let [result, operand] = matrices;
        self.call(b, &kind.to_string(), &matrices, arguments, |b, given| {
            each_row(b, result, |b, ty, _, start| {
                let row_of = |&matrix: &Value| {
                    let row = read(b, ty.with_element(b.cx, kept(b.cx, operand)), matrix, start);
                    narrow(b, operand, row)
                };
                let rows: Values = given[1..].iter().map(row_of).collect();
                let row = elementwise(b, kind, &rows, ty.with_element(b.cx, result.element(b.cx).signless(b.cx)));
                let row = widen(b, result, row);
                write(b, row, given[0], start);
            });
        });
    }

    /// `arguments` are the result, the two factors and the addend, and `matrices` the types of the last three.
    pub fn multiply(&mut self, b: &mut Builder, matrices: [MMAMatrix; 3], arguments: &[Value]) {
        let ([left, right, sum], [depth, columns]) = (matrices, matrices[1].sizes(b));
        self.call(b, "multiply", &matrices, arguments, |b, given| {
            each_row(b, sum, |b, ty, row, start| {
                let (addend, length) = (read(b, ty, given[3], start), number(b, depth));
                let total = (0..depth).fold(addend, |total, k| {
                    let [column, start] = [k, k * columns].map(|value| number(b, value));
                    let index = position(b, row, length, column);
                    let (scalar, factors) = (read(b, ty.element(b.cx), given[1], index), read(b, ty, given[2], start));
                    let scalars = llvm::splat(b, ty, scalar);
                    let (scalars, factors) = (as_factor(b, left, scalars), as_factor(b, right, factors));
                    if ty.element(b).is_float(b) {
                        return llvm::intr_fmuladd(b, scalars, factors, total);
                    }
                    let products = llvm::mul(b, scalars, factors);
                    llvm::add(b, total, products)
                });
                let rounded = narrow(b, sum, total);
                let total = widen(b, sum, rounded);
                write(b, total, given[0], start);
            });
        });
    }
}
