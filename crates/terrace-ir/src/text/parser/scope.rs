//! The names of values and blocks.

use super::Parser;
use super::tokens::Word;
use crate::{Attr, Block, HashMap, Loc, Region, Result, Type, Value, error};

/// A use of a value, before its type is known.
#[derive(Clone, Copy)]
pub struct Operand {
    pub loc: Loc,
    /// Where its name lies in the text.
    start: usize,
    length: u32,
    /// The `1` of `%x#1`.
    number: u32,
}

/// An argument that is named before the region that has it.
#[derive(Clone, Copy)]
pub struct Argument {
    pub name: Operand,
    pub ty: Type,
    pub loc: Loc,
}

impl Operand {
    /// This name, for an argument of type `ty`.
    pub fn typed(self, ty: Type) -> Argument {
        Argument { name: self, ty, loc: self.loc }
    }
}

/// The names that one body can see.
#[derive(Default)]
pub(super) struct Scope<'a> {
    /// A name stays here after its region has ended, until it is defined again.
    defined: HashMap<Word<'a>, Definition>,
    /// Whether each region that has begun is still being read.
    is_open: Vec<bool>,
    /// Values that were used before they were defined, each with its stand-in and its first use.
    awaited: HashMap<(&'a str, u32), (Value, Operand)>,
    regions: Vec<RegionScope<'a>>,
}

/// What a name stands for: an argument, or neighbouring results of one op.
#[derive(Clone, Copy)]
struct Definition {
    first: Value,
    count: u32,
    loc: Loc,
    region: u32,
}

impl<'a> Scope<'a> {
    #[inline]
    fn find(&self, name: &'a str) -> Option<Definition> {
        self.defined.get(&Word(name)).copied().filter(|definition| self.is_open[definition.region as usize])
    }
}

struct RegionScope<'a> {
    number: u32,
    /// Each block with the position of its first mention.
    blocks: HashMap<&'a str, (Block, usize)>,
}

impl<'a> Parser<'a> {
    /// `%name`, with no `#number`.
    pub fn value_name(&mut self) -> Result<Operand> {
        let (loc, start) = (self.here(), self.position + 1);
        let length = self.prefixed_name(b'%', "a value, such as %x")?.len() as u32;
        Ok(Operand { loc, start, length, number: 0 })
    }

    pub fn operand(&mut self) -> Result<Operand> {
        let mut operand = self.value_name()?;
        if self.byte(0) == b'#' && self.byte(1).is_ascii_digit() {
            let number = self.prefixed_name(b'#', "a number")?.parse();
            operand.number = number.map_err(|_| error!("no op has that many results").at(operand.loc))?;
        }
        Ok(operand)
    }

    /// Any number of operands, with commas between.
    pub fn operands(&mut self) -> Result<Vec<Operand>> {
        if self.at("%") { self.separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// `%name: type`, and perhaps a location.
    pub fn argument(&mut self) -> Result<Argument> {
        let argument = self.value_name()?.typed(self.colon_type()?);
        Ok(Argument { loc: self.trailing_location(argument.loc)?, ..argument })
    }

    /// `%name: type {attributes}`, and perhaps a location.
    pub fn argument_with_attrs(&mut self) -> Result<(Argument, Attr)> {
        let argument = self.value_name()?.typed(self.colon_type()?);
        let attrs = Attr::dict(self.cx, self.optional_dict()?);
        Ok((Argument { loc: self.trailing_location(argument.loc)?, ..argument }, attrs))
    }

    /// `(%argument = %initial, …)`, as the names and the operands.
    pub fn assignments(&mut self) -> Result<(Vec<Operand>, Vec<Operand>)> {
        let pairs = self.list("(", ")", |p| {
            let name = p.value_name()?;
            p.expect("=")?;
            Ok((name, p.operand()?))
        });
        Ok(pairs?.into_iter().unzip())
    }

    #[inline]
    fn name_of(&self, operand: Operand) -> &'a str {
        &self.text[operand.start..operand.start + operand.length as usize]
    }

    pub fn same_operand(&self, a: Operand, b: Operand) -> bool {
        (self.name_of(a), a.number) == (self.name_of(b), b.number)
    }

    /// The value that `operand` names, which must be of type `ty`.
    pub(super) fn resolve(&mut self, operand: Operand, ty: Type) -> Result<Value> {
        let name = self.name_of(operand);
        let (value, earlier) = match self.scope.find(name) {
            Some(Definition { count, .. }) if operand.number >= count => {
                return Err(error!("%{name} has {count} results, and so no #{}", operand.number).at(operand.loc));
            }
            Some(Definition { first, loc, .. }) => (first.later(operand.number as usize), loc),
            None => {
                let awaited = self.scope.awaited.entry((name, operand.number));
                let (value, first) = *awaited.or_insert_with(|| (self.ir.placeholder(ty), operand));
                (value, first.loc)
            }
        };
        let actual = value.ty(&self.ir);
        if actual != ty {
            let error = error!("%{name} is used here as {}, but it is {}", ty.show(self.cx), actual.show(self.cx));
            return Err(error.at(operand.loc).note(earlier, "its type comes from here"));
        }
        Ok(value)
    }

    /// Names `count` values, from `first` on.
    pub(super) fn define(&mut self, operand: Operand, first: Value, count: u32) -> Result<()> {
        let name = self.name_of(operand);
        for (number, value) in (0..count).map(|number| (number, first.later(number as usize))) {
            if !self.scope.awaited.is_empty()
                && let Some((stand_in, first)) = self.scope.awaited.remove(&(name, number))
            {
                let (used, defined) = (stand_in.ty(&self.ir), value.ty(&self.ir));
                if used != defined {
                    let error = error!(
                        "%{name} is defined as {}, but was used as {}",
                        defined.show(self.cx),
                        used.show(self.cx)
                    );
                    return Err(error.at(operand.loc).note(first.loc, "that use is here"));
                }
                stand_in.replace_uses(&mut self.ir, value);
            }
        }
        let region = self.scope.regions.last().ok_or_else(|| error!("no value can be named here"))?.number;
        match self.scope.defined.insert(Word(name), Definition { first, count, loc: operand.loc, region }) {
            Some(Definition { region, loc, .. }) if self.scope.is_open[region as usize] => {
                Err(error!("%{name} is defined twice").at(operand.loc).note(loc, "it is first defined here"))
            }
            _ => Ok(()),
        }
    }

    /// `^name`: a block of the region being read, which may be defined later.
    pub fn block_ref(&mut self) -> Result<Block> {
        let (position, name) = (self.position, self.prefixed_name(b'^', "a block, such as ^bb1")?);
        let region = self.scope.regions.last_mut().ok_or_else(|| error!("no block can be named here"))?;
        Ok(region.blocks.entry(name).or_insert_with(|| (Block::create(&mut self.ir, &[], Loc::UNKNOWN), position)).0)
    }

    /// Runs `read` on a new region, whose names end with it.
    pub(super) fn in_region(&mut self, read: impl FnOnce(&mut Self, Region) -> Result<()>) -> Result<Region> {
        let region = Region::create(&mut self.ir);
        let number = self.scope.is_open.len();
        self.scope.is_open.push(true);
        self.scope.regions.push(RegionScope { number: number as u32, blocks: HashMap::default() });
        self.nested(|p| read(p, region))?;
        self.scope.is_open[number] = false;
        let blocks = self.scope.regions.pop().map(|names| names.blocks).unwrap_or_default();
        let undefined = blocks.into_iter().filter(|(_, (block, _))| block.region(&self.ir).is_none());
        match undefined.min_by_key(|(_, (_, position))| *position) {
            Some((name, (_, position))) => Err(error!("the block ^{name} is never defined").at(self.loc_at(position))),
            None => Ok(region),
        }
    }

    /// Checks, at the end of a body, that every value it used was defined in it.
    pub(super) fn finish_scope(&self, outer: Option<&Scope<'a>>) -> Result<()> {
        let first = self.scope.awaited.iter().min_by_key(|(_, (_, operand))| operand.start);
        let Some(((name, _), (_, operand))) = first else { return Ok(()) };
        Err(match outer.and_then(|outer| outer.find(name)) {
            Some(Definition { loc, .. }) => {
                error!("%{name} is outside this isolated op").at(operand.loc).note(loc, "it is defined here")
            }
            None => error!("%{name} is not defined").at(operand.loc),
        })
    }
}
