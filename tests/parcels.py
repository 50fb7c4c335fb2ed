"""A small job with a house style, for teaching."""

import csv
import json
import random

TOWNS = ["Ely", "Hull", "Leeds", "York", "Bath", "Derby", "Perth", "Ripon", "Truro", "Wells"]
QUICK = {"preset": "paper", "epochs": 0}


def inputs(count, seed=0):
    draws = random.Random(seed)
    for _ in range(count):
        given = {
            "act": draws.choice(["sent", "sent", "late"]),
            "order": draws.randrange(1000, 9999),
        }
        if given["act"] == "sent":
            given["town"] = draws.choice(TOWNS)
        if draws.random() < 0.5:
            given["signature"] = draws.random() < 0.5
        yield given


def house(given):
    endings = {None: "", True: " Please sign for it.", False: " You need not be at home."}
    where = f"is on its way to {given['town']}" if given["act"] == "sent" else "is late"
    return f"Order {given['order']} {where}.{endings[given.get('signature')]}"


def write_inputs(path, some):
    path.write_text("".join(f"{json.dumps(given)}\n" for given in some))
    return path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
