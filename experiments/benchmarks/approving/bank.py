"""A bank's alerts, in German: amounts in cents, numbers in words, and forms of address."""

import datetime
from random import Random
from typing import Any

SURNAMES = ("Weber", "Öztürk", "Nowak", "von Arx", "Klein", "Braun", "Adler", "Engel", "Kurz")
FIRMS = ("Stadtwerke", "Müller & Co.", "eBay", "Aldi", "Bahn", "IKEA", "Netto", "Otto", "Lidl")
WEEKDAYS = ("Montag", "Dienstag", "Mittwoch", "Donnerstag", "Freitag", "Samstag", "Sonntag")
MONTHS = (
    *("Januar", "Februar", "März", "April", "Mai", "Juni", "Juli", "August", "September"),
    *("Oktober", "November", "Dezember"),
)
WORDS = ("zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun", "zehn", "elf", "zwölf")
CURRENCIES = {"EUR": "€", "CHF": "CHF", "USD": "US-Dollar"}
CHANNELS = {"POS": "im Geschäft", "WEB": "im Internet", "TEL": "am Telefon"}
REFUSALS = {
    "NSF": "Ihr Guthaben reichte nicht aus.",
    "LIMIT": "Ihr Tageslimit war erreicht.",
    "PIN": "Die PIN war falsch.",
    "FRAUD": "Wir vermuten einen Betrugsversuch, z. B. mit gestohlenen Daten.",
}
RHYTHMS = {"W": "wöchentlich", "M": "monatlich", "Q": "vierteljährlich"}
LOW_BALANCE = 5000


def draw(random: Random) -> dict[str, Any]:
    act = random.choices(("zahlung", "abgelehnt", "lastschrift", "dauerauftrag"), (4, 2, 2, 2))[0]
    day = datetime.date(2027, 1, 1) + datetime.timedelta(random.randrange(730))
    fields: dict[str, tuple[float, Any]] = {"cents": (1, int(random.lognormvariate(9, 1.5)) + 2)}
    if act in ("zahlung", "abgelehnt"):
        fields["currency"] = 1, random.choices(list(CURRENCIES), (6, 1, 1))[0]
        fields["payee"] = 0.8, random.choice(FIRMS)
        fields["channel"] = 0.5, random.choice(list(CHANNELS))
    if act == "zahlung":
        fields["card"] = 0.6, f"{random.randrange(10_000):04}"
        fields["balance"] = 0.6, int(random.lognormvariate(10, 1.5)) + 2
    elif act == "abgelehnt":
        fields["reason"] = 0.85, random.choice(list(REFUSALS))
        fields["tries"] = 0.4, random.randrange(4)
    elif act == "lastschrift":
        fields["payees"] = 1, random.sample(FIRMS, random.choice((1, 1, 2, 3)))
        fields["date"] = 0.7, day.isoformat()
        fields["weeks"] = 0.5, random.choice((1, 2, 6, 8, 13))
        fields["covered"] = 0.4, random.random() < 0.5
    else:
        fields["number"] = 1, random.randrange(2, 400)
        fields["rhythm"] = 0.8, random.choice(list(RHYTHMS))
        fields["date"] = 0.6, day.isoformat()
        fields["runs"] = 0.5, random.randrange(1, 25)
    mr = {"act": act} | {name: v for name, (share, v) in fields.items() if random.random() < share}
    if random.random() < 0.6:
        mr |= {"gender": random.choice("fm"), "surname": random.choice(SURNAMES)}
    return mr


def say(mr: dict[str, Any]) -> str:
    text = " ".join(filter(None, _ACTS[mr["act"]](mr)))
    if "surname" not in mr:
        return text
    return f"{'Liebe Frau' if mr['gender'] == 'f' else 'Lieber Herr'} {mr['surname']}!\n{text}"


def _payment(mr: dict[str, Any]) -> list[str]:
    card = f" mit der Karte Nr. {mr['card']}" if "card" in mr else ""
    return [
        f"Sie haben{card} {_purchase(mr)} bezahlt.",
        f"Ihr Kontostand beträgt {_money(mr['balance'])}." if "balance" in mr else "",
        "Bitte achten Sie auf Deckung." * (mr.get("balance", LOW_BALANCE) < LOW_BALANCE),
    ]


def _refusal(mr: dict[str, Any]) -> list[str]:
    tries = mr.get("tries")
    left = "Ihre Karte ist gesperrt." if tries == 0 else ""
    if tries:
        verb = "bleibt" if tries == 1 else "bleiben"
        left = f"Ihnen {verb} {_counted(tries, 'ein Versuch', 'Versuche')}."
    return [
        f"Ihre Zahlung über {_purchase(mr)} wurde abgelehnt.",
        REFUSALS.get(mr.get("reason", ""), ""),
        left,
        "Bitte rufen Sie uns an." * (tries == 0 or mr.get("reason") == "FRAUD"),
    ]


def _debit(mr: dict[str, Any]) -> list[str]:
    *most, last = mr["payees"]
    payees = f"{', '.join(most)} und {last} buchen" if most else f"{last} bucht"
    when = f" am {_date(mr['date'])}" if "date" in mr else " demnächst"
    debits = "den Lastschriften" if most else "der Lastschrift"
    weeks = _counted(mr.get("weeks", 1), "eine Woche", "Wochen")
    return [
        f"{payees}{when}{' insgesamt' * bool(most)} {_money(mr['cents'])} ab.",
        f"Ihr Konto ist {'' if mr.get('covered') else 'nicht '}gedeckt." * ("covered" in mr),
        f"Sie können {debits} {weeks} lang widersprechen." * ("weeks" in mr),
    ]


def _standing_order(mr: dict[str, Any]) -> list[str]:
    rhythm = f" {RHYTHMS[mr['rhythm']]}" if "rhythm" in mr else ""
    start = f" ab {_date(mr['date'])}" if "date" in mr else ""
    runs = _counted(mr.get("runs", 1), "einer Zahlung", "Zahlungen")
    return [
        f"Ihr Dauerauftrag Nr. {mr['number']} ist eingerichtet.",
        f"Wir überweisen{start}{rhythm} {_money(mr['cents'])}.",
        f"Er endet nach {runs}." if "runs" in mr else "Er gilt bis auf Widerruf.",
    ]


_ACTS = {
    "zahlung": _payment,
    "abgelehnt": _refusal,
    "lastschrift": _debit,
    "dauerauftrag": _standing_order,
}


def _purchase(mr: dict[str, Any]) -> str:
    payee = f" an {mr['payee']}" if "payee" in mr else ""
    channel = f" {CHANNELS[mr['channel']]}" if "channel" in mr else ""
    return _money(mr["cents"], mr["currency"]) + payee + channel


def _money(cents: int, currency: str = "EUR") -> str:
    return f"{cents // 100:,}".replace(",", ".") + f",{cents % 100:02} {CURRENCIES[currency]}"


def _counted(count: int, one: str, many: str) -> str:
    return one if count == 1 else f"{WORDS[count - 2] if count <= 12 else count} {many}"


def _date(iso: str) -> str:
    day = datetime.date.fromisoformat(iso)
    return f"{WEEKDAYS[day.weekday()]}, dem {day.day}. {MONTHS[day.month - 1]} {day.year}"
