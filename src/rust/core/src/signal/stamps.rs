//! Reads timestamps from text with chrono's parser. A stamp is read only if its formats account for
//! every character. R chooses the formats (see R/read-time-spelling.R).

use crate::data::record::{Owned, positions};
use crate::error::Result;
use crate::runtime::Control;
use crate::{record, typed};
use chrono::format::{Item, Numeric, Parsed, StrftimeItems, parse_and_remainder};
use chrono::{Datelike, NaiveDate, NaiveTime};
use rayon::prelude::*;
use std::ops::RangeInclusive;

/// Stamps come in blocks of so many, each ended by a zero byte. A string for each stamp would take
/// longer to make than to read.
pub const STAMPS_PER_BLOCK: usize = 1 << 16;
/// chrono would also take two digits for a year of the first century.
const YEARS: RangeInclusive<i32> = 1000..=9999;
/// The offsets from UTC that clocks have, in seconds.
const OFFSETS: RangeInclusive<i32> = -12 * 3600..=14 * 3600;

typed! {
    /// A stamp has one format of the first part, and may go on with one of each later part in turn.
    pub struct Spelling<'a> { pub parts: Vec<Part<'a>> }
    pub struct Part<'a> { pub formats: &'a [String] }
}

struct Format<'a> {
    items: Vec<Item<'a>>,
    /// Numbers with nothing between them must have all their digits, or "100" could be 10:00.
    least_digits: usize,
    is_utc: bool,
}

impl<'a> Format<'a> {
    fn new(format: &'a str) -> Format<'a> {
        let width = |item: &Item| match item {
            Item::Numeric(Numeric::Year, _) => Some(4),
            Item::Numeric(Numeric::Ordinal, _) => Some(3),
            Item::Numeric(..) => Some(2),
            _ => None,
        };
        // To chrono a space is any number of them, also none.
        let first_space = format.starts_with(' ').then_some(Item::Literal(" "));
        let items: Vec<Item> = first_space.into_iter().chain(StrftimeItems::new(format)).collect();
        let is_compact = items.windows(2).any(|pair| pair.iter().all(|item| width(item).is_some()));
        let least_digits = if is_compact { items.iter().filter_map(width).sum() } else { 0 };
        let is_utc = ["Z", "UTC", "GMT"].iter().any(|zone| format.ends_with(zone));
        Format { items, least_digits, is_utc }
    }

    /// Reads the start of the `text` into the `fields`, and returns the rest.
    fn read<'t>(&self, text: &'t str, fields: &mut Parsed) -> Option<&'t str> {
        let rest = parse_and_remainder(fields, text, self.items.iter()).ok()?;
        if self.is_utc {
            fields.set_offset(0).ok()?;
        }
        let digits = text[..text.len() - rest.len()].bytes().filter(u8::is_ascii_digit);
        (self.least_digits == 0 || digits.count() >= self.least_digits).then_some(rest)
    }
}

/// Seconds since 1970: an instant if the stamp gives its zone, and else what some clock showed.
#[derive(Clone, Copy)]
struct Moment {
    seconds: f64,
    is_instant: bool,
}

/// What the first part of a stamp says. A month stands for its first day, and a time of day alone
/// for that of 1 January 1970.
fn date_of(fields: &mut Parsed) -> Option<NaiveDate> {
    if fields.month().is_some() && fields.day().is_none() {
        fields.set_day(1).ok()?;
    }
    let has_time = fields.hour_mod_12().is_some() || fields.timestamp().is_some();
    let has_date = !has_time || fields.day().or(fields.ordinal()).is_some();
    let date = if has_date { fields.to_naive_date().ok()? } else { NaiveDate::default() };
    YEARS.contains(&date.year()).then_some(date)
}

impl Moment {
    /// A date alone stands for its midnight.
    fn of(date: NaiveDate, fields: &mut Parsed) -> Option<Moment> {
        if let Some(seconds) = fields.timestamp() {
            return Some(Moment { seconds: seconds as f64, is_instant: true });
        }
        let has_time = fields.hour_mod_12().is_some();
        if has_time && fields.minute().is_none() {
            fields.set_minute(0).ok()?;
        }
        let time = if has_time { fields.to_naive_time().ok()? } else { NaiveTime::MIN };
        let (shown, offset) = (date.and_time(time).and_utc(), fields.offset().unwrap_or(0));
        let fraction = f64::from(shown.timestamp_subsec_nanos()) / 1e9;
        OFFSETS.contains(&offset).then_some(Moment {
            seconds: (shown.timestamp() - i64::from(offset)) as f64 + fraction,
            is_instant: fields.offset().is_some(),
        })
    }
}

/// How a stamp begins: its `text` before a `part`, and what that says.
struct Start<'t> {
    text: &'t str,
    part: usize,
    date: NaiveDate,
    fields: Parsed,
}

struct Reader<'a, 't> {
    parts: Vec<Vec<Format<'a>>>,
    /// That of the last stamp before its time of day. Most stamps begin as the one before them
    /// does.
    start: Option<Start<'t>>,
}

impl<'a, 't> Reader<'a, 't> {
    fn new(spelling: &Spelling<'a>) -> Self {
        let formats = |part: &Part<'a>| part.formats.iter().map(|text| Format::new(text)).collect();
        Reader { parts: spelling.parts.iter().map(formats).collect(), start: None }
    }

    fn read(&mut self, stamp: &'t str) -> Option<Moment> {
        let stamp = stamp.trim_ascii();
        let resumed = self.start.as_ref().and_then(|start| {
            let rest = stamp.strip_prefix(start.text)?;
            let splits_a_number = start.text.ends_with(is_digit) && rest.starts_with(is_digit);
            self.read_rest(stamp, start, None).filter(|_| !splits_a_number)
        });
        resumed.or_else(|| {
            let empty =
                Start { text: "", part: 0, date: NaiveDate::default(), fields: Parsed::new() };
            let mut start = None;
            let moment = self.read_rest(stamp, &empty, Some(&mut start));
            self.start = start;
            moment
        })
    }

    /// Reads what follows the `start` of a stamp. The start before its time of day is `kept`.
    fn read_rest(
        &self,
        stamp: &'t str,
        start: &Start,
        mut kept: Option<&mut Option<Start<'t>>>,
    ) -> Option<Moment> {
        self.parts.get(start.part)?.iter().find_map(|format| {
            let mut fields = start.fields.clone();
            let rest = format.read(&stamp[start.text.len()..], &mut fields)?;
            let date = if start.part == 0 { date_of(&mut fields)? } else { start.date };
            if rest.is_empty() {
                return Moment::of(date, &mut fields);
            }
            let next = Start {
                text: &stamp[..stamp.len() - rest.len()],
                part: start.part + 1,
                date,
                fields,
            };
            let moment = self.read_rest(stamp, &next, kept.as_deref_mut())?;
            if let Some(kept) = kept.as_deref_mut().filter(|_| next.fields.hour_mod_12().is_none())
            {
                kept.get_or_insert(next);
            }
            Some(moment)
        })
    }
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

fn stamps_of(block: &str) -> impl Iterator<Item = &str> {
    block.split_terminator('\0')
}

/// How many of the `stamps` each of the `spellings` reads.
pub fn count_readable(stamps: &[String], spellings: &[Spelling]) -> Vec<f64> {
    let count = |spelling: &Spelling| {
        let mut reader = Reader::new(spelling);
        stamps.iter().filter(|stamp| reader.read(stamp).is_some()).count() as f64
    };
    spellings.iter().map(count).collect()
}

/// The `seconds` of the stamps in the `blocks`, and the rows that are `unread` but not blank.
/// `is_instant` is one flag if the stamps are all of a kind, and else has one for each.
pub fn read(blocks: &[String], spelling: &Spelling, control: &Control) -> Result<Owned> {
    let in_last_block = blocks.last().map_or(0, |block| stamps_of(block).count());
    let count = blocks.len().saturating_sub(1) * STAMPS_PER_BLOCK + in_last_block;
    let (mut seconds, mut is_instant) = (vec![0.0; count], vec![false; count]);
    let read_block = |(number, (seconds, is_instant)): (usize, (&mut [f64], &mut [bool]))| {
        let mut reader = Reader::new(spelling);
        let (mut unread, mut last_stamp, mut moment) = (Vec::new(), "", None);
        for (i, stamp) in stamps_of(&blocks[number]).enumerate() {
            // The tags of a long table often share their stamp.
            if stamp != last_stamp {
                (last_stamp, moment) = (stamp, reader.read(stamp));
            }
            seconds[i] = moment.map_or(f64::NAN, |moment: Moment| moment.seconds);
            is_instant[i] = moment.is_some_and(|moment| moment.is_instant);
            if moment.is_none() && !stamp.trim_ascii().is_empty() {
                unread.push(number * STAMPS_PER_BLOCK + i);
            }
        }
        control.step().map(|()| unread)
    };
    control.expect(blocks.len());
    let by_block =
        seconds.par_chunks_mut(STAMPS_PER_BLOCK).zip(is_instant.par_chunks_mut(STAMPS_PER_BLOCK));
    let unread: Vec<Vec<usize>> = by_block.enumerate().map(read_block).collect::<Result<_>>()?;
    if !is_instant.contains(&true) {
        is_instant = vec![false];
    } else if seconds.iter().zip(&is_instant).all(|(time, &flag)| flag || time.is_nan()) {
        is_instant = vec![true];
    }
    let unread = positions(&unread.concat());
    Ok(record!("seconds" => seconds, "is_instant" => is_instant, "unread" => unread))
}
