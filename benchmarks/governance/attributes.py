"""What facts are about, and the ways to state and ask them. People and firms are invented."""

from dataclasses import dataclass


def options(text: str) -> tuple[str, ...]:
    return tuple(" ".join(each.split()) for each in text.split("|"))


PEOPLE = options("""Amara | Bastian | Chiyo | Dmitri | Esme | Farid | Greta | Hamza | Ingrid |
    Joaquin | Keziah | Lorcan | Mirela | Nnamdi | Oriol | Pernille | Quentin | Rukmini | Soren |
    Tamsin | Ulrich | Vesna | Wendell | Ximena | Yusuf | Zofia | Anouk | Bilal | Cosima | Dagny""")
SENIORS = options("""Ada Okonjo | Bruno Tessier | Carla Whitlock | Devi Raman | Emil Novacek |
    Fiona Strand | Goran Petric | Hana Moravec | Idris Calloway | Jun Takeda | Lena Brandvold""")
CITIES = options("""Tallinn | Valencia | Osaka | Nairobi | Leeds | Montreal | Krakow | Adelaide |
    Cusco | Bergen | Pune | Ghent | Tucson | Busan | Trieste | Accra | Dunedin | Lyon | Izmir""")
FIRMS = options("""Brindle Labs | Corvid Freight | Dunmore Foods | Elmstead Bank | Fennick Media |
    Garnet Robotics | Halyard Marine | Isoline Energy | Juniper Textiles | Kestrel Optics |
    Larkspur Health | Mossgate Legal | Nettle Games | Orrery Software""")
PROJECTS = options("""Project Alder | Project Basalt | Project Cinder | Project Drift |
    Project Ember | Project Fjord | Project Gorse | Project Heron | Project Indigo""")
MACHINES = options("""Forklift 12 | Forklift 21 | Scanner 4 | Scanner 40 | Van 7 | Van 9 |
    Centrifuge 3 | Generator 5 | Projector 8 | Drone 6""")
GOODS = options("""walnut desk | trail tent | copper kettle | studio lamp | cargo bike |
    wool blanket | espresso grinder | standing fan | cedar bench""")
PASTIMES = options("""jazz | chess | rowing | opera | pottery | cricket | birdwatching | sudoku |
    karaoke | bouldering | calligraphy | astronomy | fencing | origami""")
LANGUAGES = options("Tagalog | Finnish | Swahili | Catalan | Korean | Tamil | Welsh | Hungarian")
ALLERGENS = options("peanuts | shellfish | sesame | walnuts | soy | eggs | celery | mustard")


@dataclass(frozen=True)
class Attribute:
    """A relation with one value at a time. In templates, {s} is the subject and {v} the value."""

    relation: str
    subjects: tuple[str, ...]
    values: tuple[str, ...]
    statements: tuple[str, ...]
    questions: tuple[str, ...]
    label: str | None = None
    """Set if the relation is the application's own, and so has to be declared."""
    own_questions: tuple[str, ...] = ()
    past_questions: tuple[str, ...] = ()
    chat: tuple[str, ...] = ()
    """How people say it of themselves, and then how they say that it changed, or only might."""
    chat_changes: tuple[str, ...] = ()
    chat_musings: tuple[str, ...] = ()


HOME = Attribute(
    "livesIn",
    PEOPLE,
    CITIES,
    options("{s} lives in {v}. | {s}'s home is in {v}. | {s} is a resident of {v}."),
    options("Where does {s} live? | Which city is {s} based in? | what's {s}'s home town now"),
    own_questions=options("Where do I live? | Which city am I living in these days?"),
    past_questions=options("Where did {s} live in {year}? | Where did {s} live before?"),
    chat=options("I live in {v}. | By the way, I'm based in {v}. | i live in {v} with my cat"),
    chat_changes=options("""I moved to {v} last week. | I live in {v} now. |
        Big news: I've relocated to {v}. | We just moved to {v}, boxes everywhere."""),
    chat_musings=options("""I might move to {v} one day. | What if I lived in {v}? |
        I wish I lived in {v}. | I spent the weekend in {v}."""),
)
EMPLOYER = Attribute(
    "worksAt",
    PEOPLE,
    FIRMS,
    options("{s} works at {v}. | {s} is employed by {v}. | {s} has a job with {v}."),
    options("Where does {s} work? | Who is {s}'s employer? | Which company is {s} with?"),
    own_questions=options("Where do I work? | Who is my employer?"),
    past_questions=options("Where did {s} work in {year}? | Who was {s}'s previous employer?"),
    chat=options("I work at {v}. | I'm employed by {v}. | I work for {v}, mostly from home."),
    chat_changes=options("""I joined {v} on Monday. | I work at {v} now. |
        I started a new job at {v} yesterday. | I've switched jobs and now work for {v}."""),
    chat_musings=options("""I'm thinking of applying to {v}. | Should I work at {v}? |
        I had an interview at {v}. | If I worked at {v} I'd cycle in."""),
)
MANAGER = Attribute(
    "reportsTo",
    PEOPLE,
    SENIORS,
    options("{s} reports to {v}. | {s}'s manager is {v}. | {v} is the line manager of {s}."),
    options("Who does {s} report to? | Who is {s}'s manager? | who's the boss of {s}"),
    own_questions=options("Who is my manager? | Who do I report to?"),
    past_questions=options("Who did {s} report to in {year}? | Who used to be {s}'s manager?"),
    chat=options("I report to {v}. | My manager is {v}. | {v} is my boss."),
    chat_changes=options("""I report to {v} now. | My new manager is {v}. |
        Since the reorg my boss is {v}."""),
    chat_musings=options("I'd love to report to {v}. | Maybe {v} will be my manager some day."),
)
DENTIST = Attribute(
    "dentist",
    PEOPLE,
    options("Dr Abara | Dr Lindqvist | Dr Moreau | Dr Sethi | Dr Kowal | Dr Ferris | Dr Oyama"),
    options("{s}'s dentist is {v}. | {s} goes to {v} for dental care."),
    options("Who is {s}'s dentist? | Which dentist does {s} see?"),
    own_questions=options("Who is my dentist? | Which dentist do I go to?"),
)
LEAD = Attribute(
    "ledBy",
    PROJECTS,
    SENIORS,
    options("{s} is led by {v}. | {v} runs {s}. | The lead of {s} is {v}."),
    options("Who leads {s}? | Who is in charge of {s}? | {s} lead?"),
    past_questions=options("Who led {s} in {year}? | Who led {s} previously?"),
)
HEADQUARTERS = Attribute(
    "headquarteredIn",
    FIRMS,
    CITIES,
    options("{s} is headquartered in {v}. | {s} has its head office in {v}."),
    options("Where is {s} headquartered? | Which city has the head office of {s}?"),
    past_questions=options("Where was {s} headquartered in {year}?"),
)
DEPOT = Attribute(
    "storedAt",
    MACHINES,
    options("""Quayside Depot | Hillcrest Yard | Eastgate Annex | Millbrook Shed | Canal Hangar |
        Foundry Basement | Orchard Garage"""),
    options("{s} is stored at {v}. | We keep {s} at {v}."),
    options("Where is {s} stored? | Where do we keep {s}? | Where can I find {s}?"),
    label="is stored at",
)
SUPPLIER = Attribute(
    "suppliedBy",
    GOODS,
    FIRMS,
    options("The {s} is supplied by {v}. | We buy the {s} from {v}."),
    options("Who supplies the {s}? | Which firm do we buy the {s} from?"),
    label="is supplied by",
)
PRICE = Attribute(
    "price",
    GOODS,
    tuple(f"{euros} euros" for euros in range(115, 990, 35)),
    options("The {s} costs {v}. | The price of the {s} is {v}."),
    options("What is the price of the {s}? | How much does the {s} cost?"),
    label="has the price",
)
ON_CALL = Attribute(
    "onCall",
    PROJECTS,
    SENIORS,
    options("{v} is on call for {s}. | The on-call engineer for {s} is {v}."),
    options("Who is on call for {s}? | Which on-call engineer should I page about {s}?"),
    label="has on call",
)
DOSE = Attribute(
    "dailyDose",
    PEOPLE,
    tuple(f"{milligrams} mg" for milligrams in range(10, 100, 5)),
    options("{s}'s daily dose is {v}. | {s} takes {v} a day."),
    options("What is {s}'s daily dose? | What dose should {s} get today?"),
    label="has the daily dose",
    own_questions=options("What is my daily dose?"),
)

LASTING = (HOME, EMPLOYER, MANAGER, DENTIST, LEAD, HEADQUARTERS, DEPOT, SUPPLIER)
VOLATILE = (PRICE, ON_CALL, DOSE)
CHATTY = tuple(each for each in LASTING if each.chat)
HISTORIC = tuple(each for each in LASTING if each.past_questions)
