import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.errors import UsageError
from rag.exchange import Question
from rag.tools.memory import remember
from rag.tools.places.dialogue import PlacesDialogue
from rag.tools.places.display import describe
from rag.tools.places.finder import Finder
from rag.tools.places.geocoder import Geocoder
from rag.tools.places.geometry import Point, distances_km, find_coordinates
from rag.tools.places.request import nouns_for
from rag.tools.places.table import Place, read_places
from tests.fixtures.branches import EMERGENCY
from tests.standins.http import Response

PLACES = [
    *read_places(EMERGENCY / "shelters.csv").places,
    Place("하늘초등학교", Point(37.0, 127.0), ("푸른광역시 물결구 하늘로 1(구름동)",)),
    Place("들녘회관", Point(35.3, 128.7), ("경상남도 들녘군 가을면 들녘리 280-0",)),
]
FINDER = Finder(PLACES)
DIALOGUE = PlacesDialogue(FINDER, nouns_for("shelters"))
points = st.builds(Point, st.floats(-90, 90), st.floats(-180, 180))


async def talk(*messages, dialogue=DIALOGUE):
    """The tool's result for the last message; None if the rules leave it to the docs."""
    memory, result = {}, None
    for text in messages:
        query = dialogue.read(Question(text, memory=memory))
        calls = [await dialogue.look_up(query)] if query else []
        result = calls[0].result if calls else None
        memory = remember(memory, calls, awaiting="ask" in (result or {}))
    return result


def origin(result):
    return result.get("from") or result["from_middle_of"]


def table(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "places.csv").write_text(text, encoding)
    return read_places(path)


def test_distance_between_two_known_cities():
    london, paris = Point(51.5074, -0.1278), Point(48.8566, 2.3522)
    assert distances_km(london, [paris])[0] == pytest.approx(343.6, abs=0.2)


@given(points, st.lists(points, min_size=1, max_size=20))
def test_the_nearest_agree_with_brute_force(start, others):
    def km(point):
        (a, b), (c, d) = map(math.radians, start), map(math.radians, point)
        cosine = math.sin(a) * math.sin(c) + math.cos(a) * math.cos(c) * math.cos(b - d)
        return 6371.0088 * math.acos(max(-1, min(1, cosine)))

    found = Finder([Place("x", point) for point in others]).nearest(start)
    assert [d for _, d in found] == pytest.approx(sorted(map(km, others))[:3], abs=0.01)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("to 35.18, 129.08?", (35.18, 129.08)),
        ("(35.18 129.08).", (35.18, 129.08)),
        ("129.08, 35.18", (35.18, 129.08)),
        ("위도 35.18 경도 129.08", (35.18, 129.08)),
        ("lon: 2.35, lat: 48.85", (48.85, 2.35)),
        ("33.86° S, 70.6° W", (-33.86, -70.6)),
        ("40.7,-74.0 near me", (40.7, -74.0)),
        ("35, 129", (35, 129)),
        ("version 1.2.3, 4.5", None),
        ("12 Harbour Road, 5", None),
    ],
)
def test_coordinates(text, point):
    assert find_coordinates(text) == point


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949"])
def test_korean_headers(tmp_path, encoding):
    text = "시설명,수용인원,경도,위도,상세주소,도로명주소\n"
    text += "솔빛초,270,129.3,35.5,은하동 1,별내로 4\n"
    (place,) = table(tmp_path, text, encoding).places
    assert place == Place("솔빛초", Point(35.5, 129.3), ("별내로 4", "은하동 1"))
    assert place.details == {"capacity": "270"}


def test_spreadsheet_spellings(tmp_path):
    text = (
        "Our shops\n\nStore name;Lat;Lng;Street;City\nA;48,85;2,35;1 Rue X;Lyon\nB;33°30'S;70°W;;\n"
    )
    assert table(tmp_path, text).places == [
        Place("A", Point(48.85, 2.35), ("1 Rue X, Lyon",)),
        Place("B", Point(-33.5, -70)),
    ]


def test_bad_rows_are_reported_and_the_rest_kept(tmp_path):
    good = "".join(f'Hall {n},35.{n},129,"{n} Mill Road, Town"\n' for n in range(10, 15))
    bad = "F,35,129,1 Mill Road, Town\n"
    bad += 'A,,129,\nB,NaN,129,\nC,129,35,\nD,0,0,\n,35,129,\nE,31,125,"9 Mill Road, Town"\n'
    read = table(tmp_path, f"name,lat,lon,address\n{good}{bad}{good.splitlines()[0]}\n")
    assert len(read.places) == 5
    assert read.bad_rows == [
        "row 7: more cells than the header has; put text with commas in quotes",
        "row 8: the latitude is missing",
        'row 9: the latitude "NaN" is not a number',
        "row 10: the latitude 129 is not between -90 and 90 degrees",
        "row 11: the coordinates are 0, 0",
        "row 12: the name is missing",
        "row 13: its coordinates are 590 km from Town",
        "row 14: it repeats row 2",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("name,address\nA,B\n", "latitude, longitude"), ("name,lat,lon\nA,x,1\n", "row 2")],
)
def test_an_unusable_file_is_refused(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        table(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("nearest shelter to 35.18, 129.08?", "35.18, 129.08"),
        ("shelters in Northgate", "Northgate, Larkhaven"),
        (
            "I'm at 12 Harbour Rd, where's the closest shelter?",
            "12 Harbour Road, Quayside, Larkhaven",
        ),
        ("nearest place to Larkhaven Library", "Larkhaven Library, Northgate, Larkhaven"),
        ("가람 솔빛구 은하동 근처 대피소", "가람시 솔빛구 은하동"),
        ("가람시솔빛구은하동근처대피소알려줘", "가람시 솔빛구 은하동"),
        ("은하2동에서 가장 가까운 대피소는?", "가람시 솔빛구 은하동"),
        ("지진이 났어요 여기 가람시 새터동이에요 대피소 어디로 가요?", "가람시 솔빛구 새터동"),
        ("경남 들녘리 280 대피소", "경상남도 들녘군 가을면 들녘리 280-0"),
        ("푸른시 물결구 대피소", "푸른광역시 물결구"),
    ],
)
async def test_locations(text, label):
    assert origin(await talk(text)) == label


@pytest.mark.parametrize(
    "text",
    [
        "What should I bring to a shelter?",
        "Can I bring pets to the nearest shelter?",
        "Is the nearest shelter open at night?",
        "Where is the nearest store?",
        "and the second nearest?",
        "가까운 대피소에 반려동물 데려가도 되나요?",
        "대피소에 뭘 가져가야 하나요?",
    ],
)
async def test_other_questions_are_left_to_the_docs(text):
    assert await talk(text) is None


@pytest.mark.parametrize(
    ("text", "ask"),
    [
        ("내 주변 대피소 알려줘", "missing"),
        ("The ground shook! Where is the nearest shelter?", "missing"),
        ("nearest shelter to Atlantis Road", "unknown"),
        ("nearest shelter to 95.0, 229.0", "off_globe"),
        ("물결구 근처 대피소", "ambiguous"),
    ],
)
async def test_it_asks_rather_than_guess(text, ask):
    assert (await talk(text))["ask"] == ask


@pytest.mark.parametrize(
    ("messages", "label"),
    [
        (("내 주변 대피소 알려줘", "은하동이요"), "가람시 솔빛구 은하동"),
        (("nearest shelter?", "Atlantis", "I'm in Quayside"), "Quayside, Larkhaven"),
        (("물결구 근처 대피소", "푸른"), "푸른광역시 물결구"),
        (("물결구 근처 대피소", "2"), "푸른광역시 물결구"),
        (("shelters in Quayside", "what about Northgate?"), "Northgate, Larkhaven"),
    ],
)
async def test_the_next_message_completes_a_request(messages, label):
    assert origin(await talk(*messages)) == label


async def test_a_new_question_closes_the_request():
    assert await talk("nearest shelter?", "what do I do in an earthquake?") is None
    assert await talk("nearest shelter?", "what do I do in an earthquake?", "Quayside") is None


@pytest.mark.parametrize(
    ("text", "ranks"),
    [("and the second nearest?", [2]), ("네 번째로 가까운 곳은?", [4]), ("any others?", [4, 5, 6])],
)
async def test_follow_ups(text, ranks):
    result = await talk("nearest shelter to 35.18, 129.08", "how do refunds work?", text)
    assert [place["rank"] for place in result["places"]] == ranks


async def test_part_of_an_address_counts_only_for_a_small_area():
    assert (await talk("nearest shelter to 7 Gull Way, Quayside"))["approximate"]
    spread = [Place(str(n), Point(35 + n / 10, 129), (f"{n} Mill Road, Town",)) for n in range(4)]
    assert await Finder(spread).look_up("Gull Way, Town") == {"ask": "unknown"}


async def test_names_stay_text():
    finder = Finder([Place("[Hall](x) *1*", Point(35.18, 129.09), ("<b>",))])
    assert describe(await finder.look_up("35.18, 129.08"), "en").splitlines()[-1] == (
        r"1. **\[Hall\](x) \*1\*** · 909 m · \<b> · "
        "[Map](https://www.openstreetmap.org/?mlat=35.18000&mlon=129.09000&zoom=17)"
    )


async def test_the_geocoder_is_asked_once_and_only_for_what_the_file_lacks(nominatim):
    nominatim.places["Old Lighthouse"] = (35.215, 129.07)
    finder = Finder(PLACES, Geocoder(nominatim.url))
    for location in ("Quayside", "35.1, 129.1", "Old Lighthouse", "Old Lighthouse"):
        result = await finder.look_up(location)
    assert result["places"][0]["name"] == "Northgate Sports Centre"
    assert "OpenStreetMap contributors" in describe(result, "en")
    assert len(nominatim.queries) == 1


@pytest.mark.parametrize(
    ("fault", "ask"),
    [
        (Response(body="[]"), "unknown"),
        (Response(429), "geocoder_down"),
        (Response(body='[{"lat": "north"}]'), "geocoder_down"),
    ],
)
async def test_geocoder_faults(nominatim, fault, ask):
    nominatim.fail("", fault)
    assert await Finder(PLACES, Geocoder(nominatim.url)).look_up("Atlantis") == {"ask": ask}


WORDS = [
    "nearest shelter",
    "대피소",
    "근처",
    "to",
    "Road",
    "12",
    "35.1,",
    "은하동",
    "second",
    "(",
    "?",
]


@given(st.lists(st.lists(st.sampled_from(WORDS) | st.text(max_size=6)).map(" ".join), max_size=3))
async def test_any_conversation_gets_a_reply_or_is_handed_back(messages):
    result = await talk("nearest shelter?", *messages)
    assert result is None or describe(result, "ko")
