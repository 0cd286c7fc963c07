//! Moving vectors to and from memory.

use super::loops::{self, ONE};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{arith, memref, scf, vector};
use terrace_ir::Strided;
use terrace_ir::builtin::UnrealizedConversionCast;
use terrace_ir::prelude::*;

/// Up to this stride, loading the gaps too and picking from them is faster than a gather.
const WIDEST_SHUFFLED_STRIDE: i64 = 4;

/// The lanes of a vector, and which of them are in use if not all are.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub count: i64,
    pub mask: Option<Value>,
    used: Mixed,
}

impl Lanes {
    pub fn all(count: i64) -> Self {
        Self { count, mask: None, used: count.into() }
    }

    /// The first `used` of `count` lanes.
    pub fn first(b: &mut Builder, used: Mixed, count: i64) -> Self {
        let ty = Type::vector(b, &[count], Type::I1);
        let mask = match used {
            Mixed::Static(used) if used >= count => None,
            Mixed::Static(used) => Some(vector::constant_mask(b, ty, &[used.max(0)])),
            Mixed::Dynamic(used) => Some(vector::create_mask(b, ty, &[used])),
        };
        Self { count, mask, used }
    }

    pub fn of(self, cx: &Context, element: Type) -> Type {
        Type::vector(cx, &[self.count], element)
    }

    pub fn splat(self, b: &mut Builder, scalar: Value) -> Value {
        let ty = self.of(b, scalar.ty(b));
        match scalar.constant(b).filter(|constant| constant.as_scalar(b).is_some()) {
            Some(constant) => arith::constant(b, constant.splat(b.cx, ty)),
            None => vector::broadcast(b, ty, scalar),
        }
    }

    /// `0, stride, 2 × stride, …`, in integers of type `ty`.
    pub fn steps(self, b: &mut Builder, ty: Type, stride: i64) -> Value {
        let width = ty.width(b).unwrap_or(64);
        let steps = (0..self.count).map(|lane| Int::new(width, lane.wrapping_mul(stride)));
        arith::constant(b, Attr::dense_ints(b.cx, self.of(b.cx, ty), steps))
    }

    /// `used` in the lanes that are in use, and `unused` in the others.
    pub fn choose(self, b: &mut Builder, used: Value, unused: Value) -> Value {
        self.mask.map_or(used, |mask| arith::select(b, mask, used, unused))
    }

    /// Does to each lane what the elementwise `op` does to scalars.
    pub fn apply(self, b: &mut Builder, op: Op, operands: &[Value]) -> Values {
        let mut state = op.state(b);
        state.operands = operands.into();
        state.result_types.iter_mut().for_each(|ty| *ty = self.of(b, *ty));
        b.create(state).results(b)
    }

    fn mask_or_all(self, b: &mut Builder) -> Value {
        self.mask.unwrap_or_else(|| arith::constant_int(b, self.of(b.cx, Type::I1), 1))
    }

    fn zeros(self, b: &mut Builder, element: Type) -> Value {
        arith::constant_number(b, self.of(b.cx, element), 0.0)
    }
}

/// A buffer seen as one row of elements, so that any walk through it is a start and a stride.
#[derive(Clone, Copy)]
pub struct Flat {
    row: Value,
    /// What the buffer holds. `row` has bytes for `i1`, a vector of which is packed in bits, and integers for floats of 16
    /// bits, which LLVM would move one by one under a mask.
    element: Type,
}

impl Flat {
    /// The strides of a buffer that can be flattened, any of which may be [`DYNAMIC`].
    pub fn strides(cx: &Context, ty: Type) -> Option<Vec<i64>> {
        let is_storable = ty.element(cx) == Type::I1 || matches!(ty.element(cx).width(cx), Some(8 | 16 | 32 | 64));
        let strides = ty.strided(cx).filter(|_| is_storable && !ty.shape(cx).contains(&0))?.strides;
        strides.iter().all(|&stride| stride >= 0 || stride == DYNAMIC).then_some(strides)
    }

    pub fn of(b: &mut Builder, buffer: Value) -> Self {
        let ty = buffer.ty(b);
        let Slice { offsets, sizes, strides } = layout(b, buffer);
        let lasts: Vec<Mixed> = sizes.into_iter().map(|size| size.minus(b, 1)).collect();
        let span = loops::offset(b, ONE, &lasts, strides);
        let row_type = match (offsets[0].or_dynamic(), [span.or_dynamic()]) {
            (0, shape) => ty.with_shape(b, &shape),
            (offset, shape) => ty.with_strides(b, &shape, Strided { offset, strides: vec![1] }),
        };
        let mut row = if row_type == ty {
            buffer
        } else {
            memref::reinterpret(b, row_type, buffer, &Slice::new(offsets, vec![span]))
        };
        let element = ty.element(b);
        let stored = match element {
            Type::I1 => Type::I8,
            Type::F16 | Type::BF16 => Type::I16,
            _ => element,
        };
        if stored != element {
            row = UnrealizedConversionCast::build(b, &[row_type.with_element(b.cx, stored)], &[row]).result(b, 0);
        }
        Self { row, element }
    }

    pub fn load_one(self, b: &mut Builder, at: Mixed) -> Value {
        let at = at.to_value(b);
        let stored = memref::load(b, self.row, &[at]);
        self.loaded(b, stored)
    }

    pub fn store_one(self, b: &mut Builder, value: Value, at: Mixed) {
        let (stored, at) = (self.to_store(b, value), at.to_value(b));
        memref::Store::build(b, stored, self.row, &[at]);
    }

    /// Lanes that are not in use are zero, and touch no memory.
    pub fn load(self, b: &mut Builder, at: Mixed, stride: Mixed, lanes: Lanes) -> Value {
        if let (Mixed::Static(stride @ 2..=WIDEST_SHUFFLED_STRIDE), None) = (stride, lanes.mask) {
            let span = Lanes::first(b, (stride * (lanes.count - 1) + 1).into(), stride * lanes.count);
            let all = self.load(b, at, ONE, span);
            return vector::shuffle(b, all, all, &(0..lanes.count).map(|lane| lane * stride).collect::<Vec<_>>());
        }
        if stride != ONE {
            let offsets = strided_offsets(b, stride, lanes);
            return self.gather(b, at, offsets, lanes);
        }
        let (at, element) = (at.to_value(b), self.row.ty(b).element(b));
        let stored = match lanes.mask {
            Some(mask) => {
                let zeros = lanes.zeros(b, element);
                vector::MaskedLoad::build(b, self.row, &[at], mask, zeros).result(b)
            }
            None => vector::load(b, lanes.of(b.cx, element), self.row, &[at]),
        };
        self.loaded(b, stored)
    }

    pub fn gather(self, b: &mut Builder, at: Mixed, offsets: Value, lanes: Lanes) -> Value {
        let (at, mask, zeros) = (at.to_value(b), lanes.mask_or_all(b), lanes.zeros(b, self.row.ty(b).element(b.cx)));
        let stored = vector::gather(b, self.row, &[at], offsets, mask, zeros);
        self.loaded(b, stored)
    }

    pub fn store(self, b: &mut Builder, value: Value, at: Mixed, stride: Mixed, lanes: Lanes) {
        let (stored, at) = (self.to_store(b, value), at.to_value(b));
        match (stride, lanes.mask) {
            (ONE, None) => _ = vector::Store::build(b, stored, self.row, &[at]),
            (ONE, Some(mask)) => _ = vector::MaskedStore::build(b, self.row, &[at], mask, stored),
            _ => {
                let (offsets, mask) = (strided_offsets(b, stride, lanes), lanes.mask_or_all(b));
                vector::Scatter::build(b, None, self.row, &[at], offsets, mask, stored);
            }
        }
    }

    /// Stores integers that may have been truncated. Where LLVM 22 finds that the mask of such a store has one lane, it
    /// writes that lane at its old width, over its neighbours. So one lane is stored as a scalar.
    pub fn store_computed(self, b: &mut Builder, value: Value, at: Mixed, stride: Mixed, lanes: Lanes) {
        let element = value.ty(b).element(b);
        let is_exposed = stride == ONE && lanes.mask.is_some() && element.is_int(b) && element.width(b) < Some(64);
        let first = |b: &mut Builder| {
            let first = vector::extract(b, value, &[], &[0]);
            self.store_one(b, first, at);
            Values::new()
        };
        let all = |b: &mut Builder| {
            self.store(b, value, at, stride, lanes);
            Values::new()
        };
        match lanes.used {
            ONE if is_exposed => _ = first(b),
            Mixed::Dynamic(used) if is_exposed => {
                let one = arith::constant_index(b, 1);
                let is_one = arith::cmpi(b, used, one, arith::CmpIPredicate::Eq);
                scf::build_if(b, is_one, first, all);
            }
            _ => _ = all(b),
        }
    }

    pub fn prefetch(self, b: &mut Builder, at: Mixed) {
        let at = at.to_value(b);
        memref::Prefetch::build(b, self.row, &[at], false, 3, true);
    }

    fn loaded(self, b: &mut Builder, stored: Value) -> Value {
        match (self.element, stored.ty(b).with_element(b.cx, self.element)) {
            (_, ty) if ty == stored.ty(b) => stored,
            (Type::I1, ty) => arith::trunci(b, ty, stored),
            (_, ty) => arith::bitcast(b, ty, stored),
        }
    }

    fn to_store(self, b: &mut Builder, value: Value) -> Value {
        match (self.element, value.ty(b).with_element(b.cx, self.row.ty(b).element(b))) {
            (_, ty) if ty == value.ty(b) => value,
            (Type::I1, ty) => arith::extui(b, ty, value),
            (_, ty) => arith::bitcast(b, ty, value),
        }
    }
}

/// Offsets of 32 bits let one instruction gather twice the lanes.
fn strided_offsets(b: &mut Builder, stride: Mixed, lanes: Lanes) -> Value {
    match stride {
        Mixed::Static(stride) if i32::try_from(stride.saturating_mul(lanes.count)).is_ok() => {
            lanes.steps(b, Type::I32, stride)
        }
        _ => {
            let stride = stride.to_value(b);
            let (steps, stride) = (lanes.steps(b, Type::INDEX, 1), lanes.splat(b, stride));
            arith::muli(b, steps, stride)
        }
    }
}

/// The offset, sizes and strides of a buffer that has them.
pub fn layout(b: &mut Builder, buffer: Value) -> Slice {
    let (Strided { offset, strides }, sizes) =
        (buffer.ty(b).strided(b).expect("the buffer has strides"), buffer.ty(b).shape(b.cx));
    let numbers = [&[offset], sizes, &strides].concat();
    let metadata = numbers.contains(&DYNAMIC).then(|| *memref::ExtractStridedMetadata::build(b, buffer));
    // The op's results are the base buffer, and then those numbers.
    let known = |(number, result): (i64, usize)| {
        metadata.filter(|_| number == DYNAMIC).map_or(number.into(), |op| op.result(b, result).into())
    };
    let all: Vec<Mixed> = numbers.into_iter().zip(1..).map(known).collect();
    Slice { offsets: all[..1].into(), sizes: all[1..=sizes.len()].into(), strides: all[sizes.len() + 1..].into() }
}
