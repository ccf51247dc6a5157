import io
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image

import facewright as fw
from facewright.projects.archive import Project
from facewright.server import create_app, desk, guard, serve

FILES = {n: (fw.SAMPLE / f"{n}.png").read_bytes() for n in ("photo", "mask", "sketch", "color")}


def only(*names):
    return {name: FILES[name] for name in names}


@pytest.fixture
def client():
    with TestClient(create_app(), base_url="http://127.0.0.1:7433") as started:
        yield started


def test_each_route_gives_what_the_library_gives(client, sample):
    def picture(route, files, **data):
        return fw.open(client.post(f"/api/{route}", files=files, data=data).content).rgb

    mask, moves = FILES["mask"], [[[205, 142], [203, 138]]]
    assert np.array_equal(picture("edit", FILES, seed=2), fw.edit(*FILES.values(), seed=2))
    assert np.array_equal(
        picture("recolor", only("photo", "mask"), color="teal"), fw.recolor(sample, mask, "teal")
    )
    assert np.array_equal(
        picture("recolor", only("photo"), part="hair", color="teal"),
        fw.recolor(sample, sample.faces[0].mask("hair"), "teal"),
    )
    assert np.array_equal(
        picture("reshape", only("photo"), jaw=0.5, moves=json.dumps(moves)),
        fw.reshape(sample, jaw=0.5, moves=moves),
    )
    assert np.array_equal(
        picture("trace", only("photo", "mask"))[..., 0] == 0, fw.trace(sample, mask)
    )
    assert np.array_equal(
        picture("render", {"project": Project(FILES["photo"], []).to_bytes()}), sample
    )
    assert client.post("/api/faces", files=only("photo")).json()[0]["box"] == list(
        sample.faces[0].box
    )


def test_the_format_is_the_one_asked_for(client):
    response = client.post("/api/edit", files=FILES, data={"format": "jpeg"})
    assert (response.headers["content-type"], Image.open(io.BytesIO(response.content)).format) == (
        "image/jpeg",
        "JPEG",
    )


def test_the_schema_lists_the_routes_and_no_page_loads_from_elsewhere(client):
    assert {"/api/edit", "/api/recolor", "/api/faces"} <= set(
        client.get("/openapi.json").json()["paths"]
    )
    assert client.get("/docs").status_code == 404
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    ("route", "files", "data", "cause"),
    [
        ("edit", {**FILES, "photo": b"junk"}, {}, "not an image"),
        ("edit", only("photo"), {}, "mask: Field required"),
        ("edit", only("mask"), {"photo": str(fw.SAMPLE / "photo.png")}, "photo: "),
        ("recolor", only("photo"), {"color": "red"}, "either a mask or a part"),
        ("reshape", only("photo"), {"smile": "nan"}, "between -1 and 1"),
        ("reshape", only("photo"), {"moves": "[1"}, "moves: "),
    ],
)
def test_bad_input_gets_422_and_its_cause(client, route, files, data, cause):
    response = client.post(f"/api/{route}", files=files, data=data)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:7433", "Origin": "http://localhost:7433"}, 200),
        ({"Host": "photos.example"}, 403),
        ({"Host": "127.0.0.1.photos.example:7433"}, 403),
        ({"Origin": "https://photos.example"}, 403),
        ({"Origin": "http://127.0.0.1:8000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_this_machines_own_page_is_served(client, headers, status):
    assert client.get("/", headers=headers).status_code == status
    assert client.post("/api/faces", files=only("photo"), headers=headers).status_code == status


def test_a_body_past_the_limit_is_refused_whether_or_not_it_states_its_length(client, monkeypatch):
    monkeypatch.setattr(guard, "MAX_PHOTO_BYTES", 1000)
    request = client.build_request("POST", "/api/faces", files=only("photo"))
    kind = {"Content-Type": request.headers["Content-Type"]}
    for content in (request.read(), iter([request.read()])):
        response = client.post("/api/faces", content=content, headers=kind)
        assert response.status_code == 413
        assert "1,000 bytes" in response.json()["detail"]


def test_the_least_recently_used_photo_makes_room(client):
    ids = [
        client.post("/page/photos", files={"file": FILES["mask"]}).json()["id"]
        for _ in range(desk.MAX_OPEN_PHOTOS + 1)
    ]
    first, second = (client.get(f"/page/photos/{photo}/preview") for photo in ids[:2])
    assert (first.status_code, second.status_code) == (404, 200)
    assert f"last {desk.MAX_OPEN_PHOTOS} photos" in first.json()["detail"]


def test_only_the_changed_rectangle_comes_back(client):
    photo = client.post("/page/photos", files={"file": FILES["photo"]}).json()["id"]
    steps = [{"kind": "paint", "strokes": [{"tool": "mask", "size": 10, "paths": [[[220, 80]]]}]}]
    response = client.post(f"/page/photos/{photo}/changes", json={"steps": steps})
    assert json.loads(response.headers["X-Box"]) == [215, 75, 11, 11]
    assert len(response.content) == 11 * 11 * 4
    again = {"steps": steps, "since": response.headers["X-Key"]}
    assert client.post(f"/page/photos/{photo}/changes", json=again).status_code == 204


def test_other_requests_are_answered_during_an_edit(client, monkeypatch):
    started, finish = threading.Event(), threading.Event()

    def slow(photo, *_):
        started.set()
        assert finish.wait(60)
        return fw.open(photo)

    monkeypatch.setattr("facewright.editing.edit", slow)
    with ThreadPoolExecutor() as pool:
        edit = pool.submit(client.post, "/api/edit", files=FILES)
        assert started.wait(60)
        assert client.post("/api/faces", files=only("photo")).status_code == 200
        finish.set()
        assert edit.result().status_code == 200


def test_a_busy_port_says_what_to_do():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(fw.FacewrightError, match=r"in use.*--port"),
    ):
        serve(None, taken.getsockname()[1], False, None, print)


def test_upscale_takes_references_and_counts_the_faces(client, sample):
    small = fw.open(sample.rgb[:256:2, 96:352:2])
    files = [("photo", small.encoded("PNG")), *[("reference", FILES["photo"])] * 2]
    answer = client.post("/api/upscale", files=files, data={"scale": 2, "detail": 0.2})
    assert answer.headers["X-Faces"] == "1"
    assert np.array_equal(fw.open(answer.content), fw.upscale(small, 2, 0.2, [sample] * 2))
    answer = client.post("/api/upscale", files=[files[0], ("reference", FILES["mask"])])
    assert (answer.status_code, answer.json()["detail"]) == (422, "found no face in the reference")
