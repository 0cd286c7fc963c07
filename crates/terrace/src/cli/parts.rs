//! What `opt` and `translate` do for lit tests: splitting the input, and checking the diagnostics that it expects.

use super::expected::{Expectations, Strictness};
use super::files::{self, Contents};
use super::{Failure, Streams};
use bytes::Bytes;
use std::io::{self, Write};
use std::path::PathBuf;
use terrace_ir::text::{self, ParseOptions, PrintOptions};
use terrace_ir::{Body, Context, Result, bytecode, error};

#[derive(clap::Args)]
pub struct Files {
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// Where to write the result
    #[arg(short, default_value = "-", value_name = "FILE")]
    pub output: PathBuf,
    /// Keep the ops, types and attributes of unknown dialects as they are written
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Treat the parts between such markers as separate files
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = MARKER)]
    split_input_file: Option<String>,
    /// What to write between the results of the parts
    #[arg(long, value_name = "MARKER", default_value = MARKER)]
    output_split_marker: String,
    /// Succeed if the diagnostics are those that comments such as `// expected-error @+1 {{…}}` announce
    #[arg(long, value_name = "HOW", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    verify_diagnostics: Option<Strictness>,
    /// Changes nothing: a diagnostic shows its source line, never the op.
    #[arg(long, hide = true)]
    mlir_print_op_on_diagnostic: bool,
}

const MARKER: &str = "// -----";

/// One part of the input.
pub struct Part<'a> {
    pub name: &'a str,
    pub contents: Bytes,
    pub options: ParseOptions,
}

/// What has become of one part.
pub enum Output {
    Bytes(Vec<u8>),
    /// It is printed straight into the file.
    Module(Box<Body>, PrintOptions),
}

/// The outputs of all parts, with a line between them.
struct Joined<'a>(&'a [Option<Output>], &'a str);

impl Contents for Joined<'_> {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        for (index, output) in self.0.iter().enumerate() {
            if index > 0 && !self.1.is_empty() {
                writeln!(out, "{}", self.1)?;
            }
            match output {
                Some(Output::Bytes(bytes)) => out.write_all(bytes)?,
                Some(Output::Module(module, style)) => text::write(module, style, out).and_then(|()| writeln!(out))?,
                None => {}
            }
        }
        Ok(())
    }
}

fn split(file: &Bytes, marker: &str) -> Vec<Bytes> {
    let mut start = 0;
    let ends = memchr::memmem::find_iter(file, marker).chain([file.len()]);
    ends.map(|end| file.slice(std::mem::replace(&mut start, end + marker.len())..end)).collect()
}

impl Files {
    /// Writes what `work` makes of each part. A failure leaves an output file as it was, while the standard output gets the
    /// parts that did not fail.
    pub fn each_part(
        &self,
        cx: &Context,
        streams: &mut Streams,
        mut work: impl FnMut(Part, &mut Streams) -> Result<Output, Failure>,
    ) -> Result<(), Failure> {
        let (name, file) = files::read(&self.file, streams)?;
        let parts: Vec<Bytes> =
            match self.split_input_file.as_deref().filter(|marker| !marker.is_empty() && !bytecode::is_bytecode(&file))
            {
                Some(marker) => split(&file, marker),
                None => vec![file],
            };
        let (mut results, mut failure, mut first_line, count) = (Vec::new(), None, 1, parts.len());
        for contents in parts {
            let options = ParseOptions { allow_unregistered: self.allow_unregistered_dialect, first_line };
            let expected = self
                .verify_diagnostics
                .map(|how| Expectations::of(cx, &name, &String::from_utf8_lossy(&contents), first_line, how))
                .transpose()?;
            first_line += if count > 1 { contents.iter().filter(|&&byte| byte == b'\n').count() } else { 0 };
            let (result, diagnostic) = match work(Part { name: &name, contents, options }, streams) {
                Ok(result) => (Some(result), None),
                Err(Failure::Input(diagnostic)) => (None, Some(diagnostic)),
                Err(usage) => return Err(usage),
            };
            results.push(result);
            let problems = match expected {
                Some(expected) => expected.surprises(cx, diagnostic),
                None => diagnostic.into_iter().collect(),
            };
            // Each is shown, the last by the caller.
            problems
                .into_iter()
                .filter_map(|problem| failure.replace(problem))
                .for_each(|earlier| streams.show(cx, &earlier));
        }
        if failure.is_none() || self.output.as_os_str() == "-" && results.iter().any(Option::is_some) {
            files::write(&self.output, &Joined(&results, &self.output_split_marker), streams)?;
        }
        if streams.owns_process {
            // Exiting frees it all at once.
            std::mem::forget(results);
        }
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }

    /// Refuses a binary result for several parts, which nothing could read.
    pub fn require_whole(&self, flag: &str) -> Result<(), Failure> {
        match self.split_input_file.is_some() && self.output.as_os_str() != "-" {
            true => Err(Failure::Usage(error!("{flag} cannot write the parts of --split-input-file to one file"))),
            false => Ok(()),
        }
    }
}
