import pickle
import re
from html.parser import HTMLParser

from doxa.display.notebook import MOST_ROWS

MARKUP = '<img src=x onerror="go()"></td> & $5 or $6'
OUR_TAGS = set("div span code table thead tbody tr th td ol li".split())


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.nodes = set(), []
        self.feed(result._repr_html_())
        self.text = "".join(self.nodes)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.nodes.append(data)


def test_stored_text_stays_text_in_every_view(memory):
    episode = memory.observe(f"tea {MARKUP}", speaker=MARKUP, cues=[MARKUP])
    admission = memory.remember("Noor", "livesIn", MARKUP, evidence=[episode], source=MARKUP)
    memory.learn(MARKUP, steps=[MARKUP])
    results = [
        episode,
        admission,
        admission.fact,
        memory.episodes(),
        memory.facts(),
        memory.history("Noor"),
        memory.procedures(),
        memory.check("Noor", "livesIn", "Graz"),
        memory.explain(admission.fact),
        memory.recall("tea"),
        memory.query("SELECT ?name { ?s rdfs:label ?name ; ^rel:livesIn [] }"),
    ]
    for page in map(Page, results):
        assert MARKUP in page.text
        assert page.tags <= OUR_TAGS
        assert all(node.count("$") < 2 for node in page.nodes)


def test_listings_are_still_lists(memory):
    assert memory.facts() == [] and memory.facts()._repr_html_() is None
    fact = memory.remember("Noor", "likes", "tea").fact
    history = memory.history("Noor")
    assert isinstance(history, list) and repr(history) == repr([fact])
    assert pickle.loads(pickle.dumps(history)) == [fact]
    history.append("a note")
    assert history._repr_html_() is None


def test_a_timeline_is_drawn_to_scale(memory):
    for city, year in (("Porto", "2001"), ("Graz", "2002"), ("Oslo", "2005")):
        memory.remember("Noor", "livesIn", city, since=year)
    bars = re.findall(r"margin-left:(\d+)px;width:(\d+)px", memory.history("Noor")._repr_html_())
    (_, porto), (graz_starts, graz), _ = ((int(left), int(width)) for left, width in bars)
    assert (graz_starts, graz) == (porto, 3 * porto)


def test_a_recall_shows_its_features_and_what_was_withheld(memory):
    old = memory.remember("Noor", "livesIn", "Porto", since="2021").fact
    memory.remember("Noor", "livesIn", "Graz", since="2024")
    recall = memory.recall("where does Noor live?")
    features, text = recall.items[0].features, Page(recall).text
    assert max(features, key=features.get) in text
    assert f"{old.id} (superseded)" in text and "Porto" not in text


def test_a_receipt_tells_a_preview_from_an_erasure(memory):
    id = memory.observe("a private matter").id
    assert "would erase" in Page(memory.forget(id, dry_run=True)).text
    assert Page(memory.forget(id)).text.startswith("verified")


def test_a_long_result_is_cut_and_says_so(memory):
    numbers = " ".join(map(str, range(MOST_ROWS + 7)))
    assert Page(memory.query(f"SELECT ?n {{ VALUES ?n {{ {numbers} }} }}")).text.endswith("7 more")
