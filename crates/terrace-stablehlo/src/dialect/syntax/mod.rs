//! What formats alone cannot spell.

pub mod conv;
pub mod dot;
pub mod regions;

use super::types::real_part;
use super::{Bounds, Complex, Constant, Select, Tuple, TypeExtensions};
use terrace_ir::prelude::*;

kinds! {
    pub Size("a size or '?'") -> i64 {
        read: |cx, attr| I64::read(cx, attr),
        make: |cx, size| I64::make(cx, size),
        parse: |p| Ok(I64::make(p.cx, p.integer_or_dynamic()?)),
        print: |p, attr| p.integer_or_dynamic(attr.as_i64(p.ir).unwrap_or(DYNAMIC)),
    }
}

/// Reads a type. A function type gives those of all operands and results, and any other is returned.
fn type_or_signature(p: &mut Parser, d: &mut Draft) -> Result<Option<Type>> {
    let ty = p.ty()?;
    let Some((inputs, results)) = ty.as_function(p.cx) else { return Ok(Some(ty)) };
    let operands: Vec<Field> = d.def().value_fields().map(|(field, _)| field).take(d.def().operands.len()).collect();
    d.share_types(&operands, inputs)?;
    d.share_types(&[Field::Result(0)], results).map(|()| None)
}

fn print_signature(op: Op, p: &mut Printer) {
    p.signature(&op.operand_types(p.ir), &op.result_types(p.ir));
}

/// One type if the operands and the result all have it, and otherwise a function type.
pub const ONE_TYPE: Directive = Directive {
    parse: |p, d, _| {
        if let Some(ty) = type_or_signature(p, d)? {
            for (field, _) in d.def().value_fields() {
                let count = if let Field::Operand(_) = field { d.operand_count(field) } else { 1 };
                d.types(field, std::iter::repeat_n(ty, count));
            }
        }
        Ok(())
    },
    print: |op, p, _| match op.result(p.ir, 0).ty(p.ir) {
        result if op.operand_types(p.ir).iter().all(|&ty| ty == result) => p.ty(result),
        _ => print_signature(op, p),
    },
};

/// The predicate's type and the one that the rest share, or else a function type.
pub const SELECT_TYPES: Directive = Directive {
    parse: |p, d, _| {
        if let Some(pred) = type_or_signature(p, d)? {
            p.expect(",")?;
            let ty = p.ty()?;
            d.types(Select::PRED, [pred]);
            [Select::ON_TRUE, Select::ON_FALSE, Select::RESULT].into_iter().for_each(|field| d.types(field, [ty]));
        }
        Ok(())
    },
    print: |op, p, _| match (&op.operand_types(p.ir)[..], op.result(p.ir, 0).ty(p.ir)) {
        (&[pred, on_true, on_false], result) if on_true == result && on_false == result => p.types(&[pred, result]),
        _ => print_signature(op, p),
    },
};

/// The result's type if the operands are its parts, and otherwise a function type.
pub const COMPLEX_TYPE: Directive = Directive {
    parse: |p, d, _| {
        if let Some(ty) = type_or_signature(p, d)? {
            [Complex::LHS, Complex::RHS].into_iter().for_each(|field| d.types(field, [real_part(p.cx, ty)]));
            d.types(Complex::RESULT, [ty]);
        }
        Ok(())
    },
    print: |op, p, _| match op.result(p.ir, 0).ty(p.ir) {
        result if op.operand_types(p.ir).iter().all(|&ty| ty == real_part(p.ir, result)) => p.ty(result),
        _ => print_signature(op, p),
    },
};

/// The result's type, whose members are the operands' types.
pub const TUPLE_TYPE: Directive = Directive {
    parse: |p, d, _| {
        let (loc, ty) = (p.here(), p.ty()?);
        let members = ty.as_tuple(p.cx).ok_or_else(|| error!("expected a tuple type").at(loc))?;
        d.types(Tuple::RESULT, [ty]);
        d.share_types(&[Tuple::VAL], members)
    },
    print: |op, p, _| p.ty(op.result(p.ir, 0).ty(p.ir)),
};

/// `e8m23`: the bits of a float's exponent and of its mantissa.
pub const FLOAT_FORMAT: Directive = Directive {
    parse: |p, d, fields| {
        let (loc, word) = (p.here(), p.keyword()?);
        let widths = word.strip_prefix('e').and_then(|rest| rest.split_once('m'));
        let (exponent, mantissa) = widths
            .and_then(|(exponent, mantissa)| exponent.parse::<i32>().ok().zip(mantissa.parse::<i32>().ok()))
            .ok_or_else(|| error!("expected a format such as e8m23").at(loc))?;
        d.set(fields[0], Attr::int(p.cx, Type::I32, exponent.into()));
        d.set(fields[1], Attr::int(p.cx, Type::I32, mantissa.into()));
        Ok(())
    },
    print: |op, p, fields| {
        let [exponent, mantissa] = [0, 1].map(|part| op.value_of::<I32>(p.ir, fields[part]).unwrap_or(0));
        write!(p, "e{exponent}m{mantissa}");
    },
};

/// `<bounds = [?, 2]>`. What comes back is in truth a [`Bounds`], so that the two spellings make one type.
pub fn parse_type_extensions(p: &mut Parser) -> Result<TypeExtensions> {
    let bounds = p.between("<", ">", |p| {
        p.expect("bounds")?;
        p.expect("=")?;
        p.list("[", "]", Parser::integer_or_dynamic)
    })?;
    Ok(TypeExtensions::wrap(*Bounds::new(p.cx, bounds)))
}

pub fn print_type_extensions(extensions: TypeExtensions, p: &mut Printer) {
    p.list("<bounds = [", "]>", extensions.bounds(p.ir), Printer::integer_or_dynamic);
}

/// The types that each operand shares with its result.
pub const PAIRED_TYPES: Directive =
    Directive { parse: |p, d, _| p.field_types(d, Field::Operand(0)), print: |op, p, _| p.types_of(op.operands(p.ir)) };

/// `%a, %b, `: each operand has a comma after it.
pub const OPERANDS_AND_COMMAS: Directive = Directive {
    parse: |p, d, fields| {
        let mut operands = Vec::new();
        while p.at("%") {
            operands.push(p.operand()?);
            p.expect(",")?;
        }
        d.share_operands(fields, &operands)
    },
    print: |op, p, _| p.list("", ", ", op.operands(p.ir).iter().copied(), Printer::value),
};

/// `[start:limit, start:limit:stride]`.
pub const RANGES: Directive = Directive {
    parse: |p, d, fields| {
        let ranges = p.list("[", "]", |p| {
            let start = p.integer()?;
            p.expect(":")?;
            Ok([start, p.integer()?, p.after(":", Parser::integer)?.unwrap_or(1)])
        })?;
        for (part, &field) in fields.iter().enumerate() {
            d.set_value::<I64Array>(p.cx, field, &ranges.iter().map(|range| range[part]).collect::<Vec<_>>());
        }
        Ok(())
    },
    print: |op, p, fields| {
        let ir = p.ir;
        let [starts, limits, strides] =
            [0, 1, 2].map(|part| op.value_of::<I64Array>(ir, fields[part]).unwrap_or_default());
        p.list("[", "]", starts.iter().zip(limits).zip(strides), |p, ((start, limit), &stride)| match stride {
            1 => write!(p, "{start}:{limit}"),
            _ => write!(p, "{start}:{limit}:{stride}"),
        });
    },
};

/// The value, whose type is the result's; or, where it is not, the generic form's `() {value = …} : () -> type`.
pub fn parse_constant(p: &mut Parser, d: &mut Draft) -> Result<()> {
    if !p.at("(") {
        p.attr_dict(d)?;
        return p.field(d, Constant::VALUE);
    }
    p.between("(", ")", |_| Ok(()))?;
    if p.at("<") {
        p.between("<", ">", |p| p.attr_dict(d))?;
    }
    p.attr_dict(d)?;
    p.expect(":")?;
    d.share_types(&[Constant::OUTPUT], &p.signature()?.1)
}

pub fn print_constant(op: Constant, p: &mut Printer) {
    let (value, ty) = (op.value(p.ir), op.output(p.ir).ty(p.ir));
    if value.ty(p.ir) != Some(ty) {
        p.list("() <{value = ", "}>", [value], Printer::attr);
        p.attr_dict(*op, &[Constant::VALUE]);
        p.text(" : ");
        return p.signature(&[], &[ty]);
    }
    p.attr_dict(*op, &[Constant::VALUE]);
    p.text(" ");
    p.attr(value);
}

pub fn constant_name(op: Constant, ir: &Body) -> Vec<(Value, String)> {
    let output = op.output(ir);
    vec![(output, if output.ty(ir).element(ir).is_int(ir) { "c" } else { "cst" }.into())]
}
