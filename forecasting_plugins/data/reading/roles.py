"""The part that a column plays, going by its name."""

import functools
import re

from forecasting_plugins.data.names import key, quantity, stem

_TIME = (
    r"(?:from|to|start|end|begin|local|utc|gmt|reading|sample|obs|observation|mess|unix|epoch)*"
    r"(?:date|time|stamp|datum|zeit|uhrzeit|stempel|punkt|fecha|heure|data|tijd|epoch|unix|and)+"
    r"(?:from|to|start|end|begin|local|utc|gmt|lt|lst|ms|s)*"
    r"|ds|ts|dt|utc|gmt|local|start|end|from|to|period|createdat|hourending|hourbeginning"
    r"|.*(?:日期|时间|時間|时刻|日時)|일시|날짜|дата|время"
)
_PLACE = "station|site|location|monitor|sampling(?:point|site)|estacion|stazione|messstelle"
_SOURCE = "sensor|device|meter|node|unique|series|item|store"
_CODE = "id|code|num|number|no|index"

# Date parts, in the order in which they make up a time.
PARTS = {
    "year": "year|yr|yyyy|yy|jahr|ano|annee|anno|年份?",
    "month": "month|mnth|mon|mo|monat|mes|mois|月份?",
    "day": "day|dy|dd|tag|dia|jour|日",
    "doy": "doy|dayofyear|julianday",
    "hour": "hour|hr|hh|hhmm|hourofday|stunde|hora|ora|小时|时|時",
    "minute": "minutes?|mn|分钟?",
    "second": "seconds?|sec|ss|秒",
}
# These names may as well be humidity, molybdenum or suspended solids, unless the cells match.
DOUBTFUL = {
    "hr": r"(?:[01]?\d|2[0-4])(?:\.0+|:?00|:\d\d.*)?",
    **dict.fromkeys(["mo", "dd", "mn", "ss"], r"[0-5]?\d(?:\.0+)?"),
    **dict.fromkeys(["ts", "dt", "ds", "data"], r"\d{5}.*|.*\d[-/:. ]\w+[-/:. ]\d.*|"),
}
# Within a role, earlier patterns are the better choice.
_ROLES = {
    "time": [_TIME],
    "part": [*PARTS.values(), "week(?:day|ofyear)?|dayofweek|dow|quarter|season|星期"],
    "station": [
        rf"(?:local|monitoring|airquality)?(?:{_PLACE})s?(?:name)?|(?:监测|測|测)?(?:站点?|点位?)(?:名称?)?",
        rf"(?:aqs|airquality)?(?:{_PLACE})s?(?:{_CODE})|(?:监测)?(?:站点?|点位?)(?:编[码号]|代码)",
        rf"(?:{_SOURCE})s?(?:name|{_CODE})|stn",
        "city(?:name)?|town|ciudad|ville|stadt|ort|城市(?:名称)?",
    ],
    "monitor": ["poc"],
    "variable": [
        "(?:air)?(?:parameter|pollutant|variable|species?|component|metric|measurand)(?:name)?"
        "|param|contaminante|polluant|komponente|測項|测项|污染物",
        "(?:parameter|pollutant|variable)(?:id|code)|magnitud",
    ],
    "value": [
        "value|val|samplemeasurement|rawconc(?:entration)?|(?:mess)?wert|valor|valeur|valore|数值|浓度",
        "(?:measured|measurement|reading|result)(?:value)?|conc(?:entration)?",
        "(?:arithmetic)?mean|average|avg|median",
    ],
    "unit": [".*units?(?:ofmeasure(?:ment)?)?|einheit|unidad|unite|单位"],
    "status": [
        ".*(?:status|flags?|validity|qualifier|verification|状态|标识)|(?:qc|qa|flag|status).*"
        "|.*qc|.{2,}qa|(?:is)?valid|(?:data)?quality(?:code)?|provisionalorratified"
    ],
    "counter": ["no|nr|sno|slno|srno|index|idx|row|record|instant|rank|unnamed\\d*|序号|.*排名|"],
    "other": [
        ".*(?:latitude|longitude|easting|northing|经度|纬度)|lat|lon|lng|long|elevation|altitude|elev",
        ".*(?:obs(?:ervation)?(?:count|percent)|percentcomplete)|mdl|datacapture|coverage",
        "(?:.*aqs)?(?:id|code)",
        "notes?|comments?|remarks?|备注|timezone|tz|(?:utc|gmt)offset|zip|postcode",
    ],
}
_IDENTIFIER = re.compile(r".*(?:[\W_](?i:id|code)|[a-z](?:ID|Id|Code))")


@functools.lru_cache(maxsize=4096)
def role(name: str) -> tuple[str | None, int]:
    """A column's role, and its rank among those of that role. None: it may hold readings."""
    if not quantity(name) or key(name) == "no":  # "No" numbers rows, and "NO" is a gas
        for kind, patterns in _ROLES.items():
            for rank, pattern in enumerate(patterns):
                if re.fullmatch(pattern, stem(name)) and (stem(name) or not name.strip("#_ ")):
                    return kind, rank
    return ("other" if _IDENTIFIER.fullmatch(name) else None), 0


@functools.lru_cache(maxsize=4096)
def date_part(name: str) -> str | None:
    """Which part of a date or time a column holds, such as "year"."""
    return next((part for part, words in PARTS.items() if re.fullmatch(words, stem(name))), None)


def names_time(name: str) -> bool:
    """Whether a name can head the column that dates a row."""
    return role(name)[0] == "time" or date_part(name) in ("year", "day", "hour")
