//! Ops, blocks and regions.

use super::tokens::Word;
use super::{Argument, Draft, Operand, Parser};
use crate::dialect::{BlockCount, Field, OpDef, Syntax, Traits, UNREGISTERED};
use crate::{Attr, Block, Body, Builder, Diagnostic, Loc, Op, OpState, Point, Region, Result, ensure, error};
use smallvec::SmallVec;

/// Each with the number of results that it stands for.
type ResultNames = SmallVec<[(Operand, usize); 2]>;

impl<'a> Parser<'a> {
    pub(super) fn operation(&mut self, block: Block) -> Result<()> {
        if let Some(op) = self.take_read_ahead() {
            op.move_to(&mut self.ir, Point::End(block));
            return Ok(());
        }
        let (start, mut names) = (self.here(), ResultNames::new());
        self.result_names(&mut names)?;
        let loc = self.here();
        let op = self.named_operation(loc).map_err(|error| error.at(loc))?;
        op.move_to(&mut self.ir, Point::End(block));
        let (named, results) =
            (names.iter().map(|name| name.1).fold(0, usize::saturating_add), op.result_count(&self.ir));
        if !names.is_empty() && named != results {
            return Err(error!("'{}' has {results} results, but {named} are named", op.name(&self.ir)).at(start));
        }
        let mut next = 0;
        for &(name, count) in &names {
            self.define(name, op.result(&self.ir, next), count as u32)?;
            next += count;
        }
        Ok(())
    }

    /// `%a, %b:2 =`, or nothing.
    fn result_names(&mut self, names: &mut ResultNames) -> Result<()> {
        if !self.at("%") {
            return Ok(());
        }
        loop {
            let name = self.value_name()?;
            let count = self.after(":", Self::integer)?.unwrap_or(1);
            if count < 1 {
                return Err(error!("a name stands for at least one result").at(name.loc));
            }
            names.push((name, count as usize));
            if !self.eat(",") {
                return self.expect("=");
            }
        }
    }

    /// Reads an op in the generic form, without names for its results, into a block that is being made.
    pub fn generic_op_in(&mut self, block: Block) -> Result<Op> {
        if !self.at("\"") {
            return Err(self.expected("an op in the generic form"));
        }
        let loc = self.here();
        let op = self.nested(|p| p.named_operation(loc))?;
        op.move_to(&mut self.ir, Point::End(block));
        Ok(op)
    }

    pub(super) fn named_operation(&mut self, loc: Loc) -> Result<Op> {
        if self.at("\"") {
            let name = self.string()?;
            let def = self.generic_def(&name)?;
            return self.in_own_body(def, |p| {
                p.generic_op(def, &name, loc).and_then(|mut state| p.finish_op(&mut state, false))
            });
        }
        let (start, name) = (self.position, self.keyword().map_err(|_| self.expected("an op"))?);
        let def = self.custom_def(name)?;
        if def.has(Traits::OwnsBody) && !def.has(Traits::SymbolTable) && name == def.name {
            self.read_ahead(start, name);
        }
        let outer_default = std::mem::replace(&mut self.default_dialect, def.default_dialect);
        let op = self.in_own_body(def, |p| {
            let mut draft = Draft::new(def, loc);
            let read = match def.syntax {
                Syntax::Format { elements, .. } => p.elements_of_format(&mut draft, elements),
                Syntax::Custom(parse, _) => parse(p, &mut draft),
                Syntax::Generic => {
                    Err(error!("has no custom form").help(format!("write it as \"{}\"(…) : (…) -> …", def.name)))
                }
            };
            let about_op = |error: Diagnostic| {
                if error.loc() == Loc::UNKNOWN { error.about(&format!("'{}'", def.name)) } else { error }
            };
            let infer = read.and_then(|()| draft.finish(p)).map_err(about_op)?;
            p.finish_op(&mut draft.state, infer)
        });
        self.default_dialect = outer_default;
        op
    }

    /// Runs `read`, which makes an op of kind `def`, in a new body if that has one.
    #[inline]
    fn in_own_body(&mut self, def: &'static OpDef, mut read: impl FnMut(&mut Self) -> Result<Op>) -> Result<Op> {
        if def.has(Traits::OwnsBody) { self.in_new_body(&mut read) } else { read(self) }
    }

    fn in_new_body(&mut self, read: &mut dyn FnMut(&mut Self) -> Result<Op>) -> Result<Op> {
        let (outer_body, outer_scope) =
            (std::mem::replace(&mut self.ir, Body::empty(self.cx)), std::mem::take(&mut self.scope));
        read(self)?;
        self.finish_scope(Some(&outer_scope))?;
        self.ir.compact();
        self.scope = outer_scope;
        let body = std::mem::replace(&mut self.ir, outer_body);
        Ok(self.ir.adopt(body))
    }

    /// Reads the op's location, and makes it. `infer` says whether its result types are still to be found.
    fn finish_op(&mut self, state: &mut OpState, infer: bool) -> Result<Op> {
        if self.at("loc") {
            state.loc = self.trailing_location(state.loc)?;
        }
        if state.def.has(Traits::OwnsBody) {
            let takes_nothing =
                state.operands.is_empty() && state.result_types.is_empty() && state.successors.is_empty();
            ensure!(takes_nothing, "'{}' has no operands, results or successors", state.def.name);
            self.ir.create_root(state);
            return Ok(self.ir.root());
        }
        let op = self.ir.create(state);
        if infer {
            let types = crate::verify::inputs(&self.ir, op).and_then(|()| op.infer_result_types(&self.ir));
            let types = types.map_err(|error| op.blame(&self.ir, error))?;
            self.ir.add_results(op, &types);
        }
        Ok(op)
    }

    /// The name of an op, for syntax that stands for one which it does not spell.
    pub fn op_name(&mut self) -> Result<&'static OpDef> {
        let name = self.keyword().map_err(|_| self.expected("the name of an op"))?;
        self.custom_def(name)
    }

    fn custom_def(&mut self, name: &'a str) -> Result<&'static OpDef> {
        let is_meant = |def: &&&OpDef| def.name.len() == name.len() || def.dialect.name == self.default_dialect;
        if let Some(def) = self.known_ops.get(&Word(name)).filter(is_meant) {
            return Ok(def);
        }
        let default = if name.contains('.') { "" } else { self.default_dialect };
        let full_name = if default.is_empty() { name.to_string() } else { format!("{default}.{name}") };
        let def = self.registry.op_to_read(&full_name).ok_or_else(|| self.unknown_op(name))?;
        self.known_ops.insert(Word(name), def);
        Ok(def)
    }

    pub(crate) fn generic_def(&self, name: &str) -> Result<&'static OpDef> {
        if let Some(def) = self.registry.op_to_read(name) {
            return Ok(def);
        }
        ensure!(!name.is_empty() && !name.contains('\0'), "an op's name cannot be empty or hold a null byte");
        let dialect = name.split('.').next().unwrap_or(name);
        match self.registry.dialect(dialect).filter(|_| name.contains('.')) {
            Some(_) => Err(self.unknown_op(name)),
            None => self.check_unknown_dialect(dialect).map(|()| &UNREGISTERED),
        }
    }

    fn unknown_op(&self, name: &str) -> Diagnostic {
        let all = || self.registry.dialects().iter().flat_map(|dialect| dialect.ops());
        match name.split_once('.') {
            Some((dialect, _)) if self.registry.dialect(dialect).is_none() => self
                .unknown_dialect(dialect, "an op of an unknown dialect can be read only in its generic form")
                .about(&format!("'{name}' is unknown:")),
            None if let Some(op) = all().find(|op| op.mnemonic() == name) => {
                error!("there is no op '{name}'").help(format!("did you mean '{}'?", op.name))
            }
            _ => error!("there is no op '{name}'").suggest(name, all().map(|op| op.name)),
        }
    }

    /// What follows the name in `"dialect.op"(operands)[successors] <{properties}> (regions) {attributes} : type`.
    fn generic_op(&mut self, def: &'static OpDef, name: &str, loc: Loc) -> Result<OpState> {
        let mut state = OpState::new(def, loc);
        let operands = self.between("(", ")", Self::operands)?;
        if self.at("[") {
            state.successors = self.between("[", "]", |p| p.separated(Self::block_ref))?.into();
        }
        let properties = self.at("<").then(|| self.between("<", ">", Self::attr)).transpose()?;
        if def == &UNREGISTERED {
            state.slots.copy_from_slice(&[Some(Attr::string(self.cx, name)), properties]);
        } else if let Some(properties) = properties {
            for &(key, attr) in
                properties.as_dict(self.cx).ok_or_else(|| error!("an op's properties must be a dictionary"))?
            {
                // As upstream does, which lets files from other versions open.
                if let Some(slot) = def.slot_named(key.text(self.cx)) {
                    state.slots[slot] = Some(attr);
                } else if def.dialect.upgrade().is_some_and(|it| it.former_attrs.contains(&key.text(self.cx))) {
                    state.add_attrs(self.cx, [(key, attr)]);
                }
            }
        }
        if self.at("(") {
            state.regions = self.between("(", ")", |p| p.separated(|p| p.bare_region(&[])))?.into();
        }
        state.add_attrs(self.cx, self.optional_dict()?);
        self.expect(":")?;
        let (type_loc, (inputs, results)) = (self.here(), self.signature()?);
        if inputs.len() != operands.len() {
            return Err(
                error!("there are {} operands, but {} types for them", operands.len(), inputs.len()).at(type_loc)
            );
        }
        state.operands =
            operands.into_iter().zip(inputs).map(|(operand, ty)| self.resolve(operand, ty)).collect::<Result<_>>()?;
        state.result_types = results;
        Ok(state)
    }

    /// Reads a region for `field`, whose first block has `arguments`. It gains the terminator that the op lets it leave out.
    pub fn region(&mut self, d: &mut Draft, field: Field, arguments: &[Argument]) -> Result<Region> {
        let (region, def) = (self.bare_region(arguments)?, d.def());
        let needs_block = def.has(Traits::NoTerminator) && def.regions[field.index()].blocks == BlockCount::One;
        if region.is_empty(&self.ir) && (needs_block || def.terminator.is_some()) {
            region.add_block(&mut self.ir, &[], d.loc());
        }
        if let (Some(terminator), Some(block)) = (def.terminator, region.last_block(&self.ir))
            && !block.last_op(&self.ir).is_some_and(|last| last.has(&self.ir, Traits::Terminator))
        {
            Builder::new(self.cx, &mut self.ir, Point::End(block), d.loc()).create(OpState::new(terminator(), d.loc()));
        }
        d.region(field, region);
        Ok(region)
    }

    /// A region exactly as it is written, which belongs to no op yet.
    pub fn bare_region(&mut self, arguments: &[Argument]) -> Result<Region> {
        self.expect("{")?;
        self.in_region(|p, region| {
            if !arguments.is_empty() && p.at("^") {
                return Err(error!("the first block takes no label where the op has named its arguments").at(p.here()));
            }
            if !arguments.is_empty() || !(p.at("^") || p.at("}")) {
                let entry = region.add_block(&mut p.ir, &[], Loc::UNKNOWN);
                p.block_contents(entry, arguments)?;
            }
            while !p.eat("}") {
                p.labelled_block(region)?;
            }
            Ok(())
        })
    }

    fn labelled_block(&mut self, region: Region) -> Result<()> {
        let (loc, block) = (self.here(), self.block_ref()?);
        if block.region(&self.ir).is_some() {
            return Err(error!("this block is defined twice").at(loc));
        }
        block.move_to(&mut self.ir, region, None);
        let arguments = if self.at("(") { self.list("(", ")", Self::argument)? } else { Vec::new() };
        self.expect(":")?;
        self.block_contents(block, &arguments)
    }

    fn block_contents(&mut self, block: Block, arguments: &[Argument]) -> Result<()> {
        for argument in arguments {
            let value = block.add_argument(&mut self.ir, argument.ty, argument.loc);
            self.define(argument.name, value, 1)?;
        }
        while !self.at("}") && !self.at("^") {
            self.operation(block)?;
        }
        Ok(())
    }
}
