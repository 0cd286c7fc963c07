//! Algorithms that walk along one row an element at a time, as a CPU does well: merge sort, top-k and running sums.

use super::sizes::{ZERO, common_sizes};
use super::sort::{Comparator, rounds};
use super::{empty, sizes};
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::{self, Mixed, Slice};
use terrace_dialects::{scf, tensor};
use terrace_ir::prelude::*;

/// One row of each of several tensors.
pub struct Row<'a> {
    tensors: &'a [Value],
    position: Vec<Value>,
    along: usize,
    pub length: Mixed,
}

impl Row<'_> {
    pub fn read(&self, b: &mut Builder, index: Value) -> Values {
        let mut position = self.position.clone();
        position.insert(self.along, index);
        read(b, self.tensors, &position)
    }
}

pub fn read(b: &mut Builder, tensors: &[Value], position: &[Value]) -> Values {
    tensors.iter().map(|&tensor| tensor::extract(b, tensor, position)).collect()
}

pub fn write(b: &mut Builder, elements: &[Value], tensors: &[Value], position: &[Value]) -> Values {
    elements.iter().zip(tensors).map(|(&element, &tensor)| tensor::insert(b, element, tensor, position)).collect()
}

pub fn count_up(
    b: &mut Builder,
    end: Mixed,
    carried: &[Value],
    body: impl FnOnce(&mut Builder, Value, &[Value]) -> Values,
) -> Values {
    let [start, end, one] = [ZERO, end, 1.into()].map(|index| index.to_value(b));
    scf::build_for(b, start, end, one, carried, body).results(b)
}

/// Tensors like the given ones, each row of which `fill` writes into vectors. The rows are shared among threads.
pub fn by_rows(
    b: &mut Builder,
    tensors: &[Value],
    along: usize,
    fill: impl FnOnce(&mut Builder, &Row, &[Value]) -> Values,
) -> Result<Values> {
    let mut sizes = common_sizes(b, tensors)?;
    let outputs: Values = tensors.iter().map(|tensor| empty(b, &sizes, tensor.ty(b).element(b))).collect();
    let length = sizes.remove(along);
    if sizes.is_empty() {
        return Ok(fill(b, &Row { tensors, position: Vec::new(), along, length }, &outputs));
    }
    let ((counts, dynamic), types, rank) = (mixed::split(&sizes), b.types_of(&outputs), sizes.len());
    let forall = scf::Forall::build(b, &types, &[], &dynamic, &[], &outputs, &vec![0; rank], &counts, &vec![1; rank]);
    let region = forall.region(b);
    let (inside, arguments) = &mut b.in_new_block(region, &[&vec![Type::INDEX; rank], &types[..]].concat());
    let (position, shared) = arguments.split_at(rank);
    let mut place = Slice::new(position.iter().map(|&index| index.into()).collect(), vec![1.into(); rank + 1]);
    place.offsets.insert(along, ZERO);
    place.sizes[along] = length;
    let rows: Values =
        shared.iter().map(|&whole| tensor::slice_as(inside, whole, &place, &[length.or_dynamic()])).collect();
    let rows = fill(inside, &Row { tensors, position: position.into(), along, length }, &rows);
    let end = scf::InParallel::build(inside).region(inside);
    let inserts = &mut inside.in_new_block(end, &[]).0;
    rows.into_iter().zip(shared).for_each(|(row, &whole)| _ = tensor::insert_in_parallel(inserts, row, whole, &place));
    Ok(forall.results(b))
}

fn goes_first(b: &mut Builder, comparator: Comparator, x: &[Value], y: &[Value]) -> Value {
    comparator(b, &x.iter().zip(y).flat_map(|(&x, &y)| [x, y]).collect::<Values>())
}

fn scratch(b: &mut Builder, like: &[Value], sizes: &[Mixed]) -> Values {
    like.iter().map(|tensor| empty(b, sizes, tensor.ty(b).element(b))).collect()
}

/// Merges runs of doubling length, to and fro between the two halves of a scratch tensor. No branch depends on the data.
pub fn merge_sort(b: &mut Builder, comparator: Comparator, row: &Row, outputs: &[Value]) -> Values {
    let ([zero, one, length], rounds) =
        ([ZERO, 1.into(), row.length].map(|index| index.to_value(b)), rounds(b, row.length));
    let halves = scratch(b, outputs, &[2.into(), row.length]);
    let halves = count_up(b, row.length, &halves, |b, index, halves| {
        let elements = row.read(b, index);
        write(b, &elements, halves, &[zero, index])
    });
    let halves = count_up(b, rounds, &halves, |b, round, halves| {
        let (from, run) = (arith::andi(b, round, one), arith::shli(b, one, round));
        let (to, pair) = (arith::xori(b, from, one), arith::addi(b, run, run));
        let merge = |b: &mut Builder, start: Value, halves: &[Value]| {
            let [middle, end] = [run, pair].map(|span| {
                let end = arith::addi(b, start, span);
                arith::minui(b, end, length)
            });
            let last = arith::subi(b, end, one);
            let step = |b: &mut Builder, place: Value, carried: &[Value]| {
                let (left, right, halves) = (carried[0], carried[1], &carried[2..]);
                let [x, y] = [left, right].map(|index| {
                    let index = arith::minui(b, index, last);
                    read(b, halves, &[from, index])
                });
                let (overtakes, is_spent) =
                    (goes_first(b, comparator, &y, &x), arith::cmpi(b, left, middle, CmpIPredicate::Uge));
                let (is_wanted, remains) =
                    (arith::ori(b, overtakes, is_spent), arith::cmpi(b, right, end, CmpIPredicate::Ult));
                let takes_right = arith::andi(b, is_wanted, remains);
                let (chosen, moved) =
                    (arith::select(b, takes_right, right, left), arith::index_castui(b, Type::INDEX, takes_right));
                let (elements, stayed) = (read(b, halves, &[from, chosen]), arith::xori(b, moved, one));
                let next = [arith::addi(b, left, stayed), arith::addi(b, right, moved)];
                next.into_iter().chain(write(b, &elements, halves, &[to, place])).collect()
            };
            scf::build_for(b, start, end, one, &[&[start, middle], halves].concat(), step).results(b)[2..].into()
        };
        scf::build_for(b, zero, length, pair, halves, merge).results(b)
    });
    let rounds = rounds.to_value(b);
    let half = arith::andi(b, rounds, one);
    count_up(b, row.length, outputs, |b, index, outputs| {
        let elements = read(b, &halves, &[half, index]);
        write(b, &elements, outputs, &[index])
    })
}

/// Writes only the first `count` of the sorted row. Each element sinks into those kept so far.
pub fn select_first(b: &mut Builder, comparator: Comparator, row: &Row, outputs: &[Value], count: i64) -> Values {
    count_up(b, row.length, outputs, |b, index, kept| {
        let (new, start) = (row.read(b, index), sizes::lesser(b, index.into(), count).to_value(b));
        let [zero, one] = [0, 1].map(|number| arith::constant_index(b, number));
        // The new element takes the place after the last, which also gives the first comparison something to read.
        let initial = [&[start], &write(b, &new, kept, &[start])[..]].concat();
        let types = b.types_of(&initial);
        let sink = scf::While::build(b, &types, &initial);
        let [before, after] = [sink.before(b), sink.after(b)];
        let (test, carried) = &mut b.in_new_block(before, &types);
        let raised = arith::maxui(test, carried[0], one);
        let previous = arith::subi(test, raised, one);
        let other = read(test, &carried[1..], &[previous]);
        let (overtakes, has_room) =
            (goes_first(test, comparator, &new, &other), arith::cmpi(test, carried[0], zero, CmpIPredicate::Ne));
        let goes_on = arith::andi(test, overtakes, has_room);
        scf::Condition::build(test, goes_on, carried);
        let (step, carried) = &mut b.in_new_block(after, &types);
        let previous = arith::subi(step, carried[0], one);
        let other = read(step, &carried[1..], &[previous]);
        let moved = write(step, &other, &carried[1..], &carried[..1]);
        let swapped = write(step, &new, &moved, &[previous]);
        scf::Yield::build(step, &[&[previous], &swapped[..]].concat());
        sink.results(b)[1..].into()
    })
}
