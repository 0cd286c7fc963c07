//! Between the types and attributes of VHLO and those that they stand for.

use super::attrs::*;
use super::types::{self, *};
use super::{DIALECT, fields};
use crate::{AxisRef, Bounds, Future, MeshGroups};
use terrace_dialects::quant::{Storage, Uniform};
use terrace_ir::dialect::{AttrDef, DialectDef};
use terrace_ir::prelude::*;
use terrace_ir::{Dense, with_stack};

/// Converts in one direction, and remembers what it has converted.
pub struct Speller<'a> {
    cx: &'a Context,
    writes: bool,
    types: HashMap<Type, Type>,
    attrs: HashMap<Attr, Attr>,
}

fn all<T: Copy, U>(items: &[T], convert: impl FnMut(T) -> Result<U>) -> Result<Vec<U>> {
    items.iter().copied().map(convert).collect()
}

/// The attribute of `dialect` that has the same parameters as one of the other side.
fn counterpart(def: &AttrDef, dialect: &DialectDef) -> Option<&'static AttrDef> {
    fn stem(def: &AttrDef) -> &str {
        if def.name == "type_extensions_v1" { Bounds::def().name } else { def.name.trim_end_matches("_v1") }
    }
    dialect.attrs().find(|other| stem(other) == stem(def))
}

impl<'a> Speller<'a> {
    /// From VHLO. What is not of that dialect stays as it is.
    pub fn reading(cx: &'a Context) -> Self {
        Self { cx, writes: false, types: HashMap::default(), attrs: HashMap::default() }
    }

    /// To VHLO.
    pub fn writing(cx: &'a Context) -> Self {
        Self { writes: true, ..Self::reading(cx) }
    }

    pub fn ty(&mut self, ty: Type) -> Result<Type> {
        if matches!(ty.data(self.cx), TypeData::Dialect { def, .. } if def.dialect == &DIALECT) == self.writes {
            return Ok(ty);
        }
        if let Some(&known) = self.types.get(&ty) {
            return Ok(known);
        }
        let other = with_stack(|| if self.writes { self.write_type(ty) } else { self.read_type(ty) })?;
        Ok(*self.types.entry(ty).or_insert(other))
    }

    pub fn attr(&mut self, attr: Attr) -> Result<Attr> {
        if matches!(attr.data(self.cx), AttrData::Dialect { def, .. } if def.dialect == &DIALECT) == self.writes {
            return Ok(attr);
        }
        if let Some(&known) = self.attrs.get(&attr) {
            return Ok(known);
        }
        let other = with_stack(|| if self.writes { self.write_attr(attr) } else { self.read_attr(attr) })?;
        Ok(*self.attrs.entry(attr).or_insert(other))
    }

    pub fn types(&mut self, types: &[Type]) -> Result<Vec<Type>> {
        all(types, |ty| self.ty(ty))
    }

    fn optional(&mut self, attr: Option<Attr>) -> Result<Option<Attr>> {
        attr.map(|attr| self.attr(attr)).transpose()
    }

    fn write_type(&mut self, ty: Type) -> Result<Type> {
        let cx = self.cx;
        Ok(match ty.data(cx) {
            TypeData::Tensor { shape, element, encoding } => {
                *TensorV1::new(cx, shape, self.ty(*element)?, self.optional(*encoding)?)
            }
            TypeData::MemRef { shape, element, layout: None, space: None } => {
                *BufferV1::new(cx, shape, self.ty(*element)?)
            }
            TypeData::UnrankedTensor { element } => *UnrankedV1::new(cx, self.ty(*element)?),
            TypeData::Complex(part) => *ComplexV1::new(cx, self.ty(*part)?),
            TypeData::Tuple(members) => *TupleV1::new(cx, self.types(members)?),
            TypeData::Function { inputs, results } => *FunctionV1::new(cx, self.types(inputs)?, self.types(results)?),
            _ if let Some(future) = ty.cast::<Future>(cx) => *FutureV1::new(cx, self.types(&future.types(cx))?),
            _ if let Some(it) = ty.cast::<Uniform>(cx).filter(|it| it.blocks(cx).is_none()) => {
                let (storage @ Storage { min, max, .. }, scales, zeros) =
                    (it.storage(cx), it.scales(cx), it.zero_points(cx));
                let (stored, real, flags) =
                    (self.ty(storage.ty(cx))?, self.ty(it.expressed(cx))?, storage.is_signed.into());
                match it.axis(cx) {
                    None => *QuantV1::new(cx, stored, real, scales[0], zeros[0], min, max, flags),
                    Some(axis) => *PerAxisV1::new(cx, stored, real, axis, scales, zeros, min, max, flags),
                }
            }
            _ => match types::scalars().find(|scalar| (scalar.1.stands_for)(cx) == ty) {
                Some((def, _)) => def.instance(cx, &[]),
                None => bail!("has the type {}, which no portable artifact can hold", ty.show(cx)),
            },
        })
    }

    /// What stands for the elements of a tensor.
    fn element(&mut self, ty: Type) -> Result<Type> {
        let element = self.ty(ty)?;
        let fits = Dense::element_size(self.cx, element).is_some()
            || matches!(element.data(self.cx), TypeData::Dialect { .. });
        ensure!(fits, "has elements of the type {}, which none can be", element.show(self.cx));
        Ok(element)
    }

    fn read_type(&mut self, ty: Type) -> Result<Type> {
        let cx = self.cx;
        if let Some(it) = ty.cast::<TensorV1>(cx) {
            let (element, encoding) = (self.element(it.element(cx))?, self.optional(it.encoding(cx))?);
            if let Some(bounds) = encoding.and_then(|encoding| encoding.cast::<Bounds>(cx)) {
                crate::dialect::bounds_fit(*bounds, cx, it.shape(cx))
                    .map_err(|error| error.about("has a type in which"))?;
            }
            Ok(Type::new(cx, TypeData::Tensor { shape: it.shape(cx).into(), element, encoding }))
        } else if let Some(it) = ty.cast::<BufferV1>(cx) {
            Ok(Type::memref(cx, it.shape(cx), self.element(it.element(cx))?))
        } else if let Some(it) = ty.cast::<UnrankedV1>(cx) {
            Ok(Type::new(cx, TypeData::UnrankedTensor { element: self.element(it.element(cx))? }))
        } else if let Some(it) = ty.cast::<ComplexV1>(cx) {
            let part = self.ty(it.element(cx))?;
            ensure!(part.is_float(cx) || part.is_int(cx), "has a complex number made of {}", part.show(cx));
            Ok(Type::complex(cx, part))
        } else if let Some(it) = ty.cast::<TupleV1>(cx) {
            Ok(Type::tuple(cx, &self.types(&it.types(cx))?))
        } else if let Some(it) = ty.cast::<FutureV1>(cx) {
            Ok(*Future::new(cx, self.types(&it.types(cx))?))
        } else if let Some(it) = ty.cast::<FunctionV1>(cx) {
            Ok(Type::function(cx, &self.types(&it.inputs(cx))?, &self.types(&it.results(cx))?))
        } else if let Some(it) = ty.cast::<QuantV1>(cx) {
            let storage = self.storage(it.storage(cx), it.flags(cx), it.min(cx), it.max(cx))?;
            self.uniform(storage, it.expressed(cx), vec![it.scale(cx)], &[it.zero_point(cx)], None)
        } else if let Some(it) = ty.cast::<PerAxisV1>(cx) {
            let storage = self.storage(it.storage(cx), it.flags(cx), it.min(cx), it.max(cx))?;
            self.uniform(storage, it.expressed(cx), it.scales(cx), it.zero_points(cx), Some(it.axis(cx)))
        } else {
            let scalar = types::scalars()
                .find(|scalar| matches!(ty.data(cx), TypeData::Dialect { def, .. } if *def == scalar.0));
            Ok((scalar.expect("every other type is a scalar").1.stands_for)(cx))
        }
    }

    fn storage(&mut self, stored: Type, flags: i64, min: i64, max: i64) -> Result<Storage> {
        let stored = self.ty(stored)?;
        let width = stored.width(self.cx).filter(|_| stored.is_int(self.cx));
        let width = width.ok_or_else(|| error!("has a quantized type that is stored as {}", stored.show(self.cx)))?;
        Ok(Storage { width, is_signed: flags & 1 == 1, min, max })
    }

    fn uniform(
        &mut self,
        storage: Storage,
        real: Type,
        scales: Vec<f64>,
        zeros: &[i64],
        axis: Option<i64>,
    ) -> Result<Type> {
        let ty = *Uniform::new(self.cx, storage, self.ty(real)?, scales, zeros, axis, None);
        Uniform::def().check(self.cx, ty, ty.params(self.cx)).map_err(|error| error.about("has a type in which"))?;
        Ok(ty)
    }

    fn write_attr(&mut self, attr: Attr) -> Result<Attr> {
        let cx = self.cx;
        let lacking = || error!("has the attribute {}, which no portable artifact can hold", attr.show(cx));
        let mut typed = || self.ty(attr.ty(cx).unwrap_or(Type::NONE)).map(drop);
        Ok(match attr.data(cx) {
            AttrData::Int(..) if let Some(truth) = attr.as_bool() => *BoolV1::new(cx, truth),
            AttrData::Int(..) => typed().map(|()| *IntegerV1::new(cx, attr))?,
            AttrData::Float(value, _) => typed().map(|()| *FloatV1::new(cx, *value))?,
            AttrData::Dense(_) => typed().map(|()| *ElementsV1::new(cx, attr))?,
            AttrData::DenseArray { element: element @ (Type::I1 | Type::I64), words } => {
                *ElementsV1::new(cx, fields::list(cx, *element, words))
            }
            AttrData::DenseResource { ty, name } => {
                let size = Dense::element_size(cx, ty.element(cx)).zip(ty.element_count(cx));
                let size = size.and_then(|(size, count)| size.checked_mul(count as usize));
                let data =
                    cx.resource(*name).filter(|resource| Some(resource.data.len()) == size).ok_or_else(lacking)?.data;
                self.attr(Attr::dense(cx, *ty, data))?
            }
            AttrData::String(..) | AttrData::Bytes(..) => *StringV1::new(cx, attr),
            AttrData::SymbolRef(path) if path.len() == 1 => *StringV1::new(cx, path[0].attr()),
            AttrData::Type(ty) => *TypeV1::new(cx, self.ty(*ty)?),
            AttrData::Array(items) => *ArrayV1::new(cx, &all(items, |item| self.attr(item))?),
            AttrData::Dict(entries) => {
                *DictV1::new(cx, all(entries, |(key, value)| Ok([self.attr(key.attr())?, self.attr(value)?]))?)
            }
            _ if let Some(axis) = attr.cast::<AxisRef>(cx) => {
                let factor =
                    axis.pre_size(cx).zip(axis.size(cx)).map(|(before, size)| *SubAxisV1::new(cx, before, size));
                *AxisRefV1::new(cx, self.attr(Attr::string(cx, axis.name(cx)))?, factor)
            }
            AttrData::Dialect { def, params } if def.dialect == &crate::DIALECT => {
                let other = counterpart(def, &DIALECT).ok_or_else(lacking)?;
                self.with_params(other, other, params)?
            }
            _ => return Err(lacking()),
        })
    }

    /// An instance of `def`. A parameter is converted unless `own`, which is VHLO's side, holds it as a plain number.
    fn with_params(&mut self, def: &'static AttrDef, own: &AttrDef, params: &[Option<Attr>]) -> Result<Attr> {
        let cx = self.cx;
        let convert = |(field, &param): (&terrace_ir::dialect::AttrField, &Option<Attr>)| match param {
            Some(attr) if field.codec.summary == AnyAttr::SUMMARY || !(field.codec.accepts)(cx, attr) => {
                self.optional(param)
            }
            _ if self.writes => Ok(param),
            _ => self.optional(param),
        };
        let params: Vec<_> = own.params.iter().zip(params).map(convert).collect::<Result<_>>()?;
        fields::checked(cx, def.instance(cx, &params))
    }

    fn read_attr(&mut self, attr: Attr) -> Result<Attr> {
        let (cx, AttrData::Dialect { def, params }) = (self.cx, attr.data(self.cx)) else { return Ok(attr) };
        let first = params[0].unwrap_or(attr);
        Ok(match def.name {
            "bool_v1" | "integer_v1" | "float_v1" | "string_v1" | "tensor_v1" => first,
            "api_version_v1" => Attr::int(cx, Type::I32, first.as_i64(cx).unwrap_or_default()),
            "type_v1" => self.ty(TypeV1::wrap(attr).value(cx))?.to_attr(cx),
            "array_v1" => Attr::array(cx, all(ArrayV1::wrap(attr).value(cx), |item| self.attr(item))?),
            "dict_v1" => {
                let mut seen = HashSet::default();
                let entries = all(&DictV1::wrap(attr).value(cx), |[key, value]| {
                    let key = self.attr(key)?.as_name(cx).filter(|&key| !key.text(cx).is_empty() && seen.insert(key));
                    Ok((
                        key.ok_or_else(|| error!("has a dictionary whose keys are not distinct names"))?,
                        self.attr(value)?,
                    ))
                })?;
                Attr::dict(cx, entries)
            }
            "axis_ref_v1" => {
                let factor = params[1].and_then(|factor| factor.cast::<SubAxisV1>(cx));
                let factor = factor.map_or(&[None, None][..], |factor| factor.params(cx));
                fields::checked(cx, AxisRef::def().instance(cx, &[Some(self.attr(first)?), factor[0], factor[1]]))?
            }
            "replica_group_mesh_axes_v1" => {
                let mesh = self.attr(first)?;
                let mesh = mesh.as_name(cx).map_or(mesh, |name| Attr::symbol_ref(cx, name));
                fields::checked(cx, MeshGroups::def().instance(cx, &[Some(mesh), self.optional(params[1])?]))?
            }
            _ => match counterpart(def, &crate::DIALECT) {
                Some(other) => self.with_params(other, def, params)?,
                None => bail!("has the attribute {}, which means nothing there", attr.show(cx)),
            },
        })
    }
}
