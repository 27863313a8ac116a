"""Share the cards among the markers."""

from collections import Counter, defaultdict

from nnkit.teach.records.kinds import Allocation
from nnkit.teach.records.store import RecordFolder

Markers = dict[str, list[int]]  # who has each card, by its id


def _share(given: Markers, cards: list[str], load: Counter[int]) -> None:
    """Even out the markers' `load`. Each gets one stretch, and so few questions, and like answers."""
    markers = []
    for _ in cards:
        markers.append(min(load, key=load.__getitem__))
        load[markers[-1]] += 1
    for card, marker in zip(cards, sorted(markers)):
        given[card] = [marker]


def _overlap(given: Markers, markers: int, overlap: int) -> None:
    """Give some of each marker's cards to the next one too, evenly spaced so that they are of all kinds."""
    for marker in range(1, markers + 1) if markers > 1 else []:
        theirs = [card for card in given if given[card][0] == marker]
        single = [card for card in theirs if len(given[card]) == 1]
        wanted = min(overlap - (len(theirs) - len(single)), len(single))
        for i in range(wanted):
            given[single[i * len(single) // wanted]].append(marker % markers + 1)


def allocate(records: RecordFolder, cards: list[str], waiting: set[str], markers: int, overlap: int) -> Markers:
    """Record who marks which card. `cards` are in the order of the pages, and those `waiting` have no mark yet.

    A card stays with its marker, who may have work on it that has not been imported. Only a new number of markers
    moves it.
    """
    earlier, given = defaultdict(list), Markers()
    for record in records.current(Allocation):
        earlier[record.card].append(record)
    is_new_number = markers != (records.setting("markers") or 1)
    for card in cards:
        had = earlier[card][-1].markers if earlier[card] and not (is_new_number and card in waiting) else []
        given[card] = [marker for marker in had if marker <= markers][: 2 if overlap else 1]
    nothing = dict.fromkeys(range(1, markers + 1), 0)
    load = Counter(nothing)
    load.update(marker for card in waiting for marker in given[card])
    _share(given, [card for card in cards if not given[card] and card in waiting], load)
    _share(given, [card for card in cards if not given[card]], Counter(nothing))
    _overlap(given, markers, overlap)
    for card in cards:
        if [each.markers for each in earlier[card]] != [given[card]]:
            records.add(Allocation(card=card, markers=given[card]), earlier[card])
    records.set("markers", markers)
    records.set("overlap", overlap)
    return given
