//! Types and constants, each resolved when it is first used.

use super::{Code, Id, Operands, Reader};
use crate::dialect::*;
use terrace_ir::Signedness;
use terrace_ir::prelude::*;
use terrace_ir::text::MAX_NESTING;

/// A binary shares the parts of a type or constant, but text does not. This many parts may be spelled out for one.
const MAX_PARTS: usize = 1 << 22;

#[derive(Default)]
pub(super) struct Resolved {
    /// Each with the number of its parts.
    types: HashMap<Id, (Type, usize)>,
    constants: HashMap<Id, ((Attr, Type), usize)>,
    /// The offsets of the definitions that are being read, outermost first.
    open: Vec<usize>,
    parts: usize,
    /// The open structs that something inside refers back to.
    recursive: Vec<Id>,
}

pub(super) fn is_spec_symbol(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        SpecConstantTrue | SpecConstantFalse | SpecConstant | SpecConstantComposite | SpecConstantCompositeReplicateEXT
    )
}

impl<'a> Reader<'a> {
    pub(super) fn definition(&self, user: &Operands, id: Id) -> Result<Operands<'a>> {
        self.tables.definitions.get(&id).copied().ok_or_else(|| user.error(format!("uses %{id}, which is not defined")))
    }

    /// Counts parts of the outermost definition that is being resolved.
    fn spend(&mut self, user: &Operands, parts: usize) -> Result<()> {
        let resolved = &mut self.tables.resolved;
        resolved.parts = if resolved.open.is_empty() { parts } else { resolved.parts.saturating_add(parts) };
        if resolved.parts > MAX_PARTS {
            return Err(user.error(format!("is part of a type or constant of more than {MAX_PARTS} parts")));
        }
        Ok(())
    }

    /// Reads a definition, and says how many parts it has.
    fn resolve<T>(
        &mut self,
        user: &Operands,
        id: Id,
        read: impl FnOnce(&mut Self, Operands<'a>) -> Result<T>,
    ) -> Result<(T, usize)> {
        let definition = self.definition(user, id)?;
        self.descend(&definition)?;
        let before = self.tables.resolved.parts;
        let made = terrace_ir::with_stack(|| read(self, definition))?;
        self.ascend();
        Ok((made, self.tables.resolved.parts + 1 - before))
    }

    /// Notes that the parts of a definition are being read, until `ascend`.
    pub(super) fn descend(&mut self, definition: &Operands) -> Result<()> {
        if self.tables.resolved.open.len() >= MAX_NESTING {
            return Err(definition.error(format!("is defined by itself, or nested more than {MAX_NESTING} deep")));
        }
        self.spend(definition, 1)?;
        self.tables.resolved.open.push(definition.offset);
        Ok(())
    }

    pub(super) fn ascend(&mut self) {
        self.tables.resolved.open.pop();
    }

    pub(super) fn next_type(&mut self, operands: &mut Operands) -> Result<Type> {
        let id = operands.word()?;
        if let Some(&(ty, parts)) = self.tables.resolved.types.get(&id) {
            return self.spend(operands, parts).map(|()| ty);
        }
        let definition = self.definition(operands, id)?;
        if definition.code == Code::TypeStruct && self.tables.resolved.open.contains(&definition.offset) {
            self.tables.resolved.recursive.push(id);
            return Ok(*StructType::reference(self.cx, &self.struct_name(id).unwrap_or_default()));
        }
        let resolved = self.resolve(operands, id, Self::new_type)?;
        self.tables.resolved.recursive.retain(|&record| record != id);
        // A type that refers back to a struct around it is spelled differently outside that.
        if self.tables.resolved.recursive.is_empty() {
            self.tables.resolved.types.insert(id, resolved);
        }
        Ok(resolved.0)
    }

    pub(super) fn remaining_types(&mut self, operands: &mut Operands) -> Result<Vec<Type>> {
        (0..operands.rest.len()).map(|_| self.next_type(operands)).collect()
    }

    fn next_number(&mut self, operands: &mut Operands) -> Result<u32> {
        let id = operands.word()?;
        self.number(operands, id)
    }

    fn new_type(&mut self, mut operands: Operands<'a>) -> Result<Type> {
        let (cx, id, o) = (self.cx, operands.word()?, &mut operands);
        let ty = match o.code {
            Code::TypeVoid => Type::NONE,
            Code::TypeBool => Type::I1,
            Code::TypeInt => match (o.word()?, o.word()?) {
                (width @ (8 | 16 | 32 | 64), 0) => Type::int(cx, width),
                (width @ (8 | 16 | 32 | 64), 1) => {
                    Type::new(cx, TypeData::Int { width, signedness: Signedness::Signed })
                }
                _ => return Err(o.error("is not an integer of 8, 16, 32 or 64 bits")),
            },
            Code::TypeFloat => match o.all() {
                [16] => Type::F16,
                [16, 0] => Type::BF16,
                [32] => Type::F32,
                [64] => Type::F64,
                _ => return Err(o.error("is not bf16, f16, f32 or f64")),
            },
            Code::TypeVector => match (self.next_type(o)?, o.word()?) {
                (element, length @ (2..=4 | 8 | 16)) if Scalar.accepts(cx, element) => {
                    Type::vector(cx, &[length.into()], element)
                }
                _ => return Err(o.error("is not 2, 3, 4, 8 or 16 scalars")),
            },
            Code::TypeMatrix => {
                let column = self.next_type(o)?;
                *MatrixType::new(cx, o.word()?.into(), column)
            }
            Code::TypeArray => {
                let (element, count) = (self.next_type(o)?, self.next_number(o)?);
                *ArrayType::new(cx, count.into(), element, self.stride(id)?)
            }
            Code::TypeRuntimeArray => *RuntimeArrayType::new(cx, self.next_type(o)?, self.stride(id)?),
            Code::TypePointer => {
                let class = o.case()?;
                pointer_to(cx, self.next_type(o)?, class)
            }
            Code::TypeStruct => self.record(id, o)?,
            Code::TypeFunction => {
                let result = Some(self.next_type(o)?).filter(|&result| result != Type::NONE);
                Type::function(cx, &self.remaining_types(o)?, result.as_slice())
            }
            Code::TypeGraphARM => {
                let (inputs, types) = (o.word()? as usize, self.remaining_types(o)?);
                let (inputs, results) =
                    types.split_at_checked(inputs).ok_or_else(|| o.error("has too few operands"))?;
                Type::function(cx, inputs, results)
            }
            Code::TypeImage => {
                let (element, dim) = (self.next_type(o)?, o.case()?);
                let (depth, arrayed) =
                    (ImageDepth::from_value(o.word()?.into()), ImageArrayed::from_value(o.word()?.into()));
                let (sampling, sampler) =
                    (ImageSampling::from_value(o.word()?.into()), ImageSamplerUse::from_value(o.word()?.into()));
                let (Some(depth), Some(arrayed), Some(sampling), Some(sampler)) = (depth, arrayed, sampling, sampler)
                else {
                    return Err(o.error("has an operand that is out of range"));
                };
                *ImageType::new(cx, element, dim, depth, arrayed, sampling, sampler, o.case()?)
            }
            Code::TypeSampledImage => *SampledImageType::new(cx, self.next_type(o)?),
            Code::TypeCooperativeMatrixKHR => {
                let (element, scope) = (self.next_type(o)?, Scope::from_word(self.next_number(o)?));
                let (rows, columns) = (self.next_number(o)?.into(), self.next_number(o)?.into());
                let (Some(scope), Some(usage)) = (scope, CooperativeMatrixUse::from_word(self.next_number(o)?)) else {
                    return Err(o.error("has an operand that is out of range"));
                };
                *CooperativeMatrixType::new(cx, rows, columns, element, scope, usage)
            }
            Code::TypeTensorARM => self.tensor(o)?,
            _ => return Err(o.error("is used as a type, but is none that the dialect has")),
        };
        if let TypeData::Dialect { def, .. } = ty.data(cx) {
            def.verify
                .map_or(Ok(()), |verify| verify(ty, cx))
                .map_err(|error| o.error(format!("is invalid: {}", error.message())))?;
        }
        o.end().map(|()| ty)
    }

    fn tensor(&mut self, operands: &mut Operands) -> Result<Type> {
        let element = self.next_type(operands)?;
        let shape = match *operands.all() {
            [] => None,
            [rank] => {
                let rank = self.number(operands, rank)? as usize;
                self.spend(operands, rank).map(|()| Some(vec![DYNAMIC; rank]))?
            }
            [_, sizes, ..] => {
                let sizes = self.constant(operands, sizes)?.0.get::<Integers>(self.cx);
                Some(
                    sizes
                        .filter(|sizes| sizes.iter().all(|&size| size > 0))
                        .ok_or_else(|| operands.error("needs an array of sizes"))?,
                )
            }
        };
        Ok(*TensorArmType::new(self.cx, shape.as_deref(), element))
    }

    fn decorations(&self, list: Option<&Vec<Operands>>) -> Result<Vec<Decorated>> {
        list.into_iter().flatten().map(|&operands| self.decoration(operands)).collect()
    }

    /// Takes a decoration out of a list, and returns its number.
    fn take_number(&self, list: &mut Vec<Decorated>, wanted: Decoration) -> Option<i64> {
        let value = list.extract_if(.., |decorated| decorated.0 == wanted).last()?.1?;
        value.as_i64(self.cx).map(|number| (number as u32).into())
    }

    fn stride(&self, id: Id) -> Result<i64> {
        let mut decorations = self.decorations(self.tables.decorations.get(&id))?;
        Ok(self.take_number(&mut decorations, Decoration::ArrayStride).unwrap_or(0))
    }

    fn struct_name(&self, id: Id) -> Option<String> {
        let needed = self.tables.resolved.recursive.contains(&id).then(|| format!("spirv_struct_{id}"));
        self.tables.names.get(&id).filter(|name| !name.is_empty()).cloned().or(needed)
    }

    fn record(&mut self, id: Id, operands: &mut Operands) -> Result<Type> {
        let members = self.remaining_types(operands)?;
        let of_member = |index| self.decorations(self.tables.member_decorations.get(&(id, index)));
        let mut of_members = (0..members.len() as u32).map(of_member).collect::<Result<Vec<_>>>()?;
        let offsets: Vec<i64> =
            of_members.iter_mut().filter_map(|list| self.take_number(list, Decoration::Offset)).collect();
        // MLIR lists them in the order of its hash table, and the order tells named structs apart.
        of_members.iter_mut().for_each(|list| list.sort_by_key(|decorated| decorated.0.value() * 37 % 64));
        let own = self.decorations(self.tables.decorations.get(&id))?;
        Ok(*StructType::decorated(self.cx, self.struct_name(id).as_deref(), members, &offsets, of_members, own))
    }

    /// The value of an integer constant.
    pub(super) fn number(&mut self, user: &Operands, id: Id) -> Result<u32> {
        let number = self.constant(user, id)?.0.as_int(self.cx).and_then(|int| u32::try_from(int.to_u64()?).ok());
        number.ok_or_else(|| user.error(format!("needs %{id} to be a constant that fits in 32 bits")))
    }

    pub(super) fn constant(&mut self, user: &Operands, id: Id) -> Result<(Attr, Type)> {
        if let Some(&(constant, parts)) = self.tables.resolved.constants.get(&id) {
            return self.spend(user, parts).map(|()| constant);
        }
        let resolved = self.resolve(user, id, Self::new_constant)?;
        self.tables.resolved.constants.insert(id, resolved);
        Ok(resolved.0)
    }

    fn new_constant(&mut self, mut operands: Operands<'a>) -> Result<(Attr, Type)> {
        let (cx, ty, _) = (self.cx, self.next_type(&mut operands)?, operands.word()?);
        let value = match operands.code {
            Code::ConstantTrue | Code::ConstantFalse | Code::Constant => self.scalar(&mut operands, ty)?,
            Code::ConstantNull => self.zero(&operands, ty)?,
            Code::ConstantComposite => {
                let members =
                    operands.all().iter().map(|&id| self.constant(&operands, id)).collect::<Result<Vec<_>>>()?;
                let (values, types): (Vec<Attr>, Vec<Type>) = members.into_iter().unzip();
                match ty.is_vector(cx) {
                    true if types == vec![ty.element(cx); lanes(cx, ty) as usize] => {
                        Attr::dense_elements(cx, ty, values)
                    }
                    true => return Err(operands.error(format!("does not have the elements of {}", ty.show(cx)))),
                    false => Attr::array(cx, values),
                }
            }
            _ => return Err(operands.error("is used where the dialect needs a constant that is known now")),
        };
        Ok((value, ty))
    }

    pub(super) fn scalar(&self, operands: &mut Operands, ty: Type) -> Result<Attr> {
        let cx = self.cx;
        let value = match (operands.code, ty.width(cx)) {
            (Code::ConstantTrue | Code::SpecConstantTrue, Some(1)) => Attr::TRUE,
            (Code::ConstantFalse | Code::SpecConstantFalse, Some(1)) => Attr::FALSE,
            (Code::Constant | Code::SpecConstant, Some(width @ 8..)) => {
                let bits = operands.literal(width)?;
                match ty.float_kind(cx) {
                    Some(kind) => Attr::float(cx, Float::from_bits(kind, bits.to_u128().unwrap_or_default())),
                    None => Attr::new(cx, AttrData::Int(bits, ty)),
                }
            }
            _ => return Err(operands.error(format!("is no scalar constant of type {}", ty.show(cx)))),
        };
        operands.end().map(|()| value)
    }

    fn zero(&mut self, operands: &Operands, ty: Type) -> Result<Attr> {
        let cx = self.cx;
        if Scalars.accepts(cx, ty) {
            let zero = Attr::number(cx, lane(cx, ty), 0.0);
            return Ok(if ty.is_vector(cx) { zero.splat(cx, ty) } else { zero });
        }
        let count = member_count(cx, ty).or(Cooperative.accepts(cx, ty).then_some(1));
        let count = count
            .ok_or_else(|| operands.error(format!("is of {}, for which the dialect has no constant", ty.show(cx))))?;
        self.spend(operands, count as usize)?;
        let each = |index| terrace_ir::with_stack(|| self.zero(operands, member(cx, ty, index).unwrap_or(Type::NONE)));
        Ok(Attr::array(cx, (0..count).map(each).collect::<Result<Vec<_>>>()?))
    }
}
