//! `sroa`.

use super::{Members, Slot, distinct_users, drop_remarks, each_slot, remarks_from, rules};
use std::collections::BTreeSet;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Splits structs and small arrays on the stack into a variable for each member that is used.
    pub static SROA = "sroa" on any, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    each_slot(pass, split);
    Ok(())
}

fn split(b: &mut Builder, allocation: Op, slot: Slot) -> Option<Vec<Value>> {
    let owner = rules(b, allocation).filter(|it| it.is_aggregate(b, allocation, slot) && !slot.address.is_unused(b))?;
    let (mut used, mut confined, mut selectors, mut others) = (BTreeSet::new(), Vec::new(), Vec::new(), Vec::new());
    for user in distinct_users(b, slot.address) {
        let Some(selection) = rules(b, user)?.select(b, user, slot) else {
            others.push(user);
            continue;
        };
        used.extend(selection.members);
        confined.extend(selection.confined);
        selectors.push(user);
    }
    while let Some(within) = confined.pop() {
        for user in distinct_users(b, within.0) {
            match rules(b, user)?.confine(b, user, slot, within) {
                Some(further) => confined.extend(further),
                None => others.push(user),
            }
        }
    }
    let remarks = remarks_from(b, others)?;

    let mut members = Members::new();
    for index in used {
        let (address, ty) = owner.allocate_member(b, allocation, index);
        members.insert(index, Slot { address, ty, ..slot });
    }
    drop_remarks(b, &remarks);
    for user in selectors {
        b.move_before(user);
        rules(b, user)?.rewire(b, user, slot, &members);
    }
    allocation.erase(b);
    Some(members.values().map(|member| member.address).collect())
}
