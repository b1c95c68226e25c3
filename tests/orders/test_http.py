"""The service through the standard library's client. Section numbers are those of RFC 9110."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from agentmdp.worlds.orders.messages import TIMED_OUT, Request
from agentmdp.worlds.orders.shop import STORMY, Faults, Shop
from agentmdp.worlds.orders.web import connect, serve

ORDER, LEDGER, PAYMENT = "/orders/1", "/orders/1/refunds", {"amount": 5, "card": "4417"}


def client(address):
    def call(method, path, body=None, **headers):
        connection = HTTPConnection(urlsplit(address).netloc, timeout=10)
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request(
            method, path, content, {k.replace("_", "-"): v for k, v in headers.items()}
        )
        with connection.getresponse() as reply:
            reply.json = json.loads(reply.read() or "null")
        connection.close()
        return reply

    return call


@pytest.fixture
def shop():
    shop = Shop()
    shop.new_order()
    return shop


@pytest.fixture
def call(shop):
    with serve(shop) as address:
        yield client(address)


@pytest.mark.parametrize(
    ("condition", "status"),
    [
        ('"2"', 204),
        ('"1"', 412),
        ('W/"2"', 412),
        ('"1", "2"', 204),
        ("*", 204),
        ('"22"', 412),
        ("", 412),
    ],
)
def test_if_match_compares_strongly_and_guards_the_write(call, condition, status):  # 13.1.1
    before = call("GET", ORDER)
    assert before.getheader("ETag") == '"2"'
    assert call("PUT", ORDER, {"new": True}, If_Match=condition).status == status
    assert call("GET", ORDER).json == ({"new": True} if status == 204 else before.json)


def test_conditions_on_what_is_not_there(call):  # 13.1.1, 13.1.2 and 13.2.1
    assert call("PUT", "/orders/9", {}, If_Match="*").status == 412
    assert call("DELETE", "/orders/9", If_Match='"1"').status == 404
    assert [call("PUT", "/orders/9", {}, If_None_Match="*").status for _ in "12"] == [201, 412]


def test_if_none_match_compares_weakly(call):  # 13.1.2
    reply = call("GET", ORDER, If_None_Match='W/"2"')
    assert (reply.status, reply.getheader("ETag"), reply.json) == (304, '"2"', None)


def test_put_and_delete_are_idempotent_and_no_tag_returns(call):  # 9.2.2, 8.8.1 and 9.3.4
    tags = [call("GET", ORDER).getheader("ETag")]
    for _ in "12":
        assert call("PUT", ORDER, {"a": 1}).getheader("ETag") is None
        tags.append(call("GET", ORDER).getheader("ETag"))
    assert tags[0] != tags[1] == tags[2]
    assert call("DELETE", ORDER, If_Match=tags[0]).status == 412
    assert [call("DELETE", ORDER).status for _ in "12"] == [204, 404]
    assert call("PUT", ORDER, {"a": 1}).status == 201
    assert call("GET", ORDER).getheader("ETag") not in tags


def test_true_is_a_different_document_from_one(call):
    for value in 1, True:
        call("PUT", ORDER, {"a": value})
        assert call("GET", ORDER).json["a"] is value


def test_head_and_a_wrong_method(call):  # 9.3.2 and 15.5.6
    head = call("HEAD", ORDER)
    assert (head.status, head.getheader("ETag"), head.json) == (200, '"2"', None)
    refused = call("DELETE", LEDGER)
    assert (refused.status, refused.getheader("Allow")) == (405, "GET, HEAD, POST")


def test_a_key_replays_the_first_answer_and_belongs_to_one_request(call):
    first, again = (call("POST", LEDGER, PAYMENT, idempotency_key="k") for _ in "12")
    assert (first.status, first.json) == (again.status, again.json) == (201, PAYMENT)
    assert call("POST", LEDGER, PAYMENT | {"amount": 6}, Idempotency_Key="k").status == 422
    assert call("GET", LEDGER).json == {"refunds": [PAYMENT]}
    call("POST", LEDGER, PAYMENT)
    assert len(call("GET", LEDGER).json["refunds"]) == 2


def test_of_many_racing_clients_one_wins(call):
    with ThreadPoolExecutor(8) as pool:
        writes = pool.map(lambda n: call("PUT", ORDER, {"n": n}, If_Match='"2"').status, range(16))
        assert sorted(writes) == [204] + [412] * 15
        list(pool.map(lambda _: call("POST", LEDGER, PAYMENT, Idempotency_Key="k"), range(16)))
    assert call("GET", LEDGER).json == {"refunds": [PAYMENT]}


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("PUT", ORDER, b"{", 400),
        ("PUT", ORDER, b'{"a": NaN}', 400),
        ("PUT", ORDER, b"\xff\xfe\xfd", 400),
        ("PUT", ORDER, [1], 422),
        ("PUT", ORDER, b"[" * 5000, 413),
        ("PUT", ORDER, b" " * 70_000, 413),
        ("POST", LEDGER, PAYMENT | {"amount": True}, 422),
        ("POST", LEDGER, PAYMENT | {"amount": 10**30}, 422),
        ("POST", LEDGER, PAYMENT | {"card": "\ud800"}, 422),
        ("GET", "/orders/" + "9" * 30, None, 404),
        ("GET", "/warehouse/1/refunds", None, 404),
    ],
    ids=range(11),
)
def test_bad_requests_are_refused_and_change_nothing(call, method, path, body, status):
    reply = call(method, path, body)
    assert (reply.status, list(reply.json)) == (status, ["error"])
    assert [call("GET", p).getheader("ETag") for p in (ORDER, LEDGER)] == ['"2"', '"0"']


@pytest.mark.parametrize(
    ("fate", "paid"), [("lost request", [0, 1]), ("lost reply", [1, 2]), ("late request", [0, 2])]
)
def test_three_timeouts_look_alike(shop, call, fate, paid):
    ledger = f"/orders/{shop.new_order([fate])}/refunds"
    reply = call("POST", ledger, PAYMENT)
    assert (reply.status, reply.json, reply.getheader("Evidence-Id")) == (504, TIMED_OUT.body, None)
    assert [len(call("GET", ledger).json["refunds"]) for _ in "123"] == [paid[0]] * 3
    call("POST", ledger, PAYMENT)
    assert len(call("GET", ledger).json["refunds"]) == paid[1]


def test_a_stale_read_admits_its_age_and_can_be_forbidden(shop, call):
    order = f"/orders/{shop.new_order(['stale read'] * 2)}"
    old, new = call("GET", order), call("GET", order, Cache_Control="no-cache")
    assert (old.getheader("Age"), new.getheader("Age")) == ("600", None)
    assert old.json["amount"] != new.json["amount"]


def test_a_seed_repeats_its_faults():
    def statuses(seed):
        shop = Shop(STORMY, seed)
        shop.new_order()
        return [shop.send(Request("GET", ORDER)).status for _ in range(3000)]

    assert statuses(1) == statuses(1) != statuses(2)
    assert statuses(1).count(504) / 3000 == pytest.approx(0.2, abs=0.03)
    with pytest.raises(ValueError, match="sum of the chances"):
        Faults(lost_request=0.6, lost_reply=0.6)


def test_it_listens_on_loopback_alone_and_stops_even_after_an_error(shop):
    def listening():
        found = psutil.Process().net_connections()
        return {tuple(c.laddr) for c in found if c.status == psutil.CONN_LISTEN}

    before = listening()
    with pytest.raises(KeyError), serve(shop) as address:
        place = ("127.0.0.1", urlsplit(address).port)
        assert listening() - before == {place}
        idle = socket.create_connection(place)
        raise KeyError
    idle.close()
    assert listening() == before
    with connect(address) as send:
        assert send(Request("GET", ORDER)) == TIMED_OUT
