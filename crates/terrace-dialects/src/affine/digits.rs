//! Simplifying the ops that split an index into digits, and join them again.

use super::{Applied, Apply, DelinearizeIndex, LinearizeIndex};
use crate::arith;
use crate::mixed::{self, Mixed};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// The size of a digit. Only the first can have none.
type Size = Option<Mixed>;

const ONE: Size = Some(Mixed::Static(1));

fn sizes(basis: Vec<Mixed>, digits: usize) -> Vec<Size> {
    std::iter::repeat_n(None, digits - basis.len()).chain(basis.into_iter().map(Some)).collect()
}

fn split_sizes(ir: &Body, op: DelinearizeIndex) -> Vec<Size> {
    sizes(op.basis(ir), op.result_count(ir))
}

fn join_sizes(ir: &Body, op: LinearizeIndex) -> Vec<Size> {
    sizes(op.basis(ir), op.multi_index(ir).len())
}

fn basis(sizes: &[Size]) -> (Vec<i64>, Values) {
    mixed::split(&sizes.iter().flatten().copied().collect::<Vec<_>>())
}

fn split(b: &mut Builder, index: Value, sizes: &[Size]) -> Values {
    if sizes.len() <= 1 {
        return Values::from_elem(index, sizes.len());
    }
    let (numbers, values) = basis(sizes);
    DelinearizeIndex::build(b, &vec![Type::INDEX; sizes.len()], index, &values, &numbers).results(b)
}

fn join(b: &mut Builder, digits: &[Value], sizes: &[Size], disjoint: bool) -> Value {
    match digits {
        [] => arith::constant_index(b, 0),
        [only] => *only,
        _ => {
            let (numbers, values) = basis(sizes);
            let op = LinearizeIndex::build(b, digits, &values, &numbers);
            op.set_disjoint(b, disjoint);
            op.linear_index(b)
        }
    }
}

fn product(b: &mut Builder, sizes: &[Size]) -> Size {
    let (numbers, values) = mixed::split(&sizes.iter().copied().collect::<Option<Vec<_>>>()?);
    let mut symbols = (0..).map(AffineExpr::Symbol);
    let factors =
        numbers.iter().filter_map(|&number| if number == DYNAMIC { symbols.next() } else { Some(number.into()) });
    let product = factors.fold(AffineExpr::Constant(1), |product, factor| product * factor);
    Some(match product.as_constant().filter(|&size| size > 0) {
        Some(size) => size.into(),
        None => super::apply(b, &values, &AffineMap::new(0, values.len() as u32, [product])).into(),
    })
}

/// A digit of size 1 is 0.
pub fn drop_unit_results(op: DelinearizeIndex, rw: &mut Rewriter) -> Option<()> {
    let (sizes, index) = (Some(split_sizes(rw, op)).filter(|sizes| sizes.contains(&ONE))?, op.linear_index(rw));
    let (zero, others) =
        (arith::constant_index(rw, 0), sizes.iter().copied().filter(|&size| size != ONE).collect::<Vec<_>>());
    let mut digits = split(rw, index, &others).into_iter();
    let results: Values =
        sizes.iter().map(|&size| (size != ONE).then(|| digits.next()).flatten().unwrap_or(zero)).collect();
    op.replace(rw, &results);
    Some(())
}

/// Such a digit adds nothing, and nor does a leading 0.
pub fn drop_idle_digits(op: LinearizeIndex, rw: &mut Rewriter) -> Option<()> {
    let (all, disjoint) = (op.multi_index(rw), op.disjoint(rw));
    let matters = |(position, (digit, size)): &(usize, (Value, Size))| match digit.constant_i64(rw) {
        Some(0) => *position > 0 && *size != ONE,
        _ => !disjoint || *size != ONE,
    };
    let kept = all.iter().copied().zip(join_sizes(rw, op)).enumerate().filter(matters);
    let (digits, sizes): (Values, Vec<Size>) = kept.map(|(_, pair)| pair).unzip();
    (digits.len() < all.len()).then(|| {
        let index = join(rw, &digits, &sizes, disjoint);
        op.replace(rw, &[index]);
    })
}

/// The last digits of a disjoint join come out as they went in, or split further.
pub fn undo_join(op: DelinearizeIndex, rw: &mut Rewriter) -> Option<()> {
    let joined = op.linear_index(rw).defined_by::<LinearizeIndex>(rw).filter(|joined| joined.disjoint(rw))?;
    let (digits, given, wanted) = (joined.multi_index(rw), join_sizes(rw, joined), split_sizes(rw, op));
    let (Some((&last, leading)), Some(&size)) = (digits.split_last(), given.last()) else { return None };
    let spans = |&start: &usize| match (&wanted[start..], size) {
        ([only], _) if *only == size => true,
        (several, Some(Mixed::Static(size))) => {
            several.iter().try_fold(1i64, |product, &size| product.checked_mul(size?.constant(rw)?)) == Some(size)
        }
        _ => false,
    };
    let start = (1..wanted.len()).rfind(spans).filter(|_| !leading.is_empty())?;
    let front = join(rw, leading, &given[..leading.len()], true);
    let results = [split(rw, front, &wanted[..start]), split(rw, last, &wanted[start..])].concat();
    op.replace(rw, &results);
    Some(())
}

/// Neighbouring digits of a split that are joined with the same sizes need not be told apart.
pub fn merge_neighbours(op: LinearizeIndex, rw: &mut Rewriter) -> Option<()> {
    let (mut digits, mut sizes, disjoint) = (op.multi_index(rw).to_vec(), join_sizes(rw, op), op.disjoint(rw));
    let (at, source, from, count) = (0..digits.len()).find_map(|at| {
        let ValueDef::Result(source, from) = digits[at].def(rw) else { return None };
        let (source, results) = (source.cast::<DelinearizeIndex>(rw)?, source.results(rw));
        let own = split_sizes(rw, source);
        let pairs = digits[at..].iter().zip(&sizes[at..]).zip(results[from..].iter().zip(&own[from..]));
        let count = 1 + pairs.skip(1).take_while(|(here, there)| here == there).count();
        let starts_alike = sizes[at] == own[from] || from == 0 && (at == 0 || disjoint && own[0].is_none());
        (count > 1 && starts_alike).then_some((at, source, from, count))
    })?;
    let (mut own, index, run) = (split_sizes(rw, source), source.linear_index(rw), from..from + count);
    let b = &mut rw.at(Point::Before(*source));
    if let (None, Some(Mixed::Static(_))) = (own[from], sizes[at]) {
        own[from] = sizes[at];
    }
    let merged = sizes[at].and_then(|_| product(b, &own[run.clone()]));
    let inner: Vec<Size> = own.splice(run.clone(), [merged]).collect();
    let mut results = split(b, index, &own).to_vec();
    digits.splice(at..at + count, [results[from]]);
    let parts = split(b, results[from], &inner);
    results.splice(from..=from, parts);

    let size = if sizes[at] == inner[0] { merged } else { product(rw, &sizes[at..at + count]) };
    sizes.splice(at..at + count, [size]);
    let index = join(rw, &digits, &sizes, disjoint);
    op.replace(rw, &[index]);
    source.replace(rw, &results);
    Some(())
}

/// Where a map only adds up all the digits of a split again, it can take the index itself.
pub fn rejoin(op: Apply, rw: &mut Rewriter) -> Option<()> {
    let old = Applied::of(rw, *op)?;
    let input = |position: usize| match (position as u32).checked_sub(old.map.dims) {
        Some(symbol) => AffineExpr::Symbol(symbol),
        None => AffineExpr::Dim(position as u32),
    };
    let without_split = |last: usize| {
        let source = old.operands[last].defined_by::<DelinearizeIndex>(rw)?;
        let (results, sizes) = (source.results(rw), split_sizes(rw, source));
        results.last().filter(|&&digit| digit == old.operands[last] && results.len() > 1)?;
        // The last digit is the index less what the others stand for.
        let (mut rest, mut stride) = (input(last), 1i64);
        for (digit, size) in results.iter().zip(&sizes[1..]).rev() {
            stride = stride.checked_mul((*size)?.constant(rw)?)?;
            rest = rest - input(old.operands.iter().position(|operand| operand == digit)?) * stride;
        }
        let mut new = old.clone();
        new.map.results = old.substituted(|position| if position == last { rest.clone() } else { input(position) });
        new.operands[last] = source.linear_index(rw);
        // The index comes last among its kind.
        let end = if last < old.dims().len() { old.dims().len() } else { old.operands.len() };
        let moved = |at: usize| input(if at == last { end - 1 } else { at - usize::from((last..end).contains(&at)) });
        new.map.results = new.substituted(moved);
        new.map = new.map.simplify();
        new.operands[last..end].rotate_left(1);
        Some(new.tidied(rw, *op)).filter(|new| new.operands.iter().all(|operand| !results.contains(operand)))
    };
    (0..old.operands.len()).find_map(without_split)?.write_to(rw, *op);
    Some(())
}
