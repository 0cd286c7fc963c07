use super::*;
use crate::dialect::{self as llvm, ConstantRange, PtrType};

fn gives(op: Op, ir: &Body, wanted: Type) -> Result<()> {
    let found = op.result(ir, 0).ty(ir);
    ensure!(found == wanted, "gives {}, not {}", wanted.show(ir), found.show(ir));
    Ok(())
}

fn takes(ir: &Body, values: &[Value], wanted: &[Type]) -> Result<()> {
    let found = ir.types_of(values);
    ensure!(*found == *wanted, "needs the registers {}, not {}", ir.show_types(wanted), ir.show_types(&found));
    Ok(())
}

pub fn range(op: Op, ir: &Body) -> Result<()> {
    let Some(range) = op.value_of::<ConstantRange>(ir, ThreadIdX::RANGE) else { return Ok(()) };
    let (lower, upper) = (range.lower(ir), range.upper(ir));
    let is_whole_or_empty = matches!(lower.as_i64(ir), Some(0 | -1));
    ensure!(lower != upper || is_whole_or_empty, "cannot have a range that begins where it ends");
    Ok(())
}

pub fn barrier(op: Barrier, ir: &Body) -> Result<()> {
    let has_id = op.barrier_id(ir).is_some();
    ensure!(has_id || op.number_of_threads(ir).is_none(), "needs an id to go with its number of threads");
    let reduces = op.reduction_op(ir).is_some();
    let is_whole = op.reduction_predicate(ir).is_some() == reduces && op.res(ir).is_some() == reduces;
    ensure!(is_whole, "needs a reduction, a predicate and a result together, or none of them");
    ensure!(!has_id || !reduces, "can reduce only at barrier 0, which takes no id");
    Ok(())
}

pub fn shuffle(op: Shfl, ir: &Body) -> Result<()> {
    let ty = op.val(ir).ty(ir);
    gives(*op, ir, if op.return_value_and_is_valid(ir) { llvm::struct_of(ir, &[ty, Type::I1]) } else { ty })
}

pub fn vote(op: VoteSync, ir: &Body) -> Result<()> {
    gives(*op, ir, if op.kind(ir) == VoteSyncKind::Ballot { Type::I32 } else { Type::I1 })
}

pub fn redux(op: Redux, ir: &Body) -> Result<()> {
    let (kind, ty) = (op.kind(ir), op.val(ir).ty(ir));
    let is_float = matches!(kind, ReduxKind::Fmin | ReduxKind::Fmax);
    ensure!(is_float == (ty == Type::F32), "cannot reduce {} by '{kind}'", ty.show(ir));
    ensure!(is_float || !op.abs(ir) && !op.nan(ir), "can have 'abs' and 'nan' only for f32");
    Ok(())
}

pub fn copy(op: CpAsync, ir: &Body) -> Result<()> {
    let is_known =
        matches!((op.modifier(ir), op.size(ir)), (LoadCacheModifier::Ca, 4 | 8 | 16) | (LoadCacheModifier::Cg, 16));
    ensure!(is_known, "copies 4, 8 or 16 bytes with the cache 'ca', or 16 with 'cg'");
    Ok(())
}

fn reaches(ir: &Body, pointer: Value) -> Result<()> {
    let space = PtrType::wrap(pointer.ty(ir)).address_space(ir);
    ensure!([0, GLOBAL_SPACE, SHARED_SPACE].contains(&space), "needs a pointer of the address space 0, 1 or 3");
    Ok(())
}

pub fn wmma_load(op: WMMALoad, ir: &Body) -> Result<()> {
    reaches(ir, op.ptr(ir))?;
    gives(*op, ir, Tile::packed(ir, &Tile::of(ir, *op).wmma_registers(ir, op.eltype(ir), op.frag(ir))?))
}

pub fn wmma_store(op: WMMAStore, ir: &Body) -> Result<()> {
    reaches(ir, op.ptr(ir))?;
    takes(ir, &op.args(ir), &Tile::of(ir, *op).wmma_registers(ir, op.eltype(ir), MMAFrag::C)?)
}

pub fn wmma(op: WMMAMma, ir: &Body) -> Result<()> {
    let (tile, factor, sum) = (Tile::of(ir, *op), op.eltype_a(ir), op.eltype_b(ir));
    ensure!(factor.sums().contains(&sum), "cannot sum products of {factor} in {sum}");
    let (a, b) = (tile.wmma_registers(ir, factor, MMAFrag::A)?, tile.wmma_registers(ir, factor, MMAFrag::B)?);
    let c = tile.wmma_registers(ir, sum, MMAFrag::C)?;
    takes(ir, &op.args(ir), &[&a[..], &b, &c].concat())?;
    gives(*op, ir, Tile::packed(ir, &c))
}

pub fn mma(op: Mma, ir: &Body) -> Result<()> {
    use MMATypes::*;
    let (tile, [a, b, c, d]) = (op.tile(ir), op.elements(ir)?);
    let differ_in_sign = matches!((a, b), (S8, U8) | (U8, S8) | (S4, U4) | (U4, S4));
    ensure!(a == b || differ_in_sign, "cannot multiply {a} with {b}");
    ensure!(a.sums().contains(&c) && a.sums().contains(&d), "cannot add products of {a} to {c}, to give {d}");
    ensure!(tile.suits_mma(a), "has no form for a product of {tile} of {a}");
    for ((frag, field), element) in Mma::GROUPS.into_iter().zip([a, b, c]) {
        takes(ir, &op.group(ir, field), &tile.mma_registers(ir, element, frag))?;
    }
    gives(*op, ir, llvm::struct_of(ir, &tile.mma_registers(ir, d, MMAFrag::C)))?;
    ensure!(a != B1 || op.b1op(ir).is_some(), "needs a 'b1Op' to multiply bits");
    let can_overflow = matches!(a, S8 | U8 | S4 | U4);
    ensure!(!can_overflow || op.int_overflow_behavior(ir).is_some(), "needs an 'intOverflowBehavior' for integers");
    let is_usual = (op.layout_a(ir), op.layout_b(ir)) == (MMALayout::Row, MMALayout::Col);
    ensure!(is_usual || (tile.0, a) == ([8, 8, 4], F16), "needs the layouts 'row' and 'col', but for m8n8k4 of f16");
    Ok(())
}

pub fn load_matrices(op: LdMatrix, ir: &Body) -> Result<()> {
    use LdStMatrixEltType::*;
    let (shape, count, element, layout) = (op.shape(ir), op.num(ir), op.elt_type(ir), op.layout(ir));
    let (m, n) = (shape.m(ir), shape.n(ir));
    let registers = match (m, n, element, layout, count) {
        (8, 8, B16, _, 1 | 2 | 4) | (8, 16, PaddedB6 | PaddedB4, MMALayout::Row, 1 | 2 | 4) => count,
        (16, 16, B8 | PaddedB6 | PaddedB4, MMALayout::Col, 1 | 2) => 2 * count,
        _ => bail!("has no form for {count} matrices of {m}x{n} {element} in the layout '{layout}'"),
    };
    gives(*op, ir, if registers == 1 { Type::I32 } else { llvm::struct_of(ir, &vec![Type::I32; registers as usize]) })
}
