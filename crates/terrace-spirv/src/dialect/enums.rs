//! The enums of SPIR-V, which `build.rs` takes from Khronos's grammar.

use super::DIALECT;
use rspirv::dr::Operand;
use terrace_ir::kind::Kind;

/// An enum of the grammar, or a set of its flags.
pub(crate) trait Case: for<'a> Kind<Value<'a> = Self> + Copy {
    const NAME: &'static str;

    fn from_word(word: u32) -> Option<Self>;

    fn word(self) -> u32;

    /// The case as the grammar knows it.
    fn operand(self) -> Operand;
}

macro_rules! case {
    ($name:ident, $from_word:ident) => {
        impl Case for $name {
            const NAME: &'static str = stringify!($name);

            fn from_word(word: u32) -> Option<Self> {
                Self::from_value(word.into())
            }

            fn word(self) -> u32 {
                self.value() as u32
            }

            fn operand(self) -> Operand {
                rspirv::spirv::$name::$from_word(self.word()).expect("the cases are the grammar's").into()
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/enums.rs"));
