//! What functions and calls have in common, whichever dialect they are of.
//!
//! A function's body is its first region, and its `arg_attrs` and `res_attrs` hold a dictionary for each argument and
//! result.

use crate::Visibility;
use crate::prelude::*;

pub trait Function {
    /// The types of the arguments and of the results.
    fn signature(&self, ir: &Body) -> (Types, Types);
}
interface!(Function);

pub trait Call {
    /// A reference to the function's symbol; `None` for an indirect call.
    fn callee(&self, ir: &Body) -> Option<Attr>;

    fn arguments(&self, ir: &Body) -> Values;
}
interface!(Call);

/// The dictionary of argument or result number `index`, where `list` is `"arg_attrs"` or `"res_attrs"`.
pub fn attrs_at(ir: &Body, op: Op, list: &str, index: usize) -> Option<Attr> {
    op.attr(ir, list)?.as_array(ir)?.get(index).copied()
}

/// The value of `arg_attrs` or `res_attrs` for these dictionaries: nothing if they are all empty.
pub fn attrs_list(cx: &Context, dicts: Vec<Attr>) -> Option<Attr> {
    dicts.iter().any(|dict| dict.as_dict(cx).is_some_and(|entries| !entries.is_empty())).then(|| Attr::array(cx, dicts))
}

fn signature(op: Op, ir: &Body) -> (Types, Types) {
    op.interface::<dyn Function>(ir).map(|function| function.signature(ir)).unwrap_or_default()
}

/// Checks a [`Function`]'s lists of attributes.
pub fn verify_attrs(op: Op, ir: &Body) -> Result<()> {
    let (inputs, results) = signature(op, ir);
    for (list, count) in [("arg_attrs", inputs.len()), ("res_attrs", results.len())] {
        let Some(dicts) = op.attr(ir, list).and_then(|dicts| dicts.as_array(ir)) else { continue };
        ensure!(dicts.len() == count, "needs {count} dictionaries in '{list}', not {}", dicts.len());
        for name in dicts.iter().flat_map(|dict| dict.as_dict(ir).unwrap_or_default()).map(|(name, _)| name.text(ir)) {
            ensure!(
                name.contains('.'),
                "can give arguments and results only attributes that a dialect's name prefixes, unlike '{name}'"
            );
        }
    }
    Ok(())
}

/// Checks a [`Function`]'s lists of attributes, and that its body takes its arguments.
pub fn verify(op: Op, ir: &Body) -> Result<()> {
    verify_attrs(op, ir)?;
    if let Some(entry) = op.region(ir, 0).first_block(ir) {
        let (inputs, taken) = (signature(op, ir).0, entry.argument_types(ir));
        ensure!(
            taken == inputs,
            "takes {}, but its first block takes {}",
            ir.show_types(&inputs),
            ir.show_types(&taken)
        );
    }
    Ok(())
}

/// `(%a: i32 {attributes}, ...) -> (f32 {attributes})`, as it was read.
#[derive(Default)]
pub struct Signature {
    /// Empty if the arguments have no names, as in a declaration.
    pub arguments: Vec<Argument>,
    pub inputs: Types,
    pub results: Types,
    pub is_variadic: bool,
}

impl Signature {
    /// Reads a signature, and gives the op its `arg_attrs` and `res_attrs`.
    pub fn parse(p: &mut Parser, d: &mut Draft, allow_variadic: bool) -> Result<Self> {
        let mut signature = Self::default();
        let type_with_attrs = |p: &mut Parser| Ok((p.ty()?, Attr::dict(p.cx, p.optional_dict()?)));
        let argument_attrs = p.list("(", ")", |p| {
            let (loc, named) = (p.here(), p.at("%"));
            if signature.is_variadic {
                return Err(error!("'...' must come last").at(loc));
            }
            if allow_variadic && p.eat("...") {
                signature.is_variadic = true;
                return Ok(None);
            }
            if !signature.inputs.is_empty() && named == signature.arguments.is_empty() {
                return Err(error!("either every argument has a name, or none has").at(loc));
            }
            let (ty, attrs) = if named {
                let (argument, attrs) = p.argument_with_attrs()?;
                signature.arguments.push(argument);
                (argument.ty, attrs)
            } else {
                let typed = type_with_attrs(p)?;
                p.trailing_location(loc)?;
                typed
            };
            signature.inputs.push(ty);
            Ok(Some(attrs))
        })?;
        let results = p.after("->", |p| match p.at("(") {
            true => p.list("(", ")", type_with_attrs),
            false => Ok(vec![(p.ty()?, Attr::dict(p.cx, []))]),
        })?;
        let result_attrs;
        (signature.results, result_attrs) = results.into_iter().flatten().unzip();
        for (list, dicts) in
            [("arg_attrs", argument_attrs.into_iter().flatten().collect()), ("res_attrs", result_attrs)]
        {
            d.add_attrs(p.cx, attrs_list(p.cx, dicts).map(|dicts| (Name::new(p.cx, list), dicts)));
        }
        Ok(signature)
    }

    /// Reads the function's body, if it has one.
    pub fn parse_body(&self, p: &mut Parser, d: &mut Draft) -> Result<()> {
        let loc = p.here();
        if p.at("{") && !p.at("{-#") && p.region(d, Field::Region(0), &self.arguments)?.is_empty(p.ir()) {
            return Err(error!("a function's body cannot be empty").at(loc).help("a declaration has no braces"));
        }
        Ok(())
    }
}

/// Reads `private`, `public` or `nested` into `sym_visibility`, if one comes next.
pub fn parse_visibility(p: &mut Parser, d: &mut Draft) {
    let keyword = ["public", "private", "nested"].into_iter().find(|keyword| p.eat(keyword));
    d.add_attrs(p.cx, keyword.map(|keyword| (Name::new(p.cx, "sym_visibility"), Attr::string(p.cx, keyword))));
}

/// Prints the signature of a function, or of a call that has `arg_attrs` and `res_attrs`. Arguments are named if there is
/// a body.
pub fn print_signature(p: &mut Printer, op: Op, inputs: &[Type], results: &[Type], is_variadic: bool) {
    let ir = p.ir;
    let entry = op.regions(ir).first().and_then(|body| body.first_block(ir));
    p.text("(");
    p.separated(inputs.iter().enumerate(), |p, (index, &ty)| {
        let attrs = attrs_at(ir, op, "arg_attrs", index);
        match entry {
            Some(entry) => p.argument(entry.argument(ir, index), attrs),
            None => {
                p.ty(ty);
                p.optional_dict(attrs);
            }
        }
    });
    if is_variadic {
        p.text(if inputs.is_empty() { "..." } else { ", ..." });
    }
    p.text(")");
    let result_attrs = |index| attrs_at(ir, op, "res_attrs", index).filter(|dict| dict.as_dict(ir) != Some(&[]));
    if (0..results.len()).all(|index| result_attrs(index).is_none()) {
        return p.arrow_types(results);
    }
    p.list(" -> (", ")", results.iter().enumerate(), |p, (index, &ty)| {
        p.ty(ty);
        p.optional_dict(result_attrs(index));
    });
}

/// Prints the function's body after a space, if it has one.
pub fn print_body(p: &mut Printer, op: Op) {
    let body = op.region(p.ir, 0);
    if !body.is_empty(p.ir) {
        p.text(" ");
        p.region(body, RegionStyle::NO_ARGUMENTS);
    }
}

/// Checks that a function without a body is not offered to other modules.
pub fn verify_declaration_is_hidden(op: Op, ir: &Body) -> Result<()> {
    if op.is_declaration(ir) && op.visibility(ir) == Visibility::Public {
        return Err(error!("has no body, and so cannot be public").help("write 'private' before its name"));
    }
    Ok(())
}
