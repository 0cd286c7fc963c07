use super::{Applied, Apply, DelinearizeIndex, For, LinearizeIndex, Min, Parallel};
use crate::mixed::{self, Mixed};
use terrace_ir::prelude::*;

fn number(f: &Folder, value: Value) -> Option<i64> {
    f.int(value)?.to_i64()
}

fn index(f: &Folder, number: i64) -> Folded {
    Attr::index(f.cx, number).into()
}

/// The results, with the operands that are constant written in.
fn partly_evaluated(applied: &Applied, f: &Folder) -> Vec<AffineExpr> {
    let dims = applied.map.dims;
    applied.substituted(|input| match (number(f, applied.operands[input]), input as u32) {
        (Some(constant), _) => constant.into(),
        (None, input) if input < dims => AffineExpr::Dim(input),
        (None, input) => AffineExpr::Symbol(input - dims),
    })
}

fn leaf(applied: &Applied, expr: &AffineExpr, f: &Folder) -> Option<Folded> {
    applied.operand_for(expr).map(Folded::Value).or_else(|| Some(index(f, expr.as_constant()?)))
}

pub fn apply(op: Apply, f: &mut Folder) -> Option<Folded> {
    let applied = Applied::of(f, *op)?;
    leaf(&applied, &applied.map.results[0], f)
        .or_else(|| Some(index(f, partly_evaluated(&applied, f)[0].as_constant()?)))
}

/// The least or the greatest of some expressions, if all are constant.
fn constant_extremum(exprs: &[AffineExpr], least: bool) -> Option<i64> {
    let numbers = exprs.iter().map(AffineExpr::as_constant).collect::<Option<Vec<_>>>()?.into_iter();
    if least { numbers.min() } else { numbers.max() }
}

pub fn extremum(op: Op, f: &mut Folder) -> Option<Folded> {
    let applied = Applied::of(f, op)?;
    match &partly_evaluated(&applied, f)[..] {
        [only] => leaf(&applied, only, f),
        several if let Some(number) = constant_extremum(several, op.is::<Min>(f)) => Some(index(f, number)),
        several => {
            let known =
                |(new, old): (&AffineExpr, &AffineExpr)| if new.as_constant().is_some() { new } else { old }.clone();
            let mut folded = applied.clone();
            folded.map.results = several.iter().zip(&applied.map.results).map(known).collect();
            (folded != applied).then(|| {
                folded.write_to(f, op);
                Folded::InPlace
            })
        }
    }
}

pub fn for_loop(op: For, f: &mut Folder) -> Option<Folded> {
    let old = [op.lower_bound(f), op.upper_bound(f)];
    let [lower, upper] = [0, 1].map(|side| {
        if matches!(old[side].map.results[..], [AffineExpr::Constant(_)]) && old[side].operands.is_empty() {
            return old[side].clone();
        }
        let mut bound = old[side].composed(f, *op).within_loops(f, *op);
        super::canonicalize::drop_repeats(&mut bound.map.results);
        bound.drop_losers(f, side == 1);
        constant_extremum(&bound.map.results, side == 1)
            .map_or(bound, |number| Applied::new(&AffineMap::constant(number), &[]))
    });
    if [&lower, &upper] != old.each_ref() {
        op.set_bounds(f, &lower, &upper);
        return Some(Folded::InPlace);
    }
    let never_runs = op.result_count(f) > 0 && op.trip_count(f) == Some(0);
    never_runs.then(|| Folded::Each(op.inits(f).into_iter().map(Folded::Value).collect()))
}

pub fn parallel(op: Parallel, f: &mut Folder) -> Option<Folded> {
    let old = op.all_bounds(f);
    let [lower, upper] = old.each_ref().map(|bounds| bounds.composed(f, *op));
    ([&lower, &upper] != old.each_ref()).then(|| {
        op.set_lower_bounds_map(f, &lower.map);
        op.set_upper_bounds_map(f, &upper.map);
        op.set_operands(f, &[lower.operands, upper.operands].concat());
        Folded::InPlace
    })
}

/// Writes the constant sizes of a basis as numbers.
fn make_basis_static(op: Op, values: Field, numbers: Field, f: &mut Folder) -> Option<Folded> {
    let old = mixed::read(f, op, values, numbers);
    let new: Vec<Mixed> =
        old.iter().map(|&size| size.constant(f).filter(|&size| size > 0).map_or(size, Mixed::Static)).collect();
    (new != old).then(|| {
        mixed::write(f, op, values, numbers, &new);
        Folded::InPlace
    })
}

/// The sizes of all digits but the first, from the last back, if they are known.
fn inner_sizes(basis: &[i64], digits: usize) -> Option<Vec<i64>> {
    basis.iter().rev().take(digits - 1).map(|&size| (size != DYNAMIC).then_some(size)).collect()
}

pub fn delinearize(op: DelinearizeIndex, f: &mut Folder) -> Option<Folded> {
    if op.result_count(f) == 1 {
        return Some(op.linear_index(f).into());
    }
    make_basis_static(*op, DelinearizeIndex::DYNAMIC_BASIS, DelinearizeIndex::STATIC_BASIS, f).or_else(|| {
        let (mut rest, mut digits) = (number(f, op.linear_index(f))?, Vec::new());
        for size in inner_sizes(op.static_basis(f), op.result_count(f))? {
            digits.push(rest.rem_euclid(size));
            rest = rest.div_euclid(size);
        }
        Some(Folded::Each(digits.into_iter().chain([rest]).rev().map(|digit| index(f, digit)).collect()))
    })
}

pub fn linearize(op: LinearizeIndex, f: &mut Folder) -> Option<Folded> {
    let digits = op.multi_index(f);
    if let [only] = digits[..] {
        return Some(only.into());
    }
    make_basis_static(*op, LinearizeIndex::DYNAMIC_BASIS, LinearizeIndex::STATIC_BASIS, f).or_else(|| {
        let mut rest = inner_sizes(op.static_basis(f), digits.len())?.into_iter().rev().zip(&digits[1..]);
        let sum = rest.try_fold(number(f, digits[0])?, |sum, (size, &digit)| {
            sum.checked_mul(size)?.checked_add(number(f, digit)?)
        })?;
        Some(index(f, sum))
    })
}
