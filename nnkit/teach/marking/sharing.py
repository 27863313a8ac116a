"""Share the cards among the markers."""

from collections import Counter

from nnkit.teach.grading.pile import Pile


def _share(pile: Pile, cards: list[str], waiting: set[str]) -> None:
    """Even out what waits to be marked. Each marker gets one stretch, and so few questions, and like answers."""
    load = Counter(dict.fromkeys(range(1, pile.markers + 1), 0))
    load.update(marker for card in waiting for marker in pile.cards[card].markers)
    markers = []
    for _ in cards:
        markers.append(min(load, key=load.__getitem__))
        load[markers[-1]] += 1
    for card, marker in zip(cards, sorted(markers)):
        pile.cards[card].markers = [marker]


def _overlap(pile: Pile, cards: list[str]) -> None:
    """Some of each marker's cards go to the next one too, evenly spaced so that they are of all kinds."""
    for marker in range(1, pile.markers + 1) if pile.markers > 1 else []:
        theirs = [card for card in cards if pile.cards[card].markers[0] == marker]
        single = [card for card in theirs if len(pile.cards[card].markers) == 1]
        wanted = min(pile.overlap - (len(theirs) - len(single)), len(single))
        for i in range(wanted):
            pile.cards[single[i * len(single) // wanted]].markers.append(marker % pile.markers + 1)


def share(pile: Pile, cards: list[str], waiting: set[str], markers: int, overlap: int) -> None:
    """`cards` are in the order of the pages, and those `waiting` have no mark yet.

    A card stays with its marker, who may have work on it that has not been imported. Only a new number of markers
    moves it.
    """
    for name, card in pile.cards.items():
        if markers != pile.markers and name in waiting:
            card.markers = []
        card.markers = [marker for marker in card.markers if marker <= markers][: 2 if overlap else 1]
    pile.markers, pile.overlap = markers, overlap
    unshared = [card for card in cards if not pile.cards[card].markers]
    _share(pile, [card for card in unshared if card in waiting], waiting)
    _share(pile, [card for card in unshared if card not in waiting], set())
    _overlap(pile, cards)
