//! A checksum of R data that is the same in every R, locale and encoding.
//!
//! Saved objects hold it, so what it covers must never change. It leaves out what may differ after
//! a round trip: text beyond ASCII, the bits of a NaN, and the bodies of functions.

use extendr_api::prelude::*;
use xxhash_rust::xxh3::Xxh3;

/// Deeper data is not covered, which keeps a long chain of calls from overflowing the stack.
const DEEPEST: usize = 100;

pub fn of(object: &Robj) -> String {
    let mut hash = Xxh3::new();
    add(object, 0, &mut hash);
    format!("{:016x}", hash.digest())
}

fn add(object: &Robj, depth: usize, hash: &mut Xxh3) {
    if depth > DEEPEST {
        return;
    }
    let tag = match object.rtype() {
        // R gives an empty vector an address that a slice must not have.
        Rtype::Doubles | Rtype::Integers | Rtype::Logicals | Rtype::Strings
            if object.len() == 0 =>
        {
            b'0'
        }
        Rtype::Doubles => {
            let bits = |value: &f64| if value.is_nan() { u64::MAX } else { value.to_bits() };
            add_numbers(object.as_real_slice(), |value| bits(value).to_le_bytes(), hash);
            b'd'
        }
        Rtype::Integers => {
            add_numbers(object.as_integer_slice(), |value| value.to_le_bytes(), hash);
            b'i'
        }
        Rtype::Logicals => {
            add_numbers(
                object.as_logical_slice(),
                |flag| [u8::from(flag.is_true()), u8::from(flag.is_na())],
                hash,
            );
            b'l'
        }
        Rtype::Strings => {
            object.as_str_iter().into_iter().flatten().for_each(|text| add_text(text, hash));
            b's'
        }
        Rtype::List => {
            object
                .as_list()
                .iter()
                .flat_map(List::values)
                .for_each(|item| add(&item, depth + 1, hash));
            b'L'
        }
        Rtype::Language => {
            object
                .as_language()
                .iter()
                .flat_map(Language::values)
                .for_each(|item| add(&item, depth + 1, hash));
            b'c'
        }
        Rtype::Symbol => {
            // In the C locale, R spells other symbols with escapes.
            let symbol = object.as_symbol().expect("a symbol");
            let plain = symbol.as_str().is_ascii() && !symbol.as_str().contains('<');
            add_text(if plain { symbol.as_str() } else { "" }, hash);
            b'y'
        }
        Rtype::Null => b'n',
        _ => b'o',
    };
    hash.update(&[tag]);
    if b"diLs".contains(&tag) {
        let attributes = [names_symbol(), dim_symbol()].map(|name| object.get_attrib(name));
        attributes.iter().flatten().for_each(|attribute| add(attribute, depth + 1, hash));
    }
}

fn add_numbers<T, const N: usize>(
    values: Option<&[T]>,
    bytes: impl Fn(&T) -> [u8; N],
    hash: &mut Xxh3,
) {
    let mut block = [[0; N]; 512];
    for chunk in values.unwrap_or_default().chunks(block.len()) {
        block.iter_mut().zip(chunk).for_each(|(to, value)| *to = bytes(value));
        hash.update(block[..chunk.len()].as_flattened());
    }
}

fn add_text(text: &str, hash: &mut Xxh3) {
    hash.update(&text.bytes().filter(u8::is_ascii).chain([0]).collect::<Vec<_>>());
}
