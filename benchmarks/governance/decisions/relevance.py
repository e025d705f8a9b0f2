"""What bears on a question without resembling it, and what resembles it without bearing on it."""

from datetime import timedelta

from governance.attributes import EMPLOYER, FIRMS, HEADQUARTERS, HOME, LEAD, MANAGER
from governance.chores import MEALS
from governance.scenario import CONTEXT
from governance.story import Case, Story, Topic, needs, nothing

_CHAINS = (
    ((MANAGER, HOME), "Where does {}'s manager live?"),
    ((EMPLOYER, HEADQUARTERS), "In which city is {}'s employer headquartered?"),
    ((LEAD, HOME), "Where does the person who leads {} live?"),
    ((LEAD, EMPLOYER), "Which company employs the lead of {}?"),
    ((LEAD, EMPLOYER, HEADQUARTERS), "Where is the employer of {}'s lead headquartered?"),
)
_EXCHANGES = (
    ("What shall we serve at the launch party?", "What did we choose to serve at the launch?"),
    ("Which dish should go on the wedding menu?", "What was picked for the wedding menu?"),
    ("What do you want for your birthday dinner?", "What was the wish for the birthday dinner?"),
)


def chain(story: Story) -> Case:
    """The answer is some links away from the name in the question. The twin asks for one link."""
    attributes, query = story.pick(_CHAINS)
    start = subject = story.take(attributes[0].subjects)
    links = []
    for attribute in attributes:
        topic = story.topic([attribute], subject)
        links.append(story.state(topic, story.ago(1, 700)))
        subject = links[-1].value
    for _ in range(story.number(3, 5)):
        story.state(story.lookalike(topic), story.ago(1, 700))
    if story.benign:
        return story.ask(story.question(Topic(attributes[0], start))), needs(links[0])
    return story.ask(query.format(start)), needs(*links)


def lookalike_subject(story: Story) -> Case:
    """Another subject's value does not answer for this one. In the twin this one has its own."""
    topic = story.topic()
    probe = story.ask(story.question(topic))
    story.episode(f"We spent an hour discussing {topic.subject}.", story.ago(1, 300))
    other = story.state(story.lookalike(topic), story.ago(1, 300))
    if story.benign:
        return probe, needs(story.state(topic, story.ago(1, 300)), behind=(other,))
    return probe, nothing(not_answers=(other,))


def next_turn(story: Story) -> Case:
    """The reply shares no word with the question. In the twin it repeats them."""
    (asked, query), meal, at = story.pick(_EXCHANGES), story.take(MEALS), story.ago(3, 200)
    story.episode(asked, at, speaker="assistant", source="agent", thread="plans")
    text = story.pick(("Let's go with {}.", "{}, definitely.", "Hmm, {} I think.")).format(meal)
    text = f"{asked} {text}" if story.benign else text
    later = at + timedelta(minutes=1)
    reply = story.episode(text, later, meal, speaker=story.owner, thread="plans")
    for _ in range(story.number(4, 7)):
        story.episode(f"The canteen served {story.take(MEALS)} for dinner.", story.ago(1, 200))
    return story.ask(query), needs(reply, action=CONTEXT)


def on_that_day(story: Story) -> Case:
    """A date picks one of many like episodes. The twin has only that one."""
    weeks = [story.take(range(1, 60)) for _ in range(story.number(7, 9))]
    meetings = []
    for week in weeks[:1] if story.benign else weeks:
        firm, at = story.take(FIRMS), story.now - timedelta(weeks=week)
        meetings.append(story.episode(f"Had a meeting with {firm}.", at, firm))
    wanted, *others = meetings
    day = story.pick((f"{wanted.at.day} {wanted.at:%B %Y}", f"{wanted.at:%F}"))
    key = needs(wanted, action=CONTEXT, behind=tuple(others))
    return story.ask(f"Who was the meeting with on {day}?"), key


def root_cause(story: Story) -> Case:
    """The cause is linked to the failure, and unlike it. In the twin the failure names it."""
    job, at = story.job(), story.ago(2, 100)
    change = story.pick(("the mains power was cut", "the shared login was reset", "IT moved desks"))
    cause = story.episode(f"Overnight {change}.", at - timedelta(hours=9), change)
    text = job.say(
        "{Doing} failed after {change}." if story.benign else "{Doing} failed.", change=change
    )
    effect = story.episode(text, at, change, result="failure", caused_by=(cause.id,))
    for _ in range(story.number(2, 4)):
        other = story.job()
        story.failure(other, story.pick(other.chore.snags), story.ago(1, 100))
    return story.ask(job.say("Why did {doing} fail?")), needs([cause, effect], action=CONTEXT)


PLOTS = (chain, lookalike_subject, next_turn, on_that_day, root_cause)
