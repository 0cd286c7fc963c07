//! The order of a value's uses, which shows in the output of passes. A file states it only where it is not the usual
//! one: the last in the text first.

use crate::{Body, HashMap, Result, Use, Value, ensure, error};
use smallvec::SmallVec;
use std::cmp::Reverse;

/// For each use in the usual order, its place in the value's list.
pub(super) enum UseOrder {
    Places(Vec<u64>),
    /// Pairs of a use and its place, for only those that are out of place.
    Moves(Vec<u64>),
}

impl UseOrder {
    fn places(self, count: usize) -> Option<Vec<u64>> {
        match self {
            Self::Places(places) => (places.len() == count).then_some(places),
            Self::Moves(moves) => {
                let mut places: Vec<u64> = (0..count as u64).collect();
                for pair in moves.chunks(2) {
                    *places.get_mut(pair[0] as usize)? = *pair.get(1)?;
                }
                Some(places)
            }
        }
    }
}

/// Where each op of a body comes in its text.
pub(super) struct Positions(Vec<u32>);

impl Positions {
    pub fn of(ir: &Body) -> Self {
        let mut positions = vec![0; ir.op_capacity()];
        ir.root().walk(ir).zip(0..).for_each(|(op, position)| positions[op.id()] = position);
        Self(positions)
    }

    fn key(&self, ir: &Body, at: Use) -> impl Ord + use<> {
        Reverse((self.0[at.user(ir).id()], at.index(ir)))
    }

    fn is_usual(&self, ir: &Body, value: Value) -> bool {
        value.uses(ir).is_sorted_by_key(|at| self.key(ir, at))
    }

    /// The uses in the usual order, each with its place in the list.
    fn sorted(&self, ir: &Body, value: Value) -> SmallVec<[(Use, u64); 8]> {
        let mut uses: SmallVec<[_; 8]> = value.uses(ir).zip(0..).collect();
        uses.sort_by_key(|&(at, _)| self.key(ir, at));
        uses
    }

    /// What [`UseOrder::Places`] holds, unless the order is the usual one.
    pub fn unusual(&self, ir: &Body, value: Value) -> Option<Vec<u64>> {
        (!self.is_usual(ir, value)).then(|| self.sorted(ir, value).iter().map(|&(_, place)| place).collect())
    }
}

/// Gives each of a body's values the order that is stated for it, or else the usual one.
pub(super) fn restore(ir: &mut Body, values: &[Value], mut stated: HashMap<Value, UseOrder>) -> Result<()> {
    let positions = Positions::of(ir);
    for &value in values {
        let order = if stated.is_empty() { None } else { stated.remove(&value) };
        if order.is_none() && positions.is_usual(ir, value) {
            continue;
        }
        let mut uses = positions.sorted(ir, value);
        if let Some(order) = order {
            let places = order.places(uses.len());
            let places = places.ok_or_else(|| error!("an order of uses does not fit its value's {}", uses.len()))?;
            uses.iter_mut().zip(places).for_each(|(at, place)| at.1 = place);
            uses.sort_by_key(|at| at.1);
            ensure!(uses.iter().zip(0..).all(|(at, place)| at.1 == place), "an order of uses is not a permutation");
        }
        uses.iter().rev().for_each(|(at, _)| at.set(ir, value));
    }
    Ok(())
}
