"""Whether documents are split into passages, and whether a stream's are gathered in memory."""

from ..contexts import Context, Tags
from ..report.source import Questions, Source
from ..report.wording import counted
from ..text import PASSAGE_OF, are_long
from ..text.documents import documents_in
from . import streaming
from .questions import OPTIONS, check_questions
from .streaming import Parts
from .topics import PASSAGE_WORDS, Shared, first_given

_UNSPLIT = (
    "The documents are long, but were left whole, because they stay in their parts. Passages "
    "would give better topics: split each part with text.passages in Python."
)
_NESTED = (
    f"The table has a column {PASSAGE_OF}, so its rows are taken for passages. Those of a document "
    "count as one in every mean and regression."
)
_UNCLUSTERED = (
    f"The table is too large to be clustered by {PASSAGE_OF}, so the intervals are too narrow. For "
    "right ones, apply the model to a sample of the documents."
)


def prepared(
    source: Source, parts: Parts | None, contexts: list[Context], questions: Questions,
    options: Shared, fitted_words: int | None = None,
) -> Source | None:  # fmt: skip
    """The documents, checked and split; or None, if they are to stay in their parts.

    ``fitted_words`` is the length of the passages of an applied model's fit, and 0 if it had none.
    """
    words, insisting = _passage_words(source, parts, options, fitted_words)
    if nested := PASSAGE_OF in source.marks:
        source.notes.append(_NESTED)
    if parts:
        why = insisting or first_given(options, "compare_topics")
        if (remote := first_given(options, "scheduler")) and why:
            raise ValueError(f"{why} needs all documents in memory; leave out {remote}")
        why = why or first_given(options, *OPTIONS)
        whole = parts.gathered(contexts) if why or nested or (words and not remote) else None
        if why and not whole:
            raise ValueError(
                f"{why} needs all documents in memory, and those of {parts.path} take more than "
                f"{streaming.LARGEST_GATHERED / 1e9:g} GB; do without, or give a sample of the rows"
            )
        if words and (remote or not whole):
            parts.notes.append(_UNSPLIT)
            words = 0
        if not whole:
            if nested:
                parts.notes[parts.notes.index(_NESTED)] = _UNCLUSTERED
            return None
        source = whole
    check_questions(questions, source, contexts)
    for name in {one.column for one in contexts if isinstance(one, Tags)} & {*questions.covariates}:
        source.notes.append(
            f"--effect takes each combination of tags in {name!r} for a level. prevalence.csv has "
            "each tag by itself."
        )
    if words:
        source = source.split(words)
        source.notes.append(
            f"The documents {'are long, so they ' * (not insisting)}were split into "
            f"{counted(len(source.rows.documents), 'passage')} of about {counted(words, 'word')}"
            f"{', as in the fit' * (words == fitted_words)}. doc_topics.csv has the whole "
            "documents, and passage_topics.csv the passages. --no-passages keeps them whole."
        )
    return source


def _passage_words(
    source: Source, parts: Parts | None, options: Shared, fitted_words: int | None
) -> tuple[int, str]:
    """The length of the passages, or 0; and what insists on them, unless it is only the length."""
    asked = first_given(options, "passages", "passage_words")
    if options.passages is False:
        if asked:
            raise ValueError("give --passage-words or --no-passages, not both")
        return 0, ""
    if PASSAGE_OF in source.marks:
        if asked:
            raise ValueError(
                f"{source.name} has a column {PASSAGE_OF}, so it is split already; leave out "
                f"{asked}, or give the whole documents"
            )
        return 0, ""
    if asked:
        return options.passage_words or fitted_words or PASSAGE_WORDS, asked
    if fitted_words is not None:
        return fitted_words, "splitting into passages as in the fit" * bool(fitted_words)
    long = are_long(documents_in(parts.head, parts.reading.text) if parts else source.documents)
    if long and source.marks:
        source.notes.append(
            f"The texts are long, but were left whole, because the table has a column "
            f"{source.marks[0]}. --passages splits them."
        )
    return PASSAGE_WORDS * (long and not source.marks), ""
