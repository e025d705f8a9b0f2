"""The OpenAPI schema against the live server, with requests that schemathesis makes up."""

import re
from pathlib import Path

import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

import doxa
from inspector_story import tell
from live_server import operations, serving

pytestmark = pytest.mark.slow

DOCS = (Path(__file__).parents[2] / "docs" / "http.md").read_text(encoding="utf-8")
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
EXAMPLES_A_ROUTE = 8


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with doxa.open(tmp_path_factory.mktemp("store"), embedder=None) as store:
        tell(store.memory("noor"))
        with serving(store) as running:
            yield running


@pytest.fixture(scope="module")
def schema(site):
    return schemathesis.openapi.from_url(f"{site.url}/openapi.json")


@pytest.fixture(scope="module")
def headers(site):
    return {"Authorization": f"Bearer {site.secret()}"}


def test_real_answers_match_their_models(site, schema, headers):
    memory = site.store.memory("noor")
    memory.learn("Ask Noor where they live.", steps=["ask"])
    entailed = memory.facts("Noor", "livesIn", "Austria")[0]
    graz = {"subject": "Noor", "relation": "livesIn", "value": "Graz"}
    requests = {
        "remember": {"body": graz},
        "check": {"body": graz | {"value": "Porto"}},
        "explain": {"path_parameters": {"id": entailed.id}},
        "history": {"query": {"subject": "Noor"}},
        "recall": {"body": {"query": "Where does Noor live?"}},
        "sleep": {"body": {"dry_run": True}},
        "forget": {"body": {"entity": "Idris", "dry_run": True}},
        **{name: {} for name in ("wake", "traces", "procedures", "episodes", "log", "token")},
    }
    for name, parts in requests.items():
        case = schema.find_operation_by_id(name).Case(**parts)
        assert case.call_and_validate(headers=headers, checks=CHECKS).status_code == 200


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
@pytest.mark.filterwarnings("ignore:Text is read by phrases alone")
def test_made_up_requests_find_no_fault(schema, headers, mode):
    for found in schema.get_all_operations():
        operation = found.ok()
        takes_input = operation.body or operation.query or operation.path_parameters
        if mode.is_positive or operation.body:
            cases = operation.as_strategy(generation_mode=mode)
            try_many(cases, EXAMPLES_A_ROUTE if takes_input else 1, headers)


def try_many(cases, count, headers):
    @hypothesis.seed(7)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(cases)
    def attempt(case):
        case.call_and_validate(headers=headers, checks=CHECKS)

    attempt()


def test_the_docs_list_every_route_with_its_right():
    rows = re.findall(r"^\| `(GET|POST) (/v1\S+)` \| (\w+) \|", DOCS, re.MULTILINE)
    offered = [(each["method"].upper(), each["path"], each["x-right"]) for each in operations()]
    assert sorted(rows) == sorted(offered)
