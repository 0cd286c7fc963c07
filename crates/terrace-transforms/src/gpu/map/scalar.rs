//! Kernels from scalar code: loops over elements, such as a scatter's, and the loops of any linalg op.
//!
//! A loop whose trips cannot touch what another writes gets a thread for each. The others stay loops, in every thread.

use super::Mapper;
use super::places::{Place, is_single};
use crate::cpu::alias::may_overlap;
use crate::cpu::loops::{self, ZERO};
use crate::linalg::{LoopKind, to_loops};
use terrace_dialects::linalg::Structured;
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{memref, scf};
use terrace_ir::prelude::*;
use terrace_rewrite::PassContext;

/// A load or a store.
pub struct Access {
    pub op: Op,
    pub buffer: Value,
    pub subscripts: Values,
    pub is_write: bool,
}

impl Access {
    fn of(ir: &Body, op: Op) -> Option<Self> {
        let is_write = op.is::<memref::Store>(ir);
        let (&buffer, subscripts) = op.operands(ir).get(is_write.into()..)?.split_first()?;
        (is_write || op.is::<memref::Load>(ir)).then(|| Self { op, buffer, subscripts: subscripts.into(), is_write })
    }
}

pub fn accesses(ir: &Body, root: Op) -> Vec<Access> {
    root.walk(ir).filter_map(|op| Access::of(ir, op)).collect()
}

pub fn is_storable(cx: &Context, ty: Type) -> bool {
    ty.is_int_or_index(cx) || ty.is_float(cx) || ty.complex_part(cx).is_some()
}

/// Whether all inside `root` is arithmetic and control flow, and loads and stores of buffers from outside.
pub fn is_scalar_code(ir: &Body, root: Op) -> bool {
    let are_scalars = |types: Types| types.into_iter().all(|ty| is_storable(ir, ty));
    let is_given = |buffer: Value| buffer.ty(ir).is_ranked(ir) && !buffer.is_defined_inside(ir, root);
    let fits = |op: Op| match (Access::of(ir, op), op.cast::<memref::Dim>(ir)) {
        (Some(access), _) => is_given(access.buffer),
        (_, Some(dim)) => {
            let dims = 0..dim.source(ir).ty(ir).rank(ir) as i64;
            is_given(dim.source(ir)) && dim.index(ir).constant_i64(ir).is_some_and(|number| dims.contains(&number))
        }
        _ => {
            let is_known = ["arith", "math", "complex", "index", "ub", "affine", "scf", "linalg"]
                .contains(&op.def(ir).dialect.name);
            is_known
                && op.own_effects(ir).is_some_and(|effects| effects.is_empty())
                && are_scalars(op.operand_types(ir))
                && are_scalars(op.result_types(ir))
        }
    };
    root.walk(ir).skip(1).all(fits) && are_scalars(root.result_types(ir))
}

/// A loop of scalar code that goes through a buffer, and so is more than control flow.
pub fn is_element_loop(ir: &Body, op: Op) -> bool {
    ["scf.for", "scf.while", "scf.parallel", "scf.forall"].contains(&op.name(ir))
        && op.operand_types(ir).into_iter().all(|ty| is_storable(ir, ty))
        && is_scalar_code(ir, op)
        && accesses(ir, op).iter().any(|access| !is_single(ir, access.buffer))
}

pub fn map(pass: &mut PassContext, mapper: &mut Mapper) {
    for op in mapper.waiting(pass.ir) {
        let b = &mut *pass.rewriter(op);
        let holder = hold(b, &[op]);
        if Structured::is(b, op) {
            to_loops(b, op, LoopKind::For);
            // The bounds come first.
            let ops = holder.region(b, 0).entry(b).ops_without_terminator(b).into_iter();
            let bounds: Vec<Op> = ops.take_while(|op| op.has_no_effects(b)).collect();
            bounds.into_iter().for_each(|op| op.move_to(b, Point::Before(holder)));
        } else {
            b.point = Point::after(b, holder);
            op.results(b).into_iter().for_each(|result| pass_through_memory(b, mapper, holder, result));
        }
        launch(b, mapper, holder);
    }
    let is_remote = |ir: &Body, op: &Op| {
        op.cast::<memref::Store>(ir).is_some_and(|it| mapper.plan.place(it.memref(ir)) == Place::Device)
    };
    for store in pass.ir.root().find_all::<memref::Store>(pass.ir) {
        if !store.is_erased(pass.ir) && is_remote(pass.ir, &store) {
            let b = &mut *pass.rewriter(*store);
            let run: Vec<Op> =
                std::iter::successors(Some(*store), |op| op.next(b)).take_while(|op| is_remote(b, op)).collect();
            let holder = hold(b, &run);
            launch(b, mapper, holder);
        }
    }
}

/// Moves ops into a new `scf.execute_region`.
fn hold(b: &mut Builder, ops: &[Op]) -> Op {
    let holder = *scf::build_execute_region(b, |_| Values::new());
    let end = Point::start(b, holder.region(b, 0).entry(b));
    ops.iter().for_each(|op| op.move_to(b, end));
    holder
}

/// Has the users of a value from inside `holder` load it, where `b` is.
fn pass_through_memory(b: &mut Builder, mapper: &mut Mapper, holder: Op, result: Value) {
    if !result.is_unused(b) {
        let element = result.ty(b);
        let cell = mapper.temporary(&mut b.at(Point::Before(holder)), &[], element);
        let loaded = memref::load(b, cell, &[]);
        result.replace_uses(b, loaded);
        memref::Store::build(&mut b.at(Point::after_def(b, result)), result, cell, &[]);
    }
}

/// The loops from zero to a bound from outside whose counter is one same subscript wherever a written buffer is used.
fn parallel_loops(ir: &Body, holder: Op) -> Vec<scf::For> {
    let all = accesses(ir, holder);
    let written: HashSet<Value> = all.iter().filter(|access| access.is_write).map(|access| access.buffer).collect();
    let keeps_apart = |counter: Value, buffer: Value| {
        let related = || all.iter().filter(|access| may_overlap(ir, access.buffer, buffer));
        (0..buffer.ty(ir).rank(ir)).any(|dim| related().all(|it| it.buffer == buffer && it.subscripts[dim] == counter))
    };
    let is_parallel = |each: &scf::For| {
        let end = each.upper_bound(ir);
        each.result_count(ir) == 0
            && [each.lower_bound(ir), each.step(ir)].map(|bound| bound.constant_i64(ir)) == [Some(0), Some(1)]
            && end.ty(ir).is_index()
            && (end.constant_i64(ir).is_some() || !end.is_defined_inside(ir, holder))
            && written.iter().all(|&buffer| keeps_apart(each.induction_variable(ir), buffer))
    };
    holder.find_all::<scf::For>(ir).into_iter().filter(is_parallel).collect()
}

/// Replaces an `scf.execute_region` by a launch.
fn launch(b: &mut Builder, mapper: &Mapper, holder: Op) {
    b.move_before(holder);
    let parallel = parallel_loops(b, holder);
    let ends: Vec<Mixed> = parallel.iter().map(|each| Mixed::from(each.upper_bound(b)).folded(b)).collect();
    let sizes: Vec<Mixed> = ends.into_iter().map(|end| loops::max(b, end, ZERO)).collect();
    if !sizes.contains(&ZERO) {
        mapper.launch_over(b, &sizes, |b, _, position| {
            for (each, counter) in parallel.into_iter().zip(position) {
                let counter = counter.to_value(b);
                each.induction_variable(b).replace_uses(b, counter);
                each.body(b).ops_without_terminator(b).into_iter().for_each(|op| op.move_to(b, Point::Before(*each)));
                each.erase(b);
            }
            let point = b.point;
            holder.region(b, 0).entry(b).ops_without_terminator(b).into_iter().for_each(|op| op.move_to(b, point));
        });
    }
    holder.erase(b);
}
