//! What a reader is given besides its bytes, and where it leaves its remarks.

use glam::DVec3;

use crate::base::limits::Limits;
use crate::base::side_files::SideFiles;
use crate::base::text::printable;
use crate::options::Loss;

#[derive(Default)]
pub(crate) struct Context<'a> {
    pub(crate) limits: Limits,
    /// For a reader of a model with no nodes to subtract from each position before it rounds that to
    /// 32 bits. Nearly always zero.
    pub(crate) origin: DVec3,
    pub(crate) side_files: SideFiles<'a>,
    pub(crate) losses: Vec<Loss>,
    pub(crate) notes: Vec<String>,
}

impl Context<'_> {
    /// Tells the user something. A file cannot flood them.
    pub(crate) fn note(&mut self, note: &str) {
        let note = printable(note).into_owned();
        if self.notes.len() < 20 && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Records that the file has something that a mesh does not hold.
    pub(crate) fn leave_out(&mut self, what: Loss) {
        if !self.losses.contains(&what) {
            self.losses.push(what);
        }
    }

    /// The same for each of several things that the file may have.
    pub(crate) fn leave_out_if<const N: usize>(&mut self, things: [(bool, Loss); N]) {
        things.into_iter().filter(|(has, _)| *has).for_each(|(_, what)| self.leave_out(what));
    }
}
