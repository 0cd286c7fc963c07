use super::target::is_target;
use super::*;
use crate::{memref, shaped};
use terrace_ir::{Signedness, function};

pub fn function(op: Func, ir: &Body) -> Result<()> {
    ensure!(op.symbol_name(ir).is_some(), "needs a string as its 'sym_name'");
    let (inputs, results) = op.signature(ir);
    ensure!(!op.is_kernel(ir) || results.is_empty(), "is a kernel, and so cannot return anything");
    function::verify_attrs(*op, ir)?;
    let taken = op.body(ir).entry(ir).argument_types(ir);
    let (wanted, found) = (ir.show_types(&inputs), ir.show_types(&taken));
    ensure!(taken.starts_with(&inputs), "takes {wanted}, but its first block takes {found}");
    buffers(*op, ir, inputs.len())
}

/// Checks the buffers that follow `leading` other arguments of the body.
fn buffers(op: Op, ir: &Body, leading: usize) -> Result<()> {
    let (wanted, found) = (leading.saturating_add(workgroup_count(ir, op)), op.region(ir, 0).arguments(ir).len());
    ensure!(found >= wanted, "needs at least {wanted} arguments in its body, not {found}");
    let spaces = [AddressSpace::Workgroup, AddressSpace::Private];
    for (buffers, space) in attributions(ir, op, leading).into_iter().zip(spaces) {
        for ty in ir.types_of(&buffers) {
            let fits = RankedMemRef.accepts(ir, ty) && AddressSpace::of(ir, ty).is_none_or(|own| own == space);
            ensure!(fits, "needs its {space} buffers to be memrefs in that address space, unlike {}", ty.show(ir));
        }
    }
    Ok(())
}

pub fn returned_types(op: Return, ir: &Body) -> Result<()> {
    let Some(function) = op.enclosing::<Func>(ir) else { return Ok(()) };
    let (given, wanted) = (op.operand_types(ir), function.signature(ir).1);
    ensure!(given == wanted, "gives {}, but its function returns {}", ir.show_types(&given), ir.show_types(&wanted));
    Ok(())
}

fn whole_cluster(op: Op, ir: &Body, fields: [Field; 3]) -> Result<()> {
    let given = fields.into_iter().filter(|&field| !op.group_range(ir, field).is_empty()).count();
    ensure!(given % 3 == 0, "needs the size of a cluster along all three axes, or along none");
    Ok(())
}

pub fn launch(op: Launch, ir: &Body) -> Result<()> {
    whole_cluster(*op, ir, Launch::CLUSTER)?;
    buffers(*op, ir, op.index_count(ir))?;
    let indices = &op.body(ir).entry(ir).argument_types(ir)[..op.index_count(ir)];
    ensure!(indices.iter().all(|ty| ty.is_index()), "needs the ids and sizes in its body to be of type index");
    Ok(())
}

pub fn launch_exits(op: Launch, ir: &Body) -> Result<()> {
    let mut ends = op.body(ir).blocks(ir).filter_map(|block| block.last_op(ir));
    match ends.find(|end| end.successor_count(ir) == 0 && !end.is::<Terminator>(ir)) {
        Some(end) => Err(end.error(ir, "cannot end the body of a launch").help("end it with 'gpu.terminator'")),
        None => Ok(()),
    }
}

pub fn launch_func(op: LaunchFunc, ir: &Body) -> Result<()> {
    whole_cluster(*op, ir, LaunchFunc::CLUSTER)
}

pub fn launched_kernel(op: LaunchFunc, ir: &Body, symbols: &Symbols) -> Result<()> {
    if symbols.table_attr(ir, CONTAINER_MODULE) != Some(Attr::UNIT) {
        return Err(error!("must be in a module that is marked as holding kernels")
            .help("write 'module attributes {gpu.container_module}'"));
    }
    let (reference, [container, _]) = (op.kernel(ir).show(ir), op.kernel_names(ir));
    match symbols.get(container) {
        Some(symbol) if symbol.is::<Binary>() => return Ok(()),
        Some(symbol) if symbol.is::<Module>() => {}
        _ => bail!("launches {reference}, but there is no 'gpu.module' or 'gpu.binary' @{}", container.text(ir)),
    }
    let kernel = symbols.resolve(ir, op.kernel(ir)).filter(|kernel| kernel.attr(ir, "function_type").is_some());
    let kernel = kernel.ok_or_else(|| error!("launches {reference}, but there is no such function"))?;
    let declared = |error: Diagnostic| Err(error.note(kernel.loc, "it is declared here"));
    if kernel.attr(ir, KERNEL) != Some(Attr::UNIT) {
        return declared(error!("launches {reference}, which is not marked as a kernel"));
    }
    // Once a kernel is lowered, its arguments are no longer those of the launch.
    let ty = kernel.is::<Func>().then(|| kernel.value_of::<FunctionType>(ir, Func::FUNCTION_TYPE)).flatten();
    let given = ir.types_of(&op.kernel_operands(ir));
    match ty.and_then(|ty| ty.as_function(ir)) {
        Some((wanted, _)) if *wanted != *given => {
            declared(error!("passes {}, but {reference} takes {}", ir.show_types(&given), ir.show_types(wanted)))
        }
        _ => Ok(()),
    }
}

pub fn alloc(op: Alloc, ir: &Body) -> Result<()> {
    let ty = op.memref(ir).ty(ir);
    shaped::verify_dynamic_sizes(ir, ty, op.dynamic_sizes(ir).len())?;
    memref::verify_layout_symbols(ir, ty, op.symbol_operands(ir).len())
}

pub fn memcpy(op: Memcpy, ir: &Body) -> Result<()> {
    let (to, from) = (op.dst(ir).ty(ir), op.src(ir).ty(ir));
    let alike = to.element(ir) == from.element(ir) && to.has_compatible_shape(ir, from);
    ensure!(alike, "cannot copy a {} to a {}: they differ in shape or element", from.show(ir), to.show(ir));
    Ok(())
}

pub fn dynamic_shared_memory(op: DynamicSharedMemory, ir: &Body) -> Result<()> {
    let ty = op.result_memref(ir).ty(ir);
    let fits = AddressSpace::of(ir, ty) == Some(AddressSpace::Workgroup) && !ty.has_static_shape(ir);
    ensure!(fits, "gives a memref<?xi8, #gpu.address_space<workgroup>>, not a {}", ty.show(ir));
    Ok(())
}

fn reduces(cx: &Context, kind: AllReduceOperation, ty: Type) -> Result<()> {
    ensure!(kind.accepts(cx, ty.element(cx)), "cannot reduce {} by '{kind}'", ty.show(cx));
    Ok(())
}

pub fn all_reduce(op: AllReduce, ir: &Body) -> Result<()> {
    let (ty, body) = (op.result(ir).ty(ir), op.body(ir));
    ensure!(op.op(ir).is_some() == body.is_empty(ir), "needs either the name of a reduction or a body, and not both");
    if let Some(kind) = op.op(ir) {
        return reduces(ir, kind, ty);
    }
    ensure!(*body.entry(ir).argument_types(ir) == [ty, ty], "needs its body to take two of {}", ty.show(ir));
    let mut yields = body.blocks(ir).filter_map(|block| block.last_op(ir)?.cast::<Yield>(ir)).peekable();
    let is_given = yields.peek().is_some() && yields.all(|end| *end.operand_types(ir) == [ty]);
    ensure!(is_given, "needs its body to end with a 'gpu.yield' of one {}", ty.show(ir));
    Ok(())
}

fn is_power_of_two(number: i64) -> bool {
    (number as u32).is_power_of_two()
}

pub fn subgroup_reduce(op: SubgroupReduce, ir: &Body) -> Result<()> {
    let (size, stride) = (op.cluster_size(ir), op.cluster_stride(ir));
    ensure!(size.is_some() || stride == 1, "can have a stride only if it has the size of a cluster");
    ensure!(size.into_iter().chain([stride]).all(is_power_of_two), "needs powers of two for its size and its stride");
    reduces(ir, op.op(ir), op.result(ir).ty(ir))
}

pub fn rotate(op: Rotate, ir: &Body) -> Result<()> {
    let (offset, width) = (op.offset(ir), op.width(ir));
    ensure!(width > 0 && is_power_of_two(width), "needs a power of two for its width, not {width}");
    ensure!((0..width).contains(&offset), "needs an offset from 0 to {}, not {offset}", width - 1);
    Ok(())
}

pub fn broadcast(op: SubgroupBroadcast, ir: &Body) -> Result<()> {
    let is_specific = op.broadcast_type(ir) == BroadcastType::SpecificLane;
    ensure!(op.lane(ir).is_some() == is_specific, "takes a lane with 'specific_lane', and only then");
    Ok(())
}

pub fn warp(op: WarpExecuteOnLane0, ir: &Body) -> Result<()> {
    let body = op.warp_region(ir).entry(ir);
    let yielded = body.last_op(ir).map(|end| end.operand_types(ir)).unwrap_or_default();
    let lists =
        [("arguments", body.argument_types(ir), ir.types_of(&op.args(ir))), ("results", yielded, op.result_types(ir))];
    for (what, inside, outside) in lists {
        ensure!(inside.len() == outside.len(), "has {} {what}, but its region has {}", outside.len(), inside.len());
        for (whole, part) in inside.into_iter().zip(outside) {
            let lanes = op.warp_size(ir);
            let fits = whole == part || parts_of(ir, whole, part) == Some(lanes);
            ensure!(fits, "cannot share out a {} among {lanes} lanes as {}", whole.show(ir), part.show(ir));
        }
    }
    Ok(())
}

/// How many vectors of the type `part` tile one of the type `whole`.
fn parts_of(cx: &Context, whole: Type, part: Type) -> Option<i64> {
    let is_alike = whole.is_vector(cx) && part.is_vector(cx) && whole.rank(cx) == part.rank(cx);
    (is_alike && whole.element(cx) == part.element(cx)).then_some(())?;
    let mut sizes = whole.shape(cx).iter().zip(part.shape(cx));
    sizes.try_fold(1i64, |count, (whole, part)| count.checked_mul(whole / part).filter(|_| whole % part == 0))
}

pub fn matrix(ty: MMAMatrix, cx: &Context) -> Result<()> {
    ensure!(matches!(ty.shape(cx), &[rows, columns] if rows.min(columns) >= 0), "a matrix needs two static sizes");
    let element = ty.element(cx);
    let is_byte = element.width(cx) == Some(8) && element.signedness(cx).is_some_and(|it| it != Signedness::Signless);
    let is_wider = [Type::I32, Type::F16, Type::BF16, Type::F32, Type::F64].contains(&element);
    ensure!(is_byte || is_wider, "a matrix holds si8, ui8, i32, f16, bf16, f32 or f64, not {}", element.show(cx));
    Ok(())
}

fn has_contiguous_rows(ir: &Body, memory: Value) -> Result<()> {
    let strides = memory.ty(ir).strided(ir).map(|layout| layout.strides);
    ensure!(strides.is_some_and(|all| all.last().is_none_or(|&last| last == 1)), "needs a last stride of 1");
    Ok(())
}

pub fn load_matrix(op: SubgroupMmaLoadMatrix, ir: &Body) -> Result<()> {
    has_contiguous_rows(ir, op.src_memref(ir))
}

pub fn store_matrix(op: SubgroupMmaStoreMatrix, ir: &Body) -> Result<()> {
    ensure!(MMAMatrix::of(ir, op.src(ir)).operand(ir) == MMAOperand::C, "can store only a \"COp\" matrix");
    has_contiguous_rows(ir, op.dst_memref(ir))
}

pub fn compute(op: SubgroupMmaCompute, ir: &Body) -> Result<()> {
    let matrices = [op.op_a(ir), op.op_b(ir), op.op_c(ir)].map(|value| MMAMatrix::of(ir, value));
    let is_ordered = matrices.map(|ty| ty.operand(ir)) == [MMAOperand::A, MMAOperand::B, MMAOperand::C];
    ensure!(is_ordered, "needs an \"AOp\", a \"BOp\" and a \"COp\" matrix, in that order");
    let [a, b, c] = matrices.map(|ty| ty.element(ir));
    ensure!(a != Type::I32 && b != Type::I32, "cannot multiply matrices of i32");
    ensure!(c.width(ir) != Some(8) && c != Type::BF16, "cannot sum into a matrix of {}", c.show(ir));
    let [[m, k], [depth, n], sum] = matrices.map(|ty| ty.sizes(ir));
    ensure!(k == depth && sum == [m, n], "cannot multiply {m}x{k} with {depth}x{n} into {}x{}", sum[0], sum[1]);
    Ok(())
}

pub fn kernel_metadata(kernel: KernelMetadata, cx: &Context) -> Result<()> {
    ensure!(!kernel.name(cx).is_empty(), "a kernel needs a name");
    Ok(())
}

pub fn kernel_table(table: KernelTable, cx: &Context) -> Result<()> {
    let is_sorted = table.kernels(cx).is_sorted_by(|left, right| left.name(cx) < right.name(cx));
    ensure!(is_sorted, "the kernels of a table need different names");
    Ok(())
}

pub fn selection(selection: SelectObject, cx: &Context) -> Result<()> {
    let selects = |choice: Attr| choice.as_i64(cx).map_or_else(|| is_target(cx, choice), |number| number >= 0);
    ensure!(selection.target(cx).is_none_or(selects), "an object is selected by its target, or by a number from 0");
    Ok(())
}
