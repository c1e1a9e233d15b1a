//! Numbers the different strings of a long column. R keeps each string once, so its address tells
//! it from the others, and its text need not be read.

use extendr_api::prelude::*;
use std::collections::HashMap;

/// The last string seen is remembered for so many classes of addresses, which spares most lookups.
const RECENT: usize = 1 << 14;
/// R's strings lie at least so many bytes apart.
const SPACING: usize = 56;

/// R's position of the first of each different string, and each string's number among those.
pub fn places(text: &Strings) -> (Vec<i32>, Robj) {
    // R gives an empty vector an address that a slice must not have.
    let strings = if text.is_empty() { &[] } else { text.as_slice() };
    let (mut firsts, mut numbers) = (Vec::new(), HashMap::new());
    let mut recent = vec![(0, 0); RECENT];
    let place = |(row, string): (usize, &Rstr)| {
        // SAFETY: the address is only compared.
        let address = unsafe { string.get() } as usize;
        let slot = &mut recent[address / SPACING % RECENT];
        if slot.0 != address {
            let number = numbers.entry(address).or_insert_with(|| {
                firsts.push(row as i32 + 1);
                firsts.len() as i32
            });
            *slot = (address, *number);
        }
        slot.1
    };
    let mut places: Robj = Integers::new(strings.len()).into();
    if !strings.is_empty() {
        let cells = places.as_integer_slice_mut().expect("integers").iter_mut();
        cells.zip(strings.iter().enumerate().map(place)).for_each(|(cell, number)| *cell = number);
    }
    (firsts, places)
}
