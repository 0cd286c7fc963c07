use super::{Storage, is_quantized, verify};
use terrace_ir::prelude::*;

fn tensor_element(cx: &Context, ty: Type) -> Type {
    if ty.is_tensor(cx) { ty.element(cx) } else { ty }
}

constraints! {
    Real("a float, or a tensor of floats") = |ty, cx| tensor_element(cx, ty).is_float(cx);
    Quantized("a quantized type, or a tensor of one") = |ty, cx| is_quantized(cx, tensor_element(cx, ty));
    Stored("a signless integer or a quantized type, or a tensor of one") =
        |ty, cx| tensor_element(cx, ty).is_signless_int(cx) || Storage::of(cx, tensor_element(cx, ty)).is_some();
}

dialect! {
    /// Integers that stand for real numbers, and the casts to and from them.
    quant { parts [super::types] extensions [super::bytecode::LAYOUTS] }

    family Cast {
        format "$input attr-dict `:` type($input) `to` type($result)"
        traits [Pure]
        verify verify::same_container
    }

    /// The quantized value nearest to a float: `input / scale + zero point`, rounded and kept in the stored range.
    op QuantizeCast("qcast"): Cast (input: Real) -> (result: Quantized) { verify verify::expressed }

    /// The float that a quantized value stands for: `(stored - zero point) * scale`.
    op DequantizeCast("dcast"): Cast (input: Quantized) -> (result: Real) { verify verify::expressed }

    /// The integer that holds a quantized value, or the reverse. No bit changes.
    op StorageCast("scast"): Cast (input: Stored) -> (result: Stored) { verify verify::stored fold fold_round_trip }
}

fn fold_round_trip(op: StorageCast, f: &mut Folder) -> Option<Folded> {
    let source = op.input(f).defined_by::<StorageCast>(f)?.input(f);
    (source.ty(f) == op.result(f).ty(f)).then_some(source.into())
}
