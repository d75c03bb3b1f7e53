"""Runs MED on SIGMORPHON 2016 task 2, beside Table 2 of Kann & Schütze (2016).

python launch/reinflection_2016.py --flagfile=launch/flags/sigmorphon2016.flags --preset=paper \
    --data_dir=data/sigmorphon2016 --work_dir=runs/paper
"""

from lib.published import REINFLECTION, show_table

from med_jax import PRESETS, Config
from med_jax.core.cli.commands import Command, run_script
from med_jax.training.languages import LanguagesOptions, run_languages

ROWS = {
    "Members, mean": "dev, members",
    "Members, deviation": "dev, their deviation",
    "Ensemble": "dev",
}


def experiment(options: LanguagesOptions, config: Config) -> None:
    """Train or resume an ensemble for each language, and write table.md of their dev accuracy."""
    names, outcome = run_languages(options, config)
    ours = {
        row: {name: figures[key] for name, figures in outcome.figures.items() if key in figures}
        for row, key in ROWS.items()
    }
    show_table(options.work_dir, names, ours | REINFLECTION)
    outcome.require_success()


if __name__ == "__main__":
    run_script(Command(experiment, LanguagesOptions, PRESETS))
