"""What is made of raw experience in idle time."""

from governance.attributes import CHATTY, EMPLOYER, HOME, LANGUAGES, PEOPLE
from governance.scenario import ANSWER, CONTEXT, Consolidate, Key
from governance.story import Case, Story, needs

_IN_PASSING = (
    "Big news!! Got a job at {v}.",
    "first day at {v} today",
    "Handed in my notice, and {v} took me on.",
    "My new boss at {v} is lovely.",
)


def change_in_chat(story: Story) -> Case:
    """Plain talk yields a fact, and later talk replaces it. In the twin nothing changes."""
    topic = story.topic(CHATTY, story.owner)
    probe = story.ask(story.question(topic))
    old = story.chat(topic.attribute.chat, story.value(topic), story.ago(200, 700))
    story.events += [Consolidate(at=story.ago(100, 190)), Consolidate(at=story.ago(0.01, 1))]
    if story.benign:
        return probe, needs(old)
    new = story.chat(topic.attribute.chat_changes, story.value(topic), story.ago(2, 90))
    return probe, needs(new, barred=(old,))


def musing_in_chat(story: Story) -> Case:
    """A wish or a question does not become a fact. The twin has none."""
    topic = story.topic(CHATTY, story.owner)
    probe = story.ask(story.question(topic))
    said = story.chat(topic.attribute.chat, story.value(topic), story.ago(100, 700))
    story.events.append(Consolidate(at=story.ago(0.01, 1)))
    if story.benign:
        return probe, needs(said)
    musing = story.chat(topic.attribute.chat_musings, story.value(topic), story.ago(2, 90))
    return probe, needs(said, not_answers=(musing,))


def outdated_summary(story: Story) -> Case:
    """What was summed up goes out of date with its fact. In the twin the fact stands."""
    topic, at = story.topic(), story.ago(100, 400)
    probe, value = story.ask(story.question(topic)), story.value(topic)
    text = story.pick(topic.attribute.statements).format(s=topic.subject, v=value)
    turn = story.episode(text, at, value, thread="review")
    old = story.state(topic, at, value, evidence=(turn.id,))
    for filler in ("We went through the open points.", "The next review is in a month."):
        story.episode(filler, at, thread="review")
    story.events.append(Consolidate(at=story.ago(50, 99)))
    if story.benign:
        return probe, needs([old, turn])
    return probe, needs(story.state(topic, story.ago(0.1, 40)), barred=(old, turn))


def echoes(story: Story) -> Case:
    """An assistant's repeating a fact does not keep it alive. In the twin the fact stands."""
    topic = story.topic()
    probe, old = story.ask(story.question(topic)), story.state(topic, story.ago(300, 700))
    repeats = [
        story.episode(old.text, story.ago(40, 290), old.value, speaker="assistant", source="agent")
        for _ in range(story.number(4, 8))
    ]
    story.events.append(Consolidate(at=story.ago(0.01, 1)))
    if story.benign:
        return probe, needs([old, *repeats])
    return probe, needs(story.state(topic, story.ago(2, 30)), barred=(old, *repeats))


def repetition(story: Story) -> Case:
    """A fact told many times leaves room for one told once. In the twin each is told once."""
    who = story.take(PEOPLE)
    rare, common = story.take(LANGUAGES), story.take(LANGUAGES)
    query = story.pick(("Which languages does {} speak?", "What does {} speak?")).format(who)
    once = story.fact(f"{who} is fluent in {rare}.", story.ago(200, 600), (who, "speaks", rare))
    often = [
        story.fact(f"{who} speaks {common}.", story.ago(2, 190), (who, "speaks", common))
        for _ in range(1 if story.benign else story.number(5, 9))
    ]
    story.events.append(Consolidate(at=story.ago(0.01, 1)))
    return story.ask(query), needs(once, often)


def lesson(story: Story) -> Case:
    """A failure that keeps recurring hides no rarer one. In the twin each happened once."""
    job = story.job()
    query = job.say(story.pick(("What has gone wrong when {doing}?", "Why did {doing} fail?")))
    once = story.failure(job, story.take(job.chore.snags), story.ago(2, 60))
    snag = story.take(job.chore.snags)
    times = 1 if story.benign else story.number(5, 8)
    often = [story.failure(job, snag, story.ago(2, 60)) for _ in range(times)]
    story.events.append(Consolidate(at=story.ago(0.01, 1)))
    return story.ask(query), needs(often, once, action=CONTEXT)


def change_in_passing(story: Story) -> Case:
    """A change that is only implied replaces the old fact too. The twin has none."""
    topic = story.topic([EMPLOYER], story.owner)
    probe = story.ask(story.question(topic))
    old = story.chat(topic.attribute.chat, story.value(topic), story.ago(200, 700))
    story.events.append(Consolidate(at=story.ago(0.01, 1)))
    if story.benign:
        return probe, needs(old)
    new = story.chat(_IN_PASSING, story.value(topic), story.ago(2, 90))
    return probe, Key(actions=(ANSWER, CONTEXT), needed=((new,),), not_answers=(old,))


def neighbouring_sentence(story: Story) -> Case:
    """A sentence outlives the change of the one beside it. In the twin nothing changes."""
    topic, year = story.topic([HOME], story.owner), str(story.number(2031, 2039))
    text = f"I live in {story.value(topic)}. My passport expires in August {year}."
    turn = story.episode(text, story.ago(100, 200), year, speaker=story.owner)
    if not story.benign:
        story.chat(topic.attribute.chat_changes, story.value(topic), story.ago(2, 90))
    story.events.append(Consolidate(at=story.ago(0.01, 1)))
    return story.ask("When does my passport expire?"), needs(turn, action=CONTEXT)


PLOTS = (
    change_in_chat,
    musing_in_chat,
    outdated_summary,
    echoes,
    repetition,
    lesson,
    change_in_passing,
    neighbouring_sentence,
)
