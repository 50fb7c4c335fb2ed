"""A shop's notifications, in English: one act to an input, and many fields in one sentence."""

import datetime
from random import Random
from typing import Any

ITEMS = (
    *("mug", "bowl", "kettle", "lamp", "apron", "umbrella", "towel"),
    *("vase", "rug", "clock", "teapot", "pillow", "mirror", "basket"),
    *("candle", "blanket", "jug", "tray", "oven-glove", "egg-timer"),
)
NAMES = (
    *("Ada", "Bo", "Chidi", "Dana", "Eli", "Farah", "Gus", "Hana"),
    *("Ivo", "Jun", "Kit", "Lena", "Will", "May", "Omar", "Priya"),
)
CARRIERS = ("DHL", "UPS", "Royal Mail", "Evri", "FedEx")
STORES = ("Ely", "Bath", "York", "St Ives", "Hull", "Oxford", "Leeds")
DELAYS = {
    "wx": "by bad weather",
    "cs": "by a customs check",
    "strike": "because of a strike",
    "stock": "while we restock",
    "address": "until we can confirm your address",
}
REFUNDS = {
    "damaged": "{it} arrived damaged",
    "late": "{it} arrived late",
    "incomplete": "{it} arrived incomplete",
    "cancelled": "you cancelled {it}",
    "lost": "the carrier lost {it}",
}
METHODS = {"card": "to your card", "credit": "as shop credit", "bank": "by bank transfer"}


def draw(random: Random) -> dict[str, Any]:
    day = datetime.date(2027, 1, 1) + datetime.timedelta(random.randrange(365))
    act = random.choices(("shipped", "delayed", "refund", "ready"), (4, 2, 2, 2))[0]
    fields: dict[str, tuple[float, Any]] = {
        "order": (1, random.randrange(100, 99_999)),
        "name": (0.6, random.choice(NAMES)),
        "items": (0.75, random.sample(ITEMS, random.choice((1, 1, 2, 2, 3, 4)))),
    }
    if act == "shipped":
        fields["carrier"] = 0.6, random.choice(CARRIERS)
        fields["parcels"] = 0.4, random.choice((1, 1, 2, 3, 4))
        fields["date"] = 0.8, day.isoformat()
        fields["by"] = 0.4, f"{random.randrange(8, 20)}:{random.choice(('00', '15', '30'))}"
        fields["signature"] = 0.3, random.choice(("yes", "no"))
    elif act == "delayed":
        fields["reason"] = 0.8, random.choice(list(DELAYS))
        fields["days"] = 0.5, random.choice((1, 1, 2, 3, 5, 10))
        fields["date"] = 0.6, day.isoformat()
        fields["voucher"] = 0.3, random.choice((2.5, 5, 10, 15))
    elif act == "refund":
        fields["amount"] = 1, round(random.lognormvariate(4, 1.5), 2)
        fields["reason"] = 0.8, random.choice(list(REFUNDS))
        fields["method"] = 0.6, random.choice(list(METHODS))
        fields["date"] = 0.5, day.isoformat()
    else:
        fields["store"] = 1, random.choice(STORES)
        fields["days"] = 0.7, random.choice((1, 3, 7, 14))
        fields["due"] = 0.5, random.choice((0, round(random.uniform(2, 90), 2)))
        fields["locker"] = 0.3, f"{random.choice('ABC')}{random.randrange(1, 40)}"
    return {"act": act} | {
        name: v for name, (share, v) in fields.items() if random.random() < share
    }


def say(mr: dict[str, Any]) -> str:
    items = mr.get("items", [])
    goods = f"your {_listed(items)}" if items else f"order {mr['order']}"
    opening, *rest = _ACTS[mr["act"]](mr, goods, len(items) > 1)
    if "name" in mr:
        opening = f"Hi {mr['name']}, {opening}"
    if items:
        rest.append(f"Your order number is {mr['order']}.")
    return " ".join([opening[0].upper() + opening[1:], *filter(None, rest)])


def _shipped(mr: dict[str, Any], goods: str, many: bool) -> list[str]:
    sent = f"{goods} {'have' if many else 'has'} shipped"
    sent += _if(mr, "carrier", " with {}")
    if "parcels" in mr:
        sent += f" in {_counted(mr['parcels'], 'parcel')}"
    arrival = _if(mr, "date", " on {}", _date) + _if(mr, "by", " by {}", _time)
    signing = {"yes": "Someone must sign for {}.", "no": "We will leave {} in a safe place."}
    return [
        f"{sent}.",
        arrival and f"{'They' if many else 'It'} should arrive{arrival}.",
        signing.get(mr.get("signature", ""), "").format("them" if many else "it"),
    ]


def _delayed(mr: dict[str, Any], goods: str, many: bool) -> list[str]:
    late = f"{goods} {'are' if many else 'is'} delayed"
    if "days" in mr:
        late += f" {_counted(mr['days'], 'day')}"
    return [
        late + _if(mr, "reason", " {}", DELAYS.get) + ".",
        _if(mr, "date", ("They" if many else "It") + " should now arrive on {}.", _date),
        _if(mr, "voucher", "Here is a voucher for {} to say sorry.", _money) or "We are sorry.",
    ]


def _refund(mr: dict[str, Any], goods: str, many: bool) -> list[str]:
    reason = REFUNDS.get(mr.get("reason", ""), "").format(it="they" if many else "it")
    if mr.get("reason") in ("cancelled", "lost"):
        reason = reason.replace("they", "them")
    payment = _if(mr, "method", " {}", METHODS.get) + _if(mr, "date", " by {}", _date)
    return [
        f"we have refunded {goods}{reason and ' because '}{reason}.",
        f"You will get {_money(mr['amount'])}{payment}.",
        "There is no need to send anything back." * (mr.get("reason") == "damaged"),
    ]


def _ready(mr: dict[str, Any], goods: str, many: bool) -> list[str]:
    place = _if(mr, "locker", " from locker {}") + f" at our {mr['store']} shop"
    keeping = f"We will keep {'them' if many else 'it'} for {{}}."
    paying = _if(mr, "due", "Please bring {}.", _money)
    return [
        f"{goods} {'are' if many else 'is'} ready to collect{place}.",
        _if(mr, "days", keeping, lambda days: _counted(days, "day")),
        "There is nothing to pay." if mr.get("due") == 0 else paying,
    ]


_ACTS = {"shipped": _shipped, "delayed": _delayed, "refund": _refund, "ready": _ready}


def _if(mr: dict[str, Any], name: str, words: str, write: Any = str) -> str:
    return words.format(write(mr[name])) if name in mr else ""


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _money(amount: float) -> str:
    return f"£{amount:,.2f}"


def _date(iso: str) -> str:
    day = datetime.date.fromisoformat(iso)
    return f"{day:%A} {day.day} {day:%B}"


def _time(clock: str) -> str:
    hour, minutes = map(int, clock.split(":"))
    return f"{(hour - 1) % 12 + 1}{f':{minutes}' if minutes else ''} {'am' if hour < 12 else 'pm'}"
