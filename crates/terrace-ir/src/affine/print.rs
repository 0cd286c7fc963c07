//! The text of expressions, maps and sets.

use std::fmt::{self, Display, Write};

use super::AffineExpr::{self, Constant, Dim, Symbol};
use super::AffineOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineMap, Constraint, IntegerSet};

type WriteLeaf<'a> = dyn FnMut(&mut dyn Write, &AffineExpr) -> fmt::Result + 'a;

struct Printer<'a, 'b> {
    out: &'a mut dyn Write,
    leaf: &'a mut WriteLeaf<'b>,
}

impl Printer<'_, '_> {
    fn expr(&mut self, expr: &AffineExpr) -> fmt::Result {
        match expr.as_binary() {
            None if expr.as_constant().is_none() => (self.leaf)(self.out, expr),
            None => write!(self.out, "{expr}"),
            Some((Add, lhs, rhs)) => {
                self.expr(lhs)?;
                self.addend(rhs)
            }
            Some((Mul, lhs, Constant(-1))) => {
                self.out.write_char('-')?;
                self.operand(lhs)
            }
            Some((op, lhs, rhs)) => {
                self.operand(lhs)?;
                write!(self.out, " {op} ")?;
                self.operand(rhs)
            }
        }
    }

    fn operand(&mut self, expr: &AffineExpr) -> fmt::Result {
        if expr.as_binary().is_none() {
            return self.expr(expr);
        }
        self.out.write_char('(')?;
        self.expr(expr)?;
        self.out.write_char(')')
    }

    /// The operator and right side of a sum. A negative term is written as a subtraction, if it can be negated.
    fn addend(&mut self, term: &AffineExpr) -> fmt::Result {
        const NEGATABLE: i64 = -i64::MAX;
        match (term, term.with_constant(Mul)) {
            (Constant(value @ NEGATABLE..0), _) => write!(self.out, " - {}", value.unsigned_abs()),
            (_, Some((negated, -1))) => {
                self.out.write_str(" - ")?;
                if negated.operands_of(Add).is_some() { self.operand(negated) } else { self.expr(negated) }
            }
            (_, Some((scaled, factor @ NEGATABLE..0))) => {
                self.out.write_str(" - ")?;
                self.operand(scaled)?;
                write!(self.out, " * {}", factor.unsigned_abs())
            }
            _ => {
                self.out.write_str(" + ")?;
                self.expr(term)
            }
        }
    }
}

impl AffineExpr {
    /// Writes the expression, leaving each dimension and symbol to `leaf`.
    pub fn write_with(&self, out: &mut dyn Write, leaf: &mut WriteLeaf<'_>) -> fmt::Result {
        Printer { out, leaf }.expr(self)
    }
}

impl Display for AffineOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Add => "+",
            Mul => "*",
            Mod => "mod",
            FloorDiv => "floordiv",
            CeilDiv => "ceildiv",
        })
    }
}

impl Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Dim(position) => write!(f, "d{position}"),
            Symbol(position) => write!(f, "s{position}"),
            Constant(value) => write!(f, "{value}"),
            AffineExpr::Binary(..) => self.write_with(f, &mut |out, leaf| write!(out, "{leaf}")),
        }
    }
}

fn write_list(f: &mut dyn Write, open: &str, items: impl Iterator<Item: Display>, close: &str) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}

fn write_inputs(f: &mut dyn Write, dims: u32, symbols: u32) -> fmt::Result {
    write_list(f, "(", (0..dims).map(Dim), ")")?;
    if symbols == 0 { Ok(()) } else { write_list(f, "[", (0..symbols).map(Symbol), "]") }
}

impl Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_inputs(f, self.dims, self.symbols)?;
        write_list(f, " -> (", self.results.iter(), ")")
    }
}

impl Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} 0", self.expr, if self.is_equality { "==" } else { ">=" })
    }
}

impl Display for IntegerSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_inputs(f, self.dims, self.symbols)?;
        write_list(f, " : (", self.constraints.iter(), ")")
    }
}
