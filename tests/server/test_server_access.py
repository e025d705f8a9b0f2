"""Tokens, rights, and the wall between tenants, on every route."""

import json

import pytest

import doxa
from live_server import claim, ok, operations, refusal, serving

MARK = "Quillfeather"
EVERYTHING = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
QUERIES = {
    "history": {"subject": "Noor"},
    "related": {"name": "Noor"},
    "query": {"query": EVERYTHING},
}
BODIES = {
    "remember": claim(value="Graz"),
    "check": claim(value="Graz"),
    "check_text": {"text": "Noor lives in Graz."},
    "alias": {"name": "Noor", "other": "Nur"},
    "trust": {"source": "user", "authority": 0.9},
    "observe": {"text": "Noor said hello."},
    "learn": {"text": "Greet Noor first."},
    "recall": {"query": "Where does Noor live?"},
    "feedback": {"helped": True},
    "define": {"relation": "tea"},
    "sleep": {},
    "forget": {"entity": "Noor"},
    "close_scope": {"name": "garden"},
    "reopen_scope": {"name": "garden"},
    "verify": {},
    "remember_all": {"claims": [claim(value="Graz")]},
    "observe_all": {"messages": [{"role": "user", "content": "Hello."}]},
    "set_owner": {"name": "Noor"},
    "preview": {"ruling": "retract"},
}
MANAGING = {"approve", "retract", "alias", "trust", "define", "forget", "sleep", "reinstate"}
MANAGING |= {"close_scope", "reopen_scope", "audit", "receipts", "upgrade"}
MANAGING |= {"tune", "preview", "set_owner"}
WRITING = {"remember", "observe", "learn", "feedback", "remember_all", "observe_all"}


def send(client, operation, id="c0"):
    name, path = operation["operationId"], operation["path"].format(id=id)
    if name == "query_by_post":
        return client.post(path, data={"query": EVERYTHING})
    method = operation["method"]
    return client.request(method, path, params=QUERIES.get(name), json=BODIES.get(name))


def state_of(memory):
    return memory.log(), memory.traces(), memory.procedures(), memory.history("Noor")


@pytest.fixture
def ids(memory):
    """Fills the tenant with records of each kind, all of which hold the mark."""
    return [
        memory.remember("Noor", "livesIn", MARK).fact.id,
        memory.remember("Noor", f"visits{MARK}", MARK, source="web").fact.id,
        memory.observe(f"Noor lives in {MARK}.", scope="garden").id,
        memory.learn(f"Ask Noor about {MARK}.").id,
        memory.recall("Where does Noor live?").id,
    ]


def test_no_route_answers_without_a_live_token(site):
    revoked, secret = site.store.create_token("noor", right="manage")
    ok(site.bearing(secret).get("/v1/token"))
    site.store.revoke_token("noor", revoked.id)
    # The random part of one tenant's secret, behind the name of another.
    spliced = f"{site.secret().rpartition('.')[0]}.{site.secret('idris').rpartition('.')[2]}"
    for client in map(site.bearing, (None, secret, spliced, "doxa.AA.x", "doxa.bm9ib2R5.x")):
        for operation in operations():
            response = send(client, operation)
            assert refusal(response) == (401, "Unauthorized")
            waits = operation["path"] == "/v1/sparql" and "authorization" not in client.headers
            assert response.headers["WWW-Authenticate"].startswith("Basic" if waits else "Bearer")
    assert site.store.tenants() == ["idris", "noor"]


@pytest.mark.filterwarnings("ignore:Text is read by phrases alone")
def test_another_tenants_token_reaches_nothing_on_any_route(site, memory, ids):
    owner, stranger = site.client(), site.client("idris", clearance="secret")
    assert MARK in owner.get("/v1/sparql", params=QUERIES["query"]).text
    before = state_of(memory)
    for operation in operations():
        if "{id}" in operation["path"]:
            assert {send(stranger, operation, id).status_code for id in ids} == {404}
            continue
        response = send(stranger, operation)
        assert response.status_code in (200, 204, 404), response.text
        assert not any(word in response.text for word in (MARK, *ids))
    for id in ids:
        assert stranger.post("/v1/facts", json=claim(evidence=[id])).status_code == 404
        assert stranger.post("/v1/forget", json={"id": id}).status_code == 404
    assert state_of(memory) == before


@pytest.mark.parametrize("field", ["tenant", "source", "clearance", "shared"])
def test_a_request_cannot_name_what_its_token_decides(site, field):
    client = site.client()
    for operation in operations():
        name, path = operation["operationId"], operation["path"].format(id="c0")
        # Here `source` is what is rated or erased, and not who speaks.
        if name in BODIES and (field, name) not in {("source", "trust"), ("source", "forget")}:
            assert client.post(path, json=BODIES[name] | {field: "x"}).status_code == 422, name
    assert client.get("/v1/facts", params={field: "x"}).status_code == 422


@pytest.mark.parametrize(("right", "barred"), [("read", WRITING | MANAGING), ("write", MANAGING)])
def test_each_right_opens_its_routes_and_no_others(site, right, barred):
    client = site.client(right=right)
    refused = (each for each in operations() if send(client, each).status_code == 403)
    assert {each["operationId"] for each in refused} == barred


def test_a_read_token_records_nothing(site, memory, ids):
    client, before = site.client(right="read"), state_of(memory)
    for operation in operations():
        send(client, operation, ids[0])
    assert state_of(memory) == before


def test_recall_with_a_write_token_leaves_a_trace_unless_it_is_a_dry_run(site, memory, ids):
    client = site.client(right="write")
    recorded = ok(client.post("/v1/recall", json=BODIES["recall"]))
    ok(client.post("/v1/recall", json=BODIES["recall"] | {"dry_run": True}))
    assert [each.id for each in memory.traces()] == [ids[-1], recorded["id"]]


def test_a_weak_source_cannot_unseat_a_strong_one(site, memory):
    memory.remember("Noor", "livesIn", "Porto")
    client = site.client(right="write", source="agent")
    admitted = ok(client.post("/v1/facts", json=claim(value="Graz", correct=True)))
    assert (admitted["outcome"], admitted["claim"]["source"]) == ("held", "agent")
    same_as = "http://www.w3.org/2002/07/owl#sameAs"
    for spelling in ("owl:sameAs", " owl:sameAs\n", same_as, f"<{same_as}>"):
        assert client.post("/v1/facts", json=claim("Porto", spelling, "Graz")).status_code == 403
    for spelling in ("sameAs", "same as", "owl:same\\u0041s"):
        client.post("/v1/facts", json=claim("Porto", spelling, "Graz"))
    assert memory.check("Noor", "livesIn", "Graz").veto


def test_no_route_shows_what_is_above_the_clearance(site, memory):
    memory.remember("Noor", "likes", "tea")
    hidden = memory.remember("Noor", "livesIn", MARK, sensitivity="sensitive").fact
    memory.observe(f"Noor lives in {MARK}.", sensitivity="sensitive")
    client = site.client(right="write", clearance="personal")
    for operation in operations():
        assert MARK not in send(client, operation, hidden.id).text, operation["operationId"]


def test_host_and_origin_are_checked(store):
    friend = "https://app.example.org"
    with serving(store, allowed_hosts=["Memory.example.org"], allowed_origins=[friend]) as site:
        client = site.client()

        def status(**headers):
            return client.get("/v1/token", headers=headers).status_code

        assert {status(Host=h) for h in ("localhost:1", "[::1]:1", "memory.example.org")} == {200}
        assert {status(Host=h) for h in ("example.org", "localhost.example.org", "a@b")} == {421}
        assert {status(Origin=o) for o in (site.url, friend)} == {200}
        assert {status(Origin=o) for o in ("null", "http://127.0.0.1:1", friend + ".uk")} == {403}
        asking = {"Access-Control-Request-Method": "POST", "Origin": friend}
        preflight = site.bearing(None).options("/v1/facts", headers=asking)
        assert preflight.headers["Access-Control-Allow-Origin"] == friend


def test_a_secret_is_not_stored_and_works_through_any_handle(tmp_path):
    with doxa.open(tmp_path) as one, doxa.open(tmp_path) as other:
        token, secret = one.create_token("../Nöör 李.", right="write", clearance="public")
        assert other.authenticate(secret) == token
        assert other.tokens(token.tenant) == [token]
        assert secret not in json.dumps(doxa.as_json(token))
    random_part = secret.rpartition(".")[2].encode()
    assert not any(random_part in file.read_bytes() for file in tmp_path.iterdir())


def test_erasing_a_tenant_revokes_its_tokens(store, memory):
    _, secret = store.create_token("noor")
    memory.remember("Noor", "likes", "tea")
    assert store.erase("noor").verified
    memory.remember("Noor", "likes", "coffee")
    assert store.authenticate(secret) is None


def test_copies_neither_carry_tokens_nor_revive_them(store, memory, tmp_path):
    memory.remember("Noor", "likes", "tea")
    token, secret = store.create_token("noor")
    store.backup(tmp_path / "backup")
    store.copy("noor", store, name="twin")
    with doxa.open(tmp_path / "backup") as backup:
        assert backup.tokens("noor") == store.tokens("twin") == []
    store.revoke_token("noor", token.id)
    store.restore(tmp_path / "backup", overwrite=True)
    assert store.authenticate(secret) is None


def test_a_tenant_with_only_a_token_is_still_empty(store, memory, tmp_path):
    memory.remember("Noor", "likes", "tea")
    memory.export(tmp_path / "noor.trig")
    token, secret = store.create_token("fresh")
    assert store.memory("fresh").load(tmp_path / "noor.trig").restored
    assert store.authenticate(secret) == token


def test_bad_token_arguments_create_nothing(store):
    for options in ({"right": "root"}, {"source": " "}, {"clearance": "top"}):
        with pytest.raises(doxa.InputError, match=next(iter(options))):
            store.create_token("noor", **options)
    with pytest.raises(doxa.InputError, match="too long"):
        store.create_token("n" * 5000)
    with pytest.raises(doxa.NotFoundError):
        store.revoke_token("noor", "t0")
    assert store.tenants() == []
