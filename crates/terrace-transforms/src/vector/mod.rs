//! Reducing the ops of `vector` to those that a machine has.

mod masks;
mod memory;
mod print;
mod products;
mod rows;
mod shapes;
mod transfers;

use products::Lanes;
use terrace_dialects::vector;
use terrace_ir::prelude::*;
use terrace_rewrite::{Greedy, PassContext, Pattern, Rewriter, choices, pass, patterns};

/// Reduce vector ops to those on one row, and make only ops of `vector`, `arith`, `memref` and `ub`.
///
/// What stays are `load`, `store`, their masked and indexed kin, `reduction`, `fma`, `bitcast`, `from_elements`, `step`
/// and a `shuffle` of two like rows, all of at most one dimension; `broadcast` of a number to such a vector; and
/// `extract` and `insert`, with a dynamic index only within a row. So does what takes [`LOOP_PATTERNS`], works on a
/// tensor, or has too many rows or a scalable number of them.
pub const UNROLL_PATTERNS: &[Pattern] = patterns![
    vector::Mask => masks::merge_into_access,
    vector::Mask => products::masked,
    vector::Mask => vector::drop_idle_mask,
    vector::CreateMask => masks::create,
    vector::ConstantMask => masks::constant,
    vector::Contraction | vector::OuterProduct | vector::MultiDimReduction | vector::Reduction => products::unmasked,
    vector::Scan => products::scan,
    vector::Broadcast => shapes::broadcast,
    vector::ShapeCast => shapes::shape_cast,
    vector::Transpose => shapes::transpose,
    vector::Shuffle => shapes::shuffle,
    vector::Interleave => shapes::interleave,
    vector::Deinterleave => shapes::deinterleave,
    vector::Interleave | vector::Deinterleave | vector::BitCast | vector::Fma => rows::row_by_row,
    vector::ExtractStridedSlice => shapes::extract_slice,
    vector::InsertStridedSlice => shapes::insert_slice,
    vector::FromElements => shapes::from_elements,
    vector::ToElements => shapes::to_elements,
    vector::Extract => shapes::extract_dynamic_row,
    vector::Insert => shapes::insert_dynamic_row,
    vector::Load | vector::Store | vector::MaskedLoad | vector::MaskedStore => memory::block,
    vector::Gather | vector::Scatter => memory::indexed,
    vector::TransferRead | vector::TransferWrite => transfers::without_control_flow,
];

/// Reduce, with ops of `scf`, what [`UNROLL_PATTERNS`] cannot: printing a vector, and a transfer of scattered elements
/// that is masked or may be out of bounds.
pub const LOOP_PATTERNS: &[Pattern] = patterns![
    vector::TransferRead | vector::TransferWrite => transfers::with_control_flow,
    vector::Print => print::element_by_element,
];

/// Refuses a vector op that would be unrolled into more than anyone could compile.
pub fn check_sizes(ir: &Body) -> Result<()> {
    const MOST_ELEMENTS: i64 = 1 << 20;
    let is_huge = |ty: &Type| {
        ty.is_vector(ir) && ty.shape(ir).iter().fold(1, |count: i64, &size| count.saturating_mul(size)) > MOST_ELEMENTS
    };
    if !ir.dialects().any(|dialect| dialect == &vector::DIALECT) {
        return Ok(());
    }
    for op in ir.root().walk(ir).filter(|op| op.def(ir).dialect == &vector::DIALECT) {
        if let Some(ty) = op.operand_types(ir).into_iter().chain(op.result_types(ir)).find(is_huge) {
            return Err(op.error(ir, format!("works on {}, but the limit is {MOST_ELEMENTS} elements", ty.show(ir))));
        }
    }
    Ok(())
}

pass! {
    /// Reduces every vector op to those on one row that LLVM has an instruction for.
    pub static UNROLL_VECTORS = "terrace-unroll-vectors" on any, unroll
}

fn unroll(pass: &mut PassContext) -> Result<()> {
    check_sizes(pass.ir)?;
    Greedy::new().top_down(true).patterns(UNROLL_PATTERNS).patterns(LOOP_PATTERNS).run(pass);
    Ok(())
}

pass! {
    /// Splits transfers into rows, and those whose elements are not adjacent into elements. Prints vectors in loops.
    pub static CONVERT_VECTOR_TO_SCF = "convert-vector-to-scf" on any, options ToScf {
        /// Changes nothing: rows are always unrolled.
        _full_unroll: bool,
        /// Changes nothing: a scalable number of rows stays.
        _lower_scalable: bool,
        /// Split the transfers of tensors too.
        lower_tensors: bool,
        /// The rank of the transfers to leave.
        target_rank: u32 = 1,
    }, to_scf
}

fn to_scf(pass: &mut PassContext, options: &ToScf) -> Result<()> {
    check_sizes(pass.ir)?;
    let split =
        |op: Op, rw: &mut Rewriter| transfers::to_rank(op, rw, options.target_rank as usize, options.lower_tensors);
    Greedy::new().patterns(patterns![vector::Print => print::element_by_element]).closure(split).run(pass);
    Ok(())
}

pass! {
    /// Gives the mask of a `vector.mask` to the transfer or gather that it holds.
    pub static LOWER_VECTOR_MASK = "lower-vector-mask" on functions, lower_mask
}

fn lower_mask(pass: &mut PassContext) -> Result<()> {
    Greedy::new().patterns(patterns![vector::Mask => masks::merge_into_access]).run(pass);
    Ok(())
}

choices! {
    /// Which dimension of a multi-reduction the rows that are combined lie along.
    pub enum ReductionStrategy {
        /// One that is kept, so that rows are combined element by element.
        InnerParallel = "inner-parallel",
        /// One that is reduced, so that each row gives one element.
        InnerReduction = "inner-reduction",
    }
}

pass! {
    /// Turns each `vector.multi_reduction` into arithmetic on rows, and reductions of rows.
    pub static LOWER_VECTOR_MULTI_REDUCTION = "lower-vector-multi-reduction" on functions, options MultiReduction {
        /// Which dimension the rows lie along.
        lowering_strategy: ReductionStrategy = ReductionStrategy::InnerParallel,
    }, lower_multi_reduction
}

fn lower_multi_reduction(pass: &mut PassContext, options: &MultiReduction) -> Result<()> {
    check_sizes(pass.ir)?;
    let lanes = match options.lowering_strategy {
        ReductionStrategy::InnerParallel => Lanes::Kept,
        ReductionStrategy::InnerReduction => Lanes::Reduced,
    };
    Greedy::new().closure(|op, rw| products::multi_reduction(op, rw, lanes)).run(pass);
    Ok(())
}
