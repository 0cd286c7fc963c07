//! The functions of LLVM's C API that terrace uses.

use std::ffi::{CStr, OsStr, OsString, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;
use std::{env, iter, mem, ptr};

use libloading::Library;

use crate::Error;

/// Any of LLVM's opaque handles.
pub(super) type Ref = *mut c_void;
type Text = *const c_char;
type Message = *mut c_char;
type Bool = c_int;

#[repr(C)]
pub(super) struct WantedSymbol {
    pub name: Ref,
    pub is_weak: c_int,
}

#[repr(C)]
pub(super) struct AbsoluteSymbol {
    pub name: Ref,
    pub address: u64,
    pub flags: [u8; 2],
}

type Generator = unsafe extern "C" fn(Ref, Ref, Ref, c_int, Ref, c_int, *const WantedSymbol, usize) -> Ref;

macro_rules! api {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        /// Each field is the C function of that name, without its `LLVM` prefix.
        #[allow(non_snake_case)]
        pub(crate) struct Api {
            $(pub(super) $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Api {
            unsafe fn bind(library: &Library) -> Result<Self, String> {
                // SAFETY: these are the declarations of LLVM 22's headers.
                Ok(Self { $($name: unsafe { function(library, stringify!($name)) }?,)* })
            }
        }
    };
}

api! {
    InstallFatalErrorHandler(unsafe extern "C" fn(Text));
    GetErrorMessage(Ref) -> Message;
    DisposeErrorMessage(Message);
    CreateMemoryBufferWithMemoryRangeCopy(*const u8, usize, Text) -> Ref;
    GetBufferStart(Ref) -> *const u8;
    GetBufferSize(Ref) -> usize;
    DisposeMemoryBuffer(Ref);

    ContextCreate() -> Ref;
    ContextDispose(Ref);
    ContextSetDiagnosticHandler(Ref, unsafe extern "C" fn(Ref, Ref), Ref);
    GetDiagInfoSeverity(Ref) -> c_int;
    GetDiagInfoDescription(Ref) -> Message;
    ParseIRInContext2(Ref, Ref, *mut Ref, *mut Message) -> Bool;
    VerifyModule(Ref, c_int, *mut Message) -> Bool;
    WriteBitcodeToMemoryBuffer(Ref) -> Ref;
    LinkModules2(Ref, Ref) -> Bool;
    SetTarget(Ref, Text);
    SetModuleDataLayout(Ref, Ref);
    GetFirstFunction(Ref) -> Ref;
    GetNextFunction(Ref) -> Ref;
    GetNamedFunction(Ref, Text) -> Ref;
    GetNamedGlobal(Ref, Text) -> Ref;
    GetValueName2(Ref, *mut usize) -> *const u8;
    IsDeclaration(Ref) -> Bool;
    GetLinkage(Ref) -> c_int;
    SetLinkage(Ref, c_int);
    SetValueName2(Ref, *const u8, usize);
    GetFirstGlobal(Ref) -> Ref;
    GetNextGlobal(Ref) -> Ref;
    GetFirstGlobalAlias(Ref) -> Ref;
    IsGlobalConstant(Ref) -> Bool;
    GetFirstBasicBlock(Ref) -> Ref;
    GetNextBasicBlock(Ref) -> Ref;
    GetFirstInstruction(Ref) -> Ref;
    GetNextInstruction(Ref) -> Ref;
    GlobalGetValueType(Ref) -> Ref;
    AddFunction(Ref, Text, Ref) -> Ref;
    DeleteFunction(Ref);
    ReplaceAllUsesWith(Ref, Ref);
    GetNamedGlobalWithLength(Ref, *const u8, usize) -> Ref;
    AddGlobal(Ref, Ref, Text) -> Ref;
    DeleteGlobal(Ref);
    SetInitializer(Ref, Ref);
    SetGlobalConstant(Ref, Bool);
    SetAlignment(Ref, c_uint);
    ConstStringInContext2(Ref, *const u8, usize, Bool) -> Ref;
    TypeOf(Ref) -> Ref;
    PrintModuleToString(Ref) -> Message;
    GetEnumAttributeKindForName(*const u8, usize) -> c_uint;
    CreateEnumAttribute(Ref, c_uint, u64) -> Ref;
    CreateStringAttribute(Ref, *const u8, c_uint, *const u8, c_uint) -> Ref;
    AddAttributeAtIndex(Ref, c_uint, Ref);

    GetDefaultTargetTriple() -> Message;
    GetHostCPUName() -> Message;
    GetHostCPUFeatures() -> Message;
    GetTargetFromTriple(Text, *mut Ref, *mut Message) -> Bool;
    CreateTargetMachine(Ref, Text, Text, Text, c_int, c_int, c_int) -> Ref;
    DisposeTargetMachine(Ref);
    GetTargetMachineCPU(Ref) -> Message;
    GetTargetMachineFeatureString(Ref) -> Message;
    CreateTargetDataLayout(Ref) -> Ref;
    DisposeTargetData(Ref);
    TargetMachineEmitToMemoryBuffer(Ref, Ref, c_int, *mut Message, *mut Ref) -> Bool;
    CreatePassBuilderOptions() -> Ref;
    DisposePassBuilderOptions(Ref);
    RunPasses(Ref, Text, Ref, Ref) -> Ref;

    OrcCreateLLJIT(*mut Ref, Ref) -> Ref;
    OrcDisposeLLJIT(Ref) -> Ref;
    OrcLLJITGetExecutionSession(Ref) -> Ref;
    OrcLLJITGetMainJITDylib(Ref) -> Ref;
    OrcLLJITGetGlobalPrefix(Ref) -> c_char;
    OrcLLJITAddObjectFile(Ref, Ref, Ref) -> Ref;
    OrcLLJITLookup(Ref, *mut u64, Text) -> Ref;
    OrcExecutionSessionSetErrorReporter(Ref, unsafe extern "C" fn(Ref, Ref), Ref);
    OrcCreateCustomCAPIDefinitionGenerator(Generator, Ref, Ref) -> Ref;
    OrcJITDylibAddGenerator(Ref, Ref);
    OrcJITDylibDefine(Ref, Ref) -> Ref;
    OrcAbsoluteSymbols(*mut AbsoluteSymbol, usize) -> Ref;
    OrcSymbolStringPoolEntryStr(Ref) -> Text;
    OrcRetainSymbolStringPoolEntry(Ref);
}

const VERSION: c_uint = 22;
const LIBRARY_NAMES: [&str; 3] = ["libLLVM.so.22.1", "libLLVM-22.so", "libLLVM.dylib"];
const ARCHITECTURES: [&str; 3] = ["X86", "AArch64", "NVPTX"];

static API: OnceLock<Result<Api, String>> = OnceLock::new();

pub(crate) fn api() -> Result<&'static Api, Error> {
    // SAFETY: the library is the one that the user installed or named as LLVM.
    let api = API.get_or_init(|| unsafe { open(env::var_os("TERRACE_LIBLLVM")) });
    api.as_ref().map_err(|cause| Error::Unavailable(cause.clone()))
}

pub(crate) fn is_known_missing() -> bool {
    API.get().is_some_and(Result::is_err)
}

unsafe fn open(chosen: Option<OsString>) -> Result<Api, String> {
    // SAFETY: the version is checked before any other function is used, and the library is never unloaded.
    unsafe {
        let library = match chosen.filter(|path| !path.is_empty()) {
            Some(path) => open_privately(&path),
            None => open_privately(LIBRARY_NAMES[0].as_ref()).or_else(|error| {
                LIBRARY_NAMES[1..].iter().find_map(|name| open_privately(name.as_ref()).ok()).ok_or(error)
            }),
        };
        let library = mem::ManuallyDrop::new(library.map_err(describe)?);
        let mut major = 0;
        let get_version: unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint) =
            function(&library, "GetVersion")?;
        get_version(&mut major, ptr::null_mut(), ptr::null_mut());
        if major != VERSION {
            return Err(format!("the library is LLVM {major}"));
        }
        for architecture in ARCHITECTURES {
            for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
                // A library that lacks a target says so when it is asked for it.
                let initialize =
                    function::<unsafe extern "C" fn()>(&library, &format!("Initialize{architecture}{part}"));
                initialize.into_iter().for_each(|initialize| initialize());
            }
        }
        let api = Api::bind(&library)?;
        (api.InstallFatalErrorHandler)(super::guard::on_fatal_error);
        Ok(api)
    }
}

/// Where the host has an LLVM of its own, as rustc does, this one must bind to its own variables first. That is not done
/// otherwise, as sanitizers refuse it.
unsafe fn open_privately(path: &OsStr) -> Result<Library, libloading::Error> {
    use libloading::os::unix;
    #[cfg(target_env = "gnu")]
    const BIND_TO_ITSELF: c_int = libc::RTLD_DEEPBIND;
    #[cfg(not(target_env = "gnu"))]
    const BIND_TO_ITSELF: c_int = 0;
    // SAFETY: the symbol is not used, and the caller trusts the library.
    unsafe {
        let host_has_llvm = unix::Library::this().get::<Ref>("LLVMContextCreate").is_ok();
        let flags = unix::RTLD_LAZY | unix::RTLD_LOCAL | if host_has_llvm { BIND_TO_ITSELF } else { 0 };
        unix::Library::open(Some(path), flags).map(Library::from)
    }
}

unsafe fn function<F: Copy>(library: &Library, name: &str) -> Result<F, String> {
    // SAFETY: the caller knows the function's type.
    unsafe { library.get(format!("LLVM{name}")) }.map(|symbol| *symbol).map_err(describe)
}

fn describe(error: libloading::Error) -> String {
    std::error::Error::source(&error).unwrap_or(&error).to_string()
}

/// Takes ownership of a string that LLVM allocated, or of null.
pub(super) unsafe fn take_message(message: Message) -> String {
    if message.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().trim_end().to_owned();
        // LLVM makes it with `strdup`, which uses the process's allocator even where LLVM's own `free` does not.
        libc::free(message.cast());
        text
    }
}

impl Api {
    /// Calls a function that returns true on failure, with a place for its message.
    pub(super) unsafe fn attempt(&self, call: impl FnOnce(*mut Message) -> Bool) -> Result<(), Error> {
        let mut message = ptr::null_mut();
        let failed = call(&mut message) != 0;
        // SAFETY: the caller's promise.
        let message = unsafe { take_message(message) };
        if failed { Err(Error::Llvm(message)) } else { Ok(()) }
    }

    /// Consumes an `LLVMErrorRef`.
    pub(super) unsafe fn check(&self, error: Ref) -> Result<(), Error> {
        if error.is_null() {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe {
            let message = (self.GetErrorMessage)(error);
            let text = CStr::from_ptr(message).to_string_lossy().trim_end().to_owned();
            (self.DisposeErrorMessage)(message);
            Err(Error::Llvm(text))
        }
    }

    /// Consumes a buffer of LLVM's.
    pub(super) unsafe fn take_buffer(&self, buffer: Ref) -> Vec<u8> {
        let buffer = Owned(buffer, self.DisposeMemoryBuffer);
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts((self.GetBufferStart)(buffer.0), (self.GetBufferSize)(buffer.0)) }.to_vec()
    }

    pub(super) fn copy_to_buffer(&self, bytes: &[u8]) -> Ref {
        // SAFETY: the slice is valid.
        unsafe { (self.CreateMemoryBufferWithMemoryRangeCopy)(bytes.as_ptr(), bytes.len(), c"<llvm-ir>".as_ptr()) }
    }
}

type Step = unsafe extern "C" fn(Ref) -> Ref;

/// Walks one of LLVM's lists, which must not change meanwhile.
pub(super) unsafe fn list(owner: Ref, first: Step, next: Step) -> impl Iterator<Item = Ref> {
    // SAFETY: the caller's promise.
    let step = |step: Step, from: Ref| Some(unsafe { step(from) }).filter(|item| !item.is_null());
    iter::successors(step(first, owner), move |&item| step(next, item))
}

/// A handle, and the function that disposes of it.
pub(super) struct Owned(pub Ref, pub unsafe extern "C" fn(Ref));

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: whoever made this value owned the handle.
        unsafe { (self.1)(self.0) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_library_says_how_to_install_it() {
        let cause = unsafe { open(Some("/no/such/libLLVM.so".into())) }.err().unwrap();
        let message = Error::Unavailable(cause).to_string();
        assert!(message.contains("/no/such/libLLVM.so") && message.contains("apt-get install libllvm22"), "{message}");
    }
}
