//! Carrying what is known of shapes forward.

use crate::dialect::constants::build_shape;
use crate::dialect::infer::{either, result_shape};
use crate::dialect::*;
use terrace_dialects::{func, tensor};
use terrace_ir::compatible_shapes;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Gives the results of TOSA ops the ranks and sizes that follow from their operands.
    ///
    /// Other dialects' ops go on seeing the old types, through a `tensor.cast`. Where a function has
    /// `terrace.argument_shapes`, its TOSA ops start from those.
    pub static INFER_SHAPES = "tosa-infer-shapes" on functions, run
}

/// A loop's body is gone over until its types settle, which multiplies with each loop around it. Deeper ones keep theirs.
const DEEPEST_LOOP: usize = 4;

#[derive(Default)]
struct Refiner {
    /// The type that each value had, in the order in which they were met.
    declared: HashMap<Value, Type>,
    order: Vec<Value>,
}

fn run(pass: &mut PassContext) -> Result<()> {
    let (root, mut refiner) = (pass.ir.root(), Refiner::default());
    let b = &mut *pass.rewriter(root);
    use_argument_shapes(b, root);
    refiner.inside(b, root, 0);
    for value in refiner.order {
        let (declared, is_foreign) = (refiner.declared[&value], |ir: &Body, user: Op| user.def(ir).dialect != &DIALECT);
        if value.ty(b) != declared && value.users(b).any(|user| is_foreign(b, user)) {
            (b.point, b.loc) = (Point::after_def(b, value), value.loc(b));
            let cast = tensor::cast(b, declared, value);
            value.replace_uses_if(b, cast, |ir, used| {
                is_foreign(ir, used.user(ir)) && Some(used.user(ir)) != cast.defining_op(ir)
            });
        }
    }
    Ok(())
}

fn use_argument_shapes(b: &mut Builder, function: Op) -> Option<()> {
    let shapes = function.attr(b, func::ARGUMENT_SHAPES)?.get::<ArrayOf<I64Array>>(b.cx)?;
    let is_ours = |ir: &Body, user: Op| user.def(ir).dialect == &DIALECT;
    for (argument, shape) in function.region(b, 0).arguments(b).into_iter().zip(shapes) {
        let ty = argument.ty(b);
        let fits = ty.is_tensor(b) && compatible_shapes(ty.shape(b), shape) && shape.iter().all(|&size| size > 0);
        if fits && ty.shape(b) != shape && argument.users(b).any(|user| is_ours(b, user)) {
            b.point = Point::after_def(b, argument);
            let known = tensor::cast(b, ty.with_shape(b.cx, shape), argument);
            argument.replace_uses_if(b, known, |ir, used| is_ours(ir, used.user(ir)));
        }
    }
    Some(())
}

/// What holds for a value that may have either shape.
fn common(x: Option<&[i64]>, y: Option<&[i64]>) -> Option<Vec<i64>> {
    let (x, y) = x.zip(y).filter(|(x, y)| x.len() == y.len())?;
    Some(x.iter().zip(y).map(|(&x, &y)| if x == y { x } else { DYNAMIC }).collect())
}

fn shapes(ir: &Body, values: &[Value]) -> Vec<Option<Vec<i64>>> {
    values.iter().map(|value| value.ty(ir).ranked_shape(ir).map(<[i64]>::to_vec)).collect()
}

fn all_common(x: &[Option<Vec<i64>>], y: &[Option<Vec<i64>>]) -> Vec<Option<Vec<i64>>> {
    x.iter().zip(y).map(|(x, y)| common(x.as_deref(), y.as_deref())).collect()
}

impl Refiner {
    fn inside(&mut self, b: &mut Builder, parent: Op, loops: usize) {
        for op in parent.regions(b).iter().flat_map(|region| region.ops(b)).collect::<Vec<_>>() {
            terrace_ir::with_stack(|| self.op(b, op, loops));
        }
    }

    fn op(&mut self, b: &mut Builder, op: Op, loops: usize) {
        if op.def(b).dialect != &DIALECT {
            return self.inside(b, op, loops);
        }
        for (index, operand) in op.operands(b).to_vec().into_iter().enumerate() {
            let sources = std::iter::successors(Some(operand), |&value| tensor::before_forgetful_cast(b, value));
            if let Some(source) =
                sources.last().filter(|&source| source != operand && !source.ty(b).shape(b).contains(&0))
            {
                op.set_operand(b, index, source);
            }
        }
        let found = if op.is::<If>(b) {
            self.enter(b, op, &shapes(b, &op.operands(b)[1..]), loops);
            all_common(&shapes(b, yielded(b, op.region(b, 0))), &shapes(b, yielded(b, op.region(b, 1))))
        } else if op.is::<While>(b) {
            let mut carried =
                if loops < DEEPEST_LOOP { shapes(b, op.operands(b)) } else { vec![None; op.result_count(b)] };
            loop {
                self.enter(b, op, &carried, loops + 1);
                let next = all_common(&carried, &shapes(b, yielded(b, op.region(b, 1))));
                if std::mem::replace(&mut carried, next) == carried {
                    break carried;
                }
            }
        } else if op.result_types(b).iter().any(|ty| ty.is::<Shape>(b)) {
            // Inside a loop, what is known so far may not last.
            if let Some(numbers) = shape_result(b, op).filter(|_| loops == 0 && !op.is::<ConstShape>(b)) {
                b.move_before(op);
                let constant = build_shape(b, &numbers);
                op.replace(b, &[constant]);
            }
            return;
        } else {
            // An earlier turn of a loop may have left guesses on the results.
            self.refine(b, &op.results(b), &vec![None; op.result_count(b)]);
            let holds = verify::still_holds(b, op);
            (0..op.result_count(b)).map(|result| holds.then(|| result_shape(b, op, result))?).collect()
        };
        self.refine(b, &op.results(b), &found);
    }

    fn enter(&mut self, b: &mut Builder, op: Op, arguments: &[Option<Vec<i64>>], loops: usize) {
        for graph in op.regions(b).to_vec() {
            self.refine(b, &graph.arguments(b), arguments);
        }
        self.inside(b, op, loops);
    }

    /// Adds what was found to what each value was declared with, where the two agree.
    fn refine(&mut self, b: &mut Builder, values: &[Value], found: &[Option<Vec<i64>>]) {
        for (&value, found) in values.iter().zip(found) {
            let declared = *self.declared.entry(value).or_insert_with(|| {
                self.order.push(value);
                value.ty(b)
            });
            let found = found.as_deref().filter(|shape| shape.iter().all(|&size| size > 0 || size == DYNAMIC));
            let ty = match (found, declared.ranked_shape(b)) {
                (Some(found), None) if declared.is_tensor(b) => Type::tensor(b.cx, found, declared.element(b)),
                (Some(found), Some(known)) if compatible_shapes(found, known) => {
                    declared.with_shape(b.cx, &known.iter().zip(found).map(|(&x, &y)| either(x, y)).collect::<Vec<_>>())
                }
                _ => declared,
            };
            value.set_type(b, ty);
        }
    }
}
