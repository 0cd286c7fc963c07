//! Carrying static sizes, and the constants that they are computed from, forward through a program.

use super::arguments::{WRAPPER, entry};
use super::dynamism::{shape_operands, slice_sizes, static_convolution, static_gather};
use crate::chlo;
use crate::dialect::{self as hlo, CustomCall, without_bounds};
use crate::simplify::{evaluate, known_ints};
use terrace_dialects::func::{self, Func};
use terrace_dialects::tensor;
use terrace_ir::Visibility;
use terrace_ir::builtin::Module;
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Makes static every size that follows from the entry's arguments, and checks each `@shape_assertion` that it can.
    ///
    /// A function is copied for each set of shapes that it is called with. What a loop carries must keep its shape.
    pub static REFINE_SHAPES = "stablehlo-refine-shapes" on module, run
}

/// A constant with more elements than this is no shape.
const LARGEST_SHAPE: usize = 64;

/// How deep calls may nest, which also ends a recursion whose shapes keep changing.
const DEEPEST_CALL: usize = 256;

/// What is known of a value that is passed or returned: its type, and itself if it could be a size.
type Fact = (Type, Option<Attr>);

struct Refiner<'a> {
    cx: &'a Context,
    /// The functions as they were.
    originals: HashMap<Name, Body>,
    /// The copy of a function for these arguments, and its results.
    copies: HashMap<(Name, Vec<Fact>), (Name, Vec<Fact>)>,
    /// Each copy, after the name of its original.
    finished: Vec<(Name, Body)>,
    taken: HashSet<Name>,
    depth: usize,
}

fn run(pass: &mut PassContext) -> Result<()> {
    let (cx, ir) = (pass.cx, &mut *pass.ir);
    let (entry, symbols) = (
        entry(ir)?,
        Module::block(ir).ops(ir).filter_map(|op| Some((op.symbol_name(ir)?, op))).collect::<HashMap<_, _>>(),
    );
    let defined = symbols.iter().filter(|(_, op)| op.is::<Func>(ir) && !op.is_declaration(ir));
    let originals = defined.filter_map(|(&name, op)| Some((name, op.nested(ir)?.clone()))).collect();
    let taken = symbols.keys().copied().collect();
    let mut refiner = Refiner { cx, originals, copies: HashMap::default(), finished: Vec::new(), taken, depth: 0 };
    refiner.function(entry.nested_mut(ir).expect("a function has a body of its own"))?;
    let mut replaced = Vec::new();
    for (original, copy) in refiner.finished {
        replaced.push(symbols[&original]);
        Builder::before(cx, ir, symbols[&original]).insert_body(copy);
    }
    // An original goes once nothing refers to it, which the going of another may bring about.
    loop {
        let ops = ir.bodies().into_iter().flat_map(|body| body.root().walk(body).flat_map(|op| op.symbol_refs(body)));
        let used: HashSet<Name> = ops.filter_map(|reference| reference.get::<FlatSymbolRef>(cx)).collect();
        let is_spare = |op: Op| {
            op.visibility(ir) != Visibility::Public && op.symbol_name(ir).is_some_and(|name| !used.contains(&name))
        };
        let spare: Vec<Op> = replaced.iter().copied().filter(|&op| !op.is_erased(ir) && is_spare(op)).collect();
        if spare.is_empty() {
            return Ok(());
        }
        for op in spare {
            if !op.is_erased(ir) {
                op.erase(ir);
            }
        }
    }
}

fn fact(ir: &Body, value: Value) -> Fact {
    let ty = value.ty(ir);
    (ty, value.constant(ir).filter(|_| could_be_shape(ir, ty)))
}

fn could_be_shape(cx: &Context, ty: Type) -> bool {
    ty.is_tensor(cx)
        && ty.element(cx).is_int(cx)
        && ty.element_count(cx).is_some_and(|count| count <= LARGEST_SHAPE as i64)
}

/// Whether the op takes tensors that know more of their sizes than its other types do.
fn is_lenient(ir: &Body, op: Op) -> bool {
    op.is::<func::Return>(ir)
        || op.is::<func::Call>(ir)
        || [&hlo::DIALECT, &chlo::DIALECT].contains(&op.def(ir).dialect)
}

/// Gives `value` the sizes in `shape` that it lacked.
fn learn(b: &mut Builder, value: Value, shape: &[i64]) -> Result<()> {
    let old = value.ty(b);
    if !old.is_tensor(b) || !old.is_ranked(b) {
        return Ok(());
    }
    let fits =
        terrace_ir::compatible_shapes(old.shape(b), shape) && shape.iter().all(|&size| size >= 0 || size == DYNAMIC);
    ensure!(fits, "has a {} where the shape is found to be {shape:?}", old.show(b));
    let sizes: Vec<i64> =
        old.shape(b).iter().zip(shape).map(|(&old, &new)| if old == DYNAMIC { new } else { old }).collect();
    if sizes == old.shape(b) {
        return Ok(());
    }
    let new = without_bounds(b, old).with_shape(b, &sizes);
    value.set_type(b, new);
    let strict: Vec<Use> = value.uses(b).filter(|at| !is_lenient(b, at.user(b))).collect();
    if !strict.is_empty() {
        let point = Point::after_def(b, value);
        let forgetful = tensor::cast(&mut b.at(point), old, value);
        strict.into_iter().for_each(|at| at.set(b, forgetful));
    }
    Ok(())
}

fn learn_all(b: &mut Builder, values: &[Value], types: &[Type]) -> Result<()> {
    let ranked = values.iter().zip(types).filter_map(|(&value, ty)| Some((value, ty.ranked_shape(b.cx)?)));
    ranked.collect::<Vec<_>>().into_iter().try_for_each(|(value, shape)| learn(b, value, shape))
}

fn learn_facts(b: &mut Builder, values: &[Value], facts: &[Fact]) -> Result<()> {
    learn_all(b, values, &facts.iter().map(|fact| fact.0).collect::<Types>())?;
    for (&value, constant) in values.iter().zip(facts).filter_map(|(value, fact)| Some((value, fact.1?))) {
        let constant = hlo::constant(b, constant);
        value.replace_uses(b, constant);
    }
    Ok(())
}

impl Refiner<'_> {
    /// Refines a function whose arguments have their types, and returns its results.
    fn function(&mut self, ir: &mut Body) -> Result<Vec<Fact>> {
        let function = Func::wrap(ir.root());
        let Some(block) = function.body(ir).single_block(ir) else {
            return Err(function.error(ir, "needs a body of one block"));
        };
        self.block(ir, block)?;
        let results: Vec<Fact> =
            block.last_op(ir).map_or(&[][..], |end| end.operands(ir)).iter().map(|&value| fact(ir, value)).collect();
        let types: Types = results.iter().map(|fact| fact.0).collect();
        function.set_function_type(ir, Type::function(self.cx, &block.argument_types(ir), &types));
        for op in function.post_order(ir).into_iter().rev() {
            if op != *function && !op.is_erased(ir) && op.is_dead(ir) {
                op.erase(ir);
            }
        }
        Ok(results)
    }

    fn block(&mut self, ir: &mut Body, block: Block) -> Result<()> {
        for op in block.ops(ir).collect::<Vec<_>>() {
            let (loc, name) = (op.loc(ir), op.def(ir).name);
            let refined = terrace_ir::with_stack(|| self.op(&mut Builder::before(self.cx, ir, op), op));
            refined.map_err(|error| {
                if error.loc() == Loc::UNKNOWN { error.about(&format!("'{name}'")).at(loc) } else { error }
            })?;
        }
        Ok(())
    }

    fn op(&mut self, b: &mut Builder, mut op: Op) -> Result<()> {
        if op.is::<func::Call>(b) || op.is::<hlo::Composite>(b) {
            return self.call(b, op);
        }
        if let Some(call) = op.cast::<CustomCall>(b) {
            return custom_call(b, call);
        }
        if let Some(gather) = op.cast(b) {
            op = static_gather(gather, b).unwrap_or(op);
        } else if let Some(convolution) = op.cast(b) {
            op = static_convolution(convolution, b).unwrap_or(op);
        }
        b.move_before(op);
        let (is_loop, mut given) = (op.is::<hlo::While>(b), Vec::new());
        for block in op.regions(b).iter().flat_map(|region| region.blocks(b)).collect::<Vec<_>>() {
            if is_loop {
                let (arguments, types) = (block.arguments(b), op.operand_types(b));
                learn_all(b, &arguments, &types)?;
            }
            self.block(b, block)?;
            given.extend(block.last_op(b).map(|end| end.operand_types(b)));
        }
        let results = op.results(b);
        if is_loop {
            let types = op.operand_types(b);
            learn_all(b, &results, &types)?;
        } else if op.is::<hlo::If>(b) || op.is::<hlo::Case>(b) {
            let agreed = |(index, result): (usize, &Value)| {
                if given.iter().all(|types| types[index] == given[0][index]) { given[0][index] } else { result.ty(b) }
            };
            let types: Types = results.iter().enumerate().map(agreed).collect();
            learn_all(b, &results, &types)?;
        } else if let Some(tuple) = op.cast::<hlo::Tuple>(b) {
            let ty = Type::tuple(b, &op.operand_types(b));
            tuple.result(b).set_type(b, ty);
        } else if let Some(shape) = result_shape(b, op)? {
            learn(b, results[results.len() - 1], &shape)?;
        } else if is_lenient(b, op) && op.def(b).infer.is_some() {
            let types = op.infer_result_types(b)?;
            learn_all(b, &results, &types)?;
        }
        let is_size = matches!(results[..], [only] if could_be_shape(b, only.ty(b))) && !op.is::<hlo::Constant>(b);
        if let Some(value) = is_size.then(|| evaluate(b, op, LARGEST_SHAPE)).flatten() {
            let constant = hlo::constant(b, value);
            op.replace(b, &[constant]);
        }
        Ok(())
    }

    fn call(&mut self, b: &mut Builder, op: Op) -> Result<()> {
        let (cx, field) = (self.cx, if op.is::<func::Call>(b) { "callee" } else { "decomposition" });
        let callee = op.attr(b, field).and_then(|name| name.get::<FlatSymbolRef>(cx)).expect("a call has a callee");
        let Some(original) = self.originals.get(&callee) else {
            bail!("calls @{}, which has no body to refine", callee.text(cx))
        };
        let (inputs, results) = Func::wrap(original.root()).signature(original);
        if inputs.iter().chain(&results).all(|ty| !ty.is_tensor(cx) || ty.has_static_shape(cx))
            && !results.iter().any(|&ty| could_be_shape(cx, ty))
        {
            return Ok(());
        }
        let key = (callee, op.operands(b).iter().map(|&operand| fact(b, operand)).collect::<Vec<_>>());
        if !self.copies.contains_key(&key) {
            ensure!(self.depth < DEEPEST_CALL, "nests calls more than {DEEPEST_CALL} deep, as a recursion does");
            let mut copy = original.clone();
            let mut names = (0..).map(|number| Name::new(cx, &format!("{}_{number}", callee.text(cx))));
            let (name, function) =
                (names.find(|&name| self.taken.insert(name)).expect("names do not run out"), Func::wrap(copy.root()));
            function.set_sym_name(&mut copy, name);
            function.set_visibility(&mut copy, Visibility::Private);
            let (entry, loc) = (function.body(&copy).entry(&copy), function.loc(&copy));
            let (arguments, start) = (entry.arguments(&copy), Point::start(&copy, entry));
            learn_facts(&mut Builder::new(cx, &mut copy, start, loc), &arguments, &key.1)?;
            self.depth += 1;
            let results = self.function(&mut copy)?;
            self.depth -= 1;
            self.finished.push((callee, copy));
            self.copies.insert(key.clone(), (name, results));
        }
        let ((name, facts), results) = (&self.copies[&key], op.results(b));
        op.set_attr(b, field, Attr::symbol_ref(cx, *name));
        learn_facts(b, &results, facts)
    }
}

fn custom_call(b: &mut Builder, op: CustomCall) -> Result<()> {
    let (cx, operands) = (b.cx, op.inputs(b));
    let shapes = shape_operands(b, op).unwrap_or_default().into_iter().map(|index| known_ints(b, operands[index]));
    for (result, shape) in
        op.results(b).into_iter().zip(shapes).filter_map(|(result, shape)| Some((result, shape?))).collect::<Vec<_>>()
    {
        learn(b, result, &shape)?;
    }
    match op.call_target_name(b).text(cx) {
        WRAPPER if operands.first().is_some_and(|first| op.result_types(b)[..] == [first.ty(b)]) => {
            op.replace(b, &operands[..1])
        }
        "shape_assertion" if op.result_count(b) == 0 => {
            let numbers = operands.iter().map(|&operand| known_ints(b, operand)?.first().copied());
            let numbers: Vec<i64> = numbers.collect::<Option<_>>().unwrap_or_default();
            let Some((&holds, values)) = numbers.split_first() else { return Ok(()) };
            let message = op.attr(b, "error_message").and_then(|message| message.as_str(cx)).unwrap_or_default();
            let fill = |text: String, (number, value): (usize, &i64)| {
                text.replace(&format!("{{{number}}}"), &value.to_string())
            };
            ensure!(holds != 0, "fails: {}", values.iter().enumerate().fold(message.into(), fill));
            op.erase(b);
        }
        _ => {}
    }
    Ok(())
}

/// The shape of the last result of an op that infers no type, or none as exact.
fn result_shape(ir: &Body, op: Op) -> Result<Option<Vec<i64>>> {
    if op.def(ir).dialect != &hlo::DIALECT || op.operands(ir).is_empty() {
        return Ok(None);
    }
    let (operands, first) = (op.operands(ir), op.operand(ir, 0).ty(ir).ranked_shape(ir).unwrap_or_default());
    let amounts = || operands.last_chunk::<3>()?.iter().map(|&list| known_ints(ir, list)).collect::<Option<Vec<_>>>();
    Ok(match op.def(ir).mnemonic() {
        "dynamic_iota" | "dynamic_broadcast_in_dim" | "dynamic_reshape" | "rng" => {
            known_ints(ir, operands[operands.len() - 1])
        }
        "real_dynamic_slice" => match amounts() {
            Some(lists) => hlo::sliced_shape(&vec![DYNAMIC; first.len()], [0, 1, 2].map(|list| &lists[list][..])).ok(),
            None => slice_sizes(ir, hlo::RealDynamicSlice::wrap(op)),
        },
        "dynamic_pad" => {
            amounts().map(|lists| hlo::padded_shape(first, [0, 1, 2].map(|list| &lists[list][..]))).transpose()?
        }
        "set_dimension_size" => known_ints(ir, operands[1]).map(|size| {
            let along = hlo::SetDimensionSize::wrap(op).dimension(ir) as usize;
            [&first[..along], &size, &first[along + 1..]].concat()
        }),
        "dot_general" => Some(hlo::dot_shape(hlo::DotGeneral::wrap(op), ir)?),
        "dot" => Some([&first[..first.len() - 1], &operands[1].ty(ir).shape(ir)[1..]].concat()),
        "convolution" => Some(hlo::convolution_shape(hlo::Convolution::wrap(op), ir)?),
        "bitcast_convert" => {
            let declared = op.result(ir, 0).ty(ir).shape(ir);
            Some(declared.iter().enumerate().map(|(dim, &size)| first.get(dim).copied().unwrap_or(size)).collect())
        }
        _ if op.has(ir, Traits::SameShape) => {
            let size =
                |dim: usize| operands.iter().map(|operand| operand.ty(ir).shape(ir)[dim]).max().unwrap_or(DYNAMIC);
            Some((0..first.len()).map(size).collect())
        }
        _ => None,
    })
}
