"""Load the attempts in tests/data/attempts.

Each subdirectory holds one NAME.py per attempt and, optionally, a manifest.toml with a [NAME]
table of metadata. Two more files define attempts as text replacements: known_mistakes.toml and
correct/mutations.toml.
"""

import importlib.util
import itertools
import tomllib
from pathlib import Path
from typing import NamedTuple

from tests.support.attempt_builder import build_attempt

ATTEMPTS_DIRECTORY = Path(__file__).resolve().parents[1] / "data" / "attempts"


class StoredAttempt(NamedTuple):
    """An attempt file. `metadata` is its table in the manifest, or empty if it has none."""

    path: Path
    source: str
    metadata: dict

    @property
    def faults(self):
        """One set of 1-based line numbers per fault."""
        return [set(line_numbers) for line_numbers in self.metadata.get("faults", [])]

    @property
    def operators(self):
        """The names of the repair operators that the patch must use."""
        return set(self.metadata.get("operators", []))

    @property
    def mistake_keys(self):
        """The keys of the mistakes that the grader must diagnose."""
        return set(self.metadata.get("mistakes", []))


class InjectedMistake(NamedTuple):
    """A skeleton attempt that fails `step`. `mistake_key` is None for an unlisted mistake."""

    source: str
    step: int
    mistake_key: str | None


def load_attempts(directory):
    """Return {name: StoredAttempt} for every NAME.py in `directory`, sorted by name.

    A relative `directory`, such as "repairable", is resolved against tests/data/attempts.
    """
    directory = ATTEMPTS_DIRECTORY / directory
    paths = {path.stem: path for path in sorted(directory.glob("*.py"))}
    assert paths, f"{directory} contains no attempts."
    manifest_path = directory / "manifest.toml"
    manifest = _read_toml(manifest_path) if manifest_path.exists() else {}
    missing_names = sorted(manifest.keys() - paths.keys())
    assert not missing_names, f"{manifest_path} lists attempts that have no file: {missing_names}."
    return {
        name: StoredAttempt(path, _read_source(path), manifest.get(name, {}))
        for name, path in paths.items()
    }


def read_attempt(attempt_id):
    """Return the source of the attempt file `attempt_id`, such as "correct/index_loops"."""
    return _read_source(ATTEMPTS_DIRECTORY / f"{attempt_id}.py")


def load_known_mistakes():
    """Return {name: InjectedMistake} for the mistakes that are in the grader's catalog."""
    return _load_injected_mistakes("known")


def load_unlisted_mistakes():
    """Return {name: InjectedMistake} for the mistakes that the grader must not diagnose."""
    return _load_injected_mistakes("unlisted")


def load_mutations():
    """Return {attempt name: {mutation name: {"old": text, "new": text}}} for correct/."""
    return _read_toml(ATTEMPTS_DIRECTORY / "correct" / "mutations.toml")


def build_mutated_attempt(attempt_name, *mutation_names):
    """Return the source of correct/`attempt_name` with the named mutations applied in order.

    Each mutation replaces only the first occurrence of its old text.
    """
    source = read_attempt(f"correct/{attempt_name}")
    mutations = load_mutations()[attempt_name]
    for name in mutation_names:
        old, new = mutations[name]["old"], mutations[name]["new"]
        assert old in source, f"The old text of mutation {name}, {old!r}, is not in the source."
        source = source.replace(old, new, 1)
    return source


def iter_all_attempts():
    """Yield (unique id, source) for every attempt file, single mutation and injected mistake."""
    for path in sorted(ATTEMPTS_DIRECTORY.rglob("*.py")):
        yield path.relative_to(ATTEMPTS_DIRECTORY).with_suffix("").as_posix(), _read_source(path)
    for attempt_name, mutations in load_mutations().items():
        for name in mutations:
            yield f"correct/{attempt_name}:{name}", build_mutated_attempt(attempt_name, name)
    for section in ("known", "unlisted"):
        for name, mistake in _load_injected_mistakes(section).items():
            yield f"{section}:{name}", mistake.source


def _load_injected_mistakes(section):
    """Return {name: InjectedMistake} for one top-level table of known_mistakes.toml."""
    mistakes = {}
    for name, entry in _read_toml(ATTEMPTS_DIRECTORY / "known_mistakes.toml")[section].items():
        replacements = itertools.chain.from_iterable(entry["replacements"])
        source = build_attempt(entry["variant"], *replacements)
        mistakes[name] = InjectedMistake(source, entry["step"], entry.get("mistake"))
    return mistakes


def _read_source(path):
    """Return the text of `path`, decoded as Python decodes a module."""
    return importlib.util.decode_source(path.read_bytes())


def _read_toml(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))
