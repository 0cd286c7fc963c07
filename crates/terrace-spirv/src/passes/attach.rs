//! `spirv-attach-target`.

use crate::dialect::*;
use regex::Regex;
use terrace_dialects::gpu;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Adds a `#spirv.target_env` to the targets of each `gpu.module`.
    pub static ATTACH_TARGET = "spirv-attach-target" on "gpu.module", options {
        /// A regular expression for the names of the modules; all if it is empty.
        module: String,
        /// The version of SPIR-V.
        ver: String = "v1.0".into(),
        /// The capabilities that the target has.
        caps: Vec<String>,
        /// The extensions that the target has.
        exts: Vec<String>,
        /// The interface through which it is run.
        client_api as "client_api": String = "Unknown".into(),
        /// Who made the device.
        vendor: String = "Unknown".into(),
        /// The sort of the device.
        device_type as "device_type": String = "Unknown".into(),
        /// The device's number.
        device_id as "device_id": Option<u32>,
    }, run
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let (cx, module) = (pass.cx, gpu::Module::wrap(pass.ir.root()));
    let names = Regex::new(&options.module).map_err(|cause| error!("'module' is no regular expression: {cause}"))?;
    let triple = Vce::named(cx, &options.ver, &options.caps, &options.exts)?;
    let (api, vendor, device) =
        (case_named(&options.client_api)?, case_named(&options.vendor)?, case_named(&options.device_type)?);
    let env = TargetEnv::new(
        cx,
        triple,
        api,
        vendor,
        device,
        options.device_id.map(i64::from),
        TargetEnv::of(cx, triple).limits(cx),
    );
    if names.is_match(module.sym_name(pass.ir).text(cx)) {
        let mut targets = module.targets(pass.ir).unwrap_or_default();
        add_new(&mut targets, [*env]);
        module.set_targets(pass.ir, targets);
    }
    Ok(())
}
