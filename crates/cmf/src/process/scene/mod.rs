//! From a model to a scene that keeps its nodes.
//!
//! `split`, `clips`, `prune` and `center` change the model. `gather` makes it a [`Stage`], whose nodes are
//! plain and whose geometry is finished `piece`s. `reorient` turns that, and `build` makes its buffers.

pub(crate) mod build;
pub(crate) mod center;
pub(crate) mod clips;
pub(crate) mod gather;
pub(crate) mod given;
mod keys;
mod meeting;
mod morphs;
mod nodes;
mod piece;
mod poses;
pub(crate) mod prune;
pub(crate) mod reorient;
mod retarget;
mod skinning;
pub(crate) mod split;
mod stage;

pub(crate) use stage::Stage;
