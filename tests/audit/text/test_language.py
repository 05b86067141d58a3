import subprocess
import sys

import pytest

from audit.core.types import Case
from audit.text.language import function_words, identify, in_english


@pytest.mark.parametrize(
    "text",
    [
        "",
        "... 42",
        "rain",
        "18 72 3 540 20",
        "A B C D A B",
        "The river rose overnight and the town was cut off.",
        "flood river town mayor rescue boats bridge collapse",
        "Al Gore visits Los Angeles and Las Vegas with the mayor of El Paso.",
        "The sign read кошка, which means cat.",
    ],
)
def test_english(text):
    assert identify([text]) == "en"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("ru", "Ночью река поднялась и отрезала город."),
        ("zh", "猫在家里睡觉。"),
        ("ar", "القطة نائمة في البيت"),
        ("de", "Der Fluss stieg in der Nacht und die Stadt war abgeschnitten."),
        ("es", "El río creció durante la noche y el pueblo quedó aislado."),
        ("fr", "La rivière a monté pendant la nuit et la ville est isolée."),
        ("it", "Il fiume è salito durante la notte e la città è isolata."),
        ("nl", "De rivier is in de nacht gestegen en het dorp is afgesloten."),
        ("nl", "Hij had over het weer gesproken, want het was koud."),
        ("de", "Was will er also von mir? Ich will wissen, was du meinst."),
        ("da", "Han har boet her for længe, under broen, og hun rejser over havet."),
        ("pl", "Rzeka wezbrała w nocy i miasto zostało odcięte od świata."),
        ("tr", "Nehir gece yükseldi ve kasabanın yolu kapandı."),
        ("fi", "Joki nousi yöllä ja kylä jäi eristyksiin."),
    ],
)
def test_other_languages(language, text):
    assert identify([text]) == identify([text] * 500) == language


ENGLISH = "The river rose overnight and the town was cut off."
GERMAN = "Der Fluss stieg in der Nacht und die Stadt war abgeschnitten."


@pytest.mark.parametrize(
    ("given", "english"),
    [
        ({"candidate": GERMAN, "references": (GERMAN,), "language": "en"}, True),
        ({"candidate": ENGLISH, "references": (ENGLISH,), "language": "de"}, False),
        ({"candidate": GERMAN, "references": (ENGLISH,), "source": (GERMAN,)}, True),
        ({"candidate": ENGLISH, "references": (GERMAN,), "source": (ENGLISH,)}, False),
        ({"candidate": GERMAN, "references": ("...",), "source": (ENGLISH,)}, True),
        ({"candidate": GERMAN}, False),
        ({"candidate": ""}, True),
    ],
)
def test_the_candidate_decides_last(given, english):
    assert in_english(Case(**given)) is english


def test_plain_english_loads_no_identifier():
    code = f"""
import sys
from audit.text.language import identify
print(identify([{ENGLISH!r}]), "py3langid" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "en False\n"


def test_function_words_are_closed_class():
    assert {"the", "of", "and", "was", "her"} <= function_words()
    assert not {"river", "said", "new"} & function_words()


@pytest.mark.parametrize(
    ("gold", "english"),
    [
        ("Leonardo da Vinci", True),
        ("8 September 2010", True),
        ("Москва", False),
        ("Der Hund schläft", False),
    ],
)
def test_a_name_alone_is_english_unless_its_script_is_another(gold, english):
    salad = "der die und nicht aber weil ist haben"
    assert in_english(Case(candidate=salad, references=(gold,))) is english
