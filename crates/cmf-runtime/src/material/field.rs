//! A value of a material or of an image's use, for code that treats them all alike.

/// One of the fields of a `T`.
#[derive(Debug)]
pub struct Field<T> {
    /// Its name for programs, such as `base_color`.
    pub name: &'static str,
    /// Its number in a file.
    pub(crate) number: u8,
    pub(super) get: fn(&T) -> FieldValue<'_>,
    pub(super) set: fn(&mut T, usize, f32) -> Option<()>,
}

impl<T> Field<T> {
    /// Its value in `owner`.
    pub fn of<'a>(&self, owner: &'a T) -> FieldValue<'a> {
        (self.get)(owner)
    }

    /// Sets one of its [numbers](FieldValue::numbers). `None` if it has no such number or value.
    pub(crate) fn set(&self, owner: &mut T, component: usize, number: f32) -> Option<()> {
        (self.set)(owner, component, number)
    }
}

/// The value of a [`Field`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FieldValue<'a> {
    /// One float or several.
    Floats(&'a [f32]),
    /// On or off.
    Flag(bool),
    /// One of a few: its number and its name.
    Choice(u8, &'static str),
    /// A place in a list, or none.
    Index(Option<u32>),
}

impl<'a> FieldValue<'a> {
    /// The value as files hold it. No index is -1.
    pub fn numbers(self) -> impl Iterator<Item = f32> + use<'a> {
        let (floats, other) = match self {
            Self::Floats(floats) => (floats, None),
            Self::Flag(flag) => (&[][..], Some(flag.into())),
            Self::Choice(number, _) => (&[][..], Some(number.into())),
            Self::Index(index) => (&[][..], Some(index.map_or(-1.0, |index| index as f32))),
        };
        floats.iter().copied().chain(other)
    }
}

/// A type that a field can have.
pub(super) trait Value {
    fn value(&self) -> FieldValue<'_>;
    fn set(&mut self, component: usize, number: f32) -> Option<()>;
}

impl<const N: usize> Value for [f32; N] {
    fn value(&self) -> FieldValue<'_> {
        FieldValue::Floats(self)
    }

    fn set(&mut self, component: usize, number: f32) -> Option<()> {
        self.get_mut(component).map(|slot| *slot = number)
    }
}

impl Value for f32 {
    fn value(&self) -> FieldValue<'_> {
        FieldValue::Floats(std::slice::from_ref(self))
    }

    fn set(&mut self, component: usize, number: f32) -> Option<()> {
        (component == 0).then(|| *self = number)
    }
}

impl Value for bool {
    fn value(&self) -> FieldValue<'_> {
        FieldValue::Flag(*self)
    }

    fn set(&mut self, component: usize, number: f32) -> Option<()> {
        whole(component, number).map(|number| *self = number != 0)
    }
}

impl Value for u32 {
    fn value(&self) -> FieldValue<'_> {
        FieldValue::Index(Some(*self))
    }

    fn set(&mut self, component: usize, number: f32) -> Option<()> {
        whole(component, number).map(|number| *self = number)
    }
}

impl Value for Option<u32> {
    fn value(&self) -> FieldValue<'_> {
        FieldValue::Index(*self)
    }

    fn set(&mut self, component: usize, number: f32) -> Option<()> {
        whole(component, number).map(|number| *self = Some(number))
    }
}

/// The value of a field that is one whole number.
pub(super) fn whole(component: usize, number: f32) -> Option<u32> {
    (component == 0 && number as u32 as f32 == number).then_some(number as u32)
}

/// A table of [`Field`]s, from each one's name and number.
macro_rules! fields {
    ($($name:ident = $number:literal,)*) => {
        &[$(crate::material::field::Field {
            name: stringify!($name),
            number: $number,
            get: |owner| crate::material::field::Value::value(&owner.$name),
            set: |owner, component, number| crate::material::field::Value::set(&mut owner.$name, component, number),
        }),*]
    };
}
pub(super) use fields;

/// Enums that a field can have. The numbers are those in a file.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident = $number:literal, $word:literal;)* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$meta])* $variant = $number,)*
        }

        impl $name {
            /// Every choice, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl crate::material::field::Value for $name {
            fn value(&self) -> crate::material::field::FieldValue<'_> {
                crate::material::field::FieldValue::Choice(*self as u8, [$($word),*][*self as usize])
            }

            fn set(&mut self, component: usize, number: f32) -> Option<()> {
                Self::ALL.get(crate::material::field::whole(component, number)? as usize).map(|&choice| *self = choice)
            }
        }
    )*};
}
pub(super) use choices;
