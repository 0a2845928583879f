"""What the English rules know. A unit's plural adds an s, unless a slash gives it."""

from asrlm.text.normalize.english.quantities import noun
from asrlm.text.normalize.rules import table, word_set

MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
MONTHS = {name[:size].lower(): name for name in MONTH_NAMES for size in (3, 9)} | {
    "sept": "September"
}

CURRENCIES = table("""
    $ dollar, £ pound, € euro, ¥ yen/yen, ₩ won/won, ₹ rupee, ₽ ruble, ₪ shekel, ₺ lira/lira""")
CURRENCY_CODES = table("""
    USD dollar, EUR euro, GBP pound, CHF Swiss franc, JPY yen/yen, CNY|RMB yuan/yuan,
    INR|Rs|Rs. rupee,
    CAD Canadian dollar, AUD Australian dollar""")
CENTS = table("$|€ cent, £ penny/pence")
DOLLAR_KINDS = table("US U S, A|AU Australian, C|CA Canadian, NZ New Zealand, HK Hong Kong")
MAGNITUDES = table("""
    k|K|thousand thousand, m|M|mn|million million, b|B|bn|billion billion,
    T|tn|trillion trillion, lakh lakh, crore crore""")
UNITS = (
    CURRENCIES
    | CURRENCY_CODES
    | table("""
    % percent/percent, ¢ cent, ° degree,
    °C degree Celsius/degrees Celsius, °F degree Fahrenheit/degrees Fahrenheit,
    km kilometer, m meter, cm centimeter, mm millimeter, μm micrometer, nm nanometer,
    mi mile, yd|yds yard, ft|FT foot/feet, ha hectare, kg|KG kilogram, g gram, mg milligram,
    μg microgram, lb|lbs|LB|LBS pound, oz|OZ ounce, l|L liter, ml|mL milliliter, gal gallon,
    tsp teaspoon, tbsp tablespoon,
    cc cubic centimeter, h|hr|hrs hour, min|mins minute, sec|secs second, ms millisecond,
    ns nanosecond, wk|wks week, mo month, yr|yrs year,
    mph mile per hour/miles per hour, kph|kmh kilometer per hour/kilometers per hour,
    mpg mile per gallon/miles per gallon, rpm revolution per minute/revolutions per minute,
    Hz hertz/hertz, kHz kilohertz/kilohertz, MHz megahertz/megahertz, GHz gigahertz/gigahertz,
    W watt, kW kilowatt, MW megawatt, GW gigawatt, kWh kilowatt hour, V volt, kV kilovolt,
    mA milliamp, mAh milliamp hour, dB decibel, hp horsepower/horsepower, kcal kilocalorie,
    kB|KB kilobyte, MB megabyte, GB gigabyte, TB terabyte,
    kbps|Kbps kilobit per second/kilobits per second,
    mbps|Mbps megabit per second/megabits per second,
    gbps|Gbps gigabit per second/gigabits per second""")
)
PER_UNITS = UNITS | table("""
    s|second second, d|day day, minute minute, hour hour, night night, week week, month month,
    year year, person person""")
POWERS = table("2|sq square, 3|cu cubic")
SYMBOLS = {symbol: noun(name, plural=True) for symbol, name in CURRENCIES.items()}
SYMBOLS |= table("""
    & and, % percent, + plus, = equals, @ at, ° degrees, § section, \u00d7 times, ÷ divided by,
    ± plus or minus""")
PLACED_SYMBOLS = table("""
    # number, ~ about, < less than, > more than, ^ to the power of, / slash, * times""")
ADDRESS_SYMBOLS = table("""
    . dot, @ at, / slash, : colon, - dash, _ underscore, & ampersand, = equals, ? question mark,
    # hash, % percent, + plus, ~ tilde""")
DOMAINS = word_set(
    "com org net edu gov mil int info biz io ai co tv uk us ca au de fr fi eu ru cn jp "
    "pdf html htm txt doc docx jpg png csv zip exe"
)

# These stand before a name, the next before a number, and the rest anywhere.
TITLES = table("""
    mr mister, mrs missus, ms miz, messrs messieurs, dr doctor, st saint, prof professor,
    gen general, lt lieutenant, col colonel, maj major, capt captain, sgt sergeant, cpl corporal,
    pvt private, adm admiral, brig brigadier, cmdr commander, gov governor, sen senator,
    rep representative, pres president, rev reverend, hon honorable, mt mount, ft fort""")
LABELS = table("""
    no number, nos numbers, vol volume, fig figure, p page, pp pages, ch chapter, sec section,
    art article, apt apartment, ste suite, ext extension, tel telephone, ca|c circa""")
ABBREVIATIONS = table("""
    etc et cetera, vs versus, e.g for example, i.e that is, approx approximately, jr junior,
    sr senior, inc incorporated, ltd limited, corp corporation, co company, bros brothers,
    dept department, govt government, univ university, assn association, ph.d P H D""")
WEEKDAYS = table("""
    Mon Monday, Tue|Tues Tuesday, Wed Wednesday, Thu|Thur|Thurs Thursday, Fri Friday, Sat Saturday,
    Sun Sunday""")
STREETS = table("""
    st street, ave avenue, rd road, blvd boulevard, dr drive, ln lane, ct court, pl place,
    sq square, hwy highway, pkwy parkway, expy expressway""")
COMPASS = table("""
    N North, S South, E East, W West, NE Northeast, NW Northwest, SE Southeast, SW Southwest""")
STATES = table("""
    AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut,
    DE Delaware, DC D C, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois, IN Indiana,
    IA Iowa, KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts,
    MI Michigan, MN Minnesota, MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada,
    NH New Hampshire, NJ New Jersey, NM New Mexico, NY New York, NC North Carolina,
    ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, RI Rhode Island,
    SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia,
    WA Washington, WV West Virginia, WI Wisconsin, WY Wyoming""")

# The word before a number tells how it is read.
BEFORE_YEAR = frozenset(MONTHS) | word_set("""
    in since until till year fiscal the early late mid before after during circa summer winter
    spring autumn fall his her its our their my""")
BEFORE_COUNT = word_set("than over nearly almost only some least approximately")
BEFORE_PAIRS = word_set("room flight route highway suite apartment apt gate boeing channel")
BEFORE_DIGITS = word_set("pin code zip extension ext account ending dial dialed dialled tel phone")
BEFORE_ROMAN = word_set("""
    part act scene chapter book volume vol section article title phase stage type class level
    round table figure appendix war bowl psalm vatican apollo gemini mark""")
MONARCHS = word_set("""
    alexander alfonso benedict catherine charles clement constantine david edward elizabeth
    ferdinand francis frederick george gregory gustav henry innocent ivan james john leo louis
    mary napoleon nicholas otto paul peter philip pius ramses richard robert wilhelm william""")

BEFORE_LISTENER = word_set("tell told telling ask asked assure assured promised warned remind to")

PLURALS = word_set("""
    people men women children cattle sheep deer fish feet police personnel staff aircraft head
    more other different percent dead""")
NOT_PLURALS = word_set("was is as has his its this thus plus does us perhaps always towards census")
AFTER_NUMERAL = word_set("of and or in is to on by for with from begins ends")
SHORT_WORDS = word_set("""
    an as at be by do go he if in is me my no of oh on or so to up we all and any are big but can
    day did end few for get got had has her him his hot how let man may men new not now off old
    one our out own red say see she the too top two use war was way why yes yet you""")
