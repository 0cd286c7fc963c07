//! How the fields of ops and of dialects' attributes are laid out.

use super::codes::since;
use crate::dialect::{DataDef, DialectDef, OpDef, Presence};
use crate::{Attr, AttrData, Context, Type, TypeData};

type Retype = fn(&Context, Type) -> Option<Type>;

/// How one inherent attribute or parameter is written.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Encoding {
    /// A reference to an attribute.
    Required,
    /// A reference to an attribute, or none.
    Optional,
    /// The value of an integer of this type, or of an enum that is stored as one.
    Number(Type),
    /// Such a value, or none.
    OptionalNumber(Type),
    /// The number that this function gives the string for, or 0 for none.
    Keyword(fn(u16) -> Option<&'static str>),
    String,
    Bool,
    /// One byte, for a unit attribute or else `false`.
    Flag,
    /// The items of an array, unless there are none.
    List(&'static Encoding),
    /// The length of an array, and its items.
    Counted(&'static Encoding),
    /// An array of one item for each of these.
    Group(&'static [Encoding]),
    /// A boolean in this encoding, and if it is true a reference to an attribute.
    Guarded(&'static Encoding),
    /// An `i64` that may be negative.
    Signed,
    /// An `array<i64>`.
    SignedArray,
    /// The bits of an `f64`.
    Double,
    /// A reference to a type.
    Type,
    /// A number or a dense tensor, after a type of the dialect's own that stands for its builtin one.
    Constant {
        to_builtin: Retype,
        from_builtin: Retype,
    },
}

/// Under an op's `extensions`: the inherent attributes that upstream does not write as their declaration here implies.
/// Those that are not references follow all others, in this order.
pub struct PropertyEncodings(pub &'static [(&'static str, Encoding)]);

/// Under a dialect's `extensions`: how its types and attributes are written. One that no layout can hold is kept as text.
pub struct Layouts {
    pub types: &'static [Layout<Type>],
    pub attrs: &'static [Layout<Attr>],
}

/// The fields of a [`Layout`], each as an attribute.
pub type Fields = Vec<Option<Attr>>;

/// One form of a type or an attribute: its number in the dialect, and the fields that follow that.
pub enum Layout<H> {
    /// The parameters of the one of this name, in the order in which they are written.
    Params(u64, &'static str, &'static [(&'static str, Encoding)]),
    /// Fields that are not its parameters.
    Custom {
        code: u64,
        fields: &'static [Encoding],
        /// `None` if the fields make none. What it returns is then verified.
        join: fn(&Context, &[Option<Attr>]) -> Option<H>,
        /// `None` if this is not its form.
        split: fn(&Context, H) -> Option<Fields>,
    },
}

/// Lists [`Layout`]s: `"name" = code { parameter: encoding, … }` for each, and after a `;` any others, with commas.
#[macro_export]
macro_rules! layouts {
    ($($name:literal = $code:literal { $($param:ident: $encoding:expr),* $(,)? })* $(; $($other:expr),* $(,)?)?) => {
        &[
            $($crate::bytecode::Layout::Params($code, $name, &[$((stringify!($param), $encoding)),*]),)*
            $($($other),*)?
        ]
    };
}

impl<H> Layout<H> {
    pub(super) fn code(&self) -> u64 {
        let (Self::Params(code, ..) | Self::Custom { code, .. }) = self;
        *code
    }
}

/// What differs between the layouts of types and those of attributes.
pub(super) trait Handle: Copy + 'static {
    fn layouts(dialect: &DialectDef) -> &'static [Layout<Self>];
    fn def_named(dialect: &DialectDef, name: &str) -> Option<&'static DataDef<Self>>;
    fn instance(def: &'static DataDef<Self>, cx: &Context, params: &[Option<Attr>]) -> Self;
    /// The descriptor and parameters of one that is a dialect's.
    fn parts(self, cx: &Context) -> Option<(&'static DataDef<Self>, &[Option<Attr>])>;
}

macro_rules! handle {
    ($handle:ident, $data:ident, $list:ident) => {
        impl Handle for $handle {
            fn layouts(dialect: &DialectDef) -> &'static [Layout<Self>] {
                crate::dialect::extension::<Layouts>(dialect.extensions).map_or(&[], |layouts| layouts.$list)
            }

            fn def_named(dialect: &DialectDef, name: &str) -> Option<&'static DataDef<Self>> {
                dialect.$list().find(|def| def.name == name)
            }

            fn instance(def: &'static DataDef<Self>, cx: &Context, params: &[Option<Attr>]) -> Self {
                def.instance(cx, params)
            }

            fn parts(self, cx: &Context) -> Option<(&'static DataDef<Self>, &[Option<Attr>])> {
                match self.data(cx) {
                    $data::Dialect { def, params } => Some((def, params)),
                    _ => None,
                }
            }
        }
    };
}

handle!(Type, TypeData, types);
handle!(Attr, AttrData, attrs);

pub(super) fn position_of<H>(def: &DataDef<H>, param: &str) -> usize {
    def.params.iter().position(|field| field.name == param).expect("a layout names a parameter")
}

/// The properties of an op, in the order in which they are written.
pub(super) struct Properties {
    /// A slot and its encoding.
    pub fields: Vec<(usize, Encoding)>,
    /// A slot of segment sizes, and how many it has.
    pub segments: Vec<(usize, usize)>,
}

impl Properties {
    pub fn of(def: &OpDef, version: u64) -> Self {
        let segments = [(def.operand_segments, def.operands.len()), (def.result_segments, def.results.len())];
        let mut segments: Vec<_> = segments.iter().filter_map(|&(slot, len)| Some((slot? as usize, len))).collect();
        let stated = def.extension::<PropertyEncodings>().map_or(&[][..], |stated| stated.0);
        let position = |slot: usize| stated.iter().position(|entry| entry.0 == def.attrs[slot].name);
        let encoding = |slot: usize| match (position(slot), def.attrs[slot].presence) {
            (Some(position), _) => stated[position].1,
            (None, Presence::Required) => Encoding::Required,
            (None, _) if segments.iter().any(|segment| segment.0 == slot) => Encoding::Required,
            (None, _) => Encoding::Optional,
        };
        let mut fields: Vec<_> = (0..def.attrs.len()).map(|slot| (slot, encoding(slot))).collect();
        fields.sort_by_key(|&(slot, encoding)| {
            let is_reference = matches!(encoding, Encoding::Required | Encoding::Optional);
            (position(slot).filter(|_| !is_reference), def.attrs[slot].name)
        });
        if version < since::SPARSE_SEGMENTS {
            segments.clear();
        }
        fields.retain(|field| segments.iter().all(|segment| segment.0 != field.0));
        Self { fields, segments }
    }
}
