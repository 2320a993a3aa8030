"""The zip, and the add-on's picture of cmf.h."""

import ctypes
import subprocess
import sys
from pathlib import Path
from typing import Any

import bpy
from support import module

INCLUDE = Path(__file__).resolve().parents[2] / "crates/cmf-capi/include"

# A C++ type as ctypes sees it: an enum is an int, and nothing is const.
PRELUDE = """
#include <cstddef>
#include <type_traits>
#include "cmf.h"
template <class A, class B> constexpr bool fits = std::is_same_v<A, B> || (std::is_enum_v<A> && std::is_same_v<B, int>);
template <class A, class B> constexpr bool fits<A *, B *> = std::is_void_v<B> || fits<std::remove_const_t<A>, B>;
template <class R, class... A, class S, class... B>
constexpr bool fits<R(A...), S(B...)> = fits<R, S> && (fits<A, B> && ...);
template <class T> using pointer = T *;
"""
NAMES = {
    None: "void",
    ctypes.c_char: "char",
    ctypes.c_char_p: "char *",
    ctypes.c_void_p: "void *",
    ctypes.c_float: "float",
    ctypes.c_double: "double",
    ctypes.c_int32: "int32_t",
    ctypes.c_uint32: "uint32_t",
    ctypes.c_uint64: "uint64_t",
}


def spelled(kind: Any) -> str:
    if kind in NAMES:
        return NAMES[kind]
    if issubclass(kind, ctypes.Structure):
        return kind.__name__
    if issubclass(kind, ctypes.Array):
        return f"{spelled(kind._type_)}[{kind._length_}]"
    if hasattr(kind, "_argtypes_"):
        return f"pointer<{function(kind._restype_, *kind._argtypes_)}>"
    return f"pointer<{spelled(kind._type_)}>"


def function(result: Any, *parameters: Any) -> str:
    return f"{spelled(result)}({', '.join(map(spelled, parameters))})"


def test_the_ctypes_declarations_match_the_header() -> None:
    header = module("cmf_h")
    claims = [f"fits<decltype({name}), {function(*types)}>" for name, types in header.FUNCTIONS.items()]
    for name, item in vars(header).items():
        if name.startswith("CMF_") and isinstance(item, int):
            claims.append(f"{name} == {item}")
        elif name.startswith("CMF_") and issubclass(item, ctypes.Structure):
            claims.append(f"sizeof({name}) == {ctypes.sizeof(item)}")
            for field, kind in item._fields_:
                claims.append(f"offsetof({name}, {field}) == {getattr(item, field).offset}")
                claims.append(f"fits<decltype({name}::{field}), {spelled(kind)}>")
    assert len(claims) > 100
    Path("claims.cpp").write_text(PRELUDE + "".join(f"static_assert({claim});\n" for claim in claims))
    subprocess.run(["c++", "-std=c++17", "-fsyntax-only", "-I", INCLUDE, "claims.cpp"], check=True)


def test_blenders_validator_accepts_the_zip(archive: Path) -> None:
    # What `blender --command extension validate` runs.
    validator = Path(bpy.utils.system_resource("SCRIPTS"), "addons_core/bl_pkg/cli/blender_ext.py")
    subprocess.run([sys.executable, validator, "validate", archive], check=True)
