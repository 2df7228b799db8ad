"""The nearest-place tool against a brute-force search: python -m benchmarks.places DATA_FOLDER"""

import asyncio
import csv
import math
import random
import sys
import time
from pathlib import Path

from rag.exchange import Question
from rag.tools.places.dialogue import PlacesDialogue
from rag.tools.places.finder import Finder
from rag.tools.places.geometry import Point
from rag.tools.places.request import nouns_for
from rag.tools.places.table import read_places

QUERIES = 1000
Vector = tuple[float, float, float]


def on_sphere(latitude: float, longitude: float) -> Vector:
    up, around = math.radians(latitude), math.radians(longitude)
    return math.cos(up) * math.cos(around), math.cos(up) * math.sin(around), math.sin(up)


def brute_force(rows: list[tuple[str, Vector]], origin: Vector) -> list[tuple[str, float]]:
    """By chord length, which shares no formula with the tool."""
    nearest = sorted(rows, key=lambda row: math.dist(row[1], origin))[:3]
    return [(name, 2 * 6371.0088 * math.asin(math.dist(at, origin) / 2)) for name, at in nearest]


def check_coordinates(finder: Finder, rows: list[dict[str, str]], label: str) -> None:
    located = [(row["시설명"], on_sphere(float(row["위도"]), float(row["경도"]))) for row in rows]
    chance = random.Random(1)
    same, ours, theirs = 0, 0.0, 0.0
    for row in chance.choices(rows, k=QUERIES):
        origin = Point(*(float(row[axis]) + chance.gauss(0, 0.03) for axis in ("위도", "경도")))
        start = time.process_time()
        found = finder.nearest(origin)
        middle = time.process_time()
        expected = brute_force(located, on_sphere(*origin))
        ours, theirs = ours + middle - start, theirs + time.process_time() - middle
        same += all(
            place.name == name and abs(km - true_km) < 0.001
            for (place, km), (name, true_km) in zip(found, expected, strict=True)
        )
    print(
        f"  same three as brute force over {label}: {same}/{QUERIES}, {theirs / ours:.1f}x as fast"
    )


async def check_addresses(finder: Finder, rows: list[dict[str, str]]) -> None:
    dialogue = PlacesDialogue(finder, nouns_for("shelters"))
    sample = random.Random(2).sample(rows, QUERIES)
    for column in ("상세주소", "도로명주소"):
        addressed = [row for row in sample if row[column]]
        listed = 0
        for row in addressed:
            query = dialogue.read(Question(f"{row[column]} 근처 대피소 알려줘"))
            places = (await dialogue.look_up(query)).result.get("places", []) if query else []
            listed += row["시설명"].split() in [place["name"].split() for place in places]
        print(f"  asked with a shelter's own {column}, it is listed: {listed}/{len(addressed)}")


def main() -> None:
    folder = Path(sys.argv[1]) / "shelters-ko"
    with (folder / "shelters.utf8.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [{**row, "시설명": " ".join(row["시설명"].split())} for row in csv.DictReader(file)]
    for path in sorted(folder.glob("*.csv")):
        table = read_places(path)
        left_out = {int(problem.split()[1].rstrip(":")) for problem in table.bad_rows}
        kept = [row for number, row in enumerate(rows, 2) if number not in left_out]
        print(f"{path.name}: {len(table.places)} places, {len(left_out)} rows left out")
        finder = Finder(table.places)
        check_coordinates(finder, kept, "the rows kept")
        check_coordinates(finder, rows, "all rows")
        asyncio.run(check_addresses(finder, kept))


if __name__ == "__main__":
    main()
