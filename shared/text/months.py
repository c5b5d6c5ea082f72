"""The months' names in the languages that feeds and pages most often date themselves in."""

# English, French, German, Spanish, Portuguese, Italian, Dutch, Nordic, Indonesian and Malay, Romanian, Hungarian.
_WESTERN = (
    "january janvier januar jänner enero janeiro gennaio januari ianuarie január",
    "february février fevrier februar febrero fevereiro febbraio februari februarie február",
    "march mars märz mrz marzo março maart mrt marts maret mac martie március",
    "april avril abril aprile aprilie április",
    "may mai mayo maio maggio mei maj május",
    "june juin juni junio junho giugno iunie június",
    "july juillet juli julio julho luglio julai iulie július",
    "august août aout agosto augustus augusti agustus agt ogos augusztus",
    "september septembre septiembre setiembre setembro settembre septembrie szeptember",
    "october octobre oktober octubre outubro ottobre octombrie október",
    "november novembre noviembre novembro noiembrie",
    "december décembre dezember diciembre dezembro dicembre desember disember decembrie",
)
# Polish, Czech, Finnish, Turkish, Russian, Ukrainian, Greek and Arabic, as they stand after a day's number.
_EASTERN = (
    "stycznia ledna tammikuuta ocak января январь січня ιανουαρίου يناير",
    "lutego února helmikuuta şubat февраля февраль лютого φεβρουαρίου فبراير",
    "marca března maaliskuuta mart марта березня μαρτίου مارس",
    "kwietnia dubna huhtikuuta nisan апреля апрель квітня απριλίου أبريل",
    "maja května toukokuuta mayıs мая май травня μαΐου مايو",
    "czerwca června kesäkuuta haziran июня июнь червня ιουνίου يونيو",
    "lipca července heinäkuuta temmuz июля июль липня ιουλίου يوليو",
    "sierpnia srpna elokuuta ağustos августа серпня αυγούστου أغسطس",
    "września září syyskuuta eylül сентября сентябрь вересня σεπτεμβρίου سبتمبر",
    "października října lokakuuta ekim октября октябрь жовтня οκτωβρίου أكتوبر",
    "listopada listopadu marraskuuta kasım ноября ноябрь листопада νοεμβρίου نوفمبر",
    "grudnia prosince joulukuuta aralık декабря декабрь грудня δεκεμβρίου ديسمبر",
)


def _with_abbreviations(table: tuple[str, ...]) -> dict[str, int]:
    """Any start of a name, from three letters on, that no other month shares."""
    meanings: dict[str, set[int]] = {}
    for number, names in enumerate(table, 1):
        for name in names.split():
            for length in range(3, len(name) + 1):
                meanings.setdefault(name[:length], set()).add(number)
    return {start: numbers.pop() for start, numbers in meanings.items() if len(numbers) == 1}


MONTHS = _with_abbreviations(_EASTERN) | _with_abbreviations(_WESTERN)
"""By name or abbreviation, in lower case."""
