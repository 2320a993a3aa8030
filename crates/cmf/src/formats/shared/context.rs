//! What a reader is given besides its bytes, and where it leaves its remarks.

use glam::DVec3;

use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::side_files::SideFiles;
use crate::base::text::printable;
use crate::mesh::scene::Scene;
use crate::mesh::{Draft, Shading};
use crate::process::select;

#[derive(Default)]
pub(crate) struct Context<'a> {
    pub(crate) limits: Limits,
    /// To be subtracted from each position before it is rounded to 32 bits. Nearly always zero.
    pub(crate) origin: DVec3,
    /// The patterns of `--only`, which can bring back an object that would be left out.
    pub(crate) only: &'a [String],
    pub(crate) side_files: SideFiles<'a>,
    pub(crate) left_out: Vec<&'static str>,
    pub(crate) notes: Vec<String>,
}

impl Context<'_> {
    /// One mesh of the objects that are to be drawn, with notes on the others.
    pub(crate) fn bake(&mut self, mut scene: Scene, shading: Shading) -> Result<Draft> {
        select::keep_objects(&mut scene.objects, self.only)?.iter().for_each(|note| self.note(note));
        scene.bake(self.origin, shading, &self.limits)
    }

    /// Tells the user something. A file cannot flood them.
    pub(crate) fn note(&mut self, note: &str) {
        let note = printable(note).into_owned();
        if self.notes.len() < 20 && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Records that the file has something that a mesh does not hold.
    pub(crate) fn leave_out(&mut self, what: &'static str) {
        if !self.left_out.contains(&what) {
            self.left_out.push(what);
        }
    }

    /// The same for each of several things that the file may have.
    pub(crate) fn leave_out_if<const N: usize>(&mut self, things: [(bool, &'static str); N]) {
        things.into_iter().filter(|(has, _)| *has).for_each(|(_, what)| self.leave_out(what));
    }
}
