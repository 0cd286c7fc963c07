//! From nests of loops to launches.

use crate::affine::build_affine_map;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::gpu::{Launch, LaunchArguments, ParallelLoopDimMapping, Processor};
use terrace_dialects::{affine, scf};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, choices, pass};

pass! {
    /// Marks the outermost `scf.parallel` of each nest for blocks, those directly inside it for threads, and any others
    /// as sequential.
    pub static GPU_MAP_PARALLEL_LOOPS = "gpu-map-parallel-loops" on functions, options MapOptions {
        /// Which loop gets the axis x.
        mapping_policy: Policy = Policy::OutermostFirst,
    }, map_loops
}

pass! {
    /// Turns each nest of `scf.parallel` that has a `mapping` into a `gpu.launch`.
    ///
    /// An inner loop stays a loop in each thread if the launch cannot know its bounds, if it has results, or if ops with
    /// effects stand beside it.
    pub static CONVERT_PARALLEL_LOOPS_TO_GPU = "convert-parallel-loops-to-gpu" on any, convert_parallel_loops
}

pass! {
    /// Turns each outermost nest of `affine.for` into a `gpu.launch`. It takes the trips to be independent.
    pub static CONVERT_AFFINE_FOR_TO_GPU = "convert-affine-for-to-gpu" on functions, options AffineOptions {
        /// How many loops go to blocks.
        gpu_block_dims: u32 = 1,
        /// How many further loops go to threads.
        gpu_thread_dims: u32 = 1,
    }, convert_affine_loops
}

choices! {
    pub enum Policy { OutermostFirst = "outermost-first", InnermostFirst = "innermost-first" }
}

const MAPPING: &str = "mapping";

fn map_loops(pass: &mut PassContext, options: &MapOptions) -> Result<()> {
    let (ir, policy) = (&mut *pass.ir, options.mapping_policy);
    let (identity, mut levels) = (AffineMap::identity(1), HashMap::default());
    for op in ir.root().find_all::<scf::Parallel>(ir) {
        let around = op.parent(ir).and_then(|parent| levels.get(&parent)).map(|level| level + 1);
        let is_outermost = || !op.ancestors(ir).any(|outer| outer != *op && outer.is::<scf::Parallel>(ir));
        let level = around.or_else(|| is_outermost().then_some(0)).filter(|_| op.attr(ir, MAPPING).is_none());
        let (Some(level), count) = (level, op.step(ir).len() as i64) else { continue };
        let processors = (0..count).map(|dim| {
            let axis = if policy == Policy::InnermostFirst { count - 1 - dim } else { dim };
            Processor::from_value(level * 3 + axis).filter(|_| axis < 3).unwrap_or(Processor::Sequential)
        });
        let mapping = Attr::array(ir, processors.map(|it| *ParallelLoopDimMapping::new(ir, it, &identity, &identity)));
        op.set_attr(ir, MAPPING, mapping);
        levels.insert(*op, level);
    }
    Ok(())
}

/// The sizes of a launch and the ids in it are both listed in the order of [`Processor`].
fn launch_with(b: &mut Builder, sizes: [Option<Value>; 6]) -> (Launch, Vec<Value>) {
    let one = arith::constant_index(b, 1);
    let [gx, gy, gz, bx, by, bz] = sizes.map(|size| size.unwrap_or(one));
    let launch = Launch::empty(b, [gx, gy, gz], [bx, by, bz]);
    (launch, [LaunchArguments::BlockIds, LaunchArguments::ThreadIds].map(|ids| launch.arguments(b, ids)).concat())
}

fn trip_count(b: &mut Builder, [lower, upper, step]: [Value; 3]) -> Value {
    let span = arith::subi(b, upper, lower);
    let span = b.fold(span);
    let count = arith::ceildivsi(b, span, step);
    b.fold(count)
}

fn counter(b: &mut Builder, trip: Value, lower: Value, step: Value) -> Value {
    let distance = arith::muli(b, trip, step);
    arith::addi(b, distance, lower)
}

/// Moves the ops of a loop's body, but for its terminator, to where `b` builds.
fn inline_body(b: &mut Builder, body: Block, counters: &[Value]) {
    let (point, end) = (b.point, body.last_op(b));
    body.inline_at(b, point, counters);
    end.into_iter().for_each(|end| end.erase(b));
}

/// The mapping of a loop that can be spread over a launch.
fn mapping_of(ir: &Body, op: scf::Parallel) -> Result<Option<Vec<ParallelLoopDimMapping>>> {
    let Some(mapping) = op.attr(ir, MAPPING).filter(|_| op.result_count(ir) == 0) else { return Ok(None) };
    let is_unary = |map: &AffineMap| map.inputs() == 1 && map.results.len() == 1;
    let fits = |dims: &Vec<ParallelLoopDimMapping>| {
        dims.len() == op.step(ir).len() && dims.iter().all(|dim| is_unary(dim.map(ir)) && is_unary(dim.bound(ir)))
    };
    let mapping = mapping.get::<ArrayOf<ParallelLoopDimMapping>>(ir).filter(fits);
    let wanted = "needs a #gpu.loop_dim_map for each loop in its 'mapping', whose maps take and give one value";
    mapping.map(Some).ok_or_else(|| op.error(ir, wanted))
}

fn convert_parallel_loops(pass: &mut PassContext) -> Result<()> {
    for op in pass.ir.root().find_all::<scf::Parallel>(pass.ir) {
        if !op.is_erased(pass.ir) && op.enclosing::<Launch>(pass.ir).is_none() {
            launch_nest(op, &mut pass.rewriter(*op))?;
        }
    }
    Ok(())
}

/// The only inner loop of `op` that has effects, if no other op there has any.
fn inner_loop(ir: &Body, op: scf::Parallel) -> Option<scf::Parallel> {
    let mut active = op.body(ir).ops_without_terminator(ir).into_iter().filter(|inner| !inner.has_no_effects(ir));
    active.next().filter(|_| active.next().is_none())?.cast(ir)
}

/// A constant that `value` never exceeds.
fn ceiling(ir: &Body, value: Value) -> Option<i64> {
    let op = value.defining_op(ir)?;
    match op.cast::<affine::Min>(ir) {
        Some(least) => least.map(ir).results.iter().filter_map(AffineExpr::as_constant).min(),
        None if op.is::<arith::MinSI>(ir) => op.operands(ir).iter().filter_map(|it| it.constant_i64(ir)).min(),
        None => None,
    }
}

/// The sizes of the launch with those added that `op` needs; `None` if they are taken, or unknown before `outermost`.
fn claim(
    b: &mut Builder,
    outermost: Op,
    op: scf::Parallel,
    mapping: &[ParallelLoopDimMapping],
    mut sizes: [Option<Value>; 6],
) -> Option<[Option<Value>; 6]> {
    let outside = |b: &mut Builder, value: Value| match value.is_defined_inside(b, outermost) {
        true => value.constant_i64(b).map(|constant| arith::constant_index(b, constant)),
        false => Some(value),
    };
    for (dim, mapped) in mapping.iter().enumerate() {
        let Some(size) = sizes.get_mut(mapped.processor(b) as usize) else { continue };
        let [lower, upper, step] = [op.lower_bound(b), op.upper_bound(b), op.step(b)].map(|list| list[dim]);
        let upper = outside(b, upper).or_else(|| ceiling(b, upper).map(|most| arith::constant_index(b, most)))?;
        let range = [outside(b, lower)?, upper, outside(b, step)?];
        let count = trip_count(b, range);
        size.is_none().then(|| *size = Some(build_affine_map(b, mapped.bound(b.cx), &[count])[0]))?;
    }
    Some(sizes)
}

fn launch_nest(outermost: scf::Parallel, b: &mut Builder) -> Result<()> {
    let (mut sizes, mut nest, mut next) = ([None; 6], Vec::new(), Some(outermost));
    while let Some(op) = next
        && let Some(mapping) = mapping_of(b, op)?
        && let Some(claimed) = claim(b, *outermost, op, &mapping, sizes)
    {
        let is_inexact = |upper: &Value| upper.is_defined_inside(b, *outermost) && upper.constant(b).is_none();
        nest.push((op, mapping, op.upper_bound(b).iter().map(is_inexact).collect::<Vec<_>>()));
        (sizes, next) = (claimed, inner_loop(b, op));
    }
    if nest.is_empty() {
        return Ok(());
    }
    let (launch, ids) = launch_with(b, sizes);
    let end = launch.end(b);
    outermost.move_to(b, end);
    for (op, mapping, inexact) in nest {
        b.move_before(*op);
        let mut counters = Values::new();
        for (dim, mapped) in mapping.into_iter().enumerate() {
            let [lower, upper, step] = [op.lower_bound(b), op.upper_bound(b), op.step(b)].map(|list| list[dim]);
            let Some(&id) = ids.get(mapped.processor(b) as usize) else {
                let serial = scf::build_for(b, lower, upper, step, &[], |_, _, _| Values::new());
                counters.push(serial.induction_variable(b));
                b.point = Point::start(b, serial.body(b));
                continue;
            };
            let trip = build_affine_map(b, mapped.map(b.cx), &[id])[0];
            counters.push(counter(b, trip, lower, step));
            if inexact[dim] {
                let is_inside = arith::cmpi(b, counters[dim], upper, CmpIPredicate::Slt);
                let guard = scf::build_when(b, is_inside, |_| {});
                b.point = Point::start(b, guard.then_block(b));
            }
        }
        let body = op.body(b);
        inline_body(b, body, &counters);
        op.erase(b);
    }
    Ok(())
}

fn convert_affine_loops(pass: &mut PassContext, options: &AffineOptions) -> Result<()> {
    let (blocks, threads) = (options.gpu_block_dims as usize, options.gpu_thread_dims as usize);
    ensure!(blocks <= 3 && threads <= 3, "a launch has at most 3 axes of blocks and 3 of threads");
    let processors: Vec<usize> = (0..blocks).chain(3..3 + threads).collect();
    let outermost = pass.ir.root().region(pass.ir, 0).ops(pass.ir).filter_map(|op| op.cast::<affine::For>(pass.ir));
    for op in outermost.filter(|_| !processors.is_empty()).collect::<Vec<_>>() {
        let nest = perfect_nest(pass.ir, op, processors.len())?;
        let (b, mut sizes, mut starts) = (&mut pass.rewriter(*op), [None; 6], Vec::new());
        for (&level, &processor) in nest.iter().zip(&processors) {
            let (lower, upper, step) = (level.lower_bound(b), level.upper_bound(b), level.step(b));
            let lower = bound(b, &lower, arith::maxsi);
            let range = [lower, bound(b, &upper, arith::minsi), arith::constant_index(b, step)];
            sizes[processor] = Some(trip_count(b, range));
            starts.push((processor, lower, range[2]));
        }
        let (launch, ids) = launch_with(b, sizes);
        b.point = launch.end(b);
        for (level, (processor, lower, step)) in nest.iter().zip(starts) {
            let value = counter(b, ids[processor], lower, step);
            level.induction_variable(b).replace_uses(b, value);
        }
        let (point, body) = (b.point, nest[nest.len() - 1].body(b));
        body.ops_without_terminator(b).into_iter().for_each(|inner| inner.move_to(b, point));
        op.erase(b);
    }
    Ok(())
}

fn bound(b: &mut Builder, bound: &affine::Applied, tighter: fn(&mut Builder, Value, Value) -> Value) -> Value {
    let values = build_affine_map(b, &bound.map, &bound.operands);
    values[1..].iter().fold(values[0], |so_far, &next| tighter(b, so_far, next))
}

fn perfect_nest(ir: &Body, outermost: affine::For, depth: usize) -> Result<Vec<affine::For>> {
    let inner = |op: &affine::For| match op.body(ir).ops_without_terminator(ir)[..] {
        [only] => only.cast(ir),
        _ => None,
    };
    let nest: Vec<affine::For> = std::iter::successors(Some(outermost), inner).take(depth).collect();
    if nest.len() < depth {
        let error = nest[nest.len() - 1].error(ir, format!("must hold just one loop, for a nest {depth} deep"));
        return Err(error.help("lower 'gpu-block-dims' or 'gpu-thread-dims'"));
    }
    let is_fixed = |operand: &Value| !operand.is_defined_inside(ir, *outermost);
    match nest.iter().find(|op| op.result_count(ir) > 0 || !op.operands(ir).iter().all(is_fixed)) {
        Some(op) => Err(op.error(ir, "can be an axis of a launch only if it carries no values, and has fixed bounds")),
        None => Ok(nest),
    }
}
