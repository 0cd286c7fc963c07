//! The passes from StableHLO to plainer StableHLO.

mod arguments;
mod composite;
mod dynamism;
mod plain;
mod quantized;
mod refine;
mod retype;
mod shapes;

pub use arguments::{REFINE_ARGUMENTS, WRAPPER};
pub use composite::COMPOSITE_TO_CALL;
pub use dynamism::CANONICALIZE_DYNAMISM;
pub use plain::PLAIN;
pub use quantized::QUANT_TO_MATH;
pub use refine::REFINE_SHAPES;
pub use shapes::SHAPE_TO_STABLEHLO;
