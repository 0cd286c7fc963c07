//! Constants, which LLVM spells where they are used.

use super::functions::label;
use super::types::struct_brackets;
use super::{Exporter, joined, named, quoted};
use crate::dialect::*;
use bytes::Bytes;
use std::fmt::Write;
use terrace_ir::Dense;
use terrace_ir::prelude::*;

/// The most elements to spell out for a constant that stores few of them.
const MOST_IMPLIED_ELEMENTS: i64 = 1 << 28;

/// The elements of a constant as bytes: all of them, or one that stands for all.
pub struct ElementData {
    pub element: Type,
    pub element_size: usize,
    pub count: i64,
    pub bytes: Bytes,
}

impl ElementData {
    pub fn of(cx: &Context, value: Attr) -> Result<Self> {
        let ty = value.get::<Elements>(cx).and_then(|value| value.ty(cx));
        let ty = ty.ok_or_else(|| error!("has the value {}, which LLVM cannot hold", value.show(cx)))?;
        let (element, count) = (ty.element(cx), ty.element_count(cx).unwrap_or(0));
        let Some(element_size) = Dense::element_size(cx, element) else { bail!("has elements that are not numbers") };
        let bytes = match value.data(cx) {
            AttrData::Dense(dense) => dense.bytes().clone(),
            AttrData::DenseResource { name, .. } => {
                let resource =
                    cx.resource(*name).ok_or_else(|| error!("has no data for the resource '{}'", name.text(cx)))?;
                let fits = (count as usize).checked_mul(element_size) == Some(resource.data.len());
                ensure!(fits, "has a resource whose size is not that of {}", ty.show(cx));
                resource.data
            }
            AttrData::Sparse { indices, values, .. } => {
                check_implied(count)?;
                let mut bytes = vec![0; count as usize * element_size];
                let indices = indices.as_dense(cx).and_then(|indices| indices.ints(cx)).into_iter().flatten();
                let indices: Vec<i64> = indices.filter_map(|index| index.to_i64()).collect();
                for (number, position) in indices.chunks(ty.rank(cx).max(1)).enumerate() {
                    let flat = position.iter().zip(ty.shape(cx)).fold(0, |flat, (index, size)| flat * size + index);
                    let place = bytes.chunks_mut(element_size).nth(flat as usize).zip(values.as_dense(cx));
                    place.into_iter().for_each(|(place, values)| place.copy_from_slice(values.element_bytes(number)));
                }
                bytes.into()
            }
            _ => bail!("has elements that are not numbers"),
        };
        Ok(Self { element, element_size, count, bytes })
    }

    pub fn is_zero(&self) -> bool {
        self.bytes.iter().all(|&byte| byte == 0)
    }

    pub fn is_splat(&self) -> bool {
        self.bytes.len() == self.element_size
    }

    /// The bytes of all elements, also of a splat.
    pub(super) fn expanded(self) -> Result<Bytes> {
        if !self.is_splat() {
            return Ok(self.bytes);
        }
        check_implied(self.count)?;
        Ok(self.bytes.repeat(self.count as usize).into())
    }
}

fn check_implied(count: i64) -> Result<()> {
    ensure!(count <= MOST_IMPLIED_ELEMENTS, "would need more than {MOST_IMPLIED_ELEMENTS} elements to be spelled out");
    Ok(())
}

pub(super) fn integer(value: &Int) -> String {
    if value.width() == 1 { (!value.is_zero()).to_string() } else { value.display(true).to_string() }
}

/// An integer of type `own` in the width of `ty`.
pub(super) fn resized(cx: &Context, value: &Int, own: Type, ty: Type) -> Option<Int> {
    Some(value.resize(ty.width(cx).filter(|_| ty.is_int(cx))?, own != Type::I1 && !own.is_unsigned(cx)))
}

/// The number of type `own` that has these bits, as a `ty`.
fn number(cx: &Context, bits: &Int, own: Type, ty: Type) -> Result<String> {
    if let Some(value) = resized(cx, bits, own, ty).filter(|_| !own.is_float(cx) || own.width(cx) == ty.width(cx)) {
        return Ok(integer(&value));
    }
    let kind = own.float_kind(cx).filter(|_| own == ty);
    let kind = kind.ok_or_else(|| error!("cannot make {} from a value of type {}", ty.show(cx), own.show(cx)))?;
    let bits = bits.to_u128().unwrap_or_default();
    Ok(match kind {
        FloatKind::F16 => format!("0xH{bits:04X}"),
        FloatKind::BF16 => format!("0xR{bits:04X}"),
        FloatKind::F32 => format!("0x{:016X}", widened(bits as u32)),
        FloatKind::F80 => format!("0xK{bits:020X}"),
        FloatKind::F128 => format!("0xL{:032X}", bits.rotate_left(64)),
        _ => format!("0x{bits:016X}"),
    })
}

/// LLVM spells an `f32` as the `f64` of its value. A conversion might change a NaN, so its bits are moved by hand.
fn widened(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        value if value.is_nan() => u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29,
        value => f64::from(value).to_bits(),
    }
}

/// The members of a struct, an array or a vector, between its brackets.
pub(super) fn bracketed(cx: &Context, ty: Type, members: &str) -> String {
    match ty.cast::<StructType>(cx) {
        Some(record) => struct_brackets(record.packed(cx), members),
        None if ty.is_vector(cx) => format!("<{members}>"),
        None => format!("[{members}]"),
    }
}

impl Exporter<'_> {
    /// The text of an op's result, if that is a constant.
    pub(super) fn constant_result(&mut self, ir: &Body, op: Op) -> Result<Option<String>> {
        if op.is::<NoneToken>(ir) || op.is::<CoroEnd>(ir) {
            return Ok(Some(if op.is::<CoroEnd>(ir) { "zeroinitializer" } else { "none" }.into()));
        }
        let text = op.constant_value(ir).map(|value| self.constant(value, op.result(ir, 0).ty(ir)));
        text.transpose().map_err(|error| op.blame(ir, error))
    }

    /// `value` as a `ty`, without that type.
    pub(super) fn constant(&mut self, value: Attr, ty: Type) -> Result<String> {
        let cx = self.cx;
        match value.data(cx) {
            AttrData::Int(bits, own) => number(cx, bits, *own, ty),
            AttrData::Float(float, own) => number(cx, &Int::from_u128(float.kind().width(), float.bits()), *own, ty),
            AttrData::String(..) | AttrData::Bytes(..) => {
                Ok(format!("c{}", quoted(value.as_bytes(cx).unwrap_or_default())))
            }
            AttrData::SymbolRef(path) if ty.is::<PtrType>(cx) => Ok(named('@', path[0].text(cx))),
            AttrData::Array(items) if member_count(cx, ty) == Some(items.len() as i64) => {
                let members = (0..).zip(items).filter_map(|(index, &item)| Some((item, member(cx, ty, index)?)));
                let members =
                    joined(members.map(|(item, ty)| terrace_ir::with_stack(|| self.typed_constant(item, ty))))?;
                Ok(bracketed(cx, ty, &members))
            }
            AttrData::Dialect { .. } => self.special_constant(value, ty),
            _ => self.elements(&ElementData::of(cx, value)?, ty),
        }
    }

    pub(super) fn typed_constant(&mut self, value: Attr, ty: Type) -> Result<String> {
        Ok(format!("{} {}", self.ty(ty)?, self.constant(value, ty)?))
    }

    fn special_constant(&mut self, value: Attr, ty: Type) -> Result<String> {
        let cx = self.cx;
        if let Some(address) = value.cast::<BlockAddressAttr>(cx) {
            let (function, tag) = (address.function(cx), address.tag(cx));
            let block = self.tagged_blocks().get(&(function, tag));
            let block = block.ok_or_else(|| error!("names a tag that no block of @{} has", function.text(cx)))?;
            return Ok(format!("blockaddress({}, %{})", named('@', function.text(cx)), label(*block)));
        }
        Ok(match value.cast::<DsoLocalEquivalentAttr>(cx) {
            Some(equivalent) => format!("dso_local_equivalent {}", named('@', equivalent.sym(cx).text(cx))),
            None if value.is::<UndefAttr>(cx) => "undef".into(),
            None if value.is::<PoisonAttr>(cx) => "poison".into(),
            None if value.is::<ZeroAttr>(cx) => zero(cx, ty).into(),
            None => bail!("has the value {}, which LLVM cannot hold", value.show(cx)),
        })
    }

    fn tagged_blocks(&mut self) -> &HashMap<(Name, BlockTagAttr), Block> {
        self.tagged_blocks.get_or_insert_with(|| {
            let tags = self.module.bodies().into_iter().flat_map(|ir| {
                let place = move |op: BlockTag| Some(((ir.root().symbol_name(ir)?, op.tag(ir)), op.block(ir)?));
                ir.root().find_all::<BlockTag>(ir).into_iter().filter_map(place)
            });
            tags.collect()
        })
    }

    fn elements(&mut self, data: &ElementData, ty: Type) -> Result<String> {
        let count = flattened(self.cx, ty).1;
        ensure!(data.is_splat() || count == data.count, "has {} elements for {}", data.count, ty.show(self.cx));
        if data.is_zero() {
            return Ok(zero(self.cx, ty).into());
        }
        if data.is_splat() {
            check_implied(count)?;
        }
        let mut text = String::new();
        self.write_elements(&mut text, data, &mut data.bytes.chunks(data.element_size).cycle(), ty)?;
        Ok(text)
    }

    fn write_elements<'d>(
        &mut self,
        out: &mut String,
        data: &ElementData,
        next: &mut impl Iterator<Item = &'d [u8]>,
        ty: Type,
    ) -> Result<()> {
        let cx = self.cx;
        let Some((count, inner)) = member_count(cx, ty).zip(member(cx, ty, 0)).filter(|_| !ty.is::<StructType>(cx))
        else {
            *out += &self.element(next.next().unwrap_or_default(), data.element, ty)?;
            return Ok(());
        };
        let is_repeated = ty.is_vector(cx) && data.is_splat() && !self.options.is_portable;
        let (open, close) = if is_repeated {
            ("splat (", ")")
        } else if ty.is_vector(cx) {
            ("<", ">")
        } else {
            ("[", "]")
        };
        let inner_text = self.ty(inner)?;
        *out += open;
        for index in 0..if is_repeated { 1 } else { count } {
            _ = write!(out, "{}{inner_text} ", if index == 0 { "" } else { ", " });
            terrace_ir::with_stack(|| self.write_elements(out, data, next, inner))?;
        }
        *out += close;
        Ok(())
    }

    fn element(&mut self, bytes: &[u8], own: Type, ty: Type) -> Result<String> {
        let cx = self.cx;
        let Some(own_part) = own.complex_part(cx) else {
            return number(cx, &Int::from_le_bytes(own.width(cx).unwrap_or(0), bytes), own, ty);
        };
        let part = member(cx, ty, 0).filter(|&part| ty == struct_of(cx, &[part, part]));
        let part = part.ok_or_else(|| error!("cannot make {} from a complex number", ty.show(cx)))?;
        let parts = bytes
            .chunks(bytes.len() / 2)
            .map(|half| Ok(format!("{} {}", self.ty(part)?, self.element(half, own_part, part)?)));
        Ok(bracketed(cx, ty, &joined(parts)?))
    }
}

pub(super) fn zero(cx: &Context, ty: Type) -> &'static str {
    if ty.is::<PtrType>(cx) { "null" } else { "zeroinitializer" }
}
