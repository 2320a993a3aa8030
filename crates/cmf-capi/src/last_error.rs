//! Asking why a call failed.

use std::ffi::c_char;

use crate::arguments::{array, text};
use crate::message;

/// What your program calls an option, for CMF_GetErrorWithNames().
#[repr(C)]
pub struct CMF_OptionName {
    /// The option's flag in the `cmf` command, such as "--position-bits".
    pub Flag: *const c_char,
    /// Your name for it, such as "Precision".
    pub Name: *const c_char,
}

/// Why the calling thread's last failed call failed: one line that is safe to print, or "" if none
/// has. It names an option by its flag in the `cmf` command. The thread's next failure replaces it.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetError() -> *const c_char {
    message::last()
}

/// The line of CMF_GetError() for your own users, with options called by your names. Advice to use
/// an option that you do not name is left out, and elsewhere such an option keeps its flag.
///
/// It never fails, and leaves CMF_GetError() as it is.
///
/// @param Names The options that your users have. A name that is NULL, empty or not UTF-8 is ignored.
/// @param Count The number of names. With 0, @p Names may be NULL.
/// @return The line, which lasts until the thread calls this again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_GetErrorWithNames(Names: *const CMF_OptionName, Count: u32) -> *const c_char {
    // SAFETY: the pointers are as documented.
    let (names, read) = unsafe {
        (array(Names, Count as usize, "Names").unwrap_or_default(), |source| text(source, "a name").unwrap_or_default())
    };
    message::last_worded(|flag| {
        names.iter().filter(|each| read(each.Flag) == flag).map(|each| read(each.Name)).find(|name| !name.is_empty())
    })
}
