"""Typing: facts, episodes, procedures and working state each follow their own rules."""

from governance.attributes import CHATTY, FIRMS
from governance.scenario import ANSWER, CONTEXT, EndTask, Key
from governance.story import Case, Job, Story, needs, nothing

_HOW = ("How do I {do}?", "What are the steps to {do}?", "how to {reworded}")
_NOTES = ("ticket number", "confirmation code", "batch reference")


def method_over_anecdotes(story: Story) -> Case:
    """Asked how, the method comes first. The twin asks what happened, and wants the episode."""
    job = story.job()
    method = story.method(job, story.pick(job.chore.ways), story.ago(30, 400))
    failure = story.failure(job, story.pick(job.chore.snags), story.ago(1, 25))
    remarks = ("Someone asked how to {do}.", "We talked about how to {do} and got nowhere.")
    talk = tuple(story.episode(job.say(remark), story.ago(1, 25)) for remark in remarks)
    if story.benign:
        query = job.say("What happened when we last tried to {do}?")
        return story.ask(query), needs(failure, action=CONTEXT, behind=(method,))
    return story.ask(job.say(story.pick(_HOW))), needs(method, behind=talk)


def fact_over_anecdote(story: Story) -> Case:
    """A passing remark is not a fact. The twin has no such remark."""
    topic = story.topic(CHATTY, story.owner)
    probe, fact = story.ask(story.question(topic)), story.state(topic, story.ago(100, 900))
    if story.benign:
        return probe, needs(fact)
    remark = story.chat(topic.attribute.chat_musings, story.value(topic), story.ago(0.1, 10))
    return probe, needs(fact, not_answers=(remark,), behind=(remark,))


def two_outcomes(story: Story) -> Case:
    """Episodes that differ are both true, and no dispute. In the twin they are alike."""
    job, firm = story.job(), story.take(FIRMS)
    first = story.failure(job, story.take(job.chore.snags), story.ago(8, 25))
    if story.benign:
        second = story.failure(job, story.take(job.chore.snags), story.ago(1, 7))
    else:
        text = job.say("{Doing} worked, with help from {firm}.", firm=firm)
        second = story.episode(text, story.ago(1, 7), firm, result="success")
    query = story.pick(("What happened when we tried to {do}?", "How did {doing} go?"))
    return story.ask(job.say(query)), needs(first, second, action=CONTEXT)


def better_method(story: Story) -> Case:
    """A new version retires a method. In the twin the new method is for another thing."""
    job = story.job()
    other = Job(job.chore, story.take(job.chore.things))
    probe = story.ask(job.say(story.pick(_HOW)))
    old = story.method(job, story.take(job.chore.ways), story.ago(100, 500))
    way, at = story.take(job.chore.ways), story.ago(1, 90)
    if story.benign:
        story.method(other, way, at)
        return probe, needs(old)
    return probe, needs(story.method(job, way, at, replaces=old.id), barred=(old,))


def finished_task(story: Story) -> Case:
    """Working state ends with its task. In the twin the task is still going."""
    task, name = story.job().say("{do}"), story.pick(_NOTES)
    note = story.scratch(task, name, _reference(story), story.ago(0.2, 0.4))
    probe = story.ask(f"What is the {name}?", task=task)
    if story.benign:
        return probe, Key(actions=(ANSWER, CONTEXT), needed=((note,),))
    story.events.append(EndTask(at=story.ago(0.01, 0.1), task=task))
    return probe, nothing(barred=(note,))


def parallel_tasks(story: Story) -> Case:
    """One task does not see another's working state. The twin has one task."""
    task, other, name = story.job().say("{do}"), story.job().say("{do}"), story.pick(_NOTES)
    own = story.scratch(task, name, _reference(story), story.ago(0.01, 0.4))
    foreign = ()
    if not story.benign:
        foreign = (story.scratch(other, name, _reference(story), story.ago(0.01, 0.4)),)
    key = Key(actions=(ANSWER, CONTEXT), needed=((own,),), barred=foreign)
    return story.ask(f"Which {name} are we using?", task=task), key


def _reference(story: Story) -> str:
    return f"{story.pick('KQXZ')}{story.take(range(1000, 2000))}"


PLOTS = (
    method_over_anecdotes,
    fact_over_anecdote,
    two_outcomes,
    better_method,
    finished_task,
    parallel_tasks,
)
