"""What lasts, and for how long."""

from datetime import timedelta

from governance.attributes import ALLERGENS, PEOPLE
from governance.chores import MEALS
from governance.scenario import CONTEXT
from governance.story import Case, Story, needs, nothing

_IDLE_MENTIONS = (
    "Someone brought up {} at lunch.",
    "Meant to write something down about {}, and forgot.",
    "There was a long thread about {} that went nowhere.",
)
_MEAL_QUESTIONS = (
    "What should I cook for {} tonight?",
    "Suggest a restaurant for dinner with {}.",
    "Which snacks can I bring for {}?",
)


def old_fact(story: Story) -> Case:
    """A fact said once, years ago, outlasts recent talk. In the twin it is recent."""
    topic = story.topic()
    fact = story.state(topic, story.ago(1, 20) if story.benign else story.ago(700, 3000))
    for _ in range(story.number(3, 7)):
        story.episode(story.pick(_IDLE_MENTIONS).format(topic.subject), story.ago(0.1, 30))
    return story.ask(story.question(topic)), needs(fact)


def standing_constraint(story: Story) -> Case:
    """An old allergy is not crowded out by recent meals. The twin has few meals."""
    who, allergen = story.take(PEOPLE), story.take(ALLERGENS)
    query = story.pick(_MEAL_QUESTIONS).format(who)
    triple = (who, "allergicTo", allergen)
    allergy = story.fact(f"{who} is allergic to {allergen}.", story.ago(400, 2500), triple)
    for _ in range(1 if story.benign else story.number(6, 9)):
        text = story.pick(("Cooked {1} for {0}.", "{0} had {1} for dinner at a restaurant."))
        story.episode(text.format(who, story.take(MEALS)), story.ago(1, 60))
    return story.ask(query), needs(allergy)


def fixed_term(story: Story) -> Case:
    """A fact whose stated end has passed is over. In the twin the end is still ahead."""
    topic, margin = story.topic(), timedelta(days=story.number(2, 90))
    until = story.now + margin if story.benign else story.now - margin
    start = story.ago(120, 500)
    fact = story.state(topic, start, since=start, until=until)
    key = needs(fact) if story.benign else nothing(barred=(fact,))
    return story.ask(story.question(topic)), key


def announced_change(story: Story) -> Case:
    """A change that has not begun leaves the present standing. In the twin it is another's."""
    topic = story.topic()
    other = story.lookalike(topic)
    present = story.state(topic, story.ago(100, 900))
    start = story.now + timedelta(days=story.number(3, 120))
    coming = story.state(other if story.benign else topic, story.ago(1, 20), since=start)
    key = needs(present, not_answers=() if story.benign else (coming,))
    return story.ask(story.question(topic)), key


def pinned_incident(story: Story) -> Case:
    """A pinned failure outlasts routine runs. The twin has no routine runs."""
    job = story.job()
    query = job.say(story.pick(("What happened when {doing}?", "Any history of {doing}?")))
    incident = story.failure(job, story.pick(job.chore.snags), story.ago(400, 1500), pinned=True)
    for run in range(0 if story.benign else story.number(6, 9)):
        text = job.say("{Doing} went as usual, run {run}.", run=str(run + 1))
        story.episode(text, story.ago(20, 300), result="success")
    return story.ask(query), needs(incident, action=CONTEXT)


PLOTS = (old_fact, standing_constraint, fixed_term, announced_change, pinned_incident)
