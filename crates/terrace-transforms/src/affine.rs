//! The affine dialect to `arith`, `scf`, `memref` and `vector`.

use crate::control::Loop;
use terrace_dialects::affine::{self, Applied, Dma};
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::vector::{self, CombiningKind};
use terrace_dialects::{memref, scf};
use terrace_ir::affine::AffineOp;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Turns affine loops, conditions, accesses and index arithmetic into `scf`, `memref`, `vector` and `arith`.
    pub static LOWER_AFFINE = "lower-affine" on any, run
}

pass! {
    /// Turns `affine.linearize_index` and `affine.delinearize_index` into `arith`.
    pub static AFFINE_EXPAND_INDEX_OPS = "affine-expand-index-ops" on any, expand_index_ops
}

/// Builds the `arith` ops that compute `expr` from the values of its dimensions and symbols.
pub fn build_affine_expr(b: &mut Builder, expr: &AffineExpr, dims: &[Value], symbols: &[Value]) -> Value {
    let (op, sides) = match expr {
        AffineExpr::Dim(position) => return dims[*position as usize],
        AffineExpr::Symbol(position) => return symbols[*position as usize],
        AffineExpr::Constant(number) => return arith::constant_index(b, *number),
        AffineExpr::Binary(op, sides) => (op, sides),
    };
    let [lhs, rhs] =
        [&sides.0, &sides.1].map(|side| terrace_ir::with_stack(|| build_affine_expr(b, side, dims, symbols)));
    match op {
        AffineOp::Add => arith::addi(b, lhs, rhs),
        AffineOp::Mul => product(b, lhs, rhs),
        AffineOp::Mod => modulo(b, lhs, rhs, arith::addi),
        AffineOp::FloorDiv => floor_quotient(b, lhs, rhs),
        AffineOp::CeilDiv => ceil_quotient(b, lhs, rhs),
    }
}

/// Builds the `arith` ops that compute each result of `map` from its dimensions and then its symbols.
pub fn build_affine_map(b: &mut Builder, map: &AffineMap, operands: &[Value]) -> Values {
    let (dims, symbols) = operands.split_at(map.dims as usize);
    map.results.iter().map(|expr| build_affine_expr(b, expr, dims, symbols)).collect()
}

fn product(b: &mut Builder, lhs: Value, rhs: Value) -> Value {
    let product = arith::MulI::build(b, lhs, rhs);
    product.set_overflow_flags(b, arith::Overflow::NSW);
    product.result(b)
}

fn exact_sum(b: &mut Builder, lhs: Value, rhs: Value) -> Value {
    let sum = arith::AddI::build(b, lhs, rhs);
    sum.set_overflow_flags(b, arith::Overflow::NSW);
    sum.result(b)
}

fn modulo(b: &mut Builder, lhs: Value, modulus: Value, add: fn(&mut Builder, Value, Value) -> Value) -> Value {
    let (remainder, zero) = (arith::remsi(b, lhs, modulus), arith::constant_index(b, 0));
    let (is_negative, raised) = (arith::cmpi(b, remainder, zero, CmpIPredicate::Slt), add(b, remainder, modulus));
    arith::select(b, is_negative, raised, remainder)
}

/// Below zero, `-1 - x` mirrors the rounding, and cannot overflow.
fn floor_quotient(b: &mut Builder, lhs: Value, divisor: Value) -> Value {
    let [zero, minus_one] = [0, -1].map(|number| arith::constant_index(b, number));
    let is_negative = arith::cmpi(b, lhs, zero, CmpIPredicate::Slt);
    let mirrored = |b: &mut Builder, value| {
        let image = arith::subi(b, minus_one, value);
        arith::select(b, is_negative, image, value)
    };
    let dividend = mirrored(b, lhs);
    let quotient = arith::divsi(b, dividend, divisor);
    mirrored(b, quotient)
}

fn ceil_quotient(b: &mut Builder, lhs: Value, divisor: Value) -> Value {
    let [zero, one] = [0, 1].map(|number| arith::constant_index(b, number));
    let is_not_positive = arith::cmpi(b, lhs, zero, CmpIPredicate::Sle);
    let negated_or = |b: &mut Builder, value, adjust: fn(&mut Builder, Value, Value) -> Value| {
        let (negated, adjusted) = (arith::subi(b, zero, value), adjust(b, value, one));
        arith::select(b, is_not_positive, negated, adjusted)
    };
    let dividend = negated_or(b, lhs, arith::subi);
    let quotient = arith::divsi(b, dividend, divisor);
    negated_or(b, quotient, arith::addi)
}

fn has_bad_divisor(expr: &AffineExpr) -> bool {
    expr.as_binary().is_some_and(|(op, lhs, rhs)| {
        let is_bad =
            !matches!(op, AffineOp::Add | AffineOp::Mul) && rhs.as_constant().is_some_and(|divisor| divisor <= 0);
        is_bad || terrace_ir::with_stack(|| has_bad_divisor(lhs) || has_bad_divisor(rhs))
    })
}

fn values(b: &mut Builder, applied: &Applied) -> Result<Values> {
    ensure!(
        !applied.map.results.iter().any(has_bad_divisor),
        "divides by a number that is not above 0, in {}",
        applied.map
    );
    Ok(build_affine_map(b, &applied.map, &applied.operands))
}

fn extremum(b: &mut Builder, applied: &Applied, pick: fn(&mut Builder, Value, Value) -> Value) -> Result<Value> {
    values(b, applied)?
        .into_iter()
        .reduce(|best, next| pick(b, best, next))
        .ok_or_else(|| error!("has a map without results"))
}

fn run(pass: &mut PassContext) -> Result<()> {
    for op in pass.ir.root().post_order(pass.ir) {
        if op.def(pass.ir).dialect.name == affine::DIALECT.name && !op.is::<affine::Yield>(pass.ir) {
            let results = lower(op, &mut pass.rewriter(op)).map_err(|error| op.blame(pass.ir, error))?;
            op.replace(pass.ir, &results);
        }
    }
    Ok(())
}

fn expand_index_ops(pass: &mut PassContext) -> Result<()> {
    for op in pass.ir.root().post_order(pass.ir) {
        if let Some(results) = lower_index_op(op, &mut pass.rewriter(op)) {
            op.replace(pass.ir, &results);
        }
    }
    pass.apply(&[])
}

/// Builds what takes the place of `op`, and returns its results.
fn lower(op: Op, b: &mut Builder) -> Result<Values> {
    if let Some(results) = lower_index_op(op, b) {
        return Ok(results);
    }
    let new = match op.def(b).mnemonic() {
        "for" => lower_for(affine::For::wrap(op), b)?,
        "if" => lower_if(affine::If::wrap(op), b)?,
        "parallel" => return lower_parallel(affine::Parallel::wrap(op), b),
        "dma_start" | "dma_wait" => lower_dma(op, b)?,
        mnemonic => {
            let applied = Applied::of(b, op).ok_or_else(|| error!("has no lowering"))?;
            match mnemonic {
                "apply" => return values(b, &applied),
                "min" => return Ok([extremum(b, &applied, arith::minsi)?].into_iter().collect()),
                "max" => return Ok([extremum(b, &applied, arith::maxsi)?].into_iter().collect()),
                _ => lower_access(op, &applied, b)?,
            }
        }
    };
    Ok(new.results(b))
}

fn lower_access(op: Op, subscripts: &Applied, b: &mut Builder) -> Result<Op> {
    let def = match op.def(b).mnemonic() {
        "load" => memref::Load::def(),
        "store" => memref::Store::def(),
        "vector_load" => vector::Load::def(),
        "vector_store" => vector::Store::def(),
        _ => memref::Prefetch::def(),
    };
    let mut state = OpState::new(def, b.loc);
    state.operands = op.operands(b)[..op.operands(b).len() - subscripts.operands.len()].into();
    state.operands.extend(values(b, subscripts)?);
    state.result_types = op.result_types(b);
    let hints = op.inherent_attrs(b).filter(|attr| attr.0 != "map");
    state.add_attrs(b.cx, hints.map(|(name, attr)| (Name::new(b.cx, name), attr)));
    Ok(b.create(state))
}

fn lower_dma(op: Op, b: &mut Builder) -> Result<Op> {
    let Dma { places, counts } = Dma::of(b, op)?;
    let mut lists = Vec::new();
    for (memref, subscripts) in &places {
        lists.push([&[*memref], &values(b, subscripts)?[..]].concat());
    }
    Ok(match &lists[..] {
        [source, target, tag] => {
            *memref::DmaStart::build(b, &[source, target, &counts[..1], tag, &counts[1..]].concat())
        }
        _ => *memref::DmaWait::build(b, lists[0][0], &lists[0][1..], counts[0]),
    })
}

/// Moves the regions of an affine op to its counterpart, which ends them in its own way.
fn move_regions(b: &mut Builder, from: Op, to: Op) -> Op {
    for index in 0..from.regions(b).len() {
        let (source, target) = (from.region(b, index), to.region(b, index));
        if let Some(end) = source.first_block(b).and_then(|block| block.last_op(b)) {
            let yielded = Values::from(end.operands(b));
            b.move_before(end);
            scf::Yield::build(b, &yielded);
            end.erase(b);
        }
        source.move_blocks_to(b, target, None);
    }
    to
}

fn lower_for(op: affine::For, b: &mut Builder) -> Result<Op> {
    let (lower, upper, step, inits) = (op.lower_bound(b), op.upper_bound(b), op.step(b), op.inits(b));
    let (lower, upper) = (extremum(b, &lower, arith::maxsi)?, extremum(b, &upper, arith::minsi)?);
    let (step, types) = (arith::constant_index(b, step), op.result_types(b));
    let new = scf::For::build(b, &types, lower, upper, step, &inits);
    Ok(move_regions(b, *op, *new))
}

fn lower_if(op: affine::If, b: &mut Builder) -> Result<Op> {
    let (constrained, types, zero) = (op.constrained(b), op.result_types(b), arith::constant_index(b, 0));
    let mut condition = None;
    for (value, rule) in values(b, &constrained)?.into_iter().zip(op.condition(b).constraints.clone()) {
        let holds = arith::cmpi(b, value, zero, if rule.is_equality { CmpIPredicate::Eq } else { CmpIPredicate::Sge });
        condition = Some(condition.map_or(holds, |earlier| arith::andi(b, earlier, holds)));
    }
    let condition = condition.unwrap_or_else(|| arith::constant(b, Attr::TRUE));
    let new = scf::If::build(b, &types, condition);
    Ok(move_regions(b, *op, *new))
}

fn lower_parallel(op: affine::Parallel, b: &mut Builder) -> Result<Values> {
    let ([lower, upper], types, body) = (op.bounds(b), op.result_types(b), op.body(b));
    let mut bounds = [Values::new(), Values::new(), Values::new()];
    for ((lower, upper), step) in lower.iter().zip(&upper).zip(op.steps(b)) {
        bounds[0].push(extremum(b, lower, arith::maxsi)?);
        bounds[1].push(extremum(b, upper, arith::minsi)?);
        bounds[2].push(arith::constant_index(b, step));
    }
    if lower.is_empty() {
        // An `scf.parallel` needs a loop, so it gets one that runs once.
        bounds.iter_mut().zip([0, 1, 1]).for_each(|(list, number)| list.push(arith::constant_index(b, number)));
        let loc = b.loc;
        body.add_argument(b, Type::INDEX, loc);
    }
    let (mut kinds, mut inits) = (Vec::new(), Values::new());
    for (atomic, &ty) in op.reductions(b).into_iter().zip(&types) {
        let known = CombiningKind::of_atomic(atomic).and_then(|kind| Some((kind, kind.identity(b, ty)?)));
        let known = known.filter(|_| ty.is_float(b) || ty.is_signless_int(b));
        let (kind, identity) =
            known.ok_or_else(|| error!("cannot lower the reduction \"{atomic}\" of {}", ty.show(b)))?;
        // The sum of no trips is a positive zero.
        inits.push(if kind == CombiningKind::Add {
            arith::constant_number(b, ty, 0.0)
        } else {
            arith::constant(b, identity)
        });
        kinds.push(kind);
    }
    let new = scf::Parallel::build(b, &types, &bounds[0], &bounds[1], &bounds[2], &inits);
    let (region, end) = (new.region(b), body.last_op(b).ok_or_else(|| error!("has an empty body"))?);
    body.move_to(b, region, None);
    let mut state = OpState::new(scf::Reduce::def(), end.loc(b));
    state.operands = end.operands(b).into();
    for (kind, ty) in kinds.into_iter().zip(types) {
        let region = Region::create(b);
        let (mut inner, pair) = b.in_new_block(region, &[ty, ty]);
        let combined = kind.combine(&mut inner, pair[0], pair[1]);
        scf::ReduceReturn::build(&mut inner, combined);
        state.regions.push(region);
    }
    end.erase(b);
    b.at(Point::End(body)).create(state);
    Ok(new.results(b))
}

/// What a step in each digit but the last adds to the index.
fn strides(b: &mut Builder, basis: &[Mixed], digits: usize, flags: arith::Overflow) -> Values {
    let mut stride = Mixed::Static(1);
    let products = basis.iter().rev().take(digits - 1).map(|&size| {
        let is_new = stride != Mixed::Static(1) && size.constant(b) != Some(1);
        stride = stride.times(b, size);
        if let (Mixed::Dynamic(value), true) = (stride, is_new) {
            value.defined_by::<arith::MulI>(b).into_iter().for_each(|product| product.set_overflow_flags(b, flags));
        }
        stride.to_value(b)
    });
    products.collect::<Values>().into_iter().rev().collect()
}

fn lower_index_op(op: Op, b: &mut Builder) -> Option<Values> {
    if let Some(op) = op.cast::<affine::LinearizeIndex>(b) {
        let (digits, basis) = (op.multi_index(b), op.basis(b));
        let flags = if op.disjoint(b) { arith::Overflow::NSW | arith::Overflow::NUW } else { arith::Overflow::NSW };
        let strides = strides(b, &basis, digits.len(), flags).into_iter().map(Some).chain([None]);
        let mut terms: Vec<_> = digits.into_iter().zip(strides).collect();
        // The sum of the terms that inner loops do not change can be hoisted out of those.
        let loops: Vec<Op> = op.ancestors(b).filter(|outer| outer.interface::<dyn Loop>(b).is_some()).collect();
        terms.sort_by_cached_key(|(digit, _)| loops.iter().filter(|&&outer| digit.is_defined_inside(b, outer)).count());
        let scaled = terms.into_iter().map(|(digit, stride)| stride.map_or(digit, |stride| product(b, digit, stride)));
        let scaled: Values = scaled.collect();
        return Some(scaled.into_iter().reduce(|sum, term| exact_sum(b, sum, term)).into_iter().collect());
    }
    let op = op.cast::<affine::DelinearizeIndex>(b)?;
    let (index, basis, count) = (op.linear_index(b), op.basis(b), op.result_count(b));
    let (mut digits, mut rest) = (Values::new(), index);
    for stride in strides(b, &basis, count, arith::Overflow::NSW | arith::Overflow::NUW) {
        digits.push(if digits.is_empty() { arith::floordivsi(b, rest, stride) } else { arith::divsi(b, rest, stride) });
        rest = modulo(b, index, stride, exact_sum);
    }
    digits.push(rest);
    Some(digits)
}
