//! The regions with which reductions, scatters and sorts combine elements.

use super::lists::{list, only_element};
use super::movement::signless_constant;
use super::{Converter, element};
use crate::dialect::{BroadcastInDim, Reshape};
use terrace_dialects::func;
use terrace_ir::builtin::UnrealizedConversionCast;
use terrace_ir::prelude::*;

/// A function of tensors of rank 0, ready to be applied to elements.
#[derive(Clone)]
pub struct Combiner {
    /// The types of its arguments, as StableHLO has them.
    inputs: Types,
    work: Work,
}

#[derive(Clone)]
enum Work {
    /// Scalar arithmetic, with the elements of its constants and of the values that it takes from outside.
    Arithmetic(Block, Mapping),
    /// Any other ops. They are copied as they are, and lowered in their turn.
    Tensors(Block),
    Call(Name, Types),
}

fn are_scalars(ir: &Body, types: &[Type]) -> bool {
    types.iter().all(|ty| ty.is_ranked(ir) && ty.rank(ir) == 0)
}

fn is_copy(ir: &Body, op: Op) -> bool {
    op.is::<Reshape>(ir) || op.is::<BroadcastInDim>(ir)
}

impl Combiner {
    pub fn of(op: Op, cv: &mut Converter) -> Result<Self> {
        Self::of_region(op, op.region(cv, 0), cv)
    }

    pub fn of_region(op: Op, region: Region, cv: &mut Converter) -> Result<Self> {
        let (block, mut known) = (region.entry(cv), Mapping::default());
        let (inputs, ops) = (block.argument_types(cv), block.ops_without_terminator(cv));
        ensure!(are_scalars(cv, &inputs), "its region works on more than scalars");
        let is_arithmetic = |&inner: &Op| {
            are_scalars(cv, &[inner.operand_types(cv), inner.result_types(cv)].concat())
                && (inner.has(cv, Traits::Constant) || element::is_elementwise(cv, inner) || is_copy(cv, inner))
        };
        if !ops.iter().all(is_arithmetic) {
            return Ok(Self { inputs, work: Work::Tensors(block) });
        }
        for inner in ops {
            if let Some(value) = inner.constant_value(cv) {
                let constant = signless_constant(cv, value)?;
                known.insert(inner.result(cv, 0), only_element(cv, constant));
            }
        }
        for outer in
            op.captured_values(cv).into_iter().filter(|outer| are_scalars(cv, &[outer.ty(cv)])).collect::<Values>()
        {
            let converted = cv.operand(outer);
            known.insert(outer, only_element(cv, converted));
        }
        Ok(Self { inputs, work: Work::Arithmetic(block, known) })
    }

    /// The function `callee`, which must take and give tensors of rank 0 with these elements.
    pub fn calling(cv: &Converter, callee: Name, inputs: &[Type], results: &[Type]) -> Result<Self> {
        let [inputs, results] = [inputs, results]
            .map(|types| types.iter().map(|&element| Type::tensor(cv, &[], element)).collect::<Types>());
        let (wanted, symbol) = (Type::function(cv, &inputs, &results), cv.symbols.get(callee));
        let actual = symbol.and_then(|symbol| symbol.attr(cv, "function_type")?.as_type(cv));
        ensure!(actual == Some(wanted), "it needs @{} to be a function of type {}", callee.text(cv), wanted.show(cv));
        Ok(Self { inputs, work: Work::Call(callee, results) })
    }

    /// The type of the elements that it takes as argument `index`.
    pub fn element(&self, cx: &Context, index: usize) -> Type {
        self.inputs[index].element(cx)
    }

    /// Widens elements of the tensors `like` to the types that the region works in.
    pub fn promote(&self, b: &mut Builder, elements: &[Value], like: &[Value]) -> Values {
        let promote = |(index, (&x, like)): (usize, (&Value, &Value))| {
            element::convert(b, x, like.ty(b).element(b), self.element(b, index))
        };
        elements.iter().zip(like).enumerate().map(promote).collect()
    }

    pub fn apply(&self, b: &mut Builder, left: &[Value], right: &[Value]) -> Values {
        let arguments = [left, right].concat();
        let wrap = |b: &mut Builder| -> Values {
            let wrap = |(&x, &ty): (&Value, &Type)| {
                let tensor = list(b, &[], &[x]);
                retyped(b, tensor, ty)
            };
            arguments.iter().zip(&self.inputs).map(wrap).collect()
        };
        let results = match &self.work {
            Work::Arithmetic(block, known) => return calculate(b, *block, known.clone(), &arguments),
            Work::Tensors(block) => {
                let arguments = wrap(b);
                b.copy_block_body(*block, &arguments)
            }
            Work::Call(callee, results) => {
                let arguments = wrap(b);
                func::Call::build(b, results, &arguments, *callee).results(b)
            }
        };
        let unwrap = |result: Value| {
            let signless = retyped(b, result, result.ty(b).signless(b));
            only_element(b, signless)
        };
        results.into_iter().map(unwrap).collect()
    }
}

fn retyped(b: &mut Builder, tensor: Value, ty: Type) -> Value {
    if tensor.ty(b) == ty { tensor } else { UnrealizedConversionCast::build(b, &[ty], &[tensor]).result(b, 0) }
}

fn calculate(b: &mut Builder, block: Block, mut mapping: Mapping, arguments: &[Value]) -> Values {
    mapping.insert_all(&block.arguments(b), arguments);
    for op in block.ops_without_terminator(b) {
        if !op.has(b, Traits::Constant) {
            let operands = mapping.apply_all(op.operands(b));
            let result = if is_copy(b, op) { operands[0] } else { element::apply(b, op, &operands) };
            mapping.insert(op.result(b, 0), result);
        }
    }
    block.last_op(b).map(|end| mapping.apply_all(end.operands(b))).unwrap_or_default()
}
