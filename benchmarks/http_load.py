"""Holds many clients against `doxa serve`, with a slow query running for the second half.

    python benchmarks/http_load.py [--clients 32] [--seconds 60] [--workers 2] [--against FOLDER]

`--against` first runs another checkout's server, with one process, on the same mix and cores.

It exits with 1 on any error or lost write, or if the slow query stalls the other requests.
"""

import argparse
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import doxa

TENANTS = [f"tenant {number}" for number in range(4)]
MIX = {"remember": 3, "observe": 2, "check": 2, "facts": 1, "recall": 1, "sparql": 1}
PATIENCE_SECONDS = 120
# The slow query takes a core, so some slowing is expected. A stall is far beyond this.
LEAST_THROUGHPUT_KEPT = 0.25

NUMBERS = " ".join(map(str, range(100)))
ENDLESS = "SELECT (SUM(?a * ?b * ?c * ?d * ?e * ?f) AS ?sum) {{ {} }}".format(
    " ".join(f"VALUES ?{name} {{ {NUMBERS} }}" for name in "abcdef")
)


class Sample(NamedTuple):
    kind: str
    ended: float
    seconds: float
    error: str | None


class Client:
    """Writes about one person, over one connection, and keeps the id of each write."""

    def __init__(self, url, tenant, secret, number):
        self.tenant, self.person = tenant, f"Person {number}"
        self.written = []
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE_SECONDS)
        self._headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        self._random = random.Random(number)

    def close(self):
        self._connection.close()

    def send(self, path, body=None, **query):
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._connection.request(method, f"/v1/{path}?{urlencode(query)}", content, self._headers)
        response = self._connection.getresponse()
        return response.status, json.loads(response.read())

    def work_until(self, deadline):
        samples = []
        while time.monotonic() < deadline:
            (kind,) = self._random.choices(list(MIX), list(MIX.values()))
            samples.append(self.timed(kind))
        return samples

    def timed(self, kind):
        started = time.monotonic()
        try:
            status, answer = self._request(kind)
        except (OSError, HTTPException) as failure:
            self.close()
            error = repr(failure)
        else:
            error = None if status == HTTPStatus.OK else f"{status} {answer['error']['message']}"
            if error is None and kind in ("remember", "observe"):
                self.written.append(answer.get("claim", answer)["id"])
        return Sample(kind, ended := time.monotonic(), ended - started, error)

    def _request(self, kind):
        city = f"City {self._random.randrange(50)}"
        statement = {"subject": self.person, "relation": "livesIn", "value": city}
        match kind:
            case "remember":
                return self.send("facts", statement)
            case "observe":
                return self.send("episodes", {"text": f"{self.person} talked about {city}."})
            case "check":
                return self.send("check", statement)
            case "facts":
                return self.send("facts", subject=self.person)
            case "recall":
                return self.send("recall", {"query": f"Where does {self.person} live?"})
            case "sparql":
                return self.send("sparql", query="SELECT * { ?who rel:livesIn ?where } LIMIT 10")


def environment(checkout):
    return os.environ | ({"PYTHONPATH": f"{checkout}/engine"} if checkout else {})


def token(folder, tenant, checkout):
    """By the server's own release, which may not open a later format."""
    command = [sys.executable, "-m", "doxa", "token", "create", "--right", "write", "--json"]
    command += ["--store", folder, "--tenant", tenant]
    return json.loads(subprocess.check_output(command, env=environment(checkout)))["secret"]


@contextmanager
def served(folder, workers, checkout):
    """The server is killed rather than stopped, so only what it had stored can be found."""
    command = [sys.executable, "-m", "doxa", "serve", "--port", "0", "--json", "--store", folder]
    command += ["--embedder", "none", "--query-timeout", "100000"]
    command += ["--workers", str(workers)] * (workers > 1)
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment(checkout),
        process_group=0,
    ) as server:
        try:
            if not (announcement := server.stdout.readline()):
                sys.exit("doxa serve did not start. Run it by itself to see why.")
            yield json.loads(announcement)["url"]
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def hold(clients, slow_client, seconds):
    """The samples of each half of the run, and the status that the slow query ended with."""
    halfway = time.monotonic() + seconds / 2
    with ThreadPoolExecutor(len(clients)) as threads:
        working = [threads.submit(each.work_until, halfway + seconds / 2) for each in clients]
        time.sleep(seconds / 2)
        status, _ = slow_client.send("sparql", query=ENDLESS, timeout=seconds / 2)
        samples = [sample for each in working for sample in each.result()]
    first = [each for each in samples if each.ended <= halfway]
    return first, [each for each in samples if each.ended > halfway], status


def lost_writes(store, client):
    memory = store.memory(client.tenant, read_only=True)
    stored = {claim.id for fact in memory.history(client.person) for claim in fact.claims}
    stored |= {episode.id for episode in memory.episodes(limit=10**9)}
    return len(set(client.written) - stored)


def report(title, samples, seconds):
    print(f"{title}: {len(samples) / seconds:.0f} requests a second")
    for kind in MIX:
        times = [each.seconds * 1000 for each in samples if each.kind == kind]
        if len(times) > 1:
            cuts = statistics.quantiles(times, n=100, method="inclusive")
            spread = f"median {cuts[49]:6.0f} ms   p99 {cuts[98]:6.0f} ms"
            print(f"  {kind:9}{len(times):6}   {spread}   longest {max(times):6.0f} ms")


def run(folder, count, seconds, workers=1, checkout=None):
    """Gives the requests a second, and the faults."""
    secrets = {name: token(folder, name, checkout) for name in TENANTS}
    with served(folder, workers, checkout) as url:
        names = (TENANTS[number % len(TENANTS)] for number in range(count + 1))
        everyone = [Client(url, name, secrets[name], n) for n, name in enumerate(names)]
        *clients, slow_client = everyone
        warming = [client.timed(kind) for client in clients[: len(TENANTS)] for kind in MIX]
        calm, burdened, slow_status = hold(clients, slow_client, seconds)
        for client in everyone:
            client.close()
    with doxa.open(folder) as store:
        lost = sum(lost_writes(store, client) for client in clients)

    report(f"{count} clients", calm, seconds / 2)
    report("beside a slow query", burdened, seconds / 2)
    errors = [each.error for each in (*warming, *calm, *burdened) if each.error]
    writes = sum(len(client.written) for client in clients)
    print(f"{len(errors)} errors; {lost} of {writes} acknowledged writes lost")
    faults = {
        f"requests failed, the first with {errors[:1]}": bool(errors),
        "writes were lost": lost > 0,
        "the slow query did not run to its timeout": slow_status != HTTPStatus.GATEWAY_TIMEOUT,
        "the slow query stalled the rest": len(burdened) < LEAST_THROUGHPUT_KEPT * len(calm),
    }
    return len(calm) / (seconds / 2), [fault for fault, happened in faults.items() if happened]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--against", metavar="FOLDER", help="a checkout of another commit")
    options = parser.parse_args()
    if options.clients < 1 or options.seconds <= 0:
        parser.error("--clients and --seconds must be above zero")
    with tempfile.TemporaryDirectory() as folder:
        load = options.clients, options.seconds
        theirs = options.against and run(f"{folder}/other", *load, checkout=options.against)[0]
        own, faults = run(f"{folder}/own", *load, options.workers)
    if theirs:
        print(f"{own / theirs:.1f} times as many requests as {options.against}")
    sys.exit("FAILED: " + "; ".join(faults) if faults else 0)


if __name__ == "__main__":
    main()
