"""A holiday letting agency's messages, in French: several acts to an input, gender and elision."""

import datetime
from random import Random
from typing import Any

FEMININE = ("chambre", "villa", "cabane", "suite", "maison")
MASCULINE = ("studio", "chalet", "gîte", "bungalow", "loft")
TOWNS = ("Lyon", "Arles", "Annecy", "Nîmes", "Brest", "Évian", "Dijon", "Orléans", "Pau", "Sète")
EXTRAS = ("linge", "ménage", "parking", "wifi", "petit-déjeuner", "vélos", "bois")
MONTHS = (
    *("janvier", "février", "mars", "avril", "mai", "juin"),
    *("juillet", "août", "septembre", "octobre", "novembre", "décembre"),
)
CAUSES = {
    "trv": "en raison de travaux",
    "met": "à cause de la météo",
    "imp": "faute de paiement",
    "cli": "à votre demande",
}
MEANS = {"cb": "par carte", "vir": "par virement", "chq": "par chèque"}
KEYS = {"box": "dans la boîte à clés", "desk": "à l'accueil", "host": "chez votre hôte"}
INSTALMENTS_FROM = 1000

Act = dict[str, Any]


def draw(random: Random) -> list[Act]:
    def act(name: str, **fields: tuple[float, Any]) -> Act:
        return {"act": name} | {k: v for k, (share, v) in fields.items() if random.random() < share}

    def day() -> str:
        return (datetime.date(2027, 1, 1) + datetime.timedelta(random.randrange(365))).isoformat()

    place = {
        "logement": (1, random.choice(FEMININE + MASCULINE)),
        "ville": (0.7, random.choice(TOWNS)),
    }
    amount = random.choice((random.randrange(40, 1600), round(random.uniform(40, 1600), 2)))
    money = {"montant": (1, amount), "moyen": (0.6, random.choice(list(MEANS)))}
    if random.random() < 0.3:
        acts = [act("annulation", **place, cause=(0.8, random.choice(list(CAUSES))))]
        return acts + [act("remboursement", **money)] * (random.random() < 0.6)
    nights, guests = random.choice((1, 2, 3, 4, 7, 14)), random.choice((1, 2, 2, 3, 4, 6))
    hour = f"{random.randrange(9, 21)}:{random.choice(('00', '30'))}"
    optional = [
        act("sejour", nuits=(1, nights), personnes=(0.6, guests)),
        act("inclus", options=(1, random.sample(EXTRAS, random.choice((1, 2, 3))))),
        act("solde", **money, avant=(0.5, day())),
        act("arrivee", heure=(1, hour), cles=(0.6, random.choice(list(KEYS)))),
    ]
    booking = act("reservation", **place, date=(0.8, day()))
    return [booking, *(one for one in optional if random.random() < 0.45)]


def say(acts: list[Act]) -> str:
    e = "e" * (acts[0]["logement"] in FEMININE)
    sentences = [sentence for act in acts for sentence in _sentences(act, e)]
    closing = "À bientôt !" if acts[0]["act"] == "reservation" else "Avec nos excuses."
    return " ".join(sentences) + ("" if acts[0].get("cause") in ("cli", "imp") else f"\n{closing}")


def _sentences(act: Act, e: str) -> list[str]:
    means = f" {MEANS[act['moyen']]}" if "moyen" in act else ""
    match act["act"]:
        case "reservation":
            when = f" pour le {_date(act['date'])}" if "date" in act else ""
            return [f"{_place(act)} est réservé{e}{when}."]
        case "annulation":
            cause = f" {CAUSES[act['cause']]}" if "cause" in act else ""
            return [f"{_place(act)} a été annulé{e}{cause}."]
        case "remboursement":
            return [f"Nous vous remboursons {_euros(act['montant'])}{means}."]
        case "sejour":
            guests = f" pour {_counted(act['personnes'], 'personne')}" if "personnes" in act else ""
            return [
                f"{'Elle' if e else 'Il'} vous attend {_counted(act['nuits'], 'nuit')}{guests}."
            ]
        case "inclus":
            *most, last = act["options"]
            return [
                f"Options comprises : {', '.join(most)} et {last}."
                if most
                else f"Option comprise : {last}."
            ]
        case "solde":
            limit = f" avant le {_date(act['avant'])}" if "avant" in act else ""
            offer = ["Vous pouvez payer en trois fois."] * (act["montant"] >= INSTALMENTS_FROM)
            return [f"Il reste {_euros(act['montant'])} à régler{means}{limit}.", *offer]
    hour, minutes = act["heure"].split(":")
    keys = f", et les clés seront {KEYS[act['cles']]}" if "cles" in act else ""
    return [f"Vous pouvez arriver dès {hour} h{'' if minutes == '00' else ' ' + minutes}{keys}."]


def _place(act: Act) -> str:
    town = act.get("ville", "")
    near = town and (f" près d'{town}" if town[0] in "AEÉIOU" else f" près de {town}")
    return f"Votre {act['logement']}{near}"


def _counted(count: int, noun: str) -> str:
    return f"une {noun}" if count == 1 else f"{count} {noun}s"


def _euros(amount: float) -> str:
    digits = f"{amount:,.2f}".replace(",", "\u202f").replace(".", ",")
    return f"{digits.removesuffix(',00')} €"


def _date(iso: str) -> str:
    day = datetime.date.fromisoformat(iso)
    return f"{'1er' if day.day == 1 else day.day} {MONTHS[day.month - 1]} {day.year}"
