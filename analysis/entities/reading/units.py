"""Units of measure and currencies, as people and field names write them."""

import re
from functools import cache, lru_cache

from msgspec import Struct


class Unit(Struct, frozen=True, eq=False, gc=False):
    symbol: str
    dimension: str
    factor: float = 1  # to the dimension's base unit
    zero: float = 0  # the reading at the base unit's zero
    vague: bool = False  # the word has several meanings, so it contradicts no other unit

    def convert(self, value: float, to: Unit) -> float:
        return (value - self.zero) * self.factor / to.factor + to.zero


# For each dimension: the spellings of a unit, its symbol first, and its size.
_TABLE: dict[str, dict[str, float]] = {
    "money": {
        "$|usd|cad|aud|nzd|sgd|hkd|mxn|dollar|美元|美金|港元|港币": 1,
        "€|eur|euro|欧元": 1,
        "£|gbp|英镑": 1,
        "¥|cny|rmb|jpy|yuan|yen|元|块|人民币|日元": 1,
        "₹|inr|rupee": 1,
        "₩|krw": 1,
        "₽|rub": 1,
        "CHF|franc": 1,
        "kr|sek|nok|dkk": 1,
        "zł|pln": 1,
        "Kč|czk": 1,
        "R$|brl": 1,
        "¢|cent|美分": 0.01,
    },
    "share": {"%|percent|per cent|pct|prozent|percentage|个百分点": 1},
    "length": {
        "mm|millimeter|millimetre|毫米": 0.001,
        "cm|centimeter|centimetre|厘米": 0.01,
        "meter|metre|米": 1,
        "km|kilometer|kilometre|公里|千米": 1000,
        "inch|inches|英寸": 0.0254,
        "ft|foot|feet|英尺": 0.3048,
        "mi|mile|英里": 1609.344,
    },
    "mass": {
        "mg|milligram|毫克": 0.001,
        "g|gram|克": 1,
        "kg|kilogram|kilo|公斤|千克": 1000,
        "tonne|吨": 1e6,
        "斤": 500,
        "oz|ounce|盎司": 28.349523,
        "lb|磅": 453.59237,
    },
    "volume": {"ml|milliliter|millilitre|毫升": 0.001, "liter|litre|升": 1, "gal|gallon|加仑": 3.785412},
    "duration": {
        "ms|millisecond|毫秒": 0.001,
        "s|sec|second|sekunden|秒": 1,
        "min|minute|minuten|分钟": 60,
        "h|hr|hour|stunde|stunden|heure|hora|小时|个小时": 3600,
        "day|night|tag|tage|tagen|werktage|jour|día|天|晚|个工作日": 86_400,
        "week|woche|wochen|semaine|semana|周|星期|个星期": 604_800,
        "month|monat|monate|mois|meses|个月": 2_629_800,
        "year|yr|jahr|jahre|año|年|岁": 31_557_600,
    },
    "speed": {
        "m/s|mps|meters per second|metres per second|米/秒|米每秒": 1,
        "km/h|kmh|kph|kilometers per hour|kilometres per hour|公里/小时|公里每小时": 1 / 3.6,
        "mph|miles per hour": 0.44704,
        "knot": 0.514444,
    },
    "pressure": {"Pa": 1, "hPa|mbar|millibar|百帕": 100, "kPa|千帕": 1e3, "bar": 1e5, "MPa|兆帕": 1e6, "psi": 6894.757},
    "data": {
        "byte|字节": 1,
        "KB|kib|kilobyte": 2**10,
        "MB|mib|megabyte": 2**20,
        "GB|gib|gigabyte": 2**30,
        "TB|tib|terabyte": 2**40,
    },
    "frequency": {"Hz|赫兹": 1, "kHz": 1e3, "MHz": 1e6, "GHz": 1e9},
    "power": {"W|watt|瓦": 1, "kW|kilowatt|千瓦": 1e3, "hp|horsepower|马力": 745.7},
    "energy": {"Wh": 1, "kWh|千瓦时": 1e3, "MWh": 1e6, "kJ": 1 / 3.6, "kcal|千卡": 4.184 / 3.6},
    "voltage": {"V|volt|vdc|vac|伏": 1, "kV": 1e3},
    "charge": {"mAh|毫安时": 1, "Ah": 1e3},
    "pixels": {"MP|megapixel": 1},
}

UNITS: dict[str, Unit] = {}


def _define(spellings: str, dimension: str, factor: float = 1, zero: float = 0, *, vague: bool = False) -> None:
    names = spellings.split("|")
    UNITS.update(dict.fromkeys(map(str.lower, names), Unit(names[0], dimension, factor, zero, vague)))


for _dimension, _units in _TABLE.items():
    for _spellings, _factor in _units.items():
        _define(_spellings, _dimension, _factor)
_define("°C|℃|celsius|degrees celsius|degrees c|摄氏度", "temperature")
_define("°F|℉|fahrenheit|degrees fahrenheit|degrees f|华氏度", "temperature", 5 / 9, 32)
_define("kelvin", "temperature", 1, 273.15)
_define("°|degree|grad|度", "temperature", vague=True)
_define("m", "length", vague=True)
_define("L", "volume", vague=True)
_define("pound", "mass", 453.59237, vague=True)
_define("ton", "mass", 1e6, vague=True)

PERCENT, MINUTE, DAY, YEAR = UNITS["%"], UNITS["min"], UNITS["day"], UNITS["year"]

# At the end of a field's name, `temp_min` is no duration and `high_c` is a temperature.
_IN_FIELD_NAMES: dict[str, Unit | None] = {"c": UNITS["°c"], "f": UNITS["°f"]} | dict.fromkeys(
    ("min", "day", "night", "week", "month", "year", "hour", "second", "tag", "bar", "h", "w", "v", "g", "percentage")
)
_SPEEDS = ("wind", "windspeed", "speed", "gust", "gusts", "velocity")  # whose `ms` is no time
_FIELD_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_a-zA-Z]+")


def unit_named(word: str) -> Unit | None:
    word = word.lower()
    return UNITS.get(word) or (UNITS.get(word[:-1]) if word.endswith("s") and len(word) > 2 else None)


@cache
def units_like(unit: Unit) -> list[Unit]:
    """The other units that this one can be converted from. Currencies need a rate, so they have none."""
    if unit.dimension == "money":
        return []
    alike = (other for other in dict.fromkeys(UNITS.values()) if other.dimension == unit.dimension)
    return [other for other in alike if not other.vague and (other.factor, other.zero) != (unit.factor, unit.zero)]


@lru_cache(maxsize=4096)
def field_words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _FIELD_WORD.findall(name))


@lru_cache(maxsize=4096)
def unit_of_field(name: str) -> Unit | None:
    """The unit that ends a name such as `lead_time_days`."""
    words = field_words(name)
    if len(words) < 2 or words[-2] == "per":
        return None
    if words[-1] == "ms" and words[-2] in _SPEEDS:
        return UNITS["m/s"]
    return _IN_FIELD_NAMES[words[-1]] if words[-1] in _IN_FIELD_NAMES else unit_named(words[-1])


def contradict(first: Unit | None, second: Unit | None) -> bool:
    return first is not None and second is not None and first is not second and not (first.vague or second.vague)
