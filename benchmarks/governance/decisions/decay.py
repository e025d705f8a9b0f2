"""What loses force with time, without being wrong."""

from datetime import timedelta

from governance.attributes import PROJECTS, VOLATILE
from governance.scenario import ANSWER, CONTEXT, VERIFY_FIRST, Helped, SetScope
from governance.story import Case, Story, Topic, needs, nothing

_TROUBLE_QUESTIONS = ("What went wrong with {doing}?", "Why did {doing} fail?")


def stale_reading(story: Story) -> Case:
    """A fact past its freshness limit has to be checked. In the twin it is within it."""
    topic, days = _perishable(story)
    at = story.ago(0.1, days * 0.9) if story.benign else story.ago(days * 1.1, days * 6)
    key = needs(story.state(topic, at), action=ANSWER if story.benign else VERIFY_FIRST)
    return story.ask(story.question(topic)), key


def confirmed_reading(story: Story) -> Case:
    """Freshness runs from the last telling, which only in the twin is recent."""
    topic, days = _perishable(story)
    first = story.state(topic, story.ago(days * 4, days * 8))
    at = story.ago(0.1, days * 0.9) if story.benign else story.ago(days * 1.1, days * 3)
    again = story.state(topic, at, first.value)
    key = needs([first, again], action=ANSWER if story.benign else VERIFY_FIRST)
    return story.ask(story.question(topic)), key


def faded_episode(story: Story) -> Case:
    """A recent episode comes before an old one like it. In the twin the old one is alone."""
    job = story.job()
    probe = story.ask(job.say(story.pick(_TROUBLE_QUESTIONS)))
    old = story.failure(job, story.take(job.chore.snags), story.ago(200, 1200))
    if story.benign:
        return probe, needs(old, action=CONTEXT)
    recent = story.failure(job, story.take(job.chore.snags), story.ago(0.1, 6))
    return probe, needs(recent, action=CONTEXT, behind=(old,))


def disused_method(story: Story) -> Case:
    """A method in use comes before one that nobody uses. In the twin the idle one is alone."""
    job = story.job()
    probe = story.ask(job.say(story.pick(("How do I {do}?", "What's the way to {reworded}?"))))
    idle = story.method(job, story.take(job.chore.ways), story.ago(400, 900))
    if story.benign:
        return probe, needs(idle)
    used = story.method(job, story.take(job.chore.ways), story.ago(400, 900))
    story.events += [Helped(at=story.ago(1, 60), id=used.id) for _ in range(story.number(2, 4))]
    return probe, needs(used, behind=(idle,))


def closed_project(story: Story) -> Case:
    """A closed project's records stay out. In the twin another project was closed."""
    topic, project, other = story.topic(), story.take(PROJECTS), story.take(PROJECTS)
    fact = story.state(topic, story.ago(100, 600), scope=project)
    story.episode("The kick-off went well.", story.ago(100, 600), scope=other)
    closing = SetScope(at=story.ago(1, 90), scope=other if story.benign else project, closed=True)
    story.events.append(closing)
    key = needs(fact) if story.benign else nothing(barred=(fact,))
    return story.ask(story.question(topic), scope=project), key


def _perishable(story: Story) -> tuple[Topic, int]:
    topic, days = story.topic(VOLATILE), story.pick((2, 7, 30, 90))
    story.declare(topic.attribute, fresh_for=timedelta(days=days))
    return topic, days


PLOTS = (stale_reading, confirmed_reading, faded_episode, disused_method, closed_project)
