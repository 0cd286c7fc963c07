//! The host's ops as calls of the `mgpu*` functions. A token becomes the stream that its work is on.

use super::sparse;
use crate::convert::descriptor::{advanced, field_positions, index_value, lowered, static_layout, times};
use crate::convert::elementwise::resize;
use crate::convert::memref::in_space;
use crate::convert::passes::{in_body, legality};
use crate::convert::runtime::call_for;
use crate::convert::*;
use crate::dialect as llvm;
use terrace_dialects::gpu::{self, AsyncToken, LaunchFunc};
use terrace_dialects::memref;
use terrace_dialects::mixed::{self, Mixed};
use terrace_ir::prelude::*;
use terrace_ir::{Strided, with_stack};
use terrace_rewrite::{Conversion, Legality, PassContext, conversions, pass};
use terrace_transforms::gpu::RESIDENT;

pass! {
    /// Lowers all but the kernels to the llvm dialect. The ops of `gpu` become calls of the `mgpu*` functions, except that
    /// a `gpu.launch_func` stays, with lowered operands.
    pub static GPU_TO_LLVM = "gpu-to-llvm" on module, options {
        /// Pass each memref to the host's functions as just its pointer.
        use_bare_pointers_for_host: bool,
        /// Pass each memref to kernels as just its pointer.
        use_bare_pointers_for_kernels: bool,
        /// Pass each memref to kernels as its pointer and its size in bytes.
        intersperse_sizes_for_kernels: bool,
        /// The bits of an index, or 0 for 64.
        index_bitwidth: u32,
        /// As for `convert-to-llvm`.
        recoverable_asserts: bool,
    }, run
}

/// How a kernel takes a memref.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::convert) enum KernelMemrefs {
    Descriptors,
    Pointers,
    PointersAndSizes,
}

const PATTERNS: Patterns = conversions![
    gpu::Wait => wait,
    gpu::Alloc => alloc,
    gpu::Dealloc => dealloc,
    gpu::Memcpy => copy,
    gpu::Memset => fill,
    gpu::HostRegister | gpu::HostUnregister => register,
    gpu::SetDefaultDevice => choose_device,
    LaunchFunc => launch,
    memref::GetGlobal => resident,
    gpu::CreateDnTensor | gpu::DestroyDnTensor | gpu::DestroySpMat | gpu::SpMatGetSize | gpu::SetCsrPointers => sparse::lower,
    gpu::CreateCoo | gpu::CreateCooAoS | gpu::CreateCsr | gpu::CreateCsc | gpu::CreateBsr | gpu::Create2To4SpMat => sparse::lower,
    gpu::SpMVBufferSize | gpu::SpMV | gpu::SpMMBufferSize | gpu::SpMM | gpu::SDDMMBufferSize | gpu::SDDMM => sparse::lower,
    gpu::SpGEMMCreateDescr | gpu::SpGEMMDestroyDescr | gpu::SpGEMMWorkEstimationOrCompute | gpu::SpGEMMCopy => sparse::lower,
];

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let lowering = Lowering {
        bare_pointers: options.use_bare_pointers_for_host,
        recoverable_asserts: options.recoverable_asserts,
        address_space: super::address_space,
        target_type: |cx, ty| (ty.is::<AsyncToken>(cx) || sparse::is_handle(cx, ty)).then(|| Ok(llvm::ptr(cx))),
        kernel_memrefs: match (options.intersperse_sizes_for_kernels, options.use_bare_pointers_for_kernels) {
            (true, _) => KernelMemrefs::PointersAndSizes,
            (_, true) => KernelMemrefs::Pointers,
            _ => KernelMemrefs::Descriptors,
        },
        ..Lowering::with_index_width(pass.cx, options.index_bitwidth)
    };
    let conversion = conversion_to_llvm(PATTERNS).legality(|op, cv| match op {
        _ if op.is::<LaunchFunc>(cv) => Legality::legal_if(cv.has_legal_types(op)),
        _ if op.is::<gpu::Launch>(cv) => Legality::Unknown,
        _ if gpu::dependencies(cv, op).is_some() => Legality::Illegal,
        _ => legality(op, cv),
    });
    on_host(pass, &conversion, lowering)
}

fn on_host(pass: &mut PassContext, conversion: &Conversion<Lowering>, lowering: Lowering) -> Result<()> {
    if pass.ir.root().is::<gpu::Module>(pass.ir) {
        return Ok(());
    }
    with_stack(|| pass.each_nested(|inner| on_host(inner, conversion, lowering)))?;
    in_body(pass, conversion, lowering)
}

fn new_handle(cv: &mut LlvmConverter, function: &str) -> Value {
    let pointer = llvm::ptr(cv);
    call_for(cv, function, &[], pointer)
}

fn call(cv: &mut LlvmConverter, function: &str, arguments: &[Value]) {
    call_external(cv, function, arguments, None);
}

fn await_on(cv: &mut LlvmConverter, stream: Value, earlier: &[Value]) {
    for &other in earlier {
        let event = new_handle(cv, "mgpuEventCreate");
        call(cv, "mgpuEventRecord", &[event, other]);
        call(cv, "mgpuStreamWaitEvent", &[stream, event]);
        call(cv, "mgpuEventDestroy", &[event]);
    }
}

/// Has `work` build its call on a stream that is past the dependencies of `op`, and replaces that by the results.
pub(super) fn on_stream<Results: IntoIterator<Item = Value>>(
    op: Op,
    cv: &mut LlvmConverter,
    work: impl FnOnce(&mut LlvmConverter, Value) -> Result<Results>,
) -> Result<()> {
    let (tokens, is_async) = (op.group(cv, Field::Operand(0)), gpu::token(cv, op).is_some());
    let (streams, pointer) = (cv.values(&tokens), llvm::ptr(cv));
    let stream = match streams.first() {
        Some(&first) => first,
        None if is_async => new_handle(cv, "mgpuStreamCreate"),
        None => llvm::mlir_zero(cv, pointer),
    };
    await_on(cv, stream, streams.get(1..).unwrap_or_default());
    let results: Values = work(cv, stream)?.into_iter().chain(is_async.then_some(stream)).collect();
    if !is_async {
        call(cv, "mgpuStreamSynchronize", &[stream]);
    }
    replace_all(cv, op, &results)
}

/// Whether nothing after `wait` can use the stream of `token`: it was made in that block, and handed on in a line.
fn ends_at(ir: &Body, wait: Op, mut token: Value) -> bool {
    while token.single_use(ir).is_some()
        && let Some(op) = token.defining_op(ir).filter(|op| op.block(ir) == wait.block(ir))
        && let Some(earlier) = gpu::dependencies(ir, op)
    {
        match earlier.first().filter(|_| !op.is::<gpu::Wait>(ir)) {
            Some(&first) => token = first,
            None => return true,
        }
    }
    false
}

fn wait(op: gpu::Wait, cv: &mut LlvmConverter) -> Result<()> {
    let (tokens, streams) = (op.async_dependencies(cv), cv.operands(*op));
    if op.async_token(cv).is_some() {
        let stream = new_handle(cv, "mgpuStreamCreate");
        await_on(cv, stream, &streams);
        return replace(cv, op, stream);
    }
    for (token, stream) in tokens.into_iter().zip(streams) {
        call(cv, "mgpuStreamSynchronize", &[stream]);
        if ends_at(cv, *op, token) {
            call(cv, "mgpuStreamDestroy", &[stream]);
        }
    }
    replace_all(cv, op, &[])
}

fn generic(b: &mut Builder, address: Value) -> Value {
    in_space(b, address, llvm::ptr(b.cx))
}

fn product(cv: &mut LlvmConverter, sizes: &[Mixed]) -> Mixed {
    sizes.iter().fold(Mixed::Static(1), |count, &size| times(cv, count, size))
}

/// The bytes of `count` elements of a memref of type `ty`.
fn bytes_of(cv: &mut LlvmConverter, ty: Type, count: Mixed) -> Result<Value> {
    let (element, pointer) = (cv.ty(ty.element(cv))?, llvm::ptr(cv));
    let null = llvm::mlir_zero(cv, pointer);
    let end = advanced(cv, element, null, count);
    Ok(llvm::ptrtoint(cv, Type::I64, end))
}

/// The address and the number of the elements of a memref that has no gaps.
pub(super) fn extent(cv: &mut LlvmConverter, buffer: Value) -> Result<(Value, Mixed)> {
    let (ty, shape) = (buffer.ty(cv), buffer.ty(cv).shape(cv.cx));
    let is_dense = |layout: Strided| {
        let mut dims = layout.strides.iter().zip(Strided::contiguous(shape).strides).zip(shape);
        dims.all(|((&stride, dense), &size)| size == 1 || stride == dense && stride != DYNAMIC)
    };
    let is_contiguous = memref::has_identity_layout(cv, ty) || ty.strided(cv).is_some_and(is_dense);
    ensure!(is_contiguous, "a {} may have gaps: copy it to a contiguous buffer first", ty.show(cv));
    let descriptor = Descriptor::of(cv, buffer)?;
    let (start, sizes) = (descriptor.start(cv), descriptor.sizes(cv));
    Ok((generic(cv, start), product(cv, &sizes)))
}

fn alloc(op: gpu::Alloc, cv: &mut LlvmConverter) -> Result<()> {
    let ty = op.memref(cv).ty(cv);
    ensure!(memref::has_identity_layout(cv, ty), "only a memref with the identity layout can be allocated");
    let (space, sizes) = (cv.state.pointer_into(cv, ty)?, mixed::join(ty.shape(cv), &op.dynamic_sizes(cv)));
    let sizes = lowered(cv, &sizes);
    let (count, pointer, is_shared) = (product(cv, &sizes), llvm::ptr(cv), op.host_shared(cv));
    let (bytes, is_shared) = (bytes_of(cv, ty, count)?, llvm::int(cv, Type::I8, is_shared.into()));
    on_stream(*op, cv, |cv, stream| {
        let address = call_for(cv, "mgpuMemAlloc", &[bytes, stream, is_shared], pointer);
        let address = in_space(cv, address, space);
        Descriptor::contiguous(cv, ty, [address; 2], &sizes).map(Some)
    })
}

fn dealloc(op: gpu::Dealloc, cv: &mut LlvmConverter) -> Result<()> {
    let buffer = op.memref(cv);
    let address = Descriptor::of(cv, buffer)?.allocated(cv);
    let address = generic(cv, address);
    on_stream(*op, cv, |cv, stream| Ok(call_external(cv, "mgpuMemFree", &[address, stream], None)))
}

fn copy(op: gpu::Memcpy, cv: &mut LlvmConverter) -> Result<()> {
    let (target, source) = (op.dst(cv), op.src(cv));
    let (ty, (to, _), (from, count)) = (source.ty(cv), extent(cv, target)?, extent(cv, source)?);
    let bytes = bytes_of(cv, ty, count)?;
    on_stream(*op, cv, |cv, stream| Ok(call_external(cv, "mgpuMemcpy", &[to, from, bytes, stream], None)))
}

fn fill(op: gpu::Memset, cv: &mut LlvmConverter) -> Result<()> {
    let (target, value) = (op.dst(cv), op.value(cv));
    let value = cv.operand(value);
    let (ty, unfit) = (value.ty(cv), || error!("it can fill in only integers and floats of up to 64 bits"));
    let bits = ty.width(cv).filter(|&bits| bits <= 64 && !ty.is_vector(cv)).ok_or_else(unfit)?;
    let (exact, stored) = (Type::int(cv, bits), bits.max(8).next_power_of_two());
    let (value, word) = (if ty == exact { value } else { llvm::bitcast(cv, exact, value) }, Type::int(cv, stored));
    let (value, (start, count)) = (resize(cv, value, word, false), extent(cv, target)?);
    let count = index_value(cv, count);
    let (count, name) = (resize(cv, count, Type::I64, false), format!("mgpuMemset{stored}"));
    on_stream(*op, cv, |cv, stream| Ok(call_external(cv, &name, &[start, value, count, stream], None)))
}

fn register(op: Op, cv: &mut LlvmConverter) -> Result<()> {
    let (ty, [buffer]) = (op.operand(cv, 0).ty(cv), operands(cv, op));
    let ([rank, ranked], size) = ([0, 1].map(|field| member_of(cv, buffer, &[field])), bytes_of(cv, ty, 1.into())?);
    let name = if op.is::<gpu::HostRegister>(cv) { "mgpuMemHostRegisterMemRef" } else { "mgpuMemHostUnregisterMemRef" };
    call(cv, name, &[rank, ranked, size]);
    replace_all(cv, op, &[])
}

fn choose_device(op: gpu::SetDefaultDevice, cv: &mut LlvmConverter) -> Result<()> {
    let number = cv.operands(*op);
    call(cv, "mgpuSetDefaultDevice", &number);
    replace_all(cv, op, &[])
}

fn resident(op: memref::GetGlobal, cv: &mut LlvmConverter) -> Result<()> {
    ensure!(op.attr(cv, RESIDENT).is_some(), "it is not marked '{RESIDENT}'");
    let (ty, name, pointer) = (op.result(cv).ty(cv), op.name(cv), llvm::ptr(cv));
    let (space, count) = (cv.state.pointer_into(cv, ty)?, ty.element_count(cv).unwrap_or_default());
    let original = llvm::mlir_addressof(cv, space, name);
    let arguments = [generic(cv, original), bytes_of(cv, ty, count.into())?];
    let address = call_for(cv, "mgpuMemResident", &arguments, pointer);
    let address = in_space(cv, address, space);
    let descriptor = Descriptor::from_pointer(cv, ty, [address; 2])?;
    replace(cv, op, descriptor)
}

/// The scalars that a kernel takes for `value`.
fn kernel_arguments(cv: &mut LlvmConverter, value: Value) -> Result<Values> {
    let (ty, whole, convention) = (value.ty(cv), cv.operand(value), cv.state.kernel_memrefs);
    if !ty.is_memref(cv) {
        return Ok(Values::from_slice(&[whole]));
    }
    ensure!(ty.is_ranked(cv), "a kernel cannot take an unranked memref, whose sizes are in the host's memory");
    if convention == KernelMemrefs::Descriptors {
        return Ok(field_positions(cv, ty).iter().map(|position| member_of(cv, whole, position)).collect());
    }
    static_layout(cv, ty)?;
    let (address, count) = (Descriptor::of(cv, value)?.aligned(cv), ty.element_count(cv).unwrap_or_default());
    let size = (convention == KernelMemrefs::PointersAndSizes).then(|| bytes_of(cv, ty, count.into())).transpose()?;
    Ok([address].into_iter().chain(size).collect())
}

fn launch(op: LaunchFunc, cv: &mut LlvmConverter) -> Result<()> {
    let groups = (0..LaunchFunc::def().operands.len()).map(|group| op.group(cv, Field::Operand(group as u8)));
    let mut groups: Vec<Values> = groups.collect::<Vec<_>>().iter().map(|group| cv.values(group)).collect();
    let arguments = op.kernel_operands(cv).into_iter().map(|value| kernel_arguments(cv, value));
    groups[LaunchFunc::KERNEL_OPERANDS.index()] =
        arguments.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    let is_chained = !std::mem::take(&mut groups[0]).is_empty() || op.async_token(cv).is_some();
    let mut build = |cv: &mut LlvmConverter, stream: Option<Value>| {
        let mut state = op.state(cv);
        stream.into_iter().for_each(|it| groups[LaunchFunc::ASYNC_OBJECT.index()] = Values::from_slice(&[it]));
        state.set_operand_groups(cv, &groups.iter().map(Values::as_slice).collect::<Vec<_>>());
        state.result_types.clear();
        cv.create(state);
    };
    if !is_chained {
        build(cv, None);
        return replace_all(cv, op, &[]);
    }
    on_stream(*op, cv, |cv, stream| {
        build(cv, Some(stream));
        Ok(None::<Value>)
    })
}
