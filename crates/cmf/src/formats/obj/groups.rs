//! The state that an OBJ's faces inherit: object, group, material and smoothing group.

use foldhash::HashMap;

use super::chunk::Statement;
use super::mtl;
use crate::base::error::Result;
use crate::base::limits::check_name;
use crate::base::memory;
use crate::formats::Context;
use crate::formats::text::escaped;
use crate::mesh::{Material, Part, PartList, Shading};

#[derive(Default)]
pub(super) struct Groups {
    object: Vec<u8>,
    group: Vec<u8>,
    material: Vec<u8>,
    /// The first triangle that is in no part yet.
    start: usize,
    parts: PartList,
    materials: Vec<Material>,
    /// Names are matched as bytes, because they need not be UTF-8.
    material_numbers: HashMap<Vec<u8>, usize>,
    libraries: Vec<Vec<u8>>,
    smoothing: Vec<(u32, u32)>,
}

impl Groups {
    /// Applies a statement that comes before `triangle`.
    pub(super) fn apply(&mut self, triangle: usize, statement: Statement) -> Result<()> {
        if let Statement::Object(name) | Statement::Group(name) | Statement::Material(name) = &statement {
            check_name(name)?;
            self.close_part(triangle)?;
        }
        match statement {
            Statement::Object(name) => (self.object, self.group) = (name, Vec::new()),
            Statement::Group(name) => self.group = name,
            Statement::Material(name) => self.material = name,
            Statement::Library(name) => memory::push(&mut self.libraries, name)?,
            Statement::Smoothing(group) => {
                if self.smoothing.is_empty() {
                    self.smoothing.push((0, 0));
                }
                self.smoothing.pop_if(|(first, _)| *first as usize == triangle);
                if self.smoothing.last().is_none_or(|&(_, last)| last != group) {
                    memory::push(&mut self.smoothing, (triangle as u32, group))?;
                }
            }
        }
        Ok(())
    }

    fn close_part(&mut self, end: usize) -> Result<()> {
        let triangles = std::mem::replace(&mut self.start, end)..end;
        if triangles.is_empty() {
            return Ok(());
        }
        let name = match (&self.object[..], &self.group[..]) {
            (b"", name) | (name, b"" | b"default" | b"(null)") => name.to_vec(),
            (object, group) if object == group => object.to_vec(),
            (object, group) => [object, b"/", group].concat(),
        };
        let material = self.material_number()?;
        self.parts.add(&escaped(&name), material, triangles)
    }

    fn material_number(&mut self) -> Result<Option<usize>> {
        if matches!(&self.material[..], b"" | b"(null)") {
            return Ok(None);
        }
        if !self.material_numbers.contains_key(&self.material) {
            self.material_numbers.try_reserve(1)?;
            self.material_numbers.insert(self.material.clone(), self.materials.len());
            let name = escaped(&self.material).into_owned();
            memory::push(&mut self.materials, Material { name, ..Material::default() })?;
        }
        Ok(self.material_numbers.get(&self.material).copied())
    }

    pub(super) fn finish(
        mut self,
        triangles: usize,
        context: &mut Context,
    ) -> Result<(Vec<Part>, Vec<Material>, Shading)> {
        self.close_part(triangles)?;
        mtl::read_libraries(&self.libraries, &self.material_numbers, &mut self.materials, context)?;
        let shading = if self.smoothing.is_empty() { Shading::ByAngle } else { Shading::Groups(self.smoothing) };
        Ok((self.parts.parts, self.materials, shading))
    }
}
