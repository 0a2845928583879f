"""Generate sentences whose words depend on each other further apart than a 4-gram sees.

Topic, tense and the subject's number and gender are drawn once and hold for the whole sentence.
"""

from dataclasses import dataclass
from random import Random

from inflect import past_form, s_form
from topics import TOPICS, Topic

FEMALE = ("ess", "girl", "woman", "queen")
MALE = ("man", "boy", "king", "prince", "knight", "waiter")
TRAITS = "young, old, new, tall, busy, clever, quiet, careful"
STATES = "tired, happy, ready, proud, bored, worried, early, alone"
ADVERBS = "often, always, never, rarely, quickly, slowly, gladly"
PAST_TIMES = "yesterday, last week, last night, last year, two days ago, long ago"
PRESENT_TIMES = "every day, each week, every night, each year, these days, on mondays"


@dataclass(frozen=True)
class Scene:
    """What the parts of one sentence agree on."""

    random: Random
    topic: Topic
    person: str
    plural: bool
    female: bool
    past: bool

    def pick(self, choices: str) -> str:
        return self.random.choice(choices.split(", "))

    def maybe(self, chance: float, choices: str) -> str:
        return self.pick(choices) if self.random.random() < chance else ""

    def pronoun(self, male: str, female: str, plural: str) -> str:
        return plural if self.plural else female if self.female else male

    def conjugate(self, verb: str) -> str:
        return past_form(verb) if self.past else verb if self.plural else s_form(verb)

    def be(self) -> str:
        singular, plural = ("was", "were") if self.past else ("is", "are")
        return plural if self.plural else singular


def sentence(random: Random) -> str:
    """One lower-case sentence."""
    scene = draw_scene(random)
    time = scene.maybe(0.35, PAST_TIMES if scene.past else PRESENT_TIMES)
    adverb = "" if time else scene.maybe(0.2, ADVERBS)
    parts = (time, subject(scene), modifier(scene), adverb, action(scene), ending(scene))
    return " ".join(" ".join(parts).split())


def draw_scene(random: Random) -> Scene:
    topic = random.choice(TOPICS)
    person = random.choice(topic.people.split(", "))
    female = person.endswith(FEMALE) or (not person.endswith(MALE) and random.random() < 0.5)
    plural, past = random.random() < 0.5, random.random() < 0.4
    return Scene(random, topic, person, plural, female, past)


def subject(scene: Scene) -> str:
    trait = scene.maybe(0.3, TRAITS)
    if scene.plural:
        return f"{scene.pick('the, the, those, two, some, many')} {trait} {s_form(scene.person)}"
    return f"{scene.pick('the, the, that, one, this, our')} {trait} {scene.person}"


def modifier(scene: Scene) -> str:
    """What comes between the subject and its verb."""
    place = scene.pick(scene.topic.places)
    choices = (
        "",
        place,
        f"who {scene.conjugate(scene.pick('work, wait, stay'))} {place}",
        f"who {action(scene)}",
    )
    return scene.random.choices(choices, weights=(2, 4, 2, 2))[0]


def action(scene: Scene) -> str:
    """A verb and its object."""
    verbs, things = scene.random.choice(scene.topic.actions)
    verb, thing = scene.conjugate(scene.pick(verbs)), scene.pick(things)
    quality = scene.maybe(0.25, scene.topic.qualities)
    shared = f"the, the, {scene.pronoun('his', 'her', 'their')}"
    if scene.random.random() < 0.4:
        return f"{verb} {scene.pick(f'{shared}, some, three, four')} {quality} {s_form(thing)}"
    determiner = scene.pick(f"{shared}, a, a")
    if determiner == "a" and (quality or thing)[0] in "aeiou" and (quality or thing) != "ewe":
        determiner = "an"
    return f"{verb} {determiner} {quality} {thing}"


def ending(scene: Scene) -> str:
    """A second clause about the same subject, or nothing."""
    pronoun = scene.pronoun("he", "she", "they")
    choices = (
        "",
        f"{scene.pick('and, and then')} {action(scene)}",
        f"{scene.pick('before, after, while')} {pronoun} {action(scene)}",
        f"{scene.pick('when, because')} {pronoun} {scene.be()} {scene.pick(STATES)}",
        f"by {scene.pronoun('himself', 'herself', 'themselves')}",
    )
    return scene.random.choices(choices, weights=(2, 8, 6, 3, 1))[0]
