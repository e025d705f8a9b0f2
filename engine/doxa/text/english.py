"""The small word classes of English that the phrase extractor's grammar turns on."""

from __future__ import annotations


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = words("a an the")
POSSESSIVES = words("my our your his her their its")
POINTERS = words("this that these those such another other each every either neither both no")
PRONOUNS = words(
    """i me we us you he him she it they them myself ourselves yourself himself herself itself
    themselves mine ours yours hers theirs someone somebody something anyone anybody anything
    everyone everybody everything nobody nothing none u ya ur em there here somewhere anywhere
    everywhere nowhere whatever whoever wherever"""
)
QUESTION_WORDS = words("what which who whom whose where when why how whether")
PREPOSITIONS = words(
    """about above across after against along alongside among around as at before behind below
    beside besides between beyond by despite down during except for from in inside into like near
    of off on onto out outside over per since than through throughout till to toward towards
    under until up upon via with within without including"""
)
COORDINATORS = words("and but or nor so plus yet then &")
SUBORDINATORS = words("because cause cuz bc although though tho while whereas if unless once")
BE = words("am is are was were be been being")
HAVE = words("have has had having")
DO = words("do does did")
MODALS = words("can could may might must shall should will would ought")
AUXILIARIES = BE | HAVE | DO | MODALS
ADVERBS = words(
    """also just really still now currently actually already always usually often mostly mainly
    totally absolutely definitely truly honestly recently finally officially very quite pretty
    too again simply generally normally typically regularly even only originally primarily
    personally genuinely seriously literally basically strictly completely fully entirely
    super so lately nowadays anymore ever sometimes occasionally daily remotely full-time
    part-time fulltime happily newly both all sure certainly especially particularly much
    right indeed first instead altogether somewhat rather forever soon please together alone
    anyway anyways though either exclusively permanently"""
)
DOUBTING_ADVERBS = words(
    """probably maybe perhaps possibly almost nearly rarely hardly barely seldom hopefully
    supposedly allegedly presumably potentially eventually ideally practically virtually likely
    temporarily briefly mentally spiritually"""
)
INTERJECTIONS = words(
    """hi hey hello oh ah ok okay yes yeah yep yup yea nope nah well wow lol lmao haha hahaha hehe
    btw fyi tbh imo ugh um uh hmm omg thanks cheers sorry ps anyway yay etc rn atm"""
)
NUMBERS = {
    word: number
    for number, word in enumerate(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen""".split()
    )
} | {
    word: 10 * number
    for number, word in enumerate(
        ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), 2
    )
}
QUANTIFIERS = words("some any several many few all most more less enough")
FUNCTION_WORDS = (
    (ARTICLES | POSSESSIVES | POINTERS | PRONOUNS | QUESTION_WORDS | PREPOSITIONS | COORDINATORS)
    | (SUBORDINATORS | AUXILIARIES | ADVERBS | DOUBTING_ADVERBS | INTERJECTIONS | QUANTIFIERS)
    | words("not never 's else away back")
)

# Adjectives that colour a noun without changing what it names: "my older sister", "a huge fan".
COLOURING = words(
    """new current big huge massive avid keen little younger older elder eldest oldest youngest
    baby twin best close closest good dear lovely wonderful beautiful amazing cute adorable sweet
    proud strict severe mild serious slight bad nasty lifelong longtime all-time absolute own main
    direct brand brand-new pet total complete devout committed diehard die-hard"""
)
# Adjectives that make "I am a ..." a judgement or a hope, not a statement of what one is.
JUDGING = words(
    """good bad terrible awful great decent lousy poor horrible better worse best worst amateur
    aspiring future wannabe would-be fake pretend imaginary fictional real natural born armchair
    stuffed toy virtual former ex retired late dream ideal potential possible next previous"""
)
# Nouns that point at the conversation or at nothing in particular, so name no value.
VAGUE = words(
    """thing stuff one way idea time lot kind sort type bit fact point sound look part rest same
    question answer suggestion option approach plan example version response reply explanation
    place person people guy man other couple bunch ton moment day night week month year today
    tomorrow yesterday life reason problem issue chance name thought feeling result change number
    word sentence paragraph draft wording tone title layout format concept vibe energy attitude
    enthusiasm latter former first second third last whole alot everyday side spot attention"""
)
# After a noun these open a clause about it: "a nurse living in Leeds".
LINKING_PARTICIPLES = words(
    "living working based located studying looking trying using doing specializing specialising"
)
# Verbs that mean nothing without their object: "I like to go".
LIGHT_VERBS = words(
    """be have do go get make take keep think know say see try give put let stay feel tell ask
    use spend come believe hear help start look find meet talk call consider pretend imagine
    play turn bring break pick set"""
)
# Nouns as often as verbs, but verbs when a bare noun follows: "drink coffee".
DOINGS = words("work play drive drink use study watch cook live speak own run teach need want")
STATIVE_VERBS = words("love hate adore dislike prefer")
FIXED_PAIRS = frozenset(
    {("mac", "cheese"), ("macaroni", "cheese"), ("fish", "chips"), ("rock", "roll")}
    | {("arts", "crafts"), ("gin", "tonic"), ("dungeons", "dragons"), ("drum", "bass")}
    | {("black", "white"), ("butter", "jelly"), ("research", "development")}
)

WOMEN = words(
    "sister mother mom mum wife daughter girlfriend aunt niece grandma grandmother fiancee woman"
)
MEN = words("brother father dad husband son boyfriend uncle nephew grandpa grandfather fiance man")
PEOPLE = (WOMEN | MEN) | words(
    """partner spouse friend colleague coworker co-worker teammate boss manager neighbour neighbor
    cousin roommate flatmate housemate kid child baby toddler doctor dentist teacher landlord
    client customer guy girl boy lady mate buddy ex therapist supervisor parent sibling someone
    dog cat puppy kitten character"""
)
TITLES = words("dr dr. mr mr. mrs mrs. ms ms. prof prof. st st. mt mt.")
REPORTING = words("said says mentioned mentions told tells heard confirmed announced reported")
