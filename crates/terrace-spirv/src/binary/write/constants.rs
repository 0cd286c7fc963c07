//! Constants, each written when it is first needed.

use super::{Code, Id, Writer};
use crate::dialect::*;
use terrace_ir::prelude::*;
use terrace_ir::{Dense, Signedness};

/// The words of a number, the lowest first. A narrow one is extended as its type says.
pub(super) fn literal(cx: &Context, value: &Int, ty: Type) -> Vec<u32> {
    let bits = value.resize(64, ty.signedness(cx) == Some(Signedness::Signed)).to_u64().unwrap_or_default();
    [bits as u32, (bits >> 32) as u32][..value.width().div_ceil(32).min(2) as usize].to_vec()
}

impl Writer<'_> {
    pub(super) fn word(&mut self, value: u32) -> Result<Id> {
        self.constant(I32::make(self.ir, (value as i32).into()), Type::I32)
    }

    pub(super) fn constant(&mut self, value: Attr, ty: Type) -> Result<Id> {
        if let Some(&id) = self.constants.get(&(value, ty)) {
            return Ok(id);
        }
        let id = match value.data(self.ir) {
            AttrData::Dense(dense) => self.elements(dense, &mut 0, ty)?,
            AttrData::Array(items) => self.composite(ty, items.len() as i64, |writer, index, part| {
                writer.constant(items[index as usize], part)
            })?,
            _ => {
                let (code, words) = self.scalar(value, [Code::ConstantTrue, Code::ConstantFalse, Code::Constant]);
                let ty = self.ty(ty)?;
                self.unique(code, Some(ty), &words)?
            }
        };
        self.constants.insert((value, ty), id);
        Ok(id)
    }

    pub(super) fn spec_constant(&mut self, value: Attr) -> Result<Id> {
        let (code, words) = self.scalar(value, [Code::SpecConstantTrue, Code::SpecConstantFalse, Code::SpecConstant]);
        let ty = self.ty(value.ty(self.ir).unwrap_or(Type::NONE))?;
        self.global(code, Some(ty), &words)
    }

    fn scalar(&self, value: Attr, [yes, no, number]: [Code; 3]) -> (Code, Vec<u32>) {
        let ir = self.ir;
        match *value.data(ir) {
            AttrData::Int(ref int, ty) if ty != Type::I1 => (number, literal(ir, int, ty)),
            AttrData::Float(float, ty) => {
                (number, literal(ir, &Int::from_u128(float.kind().width(), float.bits()), ty))
            }
            _ => (if value == Attr::TRUE { yes } else { no }, Vec::new()),
        }
    }

    /// The part of type `ty` that begins at element `next`, which moves past it.
    fn elements(&mut self, dense: &Dense, next: &mut usize, ty: Type) -> Result<Id> {
        let ir = self.ir;
        match member_count(ir, ty) {
            Some(_) if dense.is_splat() => {
                let part = member(ir, ty, 0).unwrap_or(ty);
                let id = terrace_ir::with_stack(|| self.elements(dense, next, part))?;
                self.composite(ty, member_count(ir, ty).unwrap_or(0), |_, _, _| Ok(id))
            }
            Some(count) => self.composite(ty, count, |writer, _, part| writer.elements(dense, next, part)),
            None => {
                *next += 1;
                self.constant(dense.element(ir, *next - 1), ty)
            }
        }
    }

    fn composite(
        &mut self,
        ty: Type,
        count: i64,
        mut part: impl FnMut(&mut Self, i64, Type) -> Result<Id>,
    ) -> Result<Id> {
        ensure!(count < i64::from(u16::MAX), "has a constant of {count} members, more than an instruction can hold");
        let ir = self.ir;
        let each = |index| terrace_ir::with_stack(|| part(self, index, member(ir, ty, index).unwrap_or(ty)));
        let members = (0..count).map(each).collect::<Result<Vec<Id>>>()?;
        let ty = self.ty(ty)?;
        self.unique(Code::ConstantComposite, Some(ty), &members)
    }
}
