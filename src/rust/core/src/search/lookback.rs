//! What is settled before the main search: which looks back in time help, each input's dead time,
//! and whose outliers to replace.

use super::input_sets::{InputSet, sample};
use super::pilots::{Choice, Judge, Pilots, WORTHWHILE};
use super::problem::Problem;
use super::{dead_time, fences};
use crate::data::dataset::TargetKind;
use crate::error::Result;
use crate::math::stats::all;
use crate::model::feature::{Feature, Features, GROUPS, Group, Rule};
use crate::model::recipe::{Changes, Cleaning, FeatureSet};
use crate::runtime::Control;

/// Dead times are estimated on the last so many rows.
const DEAD_TIME_ROWS: usize = 3_000;

pub struct InputPlan {
    /// The main set, and any others. The second has fewer columns, or no more.
    pub sets: Vec<(Form, InputSet)>,
    /// The last known target alone, if there is one.
    pub last_known: Option<InputSet>,
    /// Positions in [`GROUPS`].
    pub offered: Choice,
    pub kept: Choice,
    /// The inputs whose outliers are replaced in the final model.
    pub fenced: Choice,
    /// With lags, each numeric input and the lag at which it clearly acts.
    pub dead_times: Vec<(usize, Option<usize>)>,
}

/// How the lags are put to a learner.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    All,
    /// Each input at its dead time alone.
    DeadTime,
    /// As steps from one row to the next.
    Changes,
}

impl Form {
    pub fn label(self) -> &'static str {
        ["all", "dead time", "changes"][self as usize]
    }

    fn for_groups(groups: &Choice) -> &'static [Form] {
        match [Group::Lags, Group::Known].map(|group| groups.contains(&(group as usize))) {
            [true, true] => &[Form::Changes, Form::DeadTime, Form::All],
            [true, false] => &[Form::All, Form::DeadTime, Form::Changes],
            [false, true] => &[Form::Changes, Form::All],
            [false, false] => &[Form::All],
        }
    }
}

struct Planner<'a> {
    features: &'a Features,
    /// For each numeric input, its readings by lag.
    lagged: Vec<Vec<usize>>,
    /// For the final model and each split, those inputs' dead times.
    dead_times: Vec<Vec<Option<usize>>>,
    splits: usize,
    kind: TargetKind,
}

pub fn plan(
    problem: &Problem,
    features: &Features,
    pilots: &Pilots,
    control: &Control,
) -> Result<InputPlan> {
    let is_offered =
        |&k: &usize| features.0.iter().any(|feature| feature.kind.group == Some(GROUPS[k].0));
    let offered: Choice = (0..GROUPS.len()).filter(is_offered).collect();
    let mut planner = Planner::new(features, problem.splits.len(), problem.data.target.kind);
    if offered.contains(&(Group::Lags as usize)) {
        planner.dead_times =
            control.try_map(planner.splits + 1, |k| planner.estimate(problem, k, control))?;
    }
    let none = [Choice::new()];
    let groups = if offered.is_empty() {
        none.to_vec()
    } else {
        let sets_of = |groups: &Choice| {
            let sets =
                planner.sets(std::slice::from_ref(groups), &none).into_iter().map(|set| set.1);
            Ok(sets.filter(|set| !set.feature_set(0).columns.is_empty()).collect())
        };
        pilots.choose_by_split(
            problem,
            |errors| search_groups(&offered, errors),
            sets_of,
            control,
        )?
    };
    let suspects = fences::suspects(&problem.data.x, features, &planner.columns(&groups[0]));
    let fenced = if suspects.is_empty() {
        none.to_vec()
    } else {
        let sets_of = |inputs: &Choice| {
            Ok(vec![planner.set(Form::All, &groups, std::slice::from_ref(inputs))])
        };
        let search = |errors: &mut Judge| fences::search(&suspects, errors);
        // Outliers harm a linear model most, so the other pilots only have to confirm what helps
        // it.
        let proposed = pilots.first().choose_by_split(problem, search, sets_of, control)?;
        let confirm = |errors: &mut Judge| {
            let compared = errors(&[Choice::new(), proposed[0].clone()])?;
            Ok(if compared[1] < WORTHWHILE * compared[0] {
                proposed[0].clone()
            } else {
                Choice::new()
            })
        };
        if proposed[0].is_empty() {
            none.to_vec()
        } else {
            pilots.choose_by_split(problem, confirm, sets_of, control)?
        }
    };
    let known = features.which(|feature| matches!(feature.kind.rule, Rule::Known));
    let inputs = planner.lagged.iter().map(|readings| features.0[readings[0]].input);
    Ok(InputPlan {
        sets: planner.sets(&groups, &fenced),
        last_known: known
            .first()
            .filter(|_| planner.kind == TargetKind::Number)
            .map(|&j| InputSet { feature_sets: vec![planner.feature_set(vec![j], &none[0])] }),
        dead_times: inputs.zip(planner.dead_times.first().into_iter().flatten().copied()).collect(),
        kept: groups[0].clone(),
        fenced: fenced[0].clone(),
        offered,
    })
}

/// Lags and the known target often help only together, so all their combinations are tried. The
/// other groups then join one by one.
fn search_groups(offered: &Choice, errors: &mut Judge) -> Result<Choice> {
    let (lags, known) = (Group::Lags as usize, Group::Known as usize);
    let mut main = vec![vec![], vec![lags], vec![known], vec![lags, known]];
    main.retain(|groups| groups.iter().all(|group| offered.contains(group)));
    let of_main = errors(&main)?;
    let least = of_main.iter().copied().fold(f64::INFINITY, f64::min);
    let best = of_main.iter().position(|error| WORTHWHILE * error <= least).unwrap_or(0);
    let (mut kept, mut error) = (main.swap_remove(best), of_main[best]);
    for &group in offered.iter().filter(|&&group| group != lags && group != known) {
        let with_group = [&kept[..], &[group]].concat();
        let lower = errors(std::slice::from_ref(&with_group))?[0];
        if lower < WORTHWHILE * error {
            (kept, error) = (with_group, lower);
        }
    }
    Ok(kept)
}

impl<'a> Planner<'a> {
    fn new(features: &'a Features, splits: usize, kind: TargetKind) -> Self {
        let mut readings = features.which(|feature| feature.kind.is_reading());
        readings.sort_by_key(|&j| features.0[j].input);
        let lagged = readings.chunk_by(|&a, &b| features.0[a].input == features.0[b].input);
        Planner {
            features,
            lagged: lagged.map(<[usize]>::to_vec).collect(),
            dead_times: Vec::new(),
            splits,
            kind,
        }
    }

    fn estimate(
        &self,
        problem: &Problem,
        split: usize,
        control: &Control,
    ) -> Result<Vec<Option<usize>>> {
        // A spike says nothing about timing, and would drown the rest.
        let feature_set = self.feature_set(self.lagged.concat(), &all(self.features.0.len()));
        let rows = problem.training_of(split).rows;
        let recent = &rows[rows.len().saturating_sub(DEAD_TIME_ROWS)..];
        let known = sample(&problem.data, &feature_set, recent, DEAD_TIME_ROWS, true);
        let mut places = 0..;
        let lagged: Vec<Vec<usize>> = self
            .lagged
            .iter()
            .map(|readings| places.by_ref().take(readings.len()).collect())
            .collect();
        let lags = dead_time::estimate(&known.x, &known.target.values, &lagged, control)?;
        Ok(lags.into_iter().map(|(lag, clear)| clear.then_some(lag)).collect())
    }

    fn columns(&self, groups: &Choice) -> Vec<usize> {
        let is_in = |feature: &Feature| {
            feature.kind.group.is_none_or(|group| groups.contains(&(group as usize)))
        };
        self.features.which(|feature| feature.kind.learned && is_in(feature))
    }

    fn feature_set(&self, columns: Vec<usize>, fenced_inputs: &Choice) -> FeatureSet {
        let fenced = self
            .features
            .which(|feature| feature.kind.is_reading() && fenced_inputs.contains(&feature.input));
        let coded = self.features.which(|feature| matches!(feature.kind.rule, Rule::Code));
        FeatureSet::new(columns, Some(Cleaning { fenced, coded }))
    }

    /// `groups` and `fenced` hold the choice of the final model and of each split, or one for all.
    fn sets(&self, groups: &[Choice], fenced: &[Choice]) -> Vec<(Form, InputSet)> {
        Form::for_groups(&groups[0])
            .iter()
            .map(|&form| (form, self.set(form, groups, fenced)))
            .collect()
    }

    fn set(&self, form: Form, groups: &[Choice], fenced: &[Choice]) -> InputSet {
        let feature_set = |split: usize| {
            let of_split = |choices: &'_ [Choice]| choices[split.min(choices.len() - 1)].clone();
            let (groups, mut columns) = (of_split(groups), self.columns(&of_split(groups)));
            if form == Form::DeadTime && groups.contains(&(Group::Lags as usize)) {
                columns.retain(|&j| !self.features.0[j].kind.is_reading());
                let lags = self.dead_times[split].iter().map(|lag| lag.unwrap_or(0));
                columns.extend(self.lagged.iter().zip(lags).map(|(readings, lag)| readings[lag]));
                columns.sort_unstable();
            }
            let changes =
                (form == Form::Changes).then(|| changes(self.features, &columns, self.kind));
            FeatureSet { changes, ..self.feature_set(columns, &of_split(fenced)) }
        };
        InputSet { feature_sets: (0..=self.splits).map(feature_set).collect() }
    }
}

/// Pairs each lag among the `columns` with the next newer one. Only numbers have an anchor.
pub fn changes(features: &Features, columns: &[usize], kind: TargetKind) -> Changes {
    let is_known = |feature: &Feature| matches!(feature.kind.rule, Rule::Known);
    let key = |feature: &Feature| (feature.input, is_known(feature), feature.size as usize);
    let series = columns.iter().map(|&j| &features.0[j]).zip(0..);
    let series: Vec<(&Feature, usize)> =
        series.filter(|(feature, _)| feature.kind.is_reading() || is_known(feature)).collect();
    let places: std::collections::BTreeMap<_, usize> =
        series.iter().map(|&(feature, place)| (key(feature), place)).collect();
    let pair = |&(feature, place): &(&Feature, usize)| {
        let (input, known, size) = key(feature);
        Some((place, *places.get(&(input, known, size.checked_sub(1)?))?))
    };
    let (older, newer) = series.iter().filter_map(pair).unzip();
    let anchor = series
        .iter()
        .filter(|(feature, _)| {
            is_known(feature) && feature.size == 1.0 && kind == TargetKind::Number
        })
        .map(|&(_, place)| place);
    Changes { older, newer, anchor: anchor.collect() }
}
