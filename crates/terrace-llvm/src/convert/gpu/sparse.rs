//! The ops on sparse matrices, as calls of MLIR's wrappers of cuSPARSE. Those are in its library, and not in terrace.

use super::host::{extent, on_stream};
use crate::convert::*;
use crate::dialect as llvm;
use terrace_dialects::gpu::{self, SpGEMMStep};
use terrace_ir::prelude::*;

/// What a function gives back.
#[derive(Clone, Copy)]
enum Gives {
    /// What the op does, if anything.
    Result,
    /// A handle of cuSPARSELt, in so many bytes that it is passed first.
    Handle(i64),
    /// Three sizes, in a list that it is passed first.
    List,
    /// Three sizes, whose addresses it is passed last.
    Sizes,
}

pub(super) fn is_handle(cx: &Context, ty: Type) -> bool {
    ty.is::<gpu::SpMat>(cx) || ty.is::<gpu::DnTensor>(cx) || ty.is::<gpu::SpGEMMState>(cx)
}

/// A matrix with two of four elements belongs to cuSPARSELt, and so does a dense one that is multiplied with it.
fn is_for_lt(ir: &Body, handle: Value) -> bool {
    let is_pruned = |matrix: Value| matrix.defined_by::<gpu::Create2To4SpMat>(ir).is_some();
    let mut products = handle.users(ir).filter_map(|user| user.cast::<gpu::SpMM>(ir));
    is_pruned(handle) || handle.ty(ir).is::<gpu::DnTensor>(ir) && products.any(|product| is_pruned(product.spmat_a(ir)))
}

/// The function for an op after its `mgpu`, and its arguments before the stream. Each is a field of the op, or with `#`
/// the code for the type of a field's indices, or with `@` for that of its values.
#[rustfmt::skip]
fn function(ir: &Body, op: Op) -> Option<(&'static str, &'static str, Gives)> {
    let mut handles = op.operands(ir).iter().copied().chain(op.results(ir)).filter(|value| is_handle(ir, value.ty(ir)));
    let first = handles.next()?;
    let is_matrix = first.defined_by::<gpu::CreateDnTensor>(ir).is_some_and(|dense| dense.dims(ir).len() == 2);
    let (name, arguments) = match (op.def(ir).mnemonic(), is_for_lt(ir, first)) {
        ("create_2to4_spmat", _) => return Some(("CusparseLtCreate2To4SpMat", "rows cols memref @memref", Gives::Handle(44104))),
        ("create_dn_tensor", true) => return Some(("CreateCuSparseLtDnMat", "dims memref @memref", Gives::Handle(11032))),
        ("spmm_buffer_size", true) => {
            return Some(("CuSparseLtSpMMBufferSize", "modeA modeB spmatA dnmatB dnmatC precision pruneFlag", Gives::List));
        }
        ("spmat_get_size", _) => return Some(("SpMatGetSize", "spmat", Gives::Sizes)),
        ("create_dn_tensor", _) => (if is_matrix { "CreateDnMat" } else { "CreateDnVec" }, "dims memref @memref"),
        ("destroy_dn_tensor", true) => ("DestroyCuSparseLtDnMat", "dnTensor"),
        ("destroy_dn_tensor", _) => (if is_matrix { "DestroyDnMat" } else { "DestroyDnVec" }, "dnTensor"),
        ("create_coo", _) => ("CreateCoo", "rows cols nnz rowIdxs colIdxs values #colIdxs @values"),
        ("create_coo_aos", _) => ("CreateCooAoS", "rows cols nnz idxs values #idxs @values"),
        ("create_csr", _) => ("CreateCsr", "rows cols nnz rowPos colIdxs values #rowPos #colIdxs @values"),
        ("create_csc", _) => ("CreateCsc", "rows cols nnz colPos rowIdxs values #colPos #rowIdxs @values"),
        ("create_bsr", _) => ("CreateBsr", "brows bcols bnnz rBlockSize cBlockSize bRowPos bColIdxs values #bRowPos #bColIdxs @values"),
        ("destroy_sp_mat", true) => ("DestroyCuSparseLtSpMat", "spmat"),
        ("destroy_sp_mat", _) => ("DestroySpMat", "spmat"),
        ("set_csr_pointers", _) => ("SetCsrPointers", "spmat positions coordinates values"),
        ("spmv_buffer_size", _) => ("SpMVBufferSize", "modeA spmatA dnX dnY @computeType"),
        ("spmv", _) => ("SpMV", "modeA spmatA dnX dnY @computeType buffer"),
        ("spmm_buffer_size", _) => ("SpMMBufferSize", "modeA modeB spmatA dnmatB dnmatC @computeType"),
        ("spmm", true) => ("CuSparseLtSpMM", "spmatA dnmatB dnmatC buffers"),
        ("spmm", _) => ("SpMM", "modeA modeB spmatA dnmatB dnmatC @computeType buffers"),
        ("sddmm_buffer_size", _) => ("SDDMMBufferSize", "modeA modeB dnmatA dnmatB spmatC @computeType"),
        ("sddmm", _) => ("SDDMM", "modeA modeB dnmatA dnmatB spmatC @computeType buffer"),
        ("spgemm_create_descr", _) => ("SpGEMMCreateDescr", ""),
        ("spgemm_destroy_descr", _) => ("SpGEMMDestroyDescr", "desc"),
        ("spgemm_copy", _) => ("SpGEMMCopy", "desc modeA modeB spmatA spmatB spmatC @computeType"),
        _ => {
            let computes = op.cast::<gpu::SpGEMMWorkEstimationOrCompute>(ir)?.kind(ir) == SpGEMMStep::Compute;
            (if computes { "SpGEMMCompute" } else { "SpGEMMWorkEstimation" }, "desc modeA modeB spmatA spmatB spmatC @computeType bufferSz buffer")
        }
    };
    Some((name, arguments, Gives::Result))
}

/// The number of CUDA's `cudaDataType` for `ty`.
fn value_code(cx: &Context, ty: Type) -> Result<i64> {
    let [real, complex] = match ty.complex_part(cx).unwrap_or(ty) {
        Type::F32 => [0, 4],
        Type::F64 => [1, 5],
        Type::F16 => [2, 6],
        Type::I8 => [3, 7],
        Type::I32 => [10, 11],
        Type::BF16 => [14, 15],
        Type::I16 => [20, 21],
        _ => bail!("cuSPARSE has no values of {}", ty.show(cx)),
    };
    Ok(if ty.complex_part(cx).is_some() { complex } else { real })
}

fn code(ir: &Body, op: Op, word: &str) -> Result<i64> {
    let name = word.trim_start_matches(['#', '@']);
    let element = || Some(operands_named(ir, op, name)?.first()?.ty(ir).element(ir));
    let ty = element().or_else(|| op.attr(ir, "computeType")?.as_type(ir)).unwrap_or(Type::NONE);
    let pruning = || operands_named(ir, op, "spmatA")?[0].defined_by::<gpu::Create2To4SpMat>(ir);
    Ok(match (word, word.starts_with('#'), ty) {
        (_, true, Type::I16) | ("precision", _, Type::I32) => 1,
        (_, true, Type::I32) => 2,
        (_, true, Type::I64 | Type::INDEX) => 3,
        ("precision", _, Type::F16) => 0,
        (_, true, _) | ("precision", ..) => bail!("cuSPARSE cannot use {} here", ty.show(ir)),
        ("pruneFlag", ..) => pruning().map_or(0, |matrix| matrix.prune_flag(ir).value()),
        ("modeA" | "modeB", ..) => {
            op.attr(ir, word).and_then(|it| it.get::<gpu::TransposeMode>(ir)).map_or(0, |it| it.value())
        }
        _ => value_code(ir, ty)?,
    })
}

fn operands_named(ir: &Body, op: Op, name: &str) -> Option<Values> {
    let index = op.def(ir).operands.iter().position(|group| group.name == name)?;
    Some(op.group(ir, Field::Operand(index as u8)))
}

fn check_counts(ir: &Body, op: Op, name: &str) -> Result<()> {
    let count = |field: &str| operands_named(ir, op, field).map(|values| values.len());
    let sizes = op.cast::<gpu::SpMMBufferSize>(ir).map(|op| op.buffer_szs(ir).len());
    let (buffers, dims) = (if name.contains("Lt") { 3 } else { 1 }, if name.ends_with("Vec") { 1 } else { 2 });
    ensure!(count("buffers").or(sizes).is_none_or(|found| found == buffers), "it needs {buffers} scratch buffers");
    ensure!(count("dims").is_none_or(|found| found == dims), "it needs {dims} sizes");
    Ok(())
}

fn on_stack(cv: &mut LlvmConverter, bytes: i64) -> Value {
    let (pointer, bytes) = (llvm::ptr(cv), llvm::int(cv, Type::I64, bytes));
    let room = llvm::Alloca::build(cv, pointer, bytes, Type::I8);
    room.set_alignment(cv, 16);
    room.res(cv)
}

pub(super) fn lower(op: Op, cv: &mut LlvmConverter) -> Result<()> {
    let (name, words, gives) = function(cv, op).ok_or_else(|| error!("it works on no sparse matrix"))?;
    check_counts(cv, op, name)?;
    let mut arguments = Vec::new();
    for word in words.split_whitespace() {
        let Some(values) = operands_named(cv, op, word) else {
            let code = code(cv, op, word)?;
            arguments.push(llvm::int(cv, Type::I32, code));
            continue;
        };
        for value in values {
            arguments.push(if value.ty(cv).is_memref(cv) { extent(cv, value)?.0 } else { cv.operand(value) });
        }
    }
    let mut given = match gives {
        Gives::Result => Values::new(),
        Gives::Handle(bytes) => Values::from_slice(&[on_stack(cv, bytes)]),
        Gives::List | Gives::Sizes => {
            let list = on_stack(cv, 24);
            (0..3).map(|index: i32| llvm::gep(cv, Type::I64, list, &[index.into()])).collect()
        }
    };
    match gives {
        Gives::Sizes => arguments.extend(given.clone()),
        _ => _ = arguments.splice(..0, given.first().copied()),
    }
    let own = op.results(cv).first().copied().filter(|&first| given.is_empty() && Some(first) != gpu::token(cv, op));
    let result = own.map(|result| cv.ty(result.ty(cv))).transpose()?;
    on_stream(op, cv, |cv, stream| {
        arguments.push(stream);
        given.extend(call_external(cv, &format!("mgpu{name}"), &arguments, result));
        let has_sizes = matches!(gives, Gives::List | Gives::Sizes);
        Ok(if has_sizes { given.into_iter().map(|size| llvm::load(cv, Type::I64, size)).collect() } else { given })
    })
}
