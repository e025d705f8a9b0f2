"""Well-known places and given names, to tell "left Paris" and "left Sam" from "left Acme"."""

from __future__ import annotations

from doxa.text.english import words

_COUNTRIES = """afghanistan, albania, algeria, america, argentina, armenia, australia, austria,
    bangladesh, belarus, belgium, bolivia, bosnia, brazil, britain, bulgaria, cambodia, cameroon,
    canada, chile, china, colombia, costa rica, croatia, cuba, cyprus, czech republic, czechia,
    denmark, dominican republic, ecuador, egypt, england, estonia, ethiopia, fiji, finland, france,
    germany, ghana, greece, guatemala, haiti, holland, honduras, hungary, iceland, india,
    indonesia, iran, iraq, ireland, israel, italy, jamaica, japan, kazakhstan, kenya, korea,
    latvia, lebanon, lithuania, luxembourg, malaysia, malta, mexico, mongolia, morocco, nepal,
    netherlands, new zealand, nigeria, norway, pakistan, panama, peru, philippines, poland,
    portugal, puerto rico, qatar, romania, russia, rwanda, saudi arabia, scotland, senegal, serbia,
    singapore, slovakia, slovenia, spain, sri lanka, sweden, switzerland, syria, taiwan, tanzania,
    thailand, tunisia, turkey, uae, uganda, uk, ukraine, united kingdom, united states, uruguay,
    usa, u.s., u.k., venezuela, vietnam, wales, zimbabwe, africa, antarctica, asia, europe"""
_REGIONS = """alabama, alaska, arizona, arkansas, california, carolina, colorado, connecticut,
    dakota, delaware, florida, georgia, hawaii, idaho, illinois, indiana, iowa, kansas, kentucky,
    louisiana, maine, maryland, massachusetts, michigan, minnesota, mississippi, missouri, montana,
    nebraska, nevada, new hampshire, new jersey, new mexico, new york, ohio, oklahoma, oregon,
    pennsylvania, rhode island, tennessee, texas, utah, vermont, virginia, washington, wisconsin,
    wyoming, alberta, british columbia, ontario, quebec, nova scotia, queensland, bavaria, bali,
    catalonia, cornwall, yorkshire, tuscany, new england, midwest, bay area, long island"""
_CITIES = """amsterdam, athens, atlanta, auckland, austin, baltimore, bangalore, bangkok, barcelona,
    beijing, belfast, berlin, birmingham, bogota, boston, brighton, brisbane, bristol, brooklyn,
    brussels, budapest, buenos aires, buffalo, cairo, calgary, cambridge,
    oxford, cape town, cardiff, chennai, chicago,
    cleveland, copenhagen, dallas, dc, delhi, denver, detroit, dubai, dublin, edinburgh, frankfurt,
    geneva, glasgow, hamburg, helsinki, ho chi minh city, hong kong, houston, istanbul, jakarta,
    johannesburg, kyoto, la, lagos, las vegas, leeds, lima, lisbon, liverpool, london, los angeles,
    lyon, madrid, manchester, manhattan, manila, melbourne, miami, milan, minneapolis, montreal,
    moscow, mumbai, munich, nairobi, nashville, new delhi, new orleans, nyc, orlando, osaka, oslo,
    ottawa, paris, perth, philadelphia, phoenix, pittsburgh, portland, porto, prague, queens, rome,
    salt lake city, san diego, san francisco, santiago, seattle, seoul, shanghai, stockholm, sydney,
    taipei, tel aviv, tokyo, toronto, vancouver, vegas, venice, vienna, warsaw, zurich"""
_PLACES = frozenset(
    " ".join(place.split()) for place in f"{_COUNTRIES},{_REGIONS},{_CITIES}".split(",")
)
_BEARINGS = frozenset(
    {"north", "south", "east", "west", "northern", "southern", "eastern", "western", "central"}
    | {"upstate", "downtown", "rural", "sunny"}
)
WOMENS_NAMES = words(
    """abby aisha alice amanda amy ana angela anna anne ashley barbara becky beth carla carmen
    carol caroline catherine chloe claire clara diana elena elizabeth ella ellen emily emma eva
    fatima fiona hannah helen ines irene isabel jane janet jen jennifer jenny jess jessica joanna
    julia julie karen kate katie laura lauren leila lena linda lisa liz lucy maria marie marta mary
    maya megan mei melissa mia michelle monica nadia nancy natalie nicole nina nora olga olivia
    patricia paula petra rachel rebecca rosa ruth sally samantha sandra sara sarah sophie stephanie
    sue susan tara tina zoe"""
)
MENS_NAMES = words(
    """aaron adam ahmed alan andrew andy anthony ben bob brian carlos charles dan daniel dave david
    diego edward eric ethan felix frank fred gary george greg harry hassan henry hugo ian ivan jack
    jacob jake james jason jeff jim joe john jonas jose joseph josh juan kevin kyle leo liam luca
    lucas luis luke marco marcus mark martin matt matthew michael mike mohammed nathan nick noah
    oliver omar oscar pablo patrick paul pedro pete peter phil raj ravi richard rob robert ryan
    scott sean simon steve steven theo thomas tim tom tomas tony victor william yusuf"""
)
_EITHERS_NAMES = words("alex ali casey charlie chris dana jamie jo kim max pat riley robin sam")


def is_given_name(word: str) -> bool:
    return word in WOMENS_NAMES or word in MENS_NAMES or word in _EITHERS_NAMES


def is_place(said: list[str]) -> bool:
    """Whether lower-case words name a well-known place, or a part of one."""
    if len(said) > 1 and " ".join(said) not in _PLACES:
        if said[0] in _BEARINGS:
            return is_place(said[1:])
        if said[-1] in ("city", "state"):
            return is_place(said[:-1])
    return " ".join(said) in _PLACES
