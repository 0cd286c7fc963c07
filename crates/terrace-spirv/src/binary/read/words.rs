//! A binary as a list of instructions, and the operands of one.

use crate::dialect::Case;
use rspirv::spirv::{MAGIC_NUMBER, Op as Code};
use terrace_ir::prelude::*;

const HEADER_WORDS: usize = 5;

pub fn at_word(offset: usize, message: impl std::fmt::Display) -> Diagnostic {
    error!("at word {offset}: {message}")
}

/// The words of a file, in whichever order of bytes its first says.
pub fn words_of(bytes: &[u8]) -> Result<Vec<u32>> {
    let (words, rest) = bytes.as_chunks::<4>();
    let orders: [fn([u8; 4]) -> u32; 2] = [u32::from_le_bytes, u32::from_be_bytes];
    let order = orders.into_iter().find(|order| words.first().is_some_and(|&first| order(first) == MAGIC_NUMBER));
    let order = order.ok_or_else(|| at_word(0, format!("a SPIR-V binary begins with {MAGIC_NUMBER:#010x}")))?;
    match (words.len(), rest) {
        (..HEADER_WORDS, _) => Err(at_word(words.len(), "the file ends inside its header")),
        (count, [_, ..]) => Err(at_word(count, "the file ends inside a word")),
        _ => Ok(words.iter().copied().map(order).collect()),
    }
}

pub fn instructions(words: &[u32]) -> Result<Vec<Operands<'_>>> {
    let (mut all, mut offset) = (Vec::new(), HEADER_WORDS);
    while let Some(&first) = words.get(offset) {
        let (length, opcode) = ((first >> 16) as usize, first & 0xffff);
        let code = Code::from_u32(opcode).ok_or_else(|| at_word(offset, format!("there is no opcode {opcode}")))?;
        let rest = words.get(offset + 1..offset + length).ok_or_else(|| match length {
            0 => at_word(offset, "an instruction has at least one word"),
            _ => at_word(offset, format!("the file ends inside an Op{code:?} of {length} words")),
        })?;
        all.push(Operands { code, offset, rest });
        offset += length;
    }
    Ok(all)
}

/// An instruction, with those of its operands that are still to be read.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub code: Code,
    pub offset: usize,
    pub rest: &'a [u32],
}

impl<'a> Operands<'a> {
    /// `message` continues the instruction's name.
    pub fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        at_word(self.offset, format!("Op{:?} {message}", self.code))
    }

    pub fn optional(&mut self) -> Option<u32> {
        self.rest.split_off_first().copied()
    }

    pub fn word(&mut self) -> Result<u32> {
        self.optional().ok_or_else(|| self.error("has too few operands"))
    }

    pub fn all(&mut self) -> &'a [u32] {
        std::mem::take(&mut self.rest)
    }

    pub fn case<E: Case>(&mut self) -> Result<E> {
        let word = self.word()?;
        E::from_word(word).ok_or_else(|| self.error(format!("has {word}, which is no {}", E::NAME)))
    }

    pub fn string(&mut self) -> Result<String> {
        let mut bytes = Vec::new();
        while bytes.last() != Some(&0) {
            bytes.extend(self.word()?.to_le_bytes());
        }
        bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or_default());
        String::from_utf8(bytes).map_err(|_| self.error("has a string that is not UTF-8"))
    }

    /// The bits of a number that is at most 64 wide.
    pub fn literal(&mut self, width: u32) -> Result<Int> {
        let (low, high) = (self.word()?, if width > 32 { self.word()? } else { 0 });
        Ok(Int::from_u64(64, u64::from(high) << 32 | u64::from(low)).resize(width, false))
    }

    pub fn end(&self) -> Result<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.error("has more operands than its op can hold")) }
    }
}
