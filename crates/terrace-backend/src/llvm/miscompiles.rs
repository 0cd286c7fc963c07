//! Ways around the code that LLVM 22's instruction selection gets wrong.

use std::borrow::Cow;

/// Whether there is a vector of integers whose width is no power of two. The truncation of such a lane can be lost, so they
/// must be taken apart first.
pub(super) fn has_odd_vectors(ir: &str) -> bool {
    let width = |rest: &str| rest[..rest.bytes().take(8).position(|byte| byte == b'>')?].parse::<u32>().ok();
    ir.split(" x i").filter_map(width).any(|width| !width.is_power_of_two())
}

/// On x86, a `bfloat` is taken to be positive where only the sign of its bits is used. An empty `asm` uses all of them.
pub(super) fn keeping_bfloat_signs<'a>(ir: &'a str, triple: &str) -> Cow<'a, str> {
    const CAST: &str = " = bitcast bfloat ";
    if !triple.starts_with("x86") || !ir.contains(CAST) {
        return ir.into();
    }
    let guarded = |line: &str| {
        let (name, rest) = line.strip_prefix("  %v")?.split_once(CAST)?;
        let (number, is_to_bits) = (name.parse::<u32>().ok()?, rest.contains(" to i16"));
        let guard = || {
            format!("  %v{number} = call i16 asm \"\", \"=r,0\"(i16 %bits{number}) nounwind willreturn memory(none)\n")
        };
        is_to_bits.then(|| format!("  %bits{number}{CAST}{rest}{}", guard()))
    };
    ir.split_inclusive('\n').map(|line| guarded(line).map_or(Cow::from(line), Cow::from)).collect::<String>().into()
}
