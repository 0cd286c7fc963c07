//! Opening files that were written for an earlier version of a dialect.

use super::{DialectDef, OpDef, Part};
use crate::{Body, Builder, Op, Result};

/// Under a dialect's `extensions`: how its old files are brought up to date, after they are read and before they are
/// verified. The hooks can trust nothing about an op's operands, attributes or regions.
pub struct Upgrade {
    /// What the user is told, once for a file.
    pub note: &'static str,
    /// The ops that are gone, declared in a part that the dialect does not list. Only the readers know them.
    pub former_ops: &'static Part,
    /// The inherent attributes that are gone. The readers keep them, as discardable ones.
    pub former_attrs: &'static [&'static str],
    /// Whether an op shows that its file is old, as any of the former ones does.
    pub is_old: fn(Op, &Body) -> bool,
    /// Called for each of the dialect's ops in an old file, in order. The builder is before the op.
    pub apply: fn(Op, &mut Builder) -> Result<()>,
}

impl DialectDef {
    pub(crate) fn upgrade(&self) -> Option<&'static Upgrade> {
        super::extension(self.extensions)
    }

    pub(crate) fn former_op(&self, name: &str) -> Option<&'static OpDef> {
        self.upgrade()?.former_ops.ops.iter().copied().find(|op| op.name == name)
    }
}

/// Upgrades each dialect that the module has in an old form.
pub(crate) fn upgrade(mut module: Body) -> Result<Body> {
    let (cx, mut old) = (module.context(), Vec::new());
    for ir in module.bodies().into_iter().filter(|ir| ir.dialects().any(|dialect| dialect.upgrade().is_some())) {
        for op in ir.root().walk(ir) {
            let def = op.def(ir);
            if let Some(upgrade) = def.dialect.upgrade().filter(|_| !old.contains(&def.dialect))
                && (upgrade.former_ops.ops.contains(&def) || (upgrade.is_old)(op, ir))
            {
                cx.note(op.loc(ir), upgrade.note);
                old.push(def.dialect);
            }
        }
    }
    let mut pending = if old.is_empty() { Vec::new() } else { vec![&mut module] };
    while let Some(ir) = pending.pop() {
        for op in ir.root().walk(ir).collect::<Vec<_>>() {
            let Some(def) = (!op.is_erased(ir)).then(|| op.def(ir)) else { continue };
            if let Some(upgrade) = def.dialect.upgrade().filter(|_| old.contains(&def.dialect)) {
                let loc = op.loc(ir);
                let outcome = (upgrade.apply)(op, &mut Builder::before(&cx, ir, op));
                outcome
                    .map_err(|error| error.about(&format!("this old '{}' cannot be upgraded:", def.name)).at(loc))?;
            }
        }
        let stubs = ir.stubs();
        pending.extend(ir.nested_bodies_mut(&stubs));
    }
    Ok(module)
}
