//! The custom calls through which JAX reaches LAPACK when it exports for a CPU.

use super::sizes::sizes;
use super::solvers::{self, System};
use super::{Converter, factorization, filled, finish, number, operands_of};
use crate::dialect::{CustomCall, Transposition};
use terrace_ir::prelude::*;

/// The routine's name, without the letter for its type.
pub fn routine(target: &str) -> Option<&str> {
    target.strip_prefix("lapack_")?.strip_suffix("_ffi")?.strip_prefix(['s', 'd', 'c', 'z'])
}

pub fn call(op: CustomCall, cv: &mut Converter, routine: &str) -> Result<()> {
    let (operands, types) = (operands_of(*op, cv), op.operand_types(cv));
    let first =
        types.first().filter(|first| first.rank(cv) >= 2).ok_or_else(|| error!("it must take matrices first"))?;
    let (rank, element) = (first.rank(cv), first.element(cv));
    let is_inexact = element.is_float(cv) || element.complex_part(cv).is_some();
    ensure!(
        is_inexact && types.iter().all(|ty| ty.element(cv) == element),
        "it must take floats or complex numbers of one type"
    );
    let ranks: Vec<usize> = types.iter().map(|ty| ty.rank(cv)).collect();
    let letter = |name: &str| op.attr(cv, "mhlo.backend_config")?.entry(cv, name)?.as_i64(cv).map(|code| code as u8);
    let is_lower = letter("uplo") == Some(b'L');
    let mut results = match (routine, &ranks[..]) {
        // A matrix that is not positive definite shows as NaN, which is also what JAX makes of a bad status.
        ("potrf", [_, ..]) => Values::from_slice(&[solvers::cholesky_factor(cv, operands[0], is_lower)?]),
        ("trsm", [_, second, ..]) if *second == rank => {
            let transposition = match letter("trans_x") {
                Some(b'T') => Transposition::Transpose,
                Some(b'C') => Transposition::Adjoint,
                _ => Transposition::NoTranspose,
            };
            let system = System {
                is_left: letter("side") == Some(b'L'),
                is_lower,
                has_unit_diagonal: letter("diag") == Some(b'U'),
                transposition,
            };
            Values::from_slice(&[system.solve(cv, operands[0], operands[1])?])
        }
        ("getrf", [_, ..]) => factorization::lu(cv, operands[0]),
        ("geqrf", [_, ..]) => factorization::qr(cv, operands[0]),
        ("orgqr" | "ungqr", [_, second, ..]) if second + 1 == rank => {
            Values::from_slice(&[factorization::product_of_reflections(cv, operands[0], operands[1])?])
        }
        _ => {
            bail!("of LAPACK there are only potrf, trsm, getrf, geqrf and orgqr, with the operands that JAX gives them")
        }
    };
    if matches!(routine, "potrf" | "getrf") {
        let (sizes, success) = (sizes(cv, operands[0]), number(cv, Type::I32, 0.0));
        results.push(filled(cv, &sizes[..rank - 2], success));
    }
    let kinds = |types: Types| types.into_iter().map(|ty| (ty.rank(cv), ty.element(cv))).collect::<Vec<_>>();
    ensure!(
        kinds(cv.types_of(&results)) == kinds(op.result_types(cv)),
        "it must give {}",
        cv.show_types(&cv.types_of(&results))
    );
    finish(*op, cv, &results)
}
