//! Building expressions, with the local simplifications that show in MLIR's text.

use std::ops;
use std::sync::Arc;

use super::AffineExpr::{self, Constant, Dim, Symbol};
use super::AffineOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};

impl AffineExpr {
    /// `lhs op rhs`, simplified locally. What would overflow or is undefined stays as written.
    pub fn binary(op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
        simplified(op, &lhs, &rhs).unwrap_or_else(|| {
            let swap =
                matches!(op, Add | Mul) && matches!((&lhs, &rhs), (Dim(a), Dim(b)) | (Symbol(a), Symbol(b)) if a > b);
            AffineExpr::Binary(op, Arc::new(if swap { (rhs, lhs) } else { (lhs, rhs) }))
        })
    }

    pub fn floor_div(self, divisor: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(FloorDiv, self, divisor.into())
    }

    pub fn ceil_div(self, divisor: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(CeilDiv, self, divisor.into())
    }

    fn is_multiple_of(&self, divisor: i64) -> bool {
        self.largest_known_divisor().is_multiple_of(divisor.unsigned_abs())
    }

    /// The expression as something times a constant.
    fn as_scaled(&self) -> (&AffineExpr, i64) {
        self.with_constant(Mul).unwrap_or((self, 1))
    }
}

fn simplified(op: AffineOp, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if let (Constant(a), Constant(b)) = (lhs, rhs) {
        // The least integer is its own negation, which lets it be written with a minus sign.
        return op.apply(*a, *b).or(((op, *a, *b) == (Mul, i64::MIN, -1)).then_some(i64::MIN)).map(Constant);
    }
    match op {
        // Constants go to the right of symbols, and symbols to the right of dimensions.
        Add | Mul if lhs.as_constant().is_some() || (!rhs.is_symbolic() && lhs.is_symbolic()) => {
            Some(AffineExpr::binary(op, rhs.clone(), lhs.clone()))
        }
        Add => sum(lhs, rhs),
        Mul => product(lhs, rhs),
        Mod => remainder(lhs, rhs.as_constant().filter(|&modulus| modulus > 0)?),
        FloorDiv | CeilDiv => quotient(op, lhs, rhs.as_constant().filter(|&divisor| divisor != 0)?),
    }
}

fn sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.with_constant(Add), rhs) {
        (_, Constant(0)) => return Some(lhs.clone()),
        (Some((rest, a)), Constant(b)) => return Some(rest.clone() + a.checked_add(*b)?),
        _ => {}
    }
    let ((left, a), (right, b)) = (lhs.as_scaled(), rhs.as_scaled());
    if left == right {
        return Some(left.clone() * a.checked_add(b)?);
    }
    if let Some((rest, constant)) = lhs.with_constant(Add) {
        return Some(rest.clone() + rhs.clone() + constant);
    }
    // `x - (x floordiv n) * n` is `x mod n`, for a symbolic `n` and then for a constant one.
    let (scaled, factor) = rhs.operands_of(Mul)?;
    if let (Some((quotient, modulus)), Constant(-1)) = (scaled.operands_of(Mul), factor) {
        return (quotient.operands_of(FloorDiv)? == (lhs, modulus)).then(|| lhs.clone() % modulus.clone());
    }
    let (dividend, divisor) = scaled.operands_of(FloorDiv)?;
    if dividend == lhs && divisor.as_constant().is_some_and(|modulus| modulus > 0 && *factor == Constant(-modulus)) {
        return Some(lhs.clone() % divisor.clone());
    }
    let (rest, last) = lhs.operands_of(Add)?;
    Some(rest.clone() + simplified(Add, last, rhs)?)
}

fn product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.with_constant(Mul), rhs) {
        (_, Constant(1)) => Some(lhs.clone()),
        (_, Constant(0)) => Some(Constant(0)),
        (Some((rest, a)), Constant(b)) => Some(rest.clone() * a.checked_mul(*b)?),
        (Some((rest, constant)), _) if rhs.is_symbolic() => Some(rest.clone() * rhs.clone() * constant),
        _ => None,
    }
}

fn quotient(op: AffineOp, lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(lhs.clone());
    }
    if let Some((rest, factor)) = lhs.with_constant(Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| rest.clone() * (factor / divisor));
    }
    let (a, b) = lhs.operands_of(Add)?;
    let splits = op == FloorDiv && (a.is_multiple_of(divisor) || b.is_multiple_of(divisor));
    splits.then(|| a.clone().floor_div(divisor) + b.clone().floor_div(divisor))
}

fn remainder(lhs: &AffineExpr, modulus: i64) -> Option<AffineExpr> {
    if lhs.is_multiple_of(modulus) {
        return Some(Constant(0));
    }
    let rest = match lhs.as_binary()? {
        (Add, multiple, rest) | (Add, rest, multiple) if multiple.is_multiple_of(modulus) => rest,
        (Mod, rest, &Constant(inner @ 1..)) if inner % modulus == 0 => rest,
        _ => return None,
    };
    Some(rest.clone() % modulus)
}

macro_rules! operator {
    ($trait:ident, $method:ident, |$lhs:ident, $rhs:ident| $result:expr) => {
        impl<T: Into<AffineExpr>> ops::$trait<T> for AffineExpr {
            type Output = AffineExpr;

            fn $method(self, rhs: T) -> AffineExpr {
                let ($lhs, $rhs): (AffineExpr, AffineExpr) = (self, rhs.into());
                $result
            }
        }
    };
}

operator!(Add, add, |lhs, rhs| AffineExpr::binary(Add, lhs, rhs));
operator!(Sub, sub, |lhs, rhs| AffineExpr::binary(Add, lhs, -rhs));
operator!(Mul, mul, |lhs, rhs| AffineExpr::binary(Mul, lhs, rhs));
operator!(Rem, rem, |lhs, rhs| AffineExpr::binary(Mod, lhs, rhs));

impl ops::Neg for AffineExpr {
    type Output = AffineExpr;

    fn neg(self) -> AffineExpr {
        AffineExpr::binary(Mul, self, Constant(-1))
    }
}
