//! The library as its users call it. One program, so that it links once.

mod expected;
mod support;
