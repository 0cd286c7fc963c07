//! LLVM IR to a file, for any machine.

use bytes::Bytes;

use super::api::api;
use super::api::take_message;
use super::codegen::{AFTER_SPLIT, ASSEMBLY_FILE, BEFORE_SPLIT, INTERNAL_LINKAGE, Module, OBJECT_FILE, Target};
use super::guard;
use crate::{Error, Machine};

const CONSTANT_ALIGNMENT: u32 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Object,
    Assembly,
    LlvmIr,
}

/// Compiles the text of an LLVM module to position-independent code. Each of `constants` gives the contents of a global that
/// the module only declares.
pub fn emit(
    ir: String,
    constants: Vec<(String, Bytes)>,
    machine: &Machine,
    optimize: bool,
    kind: FileKind,
) -> Result<Vec<u8>, Error> {
    let (api, triple) = (api()?, machine.triple.clone());
    let target = Target { cpu: machine.cpu.clone(), vector_bits: machine.host.vector_bits, optimize };
    let work = move || {
        let module = Module::parse(api, &ir, triple, &target)?;
        module.set_function_attributes(&target);
        [BEFORE_SPLIT, AFTER_SPLIT]
            .into_iter()
            .filter(|_| optimize)
            .try_for_each(|passes| module.run_passes(passes))?;
        constants.iter().for_each(|(name, bytes)| module.define_constant(name, bytes));
        match kind {
            FileKind::Object => module.emit(OBJECT_FILE),
            FileKind::Assembly => module.emit(ASSEMBLY_FILE),
            // SAFETY: the module is alive, and the text new.
            FileKind::LlvmIr => Ok((unsafe { take_message((api.PrintModuleToString)(module.handle)) } + "\n").into()),
        }
    };
    guard::spawn(work)?.wait()
}

impl Module {
    /// Replaces a declaration, unless the passes have dropped it, with those bytes.
    fn define_constant(&self, name: &str, bytes: &[u8]) {
        let api = self.api;
        // SAFETY: the module is alive, and LLVM copies the bytes and the name.
        unsafe {
            let declaration = (api.GetNamedGlobalWithLength)(self.handle, name.as_ptr(), name.len());
            if declaration.is_null() {
                return;
            }
            let contents = (api.ConstStringInContext2)(self.context.0, bytes.as_ptr(), bytes.len(), 1);
            let global = (api.AddGlobal)(self.handle, (api.TypeOf)(contents), c"".as_ptr());
            (api.SetInitializer)(global, contents);
            (api.SetGlobalConstant)(global, 1);
            (api.SetAlignment)(global, CONSTANT_ALIGNMENT);
            (api.SetLinkage)(global, INTERNAL_LINKAGE);
            (api.ReplaceAllUsesWith)(declaration, global);
            (api.DeleteGlobal)(declaration);
            (api.SetValueName2)(global, name.as_ptr(), name.len());
        }
    }
}
