"""Times a tagger beside UDPipe 1 trained on the same gold text, on the same cores and in one run.

It needs `pip install '.[benchmark]'`.

python launch/benchmark_tagger.py --model_dir=runs/de --gold=gold.conllu --input=test.conllu
"""

import dataclasses
import multiprocessing
import tempfile
from pathlib import Path
from typing import Any

from lib.timing import print_heading, report, seconds
from ufal import udpipe

import debias
from med_jax.core.cli.commands import Command, run_script
from med_jax.core.settings import INPUT, Settings, required, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(Settings):
    model_dir: str = required("A folder made by `debias train`.", path=INPUT)
    gold: str = required("The tagged text to train UDPipe on.", path=INPUT)
    input: str = required("The text to tag.", path=INPUT)
    rounds: int = setting(5, "Passes over the text to time on each side.", at_least=1)


def peer_sentence(words: list[str], tags: list[str] | None = None) -> Any:
    sentence = udpipe.Sentence()
    for place, word in enumerate(words):
        sentence.addWord(word).upostag = tags[place] if tags else ""
    return sentence


def train_peer(gold: str, path: Path) -> None:
    sentences = udpipe.Sentences()
    for sentence in debias.read_corpus(gold).sentences:
        sentences.push_back(peer_sentence(sentence.words, sentence.tags))
    # One tag for each word and nothing else, which is all that we give.
    only_tags = ";".join(
        f"{verb}_{x}=0" for verb in ("use", "provide") for x in ("lemma", "xpostag", "feats")
    )
    model = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), "none", only_tags, "none"
    )
    path.write_bytes(model)


def peer_rate(path: Path, text: list[list[str]]) -> float:
    """Words per second in one process, leaving out the loading of model and sentences."""
    model, sentences = udpipe.Model.load(str(path)), list(map(peer_sentence, text))
    taken = seconds(lambda: [model.tag(sentence, model.DEFAULT) for sentence in sentences])
    return sum(map(len, text)) / taken


def benchmark(options: Options) -> None:
    """Print the words per second of our whole ensemble and of one UDPipe process per core."""
    from med_jax.core.runtime import devices

    tagger, cores = debias.Tagger.load(options.model_dir), devices.core_count()
    text = debias.read_corpus(options.input, tokenizer=tagger.saved.tokenizer).words
    count = sum(map(len, text))
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(cores) as pool,
    ):
        path = Path(folder, "peer.udpipe")
        train_peer(options.gold, path)
        rounds = [
            (
                count / seconds(tagger.tag_batch, text),
                sum(pool.starmap(peer_rate, [(path, text)] * cores, chunksize=1)),
            )
            for _ in range(1 + options.rounds)
        ]
    print(f"{devices.describe_devices()}; {count:,} words.")
    print_heading("UDPipe")
    report("Tagging, words/s", rounds[1:])
    report("  first pass, compiling", rounds[:1])


if __name__ == "__main__":
    run_script(Command(benchmark, Options))
