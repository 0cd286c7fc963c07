//! LLVM IR to an object file.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_int, c_uint};
use std::{ptr, slice};

use super::api::take_message;
use super::api::{Api, Owned, Ref, list};
use super::miscompiles::{has_odd_vectors, keeping_bfloat_signs};
use super::split::Part;
use crate::Error;

// The IR is already tiled and vectorized, so these only clean up after lowering and hoist out of loops. The code runs
// as fast as after `default<O2>`, and compiles in half the time.
pub(super) const BEFORE_SPLIT: &CStr = c"always-inline,cgscc(inline),globaldce";
pub(super) const AFTER_SPLIT: &CStr = c"globaldce,function(sroa,early-cse,simplifycfg,loop-mssa(loop-rotate,licm),\
    instcombine<no-verify-fixpoint>,early-cse,simplifycfg)";

// Values of LLVM's enums.
const RETURN_STATUS: c_int = 2;
const SEVERITY_ERROR: c_int = 0;
pub(super) const EXTERNAL_LINKAGE: c_int = 0;
const POSITION_INDEPENDENT: c_int = 2;
const SMALL_CODE_MODEL: c_int = 3;
pub(super) const INTERNAL_LINKAGE: c_int = 8;
pub(super) const ASSEMBLY_FILE: c_int = 0;
pub(super) const OBJECT_FILE: c_int = 1;
const FUNCTION_ATTRIBUTES: c_uint = c_uint::MAX;

#[derive(Clone)]
pub(crate) struct Target {
    /// `None` is this machine's, with all of its features.
    pub cpu: Option<String>,
    pub vector_bits: u32,
    pub optimize: bool,
}

pub(super) struct Object {
    pub bytes: Vec<u8>,
    /// The names of the functions with external linkage.
    pub functions: Vec<String>,
}

/// Compiles one part of a module, or nothing if there is no work for that part.
pub(super) fn compile(api: &'static Api, ir: &str, target: &Target, part: Part) -> Result<Option<Object>, Error> {
    let triple = unsafe { take_message((api.GetDefaultTargetTriple)()) };
    let module = Module::parse(api, ir, triple, target)?;
    module.refuse_constructors()?;
    module.define_printf()?;
    module.set_function_attributes(target);
    let functions = if part.index == 0 { module.external_functions() } else { Vec::new() };
    if target.optimize {
        module.run_passes(BEFORE_SPLIT)?;
    }
    if !module.keep_only(part) {
        return Ok(None);
    }
    module.run_passes(if target.optimize { AFTER_SPLIT } else { c"globaldce" })?;
    Ok(Some(Object { bytes: module.emit(OBJECT_FILE)?, functions }))
}

/// A module in a context of its own. Its handles are valid until it is dropped, which every `unsafe` below relies on.
pub(super) struct Module {
    pub api: &'static Api,
    /// Owned by the context.
    pub handle: Ref,
    pub context: Owned,
    machine: Owned,
    diagnostics: Box<Diagnostics>,
    has_odd_vectors: bool,
}

struct Diagnostics {
    api: &'static Api,
    errors: RefCell<Vec<String>>,
}

unsafe extern "C" fn on_diagnostic(diagnostic: Ref, diagnostics: Ref) {
    unsafe {
        let Diagnostics { api, errors } = &*diagnostics.cast();
        if (api.GetDiagInfoSeverity)(diagnostic) == SEVERITY_ERROR {
            errors.borrow_mut().push(take_message((api.GetDiagInfoDescription)(diagnostic)));
        }
    }
}

fn c_string(text: String) -> CString {
    CString::new(text).expect("the names of targets hold no NUL")
}

fn target_machine(api: &Api, triple: &CStr, target: &Target) -> Result<Owned, Error> {
    unsafe {
        let (cpu, features) = match &target.cpu {
            Some(cpu) => (cpu.clone(), String::new()),
            None => (take_message((api.GetHostCPUName)()), take_message((api.GetHostCPUFeatures)())),
        };
        machine_for(api, triple, &c_string(cpu), &c_string(features), target.optimize.into())
    }
}

pub(super) fn machine_for(api: &Api, triple: &CStr, cpu: &CStr, features: &CStr, level: c_int) -> Result<Owned, Error> {
    unsafe {
        let mut architecture = ptr::null_mut();
        api.attempt(|message| (api.GetTargetFromTriple)(triple.as_ptr(), &mut architecture, message))?;
        let machine = (api.CreateTargetMachine)(
            architecture,
            triple.as_ptr(),
            cpu.as_ptr(),
            features.as_ptr(),
            level,
            POSITION_INDEPENDENT,
            SMALL_CODE_MODEL,
        );
        Ok(Owned(machine, api.DisposeTargetMachine))
    }
}

impl Module {
    pub(super) fn parse(api: &'static Api, ir: &str, triple: String, target: &Target) -> Result<Self, Error> {
        let (ir, triple) = (keeping_bfloat_signs(ir, &triple), c_string(triple));
        Self::parse_for(api, &ir, &triple, target_machine(api, &triple, target)?)
    }

    pub(super) fn parse_for(api: &'static Api, ir: &str, triple: &CStr, machine: Owned) -> Result<Self, Error> {
        unsafe {
            let mut module = Self {
                has_odd_vectors: has_odd_vectors(ir),
                api,
                handle: ptr::null_mut(),
                context: Owned((api.ContextCreate)(), api.ContextDispose),
                machine,
                diagnostics: Box::new(Diagnostics { api, errors: RefCell::default() }),
            };
            (api.ContextSetDiagnosticHandler)(module.context.0, on_diagnostic, (&raw const *module.diagnostics) as Ref);
            module.handle = module.parse_in_context(ir)?;
            (api.SetTarget)(module.handle, triple.as_ptr());
            let layout = Owned((api.CreateTargetDataLayout)(module.machine.0), api.DisposeTargetData);
            (api.SetModuleDataLayout)(module.handle, layout.0);
            api.attempt(|message| (api.VerifyModule)(module.handle, RETURN_STATUS, message))?;
            Ok(module)
        }
    }

    pub(super) fn parse_in_context(&self, ir: impl AsRef<[u8]>) -> Result<Ref, Error> {
        let api = self.api;
        let buffer = Owned(api.copy_to_buffer(ir.as_ref()), api.DisposeMemoryBuffer);
        let mut module = ptr::null_mut();
        unsafe { api.attempt(|message| (api.ParseIRInContext2)(self.context.0, buffer.0, &mut module, message))? };
        Ok(module)
    }

    /// Nothing would run them, which would give wrong answers.
    fn refuse_constructors(&self) -> Result<(), Error> {
        let has = |name: &CStr| !unsafe { (self.api.GetNamedGlobal)(self.handle, name.as_ptr()) }.is_null();
        if has(c"llvm.global_ctors") || has(c"llvm.global_dtors") {
            return Err(Error::Llvm(
                "global constructors and destructors are not run: call them from the entry".into(),
            ));
        }
        Ok(())
    }

    /// Makes `printf` print where the runtime does, so that its output can be captured too.
    fn define_printf(&self) -> Result<(), Error> {
        // Apple's 64-bit Arm passes a `va_list` by value, unlike the others.
        let passes_by_reference = !cfg!(all(target_vendor = "apple", target_arch = "aarch64"));
        unsafe {
            let printf = (self.api.GetNamedFunction)(self.handle, c"printf".as_ptr());
            if passes_by_reference && !printf.is_null() && (self.api.IsDeclaration)(printf) != 0 {
                (self.api.LinkModules2)(self.handle, self.parse_in_context(include_str!("printf.ll"))?);
            }
        }
        self.reported_errors()
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = Ref> {
        let api = self.api;
        unsafe {
            list(self.handle, api.GetFirstFunction, api.GetNextFunction)
                .filter(|&function| (api.IsDeclaration)(function) == 0)
        }
    }

    pub(super) fn name_of(&self, value: Ref) -> Vec<u8> {
        let mut length = 0;
        let start = unsafe { (self.api.GetValueName2)(value, &mut length) };
        if length == 0 { Vec::new() } else { unsafe { slice::from_raw_parts(start, length) }.to_vec() }
    }

    fn external_functions(&self) -> Vec<String> {
        self.definitions()
            .filter(|&function| unsafe { (self.api.GetLinkage)(function) } == EXTERNAL_LINKAGE)
            .filter_map(|function| String::from_utf8(self.name_of(function)).ok().filter(|name| !name.is_empty()))
            .collect()
    }

    pub(super) fn set_function_attributes(&self, target: &Target) {
        let (api, context) = (self.api, self.context.0);
        let flag = |name: &str| unsafe {
            (api.CreateEnumAttribute)(context, (api.GetEnumAttributeKindForName)(name.as_ptr(), name.len()), 0)
        };
        let string = |key: &str, value: &str| unsafe {
            (api.CreateStringAttribute)(
                context,
                key.as_ptr(),
                key.len() as c_uint,
                value.as_ptr(),
                value.len() as c_uint,
            )
        };
        let width = target.vector_bits.to_string();
        let (cpu, features) = unsafe {
            let machine = self.machine.0;
            (
                take_message((api.GetTargetMachineCPU)(machine)),
                take_message((api.GetTargetMachineFeatureString)(machine)),
            )
        };
        let attributes = [
            // The IR may be written out, and then keeps its processor.
            string("target-cpu", &cpu),
            string("target-features", &features),
            // LLVM otherwise splits 512-bit vectors on most processors that have them.
            string("prefer-vector-width", &width),
            string("min-legal-vector-width", &width),
            // A large frame must hit the stack's guard page, not jump over it.
            string("probe-stack", "inline-asm"),
            // A program's own `exp` is not libm's.
            flag("nobuiltin"),
            flag("nounwind"),
        ];
        for function in self.definitions() {
            attributes
                .iter()
                .for_each(|&attribute| unsafe { (api.AddAttributeAtIndex)(function, FUNCTION_ATTRIBUTES, attribute) });
        }
    }

    pub(super) fn run_passes(&self, pipeline: &CStr) -> Result<(), Error> {
        let api = self.api;
        unsafe {
            let options = Owned((api.CreatePassBuilderOptions)(), api.DisposePassBuilderOptions);
            api.check((api.RunPasses)(self.handle, pipeline.as_ptr(), self.machine.0, options.0))
        }
    }

    pub(super) fn emit(&self, kind: c_int) -> Result<Vec<u8>, Error> {
        if self.has_odd_vectors {
            self.run_passes(c"function(scalarizer)")?;
        }
        let api = self.api;
        let mut buffer = ptr::null_mut();
        unsafe {
            api.attempt(|message| {
                (api.TargetMachineEmitToMemoryBuffer)(self.machine.0, self.handle, kind, message, &mut buffer)
            })?;
            let bytes = api.take_buffer(buffer);
            self.reported_errors().map(|()| bytes)
        }
    }

    pub(super) fn reported_errors(&self) -> Result<(), Error> {
        let errors = self.diagnostics.errors.take();
        if errors.is_empty() { Ok(()) } else { Err(Error::Llvm(errors.join("\n"))) }
    }
}
