//! The matrices of a subgroup as fragments in the registers of its lanes.

use super::kernels::{check_elementwise, elementwise};
use crate::convert::elementwise::resize;
use crate::convert::rows::{from_lanes, lane};
use crate::convert::*;
use crate::dialect::{self as llvm, ICmpPredicate, StructType};
use crate::nvvm::{self, MMAFrag, MMALayout, MMATypes, Tile};
use terrace_dialects::gpu::{self, MMAMatrix, MMAOperand};
use terrace_ir::prelude::*;
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    gpu::SubgroupMmaLoadMatrix => load,
    gpu::SubgroupMmaStoreMatrix => store,
    gpu::SubgroupMmaCompute => compute,
    gpu::SubgroupMmaConstantMatrix => constant,
    gpu::SubgroupMmaElementwise => map,
    gpu::SubgroupMmaExtractThreadLocal => extract,
    gpu::SubgroupMmaInsertThreadLocal => insert,
];

/// How a lane holds its part of a matrix.
struct Fragment {
    frag: MMAFrag,
    kind: MMATypes,
    /// A size of product that has such a matrix.
    tile: Tile,
    registers: Types,
    /// The type of an element, and that of a register when it is read as its elements.
    element: Type,
    lanes: Type,
}

impl Fragment {
    fn new(cx: &Context, matrix: MMAMatrix) -> Result<Self> {
        let frag = match matrix.operand(cx) {
            MMAOperand::A => MMAFrag::A,
            MMAOperand::B => MMAFrag::B,
            MMAOperand::C => MMAFrag::C,
        };
        let kind = match matrix.element(cx) {
            Type::F16 => MMATypes::F16,
            Type::BF16 => MMATypes::Bf16,
            Type::F32 if frag == MMAFrag::C => MMATypes::F32,
            Type::F32 => MMATypes::Tf32,
            Type::F64 => MMATypes::F64,
            Type::I32 => MMATypes::S32,
            byte if byte.is_unsigned(cx) => MMATypes::U8,
            _ => MMATypes::S8,
        };
        let Some(tile) = Tile::all_for(kind, frag).find(|tile| tile.sizes(frag) == matrix.sizes(cx)) else {
            let sizes = Tile::all_for(kind, frag).map(|tile| tile.sizes(frag).map(|size| size.to_string()).join("x"));
            let sizes = Some(sizes.take(3).collect::<Vec<_>>().join(", ")).filter(|sizes| !sizes.is_empty());
            bail!(
                "tensor cores have no {}; their sizes for it are: {}",
                matrix.show(cx),
                sizes.unwrap_or("none".into())
            );
        };
        let element = matrix.element(cx).signless(cx);
        let count = 32 / i64::from(element.width(cx).unwrap_or(32));
        let lanes = if count > 1 { Type::vector(cx, &[count], element) } else { element };
        Ok(Self { frag, kind, tile, registers: tile.wmma_registers(cx, kind, frag)?, element, lanes })
    }

    fn of(ir: &Body, matrix: Value) -> Result<Self> {
        Self::new(ir, MMAMatrix::of(ir, matrix))
    }

    fn ty(&self, cx: &Context) -> Type {
        Tile::packed(cx, &self.registers)
    }

    fn per_register(&self, cx: &Context) -> usize {
        self.lanes.element_count(cx).filter(|_| self.lanes.is_vector(cx)).unwrap_or(1) as usize
    }

    /// This lane's elements of the lowered `matrix`.
    fn elements(&self, b: &mut Builder, matrix: Value) -> Values {
        let mut elements = Values::new();
        for register in registers(b, matrix) {
            match (reinterpret(b, register, self.lanes), self.per_register(b) as i64) {
                (only, 1) => elements.push(only),
                (lanes, count) => elements.extend((0..count).map(|index| lane(b, lanes, index))),
            }
        }
        elements
    }

    fn pack(&self, b: &mut Builder, elements: &[Value]) -> Value {
        let register = |(elements, &ty): (&[Value], &Type)| {
            let lanes = if let [only] = elements { *only } else { from_lanes(b, self.lanes, elements) };
            reinterpret(b, lanes, ty)
        };
        let count = elements.len() / self.registers.len();
        match &elements.chunks(count).zip(&self.registers).map(register).collect::<Values>()[..] {
            &[only] if only.ty(b) == Type::F64 => only,
            all => llvm::aggregate(b, self.ty(b.cx), all),
        }
    }
}

pub(super) fn fragment_type(cx: &Context, ty: Type) -> Option<Result<Type>> {
    Some(Fragment::new(cx, ty.cast(cx)?).map(|fragment| fragment.ty(cx)))
}

fn reinterpret(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { llvm::bitcast(b, ty, value) }
}

fn registers(b: &mut Builder, matrix: Value) -> Values {
    match llvm::member_count(b, matrix.ty(b)).filter(|_| matrix.ty(b).is::<StructType>(b)) {
        Some(count) => (0..count).map(|index| member_of(b, matrix, &[index])).collect(),
        None => Values::from_slice(&[matrix]),
    }
}

fn layout(is_transposed: bool) -> MMALayout {
    if is_transposed { MMALayout::Col } else { MMALayout::Row }
}

/// The address of a matrix's first element, and the distance between its rows.
fn place(cv: &mut LlvmConverter, memory: Value, indices: &[Value], distance: i64) -> Result<[Value; 2]> {
    let ty = memory.ty(cv);
    ensure!(indices.len() == ty.rank(cv), "it has {} indices for a {}", indices.len(), ty.show(cv));
    ensure!(i32::try_from(distance).is_ok(), "its 'leadDimension' does not fit in 32 bits");
    let indices = cv.values(indices);
    let address = Descriptor::of(cv, memory)?.address(cv, &indices);
    let space = llvm::PtrType::wrap(address.ty(cv)).address_space(cv);
    ensure!(
        [0, nvvm::GLOBAL_SPACE, nvvm::SHARED_SPACE].contains(&space),
        "tensor cores cannot reach a {}",
        ty.show(cv)
    );
    Ok([address, llvm::int(cv, Type::I32, distance)])
}

fn load(op: gpu::SubgroupMmaLoadMatrix, cv: &mut LlvmConverter) -> Result<()> {
    let (fragment, layout) = (Fragment::of(cv, op.res(cv))?, layout(op.transpose(cv)));
    let (memory, indices, distance) = (op.src_memref(cv), op.indices(cv), op.lead_dimension(cv));
    let ([address, stride], [m, n, k], ty) = (place(cv, memory, &indices, distance)?, fragment.tile.0, fragment.ty(cv));
    let matrix = nvvm::wmma_load(cv, ty, address, stride, m, n, k, layout, fragment.kind, fragment.frag);
    replace(cv, op, matrix)
}

fn store(op: gpu::SubgroupMmaStoreMatrix, cv: &mut LlvmConverter) -> Result<()> {
    let (fragment, layout, [matrix]) = (Fragment::of(cv, op.src(cv))?, layout(op.transpose(cv)), operands(cv, op));
    let (memory, indices, distance) = (op.dst_memref(cv), op.indices(cv), op.lead_dimension(cv));
    let ([address, stride], [m, n, k]) = (place(cv, memory, &indices, distance)?, fragment.tile.0);
    let registers = registers(cv, matrix);
    nvvm::WMMAStore::build(cv, address, &registers, stride, m, n, k, layout, fragment.kind);
    replace_all(cv, op, &[])
}

fn compute(op: gpu::SubgroupMmaCompute, cv: &mut LlvmConverter) -> Result<()> {
    let [a, b, c] = [op.op_a(cv), op.op_b(cv), op.op_c(cv)];
    let (factor, other, sum) = (Fragment::of(cv, a)?, Fragment::of(cv, b)?, Fragment::of(cv, c)?);
    let (kinds, ty) = ([factor.kind, other.kind, sum.kind], sum.ty(cv));
    let exists = kinds[0] == kinds[1] && kinds[0].sums().contains(&kinds[2]);
    ensure!(exists, "tensor cores cannot multiply {} with {} into {}", kinds[0], kinds[1], kinds[2]);
    // A fragment is laid out as its load has left it, whatever the op says.
    let layout_of = |matrix: Value, said: bool| {
        layout(matrix.defined_by::<gpu::SubgroupMmaLoadMatrix>(cv).map_or(said, |load| load.transpose(cv)))
    };
    let (layouts, [m, n, k]) = ([layout_of(a, op.a_transpose(cv)), layout_of(b, op.b_transpose(cv))], factor.tile.0);
    ensure!(other.tile == factor.tile, "tensor cores have no product of these sizes");
    let all: Values = cv.operands(*op).into_iter().flat_map(|matrix| registers(cv, matrix)).collect();
    let product = nvvm::wmma_mma(cv, ty, &all, m, n, k, layouts[0], layouts[1], kinds[0], kinds[2]);
    replace(cv, op, product)
}

fn constant(op: gpu::SubgroupMmaConstantMatrix, cv: &mut LlvmConverter) -> Result<()> {
    let (fragment, [value]) = (Fragment::of(cv, op.res(cv))?, operands(cv, op));
    let elements = vec![value; fragment.registers.len() * fragment.per_register(cv)];
    let matrix = fragment.pack(cv, &elements);
    replace(cv, op, matrix)
}

fn map(op: gpu::SubgroupMmaElementwise, cv: &mut LlvmConverter) -> Result<()> {
    check_elementwise(cv, op)?;
    let (kind, given, result) = (op.op_type(cv), Fragment::of(cv, op.operand(cv, 0))?, Fragment::of(cv, op.res(cv))?);
    ensure!(
        given.kind == result.kind || result.frag == MMAFrag::C,
        "only a \"COp\" matrix can be widened in registers"
    );
    let lists: Vec<Values> = cv.operands(*op).into_iter().map(|matrix| given.elements(cv, matrix)).collect();
    let element =
        |index: usize| elementwise(cv, kind, &lists.iter().map(|list| list[index]).collect::<Values>(), result.element);
    let elements: Values = (0..lists[0].len()).map(element).collect();
    let matrix = result.pack(cv, &elements);
    replace(cv, op, matrix)
}

/// This lane's elements of `matrix`, each with whether it is the one at `indices`.
fn find(cv: &mut LlvmConverter, matrix: Value, indices: &[Value]) -> Result<Vec<[Value; 2]>> {
    let &[index] = indices else { bail!("it needs one index among the elements of a thread") };
    let (fragment, matrix, index) = (Fragment::of(cv, matrix)?, cv.operand(matrix), cv.operand(index));
    let index = resize(cv, index, Type::I32, true);
    let elements = (0..).zip(fragment.elements(cv, matrix)).map(|(position, element)| {
        let position = llvm::int(cv, Type::I32, position);
        [element, llvm::icmp(cv, index, position, ICmpPredicate::Eq)]
    });
    Ok(elements.collect())
}

fn extract(op: gpu::SubgroupMmaExtractThreadLocal, cv: &mut LlvmConverter) -> Result<()> {
    let (matrix, indices) = (op.matrix(cv), op.indices(cv));
    let elements = find(cv, matrix, &indices)?;
    let chosen = elements[1..].iter().fold(elements[0][0], |rest, &[own, is_it]| llvm::select(cv, is_it, own, rest));
    replace(cv, op, chosen)
}

fn insert(op: gpu::SubgroupMmaInsertThreadLocal, cv: &mut LlvmConverter) -> Result<()> {
    let (matrix, indices, [value]) = (op.matrix(cv), op.indices(cv), operands(cv, op));
    ensure!(op.res(cv).ty(cv) == matrix.ty(cv), "its result differs in type from its matrix");
    let elements = find(cv, matrix, &indices)?;
    let elements: Values = elements.into_iter().map(|[own, is_it]| llvm::select(cv, is_it, value, own)).collect();
    let updated = Fragment::of(cv, matrix)?.pack(cv, &elements);
    replace(cv, op, updated)
}
