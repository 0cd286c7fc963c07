use super::*;
use crate::arith::AtomicRmwKind;
use crate::reshape;
use terrace_ir::Strided;

pub fn allocation(op: Op, ir: &Body) -> Result<()> {
    let ty = op.result(ir, 0).ty(ir);
    shaped::verify_dynamic_sizes(ir, ty, op.group_range(ir, Alloc::DYNAMIC_SIZES).len())?;
    layout_symbols(ir, ty, op.group_range(ir, Alloc::SYMBOL_OPERANDS).len())
}

pub fn layout_symbols(ir: &Body, ty: Type, given: usize) -> Result<()> {
    let wanted = match ty.layout(ir).map(|layout| layout.data(ir)) {
        Some(AttrData::AffineMap(map)) => map.symbols as usize,
        Some(AttrData::Strided(layout)) => {
            layout.strides.iter().chain([&layout.offset]).filter(|&&n| n == DYNAMIC).count()
        }
        _ => 0,
    };
    ensure!(given == wanted, "needs {wanted} values for the symbols of its layout, not {given}");
    Ok(())
}

pub fn in_allocation_scope(op: Alloca, ir: &Body) -> Result<()> {
    let is_scoped = op.ancestors(ir).any(|ancestor| ancestor.has(ir, Traits::AllocationScope));
    ensure!(is_scoped, "must be inside a function, or another op that releases the stack");
    Ok(())
}

pub fn realloc(op: Realloc, ir: &Body) -> Result<()> {
    contiguous_ends(*op, ir)?;
    same_memory(*op, ir)?;
    shaped::verify_dynamic_sizes(ir, op.result(ir).ty(ir), op.dynamic_result_size(ir).iter().count())
}

pub fn scope(op: AllocaScope, ir: &Body) -> Result<()> {
    let given = op.body_region(ir).entry(ir).last_op(ir).map(|end| end.operand_types(ir)).unwrap_or_default();
    let wanted = op.result_types(ir);
    ensure!(
        given == wanted,
        "has the results {}, but its region gives {}",
        ir.show_types(&wanted),
        ir.show_types(&given)
    );
    Ok(())
}

pub fn global(op: Global, ir: &Body) -> Result<()> {
    let ty = op.r#type(ir);
    ensure!(ty.has_static_shape(ir), "needs a static shape, unlike {}", ty.show(ir));
    let Some(value) = op.initial_value(ir).filter(|&value| value != Attr::UNIT) else { return Ok(()) };
    let fits = |given: Type| given.element(ir) == ty.element(ir) && given.shape(ir) == ty.shape(ir);
    let is_valid = value.get::<Elements>(ir).and_then(|value| value.ty(ir)).is_some_and(fits);
    ensure!(is_valid, "cannot fill a {} with {}", ty.show(ir), value.show(ir));
    Ok(())
}

pub fn get_global(op: GetGlobal, ir: &Body, symbols: &Symbols) -> Result<()> {
    let (name, used) = (op.name(ir), op.result(ir).ty(ir));
    let Some(global) = symbols.get(name).filter(|symbol| symbol.is::<Global>()) else {
        bail!("refers to @{}, but the nearest module has no 'memref.global' of that name", name.text(ir));
    };
    match global.value_of::<MemRefType>(ir, Global::TYPE) {
        Some(actual) if actual != used => {
            let error = error!("uses @{} as {}, but it is {}", name.text(ir), used.show(ir), actual.show(ir));
            Err(error.note(global.loc, "it is declared here"))
        }
        _ => Ok(()),
    }
}

/// For an op whose last two groups of operands are a memref and its indices.
pub fn one_index_a_dimension(op: Op, ir: &Body) -> Result<()> {
    let memref = op.def(ir).operands.len() - 2;
    shaped::verify_indices(ir, op.operand(ir, memref), op.operands(ir).len() - memref - 1)
}

pub fn atomic_kind(op: AtomicRMW, ir: &Body) -> Result<()> {
    use AtomicRmwKind::{Addf, Assign, Maximumf, Maxnumf, Minimumf, Minnumf, Mulf};
    let (kind, ty) = (op.kind(ir), op.value(ir).ty(ir));
    let is_for_floats = matches!(kind, Addf | Mulf | Maximumf | Maxnumf | Minimumf | Minnumf);
    ensure!(kind == Assign || is_for_floats == ty.is_float(ir), "cannot update {} in this way", ty.show(ir));
    Ok(())
}

pub fn atomic_body(op: GenericAtomicRMW, ir: &Body) -> Result<()> {
    let (body, ty) = (op.atomic_body(ir), op.result(ir).ty(ir));
    ensure!(body.entry(ir).argument_types(ir)[..] == [ty], "needs its region to take one {}", ty.show(ir));
    match body.ops(ir).find(|inner| !inner.has_no_effects(ir)) {
        Some(inner) => Err(inner.error(ir, "has effects, and so cannot be part of an atomic update")),
        None => Ok(()),
    }
}

pub fn atomic_yield(op: AtomicYield, ir: &Body) -> Result<()> {
    let (given, wanted) =
        (op.operand_types(ir), op.parent(ir).map(|update| update.result_types(ir)).unwrap_or_default());
    ensure!(given == wanted, "must give {}, not {}", ir.show_types(&wanted), ir.show_types(&given));
    Ok(())
}

pub fn locality(op: Prefetch, ir: &Body) -> Result<()> {
    ensure!((0..=3).contains(&op.locality_hint(ir)), "needs a locality from 0 to 3");
    Ok(())
}

pub fn dma_start(op: DmaStart, ir: &Body) -> Result<()> {
    let mut types = op.operand_types(ir).into_iter();
    for (role, more) in [("source", 0), ("target", 1), ("tag", 0)] {
        let memref = types.next().filter(|&ty| RankedMemRef.accepts(ir, ty));
        let count = memref.ok_or_else(|| error!("needs a ranked memref as its {role}"))?.rank(ir) + more;
        let given = types.by_ref().take(count).filter(|ty| ty.is_index()).count();
        ensure!(given == count, "needs {count} operands of type index after its {role}");
    }
    let rest: Types = types.collect();
    ensure!(rest.is_empty() || rest[..] == [Type::INDEX; 2], "can only end with a stride and the length of a run");
    Ok(())
}

pub fn dma_wait(op: DmaWait, ir: &Body) -> Result<()> {
    shaped::verify_indices(ir, op.tag_mem_ref(ir), op.tag_indices(ir).len())
}

pub fn distinct_types(op: DistinctObjects, ir: &Body) -> Result<Types> {
    ensure!(!op.operands(ir).is_empty(), "needs at least one memref");
    Ok(op.operand_types(ir))
}

pub fn metadata_types(op: ExtractStridedMetadata, ir: &Body) -> Result<Types> {
    let source = op.source(ir).ty(ir);
    Ok([source.with_shape(ir, &[])].into_iter().chain(vec![Type::INDEX; 1 + 2 * source.rank(ir)]).collect())
}

pub fn assume_alignment(op: AssumeAlignment, ir: &Body) -> Result<()> {
    let bytes = op.alignment(ir);
    ensure!(bytes > 0 && bytes.count_ones() == 1, "needs an alignment that is a power of two, not {bytes}");
    Ok(())
}

/// The types of the first operand and the result.
fn ends(op: Op, ir: &Body) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir))
}

pub fn cast(op: Op, ir: &Body) -> Result<()> {
    let (from, to) = ends(op, ir);
    ensure!(can_cast(ir, from, to), "cannot see a {} as a {}", from.show(ir), to.show(ir));
    Ok(())
}

pub fn memory_space_cast(op: Op, ir: &Body) -> Result<()> {
    let (from, to) = ends(op, ir);
    let parts = |ty: Type| (ty.ranked_shape(ir), ty.element(ir), ty.layout(ir));
    ensure!(parts(from) == parts(to), "can change only the memory space of {}", from.show(ir));
    Ok(())
}

fn same_space(op: Op, ir: &Body) -> Result<()> {
    let (from, to) = ends(op, ir);
    ensure!(from.memory_space(ir) == to.memory_space(ir), "cannot change the memory space of {}", from.show(ir));
    Ok(())
}

fn same_memory(op: Op, ir: &Body) -> Result<()> {
    let (from, to) = ends(op, ir);
    ensure!(from.element(ir) == to.element(ir), "cannot change the type of the elements of {}", from.show(ir));
    same_space(op, ir)
}

pub fn contiguous_ends(op: Op, ir: &Body) -> Result<()> {
    let (from, to) = ends(op, ir);
    match [from, to].into_iter().find(|&ty| !has_identity_layout(ir, ty)) {
        Some(ty) => bail!("needs the default layout, unlike {}", ty.show(ir)),
        None => Ok(()),
    }
}

fn gives(op: Op, ir: &Body, wanted: Option<Type>, will_do: impl Fn(Type, Type) -> bool) -> Result<()> {
    let (from, given) = ends(op, ir);
    let wanted = wanted.ok_or_else(|| error!("cannot do this to the layout of {}", from.show(ir)))?;
    ensure!(will_do(wanted, given), "must give {}, not {}", wanted.show(ir), given.show(ir));
    Ok(())
}

pub fn subview(op: SubView, ir: &Body) -> Result<()> {
    let source = op.source(ir).ty(ir);
    let slice = Slice::verified(ir, *op, [source.rank(ir); 3])?;
    same_memory(*op, ir)?;
    gives(*op, ir, view_type(ir, source, &slice), |full, given| layout::kept_dims(ir, full, given).is_some())?;
    slice.check_bounds(source.shape(ir))
}

pub fn reinterpret_cast(op: ReinterpretCast, ir: &Body) -> Result<()> {
    let ty = op.result(ir).ty(ir);
    let slice = Slice::verified(ir, *op, [1, ty.rank(ir), ty.rank(ir)])?;
    same_memory(*op, ir)?;
    let Some(Strided { offset, strides }) = ty.strided(ir) else { return Ok(()) };
    let lists = [
        ("offset", &[offset][..], slice.offsets),
        ("sizes", ty.shape(ir), slice.sizes),
        ("strides", &strides, slice.strides),
    ];
    for (what, known, listed) in lists {
        let agree = known.iter().zip(listed).all(|(&known, listed)| known == DYNAMIC || listed == known.into());
        ensure!(agree, "disagrees with {} about the {what}", ty.show(ir));
    }
    Ok(())
}

pub fn collapse_shape(op: CollapseShape, ir: &Body) -> Result<()> {
    let ((from, to), groups) = (ends(*op, ir), op.reassociation(ir));
    reshape::verify(ir, from, to, &groups)?;
    gives(*op, ir, collapsed_type(ir, from, &groups), |wanted, given| wanted == given)
}

pub fn expand_shape(op: ExpandShape, ir: &Body) -> Result<()> {
    let ((from, to), groups) = (ends(*op, ir), op.reassociation(ir));
    reshape::verify(ir, to, from, &groups)?;
    gives(*op, ir, expanded_type(ir, from, &groups, to.shape(ir)), |wanted, given| wanted == given)?;
    reshape::verify_output_shape(ir, *op, ExpandShape::OUTPUT_SHAPE, ExpandShape::STATIC_OUTPUT_SHAPE)
}

pub fn transpose(op: Transpose, ir: &Body) -> Result<()> {
    let (from, map) = (op.r#in(ir).ty(ir), op.permutation(ir));
    let Some(order) = map.as_dims().filter(|order| map.is_permutation() && order.len() == from.rank(ir)) else {
        bail!("needs a permutation of {} dimensions, not {map}", from.rank(ir));
    };
    same_memory(*op, ir)?;
    let permute = |list: &[i64]| order.iter().map(|&dim| list[dim]).collect::<Vec<_>>();
    let layout = from.strided(ir).map(|layout| Strided { strides: permute(&layout.strides), ..layout });
    let wanted = layout.map(|layout| from.with_strides(ir, &permute(from.shape(ir)), layout));
    gives(*op, ir, wanted, |wanted, given| {
        wanted.shape(ir) == given.shape(ir) && wanted.strided(ir) == given.strided(ir)
    })
}

pub fn view(op: View, ir: &Body) -> Result<()> {
    same_space(*op, ir)?;
    shaped::verify_dynamic_sizes(ir, op.result(ir).ty(ir), op.sizes(ir).len())
}
