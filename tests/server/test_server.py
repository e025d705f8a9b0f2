"""The REST routes, as a client with every right sees them."""

import inspect

import pytest

import doxa
from doxa.server.routes import experience, facts, lifecycle, ontology, recall, review
from live_server import claim, ok, refusal, serving


@pytest.fixture
def location(tmp_path):
    """A folder is enough here: test_server_access.py takes every route to each back end."""
    return tmp_path / "store"


@pytest.fixture
def client(site):
    return site.client()


def walk(client, path, between=lambda page: None, **query):
    while True:
        page = ok(client.get(path, params=query))
        yield from page["items"]
        if page["next"] is None:
            return
        between(page["items"])
        query["cursor"] = page["next"]


def test_a_move_is_checked_stored_and_explained(client, memory):
    said = ok(client.post("/v1/episodes", json={"text": "I moved to Graz.", "speaker": "Noor"}))
    ok(client.post("/v1/facts", json=claim(since="2021-03")))
    assert ok(client.post("/v1/check", json=claim(value="Graz")))["verdict"] == "contradiction"

    move = claim(value="Graz", since="2024-06", evidence=[said["id"]])
    admitted = ok(client.post("/v1/facts", json=move))
    assert admitted["outcome"] == "superseded"
    assert ok(client.get(f"/v1/records/{admitted['fact']['id']}"))["episodes"] == [said]
    assert list(walk(client, "/v1/history", subject="noor")) == doxa.as_json(memory.history("Noor"))
    (then,) = walk(client, "/v1/facts", relation="livesIn", at="2022")
    assert then["value"] == "Porto"


@pytest.mark.parametrize(
    ("method", "body"),
    [
        ("remember", facts.RememberRequest),
        ("check", facts.CheckRequest),
        ("facts", facts.FactsQuery),
        ("history", facts.HistoryQuery),
        ("alias", review.AliasRequest),
        ("observe", experience.ObserveRequest),
        ("episodes", experience.EpisodesQuery),
        ("learn", experience.LearnRequest),
        ("recall", recall.RecallRequest),
        ("define", ontology.DefineRequest),
        ("forget", lifecycle.ErasureRequest),
    ],
)
def test_a_route_takes_every_argument_of_its_method(method, body):
    arguments = set(inspect.signature(getattr(doxa.Memory, method)).parameters)
    assert arguments - {"self", "source"} <= set(body.model_fields)


@pytest.mark.parametrize(
    "given",
    [
        {"value": 42},
        {"value": 1.5},
        {"value": False},
        {"value": "007"},
        {"value": "19.99", "datatype": "xsd:decimal"},
        {"value": "2021-03-14", "datatype": "xsd:date"},
    ],
)
def test_a_value_keeps_its_type(client, given):
    stored = ok(client.post("/v1/facts", json=claim(relation="noted", **given)))["fact"]["value"]
    assert (stored, type(stored)) == (given["value"], type(given["value"]))
    assert ok(client.post("/v1/check", json=claim(relation="noted", **given)))["reason"] == "stated"


def test_a_veto_is_a_conflict_with_its_proof(client, memory):
    memory.remember("Noor", "livesIn", "Porto")
    response = client.post("/v1/facts", json=claim(value="Graz", on_conflict="reject"))
    assert refusal(response) == (409, "ContradictionError")
    assert response.json()["error"]["check"]["facts"][0]["value"] == "Porto"
    assert len(memory.history("Noor")) == 1


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "not JSON"),
        (b"[]", "JSON object"),
        (b'{"subject": "Noor"}', "relation: Field required"),
        (b'{"subject": "\\ud800", "relation": "likes", "value": "tea"}', "subject"),
        (b'{"subject": "a", "relation": "likes", "value": "b", "since": "soon"}', "ISO 8601"),
        (b'{"subject": "a", "relation": "likes", "value": "b", "salience": NaN}', "salience"),
        (b'{"subject": "a", "relation": "n", "value": "x", "datatype": "xsd:date"}', "xsd:date"),
        (b'{"subject": "a", "relation": "likes", "value": "b", "negated": "no"}', "negated"),
    ],
)
def test_bad_input_names_its_cause(client, memory, body, cause):
    response = client.post("/v1/facts", content=body, headers={"Content-Type": "application/json"})
    assert refusal(response) == (422, "InputError")
    assert cause in response.json()["error"]["message"]
    assert memory.facts() == []


def test_every_other_failure_is_json_too(client):
    assert refusal(client.get("/v1/records/c0")) == (404, "NotFoundError")
    assert refusal(client.get("/v1/nowhere")) == (404, "NotFound")
    assert refusal(client.get("/static/..%2Fapp.py")) == (404, "NotFound")
    assert refusal(client.delete("/v1/facts")) == (405, "MethodNotAllowed")
    assert refusal(client.get("/v1/facts", params={"subjet": "Noor"})) == (422, "InputError")
    deep = {"content": b"[" * 100_000, "headers": {"Content-Type": "application/json"}}
    assert refusal(client.post("/v1/facts", **deep)) == (400, "BadRequest")


def test_review_and_ontology_routes_change_the_beliefs(client, memory):
    rumour = memory.remember("Noor", "tea", "green", source="web").fact
    assert [each["id"] for each in walk(client, "/v1/pending")] == [rumour.id]
    ok(client.post("/v1/trust", json={"source": "web", "authority": 0.5}))
    ok(client.post("/v1/relations", json={"relation": "tea", "functional": True}))
    ok(client.post("/v1/aliases", json={"name": "Noor", "other": "N. Haddad"}))
    assert memory.check("N. Haddad", "tea", "black").veto
    assert ok(client.post(f"/v1/records/{rumour.id}/retract"))["status"] == "retracted"


def test_erasure_is_previewed_then_proved(client, memory):
    fact = memory.remember("Noor", "likes", "Zanzibar").fact
    preview = ok(client.post("/v1/forget", json={"entity": "Zanzibar", "dry_run": True}))
    assert preview["erased"] == [fact.id]
    assert memory.facts("Noor", "likes")
    receipt = ok(client.post("/v1/forget", json={"entity": "Zanzibar"}))
    assert receipt["verified"]
    assert ok(client.post("/v1/verify", json={"kept": [receipt]}))["ok"]
    assert not ok(client.post("/v1/verify", json={"kept": [receipt | {"erased": []}]}))["ok"]


def test_pages_of_episodes_do_not_shift_as_more_arrive(client, memory):
    first = [memory.observe(f"turn {number}").id for number in range(23)]
    listed = walk(client, "/v1/episodes", lambda _: memory.observe("later"), limit=4)
    assert [each["id"] for each in listed] == first[::-1]


def test_a_queue_can_be_settled_while_it_is_paged(client, memory):
    held = [memory.remember(f"P{n}", "likes", "tea", source="web").fact.id for n in range(7)]

    def settle(page):
        for each in page:
            memory.approve(each["id"])

    assert [each["id"] for each in walk(client, "/v1/pending", settle, limit=3)] == held


def test_a_cursor_whose_records_are_gone_says_so(client, memory):
    stated = [memory.remember(f"P{n}", "likes", "tea").fact for n in range(3)]
    cursor = ok(client.get("/v1/facts", params={"limit": 1}))["next"]
    for fact in stated[:2]:
        memory.retract(fact)
    assert refusal(client.get("/v1/facts", params={"cursor": cursor})) == (410, "Gone")


def test_a_large_body_is_refused_even_in_chunks(store, memory):
    def post(size, chunked):
        body = b'{"text": "' + b"a" * (size - 12) + b'"}'
        content = (body[i : i + 100] for i in range(0, size, 100)) if chunked else body
        headers = {"Content-Type": "application/json"}
        return client.post("/v1/episodes", content=content, headers=headers)

    with serving(store, max_body=1000) as site:
        client = site.client()
        for chunked in (False, True):
            assert refusal(post(1001, chunked)) == (413, "ContentTooLarge")
            ok(post(1000, chunked))
    assert len(memory.episodes()) == 2


def test_health_needs_no_token_and_follows_the_store(site):
    anyone = site.bearing(None)
    assert ok(anyone.get("/health/ready")) == {"status": "ok"}
    assert site.store.tenants() == []
    site.store.close()
    assert anyone.get("/health/ready").is_server_error
    ok(anyone.get("/health/live"))


def test_a_storage_fault_does_not_show_the_servers_paths(tmp_path):
    with doxa.open(tmp_path, embedder=None) as store:
        _, secret = store.create_token("noor")
    next(tmp_path.glob("*.sqlite")).write_bytes(b"damaged" * 1000)
    with doxa.open(tmp_path, embedder=None) as store, serving(store) as site:
        response = site.bearing(secret).get("/v1/facts")
    assert refusal(response) == (503, "StorageError")
    assert str(tmp_path) not in response.text


def test_define_keeps_a_relations_logic_unless_it_gives_some(site):
    client = site.client()
    for given, functional in (({"alt_labels": ["digs"]}, True), ({"functional": False}, False)):
        defined = ok(client.post("/v1/relations", json={"relation": "livesIn", **given}))
        assert defined["functional"] is functional
