import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm import NormalizeOptions, normalize

READINGS = """
$100 million | one hundred million dollars
1996 cattle on 25 Nov 1996 | one thousand nine hundred and ninety six cattle
    on the twenty fifth of november nineteen ninety six
13 St. Andrew St. | thirteen saint andrew street
Henry V: Part I Act II | henry the fifth part one act two
Mr X | mister x
I went | i went
the Act I signed after World War I | the act i signed after world war one
Henry V. Smith and Pius XII | henry v smith and pius the twelfth
-7 and 0.25 and 007 | minus seven and zero point two five and zero zero seven
the 42nd and 2d | the forty second and second
3½ or 2/3 or 24/7 | three and a half or two thirds or twenty four seven
in 1905 farmers met 1905 farmers | in nineteen oh five farmers met
    one thousand nine hundred and five farmers
the '60s and 1900s, 1965-66 | the sixties and nineteen hundreds nineteen sixty five to sixty six
Feb. 3, 2009 or 2021-12-25 | february third two thousand nine or
    december twenty fifth twenty twenty one
9:05 a.m., 6:00 or 17:30 | nine oh five a m six o'clock or seventeen thirty
€1.50, £0.02, a $5 bill | one euro fifty cents two pence a five dollar bill
$5-10 million or $3/day | five to ten million dollars or three dollars per day
1 ft, 90 km/h, 4 m², -5°F | one foot ninety kilometers per hour four square meters
    minus five degrees fahrenheit
3-4% of R&D | three to four percent of r and d
(800) 555-0199 | eight zero zero five five five zero one nine nine
the FBI, NATO and the U.S.'s MPs | the f b i nato and the u s's m p's
DO NOT GO | do not go
john.doe2@mail.co.uk | john dot doe two at mail dot co dot u k
www.example.org/a_b | w w w dot example dot org slash a underscore b
Dr. Lee of 204 N Elm Dr., Austin, TX 78701 | doctor lee of two oh four north elm drive austin texas
    seven eight seven zero one
350 W. 42nd St. | three fifty west forty second street
2.5m people ran 2.5m | two point five million people ran two point five meters
AT&T, UCLA and the USDA | a t and t u c l a and the u s d a
Elizabeth I never saw Henry VIII's MCMXCIV | elizabeth the first never saw henry the eighth's
    nineteen ninety four
I told George I was here | i told george i was here
call 911 or 020 7946 0321 | call nine one one or zero two zero seven nine four six
    zero three two one
Mon., June 4-7 or 8-10 June | monday june fourth to seventh or the eighth to the tenth of june
a population of 1843 | a population of one thousand eight hundred and forty three
BS8 1QE | b s eight one q e
M1 1AN or B33 8TH | m one one a n or b three three eight t h
10LBS and 6OZ | ten pounds and six ounces
rated 8/10 | rated eight out of ten
3/sq mi, 6 ft 2 in, 5/16 in. wide | three per square mile six feet two inches
    five sixteenths of an inch wide
Rs 5 crore or CHF 2,000 | five crore rupees or two thousand swiss francs
approx. 40 kg at 8 p.m. ET or 0400 hours | approximately forty kilograms at eight p m e t or
    oh four hundred hours
between $20-$30 for 3.11.4 | between twenty dollars and thirty dollars for
    three point eleven point four
No. 5, vol. II, etc. | number five volume two et cetera
it\u2019s the dogs\u2019 cafe\u0301 \ufb01le | it's the dogs caf\u00e9 file
<s> a <unk> [noise] </s> | a <unk> [noise]
"""


@pytest.mark.parametrize("case", READINGS.replace("\n    ", " ").strip().splitlines())
def test_readings(case):
    written, spoken = case.split(" | ")
    assert normalize(written) == [spoken]


def test_sentences_survive_abbreviations_and_quotes():
    text = 'Gen. Lee met Lyndon B. Johnson on Jan. 5. "Is it so? It is!" he said. (Yes. No.)\nNext'
    assert normalize(text) == [
        "general lee met lyndon b johnson on january fifth",
        *("is it so", "it is he said", "yes", "no", "next"),
    ]


def test_options():
    text = "u1 Running dogs, etc.\n\nu2"
    assert normalize(text, NormalizeOptions(keep_ids=True, case="upper")) == [
        *("u1 RUNNING DOGS ET CETERA", "", "u2")
    ]
    kept = NormalizeOptions(case="keep", keep_punctuation=True)
    assert normalize("Running dogs, etc.", kept) == ["Running dogs , et cetera ."]
    assert normalize("Running dogs", NormalizeOptions(stem=True)) == ["run dog"]
    assert normalize("One\nline. Two\n\nthree", NormalizeOptions(unwrap=True)) == [
        *("one line", "two", "three")
    ]


SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty "
    "ninety"
)
VALUES = dict(zip(SMALL.split(), [*range(20), *range(20, 100, 10)], strict=True)) | {"and": 0}


@given(st.integers(2, 10**12 - 1))
def test_an_amount_reads_back_as_itself(number):
    *words, dollars = normalize(f"${number:,}")[0].split()
    total = group = 0
    for word in words:
        if power := {"thousand": 3, "million": 6, "billion": 9}.get(word):
            total, group = total + group * 10**power, 0
        else:
            group = group * 100 if word == "hundred" else group + VALUES[word]
    assert (total + group, dollars) == (number, "dollars")


def test_published_cases(data):
    """The rest differ in ways that only a reader can judge."""
    files = sorted((data / "normalization").glob("*.txt"))
    cases = [line.rsplit("~", 1) for file in files for line in file.read_text().splitlines()]
    same = sum(
        re.sub("[^a-z]", "", "".join(normalize(written))) == re.sub("[^a-z]", "", spoken.lower())
        for written, spoken in cases
    )
    assert same >= 0.85 * len(cases)


def test_speeches_keep_their_words_and_lose_their_symbols(data):
    for file in sorted((data / "speeches").glob("*.txt"))[::5]:
        spoken = "\n".join(normalize(written := file.read_text()))
        assert re.fullmatch("[a-z' \n]+", spoken)
        plain = re.findall(r"(?<![\w'])[A-Z]?[a-z]{2,}(?![\w']|\.)", written)
        assert not Counter(map(str.lower, plain)) - Counter(spoken.split())
