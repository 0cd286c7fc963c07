//! From one version of VHLO to another.

use super::attrs::{self, ApiVersionV1, DictV1};
use super::convert::{own_ops, replace};
use super::ops::{self, Versioned};
use super::spelling::Speller;
use super::types::{self, TensorV1};
use super::{DIALECT, Version, fields};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Gives each op of VHLO the version that a release of StableHLO has of it, and names what that release lacks.
    pub static TO_VERSION = "vhlo-to-version" on module, options {
        /// The release, such as 1.0.0, or current.
        target: String,
    }, run
}

/// What a later release allowed an op, with nothing in its attributes to show for it.
struct Ability {
    ops: &'static [&'static str],
    since: Version,
    what: &'static str,
    is_used: fn(&Body, Op) -> bool,
}

const ABILITIES: &[Ability] = &[
    Ability {
        ops: &["all_reduce", "reduce", "reduce_scatter", "reduce_window", "scatter", "select_and_scatter"],
        since: Version::new(0, 17),
        what: "results of wider elements than its operands",
        is_used: |ir, op| {
            let element = |ty: Type| ty.cast::<TensorV1>(ir).map(|tensor| tensor.element(ir));
            op.operand_types(ir).into_iter().zip(op.result_types(ir)).any(|(from, to)| element(from) != element(to))
        },
    },
    Ability {
        ops: &["custom_call"],
        since: Version::new(1, 3),
        what: "the typed FFI",
        is_used: |ir, op| {
            op.attr(ir, "backend_config").is_some_and(|config| config.is::<DictV1>(ir))
                || op.attr(ir, "api_version").and_then(|api| api.get::<ApiVersionV1>(ir))
                    == Some(ApiVersionV1::TypedFfi)
        },
    },
    Ability {
        ops: &["all_gather", "all_reduce", "all_to_all"],
        since: Version::new(1, 5),
        what: "several operands",
        is_used: |ir, op| op.operands(ir).len() != 1,
    },
    Ability {
        ops: &["composite"],
        since: Version::new(1, 14),
        what: "regions",
        is_used: |ir, op| !op.regions(ir).is_empty(),
    },
];

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    ensure!(!options.target.is_empty(), "vhlo-to-version needs a target, such as target={}", Version::NEWEST);
    let target = options.target.parse()?;
    pass.each_body(|pass| {
        let (cx, ir) = (pass.cx, &mut *pass.ir);
        let mut release =
            Release { target, reader: Speller::reading(cx), writer: Speller::writing(cx), checked: HashSet::default() };
        for op in own_ops(ir) {
            let state = release.version_of(ir, op).map_err(|error| op.blame(ir, error))?;
            state.into_iter().for_each(|state| replace(cx, ir, op, state));
        }
        Ok(())
    })
}

struct Release<'a> {
    target: Version,
    reader: Speller<'a>,
    writer: Speller<'a>,
    checked: HashSet<Attr>,
}

impl Release<'_> {
    fn require(&self, since: Version, what: impl FnOnce() -> String) -> Result<()> {
        ensure!(since <= self.target, "has {}, which StableHLO {} lacks: it came in {since}", what(), self.target);
        Ok(())
    }

    /// What is to take the op's place, unless it is right as it is.
    fn version_of(&mut self, ir: &Body, op: Op) -> Result<Option<OpState>> {
        let Some(&Versioned { of, since }) = op.def(ir).extension() else { return Ok(None) };
        let since_of = |def: &OpDef| def.extension::<Versioned>().map_or(since, |versioned| versioned.since);
        let Some(def) = ops::versions(of).filter(|def| since_of(def) <= self.target).last() else {
            bail!(
                "is not in StableHLO {}: it came in {}",
                self.target,
                ops::versions(of).next().map_or(since, since_of)
            );
        };
        for ability in ABILITIES.iter().filter(|ability| ability.ops.contains(&of) && (ability.is_used)(ir, op)) {
            self.require(ability.since, || ability.what.into())?;
        }
        let mut state = OpState { discardable: op.discardable_dict(ir), ..OpState::new(def, op.loc(ir)) };
        let mut stated = fields::Fields::new();
        for (name, attr) in op.inherent_attrs(ir) {
            match def.slot_named(name) {
                Some(slot) => state.slots[slot] = Some(attr),
                None if fields::is_default(ir, name, self.reader.attr(attr)?) || of == "dynamic_conv" => {}
                None => self.require(since, || format!("a '{name}'"))?,
            }
            if def != op.def(ir) {
                stated.push((name, self.reader.attr(attr)?));
            }
        }
        for (slot, field) in state.slots.iter_mut().zip(def.attrs).filter(|(slot, _)| slot.is_none()) {
            let default = fields::default(ir, field.name, fields::window_rank(ir, &stated, None));
            *slot = default.map(|attr| self.writer.attr(attr)).transpose()?;
        }
        let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
        let types = blocks.flat_map(|block| block.argument_types(ir)).chain(op.result_types(ir));
        let attrs = state.slots.iter().flatten().copied().chain(op.discardable_attrs(ir).iter().map(|entry| entry.1));
        self.check(ir, types.map(|ty| ty.to_attr(ir)).chain(attrs).collect())?;
        Ok((def != op.def(ir)).then_some(state))
    }

    /// Checks that the release has these types and attributes, and all that are inside them.
    fn check(&mut self, cx: &Context, mut pending: Vec<Attr>) -> Result<()> {
        while let Some(attr) = pending.pop() {
            if !self.checked.insert(attr) {
                continue;
            }
            match attr.data(cx) {
                AttrData::Type(ty)
                    if let TypeData::Dialect { def, params } = ty.data(cx)
                        && def.dialect == &DIALECT =>
                {
                    self.require(types::since(def), || {
                        format!("the type {}", Speller::reading(cx).ty(*ty).unwrap_or(*ty).show(cx))
                    })?;
                    pending.extend(params.iter().flatten());
                }
                AttrData::Dialect { def, params } if def.dialect == &DIALECT => {
                    self.require(attrs::since(def), || format!("a '{}'", def.name.trim_end_matches("_v1")))?;
                    pending.extend(params.iter().flatten());
                }
                AttrData::Array(items) => pending.extend(items),
                AttrData::Int(_, ty) | AttrData::Float(_, ty) => pending.push(self.writer.ty(*ty)?.to_attr(cx)),
                AttrData::Dense(dense) => pending.push(self.writer.ty(dense.ty())?.to_attr(cx)),
                _ => {}
            }
        }
        Ok(())
    }
}
