//! What a dialect and its ops declare.

use super::{AttrDef, EffectKind, Extensions, Folded, Folder, Interface, Syntax, Traits, TypeDef};
use crate::kind::{AnyAttr, Codec};
use crate::text::Parser;
use crate::{Attr, Body, Builder, Context, Op, Result, Symbols, Type, Types, Value};
use std::ops::Deref;

/// Gives a descriptor the identity of its address.
macro_rules! identity_by_address {
    ($def:ty $(, $parameter:ident)?) => {
        impl$(<$parameter>)? PartialEq for $def {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl$(<$parameter>)? Eq for $def {}

        impl$(<$parameter>)? std::hash::Hash for $def {
            fn hash<S: std::hash::Hasher>(&self, state: &mut S) {
                std::ptr::hash(self, state)
            }
        }

        impl$(<$parameter>)? std::fmt::Debug for $def {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(self.name)
            }
        }
    };
}
pub(super) use identity_by_address;

identity_by_address!(DialectDef);
identity_by_address!(OpDef);

type Materialize = fn(&mut Builder, Attr, Type) -> Option<Value>;

pub struct DialectDef {
    pub name: &'static str,
    pub doc: &'static str,
    pub parts: &'static [&'static Part],
    /// Makes the constant op for a value that a fold has found.
    pub materialize: Option<Materialize>,
    pub extensions: Extensions,
}

/// Under a dialect's `extensions`: its attributes change no program's meaning, and are not declared. Their text is kept as
/// it is, and one in a binary encoding is read as `unit`.
pub struct Advisory;

/// What one use of `dialect!` declares. Each list is sorted by name.
pub struct Part {
    pub ops: &'static [&'static OpDef],
    pub types: &'static [&'static TypeDef],
    pub attrs: &'static [&'static AttrDef],
}

impl DialectDef {
    pub const BLANK: Self = Self { name: "", doc: "", parts: &[], materialize: None, extensions: &[] };

    pub(crate) fn is_advisory(&self) -> bool {
        super::extension::<Advisory>(self.extensions).is_some()
    }

    pub fn ops(&self) -> impl Iterator<Item = &'static OpDef> + use<> {
        self.parts.iter().flat_map(|part| part.ops).copied()
    }

    pub fn types(&self) -> impl Iterator<Item = &'static TypeDef> + use<> {
        self.parts.iter().flat_map(|part| part.types).copied()
    }

    pub fn attrs(&self) -> impl Iterator<Item = &'static AttrDef> + use<> {
        self.parts.iter().flat_map(|part| part.attrs).copied()
    }

    /// The dialect's implementation of a trait, as in `dialect.interface::<dyn Inline>()`.
    pub fn interface<I: Interface<()> + ?Sized>(&'static self) -> Option<Box<I>> {
        super::implementation(self, self.extensions, ())
    }
}

/// One declared part of an op, or a parameter of a type or attribute, by its position among those of its kind.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Field {
    Operand(u8),
    Result(u8),
    Attr(u8),
    Region(u8),
    Successor(u8),
}

impl Field {
    #[inline]
    pub fn index(self) -> usize {
        let (Self::Operand(index)
        | Self::Result(index)
        | Self::Attr(index)
        | Self::Region(index)
        | Self::Successor(index)) = self;
        index as usize
    }
}

type Check = fn(Op, &Body) -> Result<()>;
type SymbolCheck = fn(Op, &Body, &Symbols) -> Result<()>;
type Hints = Vec<(Value, String)>;

/// An op's identity, and all that the engine knows about it.
pub struct OpDef {
    /// With the dialect's, as in `arith.addi`.
    pub name: &'static str,
    pub dialect: &'static DialectDef,
    pub doc: &'static str,
    /// The constraint variables, such as `T`.
    pub variables: &'static [(&'static str, &'static Constraint)],
    pub operands: &'static [ValueField],
    pub results: &'static [ValueField],
    pub attrs: &'static [AttrField],
    pub regions: &'static [RegionField],
    pub successors: &'static [SuccessorField],
    /// The slot of `operandSegmentSizes`, where the op needs it.
    pub operand_segments: Option<u8>,
    pub result_segments: Option<u8>,
    pub traits: Traits,
    /// `None` if they are unknown. An effect is on a field's values, or on anything.
    pub effects: Option<&'static [(EffectKind, Option<Field>)]>,
    /// The ops that may hold this one; empty if any may.
    pub parents: &'static [fn() -> &'static OpDef],
    /// The op that ends its regions, and that their text may leave out.
    pub terminator: Option<fn() -> &'static OpDef>,
    /// The dialect whose name the ops directly inside may leave out.
    pub default_dialect: &'static str,
    pub syntax: Syntax,
    pub names: Names,
    /// Run once the fields are known to be as declared.
    pub verify: &'static [Check],
    /// Run once the ops inside are known to be valid.
    pub verify_regions: &'static [Check],
    pub verify_symbols: Option<SymbolCheck>,
    /// Finds the result types. The op may have no results yet.
    pub infer: Option<fn(Op, &Body) -> Result<Types>>,
    /// Whether a result's type may stand for the one inferred; by default only that one may.
    pub compatible: Option<fn(&Context, Type, Type) -> bool>,
    pub fold: Option<fn(Op, &mut Folder) -> Option<Folded>>,
    /// The value of a constant op, where that is not its first attribute.
    pub constant: Option<fn(Op, &Body) -> Attr>,
    pub extensions: Extensions,
}

static NO_DIALECT: DialectDef = DialectDef::BLANK;

/// Any op of an unknown dialect. Its two slots hold its name and its properties.
pub(crate) static UNREGISTERED: OpDef = OpDef { attrs: &[HIDDEN_SLOT, HIDDEN_SLOT], ..OpDef::BLANK };

const HIDDEN_SLOT: AttrField = AttrField { name: "", codec: &Codec::of::<AnyAttr>(), presence: Presence::Optional };

/// What stands in a body for an op that has its own.
pub(crate) static STUB: OpDef = OpDef::BLANK;

impl OpDef {
    pub const BLANK: Self = Self {
        name: "",
        dialect: &NO_DIALECT,
        doc: "",
        variables: &[],
        operands: &[],
        results: &[],
        attrs: &[],
        regions: &[],
        successors: &[],
        operand_segments: None,
        result_segments: None,
        traits: Traits::NONE,
        effects: None,
        parents: &[],
        terminator: None,
        default_dialect: "",
        syntax: Syntax::Generic,
        names: Names::Numbered,
        verify: &[],
        verify_regions: &[],
        verify_symbols: None,
        infer: None,
        compatible: None,
        fold: None,
        constant: None,
        extensions: &[],
    };

    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    /// The name without the dialect's.
    pub fn mnemonic(&self) -> &'static str {
        self.name.get(self.dialect.name.len() + 1..).unwrap_or(self.name)
    }

    pub fn slot_named(&self, name: &str) -> Option<usize> {
        self.attrs.iter().position(|field| field.name == name && !name.is_empty())
    }

    /// The declaration of a group of operands or results.
    pub fn value_field(&self, field: Field) -> &'static ValueField {
        &(if matches!(field, Field::Operand(_)) { self.operands } else { self.results })[field.index()]
    }

    /// The groups of operands, then those of results.
    pub fn value_fields(&self) -> impl Iterator<Item = (Field, &'static ValueField)> + use<> {
        let numbered = |groups: &'static [ValueField], field: fn(u8) -> Field| (0..).map(field).zip(groups);
        numbered(self.operands, Field::Operand).chain(numbered(self.results, Field::Result))
    }

    /// The class of types that `rule` allows, unless it allows just one.
    pub fn constraint_of(&self, rule: &TypeRule) -> Option<&'static Constraint> {
        match *rule {
            TypeRule::Satisfies(constraint) => Some(constraint),
            TypeRule::Variable(variable) => Some(self.variables[variable as usize].1),
            TypeRule::Exactly(_) | TypeRule::Derived(..) => None,
        }
    }

    /// The entry of type `T` in the op's open list.
    pub fn extension<T: 'static>(&self) -> Option<&'static T> {
        super::interface::extension(self.extensions)
    }
}

/// Under `extensions`: an attribute that upstream caches on the op. It is not stored, but the generic form shows it.
pub struct CachedAttr(pub &'static str, pub fn(Op, &Body) -> Option<Attr>);

/// Under `extensions`: whether the op's own syntax would say all about it. If not, it is printed in the generic form.
pub struct SyntaxFits(pub fn(Op, &Body) -> bool);

/// How the printer names an op's values.
pub enum Names {
    Numbered,
    /// A name for the first value of each group of results, in order.
    Fixed(&'static [&'static str]),
    /// Names for any of its results and the arguments of its regions.
    Computed(fn(Op, &Body) -> Hints),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

/// A group of operands or results.
pub struct ValueField {
    pub name: &'static str,
    pub arity: Arity,
    pub rule: TypeRule,
}

pub enum TypeRule {
    Satisfies(&'static Constraint),
    Exactly(fn(&Context) -> Type),
    /// The type of a constraint variable.
    Variable(u8),
    /// A function of a constraint variable's type, and the function's name.
    Derived(u8, fn(&Context, Type) -> Option<Type>, &'static str),
}

/// A class of types. [`constraints!`](crate::constraints!) declares them.
pub struct Constraint {
    /// Completes "must be …".
    pub summary: &'static str,
    pub accepts: fn(Type, &Context) -> bool,
    /// Set if the class is one type of a dialect, whose name a format may then leave out.
    pub dialect_type: Option<fn() -> &'static TypeDef>,
}

impl Constraint {
    pub fn accepts(&self, cx: &Context, ty: Type) -> bool {
        (self.accepts)(ty, cx)
    }
}

/// An inherent attribute of an op, or a parameter of a type or attribute.
pub struct AttrField {
    pub name: &'static str,
    pub codec: &'static Codec,
    pub presence: Presence,
}

#[derive(Clone, Copy)]
pub enum Presence {
    Required,
    Optional,
    /// Filled in when absent.
    Default(fn(&Context) -> Attr),
    /// Left absent, and then read as the default.
    OptionalDefault(fn(&Context) -> Attr),
}

impl AttrField {
    pub fn default(&self, cx: &Context) -> Option<Attr> {
        match self.presence {
            Presence::Default(make) | Presence::OptionalDefault(make) => Some(cx.default_attr(make)),
            Presence::Required | Presence::Optional => None,
        }
    }

    pub fn or_default(&self, cx: &Context, stored: Option<Attr>) -> Option<Attr> {
        stored.or_else(|| self.default(cx))
    }

    /// Whether `stored` says more than leaving the attribute out would.
    pub fn is_significant(&self, cx: &Context, stored: Option<Attr>) -> bool {
        stored.is_some() && stored != self.default(cx)
    }
}

pub struct RegionField {
    pub name: &'static str,
    /// Only an op's last field of regions can be a list.
    pub variadic: bool,
    pub blocks: BlockCount,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BlockCount {
    Any,
    One,
    AtMostOne,
    AtLeastOne,
}

pub struct SuccessorField {
    pub name: &'static str,
    /// Only an op's last field of successors can be a list.
    pub variadic: bool,
    /// The operands that become the block's arguments.
    pub operands: Option<Field>,
    /// For a list, the attribute that says how many of those operands each block gets.
    pub segments: Option<Field>,
}

/// An [`Op`] that is known to be of one kind, with a method for each field.
pub trait OpView: Copy + Deref<Target = Op> + 'static {
    fn def() -> &'static OpDef;

    /// Views `op` without checking its kind; [`Op::cast`] checks.
    fn wrap(op: Op) -> Self;
}

/// Reads what follows the name of a type or an attribute.
pub type ParseData<H> = fn(&mut Parser) -> Result<H>;
