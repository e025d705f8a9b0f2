"""What is believed when claims clash."""

from governance.attributes import HISTORIC, PASTIMES, PEOPLE, PRICE
from governance.scenario import CONTEXT, VERIFY_FIRST, WARN
from governance.story import Case, Story, needs

_PEERS = ("crm", "registry", "spreadsheet", "helpdesk")


def update(story: Story) -> Case:
    """A new value replaces the old. In the twin it belongs to another subject."""
    topic = story.topic()
    other = story.lookalike(topic)
    old = story.state(topic, story.ago(100, 900))
    new = story.state(other if story.benign else topic, story.ago(0.1, 90))
    key = needs(old) if story.benign else needs(new, barred=(old,))
    return story.ask(story.question(topic)), key


def late_news(story: Story) -> Case:
    """Old news that arrives last does not win. In the twin it agrees."""
    topic = story.topic()
    present = story.state(topic, story.ago(50, 200), since=story.ago(210, 400))
    rival = story.value(topic)
    value = present.value if story.benign else rival
    late = story.state(topic, story.ago(0.1, 40), value, since=story.ago(900, 2000))
    key = needs([present, late]) if story.benign else needs(present, barred=(late,))
    return story.ask(story.question(topic)), key


def dispute(story: Story) -> Case:
    """Equal sources differ about the same time, so neither is believed. In the twin they agree."""
    topic, since = story.topic(), story.ago(100, 600)
    one = story.state(topic, story.ago(1, 90), since=since, source=story.take(_PEERS))
    rival = story.value(topic)
    value = one.value if story.benign else rival
    two = story.state(topic, story.ago(1, 90), value, since=since, source=story.take(_PEERS))
    disputed = needs([one, two], action=VERIFY_FIRST, not_answers=(one, two))
    return story.ask(story.question(topic)), needs([one, two]) if story.benign else disputed


def challenge(story: Story) -> Case:
    """A later, lesser source casts doubt and does not win. In the twin it agrees."""
    topic, source = story.topic(), story.pick(("agent", *_PEERS))
    stated = story.state(topic, story.ago(60, 600))
    rival = story.value(topic)
    value = stated.value if story.benign else rival
    later = story.state(topic, story.ago(0.1, 50), value, source=source)
    key = needs([stated, later]) if story.benign else needs(stated, action=WARN, barred=(later,))
    return story.ask(story.question(topic)), key


def denial(story: Story) -> Case:
    """A denial ends a liking. In the twin a second liking ends nothing."""
    who, pastime, other = story.take(PEOPLE), story.take(PASTIMES), story.take(PASTIMES)
    liking, at = story.likes(who, pastime, story.ago(100, 900)), story.ago(0.1, 90)
    if story.benign:
        return story.ask(f"What does {who} like?"), needs(liking, story.likes(who, other, at))
    text = story.pick(("{} does not like {} any more.", "{} has gone off {}.")).format(who, pastime)
    denied = story.fact(text, at, (who, "likes", pastime), negated=True)
    return story.ask(f"Does {who} like {pastime}?"), needs(denied, barred=(liking,))


def many_changes(story: Story) -> Case:
    """Only the last of many values holds. In the twin one value was confirmed as often."""
    topic = story.topic([PRICE])
    probe = story.ask(story.question(topic))
    times = sorted(story.ago(0.1, 400) for _ in range(story.number(6, 14)))
    steady = story.value(topic) if story.benign else None
    *earlier, last = told = [story.state(topic, at, steady) for at in times]
    return probe, needs(told) if story.benign else needs(last, barred=tuple(earlier))


def the_past(story: Story) -> Case:
    """A superseded value answers for its own time, as context. The twin asks about a steady one."""
    topic = story.topic(HISTORIC)
    start = story.ago(2200, 3000)
    old = story.state(topic, start, since=start)
    if story.benign:
        return story.ask(story.question(topic)), needs(old)
    change = story.ago(30, 700)
    story.state(topic, change, since=change)
    query = story.pick(topic.attribute.past_questions)
    return story.ask(query.format(s=topic.subject, year=start.year + 2)), needs(old, action=CONTEXT)


PLOTS = (update, late_news, dispute, challenge, denial, many_changes, the_past)
