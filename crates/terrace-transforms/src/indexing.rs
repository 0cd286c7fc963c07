//! Index arithmetic as `affine.apply`, folded as it is built.

use crate::affine::build_affine_map;
use terrace_dialects::affine::{self, Applied};
use terrace_dialects::mixed::Mixed;
use terrace_ir::affine::AffineOp;
use terrace_ir::prelude::*;

/// What `combine` makes of the results of `parts`, over the operands of all.
pub fn combined(parts: &[&Applied], combine: impl FnOnce(&[Vec<AffineExpr>]) -> Vec<AffineExpr>) -> Applied {
    let (mut dims, mut symbols, mut results) = (Values::new(), Values::new(), Vec::new());
    for part in parts {
        let own_dims: Vec<_> = (dims.len() as u32..).take(part.dims().len()).map(AffineExpr::Dim).collect();
        let own_symbols: Vec<_> = (symbols.len() as u32..).take(part.symbols().len()).map(AffineExpr::Symbol).collect();
        results.push(part.map.results.iter().map(|result| result.substitute(&own_dims, &own_symbols)).collect());
        dims.extend_from_slice(part.dims());
        symbols.extend_from_slice(part.symbols());
    }
    let map = AffineMap::new(dims.len() as u32, symbols.len() as u32, combine(&results));
    Applied { map, operands: dims.into_iter().chain(symbols).collect() }
}

/// The shortest spelling for `user` that looks through no other op.
pub fn simplified(ir: &Body, applied: &Applied, user: Op) -> Applied {
    let tidied = applied.tidied(ir, user);
    Applied { map: tidied.map.simplify(), ..tidied }.tidied(ir, user)
}

pub fn dimension(value: Value) -> Applied {
    Applied::new(&AffineMap::identity(1), &[value])
}

pub fn build_apply(b: &mut Builder, applied: &Applied) -> Value {
    affine::apply(b, &applied.operands, &applied.map)
}

fn multiplies_dims(expr: &AffineExpr) -> bool {
    expr.as_binary().is_some_and(|(op, lhs, rhs)| {
        let is_wrong = !rhs.is_symbolic() && op != AffineOp::Add && !(op == AffineOp::Mul && lhs.is_symbolic());
        is_wrong || multiplies_dims(lhs) || multiplies_dims(rhs)
    })
}

/// Computes `formula` of `inputs`.
pub fn compute(b: &mut Builder, inputs: &[Mixed], formula: impl FnOnce(&[AffineExpr]) -> AffineExpr) -> Mixed {
    // What is a valid dimension or symbol depends on where it is used.
    let place = affine::Apply::build(b, &[], &AffineMap::constant(0));
    let part = |input: &Mixed| match input.folded(b) {
        Mixed::Static(number) => Applied::new(&AffineMap::constant(number), &[]),
        Mixed::Dynamic(it) if affine::is_dimension(b, it, *place) && !affine::is_symbol(b, it, *place) => dimension(it),
        Mixed::Dynamic(it) => Applied::new(&AffineMap::new(0, 1, [AffineExpr::Symbol(0)]), &[it]),
    };
    let parts: Vec<Applied> = inputs.iter().map(part).collect();
    let whole = combined(&Vec::from_iter(&parts), |results| vec![formula(&results.concat())]);
    let is_affine = !multiplies_dims(&whole.map.results[0]);
    let whole = if is_affine { whole.composed(b, *place) } else { whole };
    place.erase(b);
    let result = &whole.map.results[0];
    let known = result.as_constant().map(Mixed::from).or_else(|| whole.operand_for(result).map(Mixed::from));
    known.unwrap_or_else(|| match is_affine {
        true => build_apply(b, &whole).into(),
        false => build_affine_map(b, &whole.map, &whole.operands)[0].into(),
    })
}

pub fn sum(b: &mut Builder, terms: &[Mixed]) -> Mixed {
    compute(b, terms, |terms| terms.iter().fold(0.into(), |sum: AffineExpr, term| sum + term.clone()))
}

pub fn product(b: &mut Builder, factors: &[Mixed]) -> Mixed {
    compute(b, factors, |factors| factors.iter().fold(1.into(), |product: AffineExpr, factor| product * factor.clone()))
}
