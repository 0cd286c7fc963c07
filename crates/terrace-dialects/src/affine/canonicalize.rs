use super::{Applied, For, If, Load};
use crate::memref;
use crate::scf::canonicalize::{idle_loop_results, replace_by_block};
use terrace_ir::affine::{Constraint, IntegerSet};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

pub fn compose(op: Op, rw: &mut Rewriter) -> Option<()> {
    let old = Applied::of(rw, op)?;
    let new = old.composed(rw, op).within_loops(rw, op);
    (new != old).then(|| new.write_to(rw, op))
}

pub fn drop_repeats(exprs: &mut Vec<AffineExpr>) {
    let mut seen = HashSet::default();
    exprs.retain(|expr| seen.insert(expr.clone()));
}

/// The least of some minima is one minimum, in which nothing need come twice, and that of one expression is an apply.
pub fn flatten_extremum(op: Op, rw: &mut Rewriter) -> Option<()> {
    let old = Applied::of(rw, op)?;
    if old.map.results.len() == 1 {
        let value = super::apply(rw, &old.operands, &old.map);
        op.replace(rw, &[value]);
        return Some(());
    }
    let mut parts = vec![old.clone()];
    let mut inner = Vec::new();
    parts[0].map.results.retain(|result| {
        let producer = old.operand_for(result).and_then(|value| value.defining_op(rw));
        let nested = producer
            .filter(|&other| other != op && other.def(rw) == op.def(rw))
            .and_then(|other| Applied::of(rw, other));
        nested.map(|nested| inner.push(nested)).is_none()
    });
    parts.extend(inner);
    let mut new = Applied::joined(&parts);
    drop_repeats(&mut new.map.results);
    (new.map.results.len() != old.map.results.len() || parts.len() > 1).then(|| new.write_to(rw, op))
}

pub fn sort_extremum(op: Op, rw: &mut Rewriter) -> Option<()> {
    let old = Applied::of(rw, op)?;
    let mut new = old.clone();
    let (dims, symbols) = (new.map.dims, new.map.symbols);
    let forms = new.map.results.iter().map(|result| Some((result.linear_form(dims, symbols)?, result.clone())));
    if let Some(mut forms) = forms.collect::<Option<Vec<_>>>() {
        forms.sort_by(|(a, _), (b, _)| (&a.dims, &a.symbols, a.constant).cmp(&(&b.dims, &b.symbols, b.constant)));
        new.map.results = forms.into_iter().map(|(_, result)| result).collect();
    }
    (new != old).then(|| new.write_to(rw, op))
}

pub fn skip_idle_loop(op: For, rw: &mut Rewriter) -> Option<()> {
    let results = idle_loop_results(rw, *op, &op.inits(rw), op.trip_count(rw))?;
    op.replace(rw, &results);
    Some(())
}

pub fn compose_condition(op: If, rw: &mut Rewriter) -> Option<()> {
    let old = op.constrained(rw);
    let Applied { map, operands } = Some(old.composed(rw, *op)).filter(|new| *new != old)?;
    let constraints = op.condition(rw).constraints.iter().zip(map.results);
    let constraints = constraints.map(|(old, expr)| Constraint { expr, is_equality: old.is_equality }).collect();
    op.set_condition(rw, &IntegerSet { dims: map.dims, symbols: map.symbols, constraints });
    op.set_operands(rw, &operands);
    Some(())
}

pub fn decide_condition(op: If, rw: &mut Rewriter) -> Option<()> {
    let holds = |rule: &Constraint| rule.expr.as_constant().map(|value| value == 0 || value > 0 && !rule.is_equality);
    let verdicts: Vec<Option<bool>> = op.condition(rw).constraints.iter().map(holds).collect();
    let fails = verdicts.contains(&Some(false));
    let taken = op.region(rw, usize::from(fails)).first_block(rw);
    (fails || !verdicts.contains(&None)).then(|| replace_by_block(rw, *op, taken, &[]))
}

/// An element of a constant global, at a constant place or of a splat.
pub fn load_of_constant(op: Load, rw: &mut Rewriter) -> Option<()> {
    let name = op.memref(rw).defined_by::<memref::GetGlobal>(rw)?.name(rw);
    let global = rw.symbols.get(name).filter(|global| global.attr(rw, "constant").is_some())?;
    let (contents, ty) = (global.attr(rw, "initial_value")?.as_dense(rw.cx)?, op.result(rw).ty(rw));
    let flat = |flat: i64, (index, &size): (&AffineExpr, &i64)| {
        Some(flat * size + index.as_constant().filter(|at| (0..size).contains(at))?)
    };
    let position = || op.map(rw).results.iter().zip(contents.ty().shape(rw)).try_fold(0, flat);
    let position = if contents.is_splat() { 0 } else { position()? as usize };
    let element = (!contents.is_empty()).then(|| contents.element(rw, position))?;
    let constant = crate::arith::materialize(rw, element, ty)?;
    op.replace(rw, &[constant]);
    Some(())
}
