//! `arith` and `math`, on any container. Operands that would be undefined are replaced first.

use super::program::{Program, Rule};
use super::types::*;

pub const RULES: &[Rule] =
    &[binary, binary, binary, unary, divide, shift, compare, select, cast, cast, extended, special];

impl Program {
    /// Changes the element type. A float is made small before it becomes an integer.
    pub fn convert(&mut self, value: &str, from: &Type, to: &Type, is_signed: bool) -> String {
        let either = |signed, unsigned| if is_signed { signed } else { unsigned };
        let via = match (from.element, to.element) {
            _ if from == to => return value.into(),
            (Index, Float(..)) | (Float(..), Index | Int(..8)) => Some(Int(32)),
            (Float(_, 16), Float(_, 16)) => Some(F32),
            _ => None,
        };
        if let Some(via) = via {
            let middle = self.convert(value, from, &to.of(via), is_signed);
            return self.convert(&middle, &to.of(via), to, is_signed);
        }
        let (widens, mut value) = (from.element.width() < to.element.width(), value.to_string());
        let name = match (from.element, to.element) {
            (Index, _) | (_, Index) => either("index_cast", "index_castui"),
            (Int(_), Int(_)) if widens => either("extsi", "extui"),
            (Int(_), Int(_)) => "trunci",
            (Int(_), _) => either("sitofp", "uitofp"),
            (_, Int(_)) => {
                let (size, limit) = (self.plain("math.absf", &[&value], from), self.number(from, 127));
                value =
                    self.choose("cmpf olt", [&size, &limit], [if is_signed { &value } else { &size }, &limit], from);
                either("fptosi", "fptoui")
            }
            _ if widens => "extf",
            _ => "truncf",
        };
        self.op(to, format!("arith.{name} {value} : {from} to {to}"))
    }

    fn choose(&mut self, comparison: &str, [a, b]: [&str; 2], [yes, no]: [&str; 2], ty: &Type) -> String {
        let condition = self.op(&ty.of(BOOL), format!("arith.{comparison}, {a}, {b} : {ty}"));
        self.select(&condition, [yes, no], ty)
    }

    fn select(&mut self, condition: &str, [yes, no]: [&str; 2], ty: &Type) -> String {
        let mask = if ty.container == Container::Scalar { String::new() } else { format!("{}, ", ty.of(BOOL)) };
        self.op(ty, format!("arith.select {condition}, {yes}, {no} : {mask}{ty}"))
    }

    /// The sign and the payload of a NaN are not defined.
    fn without_nan(&mut self, ty: &Type) -> String {
        let (value, one) = (self.value(ty), self.number(ty, 1));
        self.choose("cmpf ord", [&value, &value], [&value, &one], ty)
    }
}

fn binary(p: &mut Program, ty: &Type) -> Option<String> {
    let name = p.random.word(match ty.element {
        Float(..) => "addf addf subf mulf mulf divf remf maximumf minimumf",
        _ => "addi addi subi subi muli andi ori xori minsi minui maxsi maxui",
    });
    let (a, b) = (p.value(ty), p.value(ty));
    Some(p.plain(&format!("arith.{name}"), &[&a, &b], ty))
}

fn unary(p: &mut Program, ty: &Type) -> Option<String> {
    let name = p.random.word(match ty.element {
        Float(..) => "arith.negf math.absf math.ceil math.floor math.round math.roundeven math.trunc math.sqrt",
        Int(_) => "math.absi math.ctlz math.cttz math.ctpop",
        Index => return None,
    });
    let operand = p.value(ty);
    Some(p.plain(name, &[&operand], ty))
}

fn divide(p: &mut Program, ty: &Type) -> Option<String> {
    (!ty.element.is_float() && ty.element != BOOL).then_some(())?;
    let name = p.random.word("divsi divui remsi remui ceildivsi ceildivui floordivsi");
    let (dividend, mut divisor, one) = (p.value(ty), p.value(ty), p.number(ty, 1));
    for undefined in if name.ends_with("si") { &[0, -1][..] } else { &[0] } {
        let undefined = p.number(ty, *undefined);
        divisor = p.choose("cmpi eq", [&divisor, &undefined], [&one, &divisor], ty);
    }
    Some(p.plain(&format!("arith.{name}"), &[&dividend, &divisor], ty))
}

fn shift(p: &mut Program, ty: &Type) -> Option<String> {
    (!ty.element.is_float() && ty.element != BOOL).then_some(())?;
    let (value, amount, width) = (p.value(ty), p.value(ty), p.number(ty, ty.element.width().into()));
    let (name, amount) = (p.random.word("shli shrsi shrui"), p.plain("arith.remui", &[&amount, &width], ty));
    Some(p.plain(&format!("arith.{name}"), &[&value, &amount], ty))
}

fn compare(p: &mut Program, ty: &Type) -> Option<String> {
    let compared = (ty.element == BOOL).then(|| ty.of(p.random.element()))?;
    let (name, predicates) = match compared.element {
        Float(..) => ("cmpf", "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"),
        _ => ("cmpi", "eq ne slt sle sgt sge ult ule ugt uge"),
    };
    let (predicate, a, b) = (p.random.word(predicates), p.value(&compared), p.value(&compared));
    Some(p.op(ty, format!("arith.{name} {predicate}, {a}, {b} : {compared}")))
}

fn select(p: &mut Program, ty: &Type) -> Option<String> {
    let condition = compare(p, &ty.of(BOOL))?;
    let (yes, no) = (p.value(ty), p.value(ty));
    Some(p.select(&condition, [&yes, &no], ty))
}

fn cast(p: &mut Program, ty: &Type) -> Option<String> {
    let (from, is_signed) = (Some(ty.of(p.random.element())).filter(|from| from != ty)?, p.random.one_in(2));
    let value = p.value(&from);
    Some(p.convert(&value, &from, ty, is_signed))
}

fn extended(p: &mut Program, ty: &Type) -> Option<String> {
    (matches!(ty.element, Int(_)) && ty.container != Container::Tensor).then_some(())?;
    let (a, b) = (p.value(ty), p.value(ty));
    let (low, high, name) = (p.name(), p.name(), p.random.word("mulsi mului addui"));
    let carry = if name == "addui" { format!(", {}", ty.of(BOOL)) } else { String::new() };
    p.line(format!("{low}, {high} = arith.{name}_extended {a}, {b} : {ty}{carry}"));
    p.show(ty, &low);
    Some(if name == "addui" { p.convert(&high, &ty.of(BOOL), ty, false) } else { high })
}

fn special(p: &mut Program, ty: &Type) -> Option<String> {
    Some(match (ty.element, p.random.below(4)) {
        (Int(width), _) => {
            let from = ty.of(*FLOATS.iter().find(|float| float.width() == width)?);
            let value = p.without_nan(&from);
            p.op(ty, format!("arith.bitcast {value} : {from} to {ty}"))
        }
        (Float(_, width), 0) => {
            let value = p.value(&ty.of(Int(width)));
            p.op(ty, format!("arith.bitcast {value} : {} to {ty}", ty.of(Int(width))))
        }
        (Float(..), 1) => {
            let (size, sign) = (p.value(ty), p.without_nan(ty));
            p.plain("math.copysign", &[&size, &sign], ty)
        }
        (Float(..), 2) => {
            // Which zero is greater is not defined for these, nor what a signalling NaN does.
            let zero = p.number(ty, 0);
            let [a, b] = [p.value(ty), p.value(ty)].map(|value| p.plain("arith.addf", &[&value, &zero], ty));
            let name = p.random.word("arith.maxnumf arith.minnumf");
            p.plain(name, &[&a, &b], ty)
        }
        (F32 | F64, _) => {
            let (a, b, c) = (p.value(ty), p.value(ty), p.value(ty));
            p.plain("math.fma", &[&a, &b, &c], ty)
        }
        _ => return None,
    })
}
