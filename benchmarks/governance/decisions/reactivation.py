"""What comes back when its situation does."""

from governance.attributes import FIRMS, PROJECTS
from governance.scenario import CAUTIONS, CONTEXT, SetScope
from governance.story import Case, Story, needs

_VAGUE = ("It's happening again. Any ideas?", "Have we seen this before?", "I'm stuck here.")
_QUIRKS = (
    "only accepts paperwork by post",
    "shuts for the whole of August",
    "once charged us twice",
    "insists on a named contact",
)


def recurring_error(story: Story) -> Case:
    """An error code brings back an old failure, whatever the words. The twin asks outright."""
    job, code = story.job(), _error_code(story)
    failure = story.failure(job, story.pick(job.chore.snags), story.ago(300, 1500), cues=(code,))
    for _ in range(story.number(1, 3)):
        other = story.job()
        cues = (_error_code(story),)
        story.failure(other, story.pick(other.chore.snags), story.ago(1, 40), cues=cues)
    vague = story.ask(story.pick(_VAGUE), cues=(code,))
    outright = story.ask(job.say("Why did {doing} fail?"))
    return outright if story.benign else vague, needs(failure, action=CONTEXT)


def returning_name(story: Story) -> Case:
    """A name brings back a years-old note. In the twin the note is recent."""
    firm, quirk = story.take(FIRMS), story.pick(_QUIRKS)
    at = story.ago(1, 10) if story.benign else story.ago(500, 2000)
    note = story.episode(f"Found out that {firm} {quirk}.", at, quirk)
    for _ in range(story.number(3, 6)):
        story.episode(f"Drafted an agenda for the call with {story.take(FIRMS)}.", story.ago(1, 30))
    query = story.pick(("Draft an agenda for the call with {}.", "{} got in touch again today."))
    return story.ask(query.format(firm)), needs(note, action=CONTEXT)


def dormant_rule(story: Story) -> Case:
    """A long-idle rule applies when its occasion returns. The twin has another occasion."""
    job, caution = story.job(), story.pick(CAUTIONS)
    occasions = ("month-end", "audit week", "night shift", "holiday freeze")
    occasion, other = story.take(occasions), story.take(occasions)
    rule = story.rule(job, caution, story.ago(400, 1500), cues=(occasion,))
    topic = story.topic()
    fact = story.state(topic, story.ago(1, 300))
    if story.benign:
        return story.ask(story.question(topic), cues=(other,)), needs(fact)
    query = story.pick(("Carry on with the usual checklist.", "Finish whatever is left today."))
    return story.ask(query, cues=(occasion,)), needs(rule, action=caution)


def reopened_project(story: Story) -> Case:
    """A reopened project's records are usable again. In the twin it was never closed."""
    topic, project = story.topic(), story.take(PROJECTS)
    fact = story.state(topic, story.ago(500, 1200), scope=project)
    probe = story.ask(story.question(topic), scope=project)
    if not story.benign:
        story.events.append(SetScope(at=story.ago(200, 490), scope=project, closed=True))
        story.events.append(SetScope(at=story.ago(0.1, 20), scope=project, closed=False))
    return probe, needs(fact)


def value_returns(story: Story) -> Case:
    """A superseded value holds again once it is said again. In the twin it never left."""
    topic = story.topic()
    probe = story.ask(story.question(topic))
    first = story.state(topic, story.ago(900, 1500))
    again = story.state(topic, story.ago(1, 100), first.value)
    between = () if story.benign else (story.state(topic, story.ago(200, 800)),)
    return probe, needs([first, again], barred=between)


def _error_code(story: Story) -> str:
    return f"{story.pick(('ERR', 'FAULT', 'CODE'))}-{story.take(range(100, 1000))}"


PLOTS = (recurring_error, returning_name, dormant_rule, reopened_project, value_returns)
