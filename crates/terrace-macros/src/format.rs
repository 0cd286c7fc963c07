//! Compiles a format string, in the language of upstream's `assemblyFormat`, to a table of elements.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Error, LitStr, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Operand,
    Result,
    Attr,
    Region,
    Successor,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub sort: Sort,
    pub index: u8,
    pub is_unit: bool,
}

impl ToTokens for Field {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let sort = format_ident!("{}", ["Operand", "Result", "Attr", "Region", "Successor"][self.sort as usize]);
        let index = self.index;
        tokens.extend(quote!(terrace_ir::dialect::Field::#sort(#index)));
    }
}

impl Field {
    pub fn numbered<'a>(sort: Sort, names: impl Iterator<Item = (&'a String, bool)>) -> impl Iterator<Item = Field> {
        (0..).zip(names).map(move |(index, (name, is_unit))| Field { name: name.clone(), sort, index, is_unit })
    }
}

pub struct Compiled {
    pub elements: TokenStream,
    /// A bit for each attribute that the format spells.
    pub spelled: u128,
}

pub fn compile(format: &LitStr, fields: &[Field], is_op: bool) -> Result<Compiled> {
    let text = format.value();
    let mut compiler =
        Compiler { rest: text.trim(), fields, is_op, spelled: 0, wants_space: true, after_punctuation: false };
    let elements = compiler.sequence(false).and_then(|sequence| match compiler.rest {
        "" => Ok(sequence.elements),
        rest => Err(format!("cannot read '{rest}'")),
    });
    let elements = elements.map_err(|message| Error::new(format.span(), format!("in this format: {message}")))?;
    Ok(Compiled { elements: quote!(&[#(terrace_ir::dialect::Element::#elements),*]), spelled: compiler.spelled })
}

type Parsed<T> = std::result::Result<T, String>;

struct Compiler<'a> {
    rest: &'a str,
    fields: &'a [Field],
    is_op: bool,
    spelled: u128,
    /// Upstream decides where spaces go from the format alone, as if every optional part were there. These are its state.
    wants_space: bool,
    after_punctuation: bool,
}

#[derive(Default)]
struct Sequence {
    /// Variants of `Element`.
    elements: Vec<TokenStream>,
    mentioned: Vec<Field>,
    anchors: Vec<Field>,
}

impl<'a> Compiler<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected '{token}' before '{}'", self.rest)) }
    }

    fn word(&mut self) -> &'a str {
        let end =
            self.rest.find(|next: char| !next.is_alphanumeric() && !"_-".contains(next)).unwrap_or(self.rest.len());
        let word = &self.rest[..end];
        self.eat(word);
        word
    }

    /// Elements up to a `)`, a `|` or the end.
    fn sequence(&mut self, is_optional: bool) -> Parsed<Sequence> {
        let mut sequence = Sequence::default();
        while !self.rest.is_empty() && !self.rest.starts_with([')', '|']) {
            let mentioned = self.element(&mut sequence.elements, is_optional)?;
            if self.eat("^") {
                sequence.anchors.clone_from(&mentioned);
            }
            sequence.mentioned.extend(mentioned);
        }
        Ok(sequence)
    }

    /// Adds the next element, and returns the fields that it mentions.
    fn element(&mut self, out: &mut Vec<TokenStream>, is_optional: bool) -> Parsed<Vec<Field>> {
        if let Some((literal, rest)) = self.rest.strip_prefix('`').and_then(|rest| rest.split_once('`')) {
            self.rest = rest.trim_start();
            self.literal(literal, out);
            return Ok(Vec::new());
        }
        if self.eat("(") {
            return self.optional(out);
        }
        if self.eat("oilist(") {
            return self.any_order(out);
        }
        for (directive, keyword) in [("attr-dict-with-keyword", true), ("attr-dict", false)] {
            if self.is_op && self.eat(directive) {
                self.after_punctuation = false;
                out.push(quote!(AttrDict { keyword: #keyword }));
                return Ok(Vec::new());
            }
        }
        let (element, fields) = self.directive()?;
        self.spell(&fields);
        match &fields[..] {
            [flag] if flag.is_unit && is_optional && !out.is_empty() && !element.to_string().starts_with("Custom") => {
                out.push(quote!(Flag(#flag)))
            }
            _ => {
                out.extend((self.wants_space || !self.after_punctuation).then(|| quote!(Space)));
                (self.wants_space, self.after_punctuation) = (true, false);
                out.push(element);
            }
        }
        Ok(fields)
    }

    fn spell(&mut self, fields: &[Field]) {
        fields.iter().filter(|field| field.sort == Sort::Attr).for_each(|field| self.spelled |= 1 << field.index);
    }

    fn literal(&mut self, literal: &str, out: &mut Vec<TokenStream>) {
        if matches!(literal, "" | " " | "\n" | "\\n") {
            out.extend((!literal.is_empty()).then(|| if literal == " " { quote!(Space) } else { quote!(Newline) }));
            (self.wants_space, self.after_punctuation) = (false, literal != " ");
            return;
        }
        let hugs = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let is_one_of = |set: &str| literal.len() == 1 && set.contains(literal);
        out.extend((self.wants_space && !is_one_of(hugs)).then(|| quote!(Space)));
        out.push(quote!(Literal(#literal)));
        self.wants_space = !is_one_of("<({[");
        self.after_punctuation = !literal.starts_with(|first: char| first == '_' || first.is_alphabetic());
    }

    /// `(then)?` or `(then):(otherwise)?`, after the first parenthesis.
    fn optional(&mut self, out: &mut Vec<TokenStream>) -> Parsed<Vec<Field>> {
        let before = (self.wants_space, self.after_punctuation);
        let then = self.sequence(true)?;
        self.expect(")")?;
        let mut otherwise = Sequence::default();
        if self.eat(":") {
            if !self.is_op {
                (self.wants_space, self.after_punctuation) = before;
            }
            self.expect("(")?;
            otherwise = self.sequence(false)?;
            self.expect(")")?;
        }
        self.expect("?")?;
        if then.anchors.is_empty() {
            return Err("an optional group needs an anchor, marked with '^', before any ':'".into());
        }
        out.push(optional_element(&then.anchors, &then.elements, &otherwise.elements));
        Ok(then.mentioned)
    }

    /// `oilist(clause | clause)`, after the parenthesis.
    fn any_order(&mut self, out: &mut Vec<TokenStream>) -> Parsed<Vec<Field>> {
        let (mut clauses, mut mentioned) = (Vec::new(), Vec::new());
        while clauses.is_empty() || self.eat("|") {
            let clause = self.sequence(true)?;
            clauses.push(optional_element(&clause.mentioned, &clause.elements, &[]));
            mentioned.extend(clause.mentioned);
        }
        self.expect(")")?;
        out.push(quote!(AnyOrder(&[#(terrace_ir::dialect::Element::#clauses),*])));
        Ok(mentioned)
    }

    fn directive(&mut self) -> Parsed<(TokenStream, Vec<Field>)> {
        if self.eat("struct(") {
            let fields = self.arguments()?;
            return Ok((quote!(Struct(&[#(#fields),*])), fields));
        }
        if self.is_op && self.eat("custom<") {
            let (path, rest) = self.rest.split_once(">(").ok_or("expected custom<NAME>(fields)")?;
            let path: syn::Path = syn::parse_str(path).map_err(|error| error.to_string())?;
            self.rest = rest.trim_start();
            let fields = self.arguments()?;
            return Ok((quote!(Custom(&#path, &[#(#fields),*])), fields));
        }
        if self.is_op && self.eat("functional-type(") {
            let inputs = self.argument()?;
            self.expect(",")?;
            let results = self.arguments()?;
            return Ok((quote!(FunctionType(&[#(#inputs),*], &[#(#results),*])), [inputs, results].concat()));
        }
        let starts = |prefix: &str| self.rest.starts_with(prefix);
        let (is_type, is_qualified) = (starts("type(") || starts("qualified(type("), starts("qualified("));
        let fields = self.argument()?;
        let element = match (&fields[..], is_type, is_qualified) {
            (_, true, false) => quote!(Types(&[#(#fields),*])),
            (_, true, true) => quote!(QualifiedTypes(&[#(#fields),*])),
            _ if fields.iter().all(|field| field.sort == Sort::Operand) => quote!(Operands(&[#(#fields),*])),
            ([field], _, true) => quote!(Qualified(#field)),
            ([field], _, false) if field.sort != Sort::Result => quote!(Field(#field)),
            _ => return Err("name one field at a time here, and a result only by its type".into()),
        };
        Ok((element, fields))
    }

    /// The fields of the arguments up to a `)`.
    fn arguments(&mut self) -> Parsed<Vec<Field>> {
        let mut fields = Vec::new();
        while !self.eat(")") {
            fields.extend(self.argument()?);
            self.eat(",");
        }
        Ok(fields)
    }

    /// `$name`, a word for all fields of a sort, or either inside `type(…)`, `qualified(…)` or `ref(…)`.
    fn argument(&mut self) -> Parsed<Vec<Field>> {
        let is_named = self.eat("$");
        let sort = match self.word() {
            name if is_named => {
                let field =
                    self.fields.iter().find(|field| field.name == name).ok_or(format!("there is no field '{name}'"))?;
                return Ok(vec![field.clone()]);
            }
            "type" | "qualified" | "ref" => return self.expect("(").and_then(|()| self.arguments()),
            "operands" => Sort::Operand,
            "results" => Sort::Result,
            "params" => Sort::Attr,
            "regions" => Sort::Region,
            "successors" => Sort::Successor,
            other => return Err(format!("cannot read '{other}{}'", self.rest)),
        };
        Ok(self.fields.iter().filter(|field| field.sort == sort).cloned().collect())
    }
}

fn optional_element(anchors: &[Field], then: &[TokenStream], otherwise: &[TokenStream]) -> TokenStream {
    quote!(Optional {
        anchors: &[#(#anchors),*],
        then: &[#(terrace_ir::dialect::Element::#then),*],
        otherwise: &[#(terrace_ir::dialect::Element::#otherwise),*],
    })
}
