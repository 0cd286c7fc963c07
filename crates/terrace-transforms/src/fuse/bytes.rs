//! Taking the zero points out of a product of bytes.
//!
//! `Σ (a - za)(w - zw)` is `Σ a·w - za Σ w - zw Σ (a - za)`. Flipping the top bit of a signed `a` adds 128 to it and to
//! `za`. What stays in the kernel is then unsigned bytes times signed ones, which is what CPUs have instructions for. The
//! flip joins the op that makes `a`, and the other terms join the epilogue.

use super::generic::{Access, Loops, accesses};
use super::{on_tensors, replace};
use crate::cpu::{Factor, MultiplyAdd};
use terrace_dialects::linalg::{self, IteratorType, Structured};
use terrace_dialects::{arith, tensor};
use terrace_ir::Strided;
use terrace_ir::prelude::*;

/// Builds a contraction again with its scalar inputs, such as zero points, captured by its body.
pub fn capture_scalars(op: &Structured, b: &mut Builder) -> Option<Structured> {
    let is_scalar = |ir: &Body, value: Value| !value.ty(ir).is_shaped(ir);
    op.inputs.iter().find(|&&input| is_scalar(b, input))?;
    let loops = Loops::of(b, op);
    let mut operands = accesses(op.op.operands(b), &op.maps, &loops.originals);
    let outputs = operands.split_off(op.inputs.len());
    operands.retain(|input| !is_scalar(b, input.0));
    let results = loops.build(b, &operands, &outputs, |b, elements| {
        let mut elements = elements.iter().copied();
        let element = |&operand: &Value| if is_scalar(b, operand) { Some(operand) } else { elements.next() };
        let elements: Values = op.op.operands(b).iter().filter_map(element).collect();
        loops.copy_body(b, op, &loops.originals, &elements)
    });
    replace(b, op.op, &results);
    on_tensors(b, results[0].defining_op(b)?)
}

/// A factor that is bytes, widened to 32 bits, less a constant.
struct Bytes {
    access: Access,
    is_signed: bool,
    zero_point: i64,
}

impl Bytes {
    fn of(ir: &Body, factor: &Factor, operands: &[Access]) -> Option<Self> {
        let is_signed = factor.widens_bytes(ir)?;
        let zero_point = match factor.steps[1..] {
            [] => 0,
            [offset] => offset.cast::<arith::SubI>(ir)?.rhs(ir).constant_i64(ir)?,
            _ => return None,
        };
        Some(Self { access: operands[factor.operand].clone(), is_signed, zero_point })
    }

    fn uses(&self, dim: u32) -> bool {
        self.access.1.iter().any(|subscript| subscript.uses_dim(dim))
    }

    fn widen(&self, b: &mut Builder, byte: Value) -> Value {
        if self.is_signed { arith::extsi(b, Type::I32, byte) } else { arith::extui(b, Type::I32, byte) }
    }

    fn make_unsigned(&mut self, b: &mut Builder) {
        let (source, rank) = (self.access.0, self.access.1.len());
        let (output, maps) = (tensor::empty_like(b, source), vec![AffineMap::identity(rank as u32); 2]);
        let flip = |b: &mut Builder, elements: &[Value]| {
            let top = arith::constant_int(b, Type::I8, -128);
            [arith::xori(b, elements[0], top)].into_iter().collect()
        };
        let flipped = linalg::build_generic(b, &[source], &[output], &maps, &vec![IteratorType::Parallel; rank], flip);
        (self.access.0, self.is_signed, self.zero_point) = (flipped.results(b)[0], false, self.zero_point + 128);
    }

    /// `scale × Σ (byte - offset)` over the terms of the sum, for each position of the other loops that it moves along.
    fn sums(&self, b: &mut Builder, loops: &Loops, offset: i64, scale: i64) -> Access {
        let own = loops.only(|dim, is_reduction| is_reduction || self.uses(dim));
        let kept: Vec<u32> = loops.parallel().filter(|&dim| self.uses(dim)).collect();
        let subscripts: Vec<AffineExpr> = kept.iter().copied().map(AffineExpr::Dim).collect();
        let ty = Type::tensor(b.cx, &kept.iter().map(|&dim| loops.size(dim)).collect::<Vec<_>>(), Type::I32);
        if let Some(sums) = self.constant_sums(b, loops, &kept).filter(|_| offset == 0) {
            let sums = sums.into_iter().map(|sum| Int::new(32, sum.wrapping_mul(scale)));
            return (arith::constant(b, Attr::dense_ints(b.cx, ty, sums)), subscripts);
        }
        let rename =
            |subscripts: &[AffineExpr]| subscripts.iter().map(|it| it.substitute(&own.originals, &[])).collect();
        let [zero, offset, scale] = [0, offset, scale].map(|number| arith::constant_int(b, Type::I32, number));
        let empty = tensor::empty(b, ty, &[]);
        let output = (linalg::build_fill(b, zero, empty).result(b, 0), rename(&subscripts));
        let sums = own.build(b, &[(self.access.0, rename(&self.access.1))], &[output], |b, elements| {
            let wide = self.widen(b, elements[0]);
            let centred = arith::subi(b, wide, offset);
            let term = arith::muli(b, centred, scale);
            [arith::addi(b, elements[1], term)].into_iter().collect()
        });
        (sums[0], subscripts)
    }

    /// The sums of constant signed bytes, in row-major order of the `kept` loops.
    fn constant_sums(&self, ir: &Body, loops: &Loops, kept: &[u32]) -> Option<Vec<i64>> {
        let dense = self.access.0.constant(ir)?.as_dense(ir).filter(|dense| self.is_signed && !dense.is_splat())?;
        let strides = Strided::contiguous(dense.ty().shape(ir)).strides;
        let place =
            self.access.1.iter().zip(strides).fold(AffineExpr::from(0), |sum, (at, stride)| sum + at.clone() * stride);
        let place = place.linear_form(loops.count(), 0)?;
        let offsets = |dims: &[u32], start: i64| {
            dims.iter().fold(vec![start], |outer, &dim| {
                let stride = place.dims[dim as usize];
                outer.iter().flat_map(|start| (0..loops.size(dim)).map(move |step| start + step * stride)).collect()
            })
        };
        let reduced: Vec<u32> = (0..loops.count()).filter(|&dim| loops.parallel().all(|other| other != dim)).collect();
        let visits: f64 = kept.iter().chain(&reduced).map(|&dim| loops.size(dim) as f64).product();
        let (bytes, terms) = (dense.bytes(), (visits <= dense.len(ir) as f64).then(|| offsets(&reduced, 0))?);
        let sum =
            |start: i64| terms.iter().map(|term| Some(i64::from(*bytes.get((start + term) as usize)? as i8))).sum();
        offsets(kept, place.constant).into_iter().map(sum).collect()
    }
}

pub fn separate_zero_points(op: &Structured, b: &mut Builder) -> Option<()> {
    let (MultiplyAdd(factors), loops) = (MultiplyAdd::of(b, op)?, Loops::of(b, op));
    (!op.loop_sizes(b).contains(&DYNAMIC)).then_some(())?;
    let operands = accesses(op.op.operands(b), &op.maps, &loops.originals);
    let (mut a, mut w) = (Bytes::of(b, &factors[0], &operands)?, Bytes::of(b, &factors[1], &operands)?);
    if !w.is_signed || a.is_signed && a.access.0.constant(b).is_some() {
        std::mem::swap(&mut a, &mut w);
    }
    // The flip pays where each element of `a` meets several of `w`, or has a zero point to lose.
    let pays = a.zero_point != 0 || loops.parallel().any(|dim| w.uses(dim) && !a.uses(dim));
    let is_ready = !a.is_signed && a.zero_point == 0 && w.zero_point == 0;
    let (output, is_whole) = (operands.last()?, op.maps.last()?.picks_distinct_dims());
    let covers = loops.parallel().all(|dim| output.1.contains(&AffineExpr::Dim(dim)))
        && Some(loops.parallel().map(|dim| loops.size(dim)).product()) == output.0.ty(b).element_count(b);
    (pays && w.is_signed && !is_ready && is_whole && covers).then_some(())?;

    if a.is_signed {
        a.make_unsigned(b);
    }
    let mut terms = Vec::new();
    terms.extend((a.zero_point != 0).then(|| w.sums(b, &loops, 0, a.zero_point)));
    terms.extend((w.zero_point != 0).then(|| a.sums(b, &loops, a.zero_point, w.zero_point)));
    let sums = loops.build(b, &[a.access.clone(), w.access.clone()], std::slice::from_ref(output), |b, elements| {
        let (x, y) = (a.widen(b, elements[0]), w.widen(b, elements[1]));
        let product = arith::muli(b, x, y);
        [arith::addi(b, elements[2], product)].into_iter().collect()
    });
    let mut result = sums[0];
    if !terms.is_empty() {
        let each = loops.only(|_, is_reduction| !is_reduction);
        let rename = |(value, subscripts): &Access| {
            (*value, subscripts.iter().map(|it| it.substitute(&each.originals, &[])).collect())
        };
        let inputs: Vec<Access> = [(result, output.1.clone())].iter().chain(&terms).map(rename).collect();
        let corrected = (tensor::empty_like(b, result), inputs[0].1.clone());
        result = each.build(b, &inputs, &[corrected], |b, elements| {
            elements[..inputs.len()].iter().copied().reduce(|sum, term| arith::subi(b, sum, term)).into_iter().collect()
        })[0];
    }
    replace(b, op.op, &[result]);
    Some(())
}
