//! A map with its operands, and simplifying the two together.

use super::{Apply, is_symbol};
use terrace_ir::prelude::*;

/// Composing stops at so many leaves in an expression: a chain of maps that use an input twice would double each time.
const MAX_LEAVES: usize = 256;

/// An affine map, and the values of its dimensions and then of its symbols.
#[derive(Clone, PartialEq, Debug)]
pub struct Applied {
    pub map: AffineMap,
    pub operands: Values,
}

/// The distinct inputs of a map that is being put together.
#[derive(Default)]
struct Inputs {
    dims: Values,
    symbols: Values,
}

impl Inputs {
    fn expr(&mut self, value: Value, as_symbol: bool) -> AffineExpr {
        let list = if as_symbol { &mut self.symbols } else { &mut self.dims };
        let position = list.iter().position(|&known| known == value).unwrap_or_else(|| {
            list.push(value);
            list.len() - 1
        });
        if as_symbol { AffineExpr::Symbol(position as u32) } else { AffineExpr::Dim(position as u32) }
    }

    fn apply(self, results: impl IntoIterator<Item = AffineExpr>) -> Applied {
        let map = AffineMap::new(self.dims.len() as u32, self.symbols.len() as u32, results);
        Applied { map, operands: self.dims.into_iter().chain(self.symbols).collect() }
    }
}

impl Applied {
    pub fn new(map: &AffineMap, operands: &[Value]) -> Self {
        Self { map: map.clone(), operands: Values::from_slice(operands) }
    }

    /// The attribute `map` of an apply, a minimum, a maximum or an access, with the operands that end the op.
    pub fn of(ir: &Body, op: Op) -> Option<Self> {
        let (map, operands) = (op.attr(ir, "map")?.as_affine_map(ir)?, op.operands(ir));
        Some(Self::new(map, &operands[operands.len().checked_sub(map.inputs())?..]))
    }

    /// Gives this map and its operands to an op that [`Applied::of`] can read.
    pub fn write_to(&self, ir: &mut Body, op: Op) {
        let (last_group, map) = (Field::Operand(op.def(ir).operands.len() as u8 - 1), Map::make(ir, &self.map));
        op.set_group(ir, last_group, &self.operands);
        op.set_attr(ir, "map", map);
    }

    pub fn dims(&self) -> &[Value] {
        &self.operands[..self.map.dims as usize]
    }

    pub fn symbols(&self) -> &[Value] {
        &self.operands[self.map.dims as usize..]
    }

    /// The operand that `expr` is, if it is just a dimension or a symbol.
    pub fn operand_for(&self, expr: &AffineExpr) -> Option<Value> {
        expr.as_dim().or_else(|| Some(self.map.dims + expr.as_symbol()?)).map(|input| self.operands[input as usize])
    }

    /// The results, with `replace` given each operand's position for its expression.
    pub(super) fn substituted(&self, replace: impl FnMut(usize) -> AffineExpr) -> Vec<AffineExpr> {
        let exprs: Vec<AffineExpr> = (0..self.operands.len()).map(replace).collect();
        let (dims, symbols) = exprs.split_at(self.map.dims as usize);
        self.map.results.iter().map(|result| result.substitute(dims, symbols)).collect()
    }

    /// The results of all `parts`, over the inputs of all.
    pub(super) fn joined(parts: &[Applied]) -> Self {
        let mut inputs = Inputs::default();
        let results = parts.iter().flat_map(|part| part.over(&mut inputs, false)).collect::<Vec<_>>();
        inputs.apply(results)
    }

    fn over(&self, inputs: &mut Inputs, all_symbols: bool) -> Vec<AffineExpr> {
        self.substituted(|input| inputs.expr(self.operands[input], all_symbols || input >= self.map.dims as usize))
    }

    /// The same results for `user`, with constants written in, symbols as such, and each operand used and there once.
    pub fn tidied(&self, ir: &Body, user: Op) -> Self {
        let mut used = vec![false; self.operands.len()];
        for result in &self.map.results {
            result.for_each_leaf(&mut |leaf| match *leaf {
                AffineExpr::Dim(dim) => used[dim as usize] = true,
                AffineExpr::Symbol(symbol) => used[(self.map.dims + symbol) as usize] = true,
                _ => {}
            });
        }
        let (mut inputs, dims) = (Inputs::default(), self.map.dims as usize);
        let mut exprs = vec![AffineExpr::Constant(0); used.len()];
        // Dimensions that turn out to be symbols come after those that always were.
        for input in (dims..used.len()).chain(0..dims).filter(|&input| used[input]) {
            let value = self.operands[input];
            exprs[input] = match value.constant_i64(ir) {
                Some(constant) => constant.into(),
                None => inputs.expr(value, input >= dims || is_symbol(ir, value, user)),
            };
        }
        inputs.apply(self.substituted(|input| exprs[input].clone()))
    }

    /// As [`Applied::tidied`], having first written in the maps of the `affine.apply` ops that give the operands.
    pub fn composed(&self, ir: &Body, user: Op) -> Self {
        let mut composed = self.clone();
        for _ in 0..MAX_LEAVES {
            match composed.composed_once(ir, user) {
                Some(next) => composed = next,
                None => break,
            }
        }
        let simplified = composed.map.simplify();
        let was_simple = std::mem::replace(&mut composed.map, simplified) == composed.map;
        let mut tidied = composed.tidied(ir, user);
        if !was_simple || tidied.map != composed.map {
            tidied.map = tidied.map.simplify();
        }
        tidied
    }

    fn composed_once(&self, ir: &Body, user: Op) -> Option<Self> {
        let inner = |value: Value| Self::of(ir, *value.defined_by::<Apply>(ir).filter(|apply| **apply != user)?);
        let inners: Vec<Option<Self>> = self.operands.iter().map(|&value| inner(value)).collect();
        inners.iter().flatten().next()?;
        let (mut inputs, dims) = (Inputs::default(), self.map.dims as usize);
        for input in (0..inners.len()).filter(|&input| inners[input].is_none()) {
            inputs.expr(self.operands[input], input >= dims);
        }
        let results = self.substituted(|input| match &inners[input] {
            Some(inner) => inner.tidied(ir, user).over(&mut inputs, input >= dims).remove(0),
            None => match self.operands[input].constant_i64(ir) {
                Some(constant) => constant.into(),
                None => inputs.expr(self.operands[input], input >= dims),
            },
        });
        let mut composed = inputs.apply(results);
        composed.map = composed.map.simplify();
        let leaves = |expr: &AffineExpr| {
            let mut count = 0;
            expr.for_each_leaf(&mut |_| count += 1);
            count
        };
        composed.map.results.iter().all(|result| leaves(result) <= MAX_LEAVES).then_some(composed)
    }
}
