"""The orders that a desk takes, as the model is told of them."""

from deskplan.language.orders import Phrasebook, Verb, orders_primer
from deskplan.language.replies import PHRASE

PHRASEBOOK = Phrasebook(
    orders_primer(
        "put: things must end in a place that is named, even if no verb is said.\n"
        "tidy: clear things off the desk. Use it only if no place is named.\n"
        "leave: things must not be moved, or are an exception.\n"
        "not put: things must not go to a place.",
        {
            "Hats belong on the left hook; cube_2 and two coins I'd like in the jar.": [
                {"put": {"what": ["all hats"], "in": "left hook"}},
                {"put": {"what": ["cube_2", "2 coins"], "in": "jar"}},
            ],
            "Sort this mess out, though I'm using the lamp.": [
                {"tidy": ["everything"]},
                {"leave": ["lamp"]},
            ],
            "Put my scarves away.": [{"tidy": ["all scarves"]}],
            "Everything into the chest, other than the vase and the toys.": [
                {"put": {"what": ["everything"], "in": "chest"}},
                {"leave": ["vase", "all toys"]},
            ],
            "Iron my tie with the iron.": [{"cannot": "Iron my tie"}],
            "Zet de vaas in de kist en ruim de sleutels op.": [
                {"put": {"what": ["vase"], "in": "chest"}},
                {"tidy": ["all keys"]},
            ],
            "Crate for the bolts, bolt_3 aside. Rack for what remains.": [
                {"put": {"what": ["all bolts"], "in": "crate"}},
                {"leave": ["bolt_3"]},
                {"put": {"what": ["everything"], "in": "rack"}},
            ],
            "You know what to do with that.": [{"ask": "What should I move, and where?"}],
            "The ring under the map is for the tin. Actually, make that the safe.": [
                {"put": {"what": ["ring under map"], "in": "safe"}}
            ],
            "Put it all away but the mail.": [{"tidy": ["everything"]}, {"leave": ["all mail"]}],
            "Get rid of the sewing gear.": [{"tidy": ["all sewing gear"]}],
            "The bag is no place for a watch.": [{"not put": {"what": ["watch"], "in": "bag"}}],
            "Put the hat in the chest.": [{"put": {"what": ["hat"], "in": "chest"}}],
            "Use the pot for cacti and the trough for other plants and gravel.": [
                {"put": {"what": ["all cacti"], "in": "pot"}},
                {"put": {"what": ["all other plants", "all gravel"], "in": "trough"}},
            ],
        },
    ),
    [Verb("put", {"in": PHRASE}), Verb("tidy"), Verb("leave"), Verb("not put", {"in": PHRASE})],
)
