//! Functions, read as plain blocks.

use super::definitions::is_spec_symbol;
use super::structure::{self, Construct};
use super::{Code, Id, Operands, Reader, is_debug};
use crate::dialect::*;
use crate::grammar::{self, Instruction, InstructionSet, Slot};
use rspirv::grammar::OperandQuantifier;
use terrace_ir::function;
use terrace_ir::prelude::*;

/// Reads a function or a graph from its first instruction, `head`, to its last.
pub(super) fn read<'a>(
    module: &mut Reader<'a>,
    mut head: Operands<'a>,
    rest: &mut impl Iterator<Item = Operands<'a>>,
) -> Result<Body> {
    let (cx, loc) = (module.cx, module.loc(&head));
    let first_type = module.next_type(&mut head)?;
    let id = head.word()?;
    let is_graph = head.code == Code::GraphARM;
    let mut state = OpState::new(if is_graph { GraphARM::def() } else { Func::def() }, loc);
    let ty = if is_graph {
        state.set(GraphARM::ENTRY_POINT, Attr::bool(module.tables.entry_names.contains_key(&id)));
        first_type
    } else {
        state.set(Func::FUNCTION_CONTROL, FunctionControl::make(cx, head.case()?));
        module.next_type(&mut head)?
    };
    let (inputs, _) = ty.as_function(cx).ok_or_else(|| head.error("needs a function's type"))?;
    state.set(Func::SYM_NAME, module.symbol(id, if is_graph { "graph" } else { "fn" }).attr());
    state.set(Func::FUNCTION_TYPE, ty.to_attr(cx));
    let mut ir = Body::new(cx, state);
    let (root, entry) = (ir.root(), Block::create(&mut ir, inputs, loc));
    module.decorate(&mut ir, root, id)?;

    let b = Builder::new(cx, &mut ir, Point::End(entry), loc);
    let mut reader = FunctionReader { module, b, entry, found: Found::default() };
    if is_graph {
        reader.enter(entry);
    }
    for operands in rest.filter(|operands| !is_debug(operands.code)) {
        match operands.code {
            Code::FunctionEnd | Code::GraphEndARM => return reader.finish(&operands).map(|()| ir),
            _ => reader.instruction(operands)?,
        }
    }
    Err(head.error("has no end"))
}

struct FunctionReader<'r, 'a> {
    module: &'r mut Reader<'a>,
    b: Builder<'r>,
    entry: Block,
    found: Found<'a>,
}

#[derive(Default)]
struct Found<'a> {
    values: HashMap<Id, Value>,
    blocks: HashMap<Id, Block>,
    /// The block that has a label and no terminator yet.
    open: Option<Block>,
    parameter_attrs: Vec<Attr>,
    /// The pairs of each phi, with its block.
    phis: Vec<(Block, Operands<'a>)>,
    constructs: Vec<Construct<'a>>,
    outputs: Vec<(u32, Value)>,
}

impl<'a> FunctionReader<'_, 'a> {
    fn body(&self) -> Region {
        self.b.root().region(&self.b, 0)
    }

    fn enter(&mut self, block: Block) {
        let body = self.body();
        if body.is_empty(&self.b) {
            block.move_to(&mut self.b, body, None);
        }
        (self.found.open, self.b.point) = (Some(block), Point::End(block));
    }

    /// Blocks are in the order in which they are first mentioned.
    fn next_block(&mut self, operands: &mut Operands) -> Result<Block> {
        let (body, loc) = (self.body(), self.b.loc);
        let new = || if body.is_empty(&self.b) { self.entry } else { body.add_block(&mut self.b, &[], loc) };
        Ok(*self.found.blocks.entry(operands.word()?).or_insert_with(new))
    }

    fn define(&mut self, operands: &Operands, id: Id, value: Value) -> Result<()> {
        match self.found.values.insert(id, value) {
            Some(_) => Err(operands.error(format!("defines %{id} a second time"))),
            None => Ok(()),
        }
    }

    fn instruction(&mut self, mut operands: Operands<'a>) -> Result<()> {
        self.b.loc = self.module.loc(&operands);
        let (cx, o) = (self.b.cx, &mut operands);
        match (o.code, self.found.open) {
            (Code::FunctionParameter, None)
                if self.found.parameter_attrs.len() < self.entry.argument_count(&self.b) =>
            {
                let (_, id) = (o.word()?, o.word()?);
                self.define(o, id, self.entry.argument(&self.b, self.found.parameter_attrs.len()))?;
                let all = self.module.tables.decorations.get(&id).into_iter().flatten();
                let all = all.map(|&operands| self.module.decoration(operands)).collect::<Result<Vec<_>>>()?;
                let plain = all.into_iter().find(|decorated| decorated.1.is_none());
                let named = plain.map(|plain| (Name::new(cx, ARGUMENT_DECORATION), Decoration::make(cx, plain.0)));
                self.found.parameter_attrs.push(Attr::dict(cx, named));
            }
            (Code::Label, None) => match self.next_block(o)? {
                block if block.first_op(&self.b).is_some() => return Err(o.error("begins a block a second time")),
                block => self.enter(block),
            },
            (Code::Label, Some(_)) => return Err(o.error("comes before the last block has ended")),
            (_, None) => return Err(o.error("is outside every block")),
            (Code::Phi, Some(block)) => {
                let (ty, id, loc) = (self.module.next_type(o)?, o.word()?, self.b.loc);
                let argument = block.add_argument(&mut self.b, ty, loc);
                self.define(o, id, argument)?;
                self.found.phis.push((block, *o));
            }
            (Code::SelectionMerge | Code::LoopMerge, Some(header)) => {
                let merge = self.next_block(o)?;
                let (resume, control) = match o.code {
                    Code::LoopMerge => (Some(self.next_block(o)?), LoopControl::make(cx, o.case()?)),
                    _ => (None, SelectionControl::make(cx, o.case()?)),
                };
                self.found.constructs.push(Construct { header, merge, resume, control, place: *o, loc: self.b.loc });
            }
            (Code::Branch | Code::BranchConditional | Code::Switch, _) => {
                self.branch(o)?;
                self.found.open = None;
            }
            (Code::GraphInputARM, _) => {
                let (_, id, position) = (o.word()?, o.word()?, o.word()?);
                let argument = self.entry.arguments(&self.b).get(self.module.number(o, position)? as usize).copied();
                self.define(o, id, argument.ok_or_else(|| o.error("names an input that the graph does not have"))?)?;
            }
            (Code::GraphSetOutputARM, _) => {
                let (value, position) = (self.next_value(o)?, o.word()?);
                self.found.outputs.push((self.module.number(o, position)?, value));
            }
            _ => self.plain(o)?,
        }
        Ok(())
    }

    fn branch(&mut self, o: &mut Operands) -> Result<()> {
        if o.code == Code::Branch {
            let target = self.next_block(o)?;
            Branch::build(&mut self.b, &[], target);
            return o.end();
        }
        let (choice, first) = (self.next_value(o)?, self.next_block(o)?);
        if o.code == Code::BranchConditional {
            let second = self.next_block(o)?;
            let branch = BranchConditional::build(&mut self.b, choice, &[], &[], first, second);
            if !o.rest.is_empty() {
                branch.set_branch_weights(&mut self.b, o.all().iter().map(|&weight| (weight as i32).into()).collect());
            }
            return Ok(());
        }
        let (cx, ty) = (self.b.cx, choice.ty(&self.b));
        let width = ty.width(cx).filter(|_| Integer.accepts(cx, ty)).ok_or_else(|| o.error("needs an integer"))?;
        let (mut literals, mut targets) = (Vec::new(), Vec::new());
        while !o.rest.is_empty() {
            literals.push(o.literal(width)?);
            targets.push(self.next_block(o)?);
        }
        let switch = Switch::build(&mut self.b, choice, &[], &[], &vec![0; targets.len()], first, &targets);
        switch.set(&mut self.b, Switch::LITERALS, Switch::literals_of(cx, ty, literals));
        Ok(())
    }

    /// Reads an instruction that the grammar says all about.
    fn plain(&mut self, o: &mut Operands) -> Result<()> {
        let grammar = rspirv::grammar::INSTRUCTION_TABLE.get(o.code).operands;
        let has_result = grammar.first().is_some_and(|first| first.kind == rspirv::grammar::OperandKind::IdResultType);
        let result = if has_result { Some((self.module.next_type(o)?, o.word()?)) } else { None };
        let (set, opcode) = match o.code {
            Code::ExtInst => match (o.word()?, o.word()?) {
                (set, opcode) if let Some(set) = self.module.instruction_set(o, set)? => (set, opcode),
                _ => return Ok(()),
            },
            Code::CopyObject => {
                let value = self.next_value(o)?;
                return result.map_or(Ok(()), |(_, id)| self.define(o, id, value));
            }
            Code::InBoundsAccessChain => (InstructionSet::Core, Code::AccessChain as u32),
            code => (InstructionSet::Core, code as u32),
        };
        let state = self.state(o, set, opcode, result.map(|result| result.0))?;
        // Unsigned and signless integers are one type in a binary.
        if let (Some((ty, id)), &[source]) = (result, &state.operands[..])
            && state.def == Bitcast::def()
            && source.ty(&self.b) == ty
        {
            return self.define(o, id, source);
        }
        let op = self.b.create(state);
        if op.has(&self.b, Traits::Terminator) {
            self.found.open = None;
        }
        match result.zip(op.results(&self.b).first().copied()) {
            Some(((_, id), value)) => {
                self.define(o, id, value).and_then(|()| self.module.decorate(&mut self.b, op, id))
            }
            None => Ok(()),
        }
    }

    /// The op for an instruction, from the words that follow its result.
    fn state(&mut self, o: &mut Operands, set: InstructionSet, opcode: u32, result: Option<Type>) -> Result<OpState> {
        let cx = self.b.cx;
        let is_plain = |found: &&Instruction| {
            !found.def.has(Traits::Symbol) && found.def.successors.is_empty() && found.def.regions.is_empty()
        };
        let instruction = Instruction::numbered(set, opcode).filter(is_plain).ok_or_else(|| match set {
            InstructionSet::Core => o.error("has no op in the dialect that can stand here"),
            _ => o.error(format!("number {opcode} has no op in the dialect")),
        })?;
        let mut state = OpState::new(instruction.def, self.b.loc);
        state.result_types.extend(result.filter(|&ty| ty != Type::NONE));
        let decoded = |o: &Operands, word: u32, decode: grammar::Decode| {
            decode(cx, word).ok_or_else(|| o.error(format!("has {word}, which is out of range")))
        };
        for &slot in &instruction.slots {
            match slot {
                Slot::Values(OperandQuantifier::One) => state.operands.push(self.next_value(o)?),
                Slot::Values(count) => {
                    let most = if count == OperandQuantifier::ZeroOrOne { 1 } else { usize::MAX };
                    for _ in 0..o.rest.len().min(most) {
                        state.operands.push(self.next_value(o)?);
                    }
                }
                Slot::Literal(field, decode) => {
                    state.set(field, o.optional().map(|word| decoded(o, word, decode)).transpose()?)
                }
                Slot::Constant(field, decode) => {
                    let id = o.word()?;
                    state.set(field, decoded(o, self.module.number(o, id)?, decode)?);
                }
                Slot::Literals(field) => state
                    .set(field, Attr::array(cx, o.all().iter().filter_map(|&word| grammar::decode_integer(cx, word)))),
                Slot::Access(..) if o.rest.is_empty() => {}
                Slot::Access(field, alignment) => {
                    let flags: MemoryAccess = o.case()?;
                    state.set(field, MemoryAccess::make(cx, flags));
                    if flags.contains(MemoryAccess::ALIGNED) {
                        state.set(alignment, grammar::decode_integer(cx, o.word()?));
                    }
                }
                Slot::Type(field) => state.set(field, self.module.next_type(o)?.to_attr(cx)),
                Slot::Function(field) => state.set(field, Attr::symbol_ref(cx, self.module.symbol(o.word()?, "fn"))),
                Slot::ResultClass => match o.case()? {
                    class if state.def == Variable::def() => {
                        state.set(Variable::STORAGE_CLASS, StorageClass::make(cx, class))
                    }
                    _ => {}
                },
            }
        }
        o.end().map(|()| state)
    }

    fn next_value(&mut self, operands: &mut Operands) -> Result<Value> {
        let id = operands.word()?;
        self.found.values.get(&id).copied().map_or_else(|| self.global(operands, id), Ok)
    }

    /// Builds the op that gives the value of a constant or a global variable. Each use has its own.
    fn global(&mut self, user: &Operands, id: Id) -> Result<Value> {
        let mut o = self.module.definition(user, id)?;
        let (ty, _) = (self.module.next_type(&mut o)?, o.word()?);
        Ok(match o.code {
            Code::Variable => mlir_addressof(&mut self.b, ty, self.module.symbol(id, "var")),
            code if is_spec_symbol(code) => mlir_referenceof(&mut self.b, ty, self.module.symbol(id, "spec_const")),
            Code::Undef => undef(&mut self.b, ty),
            Code::GraphConstantARM => arm_graph_constant(&mut self.b, ty, (o.word()? as i32).into()),
            Code::ConstantCompositeReplicateEXT => {
                let mut part = o.word()?;
                while let Some(inner) = self
                    .module
                    .definition(&o, part)
                    .ok()
                    .filter(|inner| inner.code == o.code && inner.offset < o.offset)
                {
                    o = inner;
                    part = o.word().and(o.word()).and(o.word())?;
                }
                ext_constant_composite_replicate(&mut self.b, ty, self.module.constant(&o, part)?.0)
            }
            Code::SpecConstantOp => self.spec_operation(&mut o, ty)?,
            _ => constant(&mut self.b, ty, self.module.constant(user, id)?.0),
        })
    }

    fn spec_operation(&mut self, o: &mut Operands, ty: Type) -> Result<Value> {
        self.module.descend(o)?;
        let opcode = o.word()?;
        let state = terrace_ir::with_stack(|| self.state(o, InstructionSet::Core, opcode, Some(ty)))?;
        self.module.ascend();
        let wrapper = SpecConstantOperation::build(&mut self.b, ty);
        let body = wrapper.body(&self.b);
        let (mut inside, _) = self.b.in_new_block(body, &[]);
        let result = inside.create(state).results(&inside).first().copied();
        Yield::build(&mut inside, result.ok_or_else(|| o.error("has no result"))?);
        Ok(wrapper.result(&self.b))
    }

    fn finish(mut self, end: &Operands) -> Result<()> {
        let (cx, root, body) = (self.b.cx, self.b.root(), self.body());
        if root.is::<GraphARM>(&self.b) && self.found.open.take().is_some() {
            self.found.outputs.sort_by_key(|output| output.0);
            GraphOutputsARM::build(&mut self.b, &self.found.outputs.iter().map(|output| output.1).collect::<Values>());
        }
        if self.found.open.is_some() || body.blocks(&self.b).any(|block| block.first_op(&self.b).is_none()) {
            return Err(end.error("comes before every block that is mentioned has been defined and ended"));
        }
        root.set(
            &mut self.b,
            Func::ARG_ATTRS,
            function::attrs_list(cx, std::mem::take(&mut self.found.parameter_attrs)),
        );
        self.pass_arguments()?;
        structure::rebuild(cx, &mut self.b, self.found.constructs, end)
    }

    /// Makes the branches pass what the phis name.
    fn pass_arguments(&mut self) -> Result<()> {
        let (mut order, mut passed) = (Vec::new(), HashMap::<(Block, Block), Vec<Operands>>::default());
        for (block, phi) in std::mem::take(&mut self.found.phis) {
            for pair in phi.rest.chunks(2) {
                let from = pair.get(1).and_then(|label| self.found.blocks.get(label));
                let edge = (*from.ok_or_else(|| phi.error("names a block that its function does not have"))?, block);
                let values = passed.entry(edge).or_insert_with(|| {
                    order.push(edge);
                    Vec::new()
                });
                values.push(Operands { rest: pair, ..phi });
            }
        }
        for edge @ (from, to) in order {
            let Some(branch) = from.last_op(&self.b) else { continue };
            self.b.move_before(branch);
            let values =
                passed[&edge].iter().map(|&(mut pair)| self.next_value(&mut pair)).collect::<Result<Values>>()?;
            for (index, _) in branch.successors(&self.b).into_iter().enumerate().filter(|target| target.1 == to) {
                branch.set_forwarded(&mut self.b, index, &values);
            }
        }
        Ok(())
    }
}
