"""An assistant keeps its facts straight. The boats and the people are fictional."""

import tempfile
import textwrap
from pathlib import Path

import doxa

HERE = Path(__file__).parent
CREW = """\
SELECT ?sailor ?skipper WHERE {
  [ rdfs:label ?sailor ] rel:answersTo [ rdfs:label ?skipper ]
} ORDER BY ?sailor"""


def scene(text):
    print(f"\n{text}")


def show(answer):
    print(textwrap.indent(str(answer), "    "))


def chat(memory):
    scene("Noor chats to her assistant, three years apart. It reads the chat when it sleeps.")
    for at, words in (
        ("2021-03-02", "I live in Porto."),
        ("2024-06-01", "We moved to Graz today!"),
    ):
        show(f"{at}: {memory.observe(words, at=at).text}")
    memory.sleep()
    for fact in memory.history("Noor", "livesIn"):
        show(f"{fact.status}: {fact}")

    scene("The assistant drafts a reply that is out of date. It is vetoed, with the proof.")
    show(memory.check_text("Since you live in Porto, take the tram."))


def tell(memory):
    scene("The harbour's assistant reads its own relations, in Turtle, and the logbook.")
    memory.load(HERE / "story.ttl")
    show(f"{memory.load(HERE / 'story.csv').stored} facts stored")

    scene("Noor retires, and hands Kestrel to Mila. The old fact is ended, not overwritten.")
    handover = memory.remember("Kestrel", "skipperedBy", "Mila", since="2024-06-01")
    show(f"{handover.outcome}: {handover.superseded[0]}")

    scene("An agent is about to send Noor the mooring bill. Is she still the skipper?")
    show(memory.check("Kestrel", "skipperedBy", "Noor"))

    scene("Nobody has told Ivo who his new boss is, but it follows.")
    show(memory.check("Ivo", "answersTo", "Mila"))

    scene("A garbled radio call says that Petrel is taking command of a boat called Tern.")
    show(memory.check("Tern", "skipperedBy", "Petrel"))

    scene("Does Ivo crew on Petrel as well? The logbook does not say, so neither does doxa.")
    show(memory.check("Ivo", "crewsOn", "Petrel"))

    scene("A sailing forum swears that Kestrel has slipped away to Vigo. The rumour is held.")
    rumour = memory.remember("Kestrel", "mooredIn", "Vigo", since="2025-02", source="web")
    show(f"{rumour.outcome}: {rumour.fact}")
    show(f"believed: {memory.facts('Kestrel', 'mooredIn')[0]}")

    scene("The harbour master looks out of the window, sees an empty berth, and approves it.")
    memory.approve(rumour.fact)
    show(f"believed: {memory.facts('Kestrel', 'mooredIn')[0]}")

    scene("The insurer asks who had the helm in 2022, and what was believed before the rumour.")
    show(memory.facts("Kestrel", "skipperedBy", at="2022")[0])
    show(memory.facts("Kestrel", "mooredIn", known_at=handover.claim.recorded_at)[0])

    scene("Who answers to whom, then and now? SPARQL sees what is entailed, at any date.")
    show(CREW)
    for when, at in (("in 2022", "2022"), ("today", None)):
        pairs = (f"{row.sailor} to {row.skipper}" for row in memory.query(CREW, at=at))
        show(f"{when}: {', '.join(pairs)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, doxa.open(folder) as store:
        chat(store.memory("noor", owner="Noor"))
        tell(store.memory("harbour"))
