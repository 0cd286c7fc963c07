//! Punctuation, keywords, numbers, strings and lists.

use super::Parser;
use crate::num::Int;
use crate::text::{is_keyword_byte, starts_keyword};
use crate::{Diagnostic, Loc, Name, Result, error};
use std::borrow::Cow;
use std::hash::{Hash, Hasher};

/// A number as it is written, without its sign.
#[derive(Clone, Copy)]
pub(super) enum Digits<'a> {
    Decimal(&'a str),
    Hex(&'a str),
    Float(&'a str),
}

/// A name as a key of a table. Most are so short that a call of `memcmp` would cost more than comparing them.
#[derive(Clone, Copy, Eq)]
pub(super) struct Word<'a>(pub &'a str);

impl PartialEq for Word<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match self.0.len() {
            length @ ..8 => length == other.0.len() && self.0.bytes().zip(other.0.bytes()).all(|(a, b)| a == b),
            _ => self.0 == other.0,
        }
    }
}

impl Hash for Word<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.0.as_bytes());
    }
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.position + ahead).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    pub(super) fn at_end(&self) -> bool {
        self.position == self.text.len()
    }

    /// Takes `length` bytes, and skips the blanks and comments after them.
    #[inline]
    pub(super) fn advance(&mut self, length: usize) -> &'a str {
        let taken = self.peek(length);
        self.skip(length);
        taken
    }

    #[inline]
    fn skip(&mut self, length: usize) {
        self.previous_end = self.position + length;
        self.position = self.previous_end + usize::from(self.byte(length) == b' ');
        if matches!(self.byte(0), 0..=b' ' | b'/') {
            self.skip_blanks();
        }
    }

    fn skip_blanks(&mut self) {
        let mut rest = self.rest();
        loop {
            rest = match rest {
                [b' ' | b'\n' | b'\t' | b'\r', after @ ..] => after,
                [b'/', b'/', ..] => &rest[memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())..],
                _ => break,
            };
        }
        self.position = self.text.len() - rest.len();
    }

    /// Where the run of bytes that `belongs` accepts ends, counting from `start` bytes ahead.
    #[inline]
    pub(super) fn run_end(&self, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
        start + self.rest()[start..].iter().take_while(|&&byte| belongs(byte)).count()
    }

    #[inline]
    pub(super) fn loc_at(&self, offset: usize) -> Loc {
        self.source.start.map_or(Loc::UNKNOWN, |start| Loc::at(start + offset as u32))
    }

    /// The place of the next token.
    #[inline]
    pub fn here(&self) -> Loc {
        self.loc_at(self.position)
    }

    /// An error that says what should have come next. If the line has ended, it points at that end.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let line_ended = self.at_end() || self.text[self.previous_end..self.position].contains('\n');
        let found = match self.text[self.position..].chars().next() {
            None => "the end of the file".to_string(),
            Some(_) if is_keyword_byte(self.byte(0)) => {
                format!("'{:.40}'", self.peek(self.run_end(0, is_keyword_byte)))
            }
            Some(other) => format!("'{}'", other.escape_debug()),
        };
        let offset = if line_ended && self.previous_end > 0 { self.previous_end } else { self.position };
        error!("expected {what}, but found {found}").at(self.loc_at(offset))
    }

    #[inline]
    fn peek(&self, length: usize) -> &'a str {
        &self.text[self.position..self.position + length]
    }

    /// Whether this punctuation or whole keyword comes next.
    #[inline]
    pub fn at(&self, token: &str) -> bool {
        // Tokens are short, so a call of `memcmp` would cost more than comparing them.
        token.bytes().enumerate().all(|(ahead, byte)| self.byte(ahead) == byte)
            && match token.as_bytes() {
                [b'-'] => self.byte(1) != b'>',
                [first, ..] if starts_keyword(*first) => !is_keyword_byte(self.byte(token.len())),
                _ => true,
            }
    }

    /// Takes the token if it comes next.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        token.bytes().next().is_none_or(|first| self.byte(0) == first) && self.eat_whole(token)
    }

    fn eat_whole(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.skip(token.len());
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.missing(token)) }
    }

    #[cold]
    fn missing(&self, token: &str) -> Diagnostic {
        self.expected(&format!("'{token}'"))
    }

    pub fn peek_keyword(&self) -> Option<&'a str> {
        starts_keyword(self.byte(0)).then(|| self.peek(self.run_end(1, is_keyword_byte)))
    }

    pub fn keyword(&mut self) -> Result<&'a str> {
        let keyword = self.peek_keyword().ok_or_else(|| self.expected("a keyword"))?;
        Ok(self.advance(keyword.len()))
    }

    pub fn keyword_or_string(&mut self) -> Result<Cow<'a, str>> {
        if self.at("\"") { self.string() } else { self.keyword().map(Cow::Borrowed) }
    }

    /// Reads `%name`, `^name`, `#name` or `!name`, and returns the name.
    pub(super) fn prefixed_name(&mut self, prefix: u8, what: &str) -> Result<&'a str> {
        let end = match self.byte(1) {
            _ if self.byte(0) != prefix => 0,
            b'0'..=b'9' => self.run_end(1, |byte| byte.is_ascii_digit()),
            _ => self.run_end(1, |byte| is_keyword_byte(byte) || byte == b'-'),
        };
        if end < 2 { Err(self.expected(what)) } else { Ok(&self.advance(end)[1..]) }
    }

    /// Reads `@name`.
    pub fn symbol_name(&mut self) -> Result<Name> {
        if self.byte(0) != b'@' || !(self.byte(1) == b'"' || starts_keyword(self.byte(1))) {
            return Err(self.expected("a symbol's name, such as @main"));
        }
        self.position += 1;
        Ok(Name::new(self.cx, &self.keyword_or_string()?))
    }

    /// A string that must be UTF-8.
    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        let loc = self.here();
        let quoted = self.quoted()?;
        if !quoted.contains('\\') {
            return Ok(Cow::Borrowed(quoted));
        }
        let text = String::from_utf8(unescape(quoted).map_err(|error| error.at(loc))?);
        text.map(Cow::Owned).map_err(|_| error!("this string must be valid UTF-8").at(loc))
    }

    /// A string of any bytes.
    pub fn byte_string(&mut self) -> Result<Vec<u8>> {
        let loc = self.here();
        unescape(self.quoted()?).map_err(|error| error.at(loc))
    }

    /// What stands between a string's quotes, with its escapes.
    pub(super) fn quoted(&mut self) -> Result<&'a str> {
        if self.byte(0) != b'"' {
            return Err(self.expected("a string"));
        }
        let length = self.string_end(0)?;
        Ok(&self.advance(length)[1..length - 1])
    }

    /// How far ahead the string that begins `start` bytes ahead ends.
    fn string_end(&self, start: usize) -> Result<usize> {
        let mut end = start + 1;
        while let Some(skipped) = self.rest().get(end..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'\n', rest)) {
            end += skipped;
            match self.byte(end) {
                b'"' => return Ok(end + 1),
                b'\\' => end += 2,
                _ => break,
            }
        }
        Err(error!("this string is not closed on its line").at(self.loc_at(self.position + start)))
    }

    /// The length of the `<…>` that comes next, whatever is in it, so long as its brackets match.
    pub(super) fn bracketed_length(&self) -> Result<usize> {
        let (mut open, mut end) = (Vec::new(), 0);
        loop {
            match self.rest().get(end).ok_or_else(|| error!("this '<' is never closed").at(self.here()))? {
                b'<' => open.push(b'>'),
                b'[' => open.push(b']'),
                b'(' => open.push(b')'),
                b'{' => open.push(b'}'),
                b'-' if self.byte(end + 1) == b'>' => end += 1,
                b'"' => end = self.string_end(end)? - 1,
                &close @ (b'>' | b']' | b')' | b'}') if open.pop() != Some(close) => {
                    return Err(error!("this '{}' closes nothing", close as char).at(self.loc_at(self.position + end)));
                }
                _ => {}
            }
            end += 1;
            if open.is_empty() {
                // Bytecode ends such a text with that byte.
                return match self.rest()[..end].iter().position(|&byte| byte == 0) {
                    Some(at) => {
                        Err(error!("a null byte must be written as \\00, in a string")
                            .at(self.loc_at(self.position + at)))
                    }
                    None => Ok(end),
                };
            }
        }
    }

    /// Whether a number comes next, with or without a sign.
    pub fn at_number(&self) -> bool {
        self.byte(0).is_ascii_digit() || self.at("-")
    }

    pub(super) fn digits(&mut self) -> Result<Digits<'a>> {
        if self.byte(0) == b'0' && self.byte(1) == b'x' && self.byte(2).is_ascii_hexdigit() {
            return Ok(Digits::Hex(&self.advance(self.run_end(2, |byte| byte.is_ascii_hexdigit()))[2..]));
        }
        let digits_end = |start| self.run_end(start, |byte| byte.is_ascii_digit());
        let mut end = digits_end(0);
        if end == 0 {
            return Err(self.expected("a number"));
        }
        if self.byte(end) != b'.' {
            return Ok(Digits::Decimal(self.advance(end)));
        }
        end = digits_end(end + 1);
        let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
        if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
            end = digits_end(exponent);
        }
        Ok(Digits::Float(self.advance(end)))
    }

    /// An integer of 64 bits, with or without a sign.
    pub fn integer(&mut self) -> Result<i64> {
        let (loc, negative) = (self.here(), self.eat("-"));
        let magnitude = self.digits()?.magnitude().ok_or_else(|| error!("expected an integer").at(loc))?;
        let magnitude = magnitude.to_u64().map(i128::from);
        let value = magnitude.and_then(|magnitude| i64::try_from(if negative { -magnitude } else { magnitude }).ok());
        value.ok_or_else(|| error!("this integer does not fit in 64 bits").at(loc))
    }

    /// One or more items, with commas between.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between two brackets, with commas between.
    pub fn list<T>(&mut self, open: &str, close: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.between(open, close, |p| if p.at(close) { Ok(Vec::new()) } else { p.separated(item) })
    }

    pub fn between<T>(&mut self, open: &str, close: &str, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(open)?;
        let inner = inner(self)?;
        self.expect(close)?;
        Ok(inner)
    }

    /// Reads `inner` if `token` comes first.
    #[inline]
    pub fn after<T>(&mut self, token: &str, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.eat(token) { inner(self).map(Some) } else { Ok(None) }
    }
}

impl Digits<'_> {
    /// `None` for a float.
    pub(super) fn magnitude(self) -> Option<Int> {
        match self {
            Digits::Decimal(digits) => Int::parse(digits, 10),
            Digits::Hex(digits) => Int::parse(digits, 16),
            Digits::Float(_) => None,
        }
    }
}

fn unescape(quoted: &str) -> Result<Vec<u8>> {
    let (mut bytes, mut rest) = (Vec::with_capacity(quoted.len()), quoted.as_bytes());
    while let Some(start) = memchr::memchr(b'\\', rest) {
        bytes.extend_from_slice(&rest[..start]);
        let (byte, length) = match rest[start + 1..] {
            [byte @ (b'"' | b'\\'), ..] => (byte, 2),
            [b'n', ..] => (b'\n', 2),
            [b't', ..] => (b'\t', 2),
            [high, low, ..] if let Ok([byte]) = const_hex::decode_to_array([high, low]) => (byte, 3),
            _ => {
                return Err(error!("this string has an unknown escape")
                    .help(r#"the escapes are \n, \t, \", \\ and \XX in hex"#));
            }
        };
        bytes.push(byte);
        rest = &rest[start + length..];
    }
    bytes.extend_from_slice(rest);
    Ok(bytes)
}
