//! Functions: their instructions, and their regions as one list of blocks with merge instructions and phis.

use super::constants::literal;
use super::{Code, Id, Section, Writer};
use crate::dialect::*;
use crate::grammar::{self, Instruction, InstructionSet, Slot};
use rspirv::grammar::OperandQuantifier;
use terrace_ir::DominatorTree;
use terrace_ir::function::{self, Function};
use terrace_ir::prelude::*;

pub(super) fn write(module: &mut Writer, ir: &Body) -> Result<()> {
    let mut writer = FunctionWriter {
        module,
        ir,
        values: HashMap::default(),
        labels: HashMap::default(),
        entered_from: HashMap::default(),
        written: HashSet::default(),
        label: 0,
        variables: Section::default(),
        code: Section::default(),
    };
    match ir.root().cast::<GraphARM>(ir) {
        Some(graph) => writer.graph(graph),
        None => writer.function(Func::wrap(ir.root())),
    }
}

struct FunctionWriter<'a, 'm> {
    module: &'a mut Writer<'m>,
    ir: &'a Body,
    values: HashMap<Value, Id>,
    labels: HashMap<Block, Id>,
    /// For the first block of a loop, which is not written, the label that it stands for.
    entered_from: HashMap<Block, Id>,
    /// The blocks that have been or will be written, of the regions that have been begun.
    written: HashSet<Block>,
    /// The label of the block that is being written.
    label: Id,
    variables: Section,
    code: Section,
}

/// The last block of a selection or a loop that is not empty.
fn merge_block(op: Op, ir: &Body) -> Option<Block> {
    (op.is::<Selection>(ir) || op.is::<Loop>(ir)).then(|| op.region(ir, 0).last_block(ir))?
}

/// The blocks that `start` reaches without passing one of `ends`, depth first, so that each follows its dominators.
fn depth_first(ir: &Body, start: Block, ends: &[Block]) -> Vec<Block> {
    let (mut order, mut seen, mut pending) = (Vec::new(), HashSet::from_iter(ends.iter().copied()), vec![start]);
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            order.push(block);
            pending.extend(block.successors(ir).into_iter().rev());
        }
    }
    order
}

impl FunctionWriter<'_, '_> {
    fn function(&mut self, function: Func) -> Result<()> {
        let ir = self.ir;
        let (inputs, results) = function.signature(ir);
        let types =
            self.module.each_type(&[&[results.first().copied().unwrap_or(Type::NONE)], &inputs[..]].concat())?;
        let (ty, id) =
            (self.module.unique(Code::TypeFunction, None, &types)?, self.module.symbol(function.sym_name(ir))?);
        let mut head = Section::default();
        head.add(Code::Function, &[types[0], id, function.function_control(ir).word(), ty])?;
        let entry = function.body(ir).first_block(ir);
        for (index, &ty) in types[1..].iter().enumerate() {
            let id = self.module.fresh();
            self.values.extend(entry.map(|entry| (entry.argument(ir, index), id)));
            head.add(Code::FunctionParameter, &[ty, id])?;
            let attrs = function::attrs_at(ir, *function, "arg_attrs", index);
            if let Some(decoration) =
                attrs.and_then(|attrs| attrs.entry(ir, ARGUMENT_DECORATION)?.get::<Decoration>(ir))
            {
                self.module.decorate(&[id], decoration, None)?;
            }
        }
        if let Some(entry) = entry {
            let blocks = depth_first(ir, entry, &[]);
            self.written.extend(&blocks);
            self.label = self.label_of(entry);
            head.add(Code::Label, &[self.label])?;
            self.ops(entry, None)?;
            blocks[1..].iter().try_for_each(|&block| self.begin(block).and_then(|()| self.ops(block, None)))?;
        }
        self.code.add(Code::FunctionEnd, &[])?;
        self.module.functions.0.extend([&head, &self.variables, &self.code].into_iter().flat_map(|section| &section.0));
        Ok(())
    }

    fn graph(&mut self, graph: GraphARM) -> Result<()> {
        let ir = self.ir;
        let (inputs, results) = graph.signature(ir);
        let types = self.module.each_type(&[&inputs[..], &results].concat())?;
        let ty = self.module.unique(Code::TypeGraphARM, None, &[&[inputs.len() as u32], &types[..]].concat())?;
        self.code.add(Code::GraphARM, &[ty, self.module.symbol(graph.sym_name(ir))?])?;
        let block = graph.body(ir).single_block(ir).ok_or_else(|| error!("needs one block"))?;
        for ((index, argument), ty) in (0..).zip(block.arguments(ir)).zip(types) {
            let operands = [ty, self.id(argument)?, self.module.word(index)?];
            self.code.add(Code::GraphInputARM, &operands)?;
        }
        self.ops(block, None)?;
        self.code.add(Code::GraphEndARM, &[])?;
        self.module.graphs.0.append(&mut self.code.0);
        Ok(())
    }

    fn label_of(&mut self, block: Block) -> Id {
        *self.labels.entry(block).or_insert_with(|| self.module.fresh())
    }

    /// The label that is current when a block's terminator is written.
    fn exit_of(&mut self, block: Block) -> Id {
        let last = block.ops(self.ir).filter_map(|op| merge_block(op, self.ir)).last();
        self.entered_from.get(&block).copied().unwrap_or_else(|| self.label_of(last.unwrap_or(block)))
    }

    fn id(&mut self, value: Value) -> Result<Id> {
        if let Some(&id) = self.values.get(&value) {
            return Ok(id);
        }
        let outside = value.defining_op(self.ir).map(|op| {
            terrace_ir::with_stack(|| self.defined_elsewhere(op, value)).map_err(|error| op.blame(self.ir, error))
        });
        let id = outside.transpose()?.flatten().unwrap_or_else(|| self.module.fresh());
        self.values.insert(value, id);
        Ok(id)
    }

    /// The id of a result whose op has no instruction in the function.
    fn defined_elsewhere(&mut self, op: Op, value: Value) -> Result<Option<Id>> {
        let (ir, ty) = (self.ir, value.ty(self.ir));
        Ok(Some(if let Some(constant) = op.cast::<Constant>(ir) {
            self.module.constant(constant.value(ir), ty)?
        } else if op.is::<AddressOf>(ir) || op.is::<ReferenceOf>(ir) {
            self.module.referenced(op.get(ir, AddressOf::VARIABLE).as_slice())?[0]
        } else if let Some(merge) = merge_block(op, ir).and_then(|block| block.last_op(ir)) {
            let position = op.results(ir).iter().position(|&result| result == value);
            self.id(merge.operand(ir, position.unwrap_or_default()))?
        } else if let Some(replicate) = op.cast::<EXTConstantCompositeReplicate>(ir) {
            self.replicated(replicate, ty)?
        } else if let Some(wrapper) = op.cast::<SpecConstantOperation>(ir) {
            let inner = wrapper.body(ir).ops(ir).next().unwrap_or(op);
            let (instruction, operands) = self.operands(inner)?;
            let ty = self.module.ty(ty)?;
            self.module.global(Code::SpecConstantOp, Some(ty), &[vec![instruction.opcode], operands].concat())?
        } else if op.is::<Undef>(ir) || op.is::<GraphConstantARM>(ir) {
            let (ty, operands) = (self.module.ty(ty)?, self.operands(op)?.1);
            self.module.unique(
                if op.is::<Undef>(ir) { Code::Undef } else { Code::GraphConstantARM },
                Some(ty),
                &operands,
            )?
        } else {
            return Ok(None);
        }))
    }

    fn replicated(&mut self, op: EXTConstantCompositeReplicate, ty: Type) -> Result<Id> {
        let ir = self.ir;
        match member(ir, ty, 0).filter(|_| op.repeated_type(ir) != Some(ty)) {
            Some(part) => {
                let (part, ty) = (terrace_ir::with_stack(|| self.replicated(op, part))?, self.module.ty(ty)?);
                self.module.unique(Code::ConstantCompositeReplicateEXT, Some(ty), &[part])
            }
            None => self.module.constant(op.value(ir), ty),
        }
    }

    fn start(&mut self, label: Id) -> Result<()> {
        self.label = label;
        self.code.add(Code::Label, &[label])
    }

    /// Writes a block's label, and a phi for each of its arguments.
    fn begin(&mut self, block: Block) -> Result<()> {
        let (ir, label) = (self.ir, self.label_of(block));
        self.start(label)?;
        let mut edges: Vec<(Id, &[Value])> = Vec::new();
        let mut passed = HashMap::default();
        for (branch, index) in block.incoming(ir).filter(|_| block.argument_count(ir) > 0) {
            let Some(from) = branch.block(ir).filter(|from| self.written.contains(from)) else { continue };
            let values = branch.forwarded(ir, index).unwrap_or_default();
            match passed.insert(from, values) {
                None => edges.push((self.exit_of(from), values)),
                Some(earlier) if earlier == values => {}
                Some(_) => return Err(branch.error(ir, "passes different values to one block, which a phi cannot say")),
            }
        }
        for (index, argument) in block.arguments(ir).into_iter().enumerate() {
            let mut operands = vec![self.module.ty(argument.ty(ir))?, self.id(argument)?];
            for &(from, values) in edges.iter().rev() {
                operands.extend([self.id(values[index])?, from]);
            }
            self.code.add(if edges.is_empty() { Code::Undef } else { Code::Phi }, &operands)?;
        }
        Ok(())
    }

    /// Writes a block's ops, and before its terminator the instruction that says where its construct ends.
    fn ops(&mut self, block: Block, mut merge: Option<(Code, Vec<u32>)>) -> Result<()> {
        let ir = self.ir;
        for op in block.ops(ir) {
            // A loop's header must be the block that is branched back to, so it cannot wait for a nested construct.
            let is_early =
                merge_block(op, ir).is_some() && merge.as_ref().is_some_and(|merge| merge.0 == Code::LoopMerge);
            if let Some((code, operands)) = merge.take_if(|_| is_early || op.next(ir).is_none()) {
                self.code.add(code, &operands)?;
                if is_early {
                    let rest = self.module.fresh();
                    self.code.add(Code::Branch, &[rest]).and_then(|()| self.start(rest))?;
                }
            }
            self.op(op).map_err(|error| op.blame(ir, error))?;
        }
        Ok(())
    }

    fn construct(&mut self, op: Op, exit: Block) -> Result<()> {
        let ir = self.ir;
        let all: Vec<Block> = op.region(ir, 0).blocks(ir).collect();
        let control = op.get(ir, Loop::LOOP_CONTROL).and_then(|flags| grammar::encode(ir, flags)).unwrap_or_default();
        let (header, ends, merge) = if let Some(flags) = op.cast::<Loop>(ir).map(|op| op.loop_control(ir)) {
            ensure!(
                flags.operand().additional_operands().is_empty(),
                "has the hint {flags}, but cannot say its number"
            );
            let latch = all[all.len() - 2];
            self.entered_from.insert(all[0], self.label);
            (
                all[1],
                vec![latch, exit],
                Some((Code::LoopMerge, vec![self.label_of(exit), self.label_of(latch), control])),
            )
        } else {
            let merge = (Code::SelectionMerge, vec![self.label_of(exit), control]);
            (all[0], vec![exit], all[0].last_op(ir).is_some_and(|end| is_choice(end, ir)).then_some(merge))
        };
        let blocks = [depth_first(ir, header, &ends), ends[..ends.len() - 1].to_vec()].concat();
        self.written.extend(blocks.iter().chain(&all[..1]));
        let label = self.label_of(header);
        self.code.add(Code::Branch, &[label])?;
        self.begin(header).and_then(|()| self.ops(header, merge))?;
        let joins = implied_merges(ir, header, &blocks[1..], &ends);
        for &block in &blocks[1..] {
            let merge = joins.get(&block).map(|&join| (Code::SelectionMerge, vec![self.label_of(join), 0]));
            self.begin(block).and_then(|()| self.ops(block, merge))?;
        }
        self.begin(exit)
    }

    fn op(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        if let Some(exit) = merge_block(op, ir) {
            return terrace_ir::with_stack(|| self.construct(op, exit));
        } else if op.successor_count(ir) > 0 {
            return self.branch(op);
        } else if op.is::<GraphOutputsARM>(ir) {
            return (0..).zip(op.operands(ir)).try_for_each(|(index, &value)| {
                let operands = [self.id(value)?, self.module.word(index)?];
                self.code.add(Code::GraphSetOutputARM, &operands)
            });
        } else if is_global(op, ir) || op.is::<Selection>(ir) || op.is::<Loop>(ir) {
            return Ok(());
        }
        let (instruction, operands) = self.operands(op)?;
        let mut words = match op.results(ir).first() {
            Some(&result) => vec![self.module.ty(result.ty(ir))?, self.id(result)?],
            None if op.is::<FunctionCall>(ir) => vec![self.module.ty(Type::NONE)?, self.module.fresh()],
            None => Vec::new(),
        };
        if let Some(&id) = words.get(1) {
            self.module.decorate_op(id, op, ir)?;
        }
        let mut opcode = instruction.opcode;
        if instruction.set != InstructionSet::Core {
            words.extend([self.module.set_id(instruction.set)?, std::mem::replace(&mut opcode, Code::ExtInst as u32)]);
        }
        let section = if op.is::<Variable>(ir) { &mut self.variables } else { &mut self.code };
        section.add_numbered(opcode, &[words, operands].concat())
    }

    fn branch(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        let labels: Vec<Id> = op.successors(ir).into_iter().map(|block| self.label_of(block)).collect();
        if let Some(branch) = op.cast::<BranchConditional>(ir) {
            let weights = branch.branch_weights(ir).into_iter().flatten().map(|weight| weight as u32).collect();
            let operands = [vec![self.id(branch.condition(ir))?], labels, weights].concat();
            self.code.add(Code::BranchConditional, &operands)
        } else if let Some(switch) = op.cast::<Switch>(ir) {
            let mut operands = vec![self.id(switch.selector(ir))?, labels[0]];
            for (value, &label) in switch.values(ir).iter().zip(&labels[1..]) {
                operands.extend(literal(ir, value, switch.selector(ir).ty(ir)).into_iter().chain([label]));
            }
            self.code.add(Code::Switch, &operands)
        } else {
            ensure!(op.is::<Branch>(ir), "is no instruction of SPIR-V");
            self.code.add(Code::Branch, &labels)
        }
    }

    /// An op's instruction, and the words that follow its result.
    fn operands(&mut self, op: Op) -> Result<(&'static Instruction, Vec<u32>)> {
        let ir = self.ir;
        let instruction = Instruction::of(op.def(ir)).ok_or_else(|| error!("is no instruction of SPIR-V"))?;
        let (mut words, mut values) = (Vec::new(), op.operands(ir).iter());
        let word = |field| op.get(ir, field).and_then(|attr| grammar::encode(ir, attr));
        for &slot in &instruction.slots {
            match slot {
                Slot::Values(count) => {
                    for &value in
                        values.by_ref().take(if count == OperandQuantifier::ZeroOrMore { usize::MAX } else { 1 })
                    {
                        words.push(self.id(value)?);
                    }
                }
                Slot::Literal(field, _) => words.extend(word(field)),
                Slot::Constant(field, _) => words.push(self.module.word(word(field).unwrap_or_default())?),
                Slot::Literals(field) => words
                    .extend(op.value_of::<ArrayOf<I32>>(ir, field).into_iter().flatten().map(|number| number as u32)),
                Slot::Access(flags, alignment) => {
                    let given = op.value_of::<MemoryAccess>(ir, flags);
                    let needed = given.map_or(0, |flags| flags.operand().additional_operands().len());
                    ensure!(
                        needed == word(alignment).iter().len(),
                        "has a flag that takes a scope, but cannot say which"
                    );
                    let precedes_more = op.slots(ir)[flags.index()..].iter().any(Option::is_some);
                    words.extend(word(flags).or(precedes_more.then_some(0)).into_iter().chain(word(alignment)));
                }
                Slot::Type(field) => {
                    words.push(self.module.ty(op.value_of::<TypeAttr>(ir, field).unwrap_or(Type::NONE))?)
                }
                Slot::Function(field) => words.extend(self.module.referenced(op.get(ir, field).as_slice())?),
                Slot::ResultClass => words.extend(storage_class(ir, op.result(ir, 0).ty(ir)).map(Case::word)),
            }
        }
        Ok((instruction, words))
    }
}

/// A choice on whose paths a construct is left early cannot be a region, but a binary must still say where it ends.
/// That is where its paths meet, or else at its last target.
fn implied_merges(ir: &Body, header: Block, blocks: &[Block], ends: &[Block]) -> HashMap<Block, Block> {
    let Some(tree) = header.region(ir).map(|region| DominatorTree::new(ir, region)) else { return HashMap::default() };
    let is_open = |block: &Block| {
        let stays_inside = [*block].iter().chain(&block.successors(ir)).all(|other| !ends.contains(other));
        stays_inside && block.last_op(ir).is_some_and(|end| is_choice(end, ir))
    };
    let open: HashSet<Block> = blocks.iter().copied().filter(is_open).collect();
    let targets = blocks.iter().flat_map(|block| block.successors(ir));
    let joins = blocks.iter().rev().copied().filter(|block| block.incoming(ir).nth(1).is_some());
    let candidates = targets.chain(joins).filter(|block| !ends.contains(block));
    candidates
        .filter_map(|end| Some((tree.immediate_dominator(end).filter(|choice| open.contains(choice))?, end)))
        .collect()
}

fn is_choice(op: Op, ir: &Body) -> bool {
    op.is::<BranchConditional>(ir) || op.is::<Switch>(ir)
}

/// Whether the op's value is one of the module's, which is written when it is first used.
fn is_global(op: Op, ir: &Body) -> bool {
    let defs = [
        AddressOf::def(),
        Constant::def(),
        EXTConstantCompositeReplicate::def(),
        GraphConstantARM::def(),
        ReferenceOf::def(),
        SpecConstantOperation::def(),
        Undef::def(),
    ];
    defs.contains(&op.def(ir))
}
