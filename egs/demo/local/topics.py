"""The content words of the demo grammar, by topic."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    """Words that belong in one sentence. Each string is a comma-separated list."""

    people: str
    places: str
    actions: tuple[tuple[str, str], ...]  # Verbs, and the countable things they are done to.
    qualities: str


TOPICS = (
    Topic(
        people="farmer, shepherd, cowboy, rancher, vet",
        places="in the barn, on the farm, in the field, by the gate, near the stable",
        actions=(
            ("feed, herd, count, lead, chase", "goat, cow, lamb, horse, hen, bull, pig, ewe"),
            ("load, pull, push, fill", "cart, wagon, sack, pail, trailer"),
            ("plant, pick, weigh, sell", "bean, pea, beet, potato, turnip"),
        ),
        qualities="fat, brown, small, muddy, heavy",
    ),
    Topic(
        people="sailor, captain, fisherman, pilot, diver",
        places="on the ship, in the harbor, at the dock, by the sea, near the pier, on the beach",
        actions=(
            ("row, steer, moor, launch, tow", "boat, raft, ferry, barge, yacht"),
            ("raise, lower, haul, check, tie", "sail, net, rope, flag, line"),
            ("catch, land, watch, spot", "crab, eel, seal, whale, shark, ray"),
        ),
        qualities="wet, gray, long, white, huge",
    ),
    Topic(
        people="cook, baker, chef, waiter, waitress",
        places="in the kitchen, at the inn, by the oven, near the stove, in the bakery",
        actions=(
            ("bake, serve, taste, slice, burn", "cake, pie, roll, bun, tart, steak"),
            ("peel, chop, boil, fry", "pear, leek, onion, carrot, apple, pepper"),
            ("wash, dry, clean, heat, stack", "pan, pot, bowl, plate, cup, tray"),
        ),
        qualities="hot, cold, warm, round, little",
    ),
    Topic(
        people="teacher, student, pupil, tutor, schoolgirl, schoolboy",
        places="at the school, in the class, in the library, by the desk, at the college",
        actions=(
            ("read, write, copy, study, print", "book, note, tale, poem, page, essay"),
            ("mark, take, pass, fail, grade", "test, exam, paper, course"),
            ("draw, show, explain, erase", "map, chart, graph, circle, square"),
        ),
        qualities="short, hard, easy, simple, whole",
    ),
    Topic(
        people="singer, drummer, actor, actress, composer",
        places="on the stage, in the hall, at the theater, in the studio, at the concert",
        actions=(
            ("sing, write, record, learn, rehearse", "song, tune, hymn, chord, ballad, note"),
            ("play, hear, borrow, hold", "drum, horn, harp, flute, bell, violin"),
            ("perform, direct, open, cancel", "scene, act, show, opera"),
        ),
        qualities="loud, soft, sweet, famous, fine",
    ),
    Topic(
        people="builder, plumber, carpenter, painter, foreman",
        places="on the roof, at the site, in the yard, in the cellar, by the ladder",
        actions=(
            ("build, paint, repair, measure", "wall, door, floor, shed, stair, frame"),
            ("cut, drill, lift, lay, carry", "board, beam, brick, tile, pipe, pole"),
            ("hammer, bend, drop, need", "nail, bolt, pin, peg, hook"),
        ),
        qualities="thick, thin, wide, straight, rough",
    ),
    Topic(
        people="hunter, ranger, scout, hiker, guide",
        places="in the woods, on the hill, by the lake, at the camp, near the creek",
        actions=(
            ("track, hunt, see, scare, trap", "bear, hare, fox, rabbit, hawk, owl"),
            ("climb, reach, cross, pass", "peak, rock, ridge, slope, cliff"),
            ("follow, find, clear, leave", "trail, path, road, route, stream"),
        ),
        qualities="wild, dark, great, distant, lonely",
    ),
    Topic(
        people="knight, king, queen, prince, princess, guard",
        places="at the castle, in the tower, by the throne, at the palace, near the moat",
        actions=(
            ("wear, seize, hide, steal, keep", "sword, crown, shield, ring, spear, jewel"),
            ("rule, defend, attack, visit", "town, fort, realm, city, village"),
            ("fight, meet, greet, capture", "lord, duke, rebel, giant, dragon"),
        ),
        qualities="royal, ancient, mighty, noble, grand",
    ),
)
