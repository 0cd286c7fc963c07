//! Command lines as upstream's tools take them.

use super::{Command, passes};
use crate::Compiler;
use clap::{ArgAction, CommandFactory};
use std::ffi::{OsStr, OsString};
use std::path::Path;
use terrace_ir::Result;

/// If the binary is linked under the name of one of upstream's tools, the words for which that stands.
pub fn as_tool(program: &OsStr, words: Vec<OsString>) -> Vec<OsString> {
    let name = Path::new(program).file_stem().and_then(OsStr::to_str).unwrap_or_default();
    let is = |word: &OsString, flag: &str| {
        word.to_str().is_some_and(|word| word.starts_with('-') && word.trim_start_matches('-') == flag)
    };
    // Debian's names end with a version.
    let mut command: Vec<OsString> = match name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('-') {
        "mlir-opt" | "stablehlo-opt" => vec!["opt".into()],
        "mlir-translate" | "stablehlo-translate" => vec!["translate".into()],
        "mlir-runner" | "mlir-cpu-runner"
            if words.iter().any(|word| word.to_string_lossy().contains("-entry-point-result")) =>
        {
            vec!["run".into()]
        }
        "mlir-runner" | "mlir-cpu-runner" => vec!["run".into(), "--entry-point-result=f32".into()],
        own if own.ends_with("-opt")
            && words.first().is_none_or(|word| Command::command().find_subcommand(word).is_none()) =>
        {
            return [vec!["opt".into()], words].concat();
        }
        _ => return words,
    };
    if words.iter().any(|word| is(word, "version")) {
        return vec!["--version".into()];
    }
    command.extend(
        words
            .into_iter()
            .map(|word| if is(&word, "verify-diagnostics") { "--verify-diagnostics=lines".into() } else { word }),
    );
    command
}

/// Upstream's tools take a long flag after one dash as well as after two, and `=true` or `=false` after a switch. `opt` has a
/// flag for each pass.
pub fn as_clap_spells_them(
    compiler: &Compiler,
    command: &clap::Command,
    mut words: Vec<OsString>,
) -> Result<Vec<OsString>> {
    let flags: Vec<_> = words
        .first()
        .and_then(|name| command.find_subcommand(name))
        .into_iter()
        .flat_map(clap::Command::get_arguments)
        .collect();
    if words.first().is_some_and(|name| name == "opt") {
        words = passes::gather_flags(
            compiler,
            words,
            &flags.iter().filter_map(|flag| flag.get_long()).collect::<Vec<_>>(),
        )?;
    }
    let respell = |word: OsString| {
        let Some(text) = word.to_str().filter(|text| text.starts_with('-')).map(|text| text.trim_start_matches('-'))
        else {
            return Some(word);
        };
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        match (flags.iter().find(|flag| flag.get_long() == Some(name)).map(|flag| flag.get_action()), value) {
            (Some(ArgAction::SetTrue), "false" | "0") => None,
            (Some(ArgAction::SetTrue), "true" | "1") => Some(format!("--{name}").into()),
            (Some(_), _) => Some(format!("--{text}").into()),
            (None, _) if matches!(name, "O0" | "O1" | "O2" | "O3") => Some(format!("-{text}").into()),
            (None, _) => Some(word),
        }
    };
    Ok(words.into_iter().filter_map(respell).collect())
}
