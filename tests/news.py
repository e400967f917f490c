"""Seeded articles of made-up words, with known copies."""

import random

SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"]
LABELS = ("north", "south", "east")


def words(rng, count):
    return ["".join(rng.choices(SYLLABLES, k=3)) for _ in range(count)]


def report(id, seed=None, length=120, **fields):
    """Reports with one seed are copies of each other. The default seed is the id."""
    text = words(random.Random(str(id if seed is None else seed)), length)
    return {"id": id, "title": " ".join(text[:8]), "text": " ".join(text) + "."} | fields


def edited(record, id, rng, changes=2):
    """A copy with a few words changed, past its lead."""
    text = record["text"].split()
    for word in words(rng, changes):
        text[rng.randrange(len(text) // 2, len(text))] = word
    return record | {"id": id, "text": " ".join(text)}


def feed(count, seed=0, prefix="a"):
    """About a third are copies of an earlier one, whose id is in `original`."""
    rng, records = random.Random(seed), []
    for number in range(count):
        id = f"{prefix}{number}"
        if records and rng.random() < 1 / 3:
            records.append(edited(rng.choice(records), id, rng) | {"source": f"paper{number % 7}"})
        else:
            records.append(report(id, f"{seed} {id}", original=id, source="wire", label=rng.choice(LABELS)))
    return records


def grouped(keys):
    """A mapping from ids to group names, as a set of groups."""
    groups = {}
    for id, key in keys.items():
        groups.setdefault(key, set()).add(id)
    return set(map(frozenset, groups.values()))
