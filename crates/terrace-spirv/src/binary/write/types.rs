//! Types, each written when it is first needed.

use super::{Code, Id, Writer};
use crate::dialect::*;
use crate::{grammar, layout};
use terrace_ir::Signedness;
use terrace_ir::prelude::*;

#[derive(Default)]
pub(super) struct Written {
    ids: HashMap<Type, Id>,
    /// The structs whose members are being written, each with the pointers back to it that have been promised.
    open: Vec<(StructType, Vec<(StorageClass, Id)>)>,
    blocks: HashSet<Id>,
}

impl Writer<'_> {
    pub(super) fn ty(&mut self, ty: Type) -> Result<Id> {
        if let Some(&id) = self.types.ids.get(&ty) {
            return Ok(id);
        }
        let id = terrace_ir::with_stack(|| self.new_type(ty))?;
        self.types.ids.insert(ty, id);
        Ok(id)
    }

    pub(super) fn each_type(&mut self, types: &[Type]) -> Result<Vec<Id>> {
        types.iter().map(|&ty| self.ty(ty)).collect()
    }

    fn new_type(&mut self, ty: Type) -> Result<Id> {
        let ir = self.ir;
        if let Some(pointer) = ty.cast::<PointerType>(ir) {
            return self.pointer(pointer);
        } else if let Some(record) = ty.cast::<StructType>(ir) {
            return self.record(record);
        } else if let Some(array) = ty.cast::<ArrayType>(ir) {
            let operands = [self.ty(array.element(ir))?, self.word(array.count(ir) as u32)?];
            return self.strided(Code::TypeArray, &operands, array.stride(ir));
        } else if let Some(array) = ty.cast::<RuntimeArrayType>(ir) {
            let element = self.ty(array.element(ir))?;
            return self.strided(Code::TypeRuntimeArray, &[element], array.stride(ir));
        }
        let (code, operands) = if is_of_dialect(ir, ty) { self.opaque(ty)? } else { self.builtin(ty)? };
        self.unique(code, None, &operands)
    }

    fn builtin(&mut self, ty: Type) -> Result<(Code, Vec<u32>)> {
        let ir = self.ir;
        Ok(match ty.data(ir) {
            TypeData::None => (Code::TypeVoid, vec![]),
            _ if ty == Type::I1 => (Code::TypeBool, vec![]),
            _ if ty == Type::BF16 => (Code::TypeFloat, vec![16, FPEncoding::BFloat16KHR.word()]),
            TypeData::Int { width, signedness } if Integer.accepts(ir, ty) => {
                (Code::TypeInt, vec![*width, (*signedness == Signedness::Signed).into()])
            }
            TypeData::Float(kind) if Real.accepts(ir, ty) => (Code::TypeFloat, vec![kind.width()]),
            _ if Vector.accepts(ir, ty) => (Code::TypeVector, vec![self.ty(ty.element(ir))?, lanes(ir, ty) as u32]),
            _ => bail!("uses {}, which SPIR-V does not have", ty.show(ir)),
        })
    }

    fn opaque(&mut self, ty: Type) -> Result<(Code, Vec<u32>)> {
        let ir = self.ir;
        let mut operands = self.each_type(&parts(ir, ty))?;
        let code = if let Some(matrix) = ty.cast::<MatrixType>(ir) {
            operands.push(matrix.columns(ir) as u32);
            Code::TypeMatrix
        } else if let Some(matrix) = ty.cast::<CooperativeMatrixType>(ir) {
            for number in [matrix.scope(ir).value(), matrix.rows(ir), matrix.columns(ir), matrix.usage(ir).value()] {
                operands.push(self.word(number as u32)?);
            }
            Code::TypeCooperativeMatrixKHR
        } else if let Some(tensor) = ty.cast::<TensorArmType>(ir) {
            if let Some(shape) = tensor.shape(ir) {
                operands.push(self.word(shape.len() as u32)?);
                if !shape.contains(&DYNAMIC) {
                    let sizes = ArrayOf::<I32>::make(ir, shape.to_vec());
                    operands.push(self.constant(sizes, *ArrayType::new(ir, shape.len() as i64, Type::I32, 0))?);
                }
            }
            Code::TypeTensorARM
        } else if ty.is::<ImageType>(ir) {
            operands.extend(ty.params(ir).iter().flatten().filter_map(|&case| grammar::encode(ir, case)));
            Code::TypeImage
        } else {
            Code::TypeSampledImage
        };
        Ok((code, operands))
    }

    fn strided(&mut self, code: Code, operands: &[u32], stride: i64) -> Result<Id> {
        if stride == 0 {
            return self.unique(code, None, operands);
        }
        let id = self.global(code, None, operands)?;
        self.decorate(&[id], Decoration::ArrayStride, Some(I32::make(self.ir, stride))).map(|()| id)
    }

    fn pointer(&mut self, pointer: PointerType) -> Result<Id> {
        let (ir, class) = (self.ir, pointer.storage_class(self.ir));
        let record = pointer.pointee(ir).cast::<StructType>(ir);
        let is_named = |open: &(StructType, _)| {
            open.0.name(ir).is_some() && open.0.name(ir) == record.and_then(|record| record.name(ir))
        };
        let is_reference = record.is_some_and(|record| record.members(ir).is_none());
        if let Some(open) = self.types.open.iter().rposition(is_named).filter(|_| is_reference) {
            let id = self.fresh();
            self.types.open[open].1.push((class, id));
            return self.globals.add(Code::TypeForwardPointer, &[id, class.word()]).map(|()| id);
        }
        let pointee = self.ty(pointer.pointee(ir))?;
        let is_block = |decorated: &Decorated| matches!(decorated.0, Decoration::Block | Decoration::BufferBlock);
        if record.is_some_and(|record| !record.decorations(ir).iter().any(is_block))
            && layout::is_explicit(class)
            && self.types.blocks.insert(pointee)
        {
            self.decorate(&[pointee], Decoration::Block, None)?;
        }
        self.unique(Code::TypePointer, None, &[class.word(), pointee])
    }

    fn record(&mut self, record: StructType) -> Result<Id> {
        let ir = self.ir;
        let members = record.members(ir).ok_or_else(|| error!("uses {} outside its definition", record.show(ir)))?;
        self.types.open.push((record, Vec::new()));
        let members = self.each_type(&members)?;
        let id = self.global(Code::TypeStruct, None, &members)?;
        for (class, pointer) in self.types.open.pop().into_iter().flat_map(|open| open.1) {
            self.globals.add(Code::TypePointer, &[pointer, class.word(), id])?;
            self.unique.insert(vec![Code::TypePointer as u32, class.word(), id], pointer);
        }
        record.name(ir).map_or(Ok(()), |name| self.name(id, name))?;
        for (member, &offset) in (0..).zip(record.offsets(ir)) {
            self.decorate(&[id, member], Decoration::Offset, Some(I32::make(ir, offset)))?;
        }
        for (member, decorations) in (0..).zip(record.member_decorations(ir)) {
            decorations
                .into_iter()
                .try_for_each(|(decoration, value)| self.decorate(&[id, member], decoration, value))?;
        }
        record
            .decorations(ir)
            .into_iter()
            .try_for_each(|(decoration, value)| self.decorate(&[id], decoration, value))?;
        Ok(id)
    }
}
