//! Writes the reference manual from the tables of ops and passes, and checks that the one in `docs` is current.

use libtest_mimic::Trial;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use terrace::Compiler;
use terrace_ir::dialect::{Arity, DialectDef, OpDef, Presence, ValueField};
use terrace_rewrite::PassDef;

const UPDATE: &str = "TERRACE_UPDATE=1 cargo test -p terrace --test files reference";

pub fn trial(folder: PathBuf) -> Trial {
    Trial::test("the_reference_is_current", move || {
        let pages = pages(&Compiler::new());
        if std::env::var_os("TERRACE_UPDATE").is_some() {
            _ = fs::remove_dir_all(&folder);
            fs::create_dir_all(&folder)?;
            pages.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        }
        let is_stale =
            |(name, text): &(&String, &String)| fs::read_to_string(folder.join(name)).ok().as_ref() != Some(text);
        match pages.iter().find(is_stale) {
            Some((name, _)) => Err(format!("{name} is out of date: run `{UPDATE}`").into()),
            None if fs::read_dir(&folder)?.count() > pages.len() => {
                Err(format!("a page is left over: run `{UPDATE}`").into())
            }
            None => Ok(()),
        }
    })
}

fn pages(compiler: &Compiler) -> BTreeMap<String, String> {
    let mut dialects = compiler.registry().dialects().to_vec();
    dialects.sort_by_key(|def| def.name);
    let mut index = format!(
        "# Reference\n\nThese pages are generated from the tables that drive the compiler, by `{UPDATE}`.\n\
         `terrace describe NAME` shows an op with its syntax and types. See also [the passes](passes.md).\n\n\
         | dialect | ops | subject |\n| --- | --- | --- |\n"
    );
    for def in &dialects {
        _ = writeln!(index, "| [{0}]({0}.md) | {1} | {2} |", def.name, def.ops().count(), cell(def.doc));
    }
    let pages = dialects.iter().map(|def| (format!("{}.md", def.name), dialect(def)));
    pages.chain([("README.md".into(), index), ("passes.md".into(), passes(compiler))]).collect()
}

/// A doc as the text of one cell of a table.
fn cell(doc: &str) -> String {
    doc.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}

fn dialect(def: &DialectDef) -> String {
    let mut page = format!("# {}\n\n{}\n", def.name, def.doc);
    let mut ops: Vec<_> =
        def.ops().map(|op| format!("| `{}` | {} | {} |\n", op.name, fields(op), cell(op.doc))).collect();
    ops.sort();
    if !ops.is_empty() {
        page += "\n| op | (operands) {attributes} → results | meaning |\n| --- | --- | --- |\n";
        page += &ops.concat();
    }
    let types = def.types().map(|ty| format!("| `!{}.{}` | {} |\n", def.name, ty.name, cell(ty.doc)));
    let attrs = def.attrs().map(|attr| format!("| `#{}.{}` | {} |\n", def.name, attr.name, cell(attr.doc)));
    let rows: String = types.chain(attrs).collect();
    if !rows.is_empty() {
        _ = write!(page, "\n| type or attribute | meaning |\n| --- | --- |\n{rows}");
    }
    page
}

/// As in `(source, indices…) {nontemporal?} → result`.
fn fields(op: &OpDef) -> String {
    let values = |groups: &[ValueField]| {
        let mark = |group: &ValueField| match group.arity {
            Arity::One => "",
            Arity::Optional => "?",
            Arity::Variadic => "…",
        };
        groups.iter().map(|group| format!("{}{}", group.name, mark(group))).collect::<Vec<_>>().join(", ")
    };
    let mark = |presence| if matches!(presence, Presence::Required) { "" } else { "?" };
    let attrs: Vec<_> = op.attrs.iter().map(|attr| format!("{}{}", attr.name, mark(attr.presence))).collect();
    let attrs = if attrs.is_empty() { String::new() } else { format!(" {{{}}}", attrs.join(", ")) };
    let results = if op.results.is_empty() { String::new() } else { format!(" → {}", values(op.results)) };
    format!("`({}){attrs}{results}`", values(op.operands))
}

fn passes(compiler: &Compiler) -> String {
    let mut passes: Vec<&PassDef> = compiler.passes().collect();
    passes.sort_by_key(|def| def.name);
    let mut page = String::from("# Passes\n\n[../passes.md](../passes.md) says how to run them.\n");
    for def in passes {
        let doc: Vec<&str> = def.doc.lines().map(str::trim).collect();
        _ = write!(page, "\n## {}\n\n{}\n", def.name, doc.join("\n").trim());
        if !def.options.is_empty() {
            page += "\n| option | kind | default | effect |\n| --- | --- | --- | --- |\n";
        }
        for option in def.options {
            let (kind, default) = (cell(&(option.kind)()), cell(&(option.default)()));
            _ = writeln!(page, "| `{}` | {kind} | {default} | {} |", option.name(), cell(option.doc));
        }
    }
    page
}
