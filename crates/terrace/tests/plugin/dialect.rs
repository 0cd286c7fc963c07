//! A dialect from outside, which tests that the public API is enough. Its ops and its type parse, fold, inline, bufferize,
//! lower to LLVM and run, and nothing but [`PLUGIN`] tells terrace of them.

use terrace_dialects::{arith, memref};
use terrace_ir::dialect::{Effect, EffectKind, MemoryEffects};
use terrace_ir::prelude::*;
use terrace_llvm::{LlvmConverter, LlvmType, LowerToLlvm};
use terrace_rewrite::Plugin;
use terrace_transforms::bufferize::{Access, Bufferize, Origin};

pub static PLUGIN: Plugin = Plugin { dialects: &[&DIALECT], passes: &[], lowering: &[] };

constraints! {
    Row("a tensor or memref of one static dimension") = |ty, cx| !ty.is_vector(cx) && matches!(*ty.shape(cx), [size] if size > 0);
}

dialect! {
    /// Fixed-point numbers, and one thing to do to a row.
    toy { materialize arith::materialize }

    /// A number with `bits` of its 32 after the point.
    type Fixed("fixed") { params { bits: I64 } format "`<` $bits `>`" verify verify_fixed implements [LlvmType] }

    /// A float as a fixed-point number, rounded toward zero.
    op Pack("pack")(value: f32) -> (result: Fixed) {
        format "$value attr-dict `:` type($result)"
        traits [Pure]
        implements [LowerToLlvm]
    }

    /// A fixed-point number as a float.
    op Unpack("unpack")(value: Fixed) -> (result: f32) {
        format "$value attr-dict `:` type($value)"
        traits [Pure]
        fold fold_unpack
        implements [LowerToLlvm]
    }

    /// Exchanges the first element of a row with the last: in a new tensor, or in the memref itself.
    op SwapEnds("swap_ends")<T: Row>(row: T) -> (result: T?) {
        format "$row attr-dict `:` type($row) (`->` type($result)^)?"
        implements [MemoryEffects, Bufferize, LowerToLlvm]
    }
}

impl Fixed {
    /// The integer that stands for one.
    fn scale(self, cx: &Context) -> f64 {
        f64::from(1 << self.bits(cx))
    }
}

fn verify_fixed(ty: Fixed, cx: &Context) -> Result<()> {
    ensure!((0..31).contains(&ty.bits(cx)), "a fixed-point number has 0 to 30 bits after the point");
    Ok(())
}

/// Unpacking a packed constant only rounds it.
fn fold_unpack(op: Unpack, f: &mut Folder) -> Option<Folded> {
    let constant = f.float(op.value(f).defined_by::<Pack>(f)?.value(f))?;
    let scale = op.value(f).ty(f).cast::<Fixed>(f)?.scale(f);
    Some(Attr::number(f, Type::F32, (constant.to_f64() * scale).trunc() / scale).into())
}

impl LlvmType for Fixed {
    fn llvm_type(&self, _: &Context) -> Result<Type> {
        Ok(Type::I32)
    }
}

impl LowerToLlvm for Pack {
    fn lower(&self, cv: &mut LlvmConverter) -> Result<()> {
        let (value, scale) = (self.value(cv), Fixed::wrap(self.result(cv).ty(cv)).scale(cv));
        let scale = arith::constant_number(cv, Type::F32, scale);
        let scaled = arith::mulf(cv, value, scale);
        let packed = arith::fptosi(cv, Type::I32, scaled);
        cv.replace(**self, &[packed]);
        Ok(())
    }
}

impl LowerToLlvm for Unpack {
    fn lower(&self, cv: &mut LlvmConverter) -> Result<()> {
        let (scale, packed) = (Fixed::wrap(self.value(cv).ty(cv)).scale(cv), cv.operands(**self)[0]);
        let (scale, scaled) = (arith::constant_number(cv, Type::F32, scale), arith::sitofp(cv, Type::F32, packed));
        let value = arith::divf(cv, scaled, scale);
        cv.replace(**self, &[value]);
        Ok(())
    }
}

impl MemoryEffects for SwapEnds {
    fn effects(&self, ir: &Body) -> Vec<Effect> {
        let on = Some(self.row(ir)).filter(|row| row.ty(ir).is_memref(ir));
        [EffectKind::Read, EffectKind::Write]
            .into_iter()
            .filter(|_| on.is_some())
            .map(|kind| Effect { kind, on })
            .collect()
    }
}

impl Bufferize for SwapEnds {
    fn access(&self, _: &Body, _: usize) -> Access {
        Access::UPDATE
    }

    fn origin(&self, _: &Body, _: usize) -> Origin {
        Origin::Same(0)
    }
}

impl LowerToLlvm for SwapEnds {
    fn lower(&self, cv: &mut LlvmConverter) -> Result<()> {
        let row = self.row(cv);
        ensure!(row.ty(cv).is_memref(cv), "it is still on a tensor");
        let [first, last] = [0, row.ty(cv).shape(cv)[0] - 1].map(|position| arith::constant_index(cv, position));
        let [head, tail] = [first, last].map(|position| memref::load(cv, row, &[position]));
        memref::Store::build(cv, head, row, &[last]);
        memref::Store::build(cv, tail, row, &[first]);
        cv.erase(**self);
        Ok(())
    }
}
