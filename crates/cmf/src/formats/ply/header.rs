//! What a PLY's header declares, and which of it a mesh wants.

use crate::base::error::{Error, Place, Result};
use crate::base::{limits, memory};
use crate::formats::text::Text;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" => Self::I64,
            "uint64" => Self::U64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return Err(Error::invalid(format!("\"{name}\" is not a PLY type"))),
        })
    }

    #[inline]
    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// Where the first component of each quantity is in a record's row of numbers.
pub(super) const POSITION: usize = 0;
pub(super) const NORMAL: usize = 3;
pub(super) const UV: usize = 6;
pub(super) const COLOR: usize = 8;
pub(super) const TEXTURE: usize = 12;
pub(super) const ROW: usize = 13;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A number, with its place in the row.
    Number(usize),
    Indices,
    CornerUvs,
    Unused,
}

pub(super) struct Property {
    /// The type of the length, if it is a list.
    pub(super) list: Option<Scalar>,
    pub(super) scalar: Scalar,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Vertex,
    Face,
    Strips,
    Other,
}

pub(super) struct Element {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) count: u64,
    pub(super) properties: Vec<Property>,
}

impl Element {
    pub(super) fn scalar(&self, role: Role) -> Option<Scalar> {
        self.properties.iter().find(|property| property.role == role).map(|property| property.scalar)
    }

    /// Whether it has `len` numbers of the row from `first` on.
    pub(super) fn has(&self, first: usize, len: usize) -> bool {
        (first..first + len).all(|place| self.scalar(Role::Number(place)).is_some())
    }

    pub(super) fn truncated(&self, complete: u64) -> Error {
        let Self { name, count, .. } = self;
        Error::invalid(format!("the file is truncated: it declares {count} of \"{name}\", and {complete} are complete"))
    }

    fn add(&mut self, list: Option<Scalar>, scalar: Scalar, name: &str) -> Result<()> {
        let role = match (self.kind, list, name.strip_prefix("diffuse_").unwrap_or(name)) {
            (Kind::Vertex, None, "x") => Role::Number(POSITION),
            (Kind::Vertex, None, "y") => Role::Number(POSITION + 1),
            (Kind::Vertex, None, "z") => Role::Number(POSITION + 2),
            (Kind::Vertex, None, "nx" | "normal_x") => Role::Number(NORMAL),
            (Kind::Vertex, None, "ny" | "normal_y") => Role::Number(NORMAL + 1),
            (Kind::Vertex, None, "nz" | "normal_z") => Role::Number(NORMAL + 2),
            (Kind::Vertex, None, "s" | "u" | "texture_s" | "texture_u") => Role::Number(UV),
            (Kind::Vertex, None, "t" | "v" | "texture_t" | "texture_v") => Role::Number(UV + 1),
            (Kind::Vertex | Kind::Face, None, "red" | "r") => Role::Number(COLOR),
            (Kind::Vertex | Kind::Face, None, "green" | "g") => Role::Number(COLOR + 1),
            (Kind::Vertex | Kind::Face, None, "blue" | "b") => Role::Number(COLOR + 2),
            (Kind::Vertex | Kind::Face, None, "alpha" | "a") => Role::Number(COLOR + 3),
            (Kind::Face, None, "texnumber") => Role::Number(TEXTURE),
            (Kind::Face | Kind::Strips, Some(_), "vertex_indices" | "vertex_index") => Role::Indices,
            (Kind::Face, Some(_), "texcoord" | "texcoords") => Role::CornerUvs,
            _ => Role::Unused,
        };
        check_declared(self.properties.len(), "properties")?;
        let role = if role == Role::Unused || self.scalar(role).is_some() { Role::Unused } else { role };
        memory::push(&mut self.properties, Property { list, scalar, role })
    }
}

#[derive(Default)]
pub(super) struct Header {
    pub(super) encoding: Option<Encoding>,
    /// Those that have records with something in them.
    pub(super) elements: Vec<Element>,
    /// The images that MeshLab's comments name.
    pub(super) textures: Vec<String>,
    /// The offset of the first record.
    pub(super) end: u64,
}

impl Header {
    pub(super) fn read(text: &Text) -> Result<Self> {
        const MOST_BYTES: usize = 16 << 20;
        let mut len = 4096;
        loop {
            let head = text.input().head(len)?;
            let is_whole = head.len() as u64 == text.input().len();
            match Self::parse(&head[text.start as usize..], text.start, is_whole)? {
                Some(header) => return Ok(header),
                None if is_whole || len >= MOST_BYTES => return Err(Error::invalid("the header has no end_header")),
                None => len *= 16,
            }
        }
    }

    /// `None` if the header goes on after `head`.
    fn parse(head: &[u8], start: u64, is_whole: bool) -> Result<Option<Self>> {
        let first = head.trim_ascii_start();
        if !first.get(..3).is_some_and(|magic| magic.eq_ignore_ascii_case(b"ply")) {
            return Err(Error::invalid("not a PLY file: it does not start with \"ply\""));
        }
        // Binary data may begin with either byte, so the first line says which one ends a line.
        let line_end =
            if first[3..].iter().find(|byte| !b"\r \t".contains(byte)) == Some(&b'\n') { b'\n' } else { b'\r' };
        let mut header = Self { end: start, ..Self::default() };
        let lines =
            head.split_inclusive(|&byte| byte == line_end).filter(|line| is_whole || line.ends_with(&[line_end]));
        for line in lines {
            let place = Place::Byte(header.end);
            header.end += line.len() as u64;
            if line.trim_ascii().eq_ignore_ascii_case(b"end_header") {
                header.elements.retain(|element| element.count > 0 && !element.properties.is_empty());
                return Ok(Some(header));
            }
            header.add(String::from_utf8_lossy(line).trim()).map_err(|error| error.at(place))?;
        }
        Ok(None)
    }

    fn add(&mut self, line: &str) -> Result<()> {
        let lower = line.to_ascii_lowercase();
        let words = Vec::from_iter(lower.split_whitespace().take(6));
        match (&words[..], self.elements.last_mut()) {
            (["format", "ascii", ..], _) => self.encoding = Some(Encoding::Text),
            (["format", "binary_little_endian", ..], _) => self.encoding = Some(Encoding::LittleEndian),
            (["format", "binary_big_endian", ..], _) => self.encoding = Some(Encoding::BigEndian),
            (&["element", name, count], _) => {
                let count = count.parse().map_err(|_| Error::invalid(format!("\"{count}\" is not a count")))?;
                let kind = match name {
                    "vertex" => Kind::Vertex,
                    "face" => Kind::Face,
                    "tristrips" => Kind::Strips,
                    _ => Kind::Other,
                };
                if kind != Kind::Other && self.elements.iter().any(|element| element.kind == kind) {
                    return Err(Error::invalid(format!("the element \"{name}\" is declared twice")));
                }
                check_declared(self.elements.len(), "elements")?;
                memory::push(&mut self.elements, Element { name: name.into(), kind, count, properties: Vec::new() })?;
            }
            (["property", "list", len, scalar, name, ..], Some(element)) => {
                element.add(Some(Scalar::named(len)?), Scalar::named(scalar)?, name)?;
            }
            (["property", scalar, name, ..], Some(element)) => element.add(None, Scalar::named(scalar)?, name)?,
            (["comment", "texturefile", _, ..], _) => {
                let path = line["comment".len()..].trim_start()["texturefile".len()..].trim_start();
                memory::push(&mut self.textures, path.into())?;
            }
            (["format" | "element" | "property", ..], _) => {
                return Err(Error::invalid(format!("\"{line:.60}\" is not a valid declaration here")));
            }
            // Comments, some of which lack their keyword.
            _ => {}
        }
        Ok(())
    }
}

/// Each declaration costs a pass over the others or over a chunk, so there must not be a great many.
fn check_declared(so_far: usize, what: &str) -> Result<()> {
    limits::check_fixed(so_far + 1, 4096, what)
}
