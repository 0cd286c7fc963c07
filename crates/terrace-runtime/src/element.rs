use std::fmt;

/// The type of an array's elements. MLIR's signless integers and `index` travel as the signed types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElementType {
    /// One byte, 0 or 1.
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    BF16,
    F32,
    F64,
    /// Two `f32`.
    Complex64,
    /// Two `f64`.
    Complex128,
}

use ElementType::*;

/// A Rust type that an array's elements can have. Arrays of the others are reached as bytes.
pub trait Element: Copy + sealed::Plain {
    const TYPE: ElementType;
}

mod sealed {
    /// It has no padding, and any bytes are one of its values.
    pub trait Plain {}
}

macro_rules! elements {
    ($($rust:ty => $element:ident),*) => {$(
        impl sealed::Plain for $rust {}
        impl Element for $rust {
            const TYPE: ElementType = $element;
        }
    )*};
}

elements!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, u8 => U8, u16 => U16, u32 => U32, u64 => U64, f32 => F32, f64 => F64);

/// Each type in order, with its name in MLIR, its kind in NumPy and its size.
const TYPES: [(ElementType, &str, &str, usize); 15] = [
    (Bool, "i1", "b", 1),
    (I8, "i8", "i", 1),
    (I16, "i16", "i", 2),
    (I32, "i32", "i", 4),
    (I64, "i64", "i", 8),
    (U8, "ui8", "u", 1),
    (U16, "ui16", "u", 2),
    (U32, "ui32", "u", 4),
    (U64, "ui64", "u", 8),
    (F16, "f16", "f", 2),
    (BF16, "bf16", "V", 2),
    (F32, "f32", "f", 4),
    (F64, "f64", "f", 8),
    (Complex64, "complex<f32>", "c", 8),
    (Complex128, "complex<f64>", "c", 16),
];

impl ElementType {
    /// The type that MLIR spells `name`, such as `i1`, `si8`, `ui8`, `index`, `bf16` or `complex<f32>`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = match name {
            "index" => "i64",
            _ if name.starts_with("si") => &name[1..],
            _ => name,
        };
        TYPES.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// The size of one element in bytes.
    pub fn size(self) -> usize {
        TYPES[self as usize].3
    }

    pub(crate) fn from_numpy(kind: &str, size: usize) -> Option<Self> {
        TYPES.iter().find(|row| row.2 == kind && row.3 == size).map(|row| row.0)
    }

    pub(crate) fn numpy_kind(self) -> &'static str {
        TYPES[self as usize].2
    }

    /// The type of each half of a complex number, or else the type itself.
    pub(crate) fn component(self) -> Self {
        match self {
            Complex64 => F32,
            Complex128 => F64,
            other => other,
        }
    }

    /// Reads one element of a type that is not complex.
    pub(crate) fn read(self, bytes: &[u8]) -> Number {
        let mut wide = [0; 16];
        wide[..bytes.len()].copy_from_slice(bytes);
        let bits = i128::from_le_bytes(wide);
        let unused = 128 - 8 * bytes.len();
        match self {
            I8 | I16 | I32 | I64 => Number::Integer(bits << unused >> unused),
            F16 => Number::Float(half::f16::from_bits(bits as u16).into()),
            BF16 => Number::Float(half::bf16::from_bits(bits as u16).into()),
            F32 => Number::Float(f32::from_bits(bits as u32).into()),
            F64 => Number::Float(f64::from_bits(bits as u64)),
            _ => Number::Integer(bits),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Number {
    Integer(i128),
    Float(f64),
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(TYPES[*self as usize].1)
    }
}
