//! From the columns of an export to each tag's readings in the order of time.

use crate::error::{Result, intact};
use crate::math::stats::mean;
use crate::runtime::Control;
use crate::typed;

typed! {
    /// One column of values. A missing time is no reading, and a missing value is a bad one.
    pub struct Source<'a> {
        pub times: &'a [f64],
        pub values: &'a [f64],
        /// The tags that it holds and, if they may be several, each row's position among them.
        pub tags: Vec<usize>,
        pub places: Option<&'a [i32]>,
        /// Whether a missing value is no reading, and an infinite one a bad one, as in a wide
        /// table.
        pub sparse: bool,
    }
}

impl Source<'_> {
    pub fn check(&self) -> Result<()> {
        let rows = self.times.len();
        intact(self.values.len() == rows && self.places.is_none_or(|all| all.len() == rows), "rows")
    }

    /// The position among its tags of the one that has a reading in the `row`.
    #[inline]
    pub fn place(&self, row: usize) -> Option<usize> {
        let place = self.places.map_or(0, |places| (places[row] as usize).wrapping_sub(1));
        let is_absent = !self.times[row].is_finite() || (self.sparse && self.values[row].is_nan());
        (place < self.tags.len() && !is_absent).then_some(place)
    }
}

#[derive(Default, Clone)]
pub struct Readings {
    pub times: Vec<f64>,
    pub values: Vec<f64>,
}

/// Each thread reads the sources from start to end and keeps its own tags, which is far quicker
/// than picking one tag's rows from all over a long table.
pub fn by_tag(sources: &[Source], tags: usize, control: &Control) -> Result<Vec<Readings>> {
    sources.iter().try_for_each(Source::check)?;
    intact(sources.iter().all(|source| source.tags.iter().all(|&tag| tag < tags)), "tags")?;
    let share = tags.div_ceil(rayon::current_num_threads()).max(1);
    let gather = |part: usize| {
        let own = part * share..tags.min((part + 1) * share);
        let is_relevant = |source: &&Source| source.tags.iter().any(|tag| own.contains(tag));
        let mut counts = vec![0; tags];
        for source in sources.iter().filter(is_relevant) {
            let Some(places) = source.places else {
                counts[source.tags[0]] += source.times.len();
                continue;
            };
            let tag_at = |&place: &i32| source.tags.get((place as usize).wrapping_sub(1));
            places.iter().filter_map(tag_at).for_each(|&tag| counts[tag] += 1);
        }
        let room = |&count: &usize| Readings {
            times: Vec::with_capacity(count),
            values: Vec::with_capacity(count),
        };
        let mut gathered: Vec<Readings> = counts[own.clone()].iter().map(room).collect();
        for source in sources.iter().filter(is_relevant) {
            control.check()?;
            for row in 0..source.times.len() {
                let Some(place) = source.place(row) else { continue };
                if let Some(tag) = gathered.get_mut(source.tags[place].wrapping_sub(own.start)) {
                    tag.times.push(source.times[row]);
                    tag.values.push(source.values[row]);
                }
            }
        }
        Ok(gathered)
    };
    Ok(control.each(tags.div_ceil(share), gather)?.into_iter().flatten().collect())
}

impl Readings {
    /// Leaves one reading for each time, in order, with NaN for a bad one or one of the `codes`.
    /// Different numbers at one time give their mean, and different labels the first by number, so
    /// the order of the rows never matters. Returns the number of such times.
    pub fn settle(&mut self, is_label: bool, codes: &[f64]) -> usize {
        let is_bad = |value: &&mut f64| !value.is_finite() || codes.contains(value);
        self.values.iter_mut().filter(is_bad).for_each(|value| *value = f64::NAN);
        if self.times.is_sorted_by(|earlier, later| earlier < later) {
            return 0;
        }
        let mut pairs: Vec<(f64, f64)> = self.times.drain(..).zip(self.values.drain(..)).collect();
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let (mut conflicts, mut good) = (0, Vec::new());
        for same_time in pairs.chunk_by(|a, b| a.0 == b.0) {
            good.clear();
            good.extend(same_time.iter().map(|pair| pair.1).filter(|value| !value.is_nan()));
            good.dedup();
            conflicts += usize::from(good.len() > 1);
            self.times.push(same_time[0].0);
            self.values.push(match good[..] {
                [] => f64::NAN,
                [first, ..] if is_label || good.len() == 1 => first,
                _ => mean(&good),
            });
        }
        conflicts
    }
}
