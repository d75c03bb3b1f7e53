"""Yoyodyne's side of benchmark_med.py; runs in Yoyodyne's own environment.

Usage: yoyodyne_peer.py FOLDER ACCELERATOR [MODEL]. The folder holds `train.tsv` and `predict.tsv`
as source, target and `;`-joined features. Each line on standard input is `train` (one epoch) or
`predict` (one pass), and is answered with one line: the examples or words per second. With MODEL,
the folder that such a process has left, it only prints the form of the word in `one.tsv`.
"""

import functools
import os
import sys
import time
from pathlib import Path
from typing import Any

import lightning
import torch
from yoyodyne import callbacks, data, models, trainers
from yoyodyne.models import modules

TRAIN_BATCH = 20
PREDICT_BATCH = 256


class Stopwatch(lightning.Callback):
    """Measures the time from the first batch to the last, which leaves out all set-up."""

    start: float | None = None
    seconds = 0.0

    def begin_batch(self, *_: Any, **__: Any) -> None:
        self.start = self.start or time.perf_counter()

    def end_batch(self, *_: Any, **__: Any) -> None:
        assert self.start is not None
        self.seconds = time.perf_counter() - self.start

    on_train_batch_start = on_predict_batch_start = begin_batch
    on_train_batch_end = on_predict_batch_end = end_batch


def build_model(tables: data.DataModule) -> models.SoftAttentionGRUModel:
    """Builds the model with the settings that Yoyodyne ships for Kann & Schütze (2016)."""
    return models.SoftAttentionGRUModel(
        source_encoder=modules.GRUEncoder(embedding_size=300, hidden_size=100, dropout=0.3),
        features_encoder=True,
        embedding_size=300,
        decoder_hidden_size=100,
        decoder_dropout=0.3,
        optimizer=functools.partial(torch.optim.Adadelta, lr=1.0),
        vocab_size=tables.vocab_size,
        target_vocab_size=tables.target_vocab_size,
        max_target_length=tables.max_target_length,
    )


def run(job: str, model: Any, tables: Any, scratch: Path, accelerator: str) -> float:
    """Runs one epoch of "train" or one pass of "predict", and returns the seconds that it took."""
    stopwatch = Stopwatch()
    trainer = trainers.Trainer(
        accelerator=accelerator,
        devices=1,
        max_epochs=1,
        limit_val_batches=0,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        callbacks=[callbacks.PredictionWriter(str(scratch / "answers.txt")), stopwatch],
    )
    tables.batch_size = TRAIN_BATCH if job == "train" else PREDICT_BATCH
    (trainer.fit if job == "train" else trainer.predict)(model, datamodule=tables)
    return stopwatch.seconds


def answer_one(folder: Path, accelerator: str, scratch: Path) -> None:
    """Loads the model in `scratch`, and prints its form for the word in `one.tsv`."""
    tables = data.DataModule(
        model_dir=str(scratch), predict=str(folder / "one.tsv"), features_col=3
    )
    model = build_model(tables)
    model.load_state_dict(torch.load(scratch / "weights.pt"))
    run("predict", model, tables, scratch, accelerator)
    print((scratch / "answers.txt").read_text(encoding="utf-8"), flush=True)


def serve(folder: Path, accelerator: str) -> None:
    """Runs each job that is named on standard input, and prints its rate."""
    answers, sys.stdout = sys.stdout, sys.stderr
    torch.set_num_threads(1)
    lightning.seed_everything(0)
    scratch = folder / str(os.getpid())
    rows = {
        job: (folder / f"{job}.tsv").read_text(encoding="utf-8").splitlines()
        for job in ("train", "predict")
    }
    tables = data.DataModule(
        model_dir=str(scratch),
        train=str(folder / "train.tsv"),
        predict=str(folder / "predict.tsv"),
        features_col=3,
        # At its default of 128, one word that never ends would cost Yoyodyne several batches.
        max_target_length=max(len(row.split("\t")[1]) for row in rows["train"] + rows["predict"]),
    )
    model = build_model(tables)
    for job in map(str.strip, sys.stdin):
        taken = run(job, model, tables, scratch, accelerator)
        torch.save(model.state_dict(), scratch / "weights.pt")
        print(len(rows[job]) / taken, file=answers, flush=True)


if __name__ == "__main__":
    if sys.argv[3:]:
        answer_one(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
    else:
        serve(Path(sys.argv[1]), sys.argv[2])
