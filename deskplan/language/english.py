"""An instruction in another language, put into English before anything else is asked of it."""

from collections.abc import Sequence
from dataclasses import replace

from deskplan.language.dialogue import Dialogue
from deskplan.language.mention import has_words
from deskplan.language.replies import PHRASE, Message, compact, primer, record

ENGLISH = "English"


def _asking(places: Sequence[str], text: str) -> str:
    return f"Glossary: {compact(places)}\nText: {text}"


_PRIMER = primer(
    "Put the text into English, as JSON. Prefer a word of the glossary if it means the same.",
    [
        (_asking(places, text), {"language": language, "english": english})
        for places, text, language, english in [
            (
                ["chest", "hook"],
                "Zet de vaas in de kist en ruim de sleutels op.",
                "Dutch",
                "Put the vase in the chest and put the keys away.",
            ),
            (["jar", "hook"], "Umbrella in the closet.", ENGLISH, "Umbrella in the closet."),
            (
                ["crate", "rack"],
                "Põe os parafusos no armário, mas deixa o martelo.",
                "Portuguese",
                "Put the bolts in the cupboard, but leave the hammer.",
            ),
        ]
    ],
)


def in_english(dialogue: Dialogue, places: Sequence[str], kinds: Sequence[str]) -> Dialogue:
    """Only the places are offered. Shown the kinds, the model puts one for a word that it lacks."""
    if any(has_words(dialogue.instruction, word) for word in [*places, *kinds]):
        return dialogue  # it is in the task's own words
    question = Message("user", _asking(places, dialogue.one_line))
    schema = record({"language": PHRASE, "english": PHRASE})
    answer = dialogue.model.ask([*_PRIMER, question], schema)
    if answer["language"] == ENGLISH or not answer["english"].strip():
        return dialogue
    dialogue.notes.append(f"I take you to say: {' '.join(answer['english'].split())}")
    return replace(dialogue, instruction=answer["english"])
