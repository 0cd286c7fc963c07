//! Computing shapes in StableHLO alone, where an index is an i32.

use super::retype::cast;
use crate::dialect::{self as hlo, Direction};
use crate::term::{Sheet, Term, integers, joined, shape_of, size_of};
use terrace_dialects::{arith, shape, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::{Conversion, Legality, PassContext, TypeConverter, conversions, pass};

pass! {
    /// Spells the ops of `shape`, and those of `tensor` and `arith` that compute shapes, in StableHLO. A constraint becomes
    /// a `@shape_assertion`, and a cast is left where an index is still needed.
    pub static SHAPE_TO_STABLEHLO = "shape-legalize-to-stablehlo" on functions, run
}

type Converter<'a> = terrace_rewrite::Converter<'a, Narrow>;

struct Narrow;

impl TypeConverter for Narrow {
    fn convert(&self, cx: &Context, ty: Type) -> Result<Type> {
        Ok(if ty.element(cx).is_index() {
            Type::tensor(cx, ty.ranked_shape(cx).unwrap_or_default(), Type::I32)
        } else {
            ty
        })
    }
}

fn run(pass: &mut PassContext) -> Result<()> {
    let patterns = conversions![

        shape::ShapeOf => |op: Op, cv: &mut Converter| measure(op, cv, None),
        shape::NumElements => num_elements,
        shape::Broadcast => broadcast,
        shape::CstrBroadcastable => require_broadcastable,
        tensor::Dim => dim,
        tensor::Extract | shape::GetExtent => extract,
        tensor::FromElements => from_elements,
        arith::Constant | shape::ConstShape => constant,
        arith::IndexCast => index_cast,
        arith::AddI | arith::SubI | arith::MulI => calculate,
        hlo::DynamicBroadcastInDim | hlo::DynamicReshape | hlo::DynamicIota | hlo::RealDynamicSlice | hlo::DynamicPad
            | hlo::DynamicGather => take_integers,
    ];
    let legality = |op: Op, cv: &Converter| {
        let has_indices = !cv.has_legal_types(op);
        let is_arithmetic = [&arith::DIALECT, &tensor::DIALECT, &hlo::DIALECT].contains(&op.def(cv).dialect);
        match op.def(cv).mnemonic() {
            "const_witness" | "assuming" | "assuming_yield" | "assuming_all" => Legality::Legal,
            _ if is_arithmetic && has_indices => Legality::Unknown,
            _ => Legality::legal_if(op.def(cv).dialect != &shape::DIALECT),
        }
    };
    Conversion::new().patterns(patterns).legality(legality).folding(false).run(pass, &mut Narrow)
}

fn replace(op: Op, cv: &mut Converter, mut value: Value) -> Result<()> {
    let wanted = cv.ty(op.result(cv, 0).ty(cv))?;
    ensure!(wanted.is_tensor(cv), "StableHLO has no {}: use tensors of extents and indices", wanted.show(cv));
    if wanted != value.ty(cv) && wanted.has_static_shape(cv) {
        value = hlo::reshape(cv, wanted, value);
    }
    cv.replace(op, &[value]);
    Ok(())
}

/// The operands, which are lists of extents, and the length of each.
fn extents(op: Op, cv: &mut Converter) -> Result<Vec<(Value, i64)>> {
    const MOST_DIMENSIONS: i64 = 1024;
    let operands = Values::from(op.operands(cv));
    let list = |operand: Value| {
        let converted = cv.operand(operand);
        let source =
            converted.defined_by::<terrace_ir::builtin::UnrealizedConversionCast>(cv).map(|cast| cast.operand(cv, 0));
        let known = source.filter(|source| source.ty(cv).element(cv) == Type::I32).unwrap_or(converted);
        match known.ty(cv).ranked_shape(cv) {
            Some(&[length @ 0..=MOST_DIMENSIONS]) => Ok((known, length)),
            Some(&[length]) if length != DYNAMIC => {
                bail!("a shape has at most {MOST_DIMENSIONS} extents, not {length}")
            }
            _ => bail!("StableHLO has only shapes of a known rank, not {}", operand.ty(cv).show(cv)),
        }
    };
    operands.into_iter().map(list).collect()
}

fn extent(b: &mut Builder, list: Value, index: i64) -> Value {
    hlo::slice(b, list, &[index], &[index + 1], &[1])
}

fn list_of(b: &mut Builder, shape: &[i64], numbers: Option<Vec<i64>>) -> Result<Value> {
    let numbers = numbers.filter(|numbers| numbers.iter().all(|&number| i32::try_from(number).is_ok()));
    Ok(integers(b, Type::I32, shape, &numbers.ok_or_else(|| error!("its numbers do not fit in an i32"))?))
}

fn constant(op: Op, cv: &mut Converter) -> Result<()> {
    let (cx, value) = (cv.cx, op.constant_value(cv).ok_or_else(|| error!("it has no value"))?);
    let list = match value.as_dense(cx) {
        Some(dense) if dense.ty().rank(cx) == 1 && !(dense.is_splat() && dense.len(cx) > usize::from(u16::MAX)) => {
            list_of(cv, dense.ty().shape(cx), dense.ints(cx).and_then(|ints| ints.map(|int| int.to_i64()).collect()))?
        }
        _ => list_of(cv, &[], value.as_i64(cx).map(|number| vec![number]))?,
    };
    replace(op, cv, list)
}

fn measure(op: Op, cv: &mut Converter, dim: Option<i64>) -> Result<()> {
    let tensor = cv.operands(op)[0];
    ensure!(tensor.ty(cv).is_tensor(cv) && tensor.ty(cv).is_ranked(cv), "StableHLO measures only ranked tensors");
    let sizes = match dim {
        Some(dim) if (0..tensor.ty(cv).rank(cv) as i64).contains(&dim) => size_of(cv, tensor, dim as usize),
        Some(dim) => bail!("there is no dimension {dim}"),
        None => shape_of(cv, tensor),
    };
    replace(op, cv, sizes)
}

fn position(op: Op, cv: &Converter) -> Result<i64> {
    let only = op.operands(cv)[1..].first().filter(|_| op.operands(cv).len() == 2);
    only.and_then(|index| index.constant_i64(cv)).ok_or_else(|| error!("it needs one position, which is a constant"))
}

fn dim(op: Op, cv: &mut Converter) -> Result<()> {
    measure(op, cv, Some(position(op, cv)?))
}

fn extract(op: Op, cv: &mut Converter) -> Result<()> {
    let (index, list) = (position(op, cv)?, cv.operands(op)[0]);
    let holds_it = list.ty(cv).element(cv) == Type::I32
        && list.ty(cv).is_ranked(cv)
        && (0..list.ty(cv).shape(cv)[0]).contains(&index);
    ensure!(holds_it && op.result(cv, 0).ty(cv).is_index(), "it does not read a list of indices of a known length");
    let element = extent(cv, list, index);
    replace(op, cv, element)
}

fn from_elements(op: Op, cv: &mut Converter) -> Result<()> {
    let single = Type::tensor(cv, &[1], Type::I32);
    let parts: Values = cv.operands(op).into_iter().map(|element| hlo::reshape(cv, single, element)).collect();
    let list = joined(cv, &parts);
    replace(op, cv, list)
}

fn index_cast(op: Op, cv: &mut Converter) -> Result<()> {
    let (mut value, ty) = (cv.operands(op)[0], cv.ty(op.result(cv, 0).ty(cv))?);
    if !value.ty(cv).is_tensor(cv) {
        let wrapped = Type::tensor(cv, &[], value.ty(cv));
        value = cast(cv, value, wrapped);
    }
    let wanted = value.ty(cv).with_element(cv, ty.element(cv));
    let converted = if wanted == value.ty(cv) { value } else { hlo::convert(cv, wanted, value) };
    cv.replace(op, &[converted]);
    Ok(())
}

fn calculate(op: Op, cv: &mut Converter) -> Result<()> {
    let operands = cv.operands(op);
    let build = if op.is::<arith::AddI>(cv) {
        hlo::add
    } else if op.is::<arith::SubI>(cv) {
        hlo::subtract
    } else {
        hlo::multiply
    };
    let result = build(cv, operands[0], operands[1]);
    replace(op, cv, result)
}

fn num_elements(op: Op, cv: &mut Converter) -> Result<()> {
    let ((list, length), one) = (extents(op, cv)?[0], integers(cv, Type::I32, &[1], &[1]));
    let count = (0..length).fold(one, |count, index| {
        let size = extent(cv, list, index);
        hlo::multiply(cv, count, size)
    });
    replace(op, cv, count)
}

/// The operands with ones in front, so that all are as long, and what they broadcast to if they can.
fn aligned(op: Op, cv: &mut Converter) -> Result<(Values, Value)> {
    let lists = extents(op, cv)?;
    let rank = lists.iter().map(|list| list.1).max().ok_or_else(|| error!("it needs a shape"))?;
    let align = |&(list, length): &(Value, i64)| {
        if length == rank {
            return list;
        }
        let ones = integers(cv, Type::I32, &[rank - length], &vec![1; (rank - length) as usize]);
        joined(cv, &[ones, list])
    };
    let (lists, point): (Values, _) = (lists.iter().map(align).collect(), cv.point);
    let sheet = Sheet::new(cv.at(point));
    let joint =
        lists.iter().map(|&list| Term::new(&sheet, list)).reduce(|joint, list| joint.unless(joint.equals(1), list));
    let joint = joint.expect("there is a shape").value;
    Ok((lists, joint))
}

fn broadcast(op: Op, cv: &mut Converter) -> Result<()> {
    let joint = aligned(op, cv)?.1;
    replace(op, cv, joint)
}

fn require_broadcastable(op: Op, cv: &mut Converter) -> Result<()> {
    let (cx, (lists, joint)) = (cv.cx, aligned(op, cv)?);
    let (single, one) = (Type::tensor(cx, &[1], Type::I1), integers(cv, Type::I32, &[1], &[1]));
    let mut holds = hlo::constant(cv, Attr::TRUE.splat(cx, single));
    for (list, index) in lists
        .into_iter()
        .flat_map(|list| (0..joint.ty(cv).shape(cx)[0]).map(move |index| (list, index)))
        .collect::<Vec<_>>()
    {
        let (size, wanted) = (extent(cv, list, index), extent(cv, joint, index));
        let [fits, stretches] = [wanted, one].map(|other| hlo::compare(cv, single, size, other, Direction::Eq));
        let either = hlo::or(cv, fits, stretches);
        holds = hlo::and(cv, holds, either);
    }
    let holds = hlo::reshape(cv, Type::tensor(cx, &[], Type::I1), holds);
    let assertion = hlo::CustomCall::build(cv, &[], &[holds], Name::new(cx, "shape_assertion"));
    assertion.set_has_side_effect(cv, true);
    assertion.set_attr(cv, "error_message", Attr::string(cx, "the shapes do not broadcast"));
    let witness = shape::const_witness(cv, true);
    cv.replace(op, &[witness]);
    Ok(())
}

fn take_integers(op: Op, cv: &mut Converter) -> Result<()> {
    let mut state = op.state(cv);
    state.operands = cv.operands(op);
    let results = cv.create(state).results(cv);
    cv.replace(op, &results);
    Ok(())
}
