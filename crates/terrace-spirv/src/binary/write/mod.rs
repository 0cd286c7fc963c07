//! From a `spirv.module` to words.

mod constants;
mod functions;
mod types;

use crate::dialect::*;
use crate::grammar::{self, InstructionSet};
use rspirv::spirv::{MAGIC_NUMBER, Op as Code};
use terrace_ir::prelude::*;

type Id = u32;

/// The binary of the verified `spirv.module` whose body is `ir`.
pub fn serialize(ir: &Body) -> Result<Vec<u8>> {
    let module = Module::wrap(ir.root());
    let Some(triple) = module.vce_triple(ir) else {
        return Err(module.error(ir, "does not say what it requires").help("spirv-update-vce deduces that"));
    };
    let mut writer = Writer::new(ir);
    let is_declaration = |op: &Op| op.is::<Func>(ir) && op.is_declaration(ir);
    let (declarations, others): (Vec<Op>, Vec<Op>) = module.body(ir).ops(ir).partition(is_declaration);
    let (functions, symbols): (Vec<Op>, Vec<Op>) = others.into_iter().partition(|op| op.is::<Func>(ir));
    for op in [symbols, declarations, functions].concat() {
        writer.member(op).map_err(|error| op.blame(ir, error))?;
    }

    let version = 0x1_0000 | (triple.version(ir).value() as u32) << 8;
    let mut head = Section(vec![MAGIC_NUMBER, version, 0, writer.next_id, 0]);
    for capability in triple.capabilities(ir) {
        head.add(Code::Capability, &[capability.word()])?;
    }
    for extension in triple.extensions(ir) {
        head.add(Code::Extension, &text(&extension.to_string())?)?;
    }
    head.0.append(&mut writer.imports.0);
    head.add(Code::MemoryModel, &[module.addressing_model(ir).word(), module.memory_model(ir).word()])?;
    let Writer { entry_points, modes, names, decorations, globals, functions, graphs, .. } = writer;
    let sections = [head, entry_points, modes, names, decorations, globals, functions, graphs];
    Ok(sections.iter().flat_map(|section| &section.0).flat_map(|word| word.to_le_bytes()).collect())
}

#[derive(Default)]
struct Section(Vec<u32>);

impl Section {
    fn add(&mut self, code: Code, operands: &[u32]) -> Result<()> {
        self.add_numbered(code as u32, operands)
    }

    fn add_numbered(&mut self, opcode: u32, operands: &[u32]) -> Result<()> {
        let length = u16::try_from(operands.len() + 1);
        let length = length.map_err(|_| error!("needs an instruction of {} words, above 65535", operands.len() + 1))?;
        self.0.push(u32::from(length) << 16 | opcode);
        self.0.extend_from_slice(operands);
        Ok(())
    }
}

/// A string, ended by a zero and padded with more.
fn text(string: &str) -> Result<Vec<u32>> {
    ensure!(!string.contains('\0'), "has a name with a null byte, which a binary cannot hold");
    let mut bytes = string.as_bytes().to_vec();
    bytes.resize(string.len() / 4 * 4 + 4, 0);
    Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

struct Writer<'a> {
    ir: &'a Body,
    symbols: Symbols,
    next_id: Id,
    symbol_ids: HashMap<Name, Id>,
    set_ids: HashMap<InstructionSet, Id>,
    types: types::Written,
    constants: HashMap<(Attr, Type), Id>,
    /// The global instructions that must not be repeated, by their opcode and operands.
    unique: HashMap<Vec<u32>, Id>,
    imports: Section,
    entry_points: Section,
    modes: Section,
    names: Section,
    decorations: Section,
    globals: Section,
    functions: Section,
    graphs: Section,
}

impl<'a> Writer<'a> {
    fn new(ir: &'a Body) -> Self {
        let [imports, entry_points, modes, names, decorations, globals, functions, graphs] = Default::default();
        Self {
            ir,
            symbols: Symbols::of(ir, ir.root()),
            next_id: 1,
            symbol_ids: HashMap::default(),
            set_ids: HashMap::default(),
            types: types::Written::default(),
            constants: HashMap::default(),
            unique: HashMap::default(),
            imports,
            entry_points,
            modes,
            names,
            decorations,
            globals,
            functions,
            graphs,
        }
    }

    fn fresh(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Adds a global instruction whose result's id follows `ty`, if it has one.
    fn global(&mut self, code: Code, ty: Option<Id>, operands: &[u32]) -> Result<Id> {
        let id = self.fresh();
        self.globals.add(code, &[ty.as_slice(), &[id], operands].concat()).map(|()| id)
    }

    /// The same, unless there is one like it.
    fn unique(&mut self, code: Code, ty: Option<Id>, operands: &[u32]) -> Result<Id> {
        let key = [&[code as u32], ty.as_slice(), operands].concat();
        if let Some(&id) = self.unique.get(&key) {
            return Ok(id);
        }
        let id = self.global(code, ty, operands)?;
        self.unique.insert(key, id);
        Ok(id)
    }

    fn set_id(&mut self, set: InstructionSet) -> Result<Id> {
        for (_, name) in InstructionSet::IMPORTED.into_iter().filter(|imported| imported.0 == set) {
            if !self.set_ids.contains_key(&set) {
                let id = self.fresh();
                self.set_ids.insert(set, id);
                self.imports.add(Code::ExtInstImport, &[vec![id], text(name)?].concat())?;
            }
        }
        Ok(self.set_ids[&set])
    }

    fn name(&mut self, id: Id, name: &str) -> Result<()> {
        self.names.add(Code::Name, &[vec![id], text(name)?].concat())
    }

    fn member(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        if let Some(body) = op.nested(ir) {
            ensure!(!op.is::<Module>(ir), "cannot be inside another module's binary");
            functions::write(self, body)
        } else if let Some(name) = op.symbol_name(ir) {
            self.symbol(name).map(drop)
        } else if let Some(entry) = op.cast::<EntryPoint>(ir) {
            let operands = self.entry_point(entry.r#fn(ir), entry.interface(ir))?;
            self.entry_points.add(Code::EntryPoint, &[vec![entry.execution_model(ir).word()], operands].concat())
        } else if let Some(entry) = op.cast::<GraphEntryPointARM>(ir) {
            let operands = self.entry_point(entry.r#fn(ir), entry.interface(ir))?;
            self.graphs.add(Code::GraphEntryPointARM, &operands)
        } else if let Some(mode) = op.cast::<ExecutionModeOp>(ir) {
            let head = [self.symbol(mode.r#fn(ir))?, mode.execution_mode(ir).word()];
            let values = mode.values(ir).into_iter().map(|value| value as u32);
            self.modes.add(Code::ExecutionMode, &head.into_iter().chain(values).collect::<Vec<_>>())
        } else {
            ensure!(op.has_no_effects(ir), "must be inside a function");
            Ok(())
        }
    }

    fn entry_point(&mut self, function: Name, interface: Vec<Attr>) -> Result<Vec<u32>> {
        let id = self.symbol(function)?;
        Ok([vec![id], text(function.text(self.ir))?, self.referenced(&interface)?].concat())
    }

    fn referenced(&mut self, references: &[Attr]) -> Result<Vec<Id>> {
        let ir = self.ir;
        let each = |reference: &Attr| match reference.get::<FlatSymbolRef>(ir) {
            Some(name) => self.symbol(name),
            None => bail!("names {}, which is not of this module", reference.show(ir)),
        };
        references.iter().map(each).collect()
    }

    /// The id of a symbol. A variable or a constant is written when it is first asked for.
    fn symbol(&mut self, name: Name) -> Result<Id> {
        if let Some(&id) = self.symbol_ids.get(&name) {
            return Ok(id);
        }
        let ir = self.ir;
        let op = self.symbols.get(name).ok_or_else(|| error!("names @{}, which is not defined", name.text(ir)))?.op;
        let id = self.define(op).map_err(|error| op.blame(ir, error))?;
        self.symbol_ids.insert(name, id);
        if !op.is::<GraphARM>(ir) {
            self.name(id, name.text(ir))?;
        }
        let (body, inner) = op.home(ir);
        self.decorate_op(id, inner, body).map_err(|error| op.blame(ir, error)).map(|()| id)
    }

    fn define(&mut self, op: Op) -> Result<Id> {
        let ir = self.ir;
        if let Some(variable) = op.cast::<GlobalVariable>(ir) {
            let (ty, class) = (self.ty(variable.r#type(ir))?, PointerType::wrap(variable.r#type(ir)).storage_class(ir));
            let initializer = self.referenced(op.get(ir, GlobalVariable::INITIALIZER).as_slice())?;
            self.global(Code::Variable, Some(ty), &[vec![class.word()], initializer].concat())
        } else if let Some(constant) = op.cast::<SpecConstant>(ir) {
            self.spec_constant(constant.default_value(ir))
        } else if let Some(ty) = op.attr(ir, "type").and_then(|ty| ty.as_type(ir)).filter(|_| op.nested(ir).is_none()) {
            let is_listed = op.is::<SpecConstantComposite>(ir);
            let code = if is_listed { Code::SpecConstantComposite } else { Code::SpecConstantCompositeReplicateEXT };
            let (ty, members) = (self.ty(ty)?, terrace_ir::with_stack(|| self.referenced(&constituents(op, ir)))?);
            self.global(code, Some(ty), &members)
        } else {
            Ok(self.fresh())
        }
    }

    fn decorate_op(&mut self, id: Id, op: Op, ir: &Body) -> Result<()> {
        let all = grammar::decorations(op, ir);
        all.into_iter().try_for_each(|(decoration, value)| self.decorate(&[id], decoration, Some(value)))
    }

    /// Decorates an id, or the member of a struct if `target` also has its number.
    fn decorate(&mut self, target: &[u32], decoration: Decoration, value: Option<Attr>) -> Result<()> {
        let (ir, value) = (self.ir, value.unwrap_or(Attr::UNIT));
        if let Some(items) = value.as_array(ir) {
            return items.iter().try_for_each(|&item| self.decorate(target, decoration, Some(item)));
        }
        let parts = if value.params(ir).is_empty() { vec![Some(value)] } else { value.params(ir).to_vec() };
        let expected = decoration.operand().additional_operands().len();
        let given: Vec<Attr> = parts.into_iter().flatten().filter(|&part| part != Attr::UNIT).collect();
        ensure!(given.len() == expected, "has the decoration {decoration}, which takes {expected} values");
        let mut words = [target, &[decoration.word()]].concat();
        for part in given {
            match part.as_str(ir) {
                Some(name) if decoration == Decoration::BuiltIn => words.push(case_named::<BuiltIn>(name)?.word()),
                Some(string) => words.extend(text(string)?),
                None => words.push(
                    grammar::encode(ir, part)
                        .ok_or_else(|| error!("cannot have {} as its {decoration}", part.show(ir)))?,
                ),
            }
        }
        self.decorations.add(if target.len() == 1 { Code::Decorate } else { Code::MemberDecorate }, &words)
    }
}
