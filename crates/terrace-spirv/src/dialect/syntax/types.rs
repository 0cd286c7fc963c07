//! Arrays, structs and matrices.

use super::attrs::bare;
use crate::dialect::*;
use terrace_ir::prelude::*;

fn sizes<const N: usize>(p: &mut Parser) -> Result<[i64; N]> {
    let known = |sizes: &[i64; N]| sizes.iter().all(|&size| u32::try_from(size).is_ok());
    let sizes = <[i64; N]>::try_from(p.shape_prefix()?).ok().filter(known);
    sizes.ok_or_else(|| error!("expected {N} fixed size{} before the type", if N == 1 { "" } else { "s" }))
}

fn bytes(p: &mut Parser) -> Result<i64> {
    let (loc, bytes) = (p.here(), p.integer()?);
    u32::try_from(bytes).map(i64::from).map_err(|_| error!("a number of bytes must fit in 32 bits").at(loc))
}

fn parse_stride(p: &mut Parser) -> Result<i64> {
    let stride = p.after(",", |p| p.expect("stride").and_then(|()| p.expect("=")).and_then(|()| bytes(p)))?;
    ensure!(stride != Some(0), "a stride must be above 0");
    Ok(stride.unwrap_or(0))
}

fn print_strided(p: &mut Printer, element: Type, stride: i64) {
    p.ty(element);
    if stride != 0 {
        write!(p, ", stride={stride}");
    }
    p.text(">");
}

pub fn parse_array(p: &mut Parser) -> Result<ArrayType> {
    p.between("<", ">", |p| Ok(ArrayType::new(p.cx, sizes::<1>(p)?[0], p.ty()?, parse_stride(p)?)))
}

pub fn print_array(array: ArrayType, p: &mut Printer) {
    write!(p, "<{} x ", array.count(p.ir));
    print_strided(p, array.element(p.ir), array.stride(p.ir));
}

pub fn parse_runtime_array(p: &mut Parser) -> Result<RuntimeArrayType> {
    p.between("<", ">", |p| Ok(RuntimeArrayType::new(p.cx, p.ty()?, parse_stride(p)?)))
}

pub fn print_runtime_array(array: RuntimeArrayType, p: &mut Printer) {
    p.text("<");
    print_strided(p, array.element(p.ir), array.stride(p.ir));
}

pub fn parse_matrix(p: &mut Parser) -> Result<MatrixType> {
    p.between("<", ">", |p| Ok(MatrixType::new(p.cx, sizes::<1>(p)?[0], p.ty()?)))
}

pub fn print_matrix(matrix: MatrixType, p: &mut Printer) {
    p.list(&format!("<{} x ", matrix.columns(p.ir)), ">", [matrix.column(p.ir)], Printer::ty);
}

pub fn parse_cooperative_matrix(p: &mut Parser) -> Result<CooperativeMatrixType> {
    p.between("<", ">", |p| {
        let ([rows, columns], element) = (sizes(p)?, p.ty()?);
        Ok(CooperativeMatrixType::new(p.cx, rows, columns, element, p.between(",", ",", bare)?, bare(p)?))
    })
}

pub fn print_cooperative_matrix(matrix: CooperativeMatrixType, p: &mut Printer) {
    let ir = p.ir;
    write!(p, "<{}x{}x", matrix.rows(ir), matrix.columns(ir));
    p.ty(matrix.element(ir));
    write!(p, ", {}, {}>", matrix.scope(ir), matrix.usage(ir));
}

pub fn parse_tensor(p: &mut Parser) -> Result<TensorArmType> {
    p.between("<", ">", |p| {
        let shape = match p.eat("*") {
            true if !p.eat_times() => return Err(p.expected("'x'")),
            true => None,
            false => Some(p.shape_prefix()?),
        };
        Ok(TensorArmType::new(p.cx, shape.as_deref(), p.ty()?))
    })
}

pub fn print_tensor(tensor: TensorArmType, p: &mut Printer) {
    p.text("<");
    match tensor.shape(p.ir) {
        Some(shape) => p.shape_prefix(shape),
        None => p.text("*x"),
    }
    p.ty(tensor.element(p.ir));
    p.text(">");
}

fn parse_decoration(p: &mut Parser) -> Result<Decorated> {
    Ok((bare(p)?, p.after("=", |p| if p.at_number() { I32::parse(p) } else { p.attr() })?))
}

fn print_decoration(p: &mut Printer, (decoration, value): Decorated) {
    write!(p, "{decoration}");
    if let Some(value) = value {
        p.text("=");
        p.attr_without_type(value);
    }
}

fn parse_member(p: &mut Parser) -> Result<(Type, Option<i64>, Vec<Decorated>)> {
    let (ty, mut offset, mut decorations) = (p.ty()?, None, Vec::new());
    if p.eat("[") {
        offset = p.at_number().then(|| bytes(p)).transpose()?;
        if !p.at("]") && (offset.is_none() || p.eat(",")) {
            decorations = p.separated(parse_decoration)?;
        }
        p.expect("]")?;
    }
    Ok((ty, offset, decorations))
}

pub fn parse_struct(p: &mut Parser) -> Result<StructType> {
    p.between("<", ">", |p| {
        let name = (!p.at("(")).then(|| p.keyword_or_string()).transpose()?;
        match &name {
            Some(name) if p.at(">") => return Ok(StructType::reference(p.cx, name)),
            Some(_) => p.expect(",")?,
            None => {}
        }
        let (mut members, mut offsets, mut of_members) = (Vec::new(), Vec::new(), Vec::new());
        for (ty, offset, decorations) in p.list("(", ")", parse_member)? {
            members.push(ty);
            offsets.extend(offset);
            of_members.push(decorations);
        }
        let own = p.after(",", |p| p.separated(parse_decoration))?.unwrap_or_default();
        Ok(StructType::decorated(p.cx, name.as_deref(), members, &offsets, of_members, own))
    })
}

pub fn print_struct(record: StructType, p: &mut Printer) {
    let ir = p.ir;
    p.text("<");
    p.separated(record.name(ir), Printer::keyword_or_string);
    if let Some(members) = record.members(ir) {
        let described = members.into_iter().zip(record.member_decorations(ir)).enumerate();
        p.list(if record.name(ir).is_some() { ", (" } else { "(" }, ")", described, |p, (index, (ty, decorations))| {
            p.ty(ty);
            let offset = record.offsets(ir).get(index);
            if offset.is_some() || !decorations.is_empty() {
                p.text(" [");
                p.separated(offset, |p, offset| {
                    write!(p, "{offset}{}", if decorations.is_empty() { "" } else { ", " })
                });
                p.list("", "]", decorations, print_decoration);
            }
        });
        record.decorations(ir).into_iter().for_each(|decoration| p.list(", ", "", [decoration], print_decoration));
    }
    p.text(">");
}
