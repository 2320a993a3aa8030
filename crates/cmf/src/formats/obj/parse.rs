//! Parsing the lines of a chunk: any line that the fast path gives up on.

use glam::DVec3;

use super::chunk::{Chunk, Statement};
use super::index::{self, MISSING};
use super::plain;
use crate::base::error::Result;
use crate::base::memory;
use crate::formats::text::{Cursor, Span, Text, find_line_starts};

impl Chunk {
    pub(super) fn parse(&mut self, text: &Text, span: Span, origin: DVec3, scratch: &mut Vec<u8>) -> Result<()> {
        let (base, lines) = text.lines(&span, scratch)?;
        self.clear();
        (self.span, self.origin) = (span, origin);
        let mut cursor = Cursor::new(base, lines);
        let mut starts = std::mem::take(&mut self.line_starts);
        find_line_starts(lines, &mut starts)?;
        let mut rest = plain::Lines { text: lines, at: 0, starts: &starts };
        let mut lines_between_tries = 1;
        while !cursor.is_done() {
            let start = (cursor.offset() - base) as usize;
            rest.move_to(start);
            rest = plain::parse(self, rest)?;
            cursor.advance(rest.at - start);
            // Text that is never plain should not pay for trying.
            lines_between_tries = if rest.at > start { 1 } else { 2 * lines_between_tries.min(32) };
            for _ in 0..lines_between_tries {
                self.line(&mut cursor)?;
            }
        }
        self.line_starts = starts;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn line(&mut self, cursor: &mut Cursor) -> Result<()> {
        // The usual spellings need no search for the end of the keyword.
        let keyword = match cursor.peek_eight().to_le_bytes() {
            [letter @ (b'v' | b'f'), b' ', ..] => {
                cursor.advance(1);
                [letter, 0]
            }
            [b'v', letter @ (b't' | b'n'), b' ', ..] => {
                cursor.advance(2);
                [b'v', letter]
            }
            _ => {
                let keyword;
                (*cursor, keyword) = self.other_line(*cursor)?;
                keyword
            }
        };
        match keyword {
            [b'f', 0] => self.face(cursor)?,
            [b'v', 0] => self.position(cursor)?,
            [b'v', b't'] => {
                let uv = [number_or(f32::NAN, cursor)?, number_or(0.0, cursor)?];
                memory::push(&mut self.uvs, uv)?;
            }
            [b'v', b'n'] => {
                let normal = [number_or(f32::NAN, cursor)?, number_or(f32::NAN, cursor)?, number_or(f32::NAN, cursor)?];
                memory::push(&mut self.normals, normal)?;
            }
            _ => {}
        }
        cursor.next_line();
        Ok(())
    }

    /// Reads a line that is not geometry. Of one that is, reads only the keyword and returns it.
    #[inline(never)]
    fn other_line<'a>(&mut self, mut cursor: Cursor<'a>) -> Result<(Cursor<'a>, [u8; 2])> {
        // Files that were joined have byte order marks in the middle.
        if cursor.rest().starts_with("\u{feff}".as_bytes()) {
            cursor.advance(3);
        }
        let start = cursor;
        let word = cursor.word();
        let mut keyword = [0; 7];
        keyword.iter_mut().zip(word).for_each(|(slot, letter)| *slot = letter.to_ascii_lowercase());
        let statement = match &keyword[..word.len().min(7)] {
            b"v" | b"vt" | b"vn" | b"f" => return Ok((cursor, [keyword[0], keyword[1]])),
            b"fo" => return Ok((cursor, [b'f', 0])),
            b"o" => Some(Statement::Object(cursor.name())),
            b"g" => Some(Statement::Group(cursor.name())),
            b"usemtl" => Some(Statement::Material(cursor.name())),
            b"mtllib" => Some(Statement::Library(cursor.name())),
            b"s" => Some(Statement::Smoothing(smoothing_group(&mut cursor))),
            b"l" | b"p" | b"curv" | b"cdc" => {
                self.has_loose_elements = true;
                None
            }
            // The last three are the patches that `surf` superseded.
            b"surf" | b"bsp" | b"bzp" | b"cdp" => {
                self.has_free_form_surfaces = true;
                None
            }
            b"" if cursor.rest().get(..5).is_some_and(|tag| tag.eq_ignore_ascii_case(b"#MRGB")) => {
                cursor.advance(5);
                self.colors.add_paint(self.positions.len(), cursor.word())?;
                None
            }
            _ if is_garbled_geometry(start.rest()) => {
                return Err(start.expected("a keyword with plain blanks around it"));
            }
            // These only describe the curves and surfaces above.
            b"vp" | b"cstype" | b"deg" | b"bmat" | b"step" | b"curv2" | b"parm" | b"trim" | b"hole" | b"scrv"
            | b"sp" | b"end" | b"con" | b"mg" | b"ctech" | b"stech" => None,
            other => {
                self.has_unknown_statements |= other.first().is_some_and(u8::is_ascii_alphabetic);
                None
            }
        };
        if let Some(statement) = statement {
            memory::push(&mut self.statements, (self.triangles[0].len(), statement))?;
        }
        Ok((cursor, [0; 2]))
    }

    #[inline(always)]
    fn position(&mut self, cursor: &mut Cursor) -> Result<()> {
        let mut position = [0.0; 3];
        for (coordinate, origin) in position.iter_mut().zip(self.origin.to_array()) {
            cursor.has_more();
            let start = *cursor;
            *coordinate =
                cursor.coordinate(origin).ok_or_else(|| start.expected("a finite number in a vertex position"))?;
        }
        if cursor.has_more() {
            *cursor = self.color(*cursor)?;
        }
        memory::push(&mut self.positions, position)
    }

    /// What follows a position: a weight, which is ignored, or a colour.
    #[inline(never)]
    fn color<'a>(&mut self, mut cursor: Cursor<'a>) -> Result<Cursor<'a>> {
        let mut values = [1.0; 4];
        let (mut count, mut unread) = (0, None);
        while count < 4 && cursor.has_more() {
            let start = cursor;
            match cursor.f64() {
                Some(value) => values[count] = value,
                None => unread = unread.or(Some(start)),
            }
            count += 1;
        }
        if count >= 3 {
            unread.map(Cursor::not_finite).transpose()?;
            self.colors.add(self.positions.len(), values)?;
        }
        Ok(cursor)
    }

    #[inline(always)]
    fn face(&mut self, cursor: &mut Cursor) -> Result<()> {
        let start = self.triangles[0].len();
        let (mut first, mut previous) = ([MISSING; 3], [MISSING; 3]);
        let mut corners = 0;
        while cursor.has_more() {
            let word = *cursor;
            let corner = self.corner(cursor).ok_or_else(|| word.expected("a corner such as 1, 1/2, 1//3 or 1/2/3"))?;
            if corners == 0 {
                first = corner;
            } else if corners >= 2 {
                self.triangle(first, previous, corner)?;
            }
            previous = corner;
            corners += 1;
        }
        self.has_loose_elements |= corners < 3;
        self.polygons.add(start, corners)
    }

    #[inline(always)]
    fn corner(&self, cursor: &mut Cursor) -> Option<[u32; 3]> {
        let mut corner = [index::encode(cursor.integer()?, self.positions.len())?, MISSING, MISSING];
        if cursor.eat(b'/') {
            if cursor.peek() != b'/' && !cursor.at_word_end() {
                corner[1] = index::encode(cursor.integer()?, self.uvs.len())?;
            }
            if cursor.eat(b'/') && !cursor.at_word_end() {
                corner[2] = index::encode(cursor.integer()?, self.normals.len())?;
            }
        }
        cursor.at_word_end().then_some(corner)
    }

    #[inline(always)]
    fn triangle(&mut self, a: [u32; 3], b: [u32; 3], c: [u32; 3]) -> Result<()> {
        let before = self.triangles[0].len();
        for (kind, list) in self.triangles.iter_mut().enumerate() {
            if kind == 0 || a[kind] & b[kind] & c[kind] != MISSING {
                memory::pad(list, before, [MISSING; 3])?;
                memory::push(list, [a[kind], b[kind], c[kind]])?;
            }
        }
        Ok(())
    }
}

/// The line's next number, which need not be finite, or `missing` if the line ends.
#[inline(always)]
fn number_or(missing: f32, cursor: &mut Cursor) -> Result<f32> {
    if !cursor.has_more() {
        return Ok(missing);
    }
    let start = *cursor;
    cursor.f32().map_or_else(|| start.not_finite(), Ok)
}

/// Whether a line with an unknown keyword is geometry with a stray character or without a blank, as
/// in text from a web page. Skipping a vertex would shift all later indices.
fn is_garbled_geometry(line: &[u8]) -> bool {
    let is_stray = |byte: &u8| !byte.is_ascii() || b" \t".contains(byte);
    let line = &line[line.iter().take_while(|byte| is_stray(byte)).count()..];
    let (keyword, rest) = line.split_at(line.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
    matches!(&keyword.to_ascii_lowercase()[..], b"v" | b"vt" | b"vn" | b"f")
        && matches!(rest.iter().find(|byte| !is_stray(byte)), Some(b'0'..=b'9' | b'-' | b'+' | b'.'))
}

fn smoothing_group(cursor: &mut Cursor) -> u32 {
    let word = cursor.word();
    Cursor::new(0, word).integer().map_or(word.eq_ignore_ascii_case(b"on").into(), |group| group as u32)
}
