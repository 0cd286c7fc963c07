//! The passes that work on SPIR-V modules and their targets.

mod abi;
mod attach;
mod vce;

pub use abi::LOWER_ABI_ATTRS;
pub use attach::ATTACH_TARGET;
pub use vce::UPDATE_VCE;

use crate::dialect::{TARGET_ENV, TargetEnv};
use terrace_ir::{Result, error};
use terrace_rewrite::PassContext;

/// The environment that the body of a pass names, or else the nearest module around it.
pub(crate) fn target_env(pass: &PassContext) -> Option<TargetEnv> {
    let own = pass.ir.root().attr(pass.ir, TARGET_ENV);
    own.or_else(|| pass.symbols.inherited_attr(pass.cx, TARGET_ENV))?.cast(pass.cx)
}

fn required_target_env(pass: &PassContext) -> Result<TargetEnv> {
    target_env(pass).ok_or_else(|| {
        let help = format!("give it, or a module around it, the attribute '{TARGET_ENV}'");
        pass.ir.root().blame(pass.ir, error!("has no target environment").help(help))
    })
}
