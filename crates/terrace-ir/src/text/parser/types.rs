//! Builtin types.

use super::Parser;
use super::tokens::Word;
use crate::num::FloatKind;
use crate::text::{is_keyword_byte, starts_keyword};
use crate::well_formed::{self, Container};
use crate::{DYNAMIC, Result, Signedness, Type, TypeData, Types, ensure, error};

/// A type whose text is longer is read anew each time.
const LONGEST_REMEMBERED: usize = 256;

impl<'a> Parser<'a> {
    pub fn ty(&mut self) -> Result<Type> {
        self.optional_type()?.ok_or_else(|| self.expected("a type"))
    }

    /// A type, if one comes next.
    pub fn optional_type(&mut self) -> Result<Option<Type>> {
        let Some(text) = self.likely_type_text() else { return self.new_type() };
        if let Some(&ty) = self.known_types.get(&Word(text)) {
            self.advance(text.len());
            return Ok(Some(ty));
        }
        let (end, ty) = (self.position + text.len(), self.new_type()?);
        if self.previous_end == end && self.distinct.is_empty() {
            self.known_types.extend(ty.map(|ty| (Word(text), ty)));
        }
        Ok(ty)
    }

    /// The name that comes next, with its `<…>`. A file spells the same few types again and again.
    fn likely_type_text(&self) -> Option<&'a str> {
        let name_end =
            (self.byte(0) == b'!' || starts_keyword(self.byte(0))).then(|| self.run_end(1, is_keyword_byte))?;
        let after = &self.rest()[name_end..];
        let mut depth = 0;
        let closes = |&byte: &u8| {
            depth += i32::from(byte == b'<') - i32::from(byte == b'>');
            depth == 0
        };
        let length = match after {
            [b'<', ..] => after.iter().take(LONGEST_REMEMBERED).position(closes)? + 1,
            _ if matches!(after.trim_ascii_start(), [b'<' | b'/', ..]) || after.starts_with(b"-") => return None,
            _ => 0,
        };
        self.text.get(self.position..self.position + name_end + length)
    }

    fn new_type(&mut self) -> Result<Option<Type>> {
        let loc = self.here();
        let ty = match self.byte(0) {
            b'(' => self.nested(Self::function_type),
            b'!' => self.nested(Self::dialect_type),
            _ => {
                let Some(keyword) = self.peek_keyword() else { return Ok(None) };
                let contents: fn(&mut Self) -> Result<TypeData> = match keyword {
                    "tensor" => Self::tensor_contents,
                    "memref" => Self::memref_contents,
                    "vector" => Self::vector_contents,
                    "complex" => Self::complex_contents,
                    "tuple" => {
                        |p| Ok(TypeData::Tuple(if p.at(">") { Box::default() } else { p.types()?.as_slice().into() }))
                    }
                    _ => return self.scalar_type(keyword).map_err(|error| error.at(loc)),
                };
                self.advance(keyword.len());
                self.nested(|p| p.between("<", ">", contents)).map(|data| Type::new(self.cx, data))
            }
        };
        ty.map(Some).map_err(|error| error.at(loc))
    }

    fn scalar_type(&mut self, keyword: &str) -> Result<Option<Type>> {
        let int = [("i", Signedness::Signless), ("si", Signedness::Signed), ("ui", Signedness::Unsigned)]
            .into_iter()
            .find_map(|(prefix, signedness)| Some((keyword.strip_prefix(prefix)?, signedness)))
            .filter(|(digits, _)| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()));
        let ty = match (keyword, int) {
            ("f32", _) => Type::F32,
            ("index", _) => Type::INDEX,
            ("none", _) => Type::NONE,
            (_, Some((digits, signedness))) => {
                let width = well_formed::int_width(digits.parse().ok())?;
                match signedness {
                    Signedness::Signless => Type::int(self.cx, width),
                    _ => Type::new(self.cx, TypeData::Int { width, signedness }),
                }
            }
            _ => match FloatKind::from_name(keyword) {
                Some(kind) => Type::float(self.cx, kind),
                None => return Ok(None),
            },
        };
        self.advance(keyword.len());
        Ok(Some(ty))
    }

    /// One or more types, with commas between.
    pub fn types(&mut self) -> Result<Types> {
        let mut types = Types::from_slice(&[self.ty()?]);
        while self.eat(",") {
            types.push(self.ty()?);
        }
        Ok(types)
    }

    /// `: type`.
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// What follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Types> {
        if self.at("(") { Ok(self.list("(", ")", Self::ty)?.into()) } else { Ok(Types::from_slice(&[self.ty()?])) }
    }

    /// `-> results`, or nothing.
    pub fn arrow_types(&mut self) -> Result<Types> {
        Ok(self.after("->", Self::result_types)?.unwrap_or_default())
    }

    /// `(inputs) -> results`, or an alias of that.
    pub fn signature(&mut self) -> Result<(Types, Types)> {
        let loc = self.here();
        let (inputs, results) =
            self.ty()?.as_function(self.cx).ok_or_else(|| error!("expected a function type").at(loc))?;
        Ok((inputs.into(), results.into()))
    }

    fn function_type(&mut self) -> Result<Type> {
        let inputs = self.list("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok(Type::function(self.cx, &inputs, &self.result_types()?))
    }

    /// A size in a shape, if one comes next. `0x4xf32` has no hexadecimal number in it.
    pub fn size(&mut self) -> Result<Option<i64>> {
        let (loc, length) = (self.here(), self.run_end(0, |byte| byte.is_ascii_digit()));
        if length == 0 {
            return Ok(self.eat("?").then_some(DYNAMIC));
        }
        self.advance(length).parse().map(Some).map_err(|_| error!("this size does not fit in 63 bits").at(loc))
    }

    /// The `x` after a size, which may run on into the next word.
    pub fn eat_times(&mut self) -> bool {
        let found = self.byte(0) == b'x';
        if found {
            self.advance(1);
        }
        found
    }

    fn expect_times(&mut self) -> Result<()> {
        if self.eat_times() { Ok(()) } else { Err(self.expected("'x'")) }
    }

    /// Sizes that are each followed by `x`, as in `4x?x`.
    pub fn shape_prefix(&mut self) -> Result<Vec<i64>> {
        let mut shape = Vec::new();
        while let Some(size) = self.size()? {
            self.expect_times()?;
            shape.push(size);
        }
        well_formed::shape(shape)
    }

    /// `None` for `*x`.
    fn ranked_shape_prefix(&mut self) -> Result<Option<Box<[i64]>>> {
        if self.eat("*") { self.expect_times().map(|()| None) } else { Ok(Some(self.shape_prefix()?.into())) }
    }

    fn element_type(&mut self, container: Container) -> Result<Type> {
        let loc = self.here();
        container.element(self.cx, self.ty()?).map_err(|error| error.at(loc))
    }

    fn complex_contents(&mut self) -> Result<TypeData> {
        self.element_type(Container::Complex).map(TypeData::Complex)
    }

    fn tensor_contents(&mut self) -> Result<TypeData> {
        let shape = self.ranked_shape_prefix()?;
        let element = self.element_type(Container::Tensor)?;
        Ok(match shape {
            Some(shape) => crate::well_formed::tensor(self.cx, shape, element, self.after(",", Self::attr)?)?,
            None => TypeData::UnrankedTensor { element },
        })
    }

    fn vector_contents(&mut self) -> Result<TypeData> {
        let (mut shape, mut scalable) = (Vec::new(), Vec::new());
        while self.byte(0).is_ascii_digit() || self.at("[") {
            scalable.push(self.at("["));
            let size = if self.at("[") { self.between("[", "]", Self::size)? } else { self.size()? };
            shape.push(
                size.filter(|&size| size > 0).ok_or_else(|| error!("a vector's sizes must be positive constants"))?,
            );
            self.expect_times()?;
        }
        let element = self.element_type(Container::Vector)?;
        Ok(TypeData::Vector { shape: well_formed::shape(shape)?.into(), scalable: scalable.into(), element })
    }

    fn memref_contents(&mut self) -> Result<TypeData> {
        use TypeData::{MemRef, UnrankedMemRef};
        let shape = self.ranked_shape_prefix()?;
        let element = self.element_type(Container::MemRef)?;
        let (mut layout, mut space) = (None, None);
        while let Some(attr) = self.after(",", Self::attr)? {
            ensure!(space.is_none(), "a memref's memory space must come last");
            match well_formed::layout_rank(self.cx, attr) {
                Some(rank) => {
                    let shape = shape.as_ref().ok_or_else(|| error!("an unranked memref has no layout"))?;
                    ensure!(
                        rank == shape.len(),
                        "the layout has {rank} dimensions, but the memref has {}",
                        shape.len()
                    );
                    layout = Some(attr);
                }
                None => space = Some(well_formed::memory_space(self.cx, attr)?),
            }
        }
        Ok(match shape {
            Some(shape) => MemRef { shape, element, layout, space },
            None => UnrankedMemRef { element, space },
        })
    }
}
