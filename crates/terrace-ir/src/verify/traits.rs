//! Checks what an op's traits promise.

use crate::dialect::{OpDef, Traits};
use crate::{Body, DYNAMIC, Op, Result, Symbols, Type, Types, bail, ensure};

pub(super) fn of_place(ir: &Body, op: Op, parent: Option<&'static OpDef>) -> Result<()> {
    let def = op.def(ir);
    if def.has(Traits::Terminator) || op.successor_count(ir) > 0 {
        ensure!(op.next(ir).is_none(), "must be the last op of its block");
    }
    if !def.parents.is_empty() && parent.is_some_and(|parent| def.parents.iter().all(|allowed| allowed() != parent)) {
        let names: Vec<_> = def.parents.iter().map(|allowed| format!("'{}'", allowed().name)).collect();
        bail!("must be directly inside {}", names.join(" or "));
    }
    if def.has(Traits::NoRegionArguments) {
        ensure!(
            op.regions(ir).iter().all(|region| region.arguments(ir).is_empty()),
            "cannot have arguments in its regions"
        );
    }
    if def.has(Traits::Symbol) && op.symbol_name(ir).is_some() {
        symbol(ir, op, parent)?;
    }
    Ok(())
}

pub(super) fn of_types(ir: &Body, op: Op) -> Result<()> {
    let def = op.def(ir);
    if def.has(Traits::Elementwise) {
        elementwise(ir, op)?;
    }
    if def.has(Traits::SameShape) {
        ensure!(can_share_shape(ir, &all_types(ir, op)), "needs one shape for its operands and results");
    }
    if def.has(Traits::SameElementType) {
        let same = all_types(ir, op).windows(2).all(|pair| pair[0].element(ir) == pair[1].element(ir));
        ensure!(same, "needs one element type for its operands and results");
    }
    Ok(())
}

pub(super) fn after_regions(ir: &Body, op: Op, symbols: &Symbols) -> Result<()> {
    let def = op.def(ir);
    if let Some(terminator) = def.terminator {
        let ends = op.regions(ir).iter().filter_map(|region| region.first_block(ir)?.last_op(ir));
        if let Some(end) = ends.into_iter().find(|end| end.def(ir) != terminator()) {
            bail!("needs its regions to end with '{}', not '{}'", terminator().name, end.name(ir));
        }
    }
    if def.has(Traits::SymbolTable) {
        for inner in op.regions(ir).iter().flat_map(|region| region.ops(ir)) {
            if let Some((name, first)) = inner.symbol_name(ir).and_then(|name| Some((name, symbols.get(name)?)))
                && first.op != inner
            {
                return Err(inner
                    .error(ir, format!("defines @{} again", name.text(ir)))
                    .note(first.loc, "it is first defined here"));
            }
        }
    }
    if def.has(Traits::IsolatedFromAbove) && !def.has(Traits::OwnsBody) {
        let captures = |inner: &Op| inner.operands(ir).iter().any(|operand| !operand.is_defined_inside(ir, op));
        if let Some(inner) = op.walk(ir).skip(1).find(captures) {
            return Err(inner.error(ir, format!("uses a value from outside '{}', which is isolated", def.name)));
        }
    }
    Ok(())
}

fn symbol(ir: &Body, op: Op, parent: Option<&OpDef>) -> Result<()> {
    if let Some(visibility) = op.attr(ir, "sym_visibility") {
        let known = matches!(visibility.as_str(ir), Some("public" | "private" | "nested"));
        ensure!(known, "must be \"public\", \"private\" or \"nested\", not {}", visibility.show(ir));
    }
    let may_hold_symbols = |parent: &OpDef| parent.has(Traits::SymbolTable) || parent == &crate::dialect::UNREGISTERED;
    ensure!(parent.is_none_or(may_hold_symbols), "is a symbol, and so must be directly inside a symbol table");
    Ok(())
}

fn all_types(ir: &Body, op: Op) -> Types {
    op.operand_types(ir).into_iter().chain(op.result_types(ir)).collect()
}

/// Whether the types are all scalars, or can all have one shape at run time.
fn can_share_shape(ir: &Body, types: &[Type]) -> bool {
    if types.iter().any(|ty| !ty.is_shaped(ir)) {
        return types.iter().all(|ty| !ty.is_shaped(ir));
    }
    let ranked = || types.iter().filter(|ty| ty.is_ranked(ir));
    let Some(first) = ranked().next() else { return true };
    let scaled = |ty: &Type| ty.is_scalable(ir).then(|| ty.scalable_dims(ir));
    let size_agrees = |dim: usize| {
        let mut known = ranked().map(|ty| ty.shape(ir)[dim]).filter(|&size| size != DYNAMIC);
        known.next().is_none_or(|size| known.all(|other| other == size))
    };
    ranked().all(|ty| ty.rank(ir) == first.rank(ir) && scaled(ty) == scaled(first))
        && (0..first.rank(ir)).all(size_agrees)
}

fn elementwise(ir: &Body, op: Op) -> Result<()> {
    let is_mapped = |ty: &Type| ty.is_vector(ir) || ty.is_tensor(ir);
    let (mut mapped, results) = (op.operand_types(ir), op.result_types(ir));
    mapped.retain(|ty| is_mapped(ty));
    if mapped.is_empty() {
        ensure!(!results.iter().any(is_mapped), "gives a vector or tensor only if it takes one");
        return Ok(());
    }
    ensure!(
        !results.is_empty() && results.iter().all(is_mapped),
        "takes a vector or tensor, and so must give them too"
    );
    mapped.extend(results);
    let container = |ty: &Type| std::mem::discriminant(ty.data(ir));
    let alike = mapped.iter().all(|ty| container(ty) == container(&mapped[0])) && can_share_shape(ir, &mapped);
    ensure!(alike, "needs its vectors or tensors to be of one kind and shape, unlike {}", ir.show_types(&mapped));
    Ok(())
}
