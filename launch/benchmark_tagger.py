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

# UDPipe's options to predict one tag for each word and nothing else, as our tagger does.
POS_ONLY = "use_lemma=0;use_xpostag=0;use_feats=0;provide_lemma=0;provide_xpostag=0;provide_feats=0"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(Settings):
    model_dir: str = required("A folder made by `debias train`.", path=INPUT)
    gold: str = required("The tagged text to train UDPipe on.", path=INPUT)
    input: str = required("The text to tag.", path=INPUT)
    rounds: int = setting(5, "Passes over the text to time on each side.", at_least=1)


def peer_sentence(words: list[str], tags: list[str] | None = None) -> Any:
    """Converts words, and any tags, to a UDPipe sentence."""
    sentence = udpipe.Sentence()
    for place, word in enumerate(words):
        sentence.addWord(word).upostag = tags[place] if tags else ""
    return sentence


def train_peer(gold: str, path: Path) -> None:
    """Trains a UDPipe tagger on the `gold` file, and writes it to `path`."""
    sentences = udpipe.Sentences()
    for sentence in debias.read_corpus(gold).sentences:
        sentences.push_back(peer_sentence(sentence.words, sentence.tags))
    model = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), "none", POS_ONLY, "none"
    )
    path.write_bytes(model)


def peer_rate(path: Path, text: list[list[str]]) -> float:
    """Returns UDPipe's words per second in one process, not counting the time to load."""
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
        rounds = []
        for _ in range(1 + options.rounds):
            ours = count / seconds(tagger.tag_batch, text)
            theirs = sum(pool.starmap(peer_rate, [(path, text)] * cores, chunksize=1))
            rounds.append((ours, theirs))
    print(f"{devices.describe_devices()}; {count:,} words.")
    print_heading("UDPipe")
    report("Tagging, words/s", rounds[1:])
    report("  first pass, compiling", rounds[:1])


if __name__ == "__main__":
    run_script(Command(benchmark, Options))
