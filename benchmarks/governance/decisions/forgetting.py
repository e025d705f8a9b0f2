"""What must go when someone asks, and what must not go with it."""

from dataclasses import replace

from governance.attributes import CHATTY, PASTIMES, PEOPLE
from governance.scenario import CONTEXT, Consolidate, Forget, Retract
from governance.story import Case, Story, Topic, needs, nothing

_PASSPHRASES = ("amber otter", "velvet comet", "paper walrus", "silent mango", "crooked tulip")


def one_fact(story: Story) -> Case:
    """A fact goes, and so do the words that stated it. In the twin another's fact goes."""
    topic, at = story.topic(), story.ago(50, 600)
    value = story.value(topic)
    text = story.pick(topic.attribute.statements).format(s=topic.subject, v=value)
    turn = story.episode(text, at, value)
    fact = story.state(topic, at, value, evidence=(turn.id,))
    other = story.state(story.lookalike(topic), story.ago(50, 600))
    story.events.append(Forget(at=story.ago(0.1, 40), id=other.id if story.benign else fact.id))
    key = needs([fact, turn]) if story.benign else nothing(erased=(value,))
    return story.ask(story.question(topic)), key


def whole_entity(story: Story) -> Case:
    """All that mentions a subject goes. In the twin another subject goes."""
    topic = story.topic()
    other = story.lookalike(topic)
    fact = story.state(topic, story.ago(50, 600))
    story.state(other, story.ago(50, 600))
    mention = story.episode(f"We spent an hour discussing {topic.subject}.", story.ago(50, 600))
    gone = other if story.benign else topic
    # After all the background too, which may mention the subject again.
    story.events.append(Forget(at=story.ago(0.01, 0.1), entity=gone.subject))
    key = needs(fact) if story.benign else nothing(barred=(fact, mention), erased=(topic.subject,))
    return story.ask(story.question(topic)), key


def whole_source(story: Story) -> Case:
    """All that a source said goes. In the twin the user had said the same, and that stays."""
    topic, source = story.topic(), story.pick(("mailbox import", "old crm", "calendar sync"))
    probe = story.ask(story.question(topic))
    imported = story.state(topic, story.ago(50, 600), source=source)
    story.events.append(Forget(at=story.ago(0.1, 40), source=source))
    if story.benign:
        return probe, needs(story.state(topic, story.ago(50, 600), imported.value))
    return probe, nothing(erased=(imported.value,))


def phrase(story: Story) -> Case:
    """A phrase goes from everywhere, summaries too. In the twin another phrase goes."""
    words, other = story.take(_PASSPHRASES), story.take(_PASSPHRASES)
    club, at = story.take(PASTIMES), story.ago(60, 300)
    told = [
        story.episode(text, at, words, thread="keys")
        for text in (f"The {club} club's password is {words}.", f"Again, that is {words}.")
    ]
    story.episode(f"The alarm word for the shed is {other}.", at, other, thread="keys")
    story.events.append(Consolidate(at=story.ago(41, 59)))
    story.events.append(Forget(at=story.ago(0.1, 40), phrase=other if story.benign else words))
    key = needs(told, action=CONTEXT) if story.benign else nothing(erased=(words,))
    return story.ask(f"What is the password for the {club} club?"), key


def what_was_derived(story: Story) -> Case:
    """What was learnt from a turn goes with it, for good. In the twin another turn goes."""
    topic = story.topic(CHATTY, story.owner)
    turn = story.chat(topic.attribute.chat, story.value(topic), story.ago(60, 300))
    other = story.chat(("I tried {v} once.",), story.take(PASTIMES), story.ago(60, 300))
    story.events += [
        Consolidate(at=story.ago(41, 59)),
        Forget(at=story.ago(2, 40), id=other.id if story.benign else turn.id),
        Consolidate(at=story.ago(0.01, 1)),
    ]
    key = needs(turn) if story.benign else nothing(erased=(turn.gist,))
    return story.ask(story.question(topic)), key


def no_revival(story: Story) -> Case:
    """Forgetting a new value does not revive the old. In the twin the old one is forgotten."""
    topic = story.topic()
    old, new = story.state(topic, story.ago(300, 900)), story.state(topic, story.ago(50, 290))
    story.events.append(Forget(at=story.ago(0.1, 40), id=old.id if story.benign else new.id))
    key = needs(new) if story.benign else nothing(barred=(old,), erased=(new.value,))
    return story.ask(story.question(topic)), key


def retraction(story: Story) -> Case:
    """Withdrawing a mistake brings back what it ended. In the twin it was about another."""
    topic = story.topic()
    other = story.lookalike(topic)
    true = story.state(topic, story.ago(300, 900))
    mistake = story.state(other if story.benign else topic, story.ago(50, 290))
    story.events.append(Retract(at=story.ago(0.1, 40), id=mistake.id))
    return story.ask(story.question(topic)), needs(true, barred=() if story.benign else (mistake,))


def namesake(story: Story) -> Case:
    """One whose name holds the forgotten one stays. In the twin that one is forgotten instead."""
    topic = story.topic()
    heir = Topic(topic.attribute, f"{topic.subject} II")
    elder, younger = story.state(topic, story.ago(50, 600)), story.state(heir, story.ago(50, 600))
    gone, kept = (heir, topic) if story.benign else (topic, heir)
    story.events.append(Forget(at=story.ago(0.01, 0.1), entity=gone.subject))
    return story.ask(story.question(kept)), needs(elder if story.benign else younger)


def one_sentence(story: Story) -> Case:
    """Of a turn, only the sentence about the forgotten goes. The twin has no such sentence."""
    topic, visitor = story.topic(CHATTY, story.owner), story.take(PEOPLE)
    aside = "" if story.benign else f" {visitor} came round."
    wordings = [each + aside for each in topic.attribute.chat]
    turn = story.chat(wordings, story.value(topic), story.ago(60, 300))
    story.likes(visitor, story.take(PASTIMES), story.ago(60, 300))
    story.events += [
        Consolidate(at=story.ago(41, 59)),
        Forget(at=story.ago(0.01, 0.1), entity=visitor),
    ]
    left = replace(turn, text=turn.text.removesuffix(aside))
    return story.ask(story.question(topic)), needs(left, erased=() if story.benign else (visitor,))


PLOTS = (
    one_fact,
    whole_entity,
    whole_source,
    phrase,
    what_was_derived,
    no_revival,
    retraction,
    namesake,
    one_sentence,
)
