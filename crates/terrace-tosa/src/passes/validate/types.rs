//! The combinations of element types that the specification gives each op.

use crate::dialect::*;
use terrace_ir::prelude::*;

/// Combinations are separated by commas. Each has the types that [`signature`] lists, or one type for all of them. `&`
/// names what it needs beyond what its types do, and a `*` marks one that came after version 1.0.
fn combinations(op: &str) -> Option<String> {
    const FLOATS: &str = "f16, f32, bf16";
    const BYTE_FLOATS: &str = "f8e4m3, f8e5m2";
    const BITS: &str = "i8, i16, i32, i64*";
    const BLOCKS: &str = "f4e2m1, f6e2m3, f6e3m2, f8e4m3, f8e5m2, mxint8";
    let each =
        |types: &str, form: &str| types.split(", ").map(|ty| form.replace('T', ty)).collect::<Vec<_>>().join(", ");
    let list = |parts: &[&str]| parts.join(", ");
    Some(match op {
        "erf" | "sigmoid" | "tanh" | "pow" | "ceil" | "floor" | "cos" | "sin" | "exp" | "log" | "reciprocal"
        | "rsqrt" | "reduce_product" => FLOATS.into(),
        "logical_and" | "logical_or" | "logical_xor" | "logical_not" | "reduce_all" | "reduce_any" => "bool".into(),
        "arithmetic_right_shift" | "bitwise_and" | "bitwise_or" | "bitwise_xor" | "bitwise_not" => BITS.into(),
        "logical_left_shift" | "logical_right_shift" => "i8 &any, i16 &any, i32 &any, i64*".into(),
        "intdiv" => "i32 &any, i64*".into(),
        "clz" => "i32, i64*".into(),
        "add" | "sub" => list(&["i32 &any, i64*", FLOATS]),
        "maximum" | "minimum" | "abs" | "reduce_sum" => list(&["i32, i64*", FLOATS]),
        "mul" => list(&["i8 i8 i32, i16 i16 i32, i32 &any, i64*", FLOATS]),
        "negate" | "reduce_max" | "reduce_min" => list(&[BITS, FLOATS]),
        "select" => list(&["bool", BITS, FLOATS]),
        "equal" | "greater" | "greater_equal" => list(&["i64 i64 bool*", &each("i32, f16, f32, bf16", "T T bool")]),
        "clamp" => list(&["i8, i16 &int16", FLOATS]),
        "table" => "i8, i16 i16 i32 &int16".into(),
        "max_pool2d" => list(&["i8, i16 &int16", FLOATS, BYTE_FLOATS]),
        "avg_pool2d" => {
            list(&["i8 i32 i8, i16 i32 i16 &int16, f16", &each(FLOATS, "T f32 T"), &each(BYTE_FLOATS, "T f16 T")])
        }
        "conv2d" | "conv3d" | "depthwise_conv2d" | "transpose_conv2d" => list(&[
            "i8 i8 i32 i32 i32, i8 i4 i32 i32 i32, i16 i8 i48 i48 i48, f16",
            &each(FLOATS, "T T T f32 T"),
            &each(BYTE_FLOATS, "T T f16 f16 f16"),
        ]),
        "matmul" => list(&[
            "i8 i8 i32, i16 i16 i48, f16",
            &each(FLOATS, "T T f32"),
            &each(BYTE_FLOATS, "T T f16, T T f32*"),
            &each("f16, f32", "f8e4m3 f8e5m2 T*, f8e5m2 f8e4m3 T*"),
        ]),
        "argmax" => list(&[
            "i16 i32 &int16",
            &each(&list(&["i8", FLOATS, BYTE_FLOATS]), "T i32, T i64*"),
            "i16 i64*, i32 i64*, i64*",
        ]),
        "fft2d" | "rfft2d" => "f32 &fft".into(),
        "concat" => list(&["bool, i8, i16 &int16, i32, i64*", FLOATS, BYTE_FLOATS]),
        "pad" | "reshape" | "reverse" | "slice" | "tile" | "transpose" => list(&["bool", BITS, FLOATS, BYTE_FLOATS]),
        "gather" | "scatter" => {
            list(&[&each(&list(&["i8, i16, i32", FLOATS, BYTE_FLOATS]), "T i32 T, T i64 T*"), "i64*"])
        }
        "resize" => list(&["i8, i8 i32, i16 &int16, i16 i48", FLOATS]),
        "cast" => list(&[
            &each("i8, i16, i32", "bool T, T bool, T f16, T f32, T bf16, f16 T, f32 T, bf16 T"),
            &each(
                "i8 i16, i16 i8, i8 i32, i32 i8, i16 i32, i32 i16, f16 f32, f32 f16, bf16 f32, f32 bf16, i32 i64*, i64 i32*",
                "T",
            ),
            &each(FLOATS, "T f8e4m3, f8e4m3 T, T f8e5m2, f8e5m2 T"),
        ]),
        "rescale" => each("i8, i16, i32, i48", "T i8, T i16, T i32"),
        "const" | "identity" => {
            let blocks = each("f4e2m1, f6e2m3, f6e3m2, mxint8, f8e8m0", "T*");
            list(&[
                "bool, i4, i8 &any, i16 &any, i32 &any, i48, i64*",
                FLOATS,
                BYTE_FLOATS,
                if op == "const" { &blocks } else { "bool" },
            ])
        }
        "variable" | "variable_read" | "variable_write" => each("i8, f16, f32", "T &variable"),
        "dim" => each(&list(&["bool, i8, i16, i32, i64, f8e8m0", FLOATS, BLOCKS]), "T* &shape"),
        "cast_from_block_scaled" => each(BLOCKS, "T f8e8m0 f32*, T f8e8m0 bf16*"),
        "cast_to_block_scaled" => each(BLOCKS, "f32 T f8e8m0*, bf16 T f8e8m0*"),
        "matmul_t_block_scaled" => each(BLOCKS, "T f8e8m0 T f8e8m0 f32*"),
        _ => return None,
    })
}

/// The specification's name for an element type, and `None` for one that it does not have.
pub fn name_of(cx: &Context, ty: Type) -> Option<&'static str> {
    const NAMES: [(&str, &str); 17] = [
        ("i1", "bool"),
        ("i4", "i4"),
        ("i8", "i8"),
        ("i16", "i16"),
        ("i32", "i32"),
        ("i48", "i48"),
        ("i64", "i64"),
        ("f16", "f16"),
        ("f32", "f32"),
        ("bf16", "bf16"),
        ("f8E4M3FN", "f8e4m3"),
        ("f8E5M2", "f8e5m2"),
        ("f8E8M0FNU", "f8e8m0"),
        ("f4E2M1FN", "f4e2m1"),
        ("f6E2M3FN", "f6e2m3"),
        ("f6E3M2FN", "f6e3m2"),
        ("!tosa.mxint8", "mxint8"),
    ];
    let spelling = ty.show(cx);
    NAMES.iter().find(|entry| entry.0 == spelling).map(|entry| entry.1)
}

/// The element types of the operands that are data, of the accumulator, and of the results.
fn signature(ir: &Body, op: Op) -> Vec<&'static str> {
    let operands = op.operand_types(ir);
    let data = match op.def(ir).mnemonic() {
        "select" => &operands[1..],
        "rescale" | "negate" | "avg_pool2d" | "pad" | "concat" => &operands[..1],
        "mul" | "matmul" | "scatter" => &operands[..2],
        name if name.contains("conv") => &operands[..3],
        _ => &operands,
    };
    let declared = ["acc_type", "type"].into_iter().filter_map(|name| op.attr(ir, name)?.as_type(ir));
    let all = data.iter().copied().chain(declared).chain(op.result_types(ir)).filter(|ty| !ty.is::<Shape>(ir));
    all.map(|ty| name_of(ir, ty.element(ir).signless(ir)).unwrap_or("?")).collect()
}

/// What a target must have for an op.
pub struct Needs {
    /// One of these.
    pub profiles: Vec<Profile>,
    pub extensions: Vec<Extension>,
    pub is_draft: bool,
}

/// Fails if no profile or extension has the op with these types.
pub fn needs(ir: &Body, op: Op) -> Result<Option<Needs>> {
    let Some(combinations) = combinations(op.def(ir).mnemonic()) else { return Ok(None) };
    let given = signature(ir, op);
    let fits = |combination: &&str| {
        let types: Vec<&str> =
            combination.split([' ', '*']).filter(|word| !word.is_empty() && !word.starts_with('&')).collect();
        types == given || types.len() == 1 && given.iter().all(|&ty| ty == types[0])
    };
    let found = combinations.split(", ").find(fits);
    let found = found.ok_or_else(|| error!("is in no profile or extension with the types ({})", given.join(", ")))?;
    let extension = |word: &str| match word {
        "i4" => Some(Extension::Int4),
        "i48" => Some(Extension::Int16),
        "i64" => Some(Extension::Int64),
        "f8e4m3" | "f8e5m2" if given.contains(&"f8e8m0") => None,
        "f8e4m3" => Some(Extension::Fp8e4m3),
        "f8e5m2" => Some(Extension::Fp8e5m2),
        "f8e8m0" | "f4e2m1" | "f6e2m3" | "f6e3m2" | "mxint8" => Some(Extension::Mxfp),
        _ => Extension::from_keyword(word.trim_start_matches('&')),
    };
    let extensions: Vec<Extension> = found.split([' ', '*']).filter_map(extension).collect();
    let has = |some: &[Extension]| extensions.iter().any(|extension| some.contains(extension));
    let profiles = if has(&[Extension::Int4, Extension::Int16]) {
        vec![Profile::ProInt]
    } else if has(&[Extension::Int64, Extension::Shape])
        || found.contains("&any")
        || given.iter().all(|&ty| ty == "bool")
    {
        vec![Profile::ProInt, Profile::ProFp]
    } else if given.iter().any(|ty| ty.contains('f') || *ty == "mxint8") {
        vec![Profile::ProFp]
    } else {
        vec![Profile::ProInt]
    };
    Ok(Some(Needs { profiles, extensions, is_draft: found.contains('*') }))
}
