//! The text of a function, and of the types and attributes that no format can spell.

use super::attrs::{StringV1, TypeV1};
use super::spelling::Speller;
use super::types::{BufferV1, FunctionV1, TensorV1};
use terrace_ir::prelude::*;

kinds! {
    pub TypeList("an array of types") -> Vec<Type> {
        read: |cx, attr| ArrayOf::<TypeAttr>::read(cx, attr),
        make: |cx, types| ArrayOf::<TypeAttr>::make(cx, types),
        parse: |p| match p.eat("(") {
            true => p.expect(")").map(|()| Attr::array(p.cx, [])),
            false => ListOf::<TypeAttr>::parse(p),
        },
        print: |p, attr| match attr.as_array(p.ir) {
            Some([]) => p.text("()"),
            _ => ListOf::<TypeAttr>::print(p, attr),
        },
    }

    pub Entries("an array of pairs") -> Vec<[Attr; 2]> {
        read: |cx, attr| attr.as_array(cx)?.iter().map(|pair| pair.as_array(cx)?.try_into().ok()).collect(),
        make: |cx, pairs| Attr::array(cx, pairs.into_iter().map(|pair| Attr::array(cx, pair))),
        parse: |p| {
            let pairs = p.list("{", "}", |p| Ok([p.attr()?, p.expect("=").and_then(|()| p.attr())?]))?;
            Ok(Entries::make(p.cx, pairs))
        },
        print: |p, attr| p.list("{", "}", Entries::read(p.ir, attr).unwrap_or_default(), |p, [key, value]| {
            p.attr(key);
            p.text(" = ");
            p.attr(value);
        }),
    }

    pub TypedFloat("a float") -> Float {
        read: |cx, attr| attr.as_float(cx),
        make: Attr::float,
        parse: parse_float,
        print: print_float,
    }
}

/// A float that is no finite number is written as its bits.
fn parse_float(p: &mut Parser) -> Result<Attr> {
    let number = p.attempt(I64::parse).map_or_else(|| F64::parse(p), Ok)?;
    let kind = Speller::reading(p.cx)
        .ty(p.colon_type()?)?
        .float_kind(p.cx)
        .ok_or_else(|| error!("expected a float's type"))?;
    Ok(Attr::float(
        p.cx,
        match number.as_float(p.cx) {
            Some(value) => Float::from_f64(kind, value.to_f64()),
            None => Float::from_bits(kind, number.as_int(p.cx).and_then(Int::to_u128).unwrap_or_default()),
        },
    ))
}

fn print_float(p: &mut Printer, attr: Attr) {
    let ty = attr.ty(p.ir).unwrap_or(Type::F64);
    attr.as_float(p.ir).into_iter().for_each(|value| write!(p, "{value} : "));
    p.ty(Speller::writing(p.ir).ty(ty).unwrap_or(ty));
}

pub fn parse_tensor(p: &mut Parser) -> Result<TensorV1> {
    p.between("<", ">", |p| Ok(TensorV1::new(p.cx, &p.shape_prefix()?, p.ty()?, p.after(",", Parser::attr)?)))
}

pub fn parse_buffer(p: &mut Parser) -> Result<BufferV1> {
    p.between("<", ">", |p| Ok(BufferV1::new(p.cx, &p.shape_prefix()?, p.ty()?)))
}

pub fn print_shaped(ty: Type, p: &mut Printer) {
    let params = ty.params(p.ir);
    p.text("<");
    p.shape_prefix(params[0].and_then(|shape| shape.get::<I64Array>(p.ir)).unwrap_or_default());
    p.separated(params[1..].iter().flatten().copied(), Printer::attr);
    p.text(">");
}

const FUNCTION_TYPE: Field = Field::Attr(1);
const SYM_NAME: Field = Field::Attr(3);
const BODY: Field = Field::Region(0);

fn head(ir: &Body, op: Op) -> Option<(&str, FunctionV1)> {
    let name = op.value_of::<StringV1>(ir, SYM_NAME)?.value(ir).as_str(ir)?;
    Some((name, op.value_of::<TypeV1>(ir, FUNCTION_TYPE)?.value(ir).cast(ir)?))
}

pub fn verify_function(op: Op, ir: &Body) -> Result<()> {
    let Some((_, ty)) = head(ir, op) else { bail!("needs a string for its name, and a function's type") };
    let body = op.region(ir, 0);
    ensure!(
        body.is_empty(ir) || ir.types_of(&body.arguments(ir))[..] == ty.inputs(ir),
        "needs the arguments that its type has"
    );
    Ok(())
}

/// `@name(%a: T) -> (U) { … } {attributes}`. A declaration lists only the types of its arguments.
pub fn parse_function(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let name = p.symbol_name()?;
    let mut arguments = Vec::new();
    let inputs = p.list("(", ")", |p| match p.at("%") {
        true => p.argument().inspect(|&argument| arguments.push(argument)).map(|argument| argument.ty),
        false => p.ty(),
    })?;
    let ty = FunctionV1::new(p.cx, inputs, p.arrow_types()?.into_vec());
    d.set(SYM_NAME, *StringV1::new(p.cx, name.attr()));
    d.set(FUNCTION_TYPE, *TypeV1::new(p.cx, *ty));
    p.region(d, BODY, &arguments)?;
    p.attr_dict(d)
}

pub fn print_function(op: Op, p: &mut Printer) {
    let (Some((name, ty)), body) = (head(p.ir, op), op.region(p.ir, 0)) else { return };
    p.text(" ");
    p.symbol_name(name);
    match body.is_empty(p.ir) {
        true => p.list("(", ")", ty.inputs(p.ir), Printer::ty),
        false => p.list("(", ")", body.arguments(p.ir), |p, argument| p.argument(argument, None)),
    }
    p.list(" -> (", ") ", ty.results(p.ir), Printer::ty);
    p.region(body, RegionStyle::NO_ARGUMENTS);
    p.attr_dict(op, &[FUNCTION_TYPE, SYM_NAME]);
}
