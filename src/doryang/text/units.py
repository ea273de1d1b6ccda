"""Units and currencies, with their spellings in the major languages. Model-written."""

from decimal import Decimal
from typing import NamedTuple


class Unit(NamedTuple):
    """One thing that a spelling can mean: "pound" is two units, a weight and a currency."""

    kind: str
    """What it measures, such as "time". It is empty for a mere scale, as the "k" of "20k" is."""
    base: str
    """Units with the same base convert exactly."""
    size: Decimal
    """In its base."""


# Each line has a kind, a base, and then sizes with their spellings. "_" stands for a space.
# A rate counts as its first part, so "50 mph" is read as "50 miles an hour" is.
_DAYS = "day days tag tage tagen jour jours día días dia dias giorno giorni dag dagen 일 天 日 日間"
_MONTHS = """month months mo mos monat monate monaten mois mes meses mese mesi maand maanden
    개월 달 个月 個月 ヶ月 か月 カ月 ヵ月 ケ月 箇月"""
_YEARS = """year years yr yrs jahr jahre jahren ans année années año años ano anos anno anni jaar
    년 세 살 年 年間 岁 歲 歳"""
_DOLLARS = "$ dollar dollars buck bucks dólar dólares 달러 불 ドル"
_DEGREES = "° degree degrees grad degrés grados 도 度"
_TABLE = f"""
time s | 1e-9 ns nanosecond nanoseconds | 1e-6 μs microsecond microseconds
    | .001 ms msec millisecond milliseconds 밀리초 毫秒 ミリ秒
    | 1 s sec secs second seconds sekunde sekunden seconde secondes segundo segundos secondi
    초 秒 秒钟
    | 60 min mins minute minutes minuten minuto minutos minuti minuut 분 分 分钟 分鐘 分間
    | 3600 h hr hrs hour hours std stunde stunden heure heures hora horas ore uur
    시간 小时 小時 个小时 個小時 钟头 个钟头 時間
    | 86400 {_DAYS} calendar_day calendar_days
    | 604800 week weeks wk wks woche wochen semaine semaines semana semanas settimana settimane
    weken 주 주일 周 週 週間 星期 个星期 個星期
    | 1209600 fortnight | 2592000 {_MONTHS} | 31536000 {_YEARS}
time day | 1 {_DAYS} calendar_day calendar_days business_day business_days working_day working_days
    werktage werktagen jours_ouvrés jours_ouvrables días_hábiles 영업일 工作日 个工作日 営業日
time month | 1 {_MONTHS} | 12 {_YEARS} | 120 decade decades | 1200 centuries
length m | 1e-9 nm nanometre nanometres nanometer nanometers | 1e-6 μm micron microns
    | .001 mm millimetre millimetres millimeter millimeters 밀리미터 밀리 毫米 ミリメートル ミリ
    | .01 cm centimetre centimetres centimeter centimeters zentimeter
    센티미터 센티 厘米 公分 センチメートル センチ
    | 1 m metre metres meter meters metern mètre mètres metro metros metri 미터 米 公尺 メートル
    | 1852 nm nmi nautical_mile nautical_miles
    | 1000 km kms kph kmh kilometre kilometres kilometer kilometers kilometern kilomètres
    kilómetros 킬로미터 킬로 公里 千米 キロメートル キロ
length inch | 1 inch inches 인치 英寸 インチ | 12 ft foot feet 피트 英尺 フィート
    | 36 yd yard yards | 63360 mi mph mile miles 마일 英里 マイル
area m2 | 1e-4 cm2 | 1 m2 sqm sq_m square_metre square_metres square_meter square_meters
    quadratmeter 제곱미터 평방미터 平方米 平米 平方メートル | 1e4 ha hectare hectares 헥타르 公顷
    | 1e6 km2 sq_km square_kilometres square_kilometers 제곱킬로미터 平方公里 平方キロメートル
area pyeong | 1 평 坪
area ft2 | 1 ft2 sqft sq_ft square_foot square_feet | 43560 acre acres
weight g | 1e-6 μg ug mcg microgram micrograms 마이크로그램 微克 マイクログラム
    | .001 mg milligram milligrams milligramm 밀리그램 밀리 毫克 ミリグラム ミリ
    | 1 g gram grams gramm gramme grammes gramos 그램 克 公克 グラム | 500 斤
    | 1000 kg kgs kilo kilos kilogram kilograms kilogramm kilogrammes kilogramos
    킬로그램 킬로 公斤 千克 キログラム キロ
    | 1e6 t ton tons tonne tonnes tonnen metric_ton metric_tons toneladas 톤 吨 噸 トン
weight oz | 1 oz ounce ounces 온스 | 16 lb lbs pound pounds 파운드 磅 ポンド | 32000 ton tons
volume l | .001 ml mL cc cm3 millilitre millilitres milliliter milliliters
    밀리리터 밀리 毫升 ミリリットル ミリ | .01 cl | .1 dl
    | 1 l L litre litres liter liters litern litro litros litri 리터 升 公升 リットル
    | 1000 m3 cubic_metres cubic_meters 세제곱미터 立方米 立方メートル
volume tsp | 1 tsp teaspoon teaspoons 작은술 | 3 tbsp tablespoon tablespoons 큰술
volume floz | 1 fl_oz fluid_ounce fluid_ounces oz ounce ounces | 128 gal gallon gallons 갤런
data byte | 1 byte bytes 바이트 字节 バイト | 1e3 kB KB kilobyte kilobytes 킬로바이트
    | 1e6 MB MBps megabyte megabytes 메가바이트 메가 メガバイト
    | 1e9 GB GBps gig gigs gigabyte gigabytes 기가바이트 기가 ギガバイト ギガ
    | 1e12 TB terabyte terabytes 테라바이트 테라 テラバイト | 1e15 PB petabyte petabytes
    | .125 bit bits 비트 | 125 Kb kbit kbps kilobit kilobits
    | 125e3 Mb Mbit Mbps megabit megabits 메가비트 메가
    | 125e6 Gb Gbit Gbps gig gigs gigabit gigabits 기가비트 기가 ギガ | 125e9 Tb Tbit Tbps
data binary | 1 byte bytes | 1024 KiB kB KB kilobyte kilobytes | 1048576 MiB MB megabyte megabytes
    | 1073741824 GiB GB gigabyte gigabytes | 1099511627776 TiB TB terabyte terabytes
power W | .001 mW milliwatt milliwatts | 1 W watt watts 와트 瓦 ワット
    | 1e3 kW kilowatt kilowatts 킬로와트 千瓦 キロワット | 1e6 MW megawatt megawatts 메가와트 兆瓦
    | 1e9 GW gigawatt gigawatts
energy Wh | 1 Wh watt_hour watt_hours | 1e3 kWh kilowatt_hour kilowatt_hours 킬로와트시 千瓦时
    | 1e6 MWh megawatt_hour megawatt_hours | 1e9 GWh gigawatt_hour gigawatt_hours
energy J | 1 joule joules | 1e3 kJ kilojoule kilojoules
    | 4184 kcal calorie calories kilocalories 킬로칼로리 칼로리 千卡
voltage V | .001 mV millivolts | 1 V volt volts 볼트 伏 ボルト | 1e3 kV kilovolt kilovolts
current A | .001 mA milliamps | 1 A amp amps ampere amperes 암페어 アンペア
charge Ah | .001 mAh | 1 Ah amp_hour amp_hours
frequency Hz | 1 Hz hertz 헤르츠 | 1e3 kHz kilohertz | 1e6 MHz megahertz | 1e9 GHz gigahertz
torque Nm | 1 Nm newton_metres newton_meters
dose IU | 1 IU international_units
pressure Pa | 1 Pa pascals | 100 hPa mbar | 1e3 kPa | 1e5 bar | 1e6 MPa
pressure psi | 1 psi
temperature C | 1 °C °_C celsius degrees_C degrees_celsius grad_celsius {_DEGREES}
temperature F | 1 °F °_F fahrenheit degrees_F degrees_fahrenheit {_DEGREES}
share % | 1 % pct percent per_cent prozent pour_cent por_ciento 퍼센트 프로 パーセント 百分之
    | 10 割 | .1 ‰
share point | 1 %p %포인트 pp percentage_point percentage_points percent_points prozentpunkte
    퍼센트포인트 퍼센트_포인트 个百分点 | .01 bp basis_point basis_points
money $ | 1 {_DOLLARS} US$ USD US_dollar US_dollars 美元 美金 米ドル | .01 ¢ cent cents 센트
money € | 1 € EUR euro euros 유로 欧元 歐元 ユーロ | .01 cent cents centimes 센트
money £ | 1 £ GBP pound pounds pounds_sterling quid 파운드 英镑 英鎊 ポンド | .01 p pence
money ₩ | 1 ₩ KRW won korean_won 원 韩元 韓元 ウォン
money ¥ | 1 ¥ JPY yen japanese_yen 엔 円 日元 日圓
money CN¥ | 1 ¥ CN¥ CNY RMB yuan 위안 元 块 块钱 人民币 人民元
money ₹ | 1 ₹ INR Rs rupee rupees 루피
money CHF | 1 CHF franc francs franken swiss_francs
money CA$ | 1 {_DOLLARS} C$ CA$ CAD canadian_dollars
money AU$ | 1 {_DOLLARS} A$ AU$ AUD australian_dollars
money NZ$ | 1 {_DOLLARS} NZ$ NZD
money SG$ | 1 {_DOLLARS} S$ SG$ SGD singapore_dollars
money HK$ | 1 {_DOLLARS} HK$ HKD hong_kong_dollars 港元 港币
money NT$ | 1 {_DOLLARS} NT$ TWD 元
money MX$ | 1 $ MX$ MXN peso pesos
money R$ | 1 R$ BRL reais
money ₽ | 1 ₽ RUB rouble roubles ruble rubles
money ₺ | 1 ₺ lira
money ₫ | 1 ₫ VND
money ฿ | 1 ฿ THB baht
money ₪ | 1 ₪ ILS shekel shekels
money zł | 1 zł PLN zloty
money SEK | 1 SEK kr kronor
money NOK | 1 NOK kr kroner
money DKK | 1 DKK kr kroner
"""

METRIC = {
    "inch": ("m", Decimal("0.0254"), 0),
    "ft2": ("m2", Decimal("0.092903"), 0),
    "oz": ("g", Decimal("28.349523"), 0),
    "floz": ("l", Decimal("0.0295735"), 0),
    "pyeong": ("m2", Decimal("3.305785"), 0),
    "tsp": ("l", Decimal("0.005"), 0),
    "psi": ("Pa", Decimal("6894.757"), 0),
    "F": ("C", Decimal(5) / 9, 32),
}
"""For bases whose conversions people round: the metric base, the size in it, and the zero."""


def _read_table() -> dict[str, tuple[Unit, ...]]:
    units: dict[str, tuple[Unit, ...]] = {}
    for line in _TABLE.replace("\n ", " ").strip().splitlines():
        (kind, base), *sizes = map(str.split, line.split("|"))
        for size, *spellings in sizes:
            for spelling in spellings:
                name = spelling.replace("_", " ")
                units[name] = (*units.get(name, ()), Unit(kind, base, Decimal(size)))
    return units


_EXACT = _read_table()
_ANY_CASE: dict[str, tuple[Unit, ...]] = {}
for _name, _units in _EXACT.items():
    if len(_name) > 1:
        _ANY_CASE[_name.lower()] = (*_ANY_CASE.get(_name.lower(), ()), *_units)

SPELLINGS = tuple(_EXACT)
CURRENCIES = frozenset(u.base for units in _EXACT.values() for u in units if u.kind == "money")


def units_of(spelling: str) -> tuple[Unit, ...]:
    """What it can mean, likeliest first. "Mb" and "MB" differ, and "mb" may be either."""
    spelling = spelling.replace("-", " ")
    return _EXACT.get(spelling) or _ANY_CASE.get(spelling.lower(), ())
