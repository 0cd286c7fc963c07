//! The spellings of enums, and target environments.

use crate::dialect::*;
use std::marker::PhantomData;
use terrace_ir::dialect::EnumDef;
use terrace_ir::prelude::*;

/// An enum of the dialect, or a set of its flags.
pub trait Keywords: for<'a> Kind<Value<'a> = Self> + Copy + std::fmt::Display {
    const KEYWORDS: EnumDef;

    fn from_number(value: i64) -> Option<Self>;
}

macro_rules! keywords {
    ($($name:ident)*) => {$(
        impl Keywords for $name {
            const KEYWORDS: EnumDef = Self::CASES;

            fn from_number(value: i64) -> Option<Self> {
                Self::from_value(value)
            }
        }
    )*};
}

keywords! {
    AddressingModel BuiltIn Capability ClientApi CooperativeMatrixUse Decoration DeviceType Dim ExecutionMode
    ExecutionModel Extension FunctionControl ImageArrayed ImageDepth ImageFormat ImageOperands ImageSamplerUse
    ImageSampling LoadCacheControl LoopControl MemoryAccess MemoryModel Scope SelectionControl StorageClass
    StoreCacheControl Vendor Version
}

/// The case that `text` spells, where flags have `|` between them.
pub(crate) fn case_named<E: Keywords>(text: &str) -> Result<E> {
    let words: Vec<&str> =
        if E::KEYWORDS.separator.is_some() { text.split('|').map(str::trim).collect() } else { vec![text] };
    let value = words.into_iter().try_fold(0, |value, word| {
        let unknown = || {
            let name = std::any::type_name::<E>().rsplit("::").next().unwrap_or_default();
            error!("there is no {name} '{word}'").suggest(word, E::KEYWORDS.cases.iter().map(|case| case.0))
        };
        Result::<i64>::Ok(value | E::KEYWORDS.value_of(word).ok_or_else(unknown)?)
    })?;
    E::from_number(value).ok_or_else(|| error!("'{text}' cannot be combined"))
}

pub(super) fn bare<E: Keywords>(p: &mut Parser) -> Result<E> {
    let (loc, mut text) = (p.here(), p.keyword()?.to_string());
    while E::KEYWORDS.separator.is_some() && p.eat("|") {
        text = format!("{text}|{}", p.keyword()?);
    }
    case_named(&text).map_err(|error| error.at(loc))
}

pub(super) fn quoted<E: Keywords>(p: &mut Parser) -> Result<E> {
    let loc = p.here();
    case_named(&p.string()?).map_err(|error| error.at(loc))
}

macro_rules! spellings {
    ($($(#[$doc:meta])* $name:ident: $read:ident, $written:literal;)*) => {$(
        $(#[$doc])*
        pub struct $name<E>(PhantomData<E>);

        impl<E: Keywords> Kind for $name<E> {
            type Value<'a> = E;
            const SUMMARY: &'static str = E::SUMMARY;

            fn read(cx: &Context, attr: Attr) -> Option<E> {
                E::read(cx, attr)
            }

            fn make(cx: &Context, case: E) -> Attr {
                E::make(cx, case)
            }

            fn parse(p: &mut Parser) -> Result<Attr> {
                Ok(E::make(p.cx, $read::<E>(p)?))
            }

            fn print(p: &mut Printer, attr: Attr) {
                p.separated(E::read(p.ir, attr), |p, case| write!(p, $written, case));
            }
        }
    )*};
}

spellings! {
    /// An enum that a format spells as its keyword alone.
    Bare: bare, "{}";
    /// An enum that a format spells as a string.
    Quoted: quoted, "\"{}\"";
}

pub fn parse_vce(p: &mut Parser) -> Result<Vce> {
    p.between("<", ">", |p| {
        let version = bare(p)?;
        p.expect(",")?;
        let capabilities = p.list("[", "]", bare)?;
        p.expect(",")?;
        Ok(Vce::new(p.cx, version, capabilities, p.list("[", "]", bare)?))
    })
}

pub fn print_vce(triple: Vce, p: &mut Printer) {
    write!(p, "<{}, ", triple.version(p.ir));
    p.list("[", "], ", triple.capabilities(p.ir), |p, capability| write!(p, "{capability}"));
    p.list("[", "]>", triple.extensions(p.ir), |p, extension| write!(p, "{extension}"));
}

fn attr_of<V: AttrView>(p: &mut Parser) -> Result<V> {
    let (loc, attr) = (p.here(), p.attr()?);
    attr.cast(p.cx).ok_or_else(|| error!("expected a #spirv.{}", V::def().name).at(loc))
}

pub fn parse_target_env(p: &mut Parser) -> Result<TargetEnv> {
    p.between("<", ">", |p| {
        let triple = attr_of(p)?;
        p.expect(",")?;
        let api = p.after("api", |p| p.between("=", ",", bare))?.unwrap_or(ClientApi::Unknown);
        let (mut vendor, mut device, mut id) = (Vendor::Unknown, DeviceType::Unknown, None);
        if p.peek_keyword().is_some() {
            vendor = bare(p)?;
            if p.eat(":") {
                (device, id) = (bare(p)?, p.after(":", Parser::integer)?);
            }
            p.expect(",")?;
        }
        Ok(TargetEnv::new(p.cx, triple, api, vendor, device, id, attr_of(p)?))
    })
}

pub fn print_target_env(env: TargetEnv, p: &mut Printer) {
    let ir = p.ir;
    p.text("<");
    p.attr(*env.triple(ir));
    if env.api(ir) != ClientApi::Unknown {
        write!(p, ", api={}", env.api(ir));
    }
    if env.vendor(ir) != Vendor::Unknown {
        write!(p, ", {}", env.vendor(ir));
        if env.device_type(ir) != DeviceType::Unknown {
            write!(p, ":{}", env.device_type(ir));
            p.separated(env.device_id(ir), |p, id| write!(p, ":{id}"));
        }
    }
    p.list(", ", ">", [*env.limits(ir)], Printer::attr);
}
