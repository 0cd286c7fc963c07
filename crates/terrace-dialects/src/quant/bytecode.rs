//! The dialect's types in bytecode. All but one start with whether the storage is signed, and its type.

use super::{Blocks, Storage, Uniform, Unspecified};
use terrace_ir::bytecode::Encoding::{self, Counted, Double, Required, Signed, SignedArray};
use terrace_ir::bytecode::{Fields, Layout, Layouts};
use terrace_ir::layouts;
use terrace_ir::prelude::*;

const NUMBER: Encoding = Encoding::Number(Type::I64);
const TYPE: Encoding = Encoding::Type;

/// A splat can be of any length for a few bytes.
const MAX_SPLAT_SCALES: usize = 1 << 24;

pub const LAYOUTS: Layouts = Layouts {
    attrs: &[],
    types: layouts! {
        "calibrated" = 3 { expressed: TYPE, min: Double, max: Double };
        Layout::Custom {
            code: 1,
            fields: &[NUMBER, TYPE, Signed, Signed],
            join: |cx, f| Some(*Unspecified::new(cx, storage(cx, f, 2)?, None)),
            split: |cx, ty| fields(cx, ty, ty.cast::<Unspecified>(cx)?.expressed(cx).is_none().then_some(&[])?, &[]),
        },
        Layout::Custom {
            code: 2,
            fields: &[NUMBER, TYPE, TYPE, Signed, Signed],
            join: |cx, f| Some(*Unspecified::new(cx, storage(cx, f, 3)?, f[2]?.as_type(cx))),
            split: |cx, ty| fields(cx, ty, &[ty.cast::<Unspecified>(cx)?.expressed(cx)?.to_attr(cx)], &[]),
        },
        Layout::Custom {
            code: 4,
            fields: &[NUMBER, TYPE, TYPE, Double, Signed, Signed, Signed],
            join: join_per_tensor,
            split: split_per_tensor,
        },
        Layout::Custom {
            code: 5,
            fields: &[NUMBER, TYPE, TYPE, NUMBER, Signed, Signed, Counted(&Double), SignedArray],
            join: join_per_axis,
            split: split_per_axis,
        },
        Layout::Custom {
            code: 6,
            fields: &[NUMBER, TYPE, TYPE, Signed, Signed, SignedArray, SignedArray, Required, Required],
            join: join_blocks,
            split: split_blocks,
        },
    },
};

/// The storage that the fields state, whose two limits start at the field `limits`.
fn storage(cx: &Context, f: &[Option<Attr>], limits: usize) -> Option<Storage> {
    let ty = f[1]?.as_type(cx).filter(|ty| ty.is_int(cx))?;
    let (min, max) = (f[limits]?.as_i64(cx)?, f[limits + 1]?.as_i64(cx)?);
    Some(Storage { width: ty.width(cx)?, is_signed: f[0]?.as_i64(cx)? & 1 == 1, min, max })
}

/// The fields of a type that has these before and after its limits.
fn fields(cx: &Context, ty: Type, before: &[Attr], after: &[Attr]) -> Option<Fields> {
    let storage = Storage::of(cx, ty)?;
    let start = [I64::make(cx, storage.is_signed.into()), storage.ty(cx).to_attr(cx)];
    let limits = [storage.min, storage.max].map(|limit| I64::make(cx, limit));
    Some([&start, before, &limits, after].concat().into_iter().map(Some).collect())
}

fn join_per_tensor(cx: &Context, f: &[Option<Attr>]) -> Option<Type> {
    let (scale, zero_point) = (f[3]?.get::<F64>(cx)?, f[4]?.as_i64(cx)?);
    Some(*Uniform::new(cx, storage(cx, f, 5)?, f[2]?.as_type(cx)?, vec![scale], &[zero_point], None, None))
}

fn split_per_tensor(cx: &Context, ty: Type) -> Option<Fields> {
    let it = ty.cast::<Uniform>(cx).filter(|it| it.is_per_tensor(cx))?;
    let (scale, zero_point) = (F64::make(cx, it.scales(cx)[0]), I64::make(cx, it.zero_points(cx)[0]));
    fields(cx, ty, &[it.expressed(cx).to_attr(cx), scale, zero_point], &[])
}

fn join_per_axis(cx: &Context, f: &[Option<Attr>]) -> Option<Type> {
    let (scales, zero_points) = (f[6]?.get::<ArrayOf<F64>>(cx)?, f[7]?.get::<I64Array>(cx)?);
    Some(*Uniform::new(cx, storage(cx, f, 4)?, f[2]?.as_type(cx)?, scales, zero_points, f[3]?.as_i64(cx), None))
}

fn split_per_axis(cx: &Context, ty: Type) -> Option<Fields> {
    let it = ty.cast::<Uniform>(cx)?;
    let before = [it.expressed(cx).to_attr(cx), I64::make(cx, it.axis(cx)?)];
    fields(cx, ty, &before, &[ArrayOf::<F64>::make(cx, it.scales(cx)), I64Array::make(cx, it.zero_points(cx))])
}

fn join_blocks(cx: &Context, f: &[Option<Attr>]) -> Option<Type> {
    let (storage, dims, sizes) = (storage(cx, f, 3)?, f[5]?.get::<I64Array>(cx)?, f[6]?.get::<I64Array>(cx)?);
    let (scales, zero_points) = (f[7]?.as_dense(cx)?, f[8]?.as_dense(cx)?);
    let counts = scales.ty().shape(cx);
    let fits = dims.len() == sizes.len() && !counts.is_empty() && zero_points.ty().shape(cx) == counts;
    (fits && (!scales.is_splat() || scales.len(cx) <= MAX_SPLAT_SCALES)).then_some(())?;
    let blocks = Blocks { sizes: dims.iter().copied().zip(sizes.iter().copied()).collect(), counts: counts.into() };
    let zero_points = zero_points.ints(cx)?.map(|zero| zero.resize(64, storage.is_signed).to_i64());
    let (scales, zero_points) =
        (scales.floats(cx)?.map(Float::to_f64).collect(), zero_points.collect::<Option<Vec<_>>>()?);
    Some(*Uniform::new(cx, storage, f[2]?.as_type(cx)?, scales, &zero_points, None, Some(blocks)))
}

fn split_blocks(cx: &Context, ty: Type) -> Option<Fields> {
    let it = ty.cast::<Uniform>(cx)?;
    let (blocks, expressed, stored) = (it.blocks(cx)?, it.expressed(cx), it.storage(cx).ty(cx));
    let (dims, sizes): (Vec<_>, Vec<_>) = blocks.sizes.into_iter().unzip();
    let scales = it.scales(cx).into_iter().map(|scale| Attr::number(cx, expressed, scale));
    let zero_points = it.zero_points(cx).iter().map(|&zero| Attr::int(cx, stored, zero));
    let after = [
        I64Array::make(cx, &dims),
        I64Array::make(cx, &sizes),
        Attr::dense_elements(cx, Type::tensor(cx, &blocks.counts, expressed), scales),
        Attr::dense_elements(cx, Type::tensor(cx, &blocks.counts, stored), zero_points),
    ];
    fields(cx, ty, &[expressed.to_attr(cx)], &after)
}
