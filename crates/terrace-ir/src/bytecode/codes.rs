//! The numbers that the format fixes.

pub const MAGIC: &[u8] = b"ML\xEFR";
pub const PADDING: u8 = 0xCB;

/// The first version with each feature.
pub mod since {
    pub const DIALECT_VERSIONS: u64 = 1;
    pub const REGION_SECTIONS: u64 = 2;
    pub const USE_ORDERS: u64 = 3;
    pub const OP_NAME_COUNT: u64 = 4;
    pub const OPTIONAL_ARGUMENT_LOCATIONS: u64 = 4;
    pub const PROPERTIES: u64 = 5;
    pub const SPARSE_SEGMENTS: u64 = 6;
}

macro_rules! numbered {
    ($(#[$doc:meta])* $module:ident: $ty:ty [$($name:ident)*]) => {
        $(#[$doc])*
        pub mod $module {
            numbered!(@from 0, $ty, $($name)*);
        }
    };
    (@from $number:expr, $ty:ty, $name:ident $($rest:ident)*) => {
        pub const $name: $ty = $number;
        numbered!(@from $name + 1, $ty, $($rest)*);
    };
    (@from $number:expr, $ty:ty,) => {};
}

numbered! {
    section: u8 [STRINGS DIALECTS ENTRIES ENTRY_SIZES IR RESOURCES RESOURCE_SIZES DIALECT_VERSION PROPERTIES]
}

/// Set in the number of a section that states an alignment.
pub const ALIGNED: u8 = 0x80;

/// The parts that an op has.
pub mod has {
    pub const ATTRS: u8 = 1;
    pub const RESULTS: u8 = 2;
    pub const OPERANDS: u8 = 4;
    pub const SUCCESSORS: u8 = 8;
    pub const REGIONS: u8 = 16;
    pub const USE_ORDERS: u8 = 32;
    pub const PROPERTIES: u8 = 64;
}

numbered! {
    resource: u8 [BLOB BOOL STRING]
}

numbered! {
    /// The builtin attributes that are not kept as text.
    attr: u64 [
        ARRAY DICT STRING TYPED_STRING SYMBOL NESTED_SYMBOL TYPE UNIT INT FLOAT CALL_SITE FILE_POSITION FUSED
        FUSED_WITH_METADATA NAMED UNKNOWN DENSE_RESOURCE DENSE_ARRAY DENSE DENSE_STRINGS SPARSE DISTINCT FILE_RANGE
    ]
}

numbered! {
    /// The builtin types that are not kept as text.
    ty: u64 [
        INT INDEX FUNCTION BF16 F16 F32 F64 F80 F128 COMPLEX MEMREF MEMREF_IN_SPACE NONE TENSOR ENCODED_TENSOR TUPLE
        UNRANKED_MEMREF UNRANKED_MEMREF_IN_SPACE UNRANKED_TENSOR VECTOR SCALABLE_VECTOR TF32
    ]
}

/// The floats from [`ty::BF16`] on.
pub const FLOATS: [crate::num::FloatKind; 6] = {
    use crate::num::FloatKind::*;
    [BF16, F16, F32, F64, F80, F128]
};

/// The floats from [`ty::TF32`] on, which MLIR 22 keeps as text and later releases do not.
pub const LATER_FLOATS: [crate::num::FloatKind; 12] = {
    use crate::num::FloatKind::*;
    [
        TF32,
        F8E5M2,
        F8E4M3,
        F8E4M3FN,
        F8E5M2FNUZ,
        F8E4M3FNUZ,
        F8E4M3B11FNUZ,
        F8E3M4,
        F4E2M1FN,
        F6E2M3FN,
        F6E3M2FN,
        F8E8M0FNU,
    ]
};

pub const SIGNEDNESS: [crate::Signedness; 3] = {
    use crate::Signedness::*;
    [Signless, Signed, Unsigned]
};
