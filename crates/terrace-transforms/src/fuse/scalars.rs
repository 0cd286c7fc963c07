//! Tensors of one element, as scalars.

use super::erase_dead;
use terrace_dialects::linalg::{self, Structured};
use terrace_dialects::{arith, mixed, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Computes on the element of each tensor that has only one, so that counters, indices and keys need no memory, and
    /// constants among them fold.
    pub static SCALARIZE = "terrace-scalarize" on functions, run
}

fn is_single(ir: &Body, value: Value) -> bool {
    value.ty(ir).is_tensor(ir) && value.ty(ir).element_count(ir) == Some(1)
}

fn run(pass: &mut PassContext) -> Result<()> {
    let mut known = Elements::default();
    for op in pass.ir.root().post_order(pass.ir) {
        let b = &mut *pass.rewriter(op);
        if op.is_erased(b) || !op.operands(b).iter().any(|&operand| is_single(b, operand)) {
            continue;
        }
        let operands = Values::from(op.operands(b));
        if op.is::<tensor::Extract>(b) {
            if let Some(element) = known.made(b, operands[0]) {
                op.replace(b, &[element]);
            }
        } else if let Some(insert) = op.cast::<tensor::InsertSlice>(b).filter(|_| !is_single(b, operands[1])) {
            let (element, place) = (known.of(b, operands[0]), insert.slice(b).offsets);
            let place = mixed::to_values(b, &place);
            let inserted = tensor::insert(b, element, operands[1], &place);
            op.replace(b, &[inserted]);
        } else if let Some(structured) = Structured::of(b, op).filter(|_| op.is::<linalg::Generic>(b)) {
            known.rewrite(b, &structured);
        }
    }
    for op in pass.ir.root().post_order(pass.ir) {
        if !op.is_erased(pass.ir) && op.result_count(pass.ir) == 1 && is_single(pass.ir, op.result(pass.ir, 0)) {
            let result = op.result(pass.ir, 0);
            erase_dead(pass.ir, result);
        }
    }
    Ok(())
}

/// The element of each such tensor, read where the tensor is made.
#[derive(Default)]
struct Elements(HashMap<Value, Value>);

impl Elements {
    fn of(&mut self, b: &mut Builder, tensor: Value) -> Value {
        self.made(b, tensor).unwrap_or_else(|| {
            let point = Point::after_def(b, tensor);
            let b = &mut b.at(point);
            let origin = vec![arith::constant_index(b, 0); tensor.ty(b).rank(b)];
            self.extract(b, tensor, tensor, &origin)
        })
    }

    fn extract(&mut self, b: &mut Builder, tensor: Value, source: Value, place: &[Value]) -> Value {
        let element = tensor::extract(b, source, place);
        *self.0.entry(tensor).or_insert(b.fold(element))
    }

    /// The element, if it can be had without the tensor.
    fn made(&mut self, b: &mut Builder, tensor: Value) -> Option<Value> {
        if let Some(&element) = self.0.get(&tensor) {
            return Some(element);
        }
        let op = tensor.defining_op(b)?;
        if op.is::<tensor::FromElements>(b)
            || op.is::<linalg::Fill>(b) && op.operand(b, 0).ty(b) == tensor.ty(b).element(b)
        {
            return Some(op.operand(b, 0));
        }
        let is_view =
            op.is::<tensor::CollapseShape>(b) || op.is::<tensor::ExpandShape>(b) || op.is::<tensor::ExtractSlice>(b);
        let source = *op.operands(b).first().filter(|_| is_view)?;
        if is_single(b, source) {
            return Some(terrace_ir::with_stack(|| self.of(b, source)));
        }
        let place = op.cast::<tensor::ExtractSlice>(b)?.slice(b).offsets;
        let b = &mut b.at(Point::Before(op));
        let place = mixed::to_values(b, &place);
        Some(self.extract(b, tensor, source, &place))
    }

    /// An op that runs once becomes its body. Any other takes the elements of such inputs from outside.
    fn rewrite(&mut self, b: &mut Builder, op: &Structured) {
        let (arguments, operands) = (op.body.arguments(b), Values::from(op.op.operands(b)));
        let runs_once =
            op.loop_sizes(b).iter().all(|&size| size == 1) && op.outputs.iter().all(|&output| is_single(b, output));
        let is_plain = runs_once && op.inputs.iter().all(|&input| is_single(b, input) || !input.ty(b).is_shaped(b));
        for (&argument, &operand) in
            arguments.iter().zip(&operands).take(if is_plain { operands.len() } else { op.inputs.len() })
        {
            if !argument.is_unused(b) && (is_single(b, operand) || is_plain) {
                let element = if operand.ty(b).is_shaped(b) { self.of(b, operand) } else { operand };
                argument.replace_uses(b, element);
            }
        }
        if !is_plain {
            return;
        }
        for index in op.body.ops(b).filter(|inner| inner.is::<linalg::Index>(b)).collect::<Vec<_>>() {
            let zero = arith::constant_index(b, 0);
            index.replace(b, &[zero]);
        }
        let elements = b.copy_block_body(op.body, &arguments);
        let results = elements
            .into_iter()
            .zip(op.op.result_types(b))
            .map(|(element, ty)| tensor::from_elements(b, ty, &[element]));
        let results: Values = results.collect();
        op.op.replace(b, &results);
    }
}
