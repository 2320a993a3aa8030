//! A module for each section of `docs/benchmarks.md`.

mod blender;
mod c;
mod characters;
mod codec;
mod commands;
mod growth;
mod images;
mod import;
mod obj;
mod scenes;
mod spellings;
mod steps;
mod v2;
mod writers;

use anyhow::Result;

use crate::table::Table;

type Suite = fn() -> Result<Vec<Table>>;

pub const ALL: &[(&str, Suite)] = &[
    ("obj", obj::run),
    ("spellings", spellings::run),
    ("import", import::run),
    ("writers", writers::run),
    ("steps", steps::run),
    ("v2", v2::run),
    ("scenes", scenes::run),
    ("images", images::run),
    ("characters", characters::run),
    ("c", c::run),
    ("blender", blender::run),
    ("commands", commands::run),
    ("growth", growth::run),
    ("codec", codec::run),
    ("packing", codec::run_large),
];
