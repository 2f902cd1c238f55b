"""The user's own algorithm on a command line: `--algorithm mine.py:Mine --boost 2`."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from qlearnlab.agents.algorithms import Algorithm
from qlearnlab.base.declared import Switch
from qlearnlab.cli.inputs import named_in_file
from qlearnlab.runs.settings import ALGORITHM, known_settings, own_settings


def algorithm_of(text: str) -> Algorithm:
    return ALGORITHM.check("algorithm", named_in_file(text, "Mine"))


def with_own_flags(words: Sequence[str]) -> Iterator[str]:
    """The parser knows only our settings, so a flag for one of the user's becomes an --option."""
    words = [
        part
        for word in words
        for part in (word.split("=", 1) if word.startswith("--algorithm=") else [word])
    ]
    texts = [text for flag, text in itertools.pairwise(words) if flag == "--algorithm"]
    own: dict[str, Any] = {}
    for text in filter(lambda text: ".py:" in text, ",".join(texts).split(",")):
        own |= own_settings(algorithm_of(text))
    remaining = iter(words)
    for word in remaining:
        flag, equals, value = word.partition("=")
        name = flag.removeprefix("--").replace("-", "_")
        name, is_off = (name, False) if name in own else (name.removeprefix("no_"), True)
        if not flag.startswith("--") or name not in own or name in known_settings():
            yield word
            continue
        if isinstance(own[name].kind, Switch) and not equals:
            value = str(not is_off)
        elif not equals:
            value = next(remaining, "")
        yield f"--option={name}={value}"
