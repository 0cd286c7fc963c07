//! The instruction of Khronos's grammar that each op stands for, and where the op keeps each of its operands.

use crate::dialect::*;
use rspirv::grammar::{self, LogicalOperand, OperandKind, OperandQuantifier};
use std::sync::LazyLock;
use terrace_ir::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum InstructionSet {
    Core,
    Glsl,
    OpenCl,
}

impl InstructionSet {
    /// The extended sets, by the names under which a module imports them.
    pub const IMPORTED: [(Self, &str); 2] = [(Self::Glsl, "GLSL.std.450"), (Self::OpenCl, "OpenCL.std")];
}

pub struct Instruction {
    pub def: &'static OpDef,
    pub set: InstructionSet,
    pub opcode: u32,
    /// What follows the result's type and id.
    pub slots: Vec<Slot>,
    /// It needs any one of them.
    pub capabilities: &'static [rspirv::spirv::Capability],
    pub extensions: &'static [&'static str],
}

/// Makes the attribute for a word.
pub type Decode = fn(&Context, u32) -> Option<Attr>;

#[derive(Clone, Copy)]
pub enum Slot {
    /// The op's next operands.
    Values(OperandQuantifier),
    /// An attribute that is written as a word, if the op has it.
    Literal(Field, Decode),
    /// An attribute that is written as the id of a constant.
    Constant(Field, Decode),
    /// An array of i32 that takes all the remaining words.
    Literals(Field),
    /// The flags of an access, and the alignment that may follow.
    Access(Field, Field),
    Type(Field),
    Function(Field),
    /// The storage class of the pointer that the op gives.
    ResultClass,
}

struct Table {
    by_name: HashMap<&'static str, Instruction>,
    names: HashMap<(InstructionSet, u32), &'static str>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let by_name: HashMap<_, _> = DIALECT.ops().filter_map(|def| Some((def.name, Instruction::find(def)?))).collect();
    let names = by_name.values().map(|found| ((found.set, found.opcode), found.def.name)).collect();
    Table { by_name, names }
});

impl Instruction {
    /// `None` for an op that only MLIR has, such as a selection.
    pub fn of(def: &OpDef) -> Option<&'static Self> {
        TABLE.by_name.get(def.name)
    }

    pub fn numbered(set: InstructionSet, opcode: u32) -> Option<&'static Self> {
        TABLE.by_name.get(TABLE.names.get(&(set, opcode))?)
    }

    fn find(def: &'static OpDef) -> Option<Self> {
        let (set, table, name) = match def.mnemonic().split_once('.') {
            Some(("GL", name)) => (InstructionSet::Glsl, &grammar::GLSL_STD_450_INSTRUCTION_TABLE, name),
            Some(("CL", name)) => (InstructionSet::OpenCl, &grammar::OPENCL_STD_100_INSTRUCTION_TABLE, name),
            Some((vendor, name)) => return Self::find_core(def, &format!("{name}{vendor}")),
            None => return Self::find_core(def, def.mnemonic()),
        };
        let found = table.iter().find(|entry| entry.opname == name)?;
        let (slots, capabilities, extensions) = (slots(def, found.operands), found.capabilities, found.extensions);
        Some(Self { def, set, opcode: found.opcode.into(), slots, capabilities, extensions })
    }

    fn find_core(def: &'static OpDef, name: &str) -> Option<Self> {
        let found = grammar::INSTRUCTION_TABLE.iter().find(|entry| entry.opname == name)?;
        let (slots, capabilities, extensions) = (slots(def, found.operands), found.capabilities, found.extensions);
        Some(Self { def, set: InstructionSet::Core, opcode: found.opcode as u32, slots, capabilities, extensions })
    }
}

pub fn decode<E: Case>(cx: &Context, word: u32) -> Option<Attr> {
    Some(E::make(cx, E::from_word(word)?))
}

pub fn decode_integer(cx: &Context, word: u32) -> Option<Attr> {
    Some(I32::make(cx, (word as i32).into()))
}

/// The word for an integer, or for a case of an enum.
pub fn encode(cx: &Context, attr: Attr) -> Option<u32> {
    let number = attr.params(cx).first().copied().flatten().unwrap_or(attr);
    number.as_i64(cx).map(|number| number as u32)
}

/// An op declares its attributes in the order in which its instruction has them.
fn slots(def: &'static OpDef, operands: &[LogicalOperand]) -> Vec<Slot> {
    let mut attrs = (0..).map(Field::Attr);
    let mut next = || attrs.next().unwrap_or(Field::Attr(0));
    let is_cooperative_access = def.slot_named("matrix_layout").is_some();
    let mut slots = Vec::new();
    for (position, operand) in operands.iter().enumerate() {
        let slot = match operand.kind {
            OperandKind::IdResultType | OperandKind::IdResult => continue,
            OperandKind::IdScope => Slot::Constant(next(), decode::<Scope>),
            OperandKind::IdMemorySemantics => Slot::Constant(next(), decode::<MemorySemantics>),
            OperandKind::IdRef if is_cooperative_access && position + 3 == operands.len() => {
                Slot::Constant(next(), decode::<CooperativeMatrixLayout>)
            }
            OperandKind::IdRef if def == KHRCooperativeMatrixLength::def() => Slot::Type(next()),
            OperandKind::IdRef if def == FunctionCall::def() && slots.is_empty() => Slot::Function(next()),
            OperandKind::LiteralInteger if operand.quantifier == OperandQuantifier::One => {
                Slot::Literal(next(), decode_integer)
            }
            OperandKind::LiteralInteger => Slot::Literals(next()),
            OperandKind::GroupOperation => Slot::Literal(next(), decode::<GroupOperation>),
            OperandKind::PackedVectorFormat => Slot::Literal(next(), decode::<PackedVectorFormat>),
            OperandKind::CooperativeMatrixOperands => Slot::Literal(next(), decode::<CooperativeMatrixOperands>),
            OperandKind::MemoryAccess => Slot::Access(next(), next()),
            OperandKind::StorageClass => Slot::ResultClass,
            OperandKind::ImageOperands => {
                slots.push(Slot::Literal(next(), decode::<ImageOperands>));
                Slot::Values(OperandQuantifier::ZeroOrMore)
            }
            _ => Slot::Values(operand.quantifier),
        };
        slots.push(slot);
    }
    slots
}

/// The attribute that holds a decoration: `FPFastMathMode` is `fp_fast_math_mode`.
pub fn attribute_name(decoration: Decoration) -> String {
    let letters: Vec<char> = decoration.to_string().chars().collect();
    let mut name = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let is_lower = |index: usize| letters.get(index).is_some_and(char::is_ascii_lowercase);
        if index > 0 && letter.is_ascii_uppercase() && (is_lower(index - 1) || is_lower(index + 1)) {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// The attributes of an op that are decorations, by either spelling.
pub fn decorations(op: Op, ir: &Body) -> Vec<(Decoration, Attr)> {
    static NAMED: LazyLock<HashMap<String, Decoration>> = LazyLock::new(|| {
        let all = Decoration::CASES.cases.iter().filter_map(|case| Decoration::from_value(case.1));
        all.flat_map(|case| [attribute_name(case), case.to_string()].map(|name| (name, case))).collect()
    });
    let mut attrs: Vec<(&str, Attr)> =
        op.discardable_attrs(ir).iter().map(|&(name, attr)| (name.text(ir), attr)).collect();
    if op.has(ir, Traits::Symbol) {
        op.inherent_attrs(ir).for_each(|attr| attrs.push(attr));
        attrs.sort_by_key(|attr| attr.0);
    }
    attrs.into_iter().filter_map(|(name, attr)| Some((*NAMED.get(name)?, attr))).collect()
}
