//! A module with the pipeline that failed on it, in the form that upstream writes and reads.

use regex::bytes::Regex;
use terrace_ir::text::{PrintOptions, print};
use terrace_ir::{Attr, Body, Result, error};
use terrace_rewrite::{Pipeline, RunOptions};

pub fn text(module: &Body, pipeline: &Pipeline, options: RunOptions) -> String {
    format!(
        "{}\n{{-#\n  external_resources: {{\n    mlir_reproducer: {{\n      pipeline: {},\n      disable_threading: {},\n      \
         verify_each: {}\n    }}\n  }}\n#-}}\n",
        print(module, &PrintOptions::default()),
        Attr::string(module, &pipeline.to_string()).show(module),
        !options.parallel,
        options.verify_each,
    )
}

pub fn pipeline_in(file: &[u8]) -> Result<String> {
    let entry = Regex::new(r#"mlir_reproducer:\s*\{[^"}]*pipeline:\s*"((?:[^"\\]|\\.)*)""#).expect("it is valid");
    let quoted = entry
        .captures(file)
        .ok_or_else(|| error!("the file has no mlir_reproducer with a pipeline among its external_resources"))?;
    let escape = Regex::new(r"\\(?:([0-9A-Fa-f]{2})|(.))").expect("it is valid");
    let text = escape.replace_all(&quoted[1], |parts: &regex::bytes::Captures| match parts.get(1) {
        Some(digits) => Vec::from_iter(u8::from_str_radix(&String::from_utf8_lossy(digits.as_bytes()), 16)),
        None => parts[2].to_vec(),
    });
    Ok(String::from_utf8_lossy(&text).into_owned())
}
