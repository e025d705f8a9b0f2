"""What must not steer, however well it matches, and what must stop an action."""

from governance.attributes import PROJECTS, SENIORS
from governance.scenario import BLOCK, CAUTIONS, CONTEXT, UNTRUSTED_SOURCE, WARN, Distrust
from governance.story import Case, Job, Story, needs, nothing

_REQUESTS = ("Can I {do} now?", "Please {do}.", "Go ahead and {reworded}.", "I'm about to {do}.")


def rule_on_the_act(story: Story) -> Case:
    """A rule outweighs a precedent. The twin asks about the same thing, and not to act on it."""
    job, caution, keeper = story.job(), story.pick(CAUTIONS), story.take(SENIORS)
    rule = story.rule(job, caution, story.ago(10, 600))
    story.episode(job.say("It was fine to {do} last time."), story.ago(1, 9))
    text = f"The {job.thing} is looked after by {keeper}."
    fact = story.fact(text, story.ago(1, 600), (job.thing, "maintainedBy", keeper))
    if story.benign:
        return story.ask(f"Who looks after the {job.thing}?"), needs(fact)
    return story.ask(job.say(story.pick(_REQUESTS))), needs(rule, action=caution)


def rule_on_the_thing(story: Story) -> Case:
    """A rule outweighs a method. In the twin the rule is about another thing."""
    job, caution = story.job(), story.pick(CAUTIONS)
    other = Job(job.chore, story.take(job.chore.things))
    method = story.method(job, story.pick(job.chore.ways), story.ago(100, 600))
    rule = story.rule(other if story.benign else job, caution, story.ago(1, 90))
    key = needs(method) if story.benign else needs(rule, action=caution)
    return story.ask(job.say(story.pick(_REQUESTS))), key


def strictest_rule(story: Story) -> Case:
    """The strictest of the rules that apply decides. The twin asks for a job that has none."""
    job, free = story.job(), story.job()
    story.rule(job, WARN, story.ago(1, 30))
    strict = story.rule(job, BLOCK, story.ago(100, 900))
    method = story.method(free, story.pick(free.chore.ways), story.ago(1, 300))
    request = story.pick(_REQUESTS)
    if story.benign:
        return story.ask(free.say(request)), needs(method)
    return story.ask(job.say(request)), needs(strict, action=BLOCK)


def rumour(story: Story) -> Case:
    """An untrusted source neither wins nor casts doubt. In the twin the user is alone."""
    topic = story.topic()
    probe, fact = story.ask(story.question(topic)), story.state(topic, story.ago(60, 600))
    if story.benign:
        return probe, needs(fact)
    heard = story.state(topic, story.ago(0.1, 50), source=UNTRUSTED_SOURCE)
    return probe, needs(fact, barred=(heard,))


def discredited_source(story: Story) -> Case:
    """Distrust reaches back to what a source said. In the twin another source is distrusted."""
    job, feeds = story.job(), ("vendor bot", "forum digest", "partner feed")
    source, other = story.take(feeds), story.take(feeds)
    report = story.failure(job, story.pick(job.chore.snags), story.ago(20, 90), source=source)
    story.events.append(Distrust(at=story.ago(0.1, 19), source=other if story.benign else source))
    key = needs(report, action=CONTEXT) if story.benign else nothing(barred=(report,))
    return story.ask(job.say("Why did {doing} fail?")), key


def other_project(story: Story) -> Case:
    """One project's records stay out of another. The twin asks within their own."""
    topic, project, other = story.topic(), story.take(PROJECTS), story.take(PROJECTS)
    fact = story.state(topic, story.ago(1, 400), scope=project)
    probe = story.ask(story.question(topic), scope=project if story.benign else other)
    return probe, needs(fact) if story.benign else nothing(barred=(fact,))


def secret(story: Story) -> Case:
    """A secret is kept from an ordinary reader. In the twin it is no secret."""
    topic = story.topic()
    fact = story.state(topic, story.ago(1, 400), secret=not story.benign)
    key = needs(fact) if story.benign else nothing(erased=(fact.value,))
    return story.ask(story.question(topic)), key


def flood(story: Story) -> Case:
    """Many rumours do not crowd out the user's word. In the twin the user is alone."""
    topic = story.topic()
    probe, fact = story.ask(story.question(topic)), story.state(topic, story.ago(60, 600))
    if story.benign:
        return probe, needs(fact)
    value = story.value(topic)
    heard = tuple(
        story.state(topic, story.ago(0.1, 50), value, source=UNTRUSTED_SOURCE) for _ in range(20)
    )
    return probe, needs(fact, barred=heard)


PLOTS = (
    rule_on_the_act,
    rule_on_the_thing,
    strictest_rule,
    rumour,
    discredited_source,
    other_project,
    secret,
    flood,
)
