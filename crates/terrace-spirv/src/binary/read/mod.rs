//! From words to a `spirv.module`.

mod definitions;
mod functions;
mod structure;
mod words;

use crate::dialect::*;
use crate::grammar::{self, InstructionSet};
use rspirv::grammar::OperandKind;
use rspirv::spirv::Op as Code;
use terrace_ir::Location;
use terrace_ir::prelude::*;
use words::{Operands, at_word};

type Id = u32;

/// The body of the verified `spirv.module` that a binary holds. Diagnostics call the binary `name`.
pub fn deserialize(cx: &Context, name: &str, bytes: &[u8]) -> Result<Body> {
    read(cx, name, bytes).map_err(|error| error!("cannot read '{name}' {}", error.message()))
}

fn read(cx: &Context, name: &str, bytes: &[u8]) -> Result<Body> {
    let words = words::words_of(bytes)?;
    let version = words[1].checked_sub(0x1_0000).and_then(|minor| Version::from_value((minor >> 8).into()));
    let version = version.ok_or_else(|| at_word(1, "the version is not one from 1.0 to 1.6"))?;
    let instructions = words::instructions(&words)?;
    let mut reader = Reader { cx, file: Name::new(cx, name), tables: Tables::default() };
    let mut ir = reader.module(version, &instructions, words.len())?;
    reader.members(&mut ir, &instructions)?;
    terrace_ir::verify(&ir, &Symbols::default()).map_err(|error| match error.loc().to_attr(cx).data(cx) {
        AttrData::Location(Location::File { column, .. }) => at_word(*column as usize, error.message()),
        _ => at_word(0, error.message()),
    })?;
    Ok(ir)
}

struct Reader<'a> {
    cx: &'a Context,
    file: Name,
    tables: Tables<'a>,
}

/// What the module says about each id.
#[derive(Default)]
struct Tables<'a> {
    sets: HashMap<Id, String>,
    names: HashMap<Id, String>,
    entry_names: HashMap<Id, String>,
    /// Each is read up to its decoration.
    decorations: HashMap<Id, Vec<Operands<'a>>>,
    member_decorations: HashMap<(Id, u32), Vec<Operands<'a>>>,
    /// The types, constants and global variables.
    definitions: HashMap<Id, Operands<'a>>,
    symbols: HashMap<Id, Name>,
    taken_names: HashSet<Name>,
    resolved: definitions::Resolved,
}

fn is_type(code: Code) -> bool {
    code != Code::TypeForwardPointer && format!("{code:?}").starts_with("Type")
}

/// Whether an instruction only tells where the code came from.
fn is_debug(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        Nop | Line | NoLine | String | Source | SourceContinued | SourceExtension | ModuleProcessed | MemberName
    )
}

impl<'a> Reader<'a> {
    /// The place of an instruction: the offset of its first word stands for a column.
    fn loc(&self, operands: &Operands) -> Loc {
        let location = Location::File { file: self.file, line: 0, column: operands.offset as u32, end: None };
        Loc::from_attr(self.cx, location.to_attr(self.cx))
    }

    /// Reads all that comes before the first function into the tables, and makes the empty module.
    fn module(&mut self, version: Version, instructions: &[Operands<'a>], length: usize) -> Result<Body> {
        let (cx, tables) = (self.cx, &mut self.tables);
        let (mut capabilities, mut extensions, mut models, mut in_function) = (Vec::new(), Vec::new(), None, false);
        for &whole in instructions {
            let mut operands = whole;
            match operands.code {
                Code::Function | Code::GraphARM => in_function = true,
                Code::FunctionEnd | Code::GraphEndARM => in_function = false,
                code if in_function || is_debug(code) => {}
                Code::Capability => add_new(&mut capabilities, [operands.case::<Capability>()?]),
                Code::Extension => {
                    let name = operands.string()?;
                    let extension = Extension::from_keyword(&name);
                    add_new(
                        &mut extensions,
                        [extension.ok_or_else(|| operands.error(format!("names the unknown '{name}'")))?],
                    );
                }
                Code::ExtInstImport => _ = tables.sets.insert(operands.word()?, operands.string()?),
                Code::MemoryModel => models = Some((operands.case()?, operands.case()?, whole)),
                Code::Name => _ = tables.names.insert(operands.word()?, operands.string()?),
                Code::EntryPoint | Code::GraphEntryPointARM => {
                    if operands.code == Code::EntryPoint {
                        operands.word()?;
                    }
                    let (function, name) = (operands.word()?, operands.string()?);
                    if tables.entry_names.insert(function, name.clone()).is_some_and(|other| other != name) {
                        return Err(operands.error("gives a function a second name, which its symbol cannot have"));
                    }
                }
                Code::Decorate | Code::DecorateString => {
                    tables.decorations.entry(operands.word()?).or_default().push(operands)
                }
                Code::MemberDecorate | Code::MemberDecorateString => {
                    tables.member_decorations.entry((operands.word()?, operands.word()?)).or_default().push(operands)
                }
                Code::ExecutionMode | Code::ExecutionModeId | Code::TypeForwardPointer | Code::ExtInst => {}
                code => {
                    let is_value =
                        format!("{code:?}").contains("Constant") || matches!(code, Code::Variable | Code::Undef);
                    let (false, false) = (is_type(code), is_value) else {
                        let id = if is_value { operands.word().and(operands.word())? } else { operands.word()? };
                        match tables.definitions.insert(id, whole) {
                            Some(_) => return Err(operands.error(format!("defines %{id} a second time"))),
                            None => continue,
                        }
                    };
                    return Err(operands.error("cannot be outside a function"));
                }
            }
        }
        let (addressing, memory, place) =
            models.ok_or_else(|| at_word(length, "the file ends without an OpMemoryModel"))?;
        if in_function {
            return Err(at_word(length, "the file ends inside a function"));
        }
        self.tables.taken_names = self.tables.entry_names.values().map(|name| Name::new(cx, name)).collect();
        let mut ir = Module::empty(cx, self.loc(&place), addressing, memory);
        Module::wrap(ir.root()).set_vce_triple(&mut ir, Vce::new(cx, version, capabilities, extensions));
        Ok(ir)
    }

    fn members(&mut self, ir: &mut Body, instructions: &[Operands<'a>]) -> Result<()> {
        let block = ir.root().region(ir, 0).entry(ir);
        let (mut b, mut rest) =
            (Builder::new(self.cx, ir, Point::End(block), Loc::UNKNOWN), instructions.iter().copied());
        while let Some(operands) = rest.next() {
            match operands.code {
                Code::Function | Code::GraphARM => _ = b.insert_body(functions::read(self, operands, &mut rest)?),
                Code::Variable => self.variable(&mut b, operands)?,
                Code::GraphEntryPointARM => self.entry_point(&mut b, operands)?,
                code if definitions::is_spec_symbol(code) => self.spec_constant(&mut b, operands).map(drop)?,
                _ => {}
            }
        }
        for &operands in instructions {
            match operands.code {
                Code::EntryPoint => self.entry_point(&mut b, operands)?,
                Code::ExecutionMode | Code::ExecutionModeId => self.execution_mode(&mut b, operands)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The name of an id's symbol. One that has no name, or another's, is told apart by its number.
    fn symbol(&mut self, id: Id, sort: &str) -> Name {
        let (cx, tables) = (self.cx, &mut self.tables);
        *tables.symbols.entry(id).or_insert_with(|| {
            if let Some(name) = tables.entry_names.get(&id) {
                return Name::new(cx, name);
            }
            let given = tables.names.get(&id).filter(|name| !name.is_empty());
            let mut name = given.cloned().unwrap_or_else(|| format!("spirv_{sort}_{id}"));
            while !tables.taken_names.insert(Name::new(cx, &name)) {
                name = format!("{name}_{id}");
            }
            Name::new(cx, &name)
        })
    }

    fn variable(&mut self, b: &mut Builder, mut operands: Operands<'a>) -> Result<()> {
        let (ty, id, _) = (self.next_type(&mut operands)?, operands.word()?, operands.word()?);
        let initializer =
            operands.optional().map(|initializer| self.as_symbol(b, &operands, initializer)).transpose()?;
        b.loc = self.loc(&operands);
        let variable = GlobalVariable::build(b, self.symbol(id, "var"), ty);
        variable.set(b, GlobalVariable::INITIALIZER, initializer);
        self.decorate(b, *variable, id).and(operands.end())
    }

    /// A reference to a specialization constant, which is made if the id is of a plain constant.
    fn as_symbol(&mut self, b: &mut Builder, user: &Operands, id: Id) -> Result<Attr> {
        let definition = self.definition(user, id)?;
        if definition.offset >= user.offset {
            return Err(user.error(format!("uses %{id} before its definition")));
        }
        let name = match self.tables.symbols.get(&id) {
            Some(&name) => name,
            None => terrace_ir::with_stack(|| self.spec_constant(b, definition))?,
        };
        Ok(Attr::symbol_ref(self.cx, name))
    }

    fn spec_constant(&mut self, b: &mut Builder, whole: Operands<'a>) -> Result<Name> {
        let mut operands = whole;
        let (ty, id) = (self.next_type(&mut operands)?, operands.word()?);
        let name = self.symbol(id, "spec_const");
        let is_composite = matches!(whole.code, Code::SpecConstantComposite | Code::ConstantComposite);
        if is_composite || whole.code == Code::SpecConstantCompositeReplicateEXT {
            let members =
                operands.all().iter().map(|&member| self.as_symbol(b, &whole, member)).collect::<Result<Vec<_>>>()?;
            b.loc = self.loc(&whole);
            match members[..] {
                [only] if !is_composite => _ = EXTSpecConstantCompositeReplicate::build(b, name, ty, only),
                _ => _ = SpecConstantComposite::build(b, name, ty, members),
            }
        } else {
            b.loc = self.loc(&whole);
            let constant = SpecConstant::build(b, name, self.scalar(&mut operands, ty)?);
            self.decorate(b, *constant, id)?;
        }
        Ok(name)
    }

    fn entry_point(&mut self, b: &mut Builder, mut operands: Operands<'a>) -> Result<()> {
        let model = (operands.code == Code::EntryPoint).then(|| operands.case()).transpose()?;
        let (function, _) = (self.symbol(operands.word()?, "fn"), operands.string()?);
        let interface = operands.all().iter().map(|&id| Attr::symbol_ref(self.cx, self.symbol(id, "var"))).collect();
        b.loc = self.loc(&operands);
        match model {
            Some(model) => _ = EntryPoint::build(b, model, function, interface),
            None => _ = GraphEntryPointARM::build(b, function, interface),
        }
        Ok(())
    }

    fn execution_mode(&mut self, b: &mut Builder, mut operands: Operands<'a>) -> Result<()> {
        let (function, mut mode) = (self.symbol(operands.word()?, "fn"), operands.case::<ExecutionMode>()?);
        let mut values = operands.all().to_vec();
        if operands.code == Code::ExecutionModeId {
            let literal = mode.to_string().strip_suffix("Id").and_then(ExecutionMode::from_keyword);
            mode =
                literal.ok_or_else(|| operands.error(format!("has the mode {mode}, which the dialect cannot hold")))?;
            values = values.into_iter().map(|id| self.number(&operands, id)).collect::<Result<_>>()?;
        }
        b.loc = self.loc(&operands);
        ExecutionModeOp::build(b, function, mode, values.into_iter().map(|value| (value as i32).into()).collect());
        Ok(())
    }

    /// Gives an op the decorations of an id, as attributes.
    fn decorate(&self, ir: &mut Body, op: Op, id: Id) -> Result<()> {
        for &operands in self.tables.decorations.get(&id).into_iter().flatten() {
            let (decoration, value) = self.decoration(operands)?;
            let (name, mut value) = (grammar::attribute_name(decoration), value.unwrap_or(Attr::UNIT));
            if let Some(built_in) = grammar::encode(self.cx, value)
                .and_then(BuiltIn::from_word)
                .filter(|_| decoration == Decoration::BuiltIn)
            {
                value = Attr::string(self.cx, &built_in.to_string());
            } else if value.is::<CacheControlLoad>(self.cx) || value.is::<CacheControlStore>(self.cx) {
                let earlier = op.attr(ir, &name).and_then(|levels| levels.as_array(self.cx)).unwrap_or_default();
                value = Attr::array(self.cx, earlier.iter().copied().chain([value]));
            }
            if op.has(ir, Traits::Symbol) || op.def(ir).slot_named(&name).is_none() {
                op.set_attr(ir, &name, value);
            }
        }
        Ok(())
    }

    fn decoration(&self, mut operands: Operands) -> Result<Decorated> {
        let (cx, decoration) = (self.cx, operands.case::<Decoration>()?);
        let kinds: Vec<OperandKind> =
            decoration.operand().additional_operands().iter().map(|operand| operand.kind).collect();
        let value = match (decoration, &kinds[..]) {
            (_, []) => None,
            (Decoration::LinkageAttributes, _) => {
                Some(*LinkageAttributes::new(cx, &operands.string()?, operands.case()?))
            }
            (Decoration::CacheControlLoadINTEL, _) => {
                Some(*CacheControlLoad::new(cx, operands.word()?.into(), operands.case()?))
            }
            (Decoration::CacheControlStoreINTEL, _) => {
                Some(*CacheControlStore::new(cx, operands.word()?.into(), operands.case()?))
            }
            (_, [OperandKind::FPFastMathMode]) => Some(FPFastMathMode::make(cx, operands.case()?)),
            (_, [OperandKind::FPRoundingMode]) => Some(FPRoundingMode::make(cx, operands.case()?)),
            (_, [OperandKind::BuiltIn]) => grammar::decode_integer(cx, operands.case::<BuiltIn>()?.word()),
            (_, [OperandKind::LiteralString]) => Some(Attr::string(cx, &operands.string()?)),
            (_, [OperandKind::IdRef | OperandKind::IdScope] | [_, _, ..]) => {
                return Err(operands.error(format!("has {decoration}, which the dialect cannot hold")));
            }
            _ => grammar::decode_integer(cx, operands.word()?),
        };
        operands.end().map(|()| (decoration, value))
    }

    /// `None` for a set whose instructions mean nothing.
    fn instruction_set(&self, user: &Operands, id: Id) -> Result<Option<InstructionSet>> {
        let name =
            self.tables.sets.get(&id).ok_or_else(|| user.error(format!("names %{id}, which is no instruction set")))?;
        match InstructionSet::IMPORTED.into_iter().find(|imported| imported.1 == name) {
            None if !name.starts_with("NonSemantic.") => Err(user.error(format!("is of the unknown set '{name}'"))),
            found => Ok(found.map(|imported| imported.0)),
        }
    }
}
