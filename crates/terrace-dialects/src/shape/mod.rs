//! Arithmetic on shapes, and constraints that they must meet.

mod canonicalize;
mod fold;
mod ops;
mod syntax;
mod verify;

pub use ops::*;

use terrace_ir::function::Function;
use terrace_ir::prelude::*;

impl Function for Func {
    fn signature(&self, ir: &Body) -> (Types, Types) {
        let (inputs, results) = self.function_type(ir).as_function(ir).unwrap_or_default();
        (inputs.into(), results.into())
    }
}

impl Assuming {
    /// Puts the op's code in its place.
    pub fn inline(self, ir: &mut Body) {
        let block = self.do_region(ir).entry(ir);
        let end = block.last_op(ir).expect("a verified region ends in a yield");
        let yielded = Values::from(end.operands(ir));
        end.erase(ir);
        block.inline_at(ir, Point::Before(*self), &[]);
        self.replace(ir, &yielded);
    }
}

kinds! {
    pub Extents("a dense tensor of indices") -> Vec<i64> {
        read: |cx, attr| {
            let dense = attr.as_dense(cx).filter(|dense| dense.ty().element(cx).is_index())?;
            // A splat can be of any length for a few bytes of text.
            (!dense.is_splat() || dense.len(cx) <= MAX_SPLAT_RANK).then_some(())?;
            dense.ints(cx)?.map(|extent| extent.to_i64()).collect()
        },
        make: |cx, extents| {
            let ty = extent_tensor(cx, extents.len() as i64);
            Attr::dense_ints(cx, ty, extents.into_iter().map(|extent| Int::new(64, extent)))
        },
        parse: |p| Ok(Extents::make(p.cx, p.list("[", "]", Parser::integer)?)),
        print: |p, attr| p.list("[", "]", Extents::read(p.ir, attr).unwrap_or_default(), Printer::integer),
    }
}

const MAX_SPLAT_RANK: usize = 1 << 16;

/// The tensor that holds a shape of this rank, which may be [`DYNAMIC`].
pub fn extent_tensor(cx: &Context, rank: i64) -> Type {
    Type::tensor(cx, &[rank], Type::INDEX)
}

fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    if ty.is::<Size>(b) {
        return Index::read(b, value).map(|size| const_size(b, size));
    }
    if ty.is::<Witness>(b) {
        return value.as_bool().map(|passing| const_witness(b, passing));
    }
    match Extents::read(b, value) {
        Some(extents) if ty.is::<Shape>(b) || ty == extent_tensor(b, extents.len() as i64) => {
            Some(const_shape(b, ty, extents))
        }
        Some(extents) if ty == extent_tensor(b, DYNAMIC) => {
            let known = extent_tensor(b, extents.len() as i64);
            let known = const_shape(b, known, extents);
            Some(crate::tensor::cast(b, ty, known))
        }
        _ => crate::arith::DIALECT.materialize?(b, value, ty),
    }
}
