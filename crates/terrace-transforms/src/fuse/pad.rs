//! A pad as an elementwise op, which its consumer can then take in.

use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::linalg::{self, IteratorType};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

/// Rewrites a pad that leaves the innermost dimension alone: there, a whole vector is either inside or in the border.
/// Any other is better as a fill and a copy.
pub fn make_fusable(op: tensor::Pad, b: &mut Builder) -> Option<()> {
    let (source, ty, filler) = (op.source(b), op.result(b).ty(b), op.filler(b)?);
    let lows = op.widths(b).0.into_iter().map(|low| low.constant(b)).collect::<Option<Vec<i64>>>()?;
    let (from, to) = (source.ty(b).shape(b.cx), ty.shape(b.cx));
    if !ty.has_static_shape(b)
        || source.ty(b).element_count(b) <= Some(0)
        || from.last() != to.last()
        || lows.last() != Some(&0)
    {
        return None;
    }
    let output = tensor::empty(b, ty, &[]);
    let body = |b: &mut Builder, _: &[Value]| {
        let (mut subscripts, mut is_inside) = (Vec::new(), arith::constant_int(b, Type::I1, 1));
        for (dim, (&low, &size)) in lows.iter().zip(from).enumerate() {
            let mut subscript = Mixed::from(linalg::index(b, dim as i64)).minus(b, low).to_value(b);
            if low != 0 || size != to[dim] {
                // Read as unsigned, a position before the start is beyond the end.
                let last = arith::constant_index(b, size - 1);
                let fits = arith::cmpi(b, subscript, last, CmpIPredicate::Ule);
                (is_inside, subscript) = (arith::andi(b, fits, is_inside), arith::minui(b, subscript, last));
            }
            subscripts.push(subscript);
        }
        let element = tensor::extract(b, source, &subscripts);
        let filler = match filler.defining_op(b).filter(|op| op.has(b, Traits::Constant)) {
            Some(constant) => b.copy(constant, &mut Mapping::default()).result(b, 0),
            None => filler,
        };
        [arith::select(b, is_inside, element, filler)].into_iter().collect()
    };
    let padded = linalg::build_generic(
        b,
        &[],
        &[output],
        &[AffineMap::identity(to.len() as u32)],
        &vec![IteratorType::Parallel; to.len()],
        body,
    );
    let results = padded.results(b);
    op.replace(b, &results);
    Some(())
}
