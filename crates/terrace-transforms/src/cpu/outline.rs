//! Making a function of each kernel, so that threads can share it and LLVM sees its like only once.

use super::loops;
use terrace_dialects::func::{self, Func};
use terrace_dialects::mixed::{self, Mixed};
use terrace_dialects::scf;
use terrace_ir::Visibility;
use terrace_ir::builtin::Module;
use terrace_ir::dialect::{Effect, EffectKind};
use terrace_ir::prelude::*;
use terrace_ir::text::{PrintOptions, print};
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Moves the body of each `scf.forall` on buffers into a function over a range of its trips. Identical ones share a
    /// function.
    ///
    /// A call that covers several trips is marked `terrace.parallel`: it may be cut into calls for parts of the range, which
    /// its first two operands give, and those made at once.
    pub static OUTLINE_KERNELS = "terrace-outline-kernels" on module, options {
        /// Note on each call the places of the source ops that it comes from, for `terrace-time-kernels`.
        places: bool,
    }, run
}

/// Marks a call whose range may be shared among threads.
pub const PARALLEL_CALL: &str = "terrace.parallel";

/// Marks a function that keeps and frees none of the buffers that it is given.
pub(super) const KERNEL: &str = "terrace.kernel";

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let (cx, symbols) = (pass.cx, &pass.symbols);
    let mut fresh_names =
        (0..).map(|number| Name::new(cx, &format!("kernel_{number}"))).filter(|&name| symbols.get(name).is_none());
    let (mut names_by_text, mut kernels) = (HashMap::default(), Vec::new());
    let functions: Vec<Op> = Module::block(pass.ir).ops(pass.ir).filter(|op| op.is::<Func>(pass.ir)).collect();
    for ir in pass.ir.nested_bodies_mut(&functions) {
        for forall in ir.root().find_all::<scf::Forall>(ir) {
            let Some(counts) = trip_counts(ir, forall) else { continue };
            let (mut kernel, captured) = kernel(cx, ir, forall, &counts);
            let name = *names_by_text
                .entry(print(&kernel, &PrintOptions { local_scope: true, ..PrintOptions::default() }))
                .or_insert_with(|| {
                    let name = fresh_names.next().expect("there is no last name");
                    Func::wrap(kernel.root()).set_sym_name(&mut kernel, name);
                    kernels.push(kernel);
                    name
                });
            let b = &mut Builder::before(cx, ir, *forall);
            let counts: Vec<Mixed> = counts.into_iter().map(|count| loops::max(b, count, loops::ZERO)).collect();
            let trips = loops::product(b, &counts);
            let range = [loops::ZERO, trips].map(|bound| bound.to_value(b));
            let call = func::Call::build(b, &[], &[&range[..], &captured].concat(), name);
            call.set_attr(b, PARALLEL_CALL, (trips != loops::ONE).then_some(Attr::UNIT));
            if options.places {
                let (places, work) = (places(b, *forall), forall.attr(b, loops::WORK));
                call.set_attr(b, super::timing::PLACES, places);
                call.set_attr(b, loops::WORK, work);
            }
            forall.erase(b);
        }
    }
    let end = Point::End(Module::block(pass.ir));
    let mut b = Builder::new(cx, pass.ir, end, Loc::UNKNOWN);
    kernels.into_iter().for_each(|kernel| _ = b.insert_body(kernel));
    Ok(())
}

fn places(ir: &Body, kernel: Op) -> Attr {
    let mut seen = HashSet::default();
    let locs =
        kernel.walk(ir).filter(|op| !op.has(ir, Traits::Constant)).map(|op| op.loc(ir)).filter(|&loc| seen.insert(loc));
    let mut places: Vec<String> = locs.filter_map(|loc| loc.file_position(ir)).collect();
    places.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    places.dedup();
    Attr::array(ir, places.iter().map(|place| Attr::string(ir, place)))
}

/// The counts of a forall that can be outlined. One with effects that are unknown, such as printing, keeps its order.
fn trip_counts(ir: &Body, forall: scf::Forall) -> Option<Vec<Mixed>> {
    if forall.is_erased(ir) || forall.result_count(ir) > 0 || !forall.is_normalized(ir) {
        return None;
    }
    let takes_over = |op: Op| {
        let frees_outer = |effect: &Effect| {
            effect.kind == EffectKind::Free && effect.on.is_none_or(|on| !on.is_defined_inside(ir, *forall))
        };
        op.effects(ir).is_none_or(|effects| effects.iter().any(frees_outer))
    };
    let can_keep_buffers = forall.captured_values(ir).iter().any(|value| value.ty(ir).element(ir).is_memref(ir));
    let counts = forall.static_upper_bound(ir);
    let is_countable = counts
        .iter()
        .try_fold(
            1i64,
            |trips, &count| if count == DYNAMIC { Some(trips) } else { trips.checked_mul(count).filter(|_| count > 0) },
        )
        .is_some();
    (is_countable && !can_keep_buffers && !forall.body(ir).ops_without_terminator(ir).into_iter().any(takes_over))
        .then(|| mixed::join(counts, &forall.dynamic_upper_bound(ir)))
}

/// The function, and the values that it takes after its range.
fn kernel(cx: &Context, ir: &Body, forall: scf::Forall, counts: &[Mixed]) -> (Body, Vec<Value>) {
    let (mut needed, (numbers, bounds)) = (forall.captured_values(ir), mixed::split(counts));
    needed.extend(bounds.iter().filter(|bound| !needed.contains(bound)).collect::<Vec<_>>());
    let (constants, captured): (Vec<Value>, Vec<Value>) =
        needed.into_iter().partition(|value| value.constant(ir).is_some());
    let inputs = [&[Type::INDEX; 2][..], &ir.types_of(&captured)].concat();
    let mut kernel = Func::define(cx, forall.loc(ir), "kernel", &inputs, |b, arguments| {
        let mut mapping = Mapping::new(&captured, &arguments[2..]);
        let copy = |b: &mut Builder, mapping: &mut Mapping, op: Op| {
            let point = b.point;
            b.copy_op(Some(ir), op, point, mapping);
        };
        constants.iter().filter_map(|constant| constant.defining_op(ir)).for_each(|op| copy(b, &mut mapping, op));
        let counts = mixed::join(&numbers, &mapping.apply_all(&bounds));
        loops::each(b, [arguments[0], arguments[1]].map(Mixed::from), 1, |b, trip| {
            let position: Values =
                loops::unflatten(b, trip, &counts).into_iter().map(|counter| counter.to_value(b)).collect();
            mapping.insert_all(&forall.induction_variables(ir), &position);
            forall.body(ir).ops_without_terminator(ir).into_iter().for_each(|op| copy(b, &mut mapping, op));
        });
        Values::new()
    });
    let function = Func::wrap(kernel.root());
    function.set_visibility(&mut kernel, Visibility::Private);
    function.set_no_inline(&mut kernel, true);
    function.set_attr(&mut kernel, KERNEL, Attr::UNIT);
    let is_static = |ty: &Type| {
        ty.has_static_shape(cx)
            && ty.strided(cx).is_some_and(|layout| layout.offset != DYNAMIC && !layout.strides.contains(&DYNAMIC))
    };
    if inputs.iter().filter(|ty| ty.is_memref(cx)).all(is_static) {
        function.set_attr(&mut kernel, "llvm.bareptr", Attr::UNIT);
    }
    (kernel, captured)
}
