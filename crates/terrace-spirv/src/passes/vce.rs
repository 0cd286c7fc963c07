//! `spirv-update-vce`.

use crate::dialect::*;
use crate::requirements::{Allowed, Need, Needs, full_interface, later};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Gives each `spirv.module` the least version, and the capabilities and extensions, that its contents need.
    ///
    /// Where there is a choice, it takes the first that the module's `spirv.target_env` allows. The list of
    /// capabilities also has all that they imply.
    pub static UPDATE_VCE = "spirv-update-vce" on "spirv.module", run
}

fn run(pass: &mut PassContext) -> Result<()> {
    let (cx, ir) = (pass.cx, &*pass.ir);
    let allowed = Allowed::new(cx, super::required_target_env(pass)?);
    let (mut version, mut capabilities, mut extensions) = (Version::V1_0, Vec::new(), Vec::new());
    let needs = needs_in(ir, &pass.symbols);
    for (need, op, body) in &needs {
        let met = allowed.meet(cx, need).map_err(|error| op.blame(body, error))?;
        version = later(version, met.version);
        add_new(&mut capabilities, met.capability);
        add_new(&mut extensions, met.extensions);
    }
    for capability in capabilities.clone() {
        add_new(&mut capabilities, capability.implied());
    }
    for &capability in &capabilities {
        version = later(version, allowed.least_version(capability));
    }
    if let Some((need, op, body)) = needs.iter().find(|(need, ..)| need.last_version.value() < version.value()) {
        return Err(
            op.error(body, format!("exists only up to SPIR-V {}, but its module needs {version}", need.last_version))
        );
    }
    Module::wrap(ir.root()).set_vce_triple(pass.ir, Vce::new(cx, version, capabilities, extensions));
    Ok(())
}

/// Each need with the op that has it.
fn needs_in<'a>(ir: &'a Body, symbols: &Symbols) -> Vec<(Need, Op, &'a Body)> {
    let (mut needs, mut first, mut further) = (Needs::default(), Vec::new(), Vec::new());
    let inner = |stub: Op| match stub.nested(ir) {
        Some(body) => body.root().post_order(body).into_iter().map(|op| (op, body)).collect(),
        None => vec![(stub, ir)],
    };
    for (op, body) in ir.root().post_order(ir).into_iter().flat_map(inner) {
        needs.add_op(op, body);
        let listed = op.cast::<EntryPoint>(body).map(|entry| entry.interface(body)).unwrap_or_default();
        let class = |&variable: &Attr| storage_class(ir, symbols.resolve(ir, variable)?.attr(ir, "type")?.as_type(ir)?);
        if listed.iter().filter_map(class).any(|class| !matches!(class, StorageClass::Input | StorageClass::Output)) {
            needs.further.push(full_interface());
        }
        first.extend(needs.first.drain(..).map(|need| (need, op, body)));
        further.extend(needs.further.drain(..).map(|need| (need, op, body)));
    }
    [first, further].concat()
}
