//! Indices that are numbers where they are known and values where they are not, and slices made of them.

use crate::arith;
use terrace_ir::prelude::*;

/// An offset, a size or a stride.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Mixed {
    Static(i64),
    Dynamic(Value),
}

impl From<i64> for Mixed {
    fn from(number: i64) -> Self {
        Self::Static(number)
    }
}

impl From<Value> for Mixed {
    fn from(value: Value) -> Self {
        Self::Dynamic(value)
    }
}

impl Mixed {
    /// The value, or a new constant of type `index`.
    pub fn to_value(self, b: &mut Builder) -> Value {
        match self {
            Self::Static(number) => arith::constant_index(b, number),
            Self::Dynamic(value) => value,
        }
    }

    /// The number, or [`DYNAMIC`], as a type spells it.
    pub fn or_dynamic(self) -> i64 {
        match self {
            Self::Static(number) => number,
            Self::Dynamic(_) => DYNAMIC,
        }
    }

    /// The number, also where a constant op holds it.
    pub fn constant(self, ir: &Body) -> Option<i64> {
        match self {
            Self::Static(number) => Some(number),
            Self::Dynamic(value) => value.constant_i64(ir).filter(|&number| number != DYNAMIC),
        }
    }

    /// The same index, static if it is a constant.
    pub fn folded(self, ir: &Body) -> Self {
        self.constant(ir).map_or(self, Self::Static)
    }

    /// Whether the two are known to be equal: they are one value, or ask for the same size of the same tensor.
    pub fn is_same(self, ir: &Body, other: Self) -> bool {
        let query = |index: Self| {
            let Self::Dynamic(index) = index else { return None };
            let dim = index.defined_by::<crate::tensor::Dim>(ir)?;
            Some((dim.source(ir), dim.index(ir).constant_i64(ir)?))
        };
        self == other || query(self).is_some_and(|ours| query(other) == Some(ours))
    }

    pub fn plus(self, b: &mut Builder, other: impl Into<Self>) -> Self {
        match (self.folded(b), other.into().folded(b)) {
            (Self::Static(0), sum) | (sum, Self::Static(0)) => sum,
            (left, right) => left.combine(b, right, i64::checked_add, arith::addi),
        }
    }

    pub fn minus(self, b: &mut Builder, other: impl Into<Self>) -> Self {
        match (self.folded(b), other.into().folded(b)) {
            (difference, Self::Static(0)) => difference,
            (left, right) => left.combine(b, right, i64::checked_sub, arith::subi),
        }
    }

    pub fn times(self, b: &mut Builder, other: impl Into<Self>) -> Self {
        match (self.folded(b), other.into().folded(b)) {
            (Self::Static(1), product) | (product, Self::Static(1)) => product,
            (left, right) => left.combine(b, right, i64::checked_mul, arith::muli),
        }
    }

    fn combine(
        self,
        b: &mut Builder,
        other: Self,
        now: fn(i64, i64) -> Option<i64>,
        later: fn(&mut Builder, Value, Value) -> Value,
    ) -> Self {
        if let (Self::Static(left), Self::Static(right)) = (self, other)
            && let Some(number) = now(left, right).filter(|&number| number != DYNAMIC)
        {
            return number.into();
        }
        let (left, right) = (self.to_value(b), other.to_value(b));
        later(b, left, right).into()
    }
}

/// A list from its numbers, with one of `values` for each [`DYNAMIC`] among them.
pub fn join(numbers: &[i64], values: &[Value]) -> Vec<Mixed> {
    let mut values = values.iter();
    let item = |&number: &i64| if number == DYNAMIC { values.next().map(|&v| v.into()) } else { Some(number.into()) };
    numbers.iter().filter_map(item).collect()
}

/// The inverse of [`join`].
pub fn split(list: &[Mixed]) -> (Vec<i64>, Values) {
    let values = list.iter().filter_map(|item| match *item {
        Mixed::Static(_) => None,
        Mixed::Dynamic(value) => Some(value),
    });
    (list.iter().map(|item| item.or_dynamic()).collect(), values.collect())
}

pub fn to_values(b: &mut Builder, list: &[Mixed]) -> Values {
    list.iter().map(|item| item.to_value(b)).collect()
}

/// The list that an op keeps in a group of operands and an `array<i64>`.
pub fn read(ir: &Body, op: Op, values: Field, numbers: Field) -> Vec<Mixed> {
    join(op.value_of::<I64Array>(ir, numbers).unwrap_or_default(), &op.group(ir, values))
}

/// Replaces the list that [`read`] reads.
pub fn write(ir: &mut Body, op: Op, values: Field, numbers: Field, list: &[Mixed]) {
    let parts = split(list);
    op.set_group(ir, values, &parts.1);
    op.set(ir, numbers, I64Array::make(ir, &parts.0));
}

/// Checks that such a list has `count` items, and a value for each that is dynamic.
pub fn verify(ir: &Body, op: Op, values: Field, numbers: Field, count: usize) -> Result<()> {
    let (name, given) = (op.def(ir).value_field(values).name, op.group_range(ir, values).len());
    let numbers = op.value_of::<I64Array>(ir, numbers).unwrap_or_default();
    ensure!(numbers.len() == count, "needs {count} items in its '{name}', not {}", numbers.len());
    let wanted = numbers.iter().filter(|&&number| number == DYNAMIC).count();
    ensure!(given == wanted, "has {wanted} dynamic items in its '{name}', but {given} values for them");
    Ok(())
}

/// `[4, %n]`, for `custom<mixed::LIST>($values, $numbers)`.
pub const LIST: Directive = Directive {
    parse: |p, d, fields| parse_list(p, d, "[", "]", fields[0], fields[1]),
    print: |op, p, fields| print_list(p, "[", "]", &read(p.ir, op, fields[0], fields[1])),
};

/// Reads numbers and values between two brackets into an op's fields.
pub fn parse_list(p: &mut Parser, d: &mut Draft, open: &str, close: &str, values: Field, numbers: Field) -> Result<()> {
    let items = p.list(open, close, |p| {
        if !p.at("%") {
            return p.integer();
        }
        d.operands(values, [p.operand()?]);
        Ok(DYNAMIC)
    })?;
    d.set_value::<I64Array>(p.cx, numbers, &items);
    Ok(())
}

pub fn print_list(p: &mut Printer, open: &str, close: &str, list: &[Mixed]) {
    p.list(open, close, list, |p, item| match *item {
        Mixed::Static(number) => p.integer(number),
        Mixed::Dynamic(value) => p.value(value),
    });
}

/// Along each dimension, `size` elements that start at `offset` and lie `stride` apart.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Slice {
    pub offsets: Vec<Mixed>,
    pub sizes: Vec<Mixed>,
    pub strides: Vec<Mixed>,
}

/// The operands and attributes that hold a [`Slice`], in the order of its fields.
pub(crate) fn slice_fields(def: &OpDef) -> Option<[(Field, Field); 3]> {
    let values = def.operands.iter().position(|group| group.name == "offsets")?;
    let numbers = def.slot_named("static_offsets")?;
    let is_whole = def.operands.get(values + 2).is_some_and(|group| group.name == "strides")
        && def.slot_named("static_strides") == Some(numbers + 2);
    is_whole.then(|| [0, 1, 2].map(|list| (Field::Operand(values as u8 + list), Field::Attr(numbers as u8 + list))))
}

impl Slice {
    /// A slice without gaps.
    pub fn new(offsets: Vec<Mixed>, sizes: Vec<Mixed>) -> Self {
        Self { strides: vec![1.into(); sizes.len()], offsets, sizes }
    }

    /// The slice of these sizes at the origin.
    pub fn at_origin(sizes: Vec<Mixed>) -> Self {
        Self::new(vec![0.into(); sizes.len()], sizes)
    }

    /// The slice of any op that has `offsets`, `sizes` and `strides` as `tensor.extract_slice` has.
    pub fn of(ir: &Body, op: Op) -> Option<Self> {
        let [offsets, sizes, strides] =
            slice_fields(op.def(ir))?.map(|(values, numbers)| read(ir, op, values, numbers));
        Some(Self { offsets, sizes, strides })
    }

    /// Gives this slice to an op that has one.
    pub fn write_to(&self, ir: &mut Body, op: Op) {
        for ((values, numbers), list) in slice_fields(op.def(ir)).into_iter().flatten().zip(self.lists()) {
            write(ir, op, values, numbers, list);
        }
    }

    /// Builds an op that takes `operands` and then this slice.
    pub(crate) fn build<V: OpView>(&self, b: &mut Builder, results: &[Type], operands: &[Value]) -> V {
        let (mut state, lists) = (OpState::new(V::def(), b.loc), self.lists().map(split));
        let groups: Vec<&[Value]> = operands.chunks(1).chain(lists.iter().map(|list| &list.1[..])).collect();
        state.set_operand_groups(b.cx, &groups);
        state.set_result_groups(b.cx, &results.chunks(1).collect::<Vec<_>>());
        for ((_, numbers), list) in slice_fields(V::def()).into_iter().flatten().zip(&lists) {
            state.set(numbers, I64Array::make(b.cx, &list.0));
        }
        V::wrap(b.create(state))
    }

    fn lists(&self) -> [&[Mixed]; 3] {
        [&self.offsets, &self.sizes, &self.strides]
    }

    /// The sizes as a type spells them.
    pub fn shape(&self) -> Vec<i64> {
        self.sizes.iter().map(|size| size.or_dynamic()).collect()
    }

    /// The same slice, static wherever it is constant and could be written so.
    pub fn folded(&self, ir: &Body) -> Self {
        let fold = |list: &[Mixed], least: i64| {
            list.iter().map(|&item| item.constant(ir).filter(|&n| n >= least).map_or(item, Mixed::Static)).collect()
        };
        Self { offsets: fold(&self.offsets, 0), sizes: fold(&self.sizes, 0), strides: fold(&self.strides, i64::MIN) }
    }

    /// Whether it is known to be all of something of this shape.
    pub fn covers(&self, ir: &Body, shape: &[i64]) -> bool {
        let all = |list: &[Mixed], number| list.iter().all(|item| item.constant(ir) == Some(number));
        let sizes = self.sizes.iter().map(|size| size.constant(ir));
        all(&self.offsets, 0) && all(&self.strides, 1) && sizes.eq(shape.iter().map(|&size| Some(size)))
    }

    /// The dimensions of the slice that remain in `shape`, if that only lacks some of size 1.
    pub fn kept_dims(&self, shape: &[i64]) -> Option<Vec<usize>> {
        kept_dims(&self.shape(), shape.len(), |dim, kept| self.sizes[dim].or_dynamic() == shape[kept])
    }

    /// Checks that what is static stays inside `shape`.
    pub fn check_bounds(&self, shape: &[i64]) -> Result<()> {
        for (dim, &extent) in shape.iter().enumerate().filter(|(_, extent)| **extent != DYNAMIC) {
            let Mixed::Static(offset) = self.offsets[dim] else { continue };
            let is_empty = self.sizes[dim] == 0.into();
            ensure!(
                offset < extent || is_empty && offset == extent,
                "starts at {offset} in dimension {dim}, which has only {extent} elements"
            );
            if let (Mixed::Static(size @ 1..), Mixed::Static(stride)) = (self.sizes[dim], self.strides[dim]) {
                let last = i128::from(offset) + i128::from(size - 1) * i128::from(stride);
                ensure!(last < extent.into(), "reaches {last} in dimension {dim}, which has only {extent} elements");
            }
        }
        Ok(())
    }

    /// Reads an op's slice, checking that it has so many offsets, sizes and strides.
    pub(crate) fn verified(ir: &Body, op: Op, counts: [usize; 3]) -> Result<Self> {
        for ((values, numbers), count) in slice_fields(op.def(ir)).into_iter().flatten().zip(counts) {
            verify(ir, op, values, numbers, count)?;
        }
        let slice = Self::of(ir, op).unwrap_or_default();
        for (what, list) in [("offset", &slice.offsets), ("size", &slice.sizes)] {
            if let Some(Mixed::Static(number)) = list.iter().find(|item| matches!(item, Mixed::Static(..0))) {
                bail!("cannot have the negative {what} {number}");
            }
        }
        Ok(slice)
    }
}

/// Picks `count` dimensions of `full` in order, each the first that `fits` its place, and leaves out only sizes of 1.
pub(crate) fn kept_dims(full: &[i64], count: usize, fits: impl Fn(usize, usize) -> bool) -> Option<Vec<usize>> {
    let mut kept = Vec::with_capacity(count);
    for (dim, &size) in full.iter().enumerate() {
        if kept.len() < count && fits(dim, kept.len()) {
            kept.push(dim);
        } else if size != 1 {
            return None;
        }
    }
    (kept.len() == count).then_some(kept)
}
