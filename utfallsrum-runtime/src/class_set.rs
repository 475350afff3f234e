//! A set of the classes of one space, by position. It never allocates.

use utfallsrum_core::model::MOST_WITH_SPLIT_CLASSES;

const WORDS: usize = MOST_WITH_SPLIT_CLASSES.div_ceil(128);

/// Iterating takes the positions out of a copy of the set, in ascending order.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum ClassSet {
    Empty,
    /// The usual case, which is far cheaper to make and to search than the bits.
    One(usize),
    Many([u128; WORDS]),
}

impl ClassSet {
    pub(crate) fn insert(&mut self, class: usize) {
        match self {
            Self::Empty => *self = Self::One(class),
            Self::One(only) if *only == class => {}
            &mut Self::One(other) => {
                *self = Self::Many([0; WORDS]);
                self.insert(other);
                self.insert(class);
            }
            Self::Many(words) => words[class / 128] |= 1 << (class % 128),
        }
    }

    pub(crate) fn replace(&mut self, old: usize, new: usize) {
        match self {
            Self::Many(words) => words[old / 128] &= !(1 << (old % 128)),
            Self::Empty | Self::One(_) => *self = Self::Empty,
        }
        self.insert(new);
    }

    pub(crate) fn contains(&self, class: usize) -> bool {
        match self {
            Self::Empty => false,
            Self::One(only) => *only == class,
            Self::Many(words) => words[class / 128] >> (class % 128) & 1 == 1,
        }
    }
}

impl Iterator for ClassSet {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        match self {
            Self::Empty => None,
            &mut Self::One(only) => {
                *self = Self::Empty;
                Some(only)
            }
            Self::Many(words) => {
                let word = words.iter().position(|word| *word != 0)?;
                let bit = words[word].trailing_zeros();
                words[word] ^= 1 << bit;
                Some(word * 128 + bit as usize)
            }
        }
    }
}
