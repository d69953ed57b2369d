//! When a backup schedule fires.

use super::{Family, Input};
use crate::cron::{self, Schedule};
use crate::diagnostic::{Findings, Place, Rule, Severity};

pub(super) const FAMILY: Family =
    Family { rules: &[&INVALID, &NEVER_FIRES, &FIVE_FIELDS, &TOO_FREQUENT, &EITHER_DAY], check };

macro_rules! with_schedule {
    ($schedule:literal) => {
        concat!(
            "backups:\n  volumeSnapshot:\n    className: snapshots\n  scheduledBackups:\n    - name: regular\n",
            "      schedule: \"",
            $schedule,
            "\"\n"
        )
    };
}

pub const INVALID: Rule = Rule {
    id: "invalid-schedule",
    severity: Severity::Error,
    summary: "The operator cannot read the schedule",
    explanation: "A schedule has six fields: second, minute, hour, day of the month, month and weekday (0 to 6, from \
        Sunday). A field is a list of `*`, `?`, `N` or `N-M`, each with an optional `/STEP`. There is no `L`, `W`, \
        `#`, year or time zone. `@hourly`, `@daily`, `@weekly`, `@monthly`, `@yearly` and `@every 6h` also work.",
    wrong: with_schedule!("0 0 2 * * 7"),
    right: with_schedule!("0 0 2 * * SUN"),
};

pub const NEVER_FIRES: Rule = Rule {
    id: "schedule-never-fires",
    severity: Severity::Error,
    summary: "No date matches the schedule",
    explanation: "The operator admits the schedule and then makes no backup at all, not even the immediate one.",
    wrong: with_schedule!("0 0 2 30 2 *"),
    right: with_schedule!("0 0 2 28 2 *"),
};

const FIVE_FIELDS: Rule = Rule {
    id: "schedule-five-fields",
    severity: Severity::Warning,
    summary: "A crontab line is read with seconds first",
    explanation: "The operator takes the first field as the second, and the missing one as the weekday. So a line that \
        means 02:00 each day to cron starts a backup every hour.",
    wrong: with_schedule!("0 2 * * *"),
    right: with_schedule!("0 0 2 * * *"),
};

const TOO_FREQUENT: Rule = Rule {
    id: "schedule-too-frequent",
    severity: Severity::Warning,
    summary: "The schedule starts backups a minute or less apart",
    explanation: "A `*` in the second or minute field matches each second or minute. Every run is a full base backup, \
        so they queue up, load the server and fill the store.",
    wrong: with_schedule!("0 * 2 * * *"),
    right: with_schedule!("0 0 2 * * *"),
};

const EITHER_DAY: Rule = Rule {
    id: "schedule-either-day",
    severity: Severity::Warning,
    summary: "The schedule gives both days of the month and weekdays",
    explanation: "With both fields given, a date need match only one of them. `1-7` with `SUN` is not the first Sunday \
        of the month: it is the first seven days, and every Sunday.",
    wrong: with_schedule!("0 0 2 1-7 * SUN"),
    right: with_schedule!("0 0 2 * * SUN"),
};

fn check(input: &Input, findings: &mut Findings) {
    for schedule in &input.schedules {
        check_schedule(&schedule.spec.schedule, schedule.at("schedule"), findings);
    }
}

/// Checks the schedule `text`, which is written at `place`.
pub fn check_schedule(text: &str, place: Place, findings: &mut Findings) {
    let has_five_fields = cron::field_count(text) == Some(5);
    let finding = match text.parse::<Schedule>() {
        Err(error) => findings.report(&INVALID, place, format!("the schedule cannot be read: {error}")),
        Ok(schedule) if schedule.never_fires() => findings.report(&NEVER_FIRES, place, "no date matches this schedule"),
        Ok(schedule) if has_five_fields => {
            findings.report(&FIVE_FIELDS, place, format!("the first field is seconds, so this runs {schedule}"))
        }
        Ok(schedule) if is_too_frequent(&schedule) => {
            findings.report(&TOO_FREQUENT, place, format!("this runs {schedule}"))
        }
        Ok(schedule @ Schedule::Calendar(calendar)) if calendar.either_day => {
            let message = format!("a date need match only one of the two day fields, so this runs {schedule}");
            findings.report(&EITHER_DAY, place, message).help("write `*` in one of them")
        }
        Ok(_) => return,
    };
    if let Some((mended, schedule)) = as_crontab(text) {
        finding.help(format!("to run {schedule}, write \"{mended}\""));
    }
}

fn is_too_frequent(schedule: &Schedule) -> bool {
    match schedule {
        Schedule::Every(interval) => interval.as_secs() <= 60,
        Schedule::Calendar(calendar) => calendar.seconds.len() > 1 || calendar.minutes.len() == 60,
    }
}

/// The schedule that crontab's habits were meant to give: no seconds, or 7 for Sunday.
fn as_crontab(text: &str) -> Option<(String, Schedule)> {
    let mut fields: Vec<&str> = text.split_whitespace().collect();
    let written = fields.clone();
    if fields.len() == 5 {
        fields.insert(0, "0");
    }
    if let [_, _, _, _, _, weekday @ "7"] = &mut fields[..] {
        *weekday = "SUN";
    }
    let mended = fields.join(" ");
    let schedule = mended.parse::<Schedule>().ok().filter(|schedule| fields != written && !schedule.never_fires())?;
    Some((mended, schedule))
}
