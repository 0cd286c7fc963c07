//! The result of an op whose operands are known.

use super::number::{self, Number};
use crate::dialect::{self as hlo, named};
use smallvec::SmallVec;
use terrace_ir::Dense;
use terrace_ir::prelude::*;

/// The constant that a value is, unless it is quantized.
pub fn known(ir: &Body, value: Value) -> Option<&Dense> {
    value.constant(ir)?.as_dense(ir).filter(|dense| dense.ty().element(ir) == value.ty(ir).element(ir))
}

/// The integers that a small constant holds.
pub fn known_ints(ir: &Body, value: Value) -> Option<Vec<i64>> {
    /// More than any rank, and few enough to list when they are a splat.
    const MOST: usize = 1 << 16;
    ints(ir, known(ir, value).filter(|dense| dense.len(ir) <= MOST)?)
}

/// An unsigned integer that is too large gives the largest.
fn ints(cx: &Context, dense: &Dense) -> Option<Vec<i64>> {
    let signed = !dense.ty().element(cx).is_unsigned(cx);
    Some(dense.ints(cx)?.map(|int| int.resize(65, signed).to_i64().unwrap_or(i64::MAX)).collect())
}

/// The one result of an op of the dialect, if its type is static and its operands are constants. One that is no splat
/// is computed only if it has at most `limit` elements.
pub fn evaluate(ir: &Body, op: Op, limit: usize) -> Option<Attr> {
    let ty = (op.def(ir).dialect == &hlo::DIALECT && op.result_count(ir) == 1).then(|| op.result(ir, 0).ty(ir))?;
    if let Some(op) = op.cast::<hlo::GetDimensionSize>(ir) {
        let size = i32::try_from(op.operand(ir).ty(ir).shape(ir)[op.dimension(ir) as usize]).ok()?;
        return Some(Attr::int(ir, Type::I32, size.into()).splat(ir, ty));
    }
    let operands: SmallVec<[_; 3]> =
        op.operands(ir).iter().map(|&operand| known(ir, operand)).collect::<Option<_>>()?;
    evaluate_as(ir, op, &operands, ty, limit)
}

/// As [`evaluate`], for these operands and a result of type `ty`.
pub fn evaluate_as(ir: &Body, op: Op, operands: &[&Dense], ty: Type, limit: usize) -> Option<Attr> {
    let count = usize::try_from(ty.element_count(ir).filter(|_| ty.is_tensor(ir))?).ok().filter(|&count| count > 0)?;
    let size = Dense::element_size(ir, ty.element(ir))?;
    // An op whose types leave sizes open may be given constants that do not fit it.
    let is_exact = |(operand, dense): (&Value, &&Dense)| operand.ty(ir).has_compatible_shape(ir, dense.ty());
    op.operands(ir).iter().zip(operands).all(is_exact).then_some(())?;
    let task = Task { ir, op, operands, ty, count, size, limit };
    let data = match op.def(ir).mnemonic() {
        "iota" | "dynamic_iota" => task.iota(),
        "reshape" | "dynamic_reshape" | "bitcast_convert" => return task.same_bytes(),
        "broadcast_in_dim" | "dynamic_broadcast_in_dim" => task.broadcast(task.list("broadcast_dimensions")?),
        "broadcast" => {
            task.broadcast(&(task.list("broadcast_sizes")?.len() as i64..ty.rank(ir) as i64).collect::<Vec<_>>())
        }
        "transpose" => task.transpose(),
        "reverse" => task.reverse(),
        "slice" => task.slice(task.list("start_indices")?, task.list("strides")?),
        "dynamic_slice" => task.dynamic_slice(),
        "concatenate" => task.concatenate(),
        "pad" => task.pad(),
        "select" | "clamp" => task.elementwise(),
        _ => op.has(ir, Traits::SameShape).then(|| task.elementwise())?,
    };
    Some(Attr::dense(ir, ty, data?))
}

struct Task<'a> {
    ir: &'a Body,
    op: Op,
    operands: &'a [&'a Dense],
    ty: Type,
    count: usize,
    /// The bytes of an element of the result.
    size: usize,
    limit: usize,
}

impl<'a> Task<'a> {
    fn list(&self, name: &str) -> Option<&'a [i64]> {
        named::<I64Array>(self.op, self.ir, name)
    }

    fn shape(&self, operand: usize) -> &'a [i64] {
        self.operands[operand].ty().shape(self.ir)
    }

    /// The bytes of the result, where `each` appends those of the element at an index.
    fn fill(&self, is_splat: bool, mut each: impl FnMut(&[i64], &mut Vec<u8>) -> Option<()>) -> Option<Vec<u8>> {
        let count = if is_splat { 1 } else { Some(self.count).filter(|&count| count <= self.limit)? };
        let shape = self.ty.shape(self.ir);
        let (mut index, mut data) = (vec![0; shape.len()], Vec::with_capacity(count * self.size));
        for _ in 0..count {
            each(&index, &mut data)?;
            for (at, &size) in index.iter_mut().zip(shape).rev() {
                *at = (*at + 1) % size;
                if *at != 0 {
                    break;
                }
            }
        }
        Some(data)
    }

    /// The element of an operand whose index along each dimension is `along` of that, if it has one there.
    fn element(&self, operand: usize, along: impl Fn(usize) -> i64) -> Option<&'a [u8]> {
        let position = self.shape(operand).iter().enumerate().try_fold(0i64, |position, (dim, &size)| {
            position.checked_mul(size)?.checked_add(Some(along(dim)).filter(|at| (0..size).contains(at))?)
        })?;
        Some(self.operands[operand].element_bytes(position as usize))
    }

    /// Elements of the first operand. `along` is given an index into the result, and a dimension of the operand.
    fn moved(&self, along: impl Fn(&[i64], usize) -> i64) -> Option<Vec<u8>> {
        self.fill(self.operands[0].is_splat(), |index, data| {
            self.element(0, |dim| along(index, dim)).map(|bytes| data.extend(bytes))
        })
    }

    fn iota(&self) -> Option<Vec<u8>> {
        let dim = named::<I64>(self.op, self.ir, "iota_dimension")? as usize;
        self.fill(self.ty.shape(self.ir)[dim] == 1, |index, data| {
            let position = Number::Int(Int::new(64, index[dim]), true);
            position.convert(self.ir, self.ty.element(self.ir)).map(|number| number.bits().write_le_bytes(data))
        })
    }

    /// The bytes are shared, so there is no limit.
    fn same_bytes(&self) -> Option<Attr> {
        let (ir, source) = (self.ir, self.operands[0]);
        let same_width = source.ty().element(ir).width(ir) == self.ty.element(ir).width(ir);
        let fits = same_width && source.len(ir) == self.count && source.element_bytes(0).len() == self.size;
        fits.then(|| Attr::dense(ir, self.ty, source.bytes().clone()))
    }

    fn broadcast(&self, dims: &[i64]) -> Option<Vec<u8>> {
        self.moved(|index, dim| if self.shape(0)[dim] == 1 { 0 } else { index[dims[dim] as usize] })
    }

    fn transpose(&self) -> Option<Vec<u8>> {
        let mut places = vec![0; self.shape(0).len()];
        self.list("permutation")?.iter().enumerate().for_each(|(place, &dim)| places[dim as usize] = place);
        self.moved(|index, dim| index[places[dim]])
    }

    fn reverse(&self) -> Option<Vec<u8>> {
        let dims = self.list("dimensions")?;
        self.moved(
            |index, dim| if dims.contains(&(dim as i64)) { self.shape(0)[dim] - 1 - index[dim] } else { index[dim] },
        )
    }

    fn slice(&self, starts: &[i64], strides: &[i64]) -> Option<Vec<u8>> {
        self.moved(|index, dim| starts[dim] + index[dim] * strides[dim])
    }

    fn dynamic_slice(&self) -> Option<Vec<u8>> {
        let room = self.shape(0).iter().zip(self.ty.shape(self.ir)).map(|(whole, part)| whole - part);
        let start = |(dense, room): (&&Dense, i64)| Some(ints(self.ir, dense)?[0].min(room).max(0));
        let starts: Vec<_> = self.operands[1..].iter().zip(room).map(start).collect::<Option<_>>()?;
        self.slice(&starts, &vec![1; starts.len()])
    }

    fn concatenate(&self) -> Option<Vec<u8>> {
        let joined = named::<I64>(self.op, self.ir, "dimension")? as usize;
        let mut starts = vec![0i64];
        for operand in 0..self.operands.len() {
            starts.push(starts[operand].checked_add(self.shape(operand)[joined])?);
        }
        let is_splat = self.operands.iter().all(|part| part.is_splat() && part.bytes() == self.operands[0].bytes());
        self.fill(is_splat, |index, data| {
            let part = starts[..self.operands.len()].partition_point(|&start| start <= index[joined]) - 1;
            self.element(part, |dim| index[dim] - if dim == joined { starts[part] } else { 0 })
                .map(|bytes| data.extend(bytes))
        })
    }

    fn pad(&self) -> Option<Vec<u8>> {
        let (low, interior, filler) =
            (self.list("edge_padding_low")?, self.list("interior_padding")?, self.operands[1]);
        self.fill(self.operands[0].bytes() == filler.bytes(), |index, data| {
            let along = |dim: usize| {
                let (offset, step) = (index[dim].saturating_sub(low[dim]), interior[dim].saturating_add(1));
                if offset % step == 0 { offset / step } else { -1 }
            };
            data.extend(self.element(0, along).unwrap_or(filler.bytes()));
            Some(())
        })
    }

    fn elementwise(&self) -> Option<Vec<u8>> {
        let (ir, mut position) = (self.ir, 0..);
        let fits = |dense: &&Dense| dense.ty().rank(ir) == 0 || dense.ty().shape(ir) == self.ty.shape(ir);
        self.operands.iter().all(fits).then_some(())?;
        self.fill(self.operands.iter().all(|operand| operand.is_splat()), |_, data| {
            let position = position.next()?;
            let read = |dense: &&Dense| Number::read(ir, dense.ty().element(ir), dense.element_bytes(position));
            let elements: SmallVec<[_; 3]> = self.operands.iter().map(read).collect::<Option<_>>()?;
            number::apply(ir, self.op, &elements, self.ty.element(ir)).map(|number| number.bits().write_le_bytes(data))
        })
    }
}
