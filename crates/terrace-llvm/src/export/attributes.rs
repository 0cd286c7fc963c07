//! The attributes of functions, calls and their parameters.

use super::{Exporter, flags, inherent, quoted};
use crate::dialect::*;
use terrace_ir::function::attrs_at;
use terrace_ir::prelude::*;

const FLAGS: &[(&str, &str)] = &[
    ("convergent", "convergent"),
    ("no_inline", "noinline"),
    ("always_inline", "alwaysinline"),
    ("inline_hint", "inlinehint"),
    ("no_unwind", "nounwind"),
    ("will_return", "willreturn"),
    ("optimize_none", "optnone"),
    ("arm_streaming", "\"aarch64_pstate_sm_enabled\""),
    ("arm_locally_streaming", "\"aarch64_pstate_sm_body\""),
    ("arm_streaming_compatible", "\"aarch64_pstate_sm_compatible\""),
    ("arm_new_za", "\"aarch64_new_za\""),
    ("arm_in_za", "\"aarch64_in_za\""),
    ("arm_out_za", "\"aarch64_out_za\""),
    ("arm_inout_za", "\"aarch64_inout_za\""),
    ("arm_preserves_za", "\"aarch64_preserves_za\""),
];

/// These become `"name"="value"`, with dashes for the underscores.
const SETTINGS: &str = "target_cpu tune_cpu target_features prefer_vector_width reciprocal_estimates no_infs_fp_math \
    no_nans_fp_math no_signed_zeros_fp_math denormal_fp_math denormal_fp_math_f32 fp_contract frame_pointer \
    instrument_function_entry instrument_function_exit";

/// The attributes of functions that LLVM spells without quotes.
const KEYWORDS: &str = "alwaysinline builtin cold convergent coro_elide_safe coro_only_destroy_when_complete \
    disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable inlinehint jumptable minsize \
    mustprogress naked nobuiltin nocallback nocf_check nodivergencesource noduplicate nofree noimplicitfloat noinline \
    nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync nounwind \
    null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine returns_twice safestack \
    sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag \
    sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type \
    shadowcallstack skipprofile speculatable ssp sspreq sspstrong strictfp uwtable willreturn";

/// What follows the parameters of a function or a call, each after a space.
pub(super) fn of_function(ir: &Body, op: Op, options: &super::ExportOptions) -> Result<String> {
    let mut text = flags(ir, op, FLAGS);
    let effects = inherent::<MemoryEffectsAttr>(ir, op, "memory_effects").filter(|_| !options.is_portable);
    text.extend(effects.map(|effects| memory(ir, effects)));
    let Some(function) = op.cast::<Func>(ir) else { return Ok(text) };
    let tables = function.uwtable_kind(ir).filter(|&kind| kind != UwTableKind::None);
    text.extend(tables.map(|kind| format!(" uwtable({kind})")));
    if let Some(range) = function.vscale_range(ir) {
        let [least, most] = [range.min_range(ir), range.max_range(ir)].map(|bound| bound.as_i64(ir).unwrap_or(0));
        text += &format!(" vscale_range({least}, {most})");
    }
    for (name, value) in SETTINGS.split(' ').filter_map(|name| Some((name, op.attr(ir, name)?))) {
        let value = (value.as_str(ir).map(String::from))
            .or(value.as_bool().map(|value| value.to_string()))
            .or(value.get::<FramePointerKind>(ir).map(|kind| kind.to_string()))
            .or(value.cast::<TargetFeatures>(ir).map(|list| list.features(ir).join(",")));
        text += &format!(" \"{}\"={}", name.replace('_', "-"), quoted(value.unwrap_or_default()));
    }
    #[cfg(feature = "gpu")]
    text.push_str(&super::nvvm::launch_bounds(ir, op));
    Ok(text + &passthrough(ir, function.passthrough(ir).unwrap_or_default())?)
}

fn memory(cx: &Context, effects: MemoryEffectsAttr) -> String {
    let other = effects.other(cx);
    let kinds = [
        ("argmem", effects.arg_mem(cx)),
        ("inaccessiblemem", effects.inaccessible_mem(cx)),
        ("errnomem", effects.errno_mem(cx)),
        ("target_mem0", effects.target_mem0(cx)),
        ("target_mem1", effects.target_mem1(cx)),
    ];
    let special =
        kinds.into_iter().filter(|&(_, access)| access != other).map(|(kind, access)| format!(", {kind}: {access}"));
    format!(" memory({other}{})", special.collect::<String>())
}

/// Attributes that the user has spelled as strings: a name, or a name and a value.
pub(super) fn passthrough(cx: &Context, items: &[Attr]) -> Result<String> {
    let one = |item: &Attr| match item.as_str(cx).map(|name| vec![name]).or(item.get::<ArrayOf<Str>>(cx)).as_deref() {
        Some(&[name]) if KEYWORDS.split(' ').any(|keyword| keyword == name) => Ok(format!(" {name}")),
        Some(&[name]) => Ok(format!(" {}", quoted(name))),
        Some(&[name @ ("alignstack" | "allocsize" | "uwtable"), value]) => match (name, value.parse::<u64>()) {
            ("alignstack", Ok(bytes)) => Ok(format!(" alignstack({bytes})")),
            ("uwtable", Ok(kind)) => Ok(format!(" uwtable({})", if kind == 1 { "sync" } else { "async" })),
            (_, Ok(packed)) if packed as u32 == u32::MAX => Ok(format!(" allocsize({})", packed >> 32)),
            (_, Ok(packed)) => Ok(format!(" allocsize({}, {})", packed >> 32, packed as u32)),
            (_, Err(_)) => Err(error!("needs a number for the attribute \"{name}\"")),
        },
        Some(&[name, value]) => Ok(format!(" {}={}", quoted(name), quoted(value))),
        _ => Err(error!("passes {} on to LLVM, which is neither a string nor a pair of strings", item.show(cx))),
    };
    items.iter().map(one).collect()
}

impl Exporter<'_> {
    /// The attributes of entry `index` of the op's list `list`, each after a space.
    pub(super) fn parameter_attributes(&mut self, ir: &Body, op: Op, list: &str, index: usize) -> Result<String> {
        let entries = attrs_at(ir, op, list, index).and_then(|dict| dict.as_dict(ir)).unwrap_or_default();
        let mut text = String::new();
        for &(name, value) in entries {
            let name = name.text(ir);
            let name = name.strip_prefix("llvm.").unwrap_or(if name == "elementtype" { name } else { "" });
            text += &match (name, value.as_type(ir), value.as_i64(ir), value.cast::<ConstantRange>(ir)) {
                (
                    "noundef" | "inreg" | "returned" | "noalias" | "nonnull" | "readonly" | "readnone" | "writeonly"
                    | "nest" | "nocapture" | "nofree" | "signext" | "zeroext" | "allocalign" | "allocptr",
                    ..,
                ) => format!(" {name}"),
                ("sret" | "byval" | "byref" | "elementtype" | "inalloca" | "preallocated", Some(ty), ..) => {
                    format!(" {name}({})", self.ty(ty)?)
                }
                ("align", _, Some(bytes), _) => format!(" align {bytes}"),
                ("alignstack" | "dereferenceable" | "dereferenceable_or_null", _, Some(bytes @ 1..), _) => {
                    format!(" {name}({bytes})")
                }
                ("range", .., Some(range)) => {
                    let (lower, upper) = (range.lower(ir), range.upper(ir));
                    let ty = lower.ty(ir).unwrap_or(Type::I64);
                    format!(" range({}, {})", self.typed_constant(lower, ty)?, self.constant(upper, ty)?)
                }
                _ => continue,
            };
        }
        Ok(text)
    }
}

pub(super) fn calling_convention(ir: &Body, op: Op) -> String {
    #[cfg(feature = "gpu")]
    if op.is::<Func>(ir) && op.attr(ir, crate::nvvm::KERNEL).is_some() {
        return " ptx_kernel".into();
    }
    let convention = inherent::<CConv>(ir, op, "CConv").filter(|&convention| convention != CConv::Ccc);
    convention.map(|convention| format!(" cc {}", convention.value())).unwrap_or_default()
}
