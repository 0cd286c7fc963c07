//! Shares a module's functions among threads, since most of LLVM's time goes into code generation.
//!
//! Each thread parses the whole module into a context of its own, comes to the same division of the functions, and
//! turns those of the other threads into declarations.

use std::cmp::Reverse;
use std::ffi::c_int;
use std::thread;

use super::api::{Ref, list};
use super::codegen::{EXTERNAL_LINKAGE, Module};

const MAX_PARTS: usize = 8;

/// With less text than this to a part, another thread does not pay.
const BYTES_PER_PART: usize = 8 << 10;

/// Internal and private.
const LOCAL_LINKAGES: [c_int; 2] = [8, 9];

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub index: usize,
    count: usize,
}

pub(super) fn parts(ir: &str) -> impl Iterator<Item = Part> + use<> {
    let processors = thread::available_parallelism().map_or(1, usize::from);
    let count = (ir.len() / BYTES_PER_PART).clamp(1, processors.min(MAX_PARTS));
    (0..count).map(move |index| Part { index, count })
}

impl Module {
    /// Removes the functions of the other parts, and says whether this part has anything to emit.
    pub(super) fn keep_only(&self, part: Part) -> bool {
        if part.count == 1 || !self.can_split() {
            return part.index == 0;
        }
        let mut functions: Vec<_> = self.definitions().map(|function| (function, self.size_of(function))).collect();
        functions.sort_by_key(|&(_, size)| Reverse(size));
        let mut loads = vec![0; part.count];
        for (number, (function, size)) in functions.into_iter().enumerate() {
            let owner = (0..part.count).min_by_key(|&index| loads[index]).unwrap_or(0);
            loads[owner] += size;
            self.export(function, number);
            if owner != part.index {
                self.replace_with_declaration(function);
            }
        }
        loads[part.index] > 0
    }

    /// Each part gets a copy of the variables that it uses, so they must all be local constants.
    fn can_split(&self) -> bool {
        let api = self.api;
        unsafe {
            let mut variables = list(self.handle, api.GetFirstGlobal, api.GetNextGlobal);
            (api.GetFirstGlobalAlias)(self.handle).is_null()
                && variables.all(|variable| {
                    (api.IsDeclaration)(variable) != 0
                        || (api.IsGlobalConstant)(variable) != 0 && self.is_local(variable)
                })
        }
    }

    fn is_local(&self, global: Ref) -> bool {
        LOCAL_LINKAGES.contains(&unsafe { (self.api.GetLinkage)(global) })
    }

    fn size_of(&self, function: Ref) -> usize {
        let api = self.api;
        unsafe {
            let blocks = list(function, api.GetFirstBasicBlock, api.GetNextBasicBlock);
            blocks.map(|block| list(block, api.GetFirstInstruction, api.GetNextInstruction).count()).sum()
        }
    }

    fn export(&self, function: Ref, number: usize) {
        let name = format!("terrace.local.{number}");
        unsafe {
            if self.is_local(function) {
                (self.api.SetValueName2)(function, name.as_ptr(), name.len());
            }
            (self.api.SetLinkage)(function, EXTERNAL_LINKAGE);
        }
    }

    /// A new declaration is not `dso_local`, so the parts may land far apart in memory.
    fn replace_with_declaration(&self, function: Ref) {
        let (api, name) = (self.api, self.name_of(function));
        unsafe {
            let declaration = (api.AddFunction)(self.handle, c"".as_ptr(), (api.GlobalGetValueType)(function));
            (api.ReplaceAllUsesWith)(function, declaration);
            (api.DeleteFunction)(function);
            (api.SetValueName2)(declaration, name.as_ptr(), name.len());
        }
    }
}
