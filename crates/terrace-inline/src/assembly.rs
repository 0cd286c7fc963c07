//! A snippet as `global_asm!`.

use proc_macro2::TokenStream;
use quote::quote;
use terrace_backend::{FileKind, Machine};
use terrace_driver::{CORE, Entries, Plan, Snippet, parse_snippet};
use terrace_ir::dialect::Registry;
use terrace_ir::{Context, Result, error};
use terrace_llvm::convention::Exports;

/// A macro is not told the target, so the code is made for each, and `cfg` chooses.
pub fn for_each_machine(snippet: &Snippet, symbol: &str) -> Result<TokenStream, String> {
    let has_avx2 =
        quote!(all(target_feature = "avx2", target_feature = "fma", target_feature = "bmi2", target_feature = "f16c"));
    let machines = [
        ("x86_64-linux-gnu", "x86-64", quote!(all(target_arch = "x86_64", not(#has_avx2))), quote!(att_syntax,)),
        ("x86_64-linux-gnu", "x86-64-v3", quote!(all(target_arch = "x86_64", #has_avx2)), quote!(att_syntax,)),
        ("aarch64-linux-gnu", "generic", quote!(target_arch = "aarch64"), quote!()),
    ];
    let mut code = quote! {
        #[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
        ::core::compile_error!("mlir! makes code only for Linux on x86-64 and AArch64");
    };
    for (triple, cpu, condition, syntax) in machines {
        let cx = Context::new();
        let text = assembly(&cx, snippet, symbol, triple, cpu).map_err(|error| error.render(&cx))?;
        code.extend(quote!(#[cfg(#condition)] ::core::arch::global_asm!(#text, options(#syntax raw));));
    }
    Ok(code)
}

fn assembly(cx: &Context, snippet: &Snippet, symbol: &str, triple: &str, cpu: &str) -> Result<String> {
    let registry = Registry::new(CORE.iter().flat_map(|plugin| plugin.dialects).copied());
    let module = parse_snippet(cx, &registry, snippet)?;
    let machine = Machine::new(Some(triple), Some(cpu)).map_err(|cause| error!("{cause}"))?;
    let text = Plan::new(CORE, Entries::One("main")).emit(
        module,
        &machine,
        Exports::Snippet { symbol },
        FileKind::Assembly,
    )?;
    let lines = String::from_utf8_lossy(&text).lines().map(|line| with_own_labels(line, symbol)).collect::<String>();
    Ok(format!(".pushsection .text\n{lines}.popsection\n"))
}

/// All of a crate's assembly is one file, where no two snippets may share a label.
fn with_own_labels(line: &str, symbol: &str) -> String {
    match line.split_whitespace().next() {
        Some(".file") => String::new(),
        Some(".ascii" | ".asciz") => format!("{line}\n"),
        _ => line.replace(".L", &format!(".L{symbol}_")) + "\n",
    }
}
