//! The table of the ways to store an attribute.

macro_rules! formats {
    ($($(#[$doc:meta])* $variant:ident = $number:literal: $size:literal bytes, $one:expr;)*) => {
        /// How an attribute is stored. The names are WebGPU's, and every graphics API has each of them.
        /// The numbers are those in the file.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum VertexFormat {
            $($(#[$doc])* $variant = $number,)*
        }

        impl VertexFormat {
            /// The format that has this number in a file, if this release knows it.
            pub fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The bytes that it takes in a vertex, always a multiple of four.
            #[inline]
            pub fn size(self) -> usize {
                match self {
                    $(Self::$variant => $size,)*
                }
            }

            /// The stored integer that a shader sees as 1, or `None` for floats.
            #[inline]
            pub fn one(self) -> Option<u16> {
                match self {
                    $(Self::$variant => $one,)*
                }
            }
        }
    };
}

// Stored files hold these numbers, so a row keeps its own for ever.
formats! {
    /// Two floats.
    Float32x2 = 0: 8 bytes, None;
    /// Three floats.
    Float32x3 = 1: 12 bytes, None;
    /// Four floats.
    Float32x4 = 2: 16 bytes, None;
    /// Two `u16`, which a shader sees as 0 to 1.
    Unorm16x2 = 3: 4 bytes, Some(65_535);
    /// Four `u16`, which a shader sees as 0 to 1. A position's fourth is zero.
    Unorm16x4 = 4: 8 bytes, Some(65_535);
    /// Two `i8`, which a shader sees as -1 to 1. Two zero bytes follow.
    Snorm8x2 = 5: 4 bytes, Some(127);
    /// Four `i8`, which a shader sees as -1 to 1.
    Snorm8x4 = 6: 4 bytes, Some(127);
    /// Two `i16`, which a shader sees as -1 to 1.
    Snorm16x2 = 7: 4 bytes, Some(32_767);
    /// Four `i16`, which a shader sees as -1 to 1.
    Snorm16x4 = 8: 8 bytes, Some(32_767);
    /// Four `u8`, which a shader sees as 0 to 1.
    Unorm8x4 = 9: 4 bytes, Some(255);
    /// Four `u8`, which a shader sees as they are.
    Uint8x4 = 10: 4 bytes, Some(1);
    /// Four `u16`, which a shader sees as they are.
    Uint16x4 = 11: 8 bytes, Some(1);
}
