"""Choose the questions that go on one side of paper, take five minutes, and do not give one another away."""

from itertools import combinations, permutations

from nnkit.teach.viva.questions import Listing, SheetSection, VivaQuestion, rows_of

QUESTIONS, MOST_EFFORT = 3, 60
WHOLE_UP_TO, LONGEST_LISTING = 14, 30  # printed rows
# The page's height, and what a heading and a question's box take of it, all in rows of code
PAGE, HEADING, BOX, LETTERS_IN_A_ROW = 54, 2, 4.2, 90

Choice = tuple[tuple[Listing, VivaQuestion], ...]


def _part(listing: Listing, questions: list[VivaQuestion]) -> SheetSection:
    """Make a section. A long listing is printed without the lines that have not run by the moments in question."""
    if rows_of(listing.text) <= WHOLE_UP_TO:
        return SheetSection(listing, list(range(1, len(listing.lines) + 1)), questions)
    return SheetSection(listing, sorted({line for question in questions for line in question.shown}), questions)


def printed(part: SheetSection) -> list[tuple[int | None, str]]:
    """The numbered lines of a part. A row without a number stands for lines that are left out."""
    rows: list[tuple[int | None, str]] = []
    for number, line in enumerate(part.listing.lines, 1):
        if number in part.shown:
            rows.append((number, line))
        elif not rows or rows[-1][0]:
            rows.append((None, ""))
    return rows


def _code_rows(part: SheetSection) -> int:
    return sum(rows_of(line) for _, line in printed(part))


def _height(part: SheetSection) -> float:
    texts = sum(1.25 * (len(each.text) // LETTERS_IN_A_ROW + 1) + rows_of(each.call) for each in part.questions)
    return HEADING + _code_rows(part) + texts + BOX * len(part.questions)


def fits(listing: Listing, question: VivaQuestion) -> bool:
    """Is the code that the question needs short enough to read in the time?"""
    part = _part(listing, [question])
    return _code_rows(part) <= LONGEST_LISTING and _height(part) <= PAGE


def _parts(choice: Choice) -> list[SheetSection]:
    listings = {id(listing): listing for listing, _ in choice}.values()
    return [_part(each, [question for listing, question in choice if listing is each]) for each in listings]


def _gives_away(one: VivaQuestion, other: VivaQuestion) -> bool:
    """Of two questions about one listing, does the first tell what the second asks?"""
    is_about_the_same = one.line == other.line and (one.subject == other.subject or one.kind == other.kind)
    is_quoted = len(other.answer) > 5 and other.answer in one.text
    # A change's wording says that the line is reached, and that the call does not fail as it stands.
    return is_about_the_same or is_quoted or (other.kind == "failure" and one.call == other.call)


def _is_possible(choice: Choice) -> bool:
    if sum(question.effort for _, question in choice) > MOST_EFFORT:
        return False
    parts = _parts(choice)
    pairs = (pair for part in parts for pair in permutations(part.questions, 2))
    return not any(_gives_away(*pair) for pair in pairs) and sum(map(_height, parts)) <= PAGE


def _worth(choice: Choice) -> float:
    """Rate a choice: first by its number of questions, then by variety of kinds and answers, with little to read."""
    variety = 1.2 * len({each.kind for _, each in choice}) + 1.4 * len({id(listing) for listing, _ in choice})
    return variety + sum(10 + each.merit - 0.03 * len(each.shown) for _, each in choice)


def choose(offers: list[tuple[Listing, list[VivaQuestion]]]) -> list[SheetSection]:
    """The best sheet, with the least work first."""
    offered = [(listing, question) for listing, questions in offers for question in questions]
    choices = (choice for size in range(QUESTIONS + 1) for choice in combinations(offered, size))
    best = next(filter(_is_possible, sorted(choices, key=_worth, reverse=True)))
    return _parts(tuple(sorted(best, key=lambda each: each[1].effort)))
