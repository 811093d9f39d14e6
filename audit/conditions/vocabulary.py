"""The few words that grouping knows by heart. They bear on what belongs together, never on a grade."""

import re

COMMON = frozenset(
    """
    a about after again ago all almost already also an and another any are around as at be because been before being
    both but by can can't cannot could couldn't day days did didn't do does doesn't each for from get go had has hasn't
    have here hour hours i i'm i've if in into is isn't it it's its just keeps last may min minute minutes more most my
    nearly new next no non not nothing now of off on once one only or our out over please re remains same second seconds
    since so some still than that the their them then there these they third this three to today today's tonight too two
    until very was we we're were what when which while will with without won't would yesterday yet you your
    der die das den dem des ein eine und ist sind nicht noch nur mit von bei auf im am zu seit wieder weiterhin
    el la los las un una de del en y que por para con se es está sigue le les du et est pas sur pour dans
    и в на не с по для из от уже снова ещё
    """.split()  # noqa: SIM905
)
"""These say nothing about which thing a card is about."""

PHASES = frozenset(
    """
    alert critical critically warning error info urgent firing problem ok up back resolved recovered restored cleared
    normal failed failing fails failure degraded elevated
    """.split()  # noqa: SIM905
)
"""One condition passes through these, so they tell no two apart."""

THINGS = frozenset(
    """
    host hostname server node instance service unit job task cron script workflow pipeline monitor check rule name site
    app device sensor container pod queue topic database db table mount mountpoint volume pool disk env environment
    namespace cluster repo repository project location target endpoint хост сервер сервис 主机 服务
    """.split()  # noqa: SIM905
)
"""A field or a quotation after one of these is a name."""

UP_OR_DOWN = re.compile(
    r"""\b(?:(?:down|up)(?!\ (?:to|from)\b)|offline|online|(?:un)?reachable|unavailable|responding
    |erreichbar|injoignable|caíd[oa]|недоступ\w+)\b""",
    re.VERBOSE,
)
RECOVERED = re.compile(
    r"""\b(?:again|back|resumed?|restored|recover\w+|resolved|cleared|no\ longer|fixed|renewed|normali[sz]ed|wieder
    |behoben|rétabli\w*|voltou|de\ nuevo|restablecid\w|restabelecid\w|снова|восстановл\w+)\b|恢复|復旧|복구""",
    re.VERBOSE | re.IGNORECASE,
)
