//! The library as its users call it. One program, so that it links once.

mod expected;
mod obj;
mod round_trips;
mod samples;
mod shading;
mod support;
mod v2;
